"""A page cut by its layout into entries: sentences, rows, and the cards of a listing, each with its own date."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from lxml.html import HtmlElement

from kotonia.text.dates import FoundDate, find_dates
from kotonia.text.sentences import sentences
from kotonia.trust import Untrusted, inert
from kotonia.web.page import Page, visible

MAX_LENGTH = 400
MAX_LINES = 2000
_EDGE = "⁂"
_CARDS = (
    "//*[self::li or self::article or self::section or self::div or self::a or self::dl]"
    f"[*][string-length(normalize-space()) < {MAX_LENGTH}][translate(., '0123456789', '') != .]"
)


def calendar_dates(text: str, today: date) -> list[FoundDate]:
    """Not "tomorrow" or "Friday": on a page of unknown age they mean nothing."""
    if not ("月" in text or any(map(str.isdecimal, text))):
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


def entries(text: Untrusted, today: date) -> list[str]:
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
            found += _line_by_line(lines, dates, today)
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
    whole_sentences = sum(each.endswith((".", "。")) for line in lines for each in sentences(line))
    return sum(map(bool, dates)) == 1 and len(lines) <= 6 and whole_sentences <= 1 and len(text) < MAX_LENGTH


def _line_by_line(lines: list[str], dates: list[list[FoundDate]], today: date) -> Iterator[str]:
    at = 0
    while at < len(lines):
        end = at + 1
        if _is_bare(lines[at], dates[at]):
            while end < min(at + 4, len(lines)) and not dates[end]:
                end += 1
            yield " | ".join(lines[at:end])
        else:
            yield from _prose(lines[at], today)
        at = end


def _prose(line: str, today: date) -> list[str]:
    """A sentence with a date keeps the undated one before it, which may say who or what is meant."""
    found: list[str] = []
    for sentence in sentences(line):
        if found and calendar_dates(sentence, today) and not calendar_dates(found[-1], today):
            sentence = f"{found.pop()} {sentence}" if len(found[-1] + sentence) < MAX_LENGTH else sentence
        found.append(sentence)
    return found


def _is_bare(line: str, dates: list[FoundDate]) -> bool:
    """Nothing but a date, and perhaps a time."""
    return bool(dates) and sum(map(str.isalpha, line[: dates[0].start] + line[dates[-1].end :])) < 5
