"""Cutting a page down to the statements that concern a subject, so that prompts stay short."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date

from kotonia.research.question import Subject
from kotonia.text.dates import FoundDate, find_dates
from kotonia.trust import Untrusted, inert
from kotonia.web.outline import weight

BUDGET = 1400  # about 350 tokens
MAX_LINES = 2000
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{4}[.!?])\s+(?=[A-Z])|(?<=。)")
_SMALL_WORDS = frozenset(
    "a an the and or of in on at to for by with from as is are was were be been will has have had it its this that"
    " he she they his her their who what when where which how does do did also".split()
)
_PAGE_DATE = re.compile(
    r"(?i)^\W*(?:last )?(?:posted|published|updated|modified)\b|^\W*(?:最終)?(?:更新|投稿|掲載)日"
)


def words(text: str) -> set[str]:
    """Content words, cut to a rough stem and without accents; for Japanese, pairs of characters."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    plain = unicodedata.normalize("NFC", plain)
    found = {
        word.removesuffix("s")[:5] for word in re.findall(r"[^\W_ぁ-鿿]+", plain) if word not in _SMALL_WORDS
    }
    for run in re.findall("[ァ-ヺー一-鿿]+", plain):
        found |= {run[at : at + 2] for at in range(max(1, len(run) - 1))}
    return found - {""}


def calendar_dates(text: str, today: date) -> list[FoundDate]:
    """Not "tomorrow" or "Friday": on a page of unknown age they mean nothing."""
    return [found for found in find_dates(text, today) if found.kind in ("full", "no year")]


def passage(subject: Subject, title: Untrusted, text: Untrusted, today: date) -> Untrusted:
    """One statement a line. Empty if the page is not about the subject."""
    statements = list(_statements(inert(text), today))
    if subject.name:
        # A page that is headed with the name is all about it. Elsewhere, another line is another's event.
        if not _mentions(f"{title.raw} {statements[0] if statements else ''}"[:200], subject.name):
            statements = [each for each in statements if _mentions(each, subject.name)]
    elif not words(subject.question) & words(f"{title.raw} {text.raw}"):
        return Untrusted()
    dates = {each: calendar_dates(each, today) for each in statements}
    if subject.upcoming:
        statements = [each for each in statements if not dates[each] or _any_ahead(dates[each], today)]
        statements = [each for each in statements if not _PAGE_DATE.match(each)]
    wanted = words(subject.question)
    ranked = sorted(
        dict.fromkeys(statements),
        key=lambda each: (subject.upcoming and not dates[each], -len(wanted & words(each))),
    )
    chosen, spent = set(), 0
    for each in ranked:
        if spent + weight(each) <= BUDGET:
            chosen.add(each)
            spent += weight(each)
    return Untrusted("\n".join(each for each in dict.fromkeys(statements) if each in chosen))


def _any_ahead(dates: list[FoundDate], today: date) -> bool:
    return any(day >= today for found in dates for day in found.days)


def _mentions(text: str, name: str) -> bool:
    def squeezed(text: str) -> str:
        return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold()))

    return squeezed(re.sub("(?i)^the ", "", name)) in squeezed(text)


def _statements(text: str, today: date) -> Iterator[str]:
    """Lines and sentences. A date on a line of its own is joined to the lines that it dates."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()][:MAX_LINES]
    dated = [calendar_dates(line, today) for line in lines]
    bare = [_is_bare(line, dates) for line, dates in zip(lines, dated, strict=True)]
    at = 0
    while at < len(lines):
        end = at + 1
        if bare[at]:
            while end < min(at + 4, len(lines)) and not dated[end]:
                end += 1
            yield " | ".join(lines[at:end])[:400]
        else:
            yield from (each[:400] for each in _SENTENCE_END.split(lines[at]) if each)
        at = end


def _is_bare(line: str, dates: list[FoundDate]) -> bool:
    return bool(dates) and len(re.findall(r"[^\W\d_]", line[: dates[0].start] + line[dates[-1].end :])) < 7
