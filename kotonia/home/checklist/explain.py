"""How each item was understood, for `kotonia rules`."""

from collections.abc import Iterator
from datetime import datetime

from kotonia.home.checklist import Checklist
from kotonia.home.checklist.entries import Entry, Exact, Flag, Rule, Task
from kotonia.home.config import Config

Record = dict[str, object]


def explain(checklist: Checklist, config: Config, now: datetime) -> list[Record]:
    """In the order of the file. `now` is in the owner's zone."""
    entries = [*checklist.rules, *checklist.exact, *checklist.tasks, *checklist.flags]
    entries += _unknown_accounts(checklist, config)
    return [
        {"line": entry.line, "text": entry.text} | _record(entry, now)
        for entry in sorted(entries, key=lambda entry: entry.line)
    ]


def _unknown_accounts(checklist: Checklist, config: Config) -> Iterator[Flag]:
    names = {account.name.casefold() for account in config.accounts}
    entries: list[Rule | Exact] = [*checklist.rules, *checklist.exact]
    for entry in entries:
        for name in sorted(entry.conditions.accounts - names):
            yield Flag(text=entry.text, line=entry.line, reason=f'config.toml has no account named "{name}"')


def _record(entry: Entry, now: datetime) -> Record:
    if isinstance(entry, Flag):
        return {"kind": "problem", "reading": entry.reason}
    if isinstance(entry, Task):
        return _task(entry, now)
    assert isinstance(entry, Rule | Exact)
    checks = [str(entry.conditions), entry.limit.words if entry.limit else "", "urgent" * entry.urgent]
    record: Record = {"urgent": entry.urgent, "conditions": checks[0] or None, "amount": checks[1] or None}
    if isinstance(entry, Rule):
        kind, opening = "ignore" if entry.ignore else "rule", f'the model looks for "{entry.about}"'
        record["about"] = entry.about
    else:
        kind, opening = "always" if entry.always else "never", "exact"
    return {"kind": kind, "reading": "; ".join(filter(None, [opening, *checks]))} | record


def _task(task: Task, now: datetime) -> Record:
    slot = task.schedule.next(now)
    upcoming = slot.replace(tzinfo=now.tzinfo) if slot else None
    if task.selection:
        verb = "report if there is no" if task.absence else "report once each" if task.once_each else "list"
        action = f"{verb} {task.selection}"
    else:
        action = f'say "{task.say}"' if task.say else f'ask the agent "{task.instruction}"'
    when = f"next {upcoming:%a %d %b %Y %H:%M %Z}" if upcoming else "it will not run again"
    return {
        "kind": "task",
        "reading": "; ".join(filter(None, [str(task.schedule), action, "urgent" * task.urgent, when])),
        "urgent": task.urgent,
        "schedule": str(task.schedule),
        "next": upcoming.isoformat() if upcoming else None,
    }
