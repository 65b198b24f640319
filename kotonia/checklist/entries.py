"""What a line of HEARTBEAT.md can mean. The table and the model both read it into these."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypeGuard

from kotonia.checklist.conditions import Filter
from kotonia.checklist.people import Person
from kotonia.checklist.schedule import Schedule
from kotonia.checklist.selection import Selection
from kotonia.checklist.wording import say
from kotonia.home.config.notify import QuietTime
from kotonia.text.wording import Words


@dataclass(frozen=True, kw_only=True)
class Entry:
    text: str = ""  # word for word, on one line; a nested item starts with its parent's words
    line: int = field(default=0, compare=False)
    by: Literal["code", "model"] = field(default="code", compare=False)
    unread: bool = field(default=False, compare=False)  # the model has yet to see it, and may find more in it


@dataclass(frozen=True, kw_only=True)
class Rule(Entry, Filter):
    """The model judges `topic`, for mail to which the rule `applies`."""

    topic: str
    exception: str = ""
    ignore: bool = False
    urgent: bool = False
    person: Person | None = None
    due_within: int | None = None  # days


@dataclass(frozen=True, kw_only=True)
class Exact(Entry, Filter):
    """Always or Never: code decides alone."""

    always: bool
    urgent: bool = False


@dataclass(frozen=True, kw_only=True)
class Task(Entry):
    schedule: Schedule
    instruction: str
    urgent: bool = False
    selection: Selection | None = None  # code lists this mail; None means an agent turn, or a job named below
    absence: bool = False  # report when the selection is empty
    once_each: bool = False  # report each mail once, not the whole list at each change
    say: str = ""  # a plain reminder
    brief: bool = False
    scorecard: bool = False
    for_rule: bool = False  # lists what a rule passed over as not yet due


@dataclass(frozen=True, kw_only=True)
class Setting(Entry):
    """One of its fields is set."""

    quiet: QuietTime | None = None
    days_before_due: int | None = None
    minutes_before_event: int | None = None


@dataclass(frozen=True, kw_only=True)
class Note(Entry):
    """Read, and nothing to do."""

    reason: Words = field(default_factory=lambda: say("note"))


@dataclass(frozen=True, kw_only=True)
class Flag(Entry):
    """Something that the owner should fix."""

    reason: Words


def dropped(reason: Words) -> Flag:
    return Flag(reason=say("not_in_force", reason))


def to_reword(form: str) -> Flag:
    """It offers a documented form. To offer the model's own times would be to suggest what is in doubt."""
    return dropped(say("reword", say(form)))


def alerts(entry: Entry) -> TypeGuard[Rule | Exact]:
    return (isinstance(entry, Rule) and not entry.ignore) or (isinstance(entry, Exact) and entry.always)


def urgently(entry: Entry) -> Entry:
    return replace(entry, urgent=True) if alerts(entry) else entry
