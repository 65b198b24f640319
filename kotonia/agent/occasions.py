"""A time that the owner gives by a mail's day: "two days before it is due", "the last day for cancelling"."""

import re
from collections import Counter
from datetime import date, datetime, timedelta

from kotonia.agent.context import Context, worded
from kotonia.agent.sources import READ
from kotonia.cards.trim import own_words
from kotonia.store import cards, items
from kotonia.store.mail import StoredMail
from kotonia.text.dates import find_dates, parse_when
from kotonia.text.dates.names import FLAGS, LENGTH, length_of
from kotonia.text.sentences import sentences
from kotonia.text.words import key_stems, stems

_BEFORE = re.compile(
    rf"(?:{LENGTH}|\bday|(?P<part>morning|evening|night)|(?=前の?日)) ?(?:before|前)", FLAGS
)  # e.g. 2 days before


def said_before(ctx: Context) -> re.Match[str] | None:
    return None if ctx.is_command else _BEFORE.search(ctx.words)


def moment_before(ctx: Context, before: re.Match[str], stored: StoredMail, about: str) -> datetime | None:
    day, ahead = _day_meant(ctx, stored, about), length_of(before) if before["count"] else timedelta(1)
    return parse_when(f"{day - ahead} {before['part'] or ''}", ctx.now) if day else None


def days_in(ctx: Context, stored: StoredMail, words: str) -> Counter[date]:
    """Each with how many of the words its sentence has."""
    shared = Counter[date]()
    for sentence in sentences(own_words(stored.mail).text.raw[:READ]):
        for found in find_dates(sentence, ctx.day(stored.mail.date)):
            shared[found.days[0]] = max(shared[found.days[0]], len(key_stems(words) & stems(sentence)))
    return shared


def _day_meant(ctx: Context, stored: StoredMail, about: str) -> date | None:
    """Of a mail's several days: one just told, or that of the sentence with most of the words, or the first known."""
    shared, card, today = days_in(ctx, stored, about), cards.get(ctx.db, stored.id), ctx.now.date()
    known = [item.due for item in items.find(ctx.db, stored.id)]
    known += [each.day for each in card.of("owed", "ask", "event", "paid")] if card else []
    told = [found.days[0] for each in reversed(ctx.past) for found in find_dates(worded(each).raw, today)]
    named = [day for day, count in shared.most_common() if count and day > today]
    return next(filter(None, [*(each for each in told if each in (*shared, *known)), *named, *known]), None)
