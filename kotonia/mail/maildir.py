"""A local Maildir. Files are opened for reading only, and none is moved from new/ to cur/."""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from email.parser import BytesHeaderParser
from email.utils import parsedate_to_datetime
from pathlib import Path

from kotonia import progress
from kotonia.errors import MailError
from kotonia.mail.folders import Folder, readable
from kotonia.mail.source import Fetched, Flags, TurnOver, nameless, omitted
from kotonia.store.db import moment

MAX_BYTES = 50_000_000  # of one file
MAX_DEPTH = 5  # of folders within folders

_INFO = re.compile(r"[:;!]2,([A-Za-z]*)$")  # e.g. :2,RS


class Maildir:
    """A `Mailbox`. Keys are file names without their flags, and a position is when the folder last changed."""

    def __init__(self, root: Path) -> None:
        self.origin = str(root.resolve())
        self._root = self._path = root
        self._folder = Folder("INBOX", str(root))
        self._files: dict[str, str] | None = None

    def folders(self) -> list[Folder]:
        """Maildir++ (`.Lists.Rust`) and plain subfolders (`Lists/Rust`) alike."""
        with _explained():
            found = [
                Folder(readable("/".join(path.relative_to(self._root).parts).lstrip(".") or "INBOX"), str(path))
                for path in _maildirs(self._root, MAX_DEPTH)
            ]
        if not found:
            raise MailError(f"{self._root} is not a Maildir: it has no new/ or cur/. Correct maildir.")
        return found

    def open(self, folder: Folder) -> None:
        self._folder, self._path, self._files = folder, Path(folder.path), None

    def survey(self) -> tuple[str, dict[str, float]]:
        position, arrivals = self._position(), {}
        for key in sorted(self._listing()):
            with _explained(), contextlib.suppress(FileNotFoundError):
                arrivals[key] = self._locate(key).stat().st_mtime // 1
            progress.beat()
        return position, arrivals

    def changes(self, position: str) -> tuple[str, list[str]]:
        now = self._position()
        return now, [] if now and now == position else list(self._listing())

    def written_before(self, keys: Sequence[str], moment: datetime) -> set[str]:
        older = set()
        for key in keys:
            with (
                contextlib.suppress(OSError, ValueError, OverflowError),
                self._locate(key).open("rb") as file,
            ):
                date = BytesHeaderParser().parsebytes(file.read(65536))["Date"]
                if parsedate_to_datetime(str(date)).timestamp() < moment.timestamp():
                    older.add(key)
        return older

    def read(self, keys: Sequence[str], until: float = math.inf) -> Iterator[tuple[str, Fetched | None]]:
        for key in keys:
            if key != keys[0] and time.monotonic() > until:
                raise TurnOver
            progress.beat()
            try:
                yield key, self._read(self._locate(key))
            except OSError:
                if key in self._listing():
                    yield key, None

    def salvage(self, key: str) -> Fetched:
        return Fetched(omitted(0) + nameless(self.origin, self._folder, key), None, Flags())

    def flags(self, keys: Sequence[str]) -> dict[str, Flags | None]:
        if (files := self._files) is None:  # not listed means not changed
            return {}
        return {key: _flags(files[key]) if key in files else None for key in keys}

    def newest(self, folder: Folder) -> tuple[int, ...]:
        """When new/ and cur/ last changed."""
        with _explained():
            return tuple(path.stat().st_mtime_ns for path in _halves(Path(folder.path)))

    def _position(self) -> str:
        """Empty while a further change could fall within the same tick of a coarse file clock."""
        times = self.newest(self._folder)
        return str(times) if time.time() - max(times, default=0) / 1e9 > 2 else ""

    def _listing(self) -> dict[str, str]:
        if self._files is None:
            files: dict[str, str] = {}
            with _explained():
                for half in _halves(self._path):
                    with os.scandir(half) as entries:
                        files |= {_key(e.name): e.path for e in entries if e.name[0] != "." and e.is_file()}
            self._files = files
        return self._files

    def _locate(self, key: str) -> Path:
        """A mail client renames a file when its flags change, perhaps since it was listed."""
        if (path := self._listing().get(key)) and not Path(path).exists():
            self._files = None
            path = self._listing().get(key)
        if not path:
            raise FileNotFoundError(key)
        return Path(path)

    def _read(self, path: Path) -> Fetched:
        with path.open("rb") as file:
            facts = os.fstat(file.fileno())
            raw = file.read(min(facts.st_size, MAX_BYTES))
        if facts.st_size > MAX_BYTES:
            raw = omitted(facts.st_size - MAX_BYTES) + raw
        return Fetched(raw, moment(facts.st_mtime // 1), _flags(path.name))


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MailError(
            f"cannot read {error.filename} ({error.strerror}). Check maildir, and that you may read it."
        ) from None


def _halves(folder: Path) -> list[Path]:
    """new/ first: a file that moves to cur/ meanwhile is then seen twice, and not missed."""
    return [half for half in (folder / "new", folder / "cur") if half.is_dir()]


def _maildirs(folder: Path, depth: int) -> Iterator[Path]:
    children = sorted(child for child in folder.iterdir() if child.name not in ("new", "cur", "tmp"))
    if _halves(folder):
        yield folder
    for child in children:
        if depth and child.is_dir() and os.access(child, os.R_OK | os.X_OK):
            yield from _maildirs(child, depth - 1)


def _key(name: str) -> str:
    name = _INFO.sub("", name)
    return name if name.isascii() else ascii(name)  # a file name need not be valid UTF-8


def _flags(name: str) -> Flags:
    letters = info[1] if (info := _INFO.search(name)) else ""
    return Flags(*(letter in letters for letter in "SRFTD"))
