"""A run that crashed, hung or could not start cannot report itself, so the daemon does."""

from collections.abc import Callable
from dataclasses import dataclass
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
    told_directly: bool = False

    def review(self, config: Config, problem: str | None, now: datetime) -> None:
        """Through the outbox like any outage. If the database is what is broken, past it."""
        self.since = self.since or now
        if not self._through_outbox(config, problem, self.since, now) and problem:
            ripe = now - self.since >= timedelta(minutes=config.notify.grace_minutes)
            if ripe and not self.told_directly and not quiet_until(config, now):
                text = f"Not working since {local(self.since, config)}. {problem}"
                self.told_directly = self.command("push", text) in (0, 1)
        if not problem:
            self.since, self.told_directly = None, False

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
