"""Cutting a page down to the entries that concern a subject, so that prompts stay short."""

import re
from datetime import date

from kotonia.research.entries import calendar_dates, entries
from kotonia.research.question import Subject
from kotonia.text import passages
from kotonia.text.folding import fold, unaccented
from kotonia.text.words import key_stems, stems, terms
from kotonia.trust import Untrusted

BUDGET = 1400  # bytes, which is about 350 tokens


def excerpt(subject: Subject, title: Untrusted, text: Untrusted, today: date) -> Untrusted:
    """One entry a line. Empty if the page is not about the subject."""
    found = entries(text, today)
    if subject.name:
        # A page that is headed with the name is all about it. Elsewhere, another line is another's event.
        heading = found[0] if found and not calendar_dates(found[0], today) and len(found[0]) < 80 else ""
        if not mentions(f"{title.raw} {heading}", subject.name):
            found = [each for each in found if mentions(each, subject.name)]
    elif not key_stems(subject.question) & stems(f"{title.raw} {text.raw}"):
        return Untrusted()
    if subject.upcoming:
        found = [each for each in found if is_ahead(each, today)] or found[:1]
    order = passages.ranked(passages.relevance(subject.question, [stems(each) for each in found]))
    return Untrusted("\n".join(passages.within(BUDGET, found, order, passages.size)))


def is_ahead(text: str, today: date) -> bool:
    return any(day >= today for found in calendar_dates(text, today) for day in found.days)


def mentions(text: str, name: str) -> bool:
    """As whole words, and with or without the space that a Japanese name may have."""
    letters = "".join(terms(unaccented(fold(name)).removeprefix("the ")))
    return bool(re.search(r"(?<![a-z])" + r"\W{0,3}".join(letters) + r"(?![a-z])", unaccented(fold(text))))
