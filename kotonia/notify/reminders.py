"""The repeats that an item earns: one each for a request, a due date and an event, and any that the owner set."""

from collections.abc import Collection, Iterator
from datetime import date, datetime, time, timedelta

from kotonia.agenda import follow, steps
from kotonia.cards.occurrences import next_in
from kotonia.home.config import Config
from kotonia.notify.clock import quiet_until
from kotonia.notify.wording import say
from kotonia.store import alerts, items, mail, outbox, verdicts
from kotonia.store.alerts import Alert, Reminder
from kotonia.store.db import Db, moment, next_id, transaction
from kotonia.store.items import Item, Reason, Step
from kotonia.store.mail import StoredMail
from kotonia.text.wording import Words, day
from kotonia.trust import Untrusted, line

RAISE_AFTER = timedelta(days=2)
REMIND_AT = time(9)
LEAST_SNOOZE = timedelta(hours=3)
_LATE_FROM = time(15)  # on the day that it is due
_LEAST_GAP = timedelta(hours=6)  # between an alert and the reminder of its due date
_FORESEEN = timedelta(days=7)  # a run comes long before that, and looks again
_HOUR = timedelta(hours=1)


def queue(db: Db, config: Config, now: datetime, unread: Collection[str] = ()) -> None:
    """Queue the reminders whose time has come, at most one for each item, and let lapse what is old.

    `unread` are senders whose new mail may settle their items. Those wait for a later call.
    """
    follow.catch_up(db, config, now)
    with transaction(db):
        for item in items.not_closed(db):
            reasons = [reason for reason, at in _times(item, config, now).items() if at <= now]
            if reasons and not (unread and item.mail_id and mail.get(db, item.mail_id).mail.sender.raw in unread):
                _remind(db, config, item, reasons, now)
        follow.pass_time(db, now.astimezone(config.zone))
        for key, stored, start, at in _events(db, config, now):
            if at <= now:
                title = Untrusted(f"{start.astimezone(config.zone):%m/%d %H:%M}: {line(stored.mail.subject, 150)}")
                about = Reminder("event", latest=start - _HOUR / 6)
                alerts.add(db, "reminder", key, title, stored.mail.sender, mail_id=stored.id, reminder=about, now=now)


def refresh(db: Db, config: Config, now: datetime) -> None:
    """Word each waiting reminder as things now stand, or drop it."""
    if not (waiting := outbox.waiting_reminders(db)):
        return
    follow.catch_up(db, config, now)
    coming = {key for key, *_ in _events(db, config, now)}
    with transaction(db):
        for alert, about in waiting:
            item = items.get(db, about.item_id or 0)
            if about.reason != "event" and item and _still_holds(alert, about.reason, item):
                alerts.reword(db, alert.id, item.mail_id, *_words(db, config, item, about.reason, now))
            elif alert.key not in coming:
                outbox.drop(db, alert.id)


def next_due(db: Db, config: Config, now: datetime) -> datetime | None:
    times = [at for item in items.not_closed(db) for at in _times(item, config, now).values()]
    times += [at for *_, at in _events(db, config, now)]
    return min((at for at in times if at > now), default=None)


def last_call(due: date, config: Config, now: datetime) -> datetime | None:
    """When an item that is put off now must come back, to be in time. None if it is too late for that."""
    morning, end = (datetime.combine(due, at, config.zone) for at in (REMIND_AT, time.max))
    if now >= end:
        return None
    return morning if morning > now + _HOUR else now + min(LEAST_SNOOZE, (end - now) / 2)


def _times(item: Item, config: Config, now: datetime) -> dict[Reason, datetime]:
    """The most pressing reason first."""
    times: dict[Reason, datetime] = {"chosen": item.snoozed} if item.snoozed else {}
    if item.warnings:
        return times
    if item.alerted and item.due and "due" not in item.reminded and (at := _before_due(item, item.due, config)):
        is_near = at < now + _FORESEEN
        times["due"] = _in_time(at, _latest(item.due, config), item.since, item.account, config) if is_near else at
    if item.alerted and item.asks_reply and not (item.snoozed or item.is_errand or "request" in item.reminded):
        # On the hour, so that a task's "if I have not replied in two days" comes first and replaces it.
        times["request"] = moment(-(-(item.since + RAISE_AFTER).timestamp() // 3600) * 3600)
    return times


def _before_due(item: Item, due: date, config: Config) -> datetime | None:
    if item.snoozed and item.snoozed.astimezone(config.zone).date() > due:
        return last_call(due, config, item.since)
    if item.since.astimezone(config.zone).date() >= due:
        return None
    before = datetime.combine(due - timedelta(config.notify.days_before_due), REMIND_AT, config.zone)
    return max(before, item.snoozed or item.since + _LEAST_GAP)


def _latest(due: date, config: Config) -> datetime:
    return datetime.combine(due, _LATE_FROM, config.zone)


def _in_time(at: datetime, latest: datetime, earliest: datetime, account: str | None, config: Config) -> datetime:
    """An hour before the quiet time, if that would hold it past `latest`. With no such hour left, it goes through."""
    if not (end := quiet_until(config, at, account)) or end <= latest:
        return at
    hours = (at - count * _HOUR for count in range(1, min(at - earliest, _FORESEEN) // _HOUR + 1))
    return next((each for each in hours if not quiet_until(config, each, account)), at)


def _events(db: Db, config: Config, now: datetime) -> Iterator[tuple[str, StoredMail, datetime, datetime]]:
    """For each alerted event that comes soon: its reminder's key, its mail, its start, and when to remind."""
    if not (ahead := timedelta(minutes=config.notify.minutes_before_event)):
        return
    from kotonia.agenda import events  # slow to import, for an idle run
    from kotonia.agenda.items import Items

    current = Items(db, config, now)
    for each in events.between(current, current.today, (current.now + ahead + _FORESEEN).date()):
        stored, start = each.stored, each.start
        stands = start > now and start.time() != time() and not each.called_off and stored.arrived < start - ahead
        if stands and each.item and each.item.alerted and each.item.closed != "done":
            first = next_in(stored.mail, config.zone)
            is_further = (first and first.start != start) or "event" in each.item.siblings
            key = f"reminder:{stored.id}:event" + (f" {start.timestamp()}" if is_further else "")
            yield key, stored, start, _in_time(start - ahead, start - _HOUR / 6, stored.arrived, stored.account, config)


def _remind(db: Db, config: Config, item: Item, reasons: list[Reason], now: datetime) -> None:
    for each in reasons:
        steps.take(db, item.id, Step("reminded", "kotonia", now, reason=each))
    reason, latest = reasons[0], None
    if reason == "chosen":
        latest = item.snoozed
    elif reason == "due" and item.due and now.astimezone(config.zone).date() <= item.due:
        latest = _latest(item.due, config)
    urgent = bool(reason == "chosen" and item.snoozed and quiet_until(config, item.snoozed, item.account))
    about, words = Reminder(reason, item.id, latest), _words(db, config, item, reason, now)
    alerts.add(
        db, "reminder", f"reminder:{next_id(db)}", *words, mail_id=item.mail_id, urgent=urgent, reminder=about, now=now
    )


def _still_holds(alert: Alert, reason: Reason, item: Item) -> bool:
    if item.closed or (item.snoozed and item.since > alert.created):
        return False
    return {"due": bool(item.due) and "due" in item.reminded, "request": item.asks_reply}.get(reason, True)


def _words(db: Db, config: Config, item: Item, reason: Reason, now: datetime) -> tuple[Untrusted, Untrusted]:
    """The title, and the body that the feed shows."""
    language = config.language
    heading = _heading(item, reason, config, now).to(language)
    if not item.mail_id:
        return Untrusted(f"{heading}: {line(item.what, 150)}"), Untrusted(line(item.what))
    message, verdict = mail.get(db, item.mail_id).mail, verdicts.get(db, item.mail_id)
    lines = [say("from", line(Untrusted(message.sender.raw[-150:]))).to(language)]
    lines += [line(verdict.summary)] if verdict and verdict.summary and not item.siblings else []
    lines += [say("due_on", day(item.due)).to(language)] if item.due else []
    name = item.what if item.siblings else message.subject
    return Untrusted(f"{heading}: {line(name, 150)}"), Untrusted("\n".join(lines))


def _heading(item: Item, reason: Reason, config: Config, now: datetime) -> Words:
    days = (item.due - now.astimezone(config.zone).date()).days if item.due else None
    if days is None or not (reason == "due" or (reason == "chosen" and days <= config.notify.days_before_due)):
        return say("unanswered" if reason == "request" else "reminding")
    if days < 0:
        return say("past_its_date" if item.kind == "alert" else "overdue")
    return say("due_in", days) if days > 1 else say("due_tomorrow" if days else "due_today")
