"""A page as statements: sentences, rows, and the cards of a listing, each with its own date."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import date

from lxml.html import HtmlElement

from kotonia.text.dates import FoundDate, find_dates
from kotonia.trust import Untrusted, inert
from kotonia.web.page import Page, visible

MAX_LENGTH = 400
MAX_LINES = 2000
_EDGE = "⁂"
_CARDS = (
    "//*[self::li or self::article or self::section or self::div or self::a or self::dl]"
    f"[*][string-length(normalize-space()) < {MAX_LENGTH}][translate(., '0123456789', '') != .]"
)
# A sentence that starts with a pronoun goes on about the one before, so it stays with it.
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!Mrs\.)(?<!Prof\.) (?!(?:He|She|They|It|His|Her|Their)\b)"
    r"(?=[A-Z])|(?<=。)"
)


def calendar_dates(text: str, today: date) -> list[FoundDate]:
    """Not "tomorrow" or "Friday": on a page of unknown age they mean nothing."""
    if not re.search(r"\d|月", text):
        return []
    return [found for found in find_dates(text, today) if found.kind in ("full", "no year")]


def marked_text(page: Page) -> Untrusted:
    """The visible text, with a mark at the edges of each card and before each heading outside one."""
    if (tree := page.main()) is None:
        return page.text
    cards = _cards(tree)
    for card in cards:
        card.text, card.tail = _EDGE + (card.text or ""), _EDGE + (card.tail or "")
    for heading in tree.iter("h1", "h2", "h3", "h4", "h5", "dt"):
        if cards.isdisjoint(heading.iterancestors()):
            heading.text = _EDGE + (heading.text or "")
    return visible(tree) or page.text


def statements(text: Untrusted, today: date) -> list[str]:
    found: list[str] = []
    waiting: list[str] = []  # a date that stands before the heading which it dates
    for group in "\n".join(inert(text).splitlines()[:MAX_LINES]).split(_EDGE):
        lines = waiting + [line for raw in group.splitlines() if (line := " ".join(raw.split()).strip("-| "))]
        dates = [calendar_dates(line, today) for line in lines]
        waiting = lines if len(lines) == 1 and _is_bare(lines[0], dates[0]) else []
        if waiting:
            continue
        if _is_one_entry(lines, dates):
            found.append(" | ".join(lines))
        else:
            found += _line_by_line(lines, dates)
    return list(dict.fromkeys(each[:MAX_LENGTH] for each in found if each))


def _cards(tree: HtmlElement) -> set[HtmlElement]:
    """The innermost short blocks that hold a number and have a sibling of their kind."""
    kinds = {block: (block.getparent(), block.tag, block.get("class")) for block in tree.xpath(_CARDS)}
    counts = Counter(kinds.values())
    repeated = {block for block, kind in kinds.items() if counts[kind] > 1}
    return repeated - {outer for block in repeated for outer in block.iterancestors()}


def _is_one_entry(lines: list[str], dates: list[list[FoundDate]]) -> bool:
    """A few labels and one date, not a run of sentences."""
    text = " ".join(lines)
    sentences = len(re.findall(r"[a-z0-9]{2}\.(?: |$)|。", text))
    return sum(map(bool, dates)) == 1 and len(lines) <= 6 and sentences <= 1 and len(text) < MAX_LENGTH


def _line_by_line(lines: list[str], dates: list[list[FoundDate]]) -> Iterator[str]:
    at = 0
    while at < len(lines):
        end = at + 1
        if _is_bare(lines[at], dates[at]):
            while end < min(at + 4, len(lines)) and not dates[end]:
                end += 1
            yield " | ".join(lines[at:end])
        else:
            yield from _SENTENCE_END.split(lines[at])
        at = end


def _is_bare(line: str, dates: list[FoundDate]) -> bool:
    """Nothing but a date, and perhaps a time."""
    return bool(dates) and len(re.findall(r"[^\W\d_]", line[: dates[0].start] + line[dates[-1].end :])) < 5
