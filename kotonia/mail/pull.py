"""Fetching an account's new mail into the store."""

import contextlib
import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from kotonia.errors import KotoniaError, MailError
from kotonia.home import Home
from kotonia.home.config.accounts import Account
from kotonia.mail import folders
from kotonia.mail.discover import discover
from kotonia.mail.fetched import parse_fetched
from kotonia.mail.folders import Folder
from kotonia.mail.imap import Imap
from kotonia.mail.maildir import Maildir
from kotonia.mail.source import Fetched, Mailbox, TurnOver
from kotonia.store import cursors, mail
from kotonia.store.db import Db, get_state, moment, set_state, transaction

BATCH = 50  # messages in one transaction
BATCH_BYTES = 8_000_000
ATTEMPTS = 3  # runs in which a message may fail before the owner gets what is known of it
SENT_LOOK_BACK = timedelta(days=14)  # added for Sent, so that threads under way are known
FLAGS_LOOK_BACK = timedelta(days=30)
FILED_IF_READ, FILED_IF_UNREAD = timedelta(days=14), timedelta(days=90)  # the age of mail that was only filed
RESCUED = 3  # so many unread mails may be of any age: the owner may have fished them out to deal with

Batch = list[tuple[str, Fetched | None]]


@dataclass
class Pulled:
    new: int = 0
    errors: list[str] = field(default_factory=list)
    unfinished: bool = False


@dataclass(frozen=True)
class FolderToRead:
    """A folder to read, and what becomes of its mail."""

    account: str
    folder: Folder
    watched: bool
    sent: bool
    junk_of: Account | None = None  # it is that account's Junk folder

    def discover(self, db: Db, source: Mailbox, look_back: timedelta, now: datetime) -> int:
        look_back += timedelta() if self.watched or self.junk_of else SENT_LOOK_BACK
        return discover(db, source, self.account, self.folder, self.watched, look_back, now)

    def store(self, db: Db, message: Fetched, now: datetime, *, judge: bool) -> tuple[int | None, bool]:
        """A draft of the owner's is nobody's word, and is not kept."""
        if message.flags.draft and (self.sent or message.own):
            return None, False
        if self.junk_of:
            from kotonia.mail.junk import is_misplaced  # heavy, and an idle run has nothing to read

            if not (judge and is_misplaced(db, self.junk_of, message, now)):
                return None, False
        arrival = mail.Arrival(
            self.account,
            self.folder.name,
            message.raw,
            message.arrived or now,
            message.gmail_id,
            outgoing=self.sent or message.own,
            seen=message.flags.seen,
            answered=message.flags.answered,
            starred=message.flags.starred,
            thread=message.thread,
        )
        is_judged = self.watched or self.junk_of is not None
        return mail.add(db, arrival, judge=judge and is_judged and (message.delivered or not message.own))

    def index(
        self, db: Db, source: Mailbox, cursor: int, keys: list[str], now: datetime, until: float = math.inf
    ) -> Iterator[Batch]:
        """Store messages of the open folder, and judge none. Yields each batch when it is stored."""
        for batch in batches(source.read(keys, until)):
            with transaction(db):
                for key, message in batch:
                    cursors.link(db, cursor, key, self.store(db, message, now, judge=False)[0] if message else None)
            parse_fetched(db)
            yield batch


@dataclass(frozen=True)
class _Turn:
    now: datetime
    until: float  # by `time.monotonic()`
    caught_up: datetime  # all mail that came before this has been seen
    look_back: timedelta

    def filed(self, batch: Batch) -> set[str]:
        """The old messages that the owner has moved into the folder. They are indexed, and not judged."""

        def older(limit: timedelta, *, seen: bool) -> set[str]:
            before = self.caught_up - max(self.look_back, limit)
            return {key for key, m in batch if m and m.flags.seen == seen and (m.arrived or self.now) < before}

        unread = older(FILED_IF_UNREAD, seen=False)
        return older(FILED_IF_READ, seen=True) | (unread if len(unread) > RESCUED else set())


def open_source(home: Home, account: Account) -> contextlib.AbstractContextManager[Mailbox]:
    return contextlib.nullcontext(Maildir(account.maildir)) if account.maildir else Imap(home, account)


def pull(
    db: Db,
    home: Home,
    account: Account,
    look_back: timedelta,
    now: datetime,
    seconds: float = math.inf,
    connect: Callable[[Home, Account], contextlib.AbstractContextManager[Mailbox]] = open_source,
) -> Pulled:
    """Store what is new in the watched folders, Sent and Junk. A folder or message that fails stops no other."""
    pulled = Pulled()
    # A folder that is read for the first time looks back from the last pull that had no fault: it may be the new
    # name of one that has been missing since.
    waiting = f"waiting since:{account.name}"
    set_state(db, waiting, since := min(get_state(db, waiting) or math.inf, now.timestamp()))
    # The servers' dates bound this machine's, so that a clock that is ahead cannot make new mail look old.
    caught_up = moment(min(since, cursors.latest_known(db) or since))
    turn = _Turn(now, time.monotonic() + seconds, caught_up, look_back)
    with reported(account, pulled.errors), connect(home, account) as source:
        listing = source.folders()
        chosen = targets(account, listing, pulled.errors)
        read = [target.folder for target in chosen]
        set_state(db, f"unwatched:{account.name}", folders.unwatched(listing, read))
        junk = [each for each in folders.find_junk(listing) if each not in read]
        set_state(db, f"junk:{account.name}", [each.name for each in junk])
        for target in chosen + [FolderToRead(account.name, each, False, False, account) for each in junk]:
            if target.junk_of:
                if pulled.unfinished or pulled.errors:
                    break
                parse_fetched(db)  # Sent shows whom the owner has written to
            with reported(account, pulled.errors):
                cursor = target.discover(db, source, look_back + (now - moment(since)), now)
                if target.watched:
                    _refresh_flags(db, source, cursor, now)
                _fetch_due(db, source, target, cursor, turn, pulled)
    if not (pulled.errors or pulled.unfinished):
        set_state(db, waiting, now.timestamp())
    return pulled


def unwatched_folders(db: Db, account: Account) -> list[str]:
    """Folders that a filter might deliver to and that are not judged, as of the last run."""
    return [name for name in get_state(db, f"unwatched:{account.name}", []) if name not in account.folders]


def lies_in_junk(db: Db, stored: mail.StoredMail) -> bool:
    return stored.folder in get_state(db, f"junk:{stored.account}", [])


def targets(account: Account, listing: list[Folder], errors: list[str]) -> list[FolderToRead]:
    """The watched folders that exist, then Sent. Those that do not exist are added to `errors`."""
    watched: list[Folder] = []
    sent: list[Folder] = []
    for name in account.folders:
        with reported(account, errors):
            watched.append(folders.find(listing, name))
    with reported(account, errors):
        sent = folders.find_sent(listing, account)
    chosen = dict.fromkeys([*watched, *sent])
    return [FolderToRead(account.name, folder, folder in watched, folder in sent) for folder in chosen]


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


def _refresh_flags(db: Db, source: Mailbox, cursor: int, now: datetime) -> None:
    followed = cursors.followed(db, cursor, (now - FLAGS_LOOK_BACK).timestamp())
    if current := source.flags(list(followed)):
        with transaction(db):
            for key, flags in current.items():
                cursors.set_gone(db, cursor, key, gone=not flags or flags.deleted)
                if flags:
                    mail.set_flags(db, followed[key], seen=flags.seen, answered=flags.answered, starred=flags.starred)


def _fetch_due(db: Db, source: Mailbox, target: FolderToRead, cursor: int, turn: _Turn, pulled: Pulled) -> None:
    now, failing = turn.now, 0
    due = cursors.due(db, cursor, now.timestamp())
    try:
        for batch in batches(source.read(list(due), turn.until)):
            filed = turn.filed(batch)
            with transaction(db):
                for key, message in batch:
                    if message:  # one that was reported as unreadable has had its verdict, and is only indexed
                        judge = due[key] < ATTEMPTS and key not in filed
                        mail_id, waits = target.store(db, message, now, judge=judge)
                        cursors.settle(db, cursor, key, (message.arrived or now).timestamp(), mail_id)
                        pulled.new += waits
            for key, message in batch:
                failures = due.pop(key) + 1
                if not message:
                    pulled.new += _note_failure(db, source, target, cursor, key, failures, now)
                    failing += failures < ATTEMPTS
    except TurnOver:
        pulled.unfinished = True
        return
    if due:
        with transaction(db):
            for key in due:  # deleted or moved away since the folder was listed
                cursors.settle(db, cursor, key, None, None)
    if failing:
        raise MailError(f"cannot fetch {failing} of the messages in {target.folder.name}. The next run tries again.")


def _note_failure(
    db: Db, source: Mailbox, target: FolderToRead, cursor: int, key: str, failures: int, now: datetime
) -> bool:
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
