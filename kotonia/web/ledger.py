"""sources.tsv: every link check ever made. Rows are only added."""

import codecs
import csv
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from kotonia.errors import ConfigError
from kotonia.home.files import decode
from kotonia.home.lock import locked
from kotonia.text.folding import fold
from kotonia.text.links import LINK
from kotonia.web.urls import canonical

Verdict = Literal["ok", "fabricated", "unverifiable"]

COLUMNS = ("checked_at", "url", "status", "verdict", "origin")
REUSE = timedelta(days=30)
_VERDICTS: dict[str, Verdict] = {
    "ok": "ok",
    "fabricated": "fabricated",
    "捏造": "fabricated",
    "unverifiable": "unverifiable",
}
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# 2026/11/30 9:00, 2026年11月30日
_DAY = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(.*)")
# A tab, a line break or a quotation mark
_BREAKS_A_CELL = re.compile(r'[\x00-\x1f\x7f-\x9f"\u2028\u2029]')


@dataclass(frozen=True)
class Row:
    checked_at: datetime | None  # None if a spreadsheet respelled it beyond reading
    url: str
    status: int | None
    verdict: Verdict


def settled(path: Path, now: datetime) -> dict[str, Row]:
    """The rows that spare a request, by canonical URL. Only a later `ok` lifts a `fabricated`."""
    latest: dict[str, Row] = {}
    for row in read(path):
        earlier = latest.get(url := canonical(row.url))
        if not earlier or _replaces(row, earlier):
            latest[url] = row
    return {url: row for url, row in latest.items() if row.verdict == "fabricated" or _fresh(row, now)}


def read(path: Path) -> list[Row]:
    """Headings, notes and torn lines are passed over."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    if data[:2] in _UTF16:
        data = data.decode("utf-16", errors="replace").encode()
    rows = []
    for line in data.splitlines():  # one by one, since our UTF-8 rows may follow those that Japanese Excel saved
        with suppress(ConfigError):
            rows.append(_parse(decode(line.strip(b"\0"), path, ["utf-8", "utf-8-sig", "cp932"])[0]))
    return [row for row in rows if row]


def append(path: Path, row: Row, origin: str) -> None:
    assert row.checked_at
    if origin.startswith(tuple("=+@-")):  # a spreadsheet would run it as a formula
        origin = f"'{origin}"
    cells = (f"{row.checked_at.astimezone(UTC):%FT%TZ}", row.url, row.status or "-", row.verdict, origin)
    text = "\t".join(_BREAKS_A_CELL.sub(" ", str(cell)) for cell in cells) + "\n"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(path) as file:
            size = file.seek(0, os.SEEK_END)
            encoding = _UTF16.get(os.pread(file.fileno(), 2, 0), "utf-8")
            newline = "\n".encode(encoding)
            if not size:
                text = "\t".join(COLUMNS) + "\n" + text
            elif os.pread(file.fileno(), 2, max(0, size - len(newline))) != newline:
                text = "\n" + text  # the last line is torn, or an editor left it open
            file.write(b"\0" * (size % len(newline)) + text.encode(encoding, errors="replace"))
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}. Name another home with --home.") from error


def _replaces(row: Row, earlier: Row) -> bool:
    if row.verdict == "fabricated":
        return True
    if earlier.verdict == "fabricated" and row.verdict != "ok":
        return False
    # The file may have been sorted, so times decide where both are known.
    return not (row.checked_at and earlier.checked_at) or row.checked_at >= earlier.checked_at


def _fresh(row: Row, now: datetime) -> bool:
    if row.status not in (200, 403) or not row.checked_at:
        return False
    return -timedelta(days=1) < now - row.checked_at < REUSE


def _parse(line: str) -> Row | None:
    """Cells are known by their look, so another order or separator does no harm."""
    if line.lstrip().startswith("#"):
        return None
    for separator in "\t,;| ":
        cells = [cell.strip() for cell in next(csv.reader([line[:20000]], delimiter=separator), [])]
        url = next((cell for cell in cells if LINK.match(cell.lower()) and len(cell.split()) == 1), None)
        cells = [fold(cell) for cell in cells]
        words = (re.split(r"[ (:]", cell)[0] for cell in cells)
        verdict = next((_VERDICTS[word] for word in words if word in _VERDICTS), None)
        if url and verdict:
            status = next((int(cell[:3]) for cell in cells if re.fullmatch(r"[1-5]\d\d([.,]0+)?", cell)), None)
            return Row(next(filter(None, map(_time, cells)), None), url, status, verdict)
    return None


def _time(cell: str) -> datetime | None:
    """Year first only: 01/02/2026 could be either of two days, and an unread time costs just one request."""
    if not (day := _DAY.fullmatch(cell)):
        return None
    clock = re.sub(r"^ (?=\d:)", " 0", day[4].upper())
    try:
        time = datetime.fromisoformat(f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}{clock}")
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
