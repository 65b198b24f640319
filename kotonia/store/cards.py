"""Each mail's card, and the model's answers about it."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Literal, get_args

from kotonia.store import codec
from kotonia.store.db import Db
from kotonia.store.mail import ATTEMPTS
from kotonia.trust import Untrusted

Kind = Literal["personal", "bill", "problem", "change", "notice", "receipt", "marketing", "news"]
ROUTINE: tuple[Kind, ...] = ("receipt", "marketing", "news")
Nature = Literal["genuine", "phishing", "advertising"]
FactType = Literal["owed", "ask", "credit", "price", "event", "paid"]  # the most pressing first


@dataclass(frozen=True)
class Sum:
    value: Decimal
    currency: str
    words: Untrusted  # as the mail writes it


@dataclass(frozen=True)
class Point:
    """What the model made of one part of a mail. Most mail is one part."""

    quote: Untrusted  # the mail's own words
    gist: Untrusted  # the model's, in English and unchecked
    kind: Kind
    action: float  # the log-odds that the owner has to do something


@dataclass(frozen=True)
class Fact:
    """Something in a mail that concerns the owner personally. The mail bears out each value."""

    type: FactType
    what: Untrusted  # a few words
    quote: Untrusted  # the mail's own sentence
    due: date | None = None  # to do or pay it, or when money moves by itself
    start: datetime | None = None  # of an event or a price. Aware; midnight if only the day is known
    amount: Sum | None = None
    reference: Untrusted | None = None
    called_off: bool = False  # the event will not take place
    doubtful: bool = False  # the sum is only perhaps owed

    @property
    def day(self) -> date | None:
        return self.start.date() if self.start else self.due


@dataclass(frozen=True)
class Card:
    """The one reading of a mail, made without regard to the rules."""

    points: tuple[Point, ...]  # in the order of the mail
    gist: Untrusted  # the main point's if the mail bears it out, else its quote
    kind: Kind
    asks: bool
    facts: tuple[Fact, ...] | None = None  # None until they are read
    incomplete: bool = False  # the mail may hold more facts than are looked for
    unread: int = 0  # characters past the limit
    nature: Nature = "genuine"  # of its first part; asked only if that seems to hold facts, or the sender is doubtful

    def of(self, *types: FactType) -> list[Fact]:
        """Its facts of these types, or all. The most pressing first."""
        order = get_args(FactType)
        found = [each for each in self.facts or () if each.type in (types or order)]
        return sorted(found, key=lambda each: (each.doubtful, order.index(each.type), each.day or date.max))

    @property
    def amount(self) -> Sum | None:
        """The leading fact's."""
        return next((each.amount for each in self.of()), None)

    @property
    def due(self) -> date | None:
        """The leading fact's."""
        return next((each.due for each in self.of()), None)

    @property
    def duties(self) -> list[Fact]:
        """What the owner certainly has to pay or do."""
        return [each for each in self.of("owed", "ask") if not each.doubtful]


def save(db: Db, mail_id: int, card: Card | None) -> None:
    """With no card, the mail waits for one."""
    db.execute("INSERT OR REPLACE INTO cards VALUES (?, ?)", (mail_id, card and codec.dump(card)))


def get(db: Db, mail_id: int) -> Card | None:
    row = db.execute("SELECT card FROM cards WHERE mail_id = ? AND card IS NOT NULL", (mail_id,)).fetchone()
    return codec.load(Card, row["card"]) if row else None


def waiting(db: Db) -> list[int]:
    """Mail that lacks its card and has attempts left, newest first."""
    sql = "SELECT id FROM cards CROSS JOIN mail ON id = mail_id WHERE card IS NULL AND attempts < ? ORDER BY id DESC"
    return [row["id"] for row in db.execute(sql, (ATTEMPTS,))]


def without_facts(db: Db) -> list[int]:
    """The same for a card whose facts are not read yet."""
    sql = """SELECT id FROM cards CROSS JOIN verdicts USING (mail_id) CROSS JOIN mail ON id = mail_id
        WHERE card IS NOT NULL AND json_extract(card, '$.facts') IS NULL AND attempts < ? ORDER BY id DESC"""
    return [row["id"] for row in db.execute(sql, (ATTEMPTS,))]


def unread_since(db: Db, since: datetime) -> dict[str, int]:
    """How many mails that came since then have no facts, by the cause: `never`, `old`, `synced` or `waiting`."""
    sql = """SELECT CASE WHEN id IN (SELECT mail_id FROM old_mail WHERE waits) THEN 'old'
        WHEN pending OR cards.mail_id AND verdict NOTNULL THEN 'waiting' WHEN verdict IS NULL THEN 'synced'
        WHEN json_extract(verdict, '$.rule') NOTNULL THEN 'never' END AS cause, count(*)
        FROM mail LEFT JOIN verdicts ON verdicts.mail_id = id LEFT JOIN cards ON cards.mail_id = id
        WHERE arrived >= ? AND NOT outgoing AND (verdict IS NULL OR json_extract(card, '$.facts') IS NULL)
        GROUP BY cause HAVING cause NOTNULL"""
    return dict(db.execute(sql, (since.timestamp(),)).fetchall())


def bills_since(db: Db, since: datetime) -> list[int]:
    """Mail that its card calls a bill."""
    sql = """SELECT id FROM mail CROSS JOIN cards ON mail_id = id
        WHERE arrived >= ? AND json_extract(card, '$.kind') = 'bill'"""
    return [row[0] for row in db.execute(sql, (since.timestamp(),))]


def with_sums(db: Db, since: datetime) -> list[int]:
    """Mail with a fact that has a sum, oldest first."""
    sql = """SELECT id FROM mail CROSS JOIN cards ON mail_id = mail.id WHERE arrived >= ? AND EXISTS (
        SELECT 1 FROM json_each(card, '$.facts') WHERE json_extract(value, '$.amount') NOTNULL) ORDER BY arrived, id"""
    return [row[0] for row in db.execute(sql, (since.timestamp(),))]


def answer(db: Db, mail_id: int, prompt: str) -> float | None:
    row = db.execute("SELECT odds FROM answers WHERE mail_id = ? AND prompt = ?", (mail_id, prompt)).fetchone()
    return row["odds"] if row else None


def save_answer(db: Db, mail_id: int, prompt: str, odds: float) -> None:
    db.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", (mail_id, prompt, odds))
