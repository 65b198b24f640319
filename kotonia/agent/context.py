"""What a turn works with, and what each step of it gives back."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from typing import Literal

from kotonia.agenda.actions import Actions
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.agenda.meaning import Meaning, open_meaning
from kotonia.agent.wording import say
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.model import Model
from kotonia.notify.buttons import Consent
from kotonia.store.conversations import Exchange
from kotonia.store.db import Db
from kotonia.store.runs import Report
from kotonia.text.dates import parse_when
from kotonia.text.words import keywords, stems
from kotonia.trust import QuietToken, Untrusted


@dataclass(frozen=True)
class Proposal:
    """A call, as it is put to the owner."""

    shown: Untrusted
    exposed: bool  # the model had read mail when it wrote this
    can_stand: bool  # "always" is a possible answer
    draft: str = ""  # the text of a reply, with which `shown` ends


@dataclass(frozen=True)
class Context:
    db: Db
    home: Home
    config: Config
    model: Model
    now: datetime  # in the owner's zone
    quiet: QuietToken
    language: str  # of the answer
    unattended: bool = True  # the owner is not there
    ask: Callable[[Proposal], Consent] = lambda _: "no"
    task: str = ""
    known: Collection[str] = ()  # the keys of findings that the task has reported before
    origin: str = "chat"  # where the owner is, for the log
    is_seen: bool = True  # else the answer goes to a program, which may not show it to the owner
    check: Callable[[], Report] | None = None  # runs a heartbeat
    kept_meaning: Callable[[], Meaning | None] | None = None  # a conversation loads the vectors once
    words: str = ""  # of the owner's, for the call in hand
    past: Sequence[Exchange] = ()  # oldest first, with the earlier parts of this message
    subject: "Source | None" = None  # what the message replies to

    @property
    def shown(self) -> tuple[int, ...]:
        """The mail of the last answer that had any, which is what "it" means."""
        return next((each.cited for each in reversed(self.past) if each.cited), ())

    @property
    def is_command(self) -> bool:
        return self.words.startswith("/") and not self.unattended

    @property
    def is_in_words(self) -> bool:
        """The owner asks in words, for which a small model may take a list that is only near to the one meant."""
        return not (self.is_command or self.unattended)

    @cached_property
    def items(self) -> Items:
        return Items(self.db, self.config, self.now)

    @property
    def actions(self) -> Actions:
        return Actions(self.db, self.config, self.origin, self.now)

    @cached_property
    def meaning(self) -> Meaning | None:
        if meaning := self.kept_meaning() if self.kept_meaning else open_meaning(self.db):
            meaning.index()
        return meaning

    def lines(self, items: Items | None = None) -> Lines:
        return Lines(items or self.items, self.language)

    def say(self, form: str, *values: object) -> str:
        return say(form, *values).to(self.language)

    def said(self, form: str, *values: object) -> "Result":
        return Result(Untrusted(self.say(form, *values)))

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.now.tzinfo).date()

    def midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.now.tzinfo)

    def beyond(self, known: str) -> str:
        """The owner's own keywords that a text lacks."""
        return " ".join(each for each in keywords(self.words) if self.is_in_words and stems(each) - stems(known))

    def moment(self, when: str) -> datetime | None:
        """The time that a call names, or else, outside a command, that the owner's words do."""
        return parse_when(when, self.now) or (None if self.is_command else parse_when(self.words, self.now))


@dataclass(frozen=True)
class Source:
    """A mail or a page that an answer may rest on."""

    key: str  # a mail's id, or a digest of the page
    citation: Untrusted
    heading: Untrusted
    text: Untrusted
    day: date
    links: tuple[str, ...] = ()  # a page's own address
    standing: str = ""  # code's own words on where its matter stands
    sender: str = ""  # the name on a mail that came
    is_doubtful: bool = False  # there is a warning about its sender, or it reads like phishing
    gist: Untrusted | None = None  # the card's, for where there is no answer
    urls: tuple[str, ...] = ()  # a mail's links, of which its text has only the hosts
    news: tuple[Untrusted, ...] = ()  # its sentences with a day or a time that the mail before it did not have
    outdated: frozenset[date | time] = frozenset()  # the days and times which that had
    follows: frozenset[str] = frozenset()  # and its keys


@dataclass(frozen=True)
class Result:
    text: Untrusted = Untrusted()  # noqa: RUF009 (it is frozen)
    evidence: tuple[str, ...] = ()  # the keys of the mail, pages or findings that the text rests on
    links: tuple[str, ...] = ()  # from a tool, and fit to stay usable
    state: Literal["done", "empty", "waiting", "refused", "failed"] = "done"
    log: str = ""  # figures for `kotonia log`

    @classmethod
    def of(cls, lines: Lines, text: Sequence[str]) -> "Result":
        """A list that code has written. One that cites nothing is empty."""
        keys = tuple(map(str, dict.fromkeys(lines.cited)))
        return cls(Untrusted("\n".join(text)), keys, state="done" if keys else "empty")

    @property
    def cited(self) -> tuple[int, ...]:
        return tuple(int(key) for key in self.evidence if key.isdecimal())


@dataclass(frozen=True)
class Change:
    """What a tool would do, for the policy to allow, ask about or refuse."""

    shown: str
    make: Callable[[], Result]
    is_plain: bool = True  # the owner's words settle all of it; else they are asked even after a command
    draft: str = ""  # the text of a reply, with which `shown` ends
    exposed: bool = False  # the model had read mail when it wrote this
    mail_id: int | None = None  # that it is about


def worded(exchange: Exchange) -> Untrusted:
    """Its answer, without the citations below it."""
    return Untrusted(exchange.answer.raw.partition("\n[")[0])
