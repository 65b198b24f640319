"""Events, from invitations and from plain mail, as the newest word on each has them."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from kotonia.agenda.items import Item, Items
from kotonia.cards.facts import start_of
from kotonia.store import cards, loops, threads
from kotonia.trust import Untrusted

_OWN_INVITATIONS = timedelta(days=90)  # how far back Sent is searched


@dataclass(frozen=True)
class Planned:
    item: Item
    start: datetime  # in the owner's zone; midnight if only the day is known
    title: Untrusted | None = None  # an invitation's
    called_off: bool = False


def between(items: Items, first: date, last: date) -> list[Planned]:
    """In the order of their starts. Forged mail and mail called noise plan nothing."""
    day = timedelta(days=1)  # the owner's zone may have changed since a card was made
    ids = cards.with_event(items.db, first - day, last + min(day, date.max - last))
    own = loops.invitations_sent(items.db, items.now - _OWN_INVITATIONS)
    found = [each for mail_id in {*ids, *own} for each in _planned(items, items.get(mail_id))]
    found = [each for each in found if first <= each.start.date() <= last]
    return sorted(found, key=lambda each: (each.start, each.item.id))


def _planned(items: Items, item: Item) -> list[Planned]:
    assert item.stored
    if item.forged or item.settled == "noise" or _is_superseded(items, item):
        return []
    zone = items.config.zone
    if events := item.stored.mail.events:
        return [Planned(item, start_of(e, zone), e.title, e.cancelled) for e in events if not e.answer]
    if not (item.card and item.card.event):
        return []
    start = item.card.event
    # A reminder may name only the day.
    for older in filter(None, (cards.get(items.db, each) for each in threads.updated(items.db, item.id))):
        if older.event and older.event.date() == start.date() and start.time() == time():
            start = older.event
    start = start.replace(tzinfo=zone) if start.time() == time() else start.astimezone(zone)
    return [Planned(item, start, called_off=item.card.called_off)]


def _is_superseded(items: Items, item: Item) -> bool:
    assert item.stored
    if item.stored.outgoing and (uids := {event.uid for event in item.stored.mail.events if event.uid}):
        later = map(items.get, loops.invitations_sent(items.db, item.stored.arrived + timedelta(seconds=1)))
        if any(event.uid in uids for each in later if each.stored for event in each.stored.mail.events):
            return True
    return loops.is_replanned(items.db, item.id)
