"""HEARTBEAT.md: rules for the model, exact rules, and tasks."""

from dataclasses import dataclass
from typing import TypeVar

from kotonia.errors import ConfigError
from kotonia.home.checklist.entries import Entry, Exact, Flag, Rule, Task
from kotonia.home.checklist.limits import AmountLimit
from kotonia.home.checklist.reading import read_item
from kotonia.home.files import read_text
from kotonia.home.items import list_items, open_comment, with_item
from kotonia.home.paths import Home
from kotonia.text.mail import Mail

__all__ = [
    "AmountLimit",
    "Checklist",
    "Exact",
    "Rule",
    "Task",
    "load_checklist",
    "parse_checklist",
    "with_item",
]

MAX_CHARACTERS = 200_000
MAX_ITEMS = {Rule: 100, Task: 100, Exact: 2000}
_NAMES = {Rule: "rules for the model", Task: "tasks", Exact: "exact rules"}

E = TypeVar("E", bound=Entry)


@dataclass(frozen=True)
class Checklist:
    rules: tuple[Rule, ...] = ()
    exact: tuple[Exact, ...] = ()
    tasks: tuple[Task, ...] = ()
    flags: tuple[Flag, ...] = ()

    @property
    def problems(self) -> tuple[str, ...]:
        """The flags, as sentences. The other items work all the same."""
        return tuple(f'HEARTBEAT.md line {flag.line}, "{flag.text}": {flag.reason}.' for flag in self.flags)

    def exact_for(self, mail: Mail, account: str | None) -> Exact | None:
        """Always beats Never, wherever they stand: a needless alert costs less than a missed one."""
        matching = [exact for exact in self.exact if exact.applies(mail, account)]
        return max(matching, key=lambda exact: (exact.always, exact.urgent), default=None)


def load_checklist(home: Home) -> Checklist:
    if not home.checklist.exists():
        raise ConfigError(f"{home.checklist} is missing. `kotonia init` writes a starter.")
    return parse_checklist(read_text(home.checklist))


def parse_checklist(text: str) -> Checklist:
    if len(text) > MAX_CHARACTERS:
        raise ConfigError(f"HEARTBEAT.md is longer than {MAX_CHARACTERS:,} characters. Move notes to memory/.")
    entries = list(dict.fromkeys(entry for item in list_items(text) for entry in read_item(item)))
    for kind, most in MAX_ITEMS.items():
        if len(_only(kind, entries)) > most:
            raise ConfigError(f"HEARTBEAT.md has more than {most} {_NAMES[kind]}. Merge or remove some.")
    if line := open_comment(text):
        entries.append(Flag(text="<!--", line=line, reason="this comment hides the rest; close it with -->"))
    return Checklist(_only(Rule, entries), _only(Exact, entries), _only(Task, entries), _only(Flag, entries))


def _only(kind: type[E], entries: list[Entry]) -> tuple[E, ...]:
    return tuple(entry for entry in entries if isinstance(entry, kind))
