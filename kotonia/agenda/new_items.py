"""What a mail would be as items, if it stood alone. No I/O."""

from dataclasses import dataclass, replace
from datetime import datetime

from kotonia.agenda.transition import DUTY_DAYS
from kotonia.store.cards import ROUTINE, Fact
from kotonia.store.items import Item, Kind
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict
from kotonia.text.sentences import is_asking
from kotonia.trust import Untrusted

WHOLE_MAIL = -1  # in place of a fact's number, for a request in which no single passage was found

_KINDS: dict[str, Kind] = {"owed": "owed", "ask": "ask", "event": "event"}


@dataclass(frozen=True)
class NewItems:
    stored: StoredMail
    verdict: Verdict
    now: datetime  # in the owner's zone
    is_own: bool  # the owner wrote it
    warnings: tuple[Untrusted, ...]  # what a doubtful sender says opens no duty
    is_old: bool = False  # it was read when catching up

    @property
    def plain(self) -> Item:
        """With no fact. Until its facts are read, it has the sum and the day that code found."""
        verdict, card = self.verdict, self.verdict.card
        blank = self._blank("alert")
        if self.warnings or verdict.forged:
            return blank
        if card and card.facts is not None:
            return replace(blank, day=None if card.duties or card.of("event") else verdict.due)
        return replace(blank, day=verdict.due, amount=verdict.amount, asks_reply=verdict.asks_reply and self._waits)

    @property
    def all(self) -> dict[int, Item]:
        """By the number of the fact, the most pressing first. A calendar's events are one item."""
        card = self.verdict.card
        if not card or card.facts is None or self.warnings or self.verdict.forged:
            return {}
        events = card.of("event")
        off = {each.day for each in events if each.called_off}
        facts = card.of("owed") + [each for each in card.of("ask") if each.due not in off]
        found = {card.facts.index(each): self._of(each) for each in facts}
        if card.asks and self._waits and not (facts or off):
            found[WHOLE_MAIL] = replace(self._blank("ask"), day=self.verdict.due, asks_reply=True)
        for each in events[:1] if self.stored.mail.events else events:
            found[card.facts.index(each)] = self._of(each)
        return {number: self._aged(each) for number, each in found.items()} if self.is_old else found

    @property
    def opening(self) -> dict[int, Item]:
        """Each with the kinds of the others."""
        kept = {number: each for number, each in self.all.items() if each.kind != "ask" or self._counts(each)}
        opened = {}
        for number, item in kept.items():
            opened[number] = replace(item, siblings=tuple(other.kind for other in kept.values() if other is not item))
        return opened

    @property
    def _waits(self) -> bool:
        """Whether someone is there to wait for an answer."""
        message, card = self.stored.mail, self.verdict.card
        accepts = any(event.answer for event in message.events)
        return message.is_from_person and not (self.is_own or accepts or (card and card.kind in ROUTINE))

    def _counts(self, ask: Item) -> bool:
        """A request in wanted mail, one that waits for a reply, or a person's whose day is still to come."""
        return ask.alerted or ask.asks_reply or bool(self._waits and ask.day and ask.day >= self.now.date())

    def _is_put_to_the_owner(self, ask: Fact) -> bool:
        """A firm's desk looks like a person, but nobody there waits to hear about a deadline that it only states."""
        card = self.verdict.card
        return is_asking(ask.quote.raw) or bool(card and card.kind == "personal")

    def _aged(self, new_item: Item) -> Item:
        """The owner had the mail before Kotonia did, so what is past is taken for dealt with, and nothing is nagged."""
        day = new_item.start.date() if new_item.start else new_item.day
        is_past = day < self.now.date() if day else self.now - new_item.arrived > DUTY_DAYS
        new_item = replace(new_item, reminded=("request",))
        if is_past:
            return replace(new_item, alerted=False, asks_reply=False, perhaps_paid=new_item.is_bill)
        return new_item if day or new_item.is_bill or new_item.asks_reply else replace(new_item, alerted=False)

    def _of(self, fact: Fact) -> Item:
        return replace(
            self._blank(_KINDS[fact.type]),
            what=fact.what,
            quote=fact.quote,
            day=fact.due,
            start=fact.start,
            amount=fact.amount,
            reference=fact.reference,
            called_off=fact.called_off,
            doubtful=fact.doubtful,
            asks_reply=fact.type == "ask" and self._waits and self._is_put_to_the_owner(fact),
        )

    def _blank(self, kind: Kind) -> Item:
        stored = self.stored
        return Item(
            0,
            kind,
            stored.mail.subject,
            self.now,
            stored.arrived,
            stored.id,
            stored.account,
            alerted=self.verdict.is_wanted,
            warnings=self.warnings,
        )
