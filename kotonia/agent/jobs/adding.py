"""The sum of things that the owner names, paid or not. The model finds each price, and code checks and adds them."""

from collections.abc import Collection, Iterator

from kotonia.agenda.bills import total
from kotonia.agent.context import Context, Result
from kotonia.agent.evidence.answer import Evidence
from kotonia.agent.evidence.retrieve import notes, retrieve
from kotonia.agent.evidence.sources import READ, matters, source_of
from kotonia.agent.intents import Request
from kotonia.agent.jobs import reporting
from kotonia.store.cards import Sum
from kotonia.store.mail import StoredMail
from kotonia.text.amounts import find_amounts
from kotonia.text.wording import money
from kotonia.trust import Untrusted, line

THINGS = 6  # in one request


def add_up(request: Request) -> Iterator[Result]:
    ctx, lines = request.ctx, request.ctx.lines()
    if not request.things:
        yield from reporting.bills(request)
        return
    prices: dict[int, Sum] = {}
    text, missing = [], request.things[THINGS:]
    for thing in request.things[:THINGS]:
        if found := _price(ctx, thing, prices):
            stored, price = found
            prices[stored.id] = price
            text.append(f"{line(Untrusted(thing), 60)}: {money(price.value, price.currency)}\n    {lines.mail(stored)}")
        else:
            missing.append(thing)
    text += [total(lines, prices.values())] if prices else [ctx.say("no_answer")]
    if prices:
        text += lines.section(
            lines.say("not_counted"), missing, lambda each: ctx.say("no_price", line(Untrusted(each)))
        )
    yield Result(Untrusted("\n".join(text)), tuple(map(str, prices)), state="done" if prices else "empty")


def _price(ctx: Context, thing: str, counted: Collection[int]) -> tuple[StoredMail, Sum] | None:
    """Only a thing's own sender can say its price, not another who writes in the thread.

    The mail that fits best has the benefit of the doubt. Any other must plainly give the price.
    """
    hits = [hit for hit in retrieve(ctx, thing) if _is_priced(ctx, hit.stored)]
    priced = [hit.stored for hit in hits]
    for found in matters(ctx, priced):
        sender = next(stored.mail.sender for stored in priced if stored in found)
        mails = [each for each in found if each.mail.sender == sender and _is_priced(ctx, each)]
        if not mails or any(each.id in counted for each in mails):
            continue
        sources = [source_of(ctx, each) for each in mails]
        evidence = Evidence(ctx, sources, ctx.say("price_of", thing), notes(ctx, thing))
        if hits[0].stored in found:
            fits = evidence.is_near or (hits[0].named and evidence.about(thing).is_near)
        else:
            fits = evidence.states_it
        if fits and (price := evidence.price()):
            return mails[sources.index(price[0])], price[1]
    return None


def _is_priced(ctx: Context, stored: StoredMail) -> bool:
    """Mail with a warning about its sender is in no sum."""
    return not stored.outgoing and bool(find_amounts(stored.mail.text.raw[:READ])) and not ctx.items.warnings(stored)
