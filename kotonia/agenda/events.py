"""Events, from calendars, bookings and plain mail, as the newest word on each has them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from kotonia.agenda.items import Items
from kotonia.cards.occurrences import Occurrence, Told, in_zone, occurrences
from kotonia.store import feedback, verdicts
from kotonia.store import items as item_store
from kotonia.store.events import touching
from kotonia.store.items import Item
from kotonia.store.mail import StoredMail
from kotonia.trust import Untrusted


@dataclass(frozen=True)
class Planned:
    key: str  # the same after each update
    stored: StoredMail
    item: Item | None  # a calendar in mail that was only indexed has none
    start: datetime  # in the owner's zone; midnight if only the day is known
    last_day: date
    title: Untrusted | None = None  # a calendar's or a booking's, or the fact's if the mail has several
    called_off: bool = False
    goes_on: bool = False  # it is the last that is kept of a longer series
    length: timedelta = timedelta()  # if a calendar gives it


def between(items: Items, first: date, last: date) -> list[Planned]:
    """In the order of their starts. Mail with a sender warning, and mail called noise, plan nothing."""
    day = timedelta(days=1)  # days are stored in UTC, or in a zone that the owner may have left
    span = first - day, last + min(day, date.max - last)
    invitations = [items.stored(mail_id) for mail_id in touching(items.db, *span)]
    found = list(_from_calendars(items, [stored for stored in invitations if not items.warnings(stored)]))
    found += filter(None, (_from_item(items, item) for item in item_store.events(items.db, *span)))
    found = [each for each in found if first <= each.last_day and each.start.date() <= last and _is_wanted(items, each)]
    return sorted(found, key=lambda each: (each.start, each.stored.id))


def _is_wanted(items: Items, planned: Planned) -> bool:
    verdict = verdicts.get(items.db, planned.stored.id)
    is_left_open = planned.item and planned.item.closed not in ("noise", "done")  # by feedback in a review
    is_noise = feedback.is_noise(items.db, planned.stored.id) and not is_left_open
    return not (is_noise or (verdict and verdict.is_dismissed))


def _from_item(items: Items, item: Item) -> Planned | None:
    stored, zone = items.mail_of(item), items.config.zone
    if (
        not (stored and item.start)
        or stored.mail.events
        or item.closed in ("ended", "merged")
        or items.warnings(stored)
    ):
        return None
    start = item.start.replace(tzinfo=zone) if item.start.time() == time() else item.start.astimezone(zone)
    title = item.what if "event" in item.siblings else None
    return Planned(f"item {item.id}", stored, item, start, start.date(), title, item.called_off)


def _from_calendars(items: Items, mails: Sequence[StoredMail]) -> Iterator[Planned]:
    """An event is changed only by the sender who first told of it. Another's word on the same UID stands apart."""
    words: dict[object, dict[int, list[Told]]] = defaultdict(dict)  # by UID, then by the first mail of each sender
    answers: dict[object, list[Told]] = defaultdict(list)  # the owner's
    for stored in mails:
        for event in stored.mail.events:
            told, senders = Told(event, stored.arrived, stored.id), words[event.uid or (stored.id, event)]
            if not event.answer:
                first = next((each for each in senders if _may_change(items, items.stored(each), stored)), stored.id)
                senders.setdefault(first, []).append(told)
            elif stored.outgoing:
                answers[event.uid].append(told)
    for uid, senders in words.items():
        plans = [each for told in senders.values() for each in _plans(items, told, answers[uid])]
        # A copy that someone has forwarded is listed once, as the first sender's.
        yield from {(each.start, each.title, each.called_off): each for each in reversed(plans)}.values()


def _plans(items: Items, told: Sequence[Told], answers: Sequence[Told]) -> Iterator[Planned]:
    found = occurrences(told, items.config.zone)
    own = {each.mail_id: _item_of(items, each.mail_id) for each in told}
    first, is_series = told[0], any(each.event.repeats or each.event.replaces for each in told)
    sender = items.stored(first.mail_id).mail.sender.raw
    name = f"{sender} {first.event.uid.raw or (first.mail_id, first.event.title.raw, first.event.start)}"
    for each in found:
        stored, item = items.stored(each.told.mail_id), own[each.told.mail_id]
        # Words in a later mail can move one meeting, but do not say which of several.
        is_alone = len(found) == len(stored.mail.events) == 1
        if not (_is_declined(items, each, answers) or (is_alone and item and _is_replanned(items, item))):
            event, key = each.event, f"{name} {each.original.timestamp()}" if is_series else name
            goes_on = each is found[-1] and event.goes_on
            yield Planned(
                key, stored, item, each.start, each.last_day, event.title, each.cancelled, goes_on, event.length
            )


def _item_of(items: Items, mail_id: int) -> Item | None:
    return next((each for each in item_store.of_mail(items.db, mail_id) if each.kind in ("event", "alert")), None)


def _is_replanned(items: Items, item: Item) -> bool:
    latest = items.mail_of(item)
    return item.kind == "event" and (item.closed == "ended" or not (latest and latest.mail.events))


def _may_change(items: Items, first: StoredMail, later: StoredMail) -> bool:
    own = first.outgoing and later.outgoing
    return own or first is later or (not first.outgoing and items.senders.is_same(first, later))


def _is_declined(items: Items, occurrence: Occurrence, answers: Sequence[Told]) -> bool:
    """By the owner's last answer, unless it was moved since; else by what the organizer's copy says of the owner."""
    zone, event = items.config.zone, occurrence.event
    for answer, at, _ in reversed(answers):
        about_it = not answer.replaces or in_zone(answer.replaces, zone) == occurrence.original
        if about_it and (at >= occurrence.told.at or answer.start == event.start):
            return bool(answer.declined_by)
    owner = {Untrusted(account.username.lower()) for account in items.config.accounts}
    return not owner.isdisjoint(event.declined_by)
