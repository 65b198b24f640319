"""What code can tell of whether a later mail is about an item: by thread, UID, reference, payee and sum. No I/O."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice

from kotonia.cards.trim import own_words
from kotonia.store.cards import Card, Sum
from kotonia.store.items import Item
from kotonia.text.amounts import find_amounts, with_bare_numbers
from kotonia.text.domains import name_key
from kotonia.text.folding import fold
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted

_NEXT_BILL = 20  # days between due dates from which the same sum is another bill
_SEARCHED = 30_000  # characters
_LINES = 3  # with an earlier bill's sum, which the model reads


@dataclass(frozen=True)
class Likeness:
    item: Item
    earlier: Mail  # the item's
    later: Mail
    card: Card  # the later mail's
    new_items: Mapping[int, Item]  # those of its facts that stand for no earlier item yet
    in_thread: bool
    is_only_bill: bool  # of its sender's

    @property
    def number(self) -> int | None:
        """Of the later mail's fact that could take the item's place: the nearest in time."""
        alike = [number for number, each in self.new_items.items() if each.kind == self.item.kind]
        return min(alike, key=lambda number: _apart(self.item, self.new_items[number]), default=None)

    @property
    def news(self) -> Item | None:
        return None if self.number is None else self.new_items[self.number]

    @property
    def payment(self) -> Sum | None:
        sums = [each.amount for each in self.card.of("paid") if each.amount]
        return next((each for each in sums if self._is_its_sum(each)), next(iter(sums), None))

    @property
    def is_part_paid(self) -> bool:
        """A payment that has a day is still to be taken."""
        made = all(each.due is None for each in self.card.of("paid"))
        return bool(made and self.payment and self.item.amount and self.payment.value < self.item.amount.value)

    @property
    def rank(self) -> tuple[bool, bool, bool, int, bool, float]:
        """The likeliest is least. Of equals, that is the oldest open bill, or else the newest mail."""
        apart = _apart(self.item, self.news) if self.news else 0
        age = self.item.arrived.timestamp() * (1 if self.item.kind == "owed" else -1)
        return not self._names_it, not self._has_its_sum, not self.in_thread, apart, bool(self.item.closed), age

    @property
    def is_possible(self) -> bool:
        if self.item.kind == "event" and (uids := _uids(self.earlier)) and _uids(self.later):
            return bool(uids & _uids(self.later))
        if self.item.kind != "owed":
            return True
        if not (self.news and self.news.is_bill):
            return not self.item.closed and (self._names_it or self._has_its_payee or self._has_its_sum)
        return (self._names_it or self._has_its_payee) and (self.in_thread or not self._is_another_bill(self.news))

    @property
    def is_evident(self) -> bool:
        """Whether the later mail plainly repeats or updates it, so that no model need say so."""
        item, news = self.item, self.news
        if item.kind == "event" and _uids(self.earlier) & _uids(self.later):
            return True
        if not news or (news.day, news.start, news.doubtful) != (item.day, item.start, item.doubtful):
            return False
        named = self._names_it and (item.day or item.start) and (not news.amount or self._has_its_sum)
        return bool(named) or (self.earlier.subject, self.earlier.text) == (self.later.subject, self.later.text)

    @property
    def is_certain(self) -> bool:
        """If the two mails are about one matter, whether that is this very item."""
        if self.item.kind != "owed":
            return self.item.kind not in self.item.siblings
        if self._names_it or not self._has_its_payee:
            return self._names_it
        return bool(self.in_thread or self._has_its_sum or self.news or (self.is_only_bill and self._adds_up))

    @property
    def restatements(self) -> list[str]:
        """The lines of its payee's next bill that have its sum. That bill's own may be the same, but has no minus."""
        if self.item.closed or self.is_possible or not (self.item.is_bill and self.news and self._has_its_payee):
            return []
        text = own_words(self.later).text.raw[:_SEARCHED]
        equal = (each for each in with_bare_numbers(text) if self.item.amount and each.value == self.item.amount.value)
        starts = (text.rfind("\n", 0, each.start) + 1 for each in equal if each.credit or not self._has_its_sum)
        return [text[start:].partition("\n")[0] for start in islice(starts, _LINES)]

    @cached_property
    def _names_it(self) -> bool:
        return _holds(self.later, self.item.reference)

    @property
    def _has_its_payee(self) -> bool:
        """An invoicing service writes for many firms from one address."""
        one, other = self.earlier, self.later
        return name_key(one.sender_name.raw) == name_key(other.sender_name.raw) and one.reply_to == other.reply_to

    @property
    def _has_its_sum(self) -> bool:
        return any(self._is_its_sum(each.amount) for each in self.card.of())

    @property
    def _adds_up(self) -> bool:
        """The mail names no payment, or one that leaves a rest which it names too."""
        if not (self.payment and self.item.amount):
            return True
        rest = self.item.amount.value - self.payment.value
        return any(
            each.value in (rest, self.item.amount.value) for each in find_amounts(self.later.text.raw[:_SEARCHED])
        )

    def _is_its_sum(self, amount: Sum | None) -> bool:
        return bool(amount and self.item.amount and amount.value == self.item.amount.value)

    def _is_another_bill(self, news: Item) -> bool:
        """Two months' bills read alike, and may both name the customer's number."""
        if self.item.reference and news.reference and not (self._names_it or _holds(self.earlier, news.reference)):
            return True
        apart = _apart(self.item, news) if self.item.day and news.day else 0
        return apart > (0 if self.item.amount and news.amount and not self._has_its_sum else _NEXT_BILL)


def _apart(one: Item, other: Item) -> int:
    first, second = (each.start.date() if each.start else each.day or date.max for each in (one, other))
    return abs(first - second).days


def _uids(mail: Mail) -> set[Untrusted]:
    return {event.uid for event in mail.events if event.uid}


def _holds(mail: Mail, reference: Untrusted | None) -> bool:
    """As a whole word: invoice 1187 is not in 11870."""
    text = fold(f"{mail.subject.raw}\n{mail.text.raw[:_SEARCHED]}")
    return bool(reference and re.search(rf"(?<![0-9a-z]){re.escape(fold(reference.raw))}(?![0-9a-z])", text))
