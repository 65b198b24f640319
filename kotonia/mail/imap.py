"""An IMAP mailbox, behind a class that has no way to write: it opens by EXAMINE and reads by BODY.PEEK."""

import contextlib
import math
import select
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any, Self

from imapclient import IMAPClient

from kotonia import progress
from kotonia.errors import MailError
from kotonia.home import Home
from kotonia.home.config.accounts import Account
from kotonia.mail import imap_parts
from kotonia.mail.folders import Folder, readable
from kotonia.mail.imap_login import hang_up, log_in, server_words, shut_out
from kotonia.mail.source import Fetched, Flags, TurnOver, nameless, omitted

WINDOW = 50_000  # UIDs in one SEARCH answer; imaplib refuses a line of a million bytes
CHUNK = 500  # UIDs in one command, for servers that limit its length
BODIES = 25  # whole messages in one FETCH, if they are no more than imap_parts.LARGE in all
MOST_FAILURES = 60  # failed FETCHes before a folder is left for the next run; a time-out counts as twenty

# imapclient's parser raises all of these on an answer that it does not expect.
_FAULTS = (OSError, IMAPClient.Error, ValueError, LookupError, TypeError, AttributeError, RecursionError)

_Items = dict[bytes, Any]


class Imap:
    """A `Mailbox`. Keys are UIDs, and a position is `UIDVALIDITY:last UID`."""

    def __init__(self, home: Home, account: Account, *, refresh: bool = True) -> None:
        self.origin = f"{account.username} at {account.host.lower()}:{account.imap_port}"
        self._account = account
        self._user = account.username.lower()
        self._log_in = partial(log_in, home, account, refresh=refresh)
        self._client = self._log_in()
        self._folder = Folder("INBOX", "INBOX")
        self._state: _Items = {}
        self._failures, self._last_failure = 0, ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(*_FAULTS):
            self._client.socket().settimeout(2)  # a server that hangs has cost enough already
            self._client.logout()
        hang_up(self._client)

    def folders(self) -> list[Folder]:
        with self._explained("list the folders"):
            listing = self._or_afresh(lambda: self._client.list_folders())
            found = {"INBOX": Folder("INBOX", "INBOX")}
            for flags, _, name in listing:
                path = name.decode(errors="replace") if isinstance(name, bytes) else name or "NIL"
                marks = frozenset(flag.decode(errors="replace").lower() for flag in flags)
                if not marks & {"\\noselect", "\\nonexistent"} and not {"\r", "\n"} & set(path):
                    found.setdefault(readable(path), Folder(readable(path), path, marks))
        return list(found.values())

    def open(self, folder: Folder) -> None:
        with self._explained(f"open {folder.name}"):
            self._state = dict(self._or_afresh(lambda: self._client.select_folder(folder.path, readonly=True)))
        if folder != self._folder:
            self._folder, self._failures = folder, 0

    def survey(self) -> tuple[str, dict[str, float]]:
        uids = self._uids_after(0)
        dates = {uid: date for chunk in _chunks(uids, CHUNK) for uid, date in self._dates(chunk).items()}
        latest = time.time()
        for uid in reversed(uids):  # a message that gives no date came no later than the next one
            latest = dates.setdefault(uid, latest)
        return f"{self._validity}:{max(uids, default=0)}", {str(uid): dates[uid] for uid in uids}

    def changes(self, position: str) -> tuple[str, list[str]] | None:
        validity, last = map(int, position.split(":"))
        # A server whose UIDVALIDITY is always 0, or one restored from a backup, shows it only by UIDNEXT.
        if validity != self._validity or 0 < self._state.get(b"UIDNEXT", 0) <= last:
            return None
        uids = self._uids_after(last)
        return f"{validity}:{max(uids, default=last)}", [str(uid) for uid in uids]

    def written_before(self, keys: Sequence[str], moment: datetime) -> set[str]:
        dated = ["HEADER", "Date", "", "SENTBEFORE", moment.date()]
        return {str(uid) for some in _chunks(keys, CHUNK) for uid in self._search("UID", ",".join(some), *dated)}

    def read(self, keys: Sequence[str], until: float = math.inf) -> Iterator[tuple[str, Fetched | None]]:
        for number, (uids, facts) in enumerate(self._downloads([int(key) for key in keys])):
            if number and time.monotonic() > until:
                raise TurnOver
            together = self._read(facts) if len(facts) > 1 else {}
            for uid in uids:  # one message can fail a whole FETCH, so what is missing is tried alone
                if uid in together:
                    yield str(uid), together[uid]
                elif (alone := self._read(self._fetch([uid], self._fact_names()))) or uid in self._search("UID", uid):
                    yield str(uid), alone.get(uid)
                    self._stop_if_failing()

    def salvage(self, key: str) -> Fetched:
        uid = int(key)
        facts = self._fetch([uid], self._fact_names()).get(uid, {})
        raw = (
            self._start(uid, "", imap_parts.LARGE)
            or self._start(uid, "HEADER", imap_parts.HEADER_BYTES)
            or imap_parts.header_from(self._fetch([uid], ["ENVELOPE"]).get(uid, {}).get(b"ENVELOPE"))
            or nameless(self.origin, self._folder, key)
        )
        return self._fetched(omitted(_size(facts) - len(raw)) + raw, facts)

    def flags(self, keys: Sequence[str]) -> dict[str, Flags | None]:
        found: dict[str, Flags | None] = {}
        for chunk in _chunks([int(key) for key in keys], CHUNK):
            failures = self._failures
            fetched = self._fetch(chunk, ["FLAGS"])
            if self._failures == failures:
                found |= {str(uid): None for uid in chunk if uid not in fetched}
            found |= {str(uid): _flags(items) for uid, items in fetched.items() if b"FLAGS" in items}
        return found

    def newest(self, folder: Folder) -> object:
        """A value that changes when mail arrives in a folder."""
        with self._explained(f"check {folder.name}"):
            if folder != self._folder:
                return self._client.folder_status(folder.path, ["UIDVALIDITY", "UIDNEXT"])
        # STATUS may be stale for the open folder, and opening a full one again is costly: Proton Bridge rebuilds it.
        if self._state.get(b"EXISTS") == 0:
            self.open(folder)
        return self._validity, [] if self._state.get(b"EXISTS") == 0 else self._search("UID", "*")

    def wait(self, seconds: float, stop: threading.Event) -> None:
        """IDLE until the server says anything, or for that long. The caller looks for itself what changed."""
        with self._explained("wait for mail"):
            if not self._client.has_capability("IDLE"):
                stop.wait(seconds)
                self._client.noop()  # lets the server catch up with the folder
                return
            self._client.idle()
            # Not `idle_check`: after a disconnect it returns nothing, at once and for ever.
            deadline = time.monotonic() + seconds
            while not stop.is_set() and time.monotonic() < deadline:
                if select.select([self._client.socket()], [], [], 0.5)[0]:
                    break
            self._client.idle_done()

    @property
    def _validity(self) -> int:
        return int(self._state.get(b"UIDVALIDITY", 0))

    @contextlib.contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            failed = MailError(f"cannot {action} ({server_words(error)}). The next run tries again.")
            raise shut_out(error, self._account) or failed from None

    def _search(self, *criteria: object) -> list[int]:
        with self._explained(f"search {self._folder.name}"):
            found = list(self._client.search(list(criteria)))
        progress.beat()
        return found

    def _uids_after(self, last: int) -> list[int]:
        count, after = self._state.get(b"EXISTS", 1), f"{last + 1}:*"
        if not count:
            return []
        found: set[int] = set()
        if min(count, self._state.get(b"UIDNEXT", 2**32) - last) <= WINDOW:
            found.update(self._search("UID", after))
        else:  # from the top down, so that a message expunged meanwhile hides no other
            for top in range(count, 0, -WINDOW):
                window = f"{max(1, top - WINDOW + 1)}:{'*' if top == count else top}"
                found.update(self._search(window, "UID", after))
        return sorted(uid for uid in found if uid > last)  # `n:*` always includes the last message

    def _dates(self, uids: Sequence[int]) -> dict[int, float]:
        """One message can fail a whole FETCH, so one that fails is halved."""
        self._stop_if_failing()
        answers = self._fetch(uids, ["INTERNALDATE"])
        if not answers and (half := len(uids) // 2):
            return self._dates(uids[:half]) | self._dates(uids[half:])
        return {uid: date.timestamp() for uid in answers if (date := answers[uid].get(b"INTERNALDATE"))}

    def _downloads(self, uids: Sequence[int]) -> Iterator[tuple[list[int], dict[int, _Items]]]:
        """Groups that one FETCH brings soon even over a slow link, with their sizes, dates and flags."""
        for chunk in _chunks(uids, BODIES):
            facts = self._fetch(chunk, self._fact_names()) if len(chunk) > 1 else {}
            groups: list[list[int]] = []
            for uid in chunk:
                if groups and sum(_size(facts.get(each, {})) for each in (*groups[-1], uid)) <= imap_parts.LARGE:
                    groups[-1].append(uid)
                else:
                    groups.append([uid])
            for group in groups:
                yield group, {uid: facts[uid] for uid in group if uid in facts}

    def _read(self, facts: dict[int, _Items]) -> dict[int, Fetched]:
        """Those that could be read. A large message is read only when it is asked for alone."""
        small = [uid for uid in facts if _size(facts[uid]) <= imap_parts.LARGE]
        answers = self._fetch(small, ["BODY.PEEK[]"])  # not RFC822: that sets \Seen, and iCloud lacks it
        raws = {uid: items.get(b"BODY[]") for uid, items in answers.items()}
        if len(facts) == 1 and not small:
            raws = {uid: self._by_part(uid, _size(facts[uid])) for uid in facts}
        return {
            uid: self._fetched(raw, facts[uid])
            for uid, raw in raws.items()
            if isinstance(raw, bytes) and (raw or facts[uid].get(b"RFC822.SIZE") == 0)
        }

    def _fetch(self, uids: Sequence[int], names: Sequence[str]) -> dict[int, _Items]:
        """Nothing, if the FETCH fails. The session is then fit for the next one."""
        progress.beat()
        try:
            return dict(self._client.fetch(uids, names))
        except _FAULTS as error:
            refused = type(error) is IMAPClient.Error
            self._failures += 20 if isinstance(error, TimeoutError) else 1
            self._last_failure = server_words(error) if refused else type(error).__name__  # may quote mail
        validity = self._validity
        if not (refused and self._reopened()):  # Dovecot, for one, hangs up on a message that it cannot read
            self._reconnect()
            self.open(self._folder)
        if self._validity != validity:
            raise MailError(f"{self._folder.name} was renumbered while it was read. The next run goes on.")
        return {}

    def _or_afresh(self, command: Callable[[], Any]) -> Any:
        """If the connection has dropped, now or at an earlier command, try once more on a new one."""
        try:
            return command()
        except TimeoutError:
            raise
        except (IMAPClient.AbortError, OSError):
            self._reconnect()
            return command()

    def _reconnect(self) -> None:
        hang_up(self._client)
        self._client = self._log_in()

    def _reopened(self) -> bool:
        """Opening the folder again discards half an answer."""
        with contextlib.suppress(MailError):
            self.open(self._folder)
            return True
        return False

    def _stop_if_failing(self) -> None:
        if self._failures > MOST_FAILURES:
            raise MailError(
                f"the server keeps failing to hand over mail from {self._folder.name} "
                f"({self._last_failure}). The next run goes on."
            )

    def _fact_names(self) -> list[str]:
        gmail = ["X-GM-MSGID", "X-GM-LABELS", "X-GM-THRID"] if self._client.has_capability("X-GM-EXT-1") else []
        return ["RFC822.SIZE", "INTERNALDATE", "FLAGS", *gmail]

    def _fetched(self, raw: bytes, facts: _Items) -> Fetched:
        gmail_id, labels = facts.get(b"X-GM-MSGID"), set(facts.get(b"X-GM-LABELS") or ())
        return Fetched(
            raw,
            facts.get(b"INTERNALDATE"),
            _flags(facts),
            f"{self._user}:{gmail_id}" if gmail_id else None,
            own=bool(labels & {b"\\Sent", b"\\Draft"}) and "\\all" in self._folder.marks,
            thread=f"{self._user}:{thread}" if (thread := facts.get(b"X-GM-THRID")) else None,
            delivered=b"\\Inbox" in labels,
        )

    def _by_part(self, uid: int, size: int) -> bytes | None:
        structure = self._fetch([uid], ["BODYSTRUCTURE"]).get(uid, {}).get(b"BODYSTRUCTURE")
        return structure and imap_parts.rebuild(structure, size, lambda part, n: self._start(uid, part, n))

    def _start(self, uid: int, section: str, length: int) -> bytes | None:
        items = self._fetch([uid], [f"BODY.PEEK[{section}]<0.{length}>"]).get(uid, {})
        data = items.get(f"BODY[{section}]<0>".encode(), items.get(f"BODY[{section}]".encode()))
        return data[:length] if isinstance(data, bytes) else None


def _size(items: _Items) -> int:
    return size if isinstance(size := items.get(b"RFC822.SIZE"), int) else 0


def _flags(items: _Items) -> Flags:
    flags = {flag.lower() for flag in items.get(b"FLAGS") or () if isinstance(flag, bytes)}
    flags |= {b"\\draft"} if b"\\Draft" in (items.get(b"X-GM-LABELS") or ()) else set()
    return Flags(*(b"\\" + name in flags for name in (b"seen", b"answered", b"flagged", b"deleted", b"draft")))


def _chunks(items: Sequence[Any], size: int) -> Iterator[Sequence[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))
