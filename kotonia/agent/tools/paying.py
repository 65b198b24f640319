"""Where one bill stands: paid, paid in part, or open. Nothing here closes it."""

import re
from collections.abc import Iterator
from decimal import Decimal

from kotonia.agent import payments, target
from kotonia.agent.context import Change, Context, Result
from kotonia.agent.tool import Line, tool
from kotonia.agent.tools.reading import read
from kotonia.store import cards, items
from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_dates, find_times
from kotonia.text.numbers import NUMBER, blank, value_of
from kotonia.text.wording import money
from kotonia.text.words import has


@tool(
    "read",
    examples={
        "sent the roofer $200 of it so far": 'about="roofer"',
        "I've paid half the choir fee": 'about="choir fee"',
        "paid part of the tax, rest next month": 'about="tax"',
        "修理代のうち1万円だけ払った": 'about="修理代"',
        "I only paid some of the invoice": 'about="invoice"',
    },
)
def paid_part(ctx: Context, about: Line = "") -> Iterator[Result]:
    """You have paid only a part of a bill: what is left."""
    lines, open_bills = ctx.lines(), [each for each in items.not_closed(ctx.db) if each.kind == "owed"]
    for bill in items.find(ctx.db, target.item(ctx, about, open_bills).number)[:1]:
        text = [ctx.say("stays_open"), lines.item(bill)]
        card = cards.get(ctx.db, bill.mail_id or 0)
        has_rivals = bill.doubtful and card and len({each.amount for each in card.of("owed", "price")}) > 1
        if (whole := bill.amount) and not (has_rivals or bill.claim):
            sums = [each.value for each in find_amounts(ctx.words)] or figures(ctx, about)
            parts = [each for each in sums if each < whole.value]
            parts += [whole.value / 2] if has(ctx.words, "half", "半") else []
            text += [ctx.say("leaves", money(whole.value - part, whole.currency)) for part in parts[:1]]
        yield Result.of(lines, text)


@tool(
    "read",
    examples={
        "have I paid the rent": 'about="rent"',
        "did the gym take this months money already": 'about="gym"',
        "I settled the roofer's bill, didn't I?": 'about="roofer"',
        "is the choir fee still outstanding or not": 'about="choir fee"',
        "did I pay the phone bill in May?": 'about="phone bill"',
        "is anything left to pay to Dunmore": 'about="Dunmore"',
        "家賃はもう払ったっけ？": 'about="家賃"',
        "会費は振込済みだよね？": 'about="会費"',
    },
    only_asked=True,
)
def was_paid(ctx: Context, about: Line = "") -> Iterator[Result | Change]:
    """Whether one bill has been paid."""
    text = payments.standing(ctx, lines := ctx.lines(), payments.with_payee(ctx, about, "paid", "owed"))
    yield from [Result.of(lines, text)] if text else read(ctx, about)


def figures(ctx: Context, about: str) -> list[Decimal]:
    """The owner's numbers that may be sums without a currency: no day, no time, and no part of the bill's name."""
    rest = blank(ctx.words, [(each.start, each.end) for each in find_dates(ctx.words, ctx.now.date())])
    rest = blank(rest, [(each.start, each.end) for each in find_times(rest)])
    return [value_of(each) for each in re.findall(NUMBER, rest) if each[0].isdigit() and each not in about]
