"""Telling a deadline from the other dates in a mail that has no card yet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from kotonia.text.dates.days import FoundDate, find_dates
from kotonia.text.dates.names import FLAGS
from kotonia.text.folding import narrow
from kotonia.text.sentences import sentences

_MOVED, _LABELLED, _PLAIN, _LIKELY, _HINTED = range(5, 0, -1)  # how plainly a date is a deadline
_REACH = 70  # characters between a date and the words that make it a deadline
_LABEL = r"(?:\W|is|was|of|on|date|the|at|[0-9]|[ap]m)*$"
# e.g. no later than
_DUE_BEFORE = re.compile(
    r"\b(?:(?:over)?due(?! to)|deadline|payable|no later than)\b"
    r"|(?<!有効)期限|期日|締め?切|〆切|納期|支払い?日|振替日|引き?落と?し?(?:予定)?日",
    FLAGS,
)
# e.g. までに
_DUE_AFTER = re.compile(
    r"[^。、\n]{0,12}?(?:まで|迄|必着|締め?切|〆切|[がを](?:お?支払い?|提出|回答)?期[限日])|中に"
    r"|,? (?:at the latest|deadline|is the (?:deadline|last day|due date))",
    FLAGS,
)
_CLOSES = re.compile(r"\b(?:last day|final day|closing date|cut-?off)\b", FLAGS)  # a statement closes too
# e.g. has been extended to
_MOVED_TO = re.compile(
    r"\b(?:extend|mov|postpon|push|chang|reschedul)(?:ed|ing)\b.{0,50}\b(?:to|(?:un)?till?)\W*$"
    r"|\b(?:new|revised) (?:deadline|due date)|\b(?:now due|(?:deadline|due date) is now)\b",
    FLAGS,
)
_MOVED_TO_AFTER = re.compile(r"[^。、日\n]{0,8}?(?:に|へ|まで)に?(?:延長|延期|変更|延ば)")  # e.g. まで延長
_EXPIRES = re.compile(r"\b(?:expir(?:es?|y|ing|ation)|lapses?|runs? out)\b|有効期限", FLAGS)  # e.g. expires
# e.g. by noon on
_BY = re.compile(
    rf"\b(?:by|before|(?:have|has|got|valid|open) (?:un)?till?)(?: \w+ of \w+| noon| EOD| COB)?{_LABEL}",
    FLAGS,
)
# e.g. will be charged
_WILL_HAPPEN = re.compile(
    r"\b(?:renews?|closes?|ends|(?:will|to) (?:be )?(?:end|take|collect|debit|charge|suspend|cancel|delete"
    r"|close|retr)\w*)\b",
    FLAGS,
)
_WILL_HAPPEN_AFTER = re.compile(r"[^。\n]{0,15}(?:引き?落と|振替|失効|満了|自動更新|期限)")  # e.g. に引き落とし
# e.g. within 14 days
_PERIOD = re.compile(r"within|net|.*(?:以内|月中|週中|年内|いっぱい|left|to (?:pay|respond|reply))", FLAGS)
# What the sender will do, or has done, is no deadline for the reader.
_NOT_THE_READERS = re.compile(
    r"\b(?:deliver(?:y|ed)|arriv\w+|ship(?:s|ped)|refunded|credited|get back to you"
    r"|(?:we|I)(?:'ll| will| aim to) (?:\w+ ){1,4}(?:by|before|within)|appears?|shows)\b"
    r"(?![^,]*\b(?:please|must|due|pay|collect)\b)[^,]*$"
    r"|\b(?:issued?|sent|dated|(?:invoice|statement|order|bill) date|paid on|received|since|from|period)\W*"
    r"(?:on\W*)?$"
    r"|(?:発行|請求|注文|利用)日\W*$",
    FLAGS,
)
# e.g. にお届け
_NOT_THE_READERS_AFTER = re.compile(
    r"から|より| ?[~〜]|[^。、\n]{0,15}(?:お届け|発送|休業|不在|返金|(?:ご連絡|回答)いたします)"
)


def due_date(text: str, today: date) -> date | None:
    """The day by which the reader has to act: one still ahead, then the plainest, then the earliest."""
    return min(deadlines).day if (deadlines := _deadlines(text, today)) else None


def plain_due_date(text: str, today: date) -> date | None:
    """The same, where no model checks it: only a day that the text calls a deadline, and that has no rival."""
    if not (deadlines := [each for each in _deadlines(text, today) if each.doubt <= -_PLAIN]):
        return None
    best = min(deadlines)
    return best.day if all(each.day == best.day for each in deadlines if each[:3] == best[:3]) else None


class _Deadline(NamedTuple):
    """The least is the best."""

    past: bool
    doubt: int
    vague: bool
    day: date


def _deadlines(text: str, today: date) -> list[_Deadline]:
    text = _labelled_cells(narrow(text))
    dates, has_label = find_dates(text, today), bool(_DUE_BEFORE.search(text))
    deadlines = []
    start = 0  # the words before an earlier date belong to that date
    for found in spans_joined(text, dates):
        before, after = text[max(start, found.start - _REACH) : found.start], text[found.end : found.end + _REACH]
        strength = _strength(before, text[found.start : found.end], after)
        if has_label and _is_moved_deadline(text, found, before, after):
            strength = _MOVED
        if strength:
            starts = start_days(text, found, dates, today)
            day = safest([day for start in starts for day in counted_from(text, found, start)] or found.days, today)
            deadlines.append(_Deadline(day < today, -strength, found.kind not in ("full", "no year"), day))
        if not (strength and after.startswith((", ", " ("))):  # as in "due tomorrow, 4 March"
            start = found.end
    return deadlines


def _is_moved_deadline(text: str, found: FoundDate, before: str, after: str) -> bool:
    """Whether something is moved to this day, and its sentence speaks of a deadline."""
    sentence = "".join(sentences(text[max(0, found.start - 3 * _REACH) : found.end])[-1:])
    labelled = _DUE_BEFORE.search(sentence) or after.startswith("まで")
    return bool(labelled and (_MOVED_TO.search(before.rpartition("\n")[2]) or _MOVED_TO_AFTER.match(after)))


def _strength(before: str, words: str, after: str) -> int:
    """How plainly the words around a date make it a deadline; 0 if not at all."""
    before = "".join(sentences(f"{before.rstrip()} {words}".rpartition(";")[2])[-1:]).removesuffix(words) or " "
    if _NOT_THE_READERS.search(f"{before}within" if words.startswith("within") else before):
        return 0
    if _NOT_THE_READERS_AFTER.match(after):
        return 0
    if _DUE_BEFORE.search(before.splitlines()[-1]) or _DUE_AFTER.match(after):
        return _LABELLED
    if _BY.search(before) or _CLOSES.search(before.splitlines()[-1]):
        return _PLAIN
    if _PERIOD.match(words) or _EXPIRES.search(before):
        return _LIKELY
    return _HINTED if _WILL_HAPPEN.search(before) or _WILL_HAPPEN_AFTER.match(after) else 0


def safest(days: Sequence[date], today: date) -> date:
    """Of several readings, the earliest that is still ahead: a reminder can be early, but not late."""
    return min((day for day in days if day >= today), default=max(days))


def start_days(text: str, found: FoundDate, dates: Sequence[FoundDate], today: date) -> list[date]:
    """For a length of time that counts from some day ("30 days of the invoice date"), each day that it could be."""
    before, words, after = text[: found.start], text[found.start : found.end], text[found.end :]
    counts = after.startswith((" of ", " from ", " after ")) or before.rstrip("、 ").endswith(("から", "より"))
    if found.kind != "relative" or not (counts or words.lower().startswith("net")):
        return []
    past = [each.days[0] for each in dates if each.kind in ("full", "no year") and each.days[0] < today]
    return sorted({*past, today})


def counted_from(text: str, found: FoundDate, start: date) -> tuple[date, ...]:
    words = text[found.start : found.end + len(" after ")]  # a bare "14 days" is a date only with what follows
    return tuple(day for each in find_dates(words, start)[:1] for day in each.days)


def spans_joined(text: str, dates: list[FoundDate]) -> list[FoundDate]:
    """In "from 19 December to 8 December" only the second day counts, be it a range or a move.

    So too in "Friday week (the 22nd)", where the second says which Friday.
    """
    joined = dates[:1]
    for found in dates[1:]:
        last, between = joined[-1], text[joined[-1].end : found.start]
        if between == " to ":
            found = replace(found, start=len(text[: joined.pop().start].removesuffix("from ")))
        elif between.endswith("(") and len(between) < 10 and last.weekday == found.days[0].weekday():
            found = replace(found, start=joined.pop().start)
        joined.append(found)
    return joined


def _labelled_cells(text: str) -> str:
    """A table's row as one line for each cell, after the cell above it, if that row holds no figures."""
    lines = text.split("\n")
    for at, (labels, cells) in enumerate(pairwise([line.split(" | ") for line in lines]), 1):
        if len(labels) == len(cells) > 1 and not any(map(str.isdigit, lines[at - 1])):
            lines[at - 1 : at + 1] = "", "\n".join(map(": ".join, zip(labels, cells, strict=True)))
    return "\n".join(lines)
