"""The open bills and their sum. Whatever is left out of the sum is named."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from kotonia.agenda.items import BILL_DAYS, is_bill
from kotonia.agenda.lines import Lines, money
from kotonia.agenda.words import say
from kotonia.store import cards
from kotonia.store.cards import Sum
from kotonia.text.amounts import DOLLARS
from kotonia.trust import Untrusted


def owed(lines: Lines, until: date = date.max, account: str | None = None) -> list[str]:
    """A bill with no due date counts as due now."""
    items = lines.items
    amounts, counted, apart, elsewhere = [], [], [], 0
    for item in (item for item in items.open if item.is_bill):
        if item.stored and account not in (None, item.stored.account):
            elsewhere += 1
        elif not item.amount:
            apart.append(lines.item(item, say("no_sum")))
        elif items.warnings(item.stored) or (item.due and item.due > until):
            apart.append(lines.item(item))
        else:
            counted.append(lines.item(item))
            amounts.append(item.amount)
    apart += [lines.item(item) for item in items.settled() if item.is_bill and item.settled == "replied"]

    text = [*counted, total(lines, amounts)] if counted else [lines.say("no_bills")]
    text += lines.section(lines.say("not_counted"), apart, str)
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
