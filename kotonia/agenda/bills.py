"""The open bills and their sum. Whatever is left out of the sum is named."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from kotonia.agenda.items import BILL_DAYS, Item, is_bill
from kotonia.agenda.lines import Lines, money
from kotonia.agenda.words import say
from kotonia.store import cards
from kotonia.store.cards import Sum
from kotonia.text.amounts import DOLLARS
from kotonia.trust import Untrusted


def owed(lines: Lines, until: date = date.max, account: str | None = None) -> list[str]:
    """A bill with no due date counts as due now. A reply need not mean that it is paid, so that gets both totals."""
    items = lines.items

    def counts(item: Item) -> bool:
        return not items.warnings(item.stored) and (item.due or date.min) <= until

    amounts, counted, apart, elsewhere = [], [], [], 0
    for item in (item for item in items.open if item.is_bill):
        if item.stored and account not in (None, item.stored.account):
            elsewhere += 1
        elif not item.amount:
            apart.append(lines.item(item, say("no_sum")))
        elif not counts(item):
            apart.append(lines.item(item))
        else:
            counted.append(lines.item(item))
            amounts.append(item.amount)
    replied = [item for item in items.settled() if item.is_bill and item.settled == "replied"]
    replied = [item for item in replied if item.stored and account in (None, item.stored.account)]
    unsure = [item.amount for item in replied if item.amount and counts(item)]

    text = [*counted, total(lines, amounts)] if counted else [lines.say("no_bills")]
    text += lines.section(lines.say("not_counted"), [*apart, *map(lines.item, replied)], str)
    text += [lines.say("if_unpaid", total(lines, [*amounts, *unsure]))] if unsure else []
    text += [lines.say("elsewhere", account, elsewhere)] if elsewhere else []
    recent = map(items.get, cards.pressing(items.db, items.now - BILL_DAYS))
    forged = sum(bool(item.forged and not item.settled and item.card and is_bill(item.card)) for item in recent)
    return text + ([lines.say("forged_left_out", forged)] if forged else [])


def total(lines: Lines, amounts: Iterable[Sum]) -> str:
    """By currency."""
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for amount in amounts:
        totals[amount.currency] += amount.value
    sums = " + ".join(money(Sum(value, currency, Untrusted())) for currency, value in totals.items())
    dollars = [value for currency, value in totals.items() if currency in DOLLARS]
    if "$" in totals and len(dollars) == 2:
        sums += lines.say("if_same", f"{sum(dollars):,.2f}")
    return lines.say("total", sums)
