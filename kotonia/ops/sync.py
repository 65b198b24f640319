"""Indexing older mail, so that chat and search know it. None of it alerts."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from kotonia import heartbeat
from kotonia.daemon import lock
from kotonia.errors import ConfigError, MailError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.home.config.accounts import Account
from kotonia.mail import folders, pull
from kotonia.mail.source import Mailbox
from kotonia.progress import Show
from kotonia.store import cursors, old_mail
from kotonia.store.db import Db, moment
from kotonia.text.folding import fold

_DAYS = {"d": 1, "w": 7, "m": 31, "y": 366}  # long months and years, so that nothing meant is left out

WINDOW = 10_000  # Yahoo and AOL show only so many messages of a folder, the newest

log = logging.getLogger(__name__)
# "90d", "6 months ago"
_SPAN = re.compile(r"(\d+) ?(d|w|m|y|mo|(?:day|week|month|year)s?)( ago)?")


def parse_since(text: str, now: datetime) -> datetime:
    """A date, in the zone of `now`, or a span back from now such as 90d or "6 months"."""
    plain = fold(text)
    try:
        if span := _SPAN.fullmatch(plain):
            since = now - timedelta(days=int(span[1]) * _DAYS[span[2][0]])
        else:
            year, month, day = map(int, plain.replace("/", "-").replace(".", "-").split("-"))
            since = datetime.combine(date(year, month, day), time(), now.tzinfo)
    except (ValueError, OverflowError):
        since = None
    if since is None or since.year < 1900 or since > now:
        raise ConfigError("--since takes a past date such as 2026-01-31, or a span such as 90d, 6m or 1y.")
    return since


@dataclass
class Sync:
    """Stopped halfway, it goes on from there the next time."""

    db: Db
    home: Home
    config: Config
    since: datetime
    progress: Show
    now: datetime
    indexed: int = 0
    errors: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if 0 < (kept := self.config.retention_days) < (self.now - self.since).days:
            log.warning("retention_days is %d, so a run will forget older mail again. Raise it first.", kept)

    def index(self, account: Account, further: Sequence[str]) -> None:
        """The watched folders, Sent, and the further folders."""
        with pull.reported(account, self.errors), pull.open_source(self.home, account) as source:
            listing = source.folders()
            targets = pull.targets(account, listing, self.errors)
            for name in further:
                with pull.reported(account, self.errors):
                    folder = folders.find(listing, name, "--folder")
                    if all(folder != target.folder for target in targets):
                        targets.append(pull.FolderToRead(account.name, folder, watched=False, sent=False))
            for target in targets:
                with pull.reported(account, self.errors):
                    self._index_folder(source, target)

    def read(self, accounts: Sequence[Account]) -> None:
        """Catch up that far, in runs like any other. A daemon does them itself."""
        with old_mail.changing(self.db) as state:
            for account in accounts:
                state.take_on(account.name, self.since)
        if lock.running(self.home):
            log.info("The daemon reads it from its next run on. `kotonia status` shows how far it is.")
            return
        while True:
            errors = heartbeat.run(self.home, show=self.progress).errors
            if not (state := old_mail.state(self.db)).goes_on:
                break
        self.errors += [each for each in (*errors, state.problem) if each and each not in self.errors]

    def _index_folder(self, source: Mailbox, target: pull.FolderToRead) -> None:
        db, name = self.db, target.folder.name
        cursor = target.discover(db, source, timedelta(days=self.config.look_back_days), self.now)
        keys = cursors.unindexed(db, cursor, self.since.timestamp())
        label, done, failed = f"{target.account}: {name}", 0, 0
        self.progress(label, 0, len(keys))
        for batch in target.index(db, source, cursor, keys, self.now):
            stored = sum(message is not None for _, message in batch)
            self.indexed += stored
            done, failed = done + len(batch), failed + len(batch) - stored
            self.progress(label, done, len(keys))
        self.progress(label, done, done)  # the rest have left the folder
        if failed:
            raise MailError(f"cannot fetch {failed} of the messages in {name}. Run sync again later.")
        shown = source.survey()[1] if cursors.size(db, cursor) >= WINDOW else {}
        if len(shown) == WINDOW and (oldest := moment(min(shown.values()))) > self.since:
            raise MailError(
                f"the server shows exactly {WINDOW:,} messages of {name}, back to {oldest:%Y-%m-%d}, and may hide "
                "older ones, as Yahoo does. Move those to another folder, and name it with --folder."
            )
