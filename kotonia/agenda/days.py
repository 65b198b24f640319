"""The agenda: events, deadlines and bills by day."""

from collections import defaultdict
from datetime import date

from kotonia.agenda import events
from kotonia.agenda.events import Planned
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.store.items import Item
from kotonia.text.wording import day

DAYS = 7
UNDATED = 8  # listed at the end


def by_day(items: Items, first: date, last: date) -> dict[date, list[Planned | Item]]:
    """Each day's events, then what is due. Days from today on come with all that is overdue."""
    days: dict[date, list[Planned | Item]] = defaultdict(list)
    planned = events.between(items, first, last)
    for each in planned:
        days[max(each.start.date(), first)].append(each)
    shown = {(each.stored.id, each.start.date()) for each in planned}
    for item in items.open:
        reminder = item.snoozed.astimezone(items.config.zone).date() if item.snoozed and not item.mail_id else None
        if not (when := item.due or reminder) or ((item.mail_id, when) in shown and not item.is_bill):
            continue
        if (first <= when <= last or when < first <= items.today <= last) and not item.warnings:
            days[when].append(item)
    return dict(sorted(days.items()))


def agenda(lines: Lines, first: date, last: date) -> list[str]:
    items, days = lines.items, by_day(lines.items, first, last)
    past = [each for when in days if when < first for each in days[when] if isinstance(each, Item)]
    text = lines.section(lines.say("past_due"), [each for each in past if each.kind != "alert"], lines.item)
    text += lines.section(lines.say("past_its_date"), [each for each in past if each.kind == "alert"], lines.item)
    for when in (when for when in days if when >= first):
        heading = lines.say("today", day(when)) if when == items.today else day(when).to(lines.language)
        text += lines.section(heading, days[when], lines.entry)
    text = text or [lines.say("nothing_planned", day(first), day(last))]
    if first <= items.today <= last:
        listed = {each.stored.id for entries in days.values() for each in entries if isinstance(each, Planned)}
        undated = [item for item in items.open if (item.asks_reply or item.is_bill) and not (item.due or item.snoozed)]
        unlisted = [item for item in undated if item.quote or item.mail_id not in listed]
        text += lines.section(lines.say("undated"), unlisted, lines.item, UNDATED)
    return text
