"""What an item of HEARTBEAT.md can be."""

from dataclasses import dataclass, field

from kotonia.home.checklist.conditions import Filter
from kotonia.home.checklist.selection import Selection
from kotonia.home.schedule import Schedule


@dataclass(frozen=True, kw_only=True)
class Entry:
    text: str  # word for word, on one line; a nested item starts with its parent's words
    line: int = field(default=0, compare=False)


@dataclass(frozen=True, kw_only=True)
class Rule(Entry, Filter):
    """The model judges `about`, for mail to which the rule `applies`."""

    about: str
    ignore: bool = False
    urgent: bool = False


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
    selection: Selection | None = None  # code lists this mail; None means an agent turn, or `say`
    absence: bool = False  # report when the selection is empty
    once_each: bool = False  # report each mail once, not the whole list at each change
    say: str = ""  # a plain reminder


@dataclass(frozen=True, kw_only=True)
class Flag(Entry):
    """Something that the owner should fix."""

    reason: str
