"""The brief: where things stand, on one phone screen. Code writes it from the cards."""

from dataclasses import dataclass
from datetime import date, datetime

from kotonia.agenda import events, steps
from kotonia.agenda.events import Planned
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.agenda.transition import BILL_DAYS
from kotonia.store import items, mail, verdicts
from kotonia.store.items import Item, Step
from kotonia.store.mail import StoredMail

NEEDS, OTHERS, NEAREST = 8, 4, 2  # lines in the first section, in each further one, and of quiet mail
SOON = 3  # days before its due date from which a bill that did not alert needs the owner


@dataclass(frozen=True)
class Brief:
    needs_you: list[Item]
    today: list[Planned]
    you_owe: list[Item]
    waiting: list[StoredMail]
    other: int  # quiet mails that are in none of the above
    nearest: list[StoredMail]
    unjudged: int


def gather(current: Items, since: datetime) -> Brief:
    """No line is in two sections. `since` bounds only the quiet mail."""
    db = current.db
    standings = verdicts.standings(db, [item.mail_id for item in current.open if item.mail_id])

    def is_soon(item: Item) -> bool:
        return bool((item.alerted or item.is_bill) and item.due and (item.due - current.today).days <= SOON)

    def rank(item: Item) -> tuple[bool, bool, bool, date, float]:
        warned, urgent = standings.get(item.mail_id or 0, (False, False))
        by_tomorrow = item.due if item.due and (item.due - current.today).days <= 1 else date.max
        return warned, not urgent, "long unpaid" in item.reminded, by_tomorrow, -item.arrived.timestamp()

    today = events.between(current, current.today, current.today)
    planned = {each.stored.id for each in today}
    awake = sorted((item for item in current.open if not item.snoozed), key=rank)
    owe, needs = [], []
    for item in awake:
        _, is_urgent = standings.get(item.mail_id or 0, (False, False))
        if item.asks_reply and not (is_soon(item) or is_urgent):
            owe.append(item)
        elif item.kind in ("event", "alert") and item.mail_id in planned:
            continue
        elif item.alerted or is_soon(item) or _is_long_unpaid(item, current.today):
            needs.append(item)
    told = planned | set(items.mail_ids(db, *(item.id for item in needs + owe)))
    quiet = [mail_id for mail_id in verdicts.quiet_since(db, since) if mail_id not in told]
    misses = (current.stored(each) for each in quiet[:20] if (found := verdicts.get(db, each)) and found.is_near_miss)
    nearest = [stored for stored in misses if not current.closed(stored)][:NEAREST]
    return Brief(needs, today, owe, current.awaited(), len(quiet), nearest, mail.backlog(db))


def written(lines: Lines, brief: Brief, *, is_seen: bool = True) -> list[str]:
    """It asks once about a bill that has long been unpaid, and notes that it has if the owner sees it."""
    current = lines.items
    asked = [item for item in brief.needs_you if _is_long_unpaid(item, current.today)][:OTHERS]
    for item in asked if is_seen else ():
        steps.take(current.db, item.id, Step("reminded", "kotonia", current.now, reason="long unpaid"))
    needs = [item for item in brief.needs_you if item not in asked]
    heading = lines.say("needs_you", len(needs))
    return [
        *(lines.section(heading, needs, lines.explained, NEEDS) or [heading]),
        *lines.section(lines.say("long_unpaid"), asked, lines.item),
        *lines.section(lines.say("on_today"), brief.today, lines.event, NEEDS),
        *lines.section(lines.say("you_owe"), brief.you_owe, lines.item, OTHERS),
        *lines.section(lines.say("they_owe"), brief.waiting, lines.mail, OTHERS),
        lines.say("other", brief.other),
        *map(lines.mail, brief.nearest),
        *([lines.say("unjudged", brief.unjudged)] if brief.unjudged else []),
    ]


def _is_long_unpaid(item: Item, today: date) -> bool:
    return item.is_bill and "long unpaid" not in item.reminded and today - (item.due or item.arrived.date()) > BILL_DAYS
