"""HEARTBEAT.md: rules for the model, exact rules, tasks and settings."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from kotonia.checklist.answers import Answers
from kotonia.checklist.entries import Entry, Exact, Flag, Rule, Setting, Task
from kotonia.checklist.owner import Owner
from kotonia.checklist.parse import read_entries
from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.text.mail import Mail

__all__ = ["Checklist", "Exact", "Owner", "Rule", "Task", "parse_checklist"]

MAX_CHARACTERS = 200_000
MAX_ITEMS = {Rule: 100, Task: 100, Exact: 2000}
MAX_UNREAD = 300  # lines for the model
_NAMES = {Rule: "rules for the model", Task: "tasks", Exact: "exact rules"}

E = TypeVar("E", bound=Entry)


@dataclass(frozen=True)
class Checklist:
    entries: tuple[Entry, ...] = ()  # in the order of the file

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return self.only(Rule)

    @cached_property
    def exact(self) -> tuple[Exact, ...]:
        return self.only(Exact)

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.only(Task)

    @property
    def flags(self) -> tuple[Flag, ...]:
        return self.only(Flag)

    @property
    def problems(self) -> tuple[str, ...]:
        """The flags, as sentences. The other items work all the same."""
        return tuple(f'HEARTBEAT.md line {flag.line}, "{flag.text}": {flag.reason.en}.' for flag in self.flags)

    @property
    def waiting(self) -> bool:
        """Whether some line is not in force until the model has read it."""
        return any(flag.unread for flag in self.flags)

    @property
    def unread(self) -> bool:
        return any(entry.unread for entry in self.entries)

    def only(self, kind: type[E]) -> tuple[E, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, kind))

    def exact_for(self, mail: Mail, account: str | None) -> Exact | None:
        """Always beats Never, wherever they stand: a needless alert costs less than a missed one."""
        matching = [exact for exact in self.exact if exact.applies(mail, account)]
        return max(matching, key=lambda exact: (exact.always, exact.urgent), default=None)

    def interest(self, mail: Mail, account: str) -> tuple[int, int]:
        """Greater for an account in which the mail is likelier to alert."""
        if exact := self.exact_for(mail, account):
            return (1, exact.urgent) if exact.always else (-1, 0)
        return 0, sum(rule.applies(mail, account) for rule in self.rules if not rule.ignore)

    def applied_to(self, config: Config) -> Config:
        """A setting here wins over config.toml, and a later line over an earlier one."""
        settings = self.only(Setting)
        quiet = [setting.quiet for setting in settings if setting.quiet]
        changes: dict[str, object] = {"quiet": (*config.notify.quiet, *quiet)}
        if any(each.every_night for each in quiet):
            changes["quiet_hours"] = None
        for key in ("days_before_due", "minutes_before_event"):
            if values := [value for setting in settings if (value := getattr(setting, key))]:
                changes[key] = values[-1]
        return config.model_copy(update={"notify": config.notify.model_copy(update=changes)})


def parse_checklist(text: str, owner: Owner | None = None, answers: Answers | None = None) -> Checklist:
    """With no `answers`, by the documented phrasings alone."""
    if len(text) > MAX_CHARACTERS:
        raise ConfigError(f"HEARTBEAT.md is longer than {MAX_CHARACTERS:,} characters. Move notes to memory/.")
    owner = owner or Owner()
    checklist = Checklist(tuple(dict.fromkeys(read_entries(text, owner, answers or Answers(None, owner.today)))))
    if not answers:  # so that the model's reading cannot turn a good file into a bad one
        for kind, most in MAX_ITEMS.items():
            if len(checklist.only(kind)) > most:
                raise ConfigError(f"HEARTBEAT.md has more than {most} {_NAMES[kind]}. Merge or remove some.")
        if sum(flag.unread for flag in checklist.flags) > MAX_UNREAD:
            raise ConfigError(f"HEARTBEAT.md has more than {MAX_UNREAD} lines for the model. Move notes to memory/.")
    return checklist
