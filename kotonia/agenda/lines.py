"""One line for an item, an event or a mail. Each is cited by its ID, and carries any warning about its sender."""

from collections.abc import Callable, Sequence
from datetime import date, time
from typing import TypeVar

from kotonia.agenda.events import Planned
from kotonia.agenda.items import Items
from kotonia.agenda.wording import say
from kotonia.cards.occurrences import invited_at
from kotonia.store import cards, items, verdicts
from kotonia.store.cards import Fact, Sum
from kotonia.store.items import Claim, Item
from kotonia.store.mail import StoredMail
from kotonia.text.wording import Words, day, listed, money
from kotonia.trust import Untrusted, line

LISTED = 40  # lines under one heading
_COMMA = ", ", "、"

T = TypeVar("T")


class Lines:
    def __init__(self, current: Items, language: str | None = None) -> None:
        self.items, self.language = current, language or current.config.language
        self.cited: list[int] = []  # in the lines written so far

    def say(self, form: str, *values: object) -> str:
        return say(form, *values).to(self.language)

    def item(self, item: Item, *notes: Words) -> str:
        """Code adds the sum and the date. A date that code only guessed is never called overdue."""
        is_overdue = item.due and item.due < self.items.today and not item.closed and item.kind != "alert"
        snoozed = item.snoozed and item.snoozed.astimezone(self.items.config.zone)
        facts = [
            item.is_bill and _money(item.amount),
            item.due and say("overdue" if is_overdue else "due", day(item.due)),
            item.perhaps_paid and item.day and say("was_due", day(item.day)),
            snoozed and say("snoozed", _both(day(snoozed.date()), f"{snoozed:%H:%M}")),
            item.earlier and say("earlier", item.earlier),
            item.closed and say(f"settled_{item.closed}"),
            item.replied and not item.closed and say("settled_replied"),
            item.claim and not item.closed and claimed(item.claim),
            *notes,
        ]
        return self._line(item.number, self.items.mail_of(item), self.items.name(item), facts, item.warnings)

    def explained(self, item: Item) -> str:
        """With the point of the mail below it."""
        verdict = verdicts.get(self.items.db, item.mail_id or 0)
        point = verdict and (verdict.summary or (verdict.card and verdict.card.gist))
        return self.item(item) + (f"\n    {line(point, 140)}" if point and not (item.is_bill or item.siblings) else "")

    def cited_with_facts(self, stored: StoredMail) -> str:
        """A mail that an answer rests on, with where its matter stands."""
        found, card = items.of_mail(self.items.db, stored.id), cards.get(self.items.db, stored.id)
        notes = [say("dated", self._arrived(stored))]
        if bill := items.bill_of(self.items.db, stored.id):
            state = "unknown" if bill.perhaps_paid else "unpaid"
            if bill.closed:
                state = f"settled_{bill.closed}"
            notes = [listed([_money(bill.amount), say(state), bill.claim and claimed(bill.claim)], _COMMA), *notes]
        if card and any(each.called_off for each in card.of("event")):
            notes.append(say("called_off"))
        elif due := next((item.due for item in ([bill] if bill else found) if item.due and not item.closed), None):
            notes.append(say("due", day(due)))
        if any(item.is_bill and item.mail_id != stored.id for item in found):
            notes.append(say("replaced"))
        if start := invited_at(stored.mail, self.items.config.zone):
            notes.append(say("starts", _both(day(start.date()), f"{start:%H:%M %Z}")))
        return self._about(stored, stored.mail.subject, notes)

    def with_fact(self, stored: StoredMail, fact: Fact) -> str:
        """As that mail states it."""
        dated = say("dated", self._arrived(stored))
        return self._about(stored, stored.mail.subject, [_stated(fact), dated])

    def fact(self, fact: Fact, item: Item | None) -> str:
        """With what has become of it."""
        is_moved = item and fact.start and item.start != fact.start
        notes = [_stated(fact), fact.reference and line(fact.reference, 40), is_moved and say("replaced")]
        notes += [
            fact.called_off and say("called_off"),
            item and item.closed and fact.type != "event" and say(f"settled_{item.closed}"),
        ]
        return f"{line(fact.what, 80)} ({listed(notes, _COMMA).to(self.language)})"

    def event(self, planned: Planned) -> str:
        stored, start = planned.stored, planned.start
        timed = start.time() != time() and not start.date() < self.items.today <= planned.last_day
        when = f"{start:%H:%M}" if timed else self.say("all_day")
        facts = [
            planned.last_day > start.date() and say("until", day(planned.last_day)),
            planned.goes_on and say("goes_on"),
            planned.item and planned.item.claim and claimed(planned.item.claim),
        ]
        text = self._about(stored, planned.title or stored.mail.subject, facts)
        return f"{self.say('called_off') if planned.called_off else when} {text}"

    def mail(self, stored: StoredMail, due: date | None = None) -> str:
        when = self._arrived(stored)
        facts = [say("sent", when) if stored.outgoing else when, due and say("due", day(due))]
        return self._about(stored, stored.mail.subject, facts)

    def entry(self, what: Planned | Item) -> str:
        return self.event(what) if isinstance(what, Planned) else self.item(what)

    def section(self, heading: str, things: Sequence[T], write: Callable[[T], str], most: int = LISTED) -> list[str]:
        """Nothing, if there is nothing to list."""
        more = [self.say("more", len(things) - most)] if len(things) > most else []
        return [heading, *map(write, things[:most]), *more] if things else []

    def _arrived(self, stored: StoredMail) -> Words:
        return day(stored.arrived.astimezone(self.items.config.zone).date())

    def _about(self, stored: StoredMail, text: Untrusted, facts: Sequence[object]) -> str:
        return self._line(stored.id, stored, text, facts, self.items.warnings(stored))

    def _line(
        self,
        number: int,
        stored: StoredMail | None,
        text: Untrusted,
        facts: Sequence[object],
        warnings: Sequence[Untrusted],
    ) -> str:
        self.cited.append(stored.id if stored else number)
        known = listed(facts, _COMMA).to(self.language)
        parts = [f"[{number}]", stored and f"{self._who(stored)}:", line(text, 80), known and f"({known})"]
        parts += [self.say("warning", line(warning)) for warning in warnings]
        return " ".join(part for part in parts if part)

    def _who(self, stored: StoredMail) -> str:
        """Anyone can choose a name, so the address is always there."""
        mail = stored.mail
        if stored.outgoing:
            return self.say("to", ", ".join(line(each, 60) for each in (mail.to or mail.recipients)[:3]))
        address = line(Untrusted(mail.sender.raw[-60:]))
        return f"{line(mail.sender_name, 30)} ({address})" if mail.sender_name else address


def claimed(claim: Claim) -> Words:
    values = listed([_money(claim.amount), claim.day and say("due", day(claim.day))], (" ", " "))
    return say(
        f"claims_{claim.says}" + ("_sum" if claim.says == "paid" and claim.amount else ""), claim.mail_id, values
    )


def _stated(fact: Fact) -> Words:
    at = f"{fact.start:%H:%M}" if fact.start and fact.start.time() != time() else ""
    when = fact.day and say(f"day_{fact.type}", _both(day(fact.day), at))
    return listed(
        [fact.amount and say(f"sum_{'doubtful' if fact.doubtful else fact.type}", _money(fact.amount)), when], _COMMA
    )


def _money(amount: Sum | None) -> str | None:
    return money(amount.value, amount.currency) if amount else None


def _both(one: Words, other: str) -> Words:
    return listed([one, other], (" ", " "))
