"""A request and its parts. Unless a command or a documented sentence gave them, the model reads each on demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kotonia.agent.context import Context
from kotonia.agent.intents.choosing import FORM, READ
from kotonia.model.page import Page
from kotonia.store.conversations import Exchange
from kotonia.text.grounding import is_borne_out
from kotonia.trust import defuse

_LABELS = ("Complete", "About", "When", "Text")
_WHICH = ("newest", "earlier", "all", "other")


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
        """Whether it leans on the request before it."""
        if not self.last or self.given is not None:
            return False
        return self._page.odds(self.ctx.model, "Complete") < 0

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
        return self._part("about", "About", {})

    @cached_property
    def when(self) -> str:
        return self._part("when", "When", {"About": self.about})

    @cached_property
    def words(self) -> str:
        return self._part("words", "Text", {"About": self.about, "When": self.when})

    @cached_property
    def which(self) -> str:
        """Of several mails that fit: "newest", "earlier", "all", or an "other" than the one last shown."""
        examples = [(asked, f"Which: {answer}") for asked, answer in FORM["which"]["examples"]]
        page = self._form("which", examples, self.text)
        scores = self.ctx.model.score(*page.question("Which", [f" {each}" for each in _WHICH]))
        return _WHICH[scores.index(max(scores))]

    def search_operators(self) -> list[str]:
        """Unchecked."""
        if self.given is not None:
            return []
        names = ", ".join(account.name for account in self.ctx.config.accounts)
        examples = [(asked, f"Search: {answer}") for asked, answer in FORM["filter"]["examples"]]
        page = self._form("filter", examples, f"Accounts: {names}\n{self.text}")
        return self.ctx.model.line_each([page.asking("Search")], max_tokens=30)[0].split()

    def _part(self, name: str, label: str, before: dict[str, str]) -> str:
        if self.given is not None:
            return self.given.get(name, "").strip()
        lines = {"Complete": "No" if self.follows else "Yes"} | {key: value or "none" for key, value in before.items()}
        found = self.ctx.model.line_each([self._page.written(lines).asking(label)], max_tokens=60)[0].strip(' "')
        return "" if found.lower() in ("none", "it") else found

    @cached_property
    def _page(self) -> Page:
        examples = [
            (asked, "\n".join(f"{label}: {value}" for label, value in zip(_LABELS, values, strict=True)))
            for asked, *values in FORM["parts"]["examples"]
        ]
        return self._form("parts", examples, self.text)

    def _form(self, name: str, examples: Sequence[Sequence[str]], text: str) -> Page:
        return Page.taught(FORM[name]["instruction"], examples, defuse(text[:READ])).prepared(self.ctx.model)
