"""The facts about money, across mail."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from kotonia.agenda.lines import Lines
from kotonia.agent import sorting, target
from kotonia.agent.context import Context
from kotonia.agent.retrieve import retrieve
from kotonia.cards.sums import as_sum
from kotonia.cards.trim import own_words
from kotonia.store import cards, items, search
from kotonia.store.cards import Fact, FactType, Sum
from kotonia.store.mail import StoredMail
from kotonia.text.amounts import find_amounts
from kotonia.text.dates.names import FLAGS, MONTH
from kotonia.text.sentences import sentences
from kotonia.text.totals import items_of
from kotonia.text.words import key_stems, stems
from kotonia.trust import Untrusted, line

_READ = 10_000  # characters of a bill
YEAR = timedelta(days=400)  # with room for a late renewal
_STATEMENTS = 4  # of a sender's latest bills and payments, which are shown
_NOTICE = timedelta(days=45)  # by which a mail may come before the money moves
_SAME, _CYCLE = 5, 20  # days within which an equal sum is the same payment, and after which a next bill comes


@dataclass(frozen=True)
class Payment:
    stored: StoredMail
    fact: Fact
    amount: Sum
    day: date  # on which the money moves, or else of the mail

    @property
    def payee(self) -> str:
        """With the name, since one service sends the receipts of many firms."""
        return f"{self.stored.mail.sender_name.raw} {self.stored.mail.sender.raw.rpartition('@')[2]}"

    @property
    def is_a_guess(self) -> bool:
        """The model was in doubt, and its sentence has several sums."""
        return self.fact.doubtful and len({each.value for each in find_amounts(self.fact.quote.raw)}) > 1

    def line(self, lines: Lines) -> str:
        return lines.with_fact(self.stored, self.fact)

    def times(self, factor: Decimal) -> Sum:
        return replace(self.amount, value=round(self.amount.value * factor, 2))

    def forerunner(self, others: Sequence["Payment"]) -> "Payment | None":
        return next((each for each in reversed(others) if each.payee == self.payee and each._precedes(self)), None)

    def _precedes(self, later: "Payment") -> bool:
        """Whether the later one is its next bill or its new price, and not a receipt or another purchase."""
        is_next = (later.day - self.day).days >= _CYCLE and self.fact.type == later.fact.type
        is_repriced = later.fact.type == "price" and self.fact.type == "paid"
        return self.amount.currency == later.amount.currency and (is_next or is_repriced)


def since(ctx: Context, first: date, *types: FactType) -> list[Payment]:
    """Oldest first. Mail with a sender warning is in no sum."""
    found = []
    for stored in search.load(ctx.db, cards.with_sums(ctx.db, ctx.midnight(first - _NOTICE))):
        card = cards.get(ctx.db, stored.id)
        for fact in reversed(card.of(*types) if card and not ctx.items.warnings(stored) else []):
            day = fact.day or ctx.day(stored.mail.date)
            if fact.amount and day >= first:
                found.append(Payment(stored, fact, fact.amount, day))
    return found


def once_each(found: Sequence[Payment]) -> tuple[list[Payment], list[Payment]]:
    """The payments, and what seems a second mail about one of them."""
    counted, repeated = list[Payment](), list[Payment]()
    for each in found:
        equal = (other for other in counted if (other.payee, other.amount.value) == (each.payee, each.amount.value))
        is_known = any(abs((each.day - other.day).days) <= _SAME for other in equal)
        (repeated if is_known else counted).append(each)
    return counted, repeated


def matching(ctx: Context, found: Sequence[Payment], words: str) -> list[Payment]:
    """Those to a payee of that name, or else those that the model takes to be for such a thing."""
    named = [each for each in found if key_stems(words) <= stems(each.stored.mail.from_line.raw)]
    return named or [each for each in found if sorting.is_about(ctx, each.stored, words)]


def with_payee(ctx: Context, about: str, *types: FactType) -> list[Payment]:
    """A year's sums from the sender of the mail that the words mean, oldest first. None if it is only nearest."""
    if not (key_stems(about) or ctx.shown or target.numbered(ctx, about)):  # the plan has lost the topic
        return []
    if points := not key_stems(about) or target.numbered(ctx, about):
        best = [target.mail(ctx, about).number]
    else:  # the plan may have lost a word of the owner's
        best = [each.id for each in retrieve(ctx, f"{about} {ctx.words}", question=ctx.words)[:1]]
    found = since(ctx, ctx.now.date() - YEAR, *types)
    meant = {each.payee for each in found if each.stored.id in best}
    theirs = [each for each in found if each.payee in meant]
    return theirs if points or matching(ctx, theirs[-_STATEMENTS:], about) else []


def standing(ctx: Context, lines: Lines, found: Sequence[Payment]) -> list[str]:
    """Where each of one payee's latest bills and payments stands."""
    found, text = found[-_STATEMENTS:], {}
    paid = {each.amount.value for each in found if each.fact.type == "paid"}
    for each in found:
        if each.fact.type == "paid":
            text[each.line(lines)] = "was_paid" if each.day <= ctx.now.date() and not each.fact.due else "is_taken"
        elif (bill := items.bill_of(ctx.db, each.stored.id)) and not (bill.closed and each.amount.value in paid):
            text[lines.item(bill)] = "is_closed" if bill.closed else "is_open"
    return [f"{ctx.say(state)} {each}" for each, state in text.items()]


def for_each(ctx: Context, things: Sequence[str]) -> list[Payment | None]:
    """The sum of each thing's mail. A thing that shares it with another, or is only named in it, has its own line's."""
    sums = since(ctx, ctx.now.date() - YEAR, "price", "paid", "owed")
    known = {each.stored.id: each for each in sums}
    # A price with a day of its own is yet to come, and gives way to what its mail charges.
    known |= {each.stored.id: each for each in sums if each.fact.type != "price" and known[each.stored.id].fact.start}
    nearest = {}
    for thing in things:
        hits = retrieve(ctx, thing, known, question=ctx.words)[:3]
        nearest[thing] = [_in_full(ctx, _latest(ctx, known[each.id], known, thing)) for each in hits]
    firsts = [each[0] for each in nearest.values() if each]
    found, counted = list[Payment | None](), set[tuple[int, Decimal]]()
    for thing in things:
        whole = matching(ctx, nearest[thing], thing)
        is_a_part = nearest[thing] and (not whole or firsts.count(nearest[thing][0]) > 1)
        fitting = [*(_own_line(nearest[thing][0], thing) if is_a_part else []), *whole]
        new = [each for each in fitting if (each.stored.id, each.amount.value) not in counted][:1]
        found.append(new[0] if new else None)
        counted |= {(each.stored.id, each.amount.value) for each in new}
    return found


def _latest(ctx: Context, payment: Payment, known: Mapping[int, Payment], thing: str) -> Payment:
    """A later mail may give a booking a new price. Of one sender's bills, it is the last that has the thing's words."""
    if payment.fact.type == "owed" and not re.search(rf"\b{MONTH}\b|\d", thing, FLAGS):
        theirs = [each for each in known.values() if (each.payee, each.fact.type) == (payment.payee, "owed")]
        return max(reversed(theirs), key=lambda each: len(key_stems(thing) & stems(each.stored.mail.text.raw[:_READ])))
    later = known.get(ctx.items.head(payment.stored.id), payment)
    return later if later.fact.type == "price" else payment


def _in_full(ctx: Context, payment: Payment) -> Payment:
    """In a mail that is no bill, a balance is what a deposit has left of a price, if the mail has all three."""
    card, rest = cards.get(ctx.db, payment.stored.id), payment.amount.value
    if not (card and card.kind != "bill" and payment.fact.doubtful):
        return payment
    priced = {each.amount.value: each for each in _prices_in(payment)}
    return next((priced[deposit + rest] for deposit in priced if deposit and deposit + rest in priced), payment)


def _own_line(payment: Payment, thing: str) -> list[Payment]:
    """The sentence with a sum that has most of the thing's words, if that is half of them."""
    shared = {each: len(key_stems(thing) & stems(each.fact.quote.raw)) for each in _prices_in(payment)}
    if 2 * max(shared.values(), default=0) < max(len(key_stems(thing)), 1):
        return []
    return [max(shared, key=shared.__getitem__)]


def _prices_in(payment: Payment) -> Iterator[Payment]:
    """The last sum of each sentence of its mail."""
    for sentence in sentences(own_words(payment.stored.mail).text.raw[:_READ]):
        for amount in (as_sum(each, sentence) for each in find_amounts(sentence)[-1:]):
            fact = Fact("price", payment.fact.what, Untrusted(sentence), amount=amount)
            yield replace(payment, fact=fact, amount=amount)


def changed_lines(before: Payment, last: Payment) -> list[tuple[Decimal, list[str]]]:
    """The items of a bill that account for its change, the greatest first, with their lines in both bills."""
    whole = last.amount.value - before.amount.value
    old, new = _priced_lines(before), _priced_lines(last)
    changes = []
    for name in {**new, **old} if old and new else ():
        (was, old_line), (now, new_line) = (each.get(name, (Decimal(), "")) for each in (old, new))
        if (now - was) * whole > 0:
            changes.append((now - was, [each for each in (old_line, new_line) if each]))
    return sorted(changes, key=lambda change: -abs(change[0]))


def _priced_lines(payment: Payment) -> dict[str, tuple[Decimal, str]]:
    """The lines that add up to it, by their words without the figures."""
    rows = items_of(own_words(payment.stored.mail).text.raw[:_READ], payment.amount.value)
    return {"".join(filter(str.isalpha, each.text)): (each.value, line(Untrusted(each.text), 160)) for each in rows}
