"""Fetching an account's new mail into the store."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from kotonia.errors import KotoniaError, MailError
from kotonia.home import Home
from kotonia.home.config.accounts import Account
from kotonia.mail import folders
from kotonia.mail.discover import discover
from kotonia.mail.folders import Folder
from kotonia.mail.imap import Imap
from kotonia.mail.maildir import Maildir
from kotonia.mail.source import Fetched, Source
from kotonia.store import cursors, mail
from kotonia.store.db import Db, get_state, set_state, transaction

BATCH = 50  # messages in one transaction
BATCH_BYTES = 8_000_000
ATTEMPTS = 3  # runs in which a message may fail before the owner gets what is known of it
SENT_LOOK_BACK = timedelta(days=14)  # added for Sent, so that threads under way are known
FLAGS_LOOK_BACK = timedelta(days=30)

Batch = list[tuple[str, Fetched | None]]


@dataclass
class Pulled:
    new: int = 0
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Target:
    """A folder to read, and what becomes of its mail."""

    account: str
    folder: Folder
    watched: bool
    sent: bool

    def discover(self, db: Db, source: Source, look_back: timedelta, now: datetime) -> int:
        look_back += timedelta() if self.watched else SENT_LOOK_BACK
        return discover(db, source, self.account, self.folder, self.watched, look_back, now)

    def store(self, db: Db, message: Fetched, now: datetime, *, judge: bool) -> tuple[int, bool]:
        arrival = mail.Arrival(
            self.account,
            self.folder.name,
            message.raw,
            message.arrived or now,
            message.gmail_id,
            outgoing=self.sent or message.own,
            seen=message.flags.seen,
            answered=message.flags.answered,
        )
        return mail.add(db, arrival, judge=judge and self.watched and not message.own)


def pull(db: Db, home: Home, account: Account, look_back: timedelta, now: datetime) -> Pulled:
    """Store what is new in the watched folders and in Sent. A folder or message that fails stops no other."""
    pulled = Pulled()
    # If the very first runs fail, the look-back still begins where the first of them would have.
    waiting = f"waiting since:{account.name}"
    set_state(db, waiting, since := get_state(db, waiting) or now.timestamp())
    look_back += timedelta(seconds=max(now.timestamp() - since, 0))
    with reported(account, pulled.errors), open_source(home, account) as source:
        listing = source.folders()
        chosen = targets(account, listing, pulled.errors)
        others = folders.unwatched(listing, [target.folder for target in chosen])
        set_state(db, f"unwatched:{account.name}", others)
        for target in chosen:
            with reported(account, pulled.errors):
                cursor = target.discover(db, source, look_back, now)
                if target.watched:
                    _refresh_flags(db, source, cursor, now)
                _fetch_due(db, source, target, cursor, now, pulled)
        set_state(db, waiting, None)
    return pulled


def unwatched_folders(db: Db, account: Account) -> list[str]:
    """Folders that a filter might deliver to and that are not judged, as of the last run."""
    return [name for name in get_state(db, f"unwatched:{account.name}", []) if name not in account.folders]


def open_source(home: Home, account: Account) -> contextlib.AbstractContextManager[Source]:
    return contextlib.nullcontext(Maildir(account.maildir)) if account.maildir else Imap(home, account)


def targets(account: Account, listing: list[Folder], errors: list[str]) -> list[Target]:
    """The watched folders that exist, then Sent. Those that do not exist are added to `errors`."""
    watched, sent = [], None
    for name in account.folders:
        with reported(account, errors):
            watched.append(folders.find(listing, name))
    with reported(account, errors):
        sent = folders.find_sent(listing, account)
    chosen = dict.fromkeys([*watched, sent])
    return [Target(account.name, folder, folder in watched, folder == sent) for folder in chosen if folder]


@contextlib.contextmanager
def reported(account: Account, errors: list[str]) -> Iterator[None]:
    """Note a failure, and carry on after the block."""
    try:
        yield
    except KotoniaError as error:
        errors.append(f"Account {account.name}: {error}")


def batches(messages: Iterable[tuple[str, Fetched | None]]) -> Iterator[Batch]:
    """Bounded in number and in bytes. What came before a failure is still handed on."""
    batch: Batch = []
    size = 0
    try:
        for key, message in messages:
            batch.append((key, message))
            size += len(message.raw) if message else 0
            if len(batch) == BATCH or size > BATCH_BYTES:
                yield batch
                batch, size = [], 0
    except KotoniaError:
        yield batch
        raise
    if batch:
        yield batch


def _refresh_flags(db: Db, source: Source, cursor: int, now: datetime) -> None:
    followed = cursors.followed(db, cursor, (now - FLAGS_LOOK_BACK).timestamp())
    if current := source.flags(list(followed)):
        with transaction(db):
            for key, flags in current.items():
                mail.set_flags(db, followed[key], seen=flags.seen, answered=flags.answered)


def _fetch_due(db: Db, source: Source, target: Target, cursor: int, now: datetime, pulled: Pulled) -> None:
    due = cursors.due(db, cursor, now.timestamp())
    failing = 0
    for batch in batches(source.read(list(due))):
        with transaction(db):
            for key, message in batch:
                if message:  # one that was reported as unreadable has had its verdict, and is only indexed
                    mail_id, waits = target.store(db, message, now, judge=due[key] < ATTEMPTS)
                    cursors.settle(db, cursor, key, (message.arrived or now).timestamp(), mail_id)
                    pulled.new += waits
        for key, message in batch:
            failures = due.pop(key) + 1
            if not message:
                pulled.new += _note_failure(db, source, target, cursor, key, failures, now)
                failing += failures < ATTEMPTS
    if due:
        with transaction(db):
            for key in due:  # deleted or moved away since the folder was listed
                cursors.settle(db, cursor, key, None, None)
    if failing:
        raise MailError(f"cannot fetch {failing} of the messages in {target.folder.name}. The next run tries again.")


def _note_failure(db: Db, source: Source, target: Target, cursor: int, key: str, failures: int, now: datetime) -> bool:
    """Try at every run; then store what is known, and try ever more rarely. True if a mail now waits."""
    remains = source.salvage(key) if failures == ATTEMPTS else None
    with transaction(db):
        waits = False
        if remains:
            mail_id, waits = target.store(db, remains, now, judge=True)
            cursors.settle(db, cursor, key, (remains.arrived or now).timestamp(), mail_id)
        later = now.timestamp() + 3600 * 2 ** (failures - ATTEMPTS)
        cursors.postpone(db, cursor, key, 0 if failures < ATTEMPTS else later)
        return waits
