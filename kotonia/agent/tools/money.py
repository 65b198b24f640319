"""Sums. Code adds the cards' facts. Each line shows its mail, and what is left out is named."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from kotonia.agenda.bills import owed, total
from kotonia.agenda.lines import Lines
from kotonia.agent import payments, sorting
from kotonia.agent.context import Change, Context, Result
from kotonia.agent.payments import YEAR, Payment
from kotonia.agent.tool import TOOLS, Line, tool
from kotonia.agent.tools.lists import account_named, listed, period, spelled
from kotonia.agent.tools.reading import read
from kotonia.agent.wording import say
from kotonia.store.cards import Sum
from kotonia.text.wording import money
from kotonia.text.words import key_stems, stems
from kotonia.trust import Untrusted, line

_CHANGES = 3  # items of a bill that are shown
_A_MONTH = {"week": Decimal(52) / 12, "month": Decimal(1), "year": Decimal(1) / 12}

Prices = list[tuple[str, Sum]]  # of named things


@tool(
    "read",
    "/bills",
    sentences=["which bills are unpaid", "how much do I owe", "how much do I owe {period}"],
    examples={
        "what do I owe all in": "",
        "which invoice is the most urgent": "",
        "list my open invoices with a total": "",
        "what must I pay this week?": 'when="this week"',
        "unpaid ones in the office account": 'account="office"',
        "まだ払ってない請求は全部でいくら？": "",
        "what bills are still unpaid": "",
        "add up everything I have to pay this month": 'when="this month"',
        "今月振り込まないといけないお金は？": 'when="今月"',
        "支払いが残っているものをリストで見せて": "",
        "anything overdue money wise": "",
        "how much do I still have to pay in total": "",
    },
    served=True,
)
def bills(ctx: Context, when: Line = "", account: Line = "") -> Iterator[Result]:
    """All unpaid bills, and their sum.

    A question about one firm's bill is often planned as this list, which lacks what is paid or taken.
    """
    lines, span = ctx.lines(), period(ctx, when, back=False)
    text = owed(lines, span[1] if span else date.max, account_named(ctx, account))
    words = stems(ctx.beyond(" ".join(TOOLS["bills"].examples)))
    found = payments.since(ctx, ctx.now.date() - YEAR, "paid", "owed") if words else []
    named = payments.standing(ctx, lines, [each for each in found if words & stems(each.stored.mail.sender_name.raw)])
    yield from listed(ctx, lines, [*named, ctx.say("all_bills"), *text] if named else text)


@tool(
    "read",
    "/spent [DAYS]",
    examples={
        "what did I spend last month": 'when="last month"',
        "how much have I paid Dunmore in all": 'on="Dunmore"',
        "total for taxis in March?": 'on="taxis", when="March"',
        "what goes out by direct debit this month": 'when="this month"',
        "先月は本にいくら使った？": 'on="本", when="先月"',
        "how much went on music apps in April": 'on="music apps", when="April"',
        "先月の支払いは合計いくらだった？": 'when="先月"',
    },
)
def spent(ctx: Context, days: int = 30, when: Line = "", on: Line = "") -> Iterator[Result | Change]:
    """Add up all that was paid in a period, to someone or for a kind of thing."""
    lines, today = ctx.lines(), ctx.now.date()
    span = period(ctx, when, back=True) or (today - (YEAR if key_stems(on) else timedelta(days)), today)
    found = [each for each in payments.since(ctx, span[0], "paid") if each.day <= span[1]]
    counted, repeated = payments.once_each(payments.matching(ctx, found, on) if key_stems(on) else found)
    if key_stems(on) and not counted:  # the cards may have missed it
        yield from read(ctx, on)
        return
    text = lines.section(ctx.say("paid_in", spelled(ctx, span)), counted, lambda each: each.line(lines))
    text.append(
        total(lines, [each.amount for each in counted]) if counted else ctx.say("no_payment", spelled(ctx, span))
    )
    yield from listed(ctx, lines, text + lines.section(ctx.say("repeated"), repeated, lambda each: each.line(lines)))


@tool(
    "read",
    examples={
        "hotel + the ferry, whats that come to": 'things=["hotel", "ferry"]',
        "sum of Leon's invoice, the taxi and the vet pls": """things=["Leon's invoice", "taxi", "vet"]""",
        "what do rent and the phone cost together?": 'things=["rent", "phone"]',
        "course plus books, what did all that cost": 'things=["course", "books"]',
        "total of the vet bill and the kennel": 'things=["vet bill", "kennel"]',
        "ガス代と修理代、合わせていくら？": 'things=["ガス代", "修理代"]',
        "the train and the tickets together come to what": 'things=["train", "tickets"]',
    },
)
def add_up(ctx: Context, things: Sequence[Line]) -> Iterator[Result | Change]:
    """Add up the prices of two or more things that you name."""
    yield from _priced(ctx, things, lambda lines, priced: [total(lines, [amount for _, amount in priced])])


@tool(
    "read",
    "/subscriptions",
    examples={
        "which subscriptions do I have?": "",
        "what am I charged for every month": "",
        "my memberships and streaming, monthly total": "",
        "サブスクは毎月いくら？": "",
        "list my recurring payments": "",
    },
)
def subscriptions(ctx: Context) -> Iterator[Result]:
    """What you pay again and again, and its sum for a month."""
    lines, today = ctx.lines(), ctx.now.date()
    latest = {each.payee: each for each in payments.since(ctx, today - YEAR, "paid")}
    rhythms = {each: sorting.rhythm(ctx, each.stored) for each in latest.values()}
    current = {each: by for each, by in rhythms.items() if by and (today - each.day).days < 46 / _A_MONTH[by]}
    utilities = [each for each in current if sorting.may_be_a_utility(ctx, each.stored)]
    current = {each: by for each, by in current.items() if each not in utilities}
    text = [f"{ctx.say(f'every_{by}')} {each.line(lines)}" for each, by in current.items()]
    monthly = [each.times(_A_MONTH[by]) for each, by in current.items()]
    text.append(ctx.say("a_month", total(lines, monthly)) if monthly else ctx.say("no_subscription"))
    payees = {each.payee for each in current}
    recent = payments.since(ctx, today - timedelta(60), "owed", "price")
    new = [each for each in recent if each.fact.type == "price" and each.payee in payees]
    unpaid = {each.payee: each for each in recent}
    apart = [each for each in unpaid.values() if each.payee not in latest and sorting.rhythm(ctx, each.stored)]
    apart = [each for each in apart if not sorting.may_be_a_utility(ctx, each.stored)]
    text += lines.section(ctx.say("utilities"), utilities, lambda each: each.line(lines))
    text += lines.section(ctx.say("no_receipt"), apart, lambda each: each.line(lines))
    text += lines.section(ctx.say("new_prices"), new, lambda each: each.line(lines))
    if repriced := {each.payee: each for each in new}:
        monthly = [repriced.get(each.payee, each).times(_A_MONTH[by]) for each, by in current.items()]
        text.append(ctx.say("with_those", ctx.say("a_month", total(lines, monthly))))
    yield from listed(ctx, lines, text)


@tool(
    "read",
    "/prices",
    examples={
        "has anything gone up in price?": "",
        "値上げされたものはどれ？": "",
        "which of my bills got more expensive": "",
    },
)
def prices(ctx: Context) -> Iterator[Result]:
    """List all prices and regular bills that have changed."""
    lines, text = ctx.lines(), []
    found = payments.since(ctx, ctx.now.date() - timedelta(100), "paid", "owed", "price")
    for last in {each.payee: each for each in found}.values():
        if (before := last.forerunner(found)) and before.amount.value != last.amount.value:
            text += _compared(lines, ctx, before, last)
    yield from listed(ctx, lines, text or [ctx.say("no_change")])


@tool(
    "read",
    examples={
        "why is the phone bill higher than last time?": 'about="phone bill"',
        "how come the power costs so much more": 'about="power"',
        "compare this water bill with the previous one": 'about="water bill"',
        "by how much did the insurance go up": 'about="insurance"',
        "電話代はなぜ上がったの": 'about="電話代"',
        "水道代、先月よりどうして高い？": 'about="水道代"',
        "which was dearer, the ferry or the campsite": 'things=["ferry", "campsite"]',
        "how much more is the vet than the kennel": 'things=["vet", "kennel"]',
        "ガス代と電話代、どっちが高い？": 'things=["ガス代", "電話代"]',
    },
)
def compare(ctx: Context, about: Line = "", things: Sequence[Line] = ()) -> Iterator[Result | Change]:
    """Why one bill is higher or lower than the one before, or which of two things costs more."""
    if len(things) > 1:
        yield from _priced(ctx, things, _dearest)
        return
    lines, found = ctx.lines(), payments.with_payee(ctx, about, "paid", "owed", "price")
    why = []
    for before, last in [(before, each) for each in found if (before := each.forerunner(found))][-1:]:
        for change, quoted in payments.changed_lines(before, last)[:_CHANGES]:
            why += [ctx.say("of_which", _signed(ctx, change, last)), *(f"    | {each}" for each in quoted)]
        why += [f"    > {line(last.fact.quote, 200)}"] if last.fact.type == "price" else []
        yield Result.of(lines, [*_compared(lines, ctx, before, last), *why])
    if not why:
        yield from read(ctx, about)


def _priced(
    ctx: Context, things: Sequence[str], outcome: Callable[[Lines, Prices], list[str]]
) -> Iterable[Result | Change]:
    lines, missing, text, priced = ctx.lines(), [], [], []
    for thing, found in zip(things, payments.for_each(ctx, things), strict=True):
        name = line(Untrusted(thing), 60)
        if found and found.is_a_guess:
            missing.append(f"{name}: {found.line(lines)}\n    > {line(found.fact.quote, 160)}")
        elif found:
            priced.append((name, found.amount))
            text.append(f"{name}: {found.line(lines)}")
        else:
            missing.append(ctx.say("no_price", name))
    if len(priced) < 2:  # the cards have too little, but the mail may have more
        return read(ctx)
    return [Result.of(lines, [*text, *outcome(lines, priced), *lines.section(lines.say("not_counted"), missing, str)])]


def _dearest(lines: Lines, priced: Prices) -> list[str]:
    (name, most), *others = sorted(priced, key=lambda each: -each[1].value)
    alike = [(other, each) for other, each in others if each.currency == most.currency]
    more = (say("costs_more", name, other, money(most.value - each.value, most.currency)) for other, each in alike)
    return [each.to(lines.language) for each in more]


def _compared(lines: Lines, ctx: Context, before: Payment, last: Payment) -> list[str]:
    return [_signed(ctx, last.amount.value - before.amount.value, last), before.line(lines), last.line(lines)]


def _signed(ctx: Context, change: Decimal, payment: Payment) -> str:
    return ctx.say("up" if change >= 0 else "down", money(abs(change), payment.amount.currency))
