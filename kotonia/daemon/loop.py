"""Wait, run one heartbeat in a child process, note how it ended, and wait again."""

import contextlib
import json
import logging
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kotonia.checklist.load import config_in_force
from kotonia.daemon import child, lock, systemd
from kotonia.daemon.alarm import Alarm
from kotonia.daemon.listeners import Listeners
from kotonia.daemon.timer import RunTimer
from kotonia.errors import KotoniaError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.mail import idle
from kotonia.notify import outbox, reminders
from kotonia.notify.clock import next_at
from kotonia.store import old_mail
from kotonia.store.db import connect
from kotonia.tasks.due import next_due

KOTONIA = (sys.executable, "-m", "kotonia")
PAUSE = timedelta(seconds=15)  # the least time before a run that no mail asked for
PUSH_STALL = 120  # seconds

log = logging.getLogger(__name__)


def serve(home: Home, tick: Sequence[str] = ()) -> None:
    """Until SIGTERM or SIGINT. SIGUSR1 starts a run. `tick` replaces the command of a run."""
    config, _, _ = config_in_force(home)
    with lock.hold(home) as handle, contextlib.closing(RunTimer()) as timer:
        tick = tick or (*KOTONIA, "tick", "--json", "--home", str(home.root))
        _Daemon(home, config, handle, timer).serve(tick)


class _Daemon:
    def __init__(self, home: Home, config: Config, handle: int, timer: RunTimer) -> None:
        self.home, self.config, self.handle, self.timer = home, config, handle, timer
        self.alarm = Alarm(home, self._kotonia)
        self.stopping = False
        self.failures = 0
        self.files = self._stamps()
        self.announced: datetime | None = None
        self.unwatch = threading.Event()
        chat = (*KOTONIA, "phone-chat", "--home", str(home.root))
        self.listeners = Listeners(home, lambda: self.config, timer.soon, chat)

    def serve(self, tick: Sequence[str]) -> None:
        signal.signal(signal.SIGTERM, self._stop)
        signal.signal(signal.SIGINT, self._stop)
        signal.signal(signal.SIGUSR1, lambda *_: self.timer.now())
        self.timer.every(timedelta(minutes=self.config.daemon.interval_minutes))
        self._watch_accounts()
        self.listeners.follow_config()
        systemd.notify("READY=1")
        log.info("Started for %s: a run every %g minutes.", self.home.root, self.config.daemon.interval_minutes)
        while not self.stopping:
            with self._surviving():
                self._run(tick)
            self.timer.wait(self._look_around)
        systemd.notify("STOPPING=1")
        self.unwatch.set()
        self.listeners.close()
        log.info("Stopped.")

    @contextlib.contextmanager
    def _surviving(self) -> Iterator[None]:
        """A fault in the daemon's own work must not end it in silence. The schedule still holds."""
        try:
            yield
        except Exception as error:
            log.exception("The daemon met a fault.")
            problem = f"The daemon met a fault ({type(error).__name__}). Its log has the details."
            self.alarm.review(self.config, problem, datetime.now(UTC))

    def _stop(self, *_: object) -> None:
        self.stopping = True
        self.timer.now()

    def _run(self, tick: Sequence[str]) -> None:
        started = datetime.now(UTC)
        self._announce(None)
        problem = _problem(self._child(tick, self.config.daemon.stall_minutes * 60), self.config)
        if self.stopping:
            return
        if problem:
            log.error("%s", problem)
        self.alarm.review(self.config, problem, datetime.now(UTC))
        self.failures = self.failures + 1 if problem else 0
        earliest = datetime.now(UTC) + PAUSE * 2 ** min(self.failures, 10)
        self.timer.also_at(earliest if problem else max(earliest, self._next_due(started)))

    def _next_due(self, started: datetime) -> datetime:
        """The first thing after that run's start that should not wait for the interval."""
        times: list[datetime | None] = [next_at(self.config.notify.digest_at, self.config, started)]
        with contextlib.suppress(KotoniaError, OSError), connect(self.home.database) as db:
            config, checklist, _ = config_in_force(self.home, db)
            times += [outbox.next_due(db, config, started), reminders.next_due(db, config, started)]
            times.append(next_due(db, config, checklist, started))
            times.append(started if old_mail.state(db).goes_on else None)
        return min(filter(None, times))

    def _look_around(self) -> None:
        systemd.notify("WATCHDOG=1")
        if (files := self._stamps()) != self.files:
            self.files = files
            with self._surviving():
                self._reload()
            self.timer.soon()  # the run reports a bad edit
        self._announce(self.timer.next_run())

    def _reload(self) -> None:
        old = self.config
        with contextlib.suppress(KotoniaError):
            self.config, _, _ = config_in_force(self.home)
        self.timer.every(timedelta(minutes=self.config.daemon.interval_minutes))
        if (old.accounts, old.daemon.idle) != (self.config.accounts, self.config.daemon.idle):
            self._watch_accounts()
        self.listeners.follow_config()

    def _watch_accounts(self) -> None:
        self.unwatch.set()
        self.unwatch = threading.Event()
        for account in self.config.accounts if self.config.daemon.idle else ():
            arguments = self.home, account, self.timer.soon, self.unwatch
            threading.Thread(target=idle.watch, args=arguments, daemon=True).start()

    def _announce(self, next_run: datetime | None) -> None:
        if next_run != self.announced:
            self.announced = next_run
            lock.announce(self.handle, next_run)

    def _stamps(self) -> list[tuple[int, int] | None]:
        return [_stamp(self.home.config), _stamp(self.home.checklist)]

    def _kotonia(self, *arguments: str) -> int | None:
        return self._child((*KOTONIA, *arguments, "--home", str(self.home.root)), PUSH_STALL).status

    def _child(self, command: Sequence[str], stall: float) -> child.Ended:
        systemd.notify("WATCHDOG=1")
        try:
            return child.run(command, stall, lambda: self.stopping)
        except OSError as error:  # no memory for a process, or Python has been removed
            return child.Ended(2, "", f"kotonia: {error}")


def _problem(ended: child.Ended, config: Config) -> str | None:
    """Why the run did not reach its end. One that did has dealt with its own errors."""
    if ended.status is None:
        return f"A run made no progress for {config.daemon.stall_minutes:g} minutes and was stopped."
    if ended.status < 0:
        hint = " The machine may be short of memory." if ended.status == -signal.SIGKILL else ""
        return f"A run died of signal {-ended.status} ({signal.strsignal(-ended.status)}).{hint}"
    if ended.status == 2 and "kotonia: " in ended.stderr:
        return "A run failed: " + ended.stderr.rpartition("kotonia: ")[2].strip()
    try:
        report = json.loads(ended.stdout)
        summary = f"{report['new']} new, {report['alerts']} alerts, {len(report['errors'])} errors"
    except (ValueError, KeyError, TypeError):
        return f"A run crashed with exit status {ended.status}. The daemon's log has the details."
    log.info("Run: %s.", summary)
    systemd.notify(f"STATUS=Last run: {summary}")
    return None


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
