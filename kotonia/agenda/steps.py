"""Putting a step through the transition, and keeping what comes of it."""

from dataclasses import replace
from datetime import datetime
from typing import get_args

from kotonia.agenda.transition import apply
from kotonia.store import items
from kotonia.store.db import Db, next_id, transaction
from kotonia.store.items import Item, MailsWord, OwnersWord, Step


def open_item(db: Db, new_item: Item, now: datetime, fact: int | None = None) -> Item:
    with transaction(db):
        item = replace(new_item, id=next_id(db))
        items.save(db, item, Step("opened", "kotonia" if item.mail_id else "owner", now, item))
        if item.mail_id:
            items.attach(db, item.id, item.mail_id, fact)
        return item


def take(db: Db, item_id: int, step: Step) -> Item:
    """The item afterwards. A step that changes nothing is no part of its history."""
    with transaction(db):
        item = items.get(db, item_id)
        assert item
        if (after := apply(item, step)) != item:
            items.save(db, after, step)
        return after


def repeat(db: Db, source: Item, item_id: int, *, senders_too: bool = False) -> None:
    """What was said of a mail before it was known to be about this item holds for the item."""
    words = get_args(OwnersWord) + (get_args(MailsWord) if senders_too else ())
    for step in items.history(db, source.id):
        if step.what in words:
            take(db, item_id, step)


def merge(db: Db, item: Item, into: int, now: datetime) -> None:
    take(db, item.id, Step("merged", "kotonia", now, into=into))
    items.move_mail(db, item.id, into)
