"""The lists of what is open and what is settled, as the items stand at one moment."""

from datetime import date, datetime
from functools import cached_property

from kotonia.agenda import follow
from kotonia.agenda.senders import Senders
from kotonia.agenda.transition import BILL_DAYS, REQUEST_DAYS
from kotonia.home.config import Config
from kotonia.store import feedback, items, mail, replies, search, threads, verdicts
from kotonia.store.db import Db
from kotonia.store.items import Closed, Item
from kotonia.store.mail import StoredMail
from kotonia.trust import Untrusted


class Items:
    def __init__(self, db: Db, config: Config, now: datetime) -> None:
        self.db, self.config, self.now = db, config, now.astimezone(config.zone)
        self.today = self.now.date()
        self.senders = Senders(db, config)
        self._mail: dict[int, StoredMail] = {}
        follow.catch_up(db, config, self.now)

    @cached_property
    def open(self) -> list[Item]:
        """Those with a date first, soonest first; then the oldest. A quiet mail's events and doubts are elsewhere."""
        found = [item for item in items.not_closed(self.db) if item.alerted or item.is_bill or item.kind == "ask"]
        return sorted((item for item in found if not item.perhaps_paid), key=_soonest)

    @property
    def alerted(self) -> list[Item]:
        return [item for item in self.open if item.alerted]

    def settled(self) -> list[Item]:
        """The recent ones, newest first."""
        found = items.closed_since(self.db, self.now - BILL_DAYS)
        listed = [item for item in found if item.alerted or item.is_bill or item.asks_reply]
        return sorted(listed, key=lambda item: -(item.mail_id or item.id))

    def stored(self, mail_id: int) -> StoredMail:
        if mail_id not in self._mail:
            self._mail[mail_id] = mail.get(self.db, mail_id)
        return self._mail[mail_id]

    def mail_of(self, item: Item) -> StoredMail | None:
        return self.stored(item.mail_id) if item.mail_id else None

    def name(self, item: Item) -> Untrusted:
        """Its mail's subject, unless that does not say which thing is meant."""
        stored = self.mail_of(item)
        is_buried = stored and stored.mail.bulk and item.kind == "ask"
        return item.what if not stored or item.siblings or is_buried else stored.mail.subject

    def warnings(self, stored: StoredMail) -> tuple[Untrusted, ...]:
        return self.senders.warnings(stored)

    def head(self, mail_id: int) -> int:
        """The latest mail about its open item, or else itself."""
        return next((item.mail_id or mail_id for item in items.of_mail(self.db, mail_id) if not item.closed), mail_id)

    def closed(self, stored: StoredMail) -> Closed | None:
        """Why a mail needs nothing more, whether or not it has items."""
        if found := items.of_mail(self.db, stored.id):
            return found[0].closed if all(item.closed for item in found) else None
        if feedback.is_noise(self.db, stored.id):
            return "noise"
        if replies.replied(self.db, stored):
            return "replied"
        return "filed" if stored.seen and replies.is_gone(self.db, stored.id) else None

    def unanswered(self, since: datetime) -> list[StoredMail]:
        """Mail from people that the owner has neither answered, settled nor ruled out. Newest first."""
        found = []
        for stored in search.arrived_since(self.db, since):
            message, verdict = stored.mail, verdicts.get(self.db, stored.id)
            personal = (message.is_from_person and not message.list_id) or (verdict and verdict.asks_reply)
            ruled_out = verdict and verdict.is_dismissed
            if personal and not ruled_out and self.closed(stored) in (None, "lapsed"):
                found.append(stored)
        return [stored for stored in found if not replies.replied(self.db, stored)]

    def awaited(self) -> list[StoredMail]:
        """The owner's last mail in each thread where it asks for an answer that has not come. Oldest first."""
        found, seen = [], set[int]()
        for stored in search.arrived_since(self.db, self.now - REQUEST_DAYS, outgoing=True):
            if stored.id in seen or stored.mail.automatic or threads.awaits(self.db, stored.id) is False:
                continue
            seen.update(threads.members(self.db, stored))
            if not (any(event.answer for event in stored.mail.events) or self.closed(stored)):
                found.append(stored)
        return found[::-1]


def _soonest(item: Item) -> tuple[date, int, int]:
    return item.due or (item.snoozed.date() if item.snoozed else date.max), item.mail_id or item.id, item.id
