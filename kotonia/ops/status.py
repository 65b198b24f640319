"""How the agent is doing, from the database alone: no server is asked and no model loaded."""

from dataclasses import dataclass
from datetime import datetime

from kotonia.agenda import catching_up
from kotonia.checklist.load import config_in_force
from kotonia.daemon import lock
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.mail.pull import unwatched_folders
from kotonia.notify.clock import local, quiet_until
from kotonia.ops import service
from kotonia.store import approvals, mail, old_mail, outbox, runs
from kotonia.store.db import Db, connect


@dataclass(frozen=True)
class Status:
    """Times are in the owner's zone."""

    daemon: bool
    service: str | None
    last_run: datetime | None
    last_report: runs.Report | None  # None while that run lasts, or if it was cut off
    next_run: datetime | None
    backlog: int
    unsent: dict[str, int]  # by channel
    quiet_until: datetime | None
    errors: list[str]
    unwatched_folders: dict[str, list[str]]  # by account
    pending_approvals: int
    older_unread: int  # mails that catching up has yet to read, or left at its budget
    catching_up: str | None  # how far it is, while it lasts


def gather(home: Home, now: datetime) -> Status:
    config, _, mistake = config_in_force(home)
    daemon = lock.running(home)

    def in_zone(moment: datetime | None) -> datetime | None:
        return moment and moment.astimezone(config.zone).replace(microsecond=0)

    with connect(home.database) as db:
        last = next(iter(runs.latest(db)), None)
        report = last.report if last and last.finished else None
        paused = outbox.paused_until(db, now)
        return Status(
            daemon=daemon is not None,
            service=service.state(),
            last_run=in_zone(last.started if last else None),
            last_report=report,
            next_run=in_zone(daemon.next_run if daemon else None),
            backlog=mail.backlog(db),
            unsent={channel.name: len(outbox.deliveries(db, channel.name)) for channel in config.notify.channels},
            quiet_until=in_zone(quiet_until(config, paused or now) or paused),
            errors=_errors(db, config, [mistake or "", *(report.errors if report else ())]),
            unwatched_folders={a.name: found for a in config.accounts if (found := unwatched_folders(db, a))},
            pending_approvals=len(approvals.pending(db, now)),
            older_unread=old_mail.waiting(db),
            catching_up=note.en if (note := catching_up.note(db)) else None,
        )


def _errors(db: Db, config: Config, latest: list[str]) -> list[str]:
    outages = outbox.outages(db).values()
    lasting = [f"{outage.part}, since {local(outage.since, config)}: {outage.error}" for outage in outages]
    others = [error for error in latest if error and not any(outage.error in error for outage in outages)]
    return lasting + list(dict.fromkeys(others))
