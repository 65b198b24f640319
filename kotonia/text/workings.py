"""The arithmetic behind an answer's own sums and lengths of time."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, combinations, product
from operator import mul, truediv
from typing import NamedTuple

from kotonia.text.amounts import Amount, find_amounts
from kotonia.text.dates import find_dates, find_times
from kotonia.text.folding import narrow
from kotonia.text.numbers import NUMBER, value_of
from kotonia.text.wording import money

_ADDED, _KNOWN = 5, 40  # sums of an answer and of its mail, from which it may work out another

Mails = Sequence[Sequence[Amount]]  # the sums of each


class Working(NamedTuple):
    text: str  # e.g. $378.00 / 3 = $126.00
    is_stated: bool  # the answer has the sums that it rests on


def workings(sentence: str, before: str, mails: Mails) -> list[Working]:
    """For each of its sums that the mail lacks and code gets too, from the answer's own sums or else the mail's."""
    known, said = {each.value: each for amounts in mails for each in amounts}, f"{before} {sentence}"
    stated = list({each.value: each for each in find_amounts(said) if each.value in known}.values())[:_ADDED]
    counts = [value_of(each) for each in re.findall(NUMBER, narrow(said))]
    found = []
    for new in (each for each in find_amounts(sentence) if each.value not in known):
        plain = _how(new, stated, counts, len(stated), mails)
        most = 2 if new.value % 10 else 0  # two of a mail's many sums may make a round one by chance
        if how := plain or _how(new, list(known.values())[:_KNOWN], counts, most, mails):
            found.append(Working(f"{how} = {money(new.value, new.currency)}", bool(plain)))
    return found


def spans(text: str, today: date) -> str:
    """The lengths of time between the text's days and today, and between its times."""
    days = {today, *(found.days[0] for found in find_dates(text, today))}
    clocks = {60 * at.hour + at.minute for found in find_times(text) for at in found.times[:1]}
    lengths = [f"{(last - first).days} days" for first, last in combinations(sorted(days), 2)]
    for first, last in combinations(sorted(clocks), 2):
        hours, minutes = divmod(last - first, 60)
        lengths.append(f"{last - first} minutes, or {hours} hours {minutes} minutes, or {hours:02}:{minutes:02}")
    return "\n".join(lengths)


def _how(result: Amount, amounts: Sequence[Amount], counts: Sequence[Decimal], most: int, mails: Mails) -> str | None:
    """It is a total of at most so many of those, a difference of two, or a multiple or a share of one.

    A total is of one mail. The model has seen only a few, so it cannot know that it has every part.
    """
    named = {each.value: money(each.value, each.currency) for each in amounts if each.currency == result.currency}
    for some in chain.from_iterable(combinations(sorted(named, reverse=True), size) for size in range(2, most + 1)):
        if sum(some) == result.value and any({*some} <= {each.value for each in mail} for mail in mails):
            return " + ".join(named[each] for each in some)
        if len(some) == 2 and some[0] - some[1] == result.value:
            return " - ".join(named[each] for each in some)
    for value, count, (sign, by) in product(named, counts, (("x", mul), ("/", truediv))):
        if count in range(2, 100) and round(by(value, count), 2) == result.value:
            return f"{named[value]} {sign} {count}"
    return None
