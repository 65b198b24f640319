"""A run that crashed, hung or could not start cannot report itself, so the daemon does."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from kotonia.errors import StoreError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.notify import outages
from kotonia.notify.clock import local, quiet_until
from kotonia.store import outbox
from kotonia.store.db import connect

PART = "runs"


@dataclass
class Alarm:
    home: Home
    command: Callable[..., int | None]  # runs `kotonia ARGUMENTS`; push libraries stay out of the daemon
    since: datetime | None = None
    told_directly: set[str] = field(default_factory=set)  # channel names

    def review(self, config: Config, problem: str | None, now: datetime) -> None:
        """Through the outbox like any outage. If the database is what is broken, past it."""
        since = self.since = self.since or now
        if not self._through_outbox(config, problem, since, now) and problem:
            ripe = now - since >= timedelta(minutes=config.notify.grace_minutes)
            if ripe and not quiet_until(config, now):
                self._directly(config, f"Not working since {local(since, config)}. {problem}")
        if not problem:
            self.since, self.told_directly = None, set()

    def _directly(self, config: Config, text: str) -> None:
        for name in {channel.name for channel in config.notify.channels} - self.told_directly:
            if self.command("push", text, "--channel", name) == 0:
                self.told_directly.add(name)

    def _through_outbox(self, config: Config, problem: str | None, since: datetime, now: datetime) -> bool:
        try:
            with connect(self.home.database) as db:
                if self.told_directly:
                    outbox.save_outage(db, outbox.Outage(PART, since, problem or "", told=True))
                if not problem and PART not in outbox.outages(db):
                    return True
                outages.review(db, config, {PART: problem}, now)
        except (StoreError, OSError):
            return False
        return not config.notify.channels or self.command("deliver") in (0, 1)
