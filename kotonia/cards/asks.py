"""What a mail asks of the owner. Code finds the passages that name a day or put a question; the model judges each."""

from collections.abc import Collection, Iterator
from datetime import date
from typing import NamedTuple

from kotonia.cards.section import Day, Section
from kotonia.store.cards import Fact
from kotonia.text.folding import narrow
from kotonia.text.sentences import is_asking
from kotonia.text.words import has
from kotonia.trust import Untrusted

MOST = 16  # passages of one part
_ASKS = 0.0  # the least log-odds, of the passage and its day together
_UNDATED = 3.0  # log-odds against a passage that has no day
_UNASKED = 2.5  # and against one that has not the form of a request
_HOPELESS = -4.0  # log-odds of a day below which a person's passage is not asked about; a company's needs 0
_STATED = -3.0  # the most that it counts against a day which the mail calls due that it is not put as a request
_REPLY = 7.0  # log-odds that a passage wants only an answer; any request looks a little like one
_CLOSE = 100  # characters
_POINTED = 4.0  # log-odds for the passage that the card took for the thing to do, or for a day that is called due
_OPENING = 30  # characters by which the card's quote is found


class Passage(NamedTuple):
    text: Untrusted
    days: list[Day]
    pointed: bool
    start: int
    end: int


def passages(section: Section, taken: Collection[date]) -> list[Passage]:
    """A question goes with the day beside it. The days that are `taken` are those of a payment."""
    mail, pointed = section.mail, _pointed_at(section)
    if pointed is None and not mail.is_from_person:
        return []
    runs: list[Passage] = []
    for start, end in section.spans:
        days = [each for each in section.coming if start <= each.found.start < end]
        is_pointed = pointed is not None and start <= pointed < end
        if not (days or (mail.is_from_person and _may_ask(section, section.text[start:end], is_pointed=is_pointed))):
            continue
        if (
            runs
            and runs[-1].end == start
            and not (days and runs[-1].days)
            and not section.text.endswith("\n\n", 0, start)
        ):
            before = runs.pop()
            start, days, is_pointed = before.start, days + before.days, is_pointed or before.pointed
        runs.append(Passage(section.quoted(start, end), days, is_pointed, start, end))
    found = []
    for run in runs:
        if (free := [each for each in run.days if each.day not in taken]) or not run.days:
            found.append(run._replace(days=free))
    return found


def _pointed_at(section: Section) -> int | None:
    """Where the sentence stands that the card took for the thing to do. -1 if it is not found."""
    if section.point.action <= 0:
        return None
    opening = narrow(section.point.quote.raw)[:_OPENING]
    return section.text.replace("\n", " ").find(opening) if opening else -1


def _may_ask(section: Section, sentence: str, *, is_pointed: bool) -> bool:
    """With no day. In an office's mail such a "please" is the footer's, and in a bill a statement is small print."""
    if is_pointed:
        return section.point.kind != "bill" or is_asking(sentence)
    return is_asking(sentence) and (section.point.kind == "personal" or has(sentence, "?", "か。"))


def _against(section: Section, passage: Passage, day: Day | None) -> float:
    """The model takes many a statement with a day for a request, such as an office's holidays."""
    if passage.pointed or is_asking(passage.text.raw):
        return 0
    no_action = max(-section.point.action, 0)
    return max(no_action - _UNASKED, 0) if day and day.day == section.labelled else no_action + _UNASKED


def _with_reply_days(section: Section, found: list[Passage]) -> list[Passage]:
    """A question about one day, and then a request to answer it by an earlier day, are one ask."""
    joined: list[Passage] = []
    for passage in found:
        last = joined[-1] if joined else None
        if last and last.days and passage.days and last.text.raw.endswith(("?", "？")):
            is_earlier = passage.days[0].day < last.days[0].day
            if is_earlier and section.odds("wants_reply", passage.text.raw) > _REPLY:
                joined[-1] = last._replace(days=passage.days, pointed=last.pointed or passage.pointed, end=passage.end)
                continue
        joined.append(passage)
    return joined


def read(section: Section, found: list[Passage], *, is_bill: bool) -> Iterator[Fact]:
    """One for a day. A request without a day that stands close to another is part of that."""
    kept: dict[object, Passage] = {}
    for passage in sorted(_with_reply_days(section, found), key=lambda each: not each.days):
        day = max(passage.days, key=lambda each: section.odds("deadline", each.words), default=None)
        if day:
            is_new = day.day not in kept
            is_quoted = day.words in narrow(section.point.quote.raw) or is_asking(passage.text.raw)
            is_pointed = (passage.pointed and is_quoted) or day.day == section.labelled
            odds = section.odds("deadline", day.words) + _POINTED * is_pointed
            if day.day == section.labelled:  # a due date in a mail that surely calls for action needs no third voice
                odds = max(odds, section.point.action - _UNASKED)
        else:
            is_new = all(max(each.start - passage.end, passage.start - each.end) > _CLOSE for each in kept.values())
            odds = _POINTED * passage.pointed - _UNDATED
        odds -= _against(section, passage, day)
        least = _HOPELESS if section.mail.is_from_person else 0
        if not (is_new and odds > least):
            continue
        asks = section.odds("asks", passage.text.raw)
        odds += max(asks, _STATED) if day and day.day == section.labelled else asks
        if odds <= _ASKS or (is_bill and section.is_about_paying(passage.text)):
            continue
        kept[day.day if day else passage.start] = passage
        what = section.named("what_ask", passage.text.raw, passage.text)
        yield Fact("ask", what, passage.text, due=section.counted(day) if day else None)


def is_plain(section: Section, ask: Fact) -> bool:
    """Whether it is put as a request, or its day is a deadline. Else it may only state an appointment."""
    if is_asking(ask.quote.raw) or ask.due == section.labelled:
        return True
    denial = max(-section.odds("asks", ask.quote.raw), 0)
    return all(section.odds("deadline", each.words) > denial for each in section.coming if each.day == ask.due)
