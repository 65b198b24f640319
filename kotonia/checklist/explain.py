"""How each line was understood, for `kotonia rules` and for the push after an edit."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from kotonia.checklist import Checklist
from kotonia.checklist.entries import Entry, Exact, Flag, Note, Rule, Setting, Task
from kotonia.checklist.schedule import weekday_names
from kotonia.checklist.wording import say
from kotonia.home.config import Config
from kotonia.home.config.notify import DAYS
from kotonia.text.wording import Words, listed


@dataclass(frozen=True)
class Row:
    """One thing that a line holds."""

    entry: Entry
    kind: str
    reading: Words
    details: dict[str, object] = field(default_factory=dict)


def rows(checklist: Checklist, config: Config) -> list[Row]:
    """In the order of the file. `config` is config.toml as it is written."""
    found = [row for entry in checklist.entries for row in _rows(entry, checklist, config)]
    return sorted(found, key=lambda row: row.entry.line)


def record(row: Row, language: str, now: datetime) -> dict[str, object]:
    """`now` is in the owner's zone."""
    entry, details = row.entry, row.details
    reading = [row.reading, entry.unread and row.kind != "problem" and say("unread")]
    if isinstance(entry, Task):
        upcoming = slot.replace(tzinfo=now.tzinfo) if (slot := entry.schedule.next(now)) else None
        when = upcoming and Words(f"{upcoming:%a %d %b %Y %H:%M %Z}", f"{upcoming:%Y/%m/%d %H:%M %Z}")
        reading.insert(1, say("next", when) if when else say("no_next"))
        details = details | {"next": upcoming.isoformat() if upcoming else None}
    fields = {"line": entry.line, "text": entry.text, "kind": row.kind, "reading": listed(reading).to(language)}
    return fields | {"by": entry.by} | details


def _rows(entry: Entry, checklist: Checklist, config: Config) -> Iterator[Row]:
    if isinstance(entry, Flag | Note):
        yield Row(entry, "problem" if isinstance(entry, Flag) else "note", entry.reason)
    elif isinstance(entry, Setting):
        yield _setting(entry, checklist, config)
    elif isinstance(entry, Task) and not entry.for_rule:
        reading = listed([entry.schedule.words, _action(entry), entry.urgent and say("urgent")])
        details = {"urgent": entry.urgent, "schedule": str(entry.schedule), "rrule": entry.schedule.rrules}
        yield Row(entry, "task", reading, details)
    elif isinstance(entry, Rule | Exact):
        yield from _filter(entry)


def _filter(entry: Rule | Exact) -> Iterator[Row]:
    amount = entry.limit.words if entry.limit else None
    details: dict[str, object] = {"urgent": entry.urgent, "conditions": str(entry.conditions) or None, "amount": amount}
    checks = [entry.conditions and entry.conditions.words, amount, entry.urgent and say("urgent")]
    if isinstance(entry, Exact):
        kind = "always" if entry.always else "never"
        yield Row(entry, kind, listed([say(kind), *checks]), details)
        return
    kind, person = "ignore" if entry.ignore else "rule", entry.person
    reading = [
        say(kind, entry.topic),
        entry.ignore and entry.exception and say("unless", entry.exception),
        person and person.addresses and say("person", person.name, ", ".join(person.addresses)),
        entry.due_within is not None and say("due_within", entry.due_within),
    ]
    yield Row(entry, kind, listed([*reading, *checks]), details | {"about": entry.topic})
    if entry.exception and not entry.ignore:
        yield Row(
            entry, "ignore", say("exception", entry.exception), details | {"urgent": False, "about": entry.exception}
        )


def _action(task: Task) -> Words:
    if task.selection and task.absence:
        return say("absence", task.selection.words)
    if task.selection:
        return say("once_each" if task.once_each else "list", task.selection.words)
    if task.brief or task.scorecard:
        return say("brief" if task.brief else "scorecard")
    return say("say", task.say) if task.say else say("agent", task.instruction)


def _setting(setting: Setting, checklist: Checklist, config: Config) -> Row:
    if quiet := setting.quiet:
        days = quiet.days and weekday_names(map(DAYS.index, quiet.days))
        hours = quiet.hours and "-".join(f"{end:%H:%M}" for end in quiet.hours)
        reading = say("quiet", listed([days, hours, quiet.account and f"account:{quiet.account}"], (" ", " ")))
        differs = quiet.every_night and config.notify.quiet_hours not in (None, quiet.hours)
        return Row(setting, "setting", listed([reading, differs and say("wins", "notify.quiet_hours")]))
    key = "days_before_due" if setting.days_before_due else "minutes_before_event"
    last = [each for each in checklist.only(Setting) if getattr(each, key)][-1]
    if getattr(last, key) != (value := getattr(setting, key)):
        return Row(setting, "problem", say("later_wins", last.line))
    differs = key in config.notify.model_fields_set and getattr(config.notify, key) != value
    return Row(setting, "setting", listed([say(key, value), differs and say("wins", f"notify.{key}")]))
