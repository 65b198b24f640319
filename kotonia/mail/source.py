"""What Kotonia asks of a mailbox. Nothing here can change one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from kotonia.errors import MailError
from kotonia.mail.folders import Folder


class TurnOver(MailError):
    """The time for reading is up, and some messages are left."""


@dataclass(frozen=True)
class Flags:
    seen: bool = False
    answered: bool = False
    starred: bool = False
    deleted: bool = False  # and not yet expunged
    draft: bool = False


@dataclass(frozen=True)
class Fetched:
    raw: bytes
    arrived: datetime | None
    flags: Flags
    gmail_id: str | None = None
    own: bool = False  # the owner wrote it, though it is not in the Sent folder: Gmail's All Mail has both
    thread: str | None = None  # the provider's id of the conversation
    delivered: bool = False  # own mail that has come to the inbox too


class Mailbox(Protocol):
    """One folder is open at a time. A key names a message in it; a position says how far it was listed."""

    @property
    def origin(self) -> str:
        """Which mailbox this is. Keys and positions mean nothing in another."""

    def folders(self) -> list[Folder]: ...

    def open(self, folder: Folder) -> None: ...

    def survey(self) -> tuple[str, dict[str, float]]:
        """The position now, and when each message arrived, oldest key first."""

    def changes(self, position: str) -> tuple[str, list[str]] | None:
        """The position now, and keys that include all the new ones. None if the folder was renumbered."""

    def written_before(self, keys: Sequence[str], moment: datetime) -> set[str]:
        """Those whose Date header is earlier."""

    def read(self, keys: Sequence[str], until: float = math.inf) -> Iterator[tuple[str, Fetched | None]]:
        """Each message that is still there; None for one that cannot be read now.

        Once `time.monotonic()` has passed `until`, and something has been read, it raises `TurnOver`.
        """

    def salvage(self, key: str) -> Fetched:
        """Whatever can be had of a message that cannot be read, marked as incomplete."""

    def flags(self, keys: Sequence[str]) -> dict[str, Flags | None]:
        """None for a message that has left the folder. May leave out those of which nothing new is known."""


def omitted(size: int) -> bytes:
    """The header that tells the parser how many bytes were left in the mailbox."""
    return b"X-Kotonia-Omitted: %d\r\n" % max(size, 1)


def nameless(origin: str, folder: Folder, key: str) -> bytes:
    """The header for a message that gives none. It says where to look, and tells such messages apart."""
    subject = f"Message {key} in {folder.name} of {origin} cannot be read"
    return f"Subject: {' '.join(subject.split())}\r\n\r\n".encode(errors="replace")
