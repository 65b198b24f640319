"""Bringing the items up to date with the mail, the mailbox and the clock. It needs no model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from kotonia.agenda import steps
from kotonia.agenda.new_items import NewItems
from kotonia.agenda.senders import Senders
from kotonia.agenda.transition import apply
from kotonia.home.config import Config
from kotonia.store import correspondents, feedback, following, items, mail, old_mail, outbox, replies, verdicts
from kotonia.store.alerts import Alert
from kotonia.store.db import Db, get_state, set_state, transaction
from kotonia.store.items import Item, Step
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict

BATCH = 200  # mails in one transaction
_WRONG_CLOCK = timedelta(days=1)
_CHECKED = "senders checked"
_HELD = timedelta(hours=1)


def catch_up(db: Db, config: Config, now: datetime) -> None:
    while following.stale(db, 1):
        with transaction(db):
            follower = _Follower(db, Senders(db, config), now.astimezone(config.zone))
            for mail_id in following.stale(db, BATCH):
                follower.follow(mail.get(db, mail_id))


def check_senders(db: Db, config: Config, now: datetime) -> None:
    """Once a day: who seems to imitate whom changes as the owner's correspondents become known."""
    if get_state(db, _CHECKED) != (today := now.astimezone(config.zone).date().isoformat()):
        following.mark_open_stale(db)
        set_state(db, _CHECKED, today)
        catch_up(db, config, now)


def pass_time(db: Db, now: datetime) -> None:
    """Nothing lapses while its push waits. What lapsed by a clock that was ahead comes back."""
    lapse = Step("lapsed", "kotonia", now, time=outbox.pause_end(db))
    if lapsing := [item for item in items.not_closed(db) if apply(item, lapse) != item]:
        held = outbox.held(db)
        for item in lapsing:
            if held.isdisjoint([item.id, *items.mail_ids(db, item.id)]):
                steps.take(db, item.id, lapse)
    for item in items.lapsed_after(db, now + _WRONG_CLOCK):
        steps.take(db, item.id, Step("rewound", "kotonia", now))


def note_pushed(db: Db, config: Config, pushed: Iterable[Alert], now: datetime) -> None:
    """The days of an item whose push was held count from now."""
    for alert in pushed:
        if (alert.mail_id or alert.reminder) and now - alert.created > _HELD:
            catch_up(db, config, now)
            for item in items.find(db, alert.id):
                steps.take(db, item.id, Step("pushed", "kotonia", now))


def new_items_of(db: Db, senders: Senders, stored: StoredMail, now: datetime) -> NewItems:
    verdict = verdicts.get(db, stored.id) or Verdict(False, 0)
    matters = verdict.alert or (verdict.card and (verdict.card.facts or verdict.card.asks))
    is_own = stored.outgoing or correspondents.is_owner(db, stored.mail.sender.raw)
    is_old = not verdict.alert and old_mail.has(db, stored.id)
    return NewItems(stored, verdict, now, is_own, senders.warnings(stored) if matters else (), is_old)


def open_on_request(db: Db, config: Config, stored: StoredMail, now: datetime) -> list[Item]:
    """For a mail that has no item, when the owner acts on it."""
    new_items = new_items_of(db, senders := Senders(db, config), stored, now)
    new_items = replace(
        new_items, verdict=replace(new_items.verdict, alert=True), warnings=senders.warnings(stored), is_old=False
    )
    following.mark_fresh(db, stored.id)
    opened = [steps.open_item(db, new_item, now, number) for number, new_item in new_items.opening.items()]
    if opened:
        following.mark_itemized(db, stored.id)
    return opened or [steps.open_item(db, new_items.plain, now)]


@dataclass(frozen=True)
class _Follower:
    db: Db
    senders: Senders
    now: datetime

    def follow(self, stored: StoredMail) -> None:
        """It may be done any number of times."""
        db, new_items = self.db, new_items_of(self.db, self.senders, stored, self.now)
        following.mark_fresh(db, stored.id)
        card, alert = new_items.verdict.card, new_items.verdict.alert
        if card and card.facts is not None and following.mark_itemized(db, stored.id):
            self._itemize(new_items)
        if alert and not items.of_mail(db, stored.id):
            steps.open_item(db, new_items.plain, self.now)
        for item in items.of_mail(db, stored.id):
            if alert:
                steps.take(db, item.id, Step("alerted", "kotonia", self.now))
            if item.mail_id == stored.id:
                checked = replace(new_items.plain, warnings=self.senders.warnings(stored))
                steps.take(db, item.id, Step("checked", "kotonia", self.now, checked))
                self._join_thread(self._as_the_mailbox_shows(item, stored), stored)

    def _itemize(self, new_items: NewItems) -> None:
        """An alert that went before its facts becomes the first of them, and keeps its ID."""
        db, stored, new = self.db, new_items.stored, new_items.opening
        known = items.of_mail(db, stored.id)
        if early := next((each for each in known if each.kind == "alert" and each.mail_id == stored.id), None):
            first = next((number for number, each in new.items() if each.kind == "ask" or not early.earlier), None)
            steps.take(
                db, early.id, Step("read", "kotonia", self.now, new_items.plain if first is None else new[first])
            )
            items.attach(db, early.id, stored.id, first)
            new = {number: each for number, each in new.items() if number != first}
        for number, new_item in new.items():
            item = steps.open_item(db, new_item, self.now, number)
            if feedback.is_noise(db, stored.id):
                steps.take(db, item.id, Step("noise", "owner", self.now))
            for source in known[:1]:
                steps.repeat(db, source, item.id)
        if any(each.arrived <= stored.arrived and each.mail_id != stored.id for each in self._neighbours(stored)):
            following.set_tries(db, stored.id, following.TRIES)
        if new_items.opening or new_items.verdict.alert:
            following.compare_later_mail(db, stored)

    def _neighbours(self, stored: StoredMail) -> list[Item]:
        return items.from_sender(self.db, stored) + items.in_thread(self.db, stored)

    def _as_the_mailbox_shows(self, item: Item, stored: StoredMail) -> Item:
        db, gone = self.db, replies.is_gone(self.db, stored.id)
        if replies.replied(db, stored):
            steps.take(db, item.id, Step("answered", "owner", self.now))
        if gone and stored.seen:
            steps.take(db, item.id, Step("filed", "owner", self.now))
        elif gone is False:
            steps.take(db, item.id, Step("returned", "owner", self.now))
        return items.get(db, item.id) or item

    def _join_thread(self, item: Item, stored: StoredMail) -> None:
        """A thread is one item. A sum is never hidden behind another mail, nor is a second deadline or a snooze."""
        if not _may_join(item):
            return
        for other in items.in_thread(self.db, stored):
            both_dated = item.day and other.day and item.day != other.day and "ask" in (item.kind, other.kind)
            if (other.mail_id == item.mail_id and other.id >= item.id) or not _may_join(other) or both_dated:
                continue
            step = Step("joined", self.senders.standing(other, stored), self.now, item)
            if steps.take(self.db, other.id, step) != other:
                steps.merge(self.db, item, other.id, self.now)
                return


def _may_join(item: Item) -> bool:
    return item.kind in ("ask", "alert") and not (
        item.closed or item.amount or item.siblings or item.snoozed or item.kept
    )
