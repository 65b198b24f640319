"""A request and its parts. Unless a command or a documented sentence gave them, the model reads each on demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kotonia.agent.context import Context
from kotonia.agent.intents.choosing import FORM, READ
from kotonia.checklist.answers import is_copied
from kotonia.model.page import Page
from kotonia.store.conversations import Exchange
from kotonia.text.grounding import is_borne_out
from kotonia.text.words import keywords, stems
from kotonia.trust import defuse

_LABELS = ("Complete", "About", "When", "Text")
_WHICH = ("newest", "earlier", "all", "other")
_NARROWS = 1.0  # log-odds. A list that is too long costs less than one that hides mail.
_CLOSED = 1.0  # log-odds
_FLAGS = {"Sent by me": "in:sent", "Unread": "is:unread", "With a file": "has:attachment"}
_ONLY = {"none": "", "starred": "is:starred", "open": "is:open"} | {k: f"kind:{k}" for k in ("bill", "receipt", "news")}


class Narrowing(NamedTuple):
    people: list[str]  # in the owner's words
    operators: list[str]


@dataclass(frozen=True)
class Request:
    ctx: Context
    text: str
    job: str
    last: Exchange | None  # the latest exchange that cited a mail
    given: dict[str, str] | None  # "about", "when" and "words", if code has read them
    typed: bool = False  # a slash command, which is its own approval
    sure: bool = True

    @property
    def cited(self) -> Sequence[int]:
        return self.last.cited if self.last else ()

    @cached_property
    def follows(self) -> bool:
        """Whether it leans on the request before it. One that is only about "her" does, whatever the model says."""
        if not self.last or self.given is not None:
            return False
        if self._page.odds(self.ctx.model, "Complete") < 0:
            return True
        about = self._about_if_complete
        return about.isascii() and bool(about) and not keywords(about)

    @cached_property
    def whole(self) -> str:
        """A follow-up as a question that stands alone. A small model answers that far better than the pair."""
        if not (self.last and self.last.question and self.follows):
            return self.text
        both = f"First: {self.last.question[: READ // 2]}\nThen: {self.text}"
        page = self._form("whole", FORM["whole"]["examples"], both)
        (whole,) = self.ctx.model.line_each([page.asking("Whole")], max_tokens=40)
        faithful = whole and is_borne_out(whole.lower(), both, self.ctx.now.date())
        return whole if faithful else f"(After: {self.last.question})\n{self.text}"

    @cached_property
    def about(self) -> str:
        """The words for a mail or an item. Empty if they only point, or name none."""
        if self.given is None and not self.follows:
            return self._about_if_complete
        return self._part("about", "About", {})

    @cached_property
    def _about_if_complete(self) -> str:
        return self._line("About", {"Complete": "Yes"})

    @cached_property
    def when(self) -> str:
        return self._part("when", "When", {"About": self.about})

    @cached_property
    def words(self) -> str:
        return self._part("words", "Text", {"About": self.about, "When": self.when})

    @cached_property
    def which(self) -> str:
        """Of several mails that fit: "newest", "earlier", "all", or an "other" than the one last shown."""
        page = self._form("which", _filled("which", ["Which"]), self.text)
        scores = self.ctx.model.score(*page.question("Which", [f" {each}" for each in _WHICH]))
        return _WHICH[scores.index(max(scores))]

    @cached_property
    def is_closed(self) -> bool:
        """Whether it is a question that takes a yes or no."""
        page = self._form("closed", _filled("closed", ["Kind"]), self.text)
        closed, other = self.ctx.model.score(*page.question("Kind", [" yes", " open"]))
        return closed - other > _CLOSED

    @cached_property
    def things(self) -> list[str]:
        """What is to be added up."""
        page = self._form("things", FORM["things"]["examples"], self.whole)
        (listed,) = self.ctx.model.line_each([page.asking("Things")], max_tokens=60)
        return [each for each in dict.fromkeys(map(str.strip, listed.split(";"))) if each.lower() not in ("", "none")]

    @cached_property
    def account(self) -> str | None:
        """The model guesses one from the topic, or from nothing, so it must also find the words that name it."""
        model, names = self.ctx.model, {account.name.lower(): account.name for account in self.ctx.config.accounts}
        if self.given is not None or len(names) < 2:
            return None
        if (name := model.line_each([self._filter.asking("Account")], max_tokens=12)[0].lower()) not in names:
            return None
        if name in keywords(self.text):
            return names[name]
        page = self._form("mailbox", _filled("mailbox", ["Mailbox"]), self.text)
        (words,) = model.line_each([page.asking("Mailbox")], max_tokens=16)
        return names[name] if words and is_copied(words, self.text) else None

    @cached_property
    def narrowing(self) -> Narrowing:
        """Which mail a list is of. Each condition is asked apart: in one line, the model adds and drops some."""
        if self.given is not None:
            return Narrowing([], [])
        model, page = self.ctx.model, self._filter.written({"Account": self.account or "all"})
        (person,) = model.line_each([page.asking("Person")], max_tokens=16)
        page, operators = page.written({"Person": person}), list[str]()
        for label, operator in _FLAGS.items():
            wanted = page.odds(model, label) > _NARROWS
            page, operators = page.written({label: "Yes" if wanted else "No"}), operators + [operator] * wanted
        scores = model.score(*page.question("Only", [f" {each}" for each in _ONLY]))
        if max(scores) > scores[0] + 2 * _NARROWS:
            operators.append(list(_ONLY.values())[scores.index(max(scores))])
        people = [each.strip() for each in person.split(";") if stems(each) & stems(self.text) - {"none"}]
        return Narrowing(people, operators)

    @cached_property
    def _filter(self) -> Page:
        names = ", ".join(account.name for account in self.ctx.config.accounts)
        examples = _filled("filter", ("Account", "Person", *_FLAGS, "Only"))
        return self._form("filter", examples, f"Accounts: {names}\n{self.text}")

    def _part(self, name: str, label: str, before: dict[str, str]) -> str:
        if self.given is not None:
            return self.given.get(name, "").strip()
        lines = {"Complete": "No" if self.follows else "Yes"} | {key: value or "none" for key, value in before.items()}
        return self._line(label, lines)

    def _line(self, label: str, before: dict[str, str]) -> str:
        found = self.ctx.model.line_each([self._page.written(before).asking(label)], max_tokens=60)[0].strip(' "')
        return "" if found.lower() in ("none", "it") else found

    @cached_property
    def _page(self) -> Page:
        return self._form("parts", _filled("parts", _LABELS), self.text)

    def _form(self, name: str, examples: Sequence[Sequence[str]], text: str) -> Page:
        return Page.taught(FORM[name]["instruction"], examples, defuse(text[:READ])).prepared(self.ctx.model)


def _filled(name: str, labels: Sequence[str]) -> list[tuple[str, str]]:
    """A form's examples, each with its values as labelled lines."""
    return [
        (asked, "\n".join(f"{label}: {value}" for label, value in zip(labels, values, strict=True)))
        for asked, *values in FORM[name]["examples"]
    ]
