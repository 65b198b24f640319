"""The open bills and their sum. Whatever is left out of the sum is named."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from decimal import Decimal

from kotonia.agenda.lines import Lines
from kotonia.agenda.transition import BILL_DAYS
from kotonia.agenda.wording import say
from kotonia.store import cards, following, items
from kotonia.store.cards import Sum
from kotonia.store.items import Item
from kotonia.text.amounts import MAY_MEAN
from kotonia.text.wording import listed, money
from kotonia.trust import line


def owed(lines: Lines, until: date = date.max, account: str | None = None) -> list[str]:
    """A bill with no due date counts as due now. An unconfirmed word on one gets a second total."""
    db, since = lines.items.db, lines.items.now - BILL_DAYS
    every = sorted(
        (item for item in items.not_closed(db) if item.kind == "owed"), key=lambda item: item.day or date.max
    )
    here = [item for item in every if account in (None, item.account)]
    believed = [item for item in here if not item.warnings]
    uncompared = following.uncompared(db)

    counted, apart = [], []
    for item in (item for item in believed if item.is_bill and not item.perhaps_paid):
        if not item.amount:
            apart.append(lines.item(item, say("no_sum")))
        elif item.mail_id in uncompared and _has_an_earlier(lines, item, believed):
            apart.append(lines.item(item, say("uncompared")))
        elif (item.due or date.min) > until:
            apart.append(lines.item(item))
        else:
            counted.append(item)

    text = [*map(lines.item, counted), total(lines, _sums(counted))] if counted else [lines.say("no_bills")]
    if (claimed := list(map(_as_claimed, counted))) != _sums(counted):
        text.append(lines.say("if_claimed", total(lines, claimed)))
    perhaps = [item for item in believed if item.doubtful]
    text += lines.section(lines.say("perhaps"), perhaps, lambda item: _in_doubt(lines, item))
    old = [item for item in reversed(believed) if item.perhaps_paid]
    text += lines.section(lines.say("perhaps_paid"), old, lines.item)
    text += lines.section(lines.say("not_counted"), apart, str)
    if elsewhere := len(every) - len(here):
        text.append(lines.say("elsewhere", account, elsewhere))
    others = map(lines.items.stored, set(cards.bills_since(db, since)) - {item.mail_id for item in every})
    warned = sum(1 for each in others if lines.items.warnings(each) and lines.items.closed(each) in (None, "lapsed"))
    if warned := warned + len(here) - len(believed):
        text.append(lines.say("warned_left_out", warned))
    if unread := [say(f"unread_{cause}", count) for cause, count in cards.unread_since(db, since).items()]:
        text.append(lines.say("unread", BILL_DAYS.days, listed(unread, (", ", "、"))))
    return text


def total(lines: Lines, amounts: Iterable[Sum]) -> str:
    """By currency."""
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for amount in amounts:
        totals[amount.currency] += amount.value
    sums = " + ".join(money(value, currency) for currency, value in totals.items())
    for sign, codes in MAY_MEAN.items():
        if sign in totals and len(named := list(codes.intersection(totals))) == 1:
            sums += lines.say("if_same", money(totals[sign] + totals[named[0]], named[0]), sign)
    return lines.say("total", sums)


def _sums(bills: Iterable[Item]) -> list[Sum]:
    return [item.amount for item in bills if item.amount]


def _as_claimed(bill: Item) -> Sum:
    """What would be owed, if what a later mail says of it is true."""
    assert bill.amount
    if not (claim := bill.claim):
        return bill.amount
    said = claim.amount or bill.amount
    if claim.says == "changed":
        return said
    return replace(bill.amount, value=max(bill.amount.value - said.value, Decimal()))


def _has_an_earlier(lines: Lines, item: Item, bills: Iterable[Item]) -> bool:
    own = lines.items.mail_of(item)
    earlier = (lines.items.mail_of(each) for each in bills if each.arrived < item.arrived)
    return any(own and other and other.mail.sender == own.mail.sender for other in earlier)


def _in_doubt(lines: Lines, item: Item) -> str:
    """With its sentence, by which the owner can tell."""
    return f"{lines.item(replace(item, doubtful=False))}\n    > {line(item.quote, 160)}"
