"""What a step makes of an item. This alone says who may do what. No I/O."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from kotonia.store.cards import Sum
from kotonia.store.items import Claim, Item, Reason, Step
from kotonia.text.wording import money
from kotonia.trust import Untrusted

NEWS_DAYS, REQUEST_DAYS, DUTY_DAYS, BILL_DAYS = (timedelta(days=days) for days in (7, 14, 30, 45))

_UNSPOKEN = ("replied", "filed", "lapsed")  # ends for which nobody has given their word


def apply(item: Item, step: Step) -> Item:
    """A step that is not allowed leaves the item as it is, or with a note of the claim."""
    if step.by == "owner":
        return _owners_word(item, step)
    if step.by == "kotonia":
        return _upkeep(item, step)
    if step.by == "stranger" or not step.news:
        return item
    if item.closed and item.kind == "owed" and step.what == "changed" and step.by != "participant":
        is_demanded_again = step.news.is_bill and step.news.arrived > item.since
        return replace(_changed(item, step.news), closed=None if is_demanded_again else item.closed)
    if item.closed and item.kind != "event":
        return item
    return _mails_word(item, step, step.news)


def _owners_word(item: Item, step: Step) -> Item:
    kept = item.kept or bool(item.closed)
    opened = replace(item, closed=None, alerted=True, perhaps_paid=False, since=step.at, kept=kept)
    match step.what:
        case "done":
            return replace(item, closed="done", since=step.at, snoozed=None, kept=False)
        case "noise" if item.closed != "done":
            return replace(item, closed="noise", snoozed=None, kept=False)
        case "unmarked" if item.closed == "noise":
            return replace(item, closed=None, since=step.at)
        case "wanted" if item.closed in (None, "noise", "filed", "lapsed"):
            return replace(opened, kept=item.kept or item.closed == "filed")
        case "reopened":
            return opened
        case "snoozed" if step.time:
            too_late = item.due and step.time.date() > item.due
            return replace(opened, snoozed=step.time, reminded=_less(item, "due") if too_late else item.reminded)
        case "cancelled":
            return replace(item, snoozed=None, closed="done" if item.kind == "reminder" else item.closed)
    return _owners_deed(item, step)


def _owners_deed(item: Item, step: Step) -> Item:
    """A reply pays no bill, and does not say which of several errands is done."""
    may_close = item.closed in (None, "lapsed") and not (item.kept or item.snoozed or _may_be_owed(item))
    match step.what:
        case "answered" if not (item.replied or item.kept):
            if may_close and not item.is_errand:
                return replace(item, replied=True, closed="replied")
            return replace(item, replied=True, asks_reply=False)
        case "filed" if may_close and not item.day:
            return replace(item, closed="filed")
        case "returned" if item.closed == "filed":
            return replace(item, closed=None, since=step.at)
    return item


def _upkeep(item: Item, step: Step) -> Item:
    match step.what:
        case "alerted":
            return replace(item, alerted=True)
        case "checked" if step.news:
            return replace(item, warnings=step.news.warnings)
        case "read" if step.news:
            return _as_read(item, step.news)
        case "merged":
            return replace(item, closed="merged", into=step.into)
        case "pushed" if not (item.closed or item.snoozed):
            return replace(item, since=step.at)
        case "reminded" if step.reason == "chosen":
            return replace(item, snoozed=None, since=step.at, reminded=_with(item, "request"))
        case "reminded" if step.reason:
            return replace(item, reminded=_with(item, step.reason))
        case "lapsed" if _has_lapsed(item, step):
            return replace(item, closed="lapsed")
        case "rewound" if item.closed == "lapsed":
            return replace(item, closed=None)
    return item


def _mails_word(item: Item, step: Step, news: Item) -> Item:
    if step.what == "joined":
        return _joined(item, news, may_redate=step.by != "participant") if item.kind in ("ask", "alert") else item
    if step.by == "participant":
        return _changed(item, news) if (step.what, item.kind) == ("changed", "event") else item
    is_sure = step.by == "proven sender" and step.certain
    if step.what == "changed":
        if is_sure or not (item.is_bill and _differs(item, news)):
            return _changed(item, news)
        return replace(item, claim=Claim(news.mail_id, "changed", news.amount, news.day))
    if is_sure and step.what == "paid" and (rest := _rest(item, news)):
        return replace(item, amount=rest, claim=None)
    if is_sure and step.over and not item.kept:
        return replace(item, closed="ended", since=news.arrived, snoozed=None, claim=None)
    return replace(item, claim=Claim(news.mail_id, "paid" if step.what == "paid" else "ended", news.amount))


def _as_read(item: Item, news: Item) -> Item:
    """The model's facts take the place of code's guess. What turns out to be a duty was not ended by silence."""
    is_duty = news.kind == "owed" or (news.day and item.closed != "replied")
    return replace(
        news,
        id=item.id,
        since=item.since,
        alerted=item.alerted,
        asks_reply=(news.asks_reply or (item.asks_reply and item.earlier > 0)) and not item.replied,
        replied=item.replied,
        earlier=item.earlier,
        day=news.day or (item.day if item.earlier else None),
        claim=item.claim,
        reminded=item.reminded if news.day == item.day else _less(item, "due"),
        snoozed=item.snoozed,
        kept=item.kept,
        closed=None if is_duty and item.closed in _UNSPOKEN else item.closed,
    )


def _joined(item: Item, news: Item, *, may_redate: bool) -> Item:
    """One more mail about it, which has no sum or day of its own to keep apart."""
    is_new = news.arrived >= item.arrived
    redates = may_redate and is_new and item.kind == "alert"
    day = (news.day or item.day) if redates else (item.day or news.day)
    item = _heard_from(item, news) if is_new else replace(item, earlier=item.earlier + news.earlier + 1)
    kind = "ask" if news.kind == "ask" else item.kind
    return _redated(replace(item, kind=kind, asks_reply=item.asks_reply or news.asks_reply), day)


def _changed(item: Item, news: Item) -> Item:
    """What an update does not repeat still holds: a reminder may name only the day."""
    heard = _heard_from(item, news)
    if news.doubtful and not item.doubtful:
        return heard
    only_day = news.start and item.start and news.start.time() == time() and news.start.date() == item.start.date()
    heard = replace(
        heard,
        what=item.what if item.siblings else news.what,
        quote=news.quote,
        start=item.start if only_day else news.start or item.start,
        amount=news.amount or item.amount,
        reference=item.reference or news.reference,
        called_off=news.called_off,
        doubtful=news.doubtful,
        perhaps_paid=news.perhaps_paid and not (item.kept or item.snoozed),
        claim=None,
        closed=None if news.alerted else item.closed,
    )
    return _redated(heard, news.day or item.day)


def _heard_from(item: Item, news: Item) -> Item:
    raised_anew = news.alerted and "request" not in news.reminded
    return replace(
        item,
        mail_id=news.mail_id,
        account=news.account,
        arrived=news.arrived,
        earlier=item.earlier + news.earlier + 1,
        since=max(item.since, news.since) if news.alerted and not item.snoozed else item.since,
        alerted=item.alerted or news.alerted,
        asks_reply=item.asks_reply or news.asks_reply,
        replied=False,
        siblings=item.siblings or news.siblings,
        reminded=_less(item, "request") if raised_anew else item.reminded,
    )


def _redated(item: Item, day: date | None) -> Item:
    return item if day == item.day else replace(item, day=day, reminded=_less(item, "due"))


def _differs(item: Item, news: Item) -> bool:
    new_sum = news.amount and not (item.amount and item.amount.value == news.amount.value)
    return bool(new_sum or news.day not in (None, item.day))


def _rest(item: Item, payment: Item) -> Sum | None:
    if not (item.amount and payment.amount and payment.amount.value < item.amount.value):
        return None
    value, currency = item.amount.value - payment.amount.value, item.amount.currency
    return Sum(value, currency, Untrusted(money(value, currency)))


def _may_be_owed(item: Item) -> bool:
    return item.kind == "owed" or (item.kind == "alert" and item.amount is not None)


def _has_lapsed(item: Item, step: Step) -> bool:
    """Days count from when the owner could see it, and not during a pause."""
    in_doubt = item.doubtful or item.perhaps_paid
    if item.closed or item.snoozed or item.kept or (_may_be_owed(item) and not in_doubt):
        return False
    if in_doubt:
        span = BILL_DAYS
    elif not (item.alerted or item.day):
        span = REQUEST_DAYS
    else:
        span = DUTY_DAYS if item.day or item.asks_reply or item.kind in ("ask", "reminder") else NEWS_DAYS
    due = datetime.combine(item.day, time(), step.at.tzinfo) if item.day else item.since
    return step.at - max(item.since, due, step.time or item.since) > span


def _with(item: Item, reason: Reason) -> tuple[Reason, ...]:
    return item.reminded if reason in item.reminded else (*item.reminded, reason)


def _less(item: Item, reason: Reason) -> tuple[Reason, ...]:
    return tuple(each for each in item.reminded if each != reason)
