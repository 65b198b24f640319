"""What an item of HEARTBEAT.md can be."""

from dataclasses import dataclass, field

from kotonia.home.checklist.conditions import Conditions
from kotonia.home.checklist.limits import AmountLimit
from kotonia.home.checklist.selection import Selection
from kotonia.home.schedule import Schedule
from kotonia.text.mail import Mail


@dataclass(frozen=True, kw_only=True)
class Entry:
    text: str  # word for word, on one line; a nested item starts with its parent's words
    line: int = field(default=0, compare=False)


@dataclass(frozen=True, kw_only=True)
class Filter(Entry):
    urgent: bool = False
    conditions: Conditions = field(default_factory=Conditions)
    limit: AmountLimit | None = None

    def applies(self, mail: Mail, account: str | None) -> bool:
        """Whether the mail passes all that code checks: the conditions and the amount."""
        if not self.conditions.hold(mail, account):
            return False
        return not self.limit or self.limit.allows(f"{mail.subject.raw}\n{mail.text.raw}")


@dataclass(frozen=True, kw_only=True)
class Rule(Filter):
    """The model judges `about`, for mail to which the rule `applies`."""

    about: str
    ignore: bool = False


@dataclass(frozen=True, kw_only=True)
class Exact(Filter):
    """Always or Never: code decides alone."""

    always: bool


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
