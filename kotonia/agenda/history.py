"""A mail's items and what has happened to each, for `kotonia why`."""

from datetime import tzinfo

from kotonia.store import items
from kotonia.store.db import Db
from kotonia.store.items import Item, Step
from kotonia.text.wording import money
from kotonia.trust import line

_BY_OWNER = {
    "opened": "you set it",
    "done": "you said done",
    "noise": "you called it noise",
    "wanted": "you called it important",
    "unmarked": "you took back your feedback",
    "reopened": "you reopened it",
    "snoozed": "you snoozed it",
    "cancelled": "you cancelled its reminder",
    "answered": "you replied",
    "filed": "you read it and filed it away",
    "returned": "you moved it back",
}
_BY_KOTONIA = {
    "opened": "opened",
    "alerted": "alerted",
    "checked": "the warnings about its sender changed",
    "read": "its facts were read",
    "pushed": "its held push went out",
    "reminded": "brought up again",
    "lapsed": "lapsed",
    "rewound": "open again, since the clock went back",
}
_BY_MAIL = {
    "changed": "updates it",
    "joined": "is about it too",
    "paid": "tells of a payment",
    "ended": "calls it over",
}


def written(db: Db, number: int, zone: tzinfo | None) -> list[str]:
    lines = []
    for item in items.find(db, number):
        state = f"settled ({item.closed})" if item.closed else "open"
        lines.append(f"Item {item.id}, {state}: {line(item.what, 100)}{_values(item)}")
        lines += [
            f"  {step.at.astimezone(zone):%d %b %H:%M}  {_words(step, zone)}" for step in items.history(db, item.id)
        ]
    return lines


def _words(step: Step, zone: tzinfo | None) -> str:
    if step.by == "owner":
        return _BY_OWNER[step.what] + (f" until {step.time.astimezone(zone):%d %b %H:%M}" if step.time else "")
    if step.by == "kotonia":
        return _BY_KOTONIA.get(step.what, step.what) + (f" ({step.reason})" if step.reason else "")
    assert step.news
    who = {"sender": "its sender, unproven", "participant": "one who takes part"}.get(step.by, f"its {step.by}")
    return f"mail {step.news.mail_id}, from {who}, {_BY_MAIL[step.what]}{_values(step.news)}"


def _values(item: Item) -> str:
    values = [item.amount and money(item.amount.value, item.amount.currency), item.day and f"due {item.day}"]
    return "".join(f", {each}" for each in values if each)
