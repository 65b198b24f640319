"""Mail as something to answer from: with its whole thread, and cut to what the model has room for."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, time

from kotonia.agent.context import Context, Source
from kotonia.cards.occurrences import invited_at
from kotonia.cards.trim import own_words, unquoted
from kotonia.store import cards, items, search, threads
from kotonia.store.cards import Card
from kotonia.store.items import Item
from kotonia.store.mail import StoredMail
from kotonia.text import passages
from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_dates, find_times
from kotonia.text.mail import Mail
from kotonia.text.sentences import is_frame
from kotonia.text.urls import extract_urls
from kotonia.text.wording import money
from kotonia.text.words import stems
from kotonia.trust import Untrusted, inert, line

READ = 30_000  # characters of a mail
PASSAGE = 300  # characters
_NEWS = 2  # sentences
_SHARES = 3  # among which the room is divided, if there is that much mail
_FRAME, _LEAST = 20, 60  # tokens of a fence, and the fewest of a text that are worth reading
_MOMENT = "%A %d %B %Y, %H:%M"
_INVITED = re.compile(r"(?m)^Starts: \d{4}-.*(?:\nUntil: .*)?")  # e.g. Starts: 2027-01-19 20:30 UTC


def source_of(ctx: Context, stored: StoredMail, *, whole: bool = False) -> Source:
    """Without `whole`, quoted history is left out."""
    mail, card, lines = stored.mail, cards.get(ctx.db, stored.id), ctx.lines()
    asks = [each for each in items.of_mail(ctx.db, stored.id) if each.kind == "ask" and each.day and not each.closed]
    open_errands = [f"    {lines.item(each)}" for each in asks if each.is_errand]  # an answer may name only one
    unpaid = _other_bills(ctx, stored) if card and card.of("paid", "owed", "credit") else []  # "paid" is half of it
    open_bills = [f"    {ctx.say('is_open')} {lines.item(each)}" for each in unpaid]
    citation = Untrusted("\n".join([lines.cited_with_facts(stored), *open_errands, *open_bills]))
    text = Untrusted(mail.text.raw[:READ] if whole else _in_my_zone(ctx, mail))
    name = "" if stored.outgoing else mail.sender_name.raw
    source = Source(str(stored.id), citation, _heading(ctx, stored, asks), text, ctx.day(mail.date), sender=name)
    if ctx.items.warnings(stored) or (card and card.nature == "phishing"):
        return replace(source, is_doubtful=True)
    due = " and ".join(
        money(each.amount.value, each.amount.currency) for each in unpaid if each.amount and not each.claim
    )
    standing = filter(
        None, [_standing(ctx, stored, card), due and f"another bill of theirs, for {due}, is still unpaid"]
    )
    urls = () if ctx.unattended else tuple(extract_urls(mail.text.raw[:READ]))  # one may hold a secret
    return replace(source, standing="; ".join(standing), gist=card.gist if card else None, urls=urls)


def sources_of(ctx: Context, thread: Sequence[StoredMail]) -> list[Source]:
    """The last word of others is marked with what it changes: a small model gives the time that it read most often."""
    found = {each: source_of(ctx, each) for each in thread}
    last = max((each for each in thread if not each.outgoing), key=lambda each: each.mail.date, default=None)
    earlier = [source for each, source in found.items() if last and each.mail.date < last.mail.date]
    known = {moment for source in earlier for each in _passages(source) for moment in moments(each, source.day)}
    if last and known and not (source := found[last]).is_doubtful:
        said = passages.split(inert(unquoted(last.mail))[:READ], PASSAGE)
        news = [Untrusted(each) for each in said if moments(each, source.day) - known]
        follows = frozenset(each.key for each in earlier)
        found[last] = replace(source, news=tuple(news[:_NEWS]), outdated=frozenset(known), follows=follows)
    if (newest := max(thread, key=lambda each: each.mail.date)).outgoing:
        found[newest] = replace(
            found[newest], standing="I wrote and sent that email myself, and they have not written since"
        )
    return list(found.values())


def moments(text: str, today: date) -> set[date | time]:
    """Its times of day, and its dates with a month."""
    days = {each.days[0] for each in find_dates(text, today) if each.kind in ("full", "no year")}
    return {*days, *(each.times[0] for each in find_times(text))}


def thread_of(ctx: Context, stored: StoredMail) -> list[StoredMail]:
    """The mail, and then its thread and what followed it, newest first. A stranger who cites it is no part of it."""
    ids = {stored.id}
    for other in search.load(ctx.db, threads.members(ctx.db, stored)):
        earlier, later = sorted((stored, other), key=lambda each: each.arrived)
        if later.outgoing or ctx.items.senders.takes_part(earlier, later):
            ids.add(other.id)
    unfollowed = list(ids)
    while unfollowed:
        new = set(threads.related(ctx.db, unfollowed.pop())) - ids
        ids |= new
        unfollowed += new
    others = search.load(ctx.db, ids - {stored.id})
    return [stored, *sorted(others, key=lambda each: (each.arrived, each.id), reverse=True)]


def fitted(ctx: Context, sources: Iterable[Source], words: str, room: int) -> Iterator[Source]:
    """In their order, until so many tokens are used. None takes more than its share while others wait."""
    waiting, whole = list(sources), room
    repeats = Counter(each for source in waiting for each in set(_passages(source)))
    for at, source in enumerate(waiting):
        head = _FRAME + ctx.model.count(" ".join(each.raw for each in (source.heading, *source.news)))
        if (share := min(room, max(whole // _SHARES, room // (len(waiting) - at))) - head) < _LEAST:
            return
        text = _shortened(ctx, source, words, share, repeats)
        room -= head + ctx.model.count(text)
        yield replace(source, text=Untrusted(text))


def _passages(source: Source) -> list[str]:
    return passages.split(inert(source.text), PASSAGE)


def _heading(ctx: Context, stored: StoredMail, asks: Sequence[Item]) -> Untrusted:
    mail = stored.mail
    who = f"me, to {line(mail.recipients[0], 60)}" if stored.outgoing and mail.recipients else ""
    who = who or line(mail.sender_name, 60) or line(Untrusted(mail.sender.raw[-60:]))
    heading = f"From: {who}\nDate: {ctx.day(mail.date):%d %B %Y}\nSubject: {line(mail.subject, 120)}"
    if start := invited_at(mail, ctx.config.zone):
        heading += f"\nStarts, in my time zone: {start:{_MOMENT}}"
    for each in asks:  # a small model overlooks the second request, and one in a long mail
        heading += f"\nIt asks me: {line(each.what, 80)}" + (f" (by {each.due:%A %d %B})" if each.due else "")
    return Untrusted(heading)


def _in_my_zone(ctx: Context, mail: Mail) -> str:
    """Its own words, with an invitation's times converted, which the model cannot do."""
    text = own_words(mail).text.raw[:READ]
    if len(mail.events) != 1 or not (start := invited_at(mail, ctx.config.zone)):
        return text
    until = f"\nUntil: {start + length:{_MOMENT}}" if (length := mail.events[0].length) else ""
    return _INVITED.sub(f"Starts: {start:{_MOMENT}}{until}", text)


def _other_bills(ctx: Context, stored: StoredMail) -> list[Item]:
    own = items.bill_of(ctx.db, stored.id)
    bills = (each for each in ctx.items.open if each.is_bill and each.id != (own and own.id))
    return [each for each in bills if (its := ctx.items.mail_of(each)) and its.mail.sender == stored.mail.sender]


def _standing(ctx: Context, stored: StoredMail, card: Card | None) -> str:
    if any(each.kind == "event" and each.mail_id != stored.id for each in items.of_mail(ctx.db, stored.id)):
        return "a later email changes that booking, and overrules this one"
    bill = items.bill_of(ctx.db, stored.id)
    if not bill and card and (taken := next((each.due for each in card.of("paid") if each.due), None)):
        return f"that {'will be' if taken > ctx.now.date() else 'is'} paid automatically, with nothing for me to do"
    if not bill or bill.perhaps_paid:
        return ""
    if bill.claim and not bill.closed and bill.claim.mail_id != stored.id:
        return "that bill is still open; a later email says that it is changed or paid, which is unconfirmed"
    owed = f", and I owe {money(bill.amount.value, bill.amount.currency)}" if bill.amount else ""
    if bill.due:  # else even a larger model calls it overdue
        days = (bill.due - ctx.now.date()).days
        owed += "; it is overdue" if days < 0 else f"; it is not overdue, and I have {days} more days"
    return "that bill is settled" if bill.closed else f"that bill is still unpaid{owed}"


def scores(source: Source, words: str) -> dict[str, float]:
    """Each of its sentences counts for having the words, for a sum, a day or a time, and for being early."""
    found = list(dict.fromkeys(_passages(source)))
    fits, scored = passages.relevance(words, [stems(each) for each in found]), {}
    for at, each in enumerate(found):
        has_a_value = find_amounts(each) or find_dates(each, source.day) or find_times(each)
        is_aside = each.startswith(">") or is_frame(each)  # quoted, or a greeting
        scored[each] = fits[at] + 0.3 * bool(has_a_value) - 0.3 * at / len(found) - 0.5 * is_aside
    return scored


def _shortened(ctx: Context, source: Source, words: str, tokens: int, repeats: Counter[str]) -> str:
    """What other mails have too is mostly small print."""
    text = inert(source.text).strip()
    if (count := ctx.model.count(text)) <= tokens:
        return text
    scored = scores(source, words)
    order = passages.ranked([score - 0.2 * (repeats[each] > 1) for each, score in scored.items()])
    return "\n".join(passages.within(passages.size(text) * tokens // count, list(scored), order, passages.size))
