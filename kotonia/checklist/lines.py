"""The lines of HEARTBEAT.md that are to be read, each with the headings and parents that govern it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from kotonia.checklist.conditions import take_conditions
from kotonia.checklist.phrasings import EDGES, heading_kind, is_short, plain, read_lead, take_exception
from kotonia.checklist.schedule_words import has_schedule
from kotonia.checklist.wording import say
from kotonia.home.markdown import MAX_DEPTH, ListItem, joined, list_items
from kotonia.text.wording import Words

MAX_ITEM = 1000  # characters


@dataclass(frozen=True)
class Line:
    number: int
    text: str  # a nested item starts with its parent's words
    headings: tuple[str, ...] = ()  # the outermost first
    prose: bool = False
    problem: Words | None = None  # why it cannot be read at all


def lines_in(text: str, carries_on: Callable[[str, str], bool] = lambda *_: True) -> list[Line]:
    """`carries_on` says whether a line of prose continues the one above. Their layout cannot tell."""
    items: list[ListItem] = []
    for item in list_items(text):
        above = items[-1].text if item.wrapped and items and items[-1].prose else ""
        if above and (len(above + item.text) > MAX_ITEM or carries_on(above, item.text)):
            items[-1].text = joined(f"{above}\n{item.text}")
        else:
            items.append(item)
    lines = [line for item in items for line in _lines(item, item.headings)]
    titles = {line.headings[:1] for line in lines}
    if len(titles) == 1 and any(line.headings[1:] for line in lines) and not heading_kind(lines[0].headings[0]):
        return [replace(line, headings=line.headings[1:]) for line in lines]  # a title over sections governs none
    return lines


def _lines(item: ListItem, headings: tuple[str, ...], parent: str = "", depth: int = 1) -> Iterator[Line]:
    """A nested item with a lead-in of its own stands alone, under its parent as a heading. Any other completes it."""
    if item.text.startswith("~~") and item.text.endswith("~~"):
        return
    text, children = item.text, item.children
    if parent and len(text) <= MAX_ITEM:
        text, headings = _nested(text, parent, headings)
    if len(text) > MAX_ITEM:
        yield Line(item.line, f"{text[:60]}…", problem=say("too_long", MAX_ITEM))
        return
    if depth > MAX_DEPTH:
        yield Line(item.line, text, problem=say("too_deep", MAX_DEPTH))
        return
    # Read apart from its details, a whole rule would silence too much.
    details = [each for each in children if _is_exception(each) or (_is_whole(text) and not _stands_alone(each.text))]
    children = [each for each in children if each not in details]
    text = " ".join([text, *(each.text if _is_exception(each) else f"({each.text})" for each in details)]).strip()
    if text and not _only_introduces(text, children):
        yield Line(item.line, text, headings, item.prose)
    for child in children:
        yield from _lines(child, headings, text, depth + 1)


def _nested(text: str, parent: str, headings: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    opening = parent.rstrip(EDGES + "：")
    if not text:
        return parent, headings
    if has_schedule(plain(parent)) and not has_schedule(plain(text)):
        return f"{opening}: {text}", headings
    if _stands_alone(text) and take_conditions(plain(parent))[1] and not read_lead(plain(parent)):
        return f"{text.rstrip(EDGES)} {opening}", headings  # "account:work" over items that hold for it alone
    if _stands_alone(text) or (heading_kind(plain(opening)) and not read_lead(plain(f"{opening}: {text}"))):
        return text, headings if read_lead(plain(parent)) else (*headings, opening)
    return f"{opening}: {text}", headings


def _stands_alone(text: str) -> bool:
    words = plain(text[:MAX_ITEM])
    return bool(read_lead(words)) or has_schedule(words)


def _is_exception(item: ListItem) -> bool:
    return bool(item.text) and not take_exception(item.text[:MAX_ITEM])[0]


def _is_whole(text: str) -> bool:
    """Whether it is a documented rule by itself. One with conditions is not: its children narrow it."""
    words = plain(text)
    return bool(read_lead(words)) and not words.endswith(":") and not take_conditions(words)[1]


def _only_introduces(text: str, children: list[ListItem]) -> bool:
    words = plain(text)
    if not children or _is_whole(text):
        return False
    if words.endswith(":") or is_short(words) or take_conditions(words)[1] or has_schedule(words):
        return True
    return not all(_stands_alone(child.text) for child in children)
