"""Items, the mail that stands for each, and their histories. Only `agenda/transition.py` makes one from another."""

import json
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from kotonia.store import codec
from kotonia.store.cards import Sum
from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.trust import Untrusted

NEAREST = 100  # items of one sender or thread that a later mail is held against

Kind = Literal["owed", "ask", "event", "alert", "reminder"]
Closed = Literal["done", "noise", "ended", "replied", "filed", "lapsed", "merged"]
Reason = Literal["chosen", "due", "request", "event", "long unpaid"]  # to bring an item up again
OwnersWord = Literal["done", "noise", "wanted", "unmarked", "reopened", "snoozed", "cancelled"]
OwnersDeed = Literal["answered", "filed", "returned"]  # as the mailbox shows it
Upkeep = Literal["opened", "alerted", "checked", "read", "merged", "pushed", "reminded", "lapsed", "rewound"]
MailsWord = Literal["changed", "joined", "paid", "ended"]
Standing = Literal["proven sender", "sender", "participant", "stranger"]  # of a later mail's writer

_EMPTY = Untrusted()


@dataclass(frozen=True)
class Claim:
    """What a later mail says of an item, and may not or could not settle."""

    mail_id: int | None
    says: Literal["paid", "ended", "changed"]
    amount: Sum | None = None
    day: date | None = None


@dataclass(frozen=True)
class Item:
    id: int
    kind: Kind
    what: Untrusted
    since: datetime  # when the owner was first told of it, or last at their own wish; or when it was closed
    arrived: datetime  # of its mail
    mail_id: int | None = None  # the latest that stands for it
    account: str | None = None
    quote: Untrusted = _EMPTY
    day: date | None = None  # by which to pay or do it
    start: datetime | None = None
    amount: Sum | None = None  # what is left to pay; of an alert, the only sum of a mail whose facts are not read
    reference: Untrusted | None = None
    called_off: bool = False
    doubtful: bool = False
    perhaps_paid: bool = False  # its day had passed when Kotonia first read it
    siblings: tuple[Kind, ...] = ()  # the other items that its mail opened
    alerted: bool = False  # or the owner has asked for it
    asks_reply: bool = False
    replied: bool = False
    earlier: int = 0  # further mails that stand for it
    warnings: tuple[Untrusted, ...] = ()  # about its mail's sender
    claim: Claim | None = None
    reminded: tuple[Reason, ...] = ()
    snoozed: datetime | None = None
    kept: bool = False  # the owner has reopened it
    closed: Closed | None = None
    into: int | None = None  # the item that it turned out to be

    @property
    def number(self) -> int:
        """By which the owner knows it: its mail's ID, if that means nothing else."""
        return self.id if self.siblings else self.mail_id or self.id

    @property
    def is_bill(self) -> bool:
        return self.kind == "owed" and not self.doubtful

    @property
    def is_errand(self) -> bool:
        """One of a mail's several requests, with a day of its own."""
        return self.kind == "ask" and "ask" in self.siblings and self.day is not None

    @property
    def due(self) -> date | None:
        """A sum in doubt has no deadline."""
        return None if self.doubtful or self.perhaps_paid else self.day


@dataclass(frozen=True)
class Step:
    """Something that happens to an item."""

    what: OwnersWord | OwnersDeed | Upkeep | MailsWord
    by: Literal["owner", "kotonia"] | Standing
    at: datetime
    news: Item | None = None  # what a mail would be as an item of its own
    time: datetime | None = None  # a snooze's end; for a lapse, the end of the last pause
    reason: Reason | None = None
    into: int | None = None
    certain: bool = True  # code has found that the mail is about this very item
    over: bool = False  # the mail says that the matter is closed


def save(db: Db, item: Item, step: Step) -> None:
    """With the step that led to it. Call it in a transaction."""
    day = item.start.date() if item.start else item.day
    db.execute(
        """INSERT INTO items
        VALUES (:id, :mail, (SELECT sender FROM mail WHERE id = :mail), :kind, :day, :closed, :at, :item)
        ON CONFLICT DO UPDATE SET (mail_id, sender, kind, day, closed, changed, item)
            = (:mail, excluded.sender, :kind, :day, :closed, :at, :item)""",
        {"id": item.id, "mail": item.mail_id, "kind": item.kind, "day": day and day.isoformat(), "closed": item.closed}
        | {"at": step.at.timestamp(), "item": codec.dump(item)},
    )
    values = item.id, step.news and step.news.mail_id, step.what, codec.dump(step)
    db.execute("INSERT INTO steps VALUES (?, (SELECT id FROM mail WHERE id = ?), ?, ?)", values)


def attach(db: Db, item_id: int, mail_id: int, fact: int | None = None) -> None:
    """The mail's ID now means this item. `fact` is the place on its card of the fact that does."""
    db.execute("INSERT OR REPLACE INTO item_mail VALUES (?, ?, ?)", (item_id, mail_id, fact))


def move_mail(db: Db, item_id: int, into: int) -> None:
    db.execute("UPDATE OR REPLACE item_mail SET item_id = ? WHERE item_id = ?", (into, item_id))


def get(db: Db, item_id: int) -> Item | None:
    return next(iter(_select(db, "id = ?", item_id if 0 < item_id < 2**63 else 0)), None)


def find(db: Db, number: int) -> list[Item]:
    """By the ID of an item, of a mail, or of a reminder's push."""
    if not 0 < number < 2**63:
        return []
    if pushed := db.execute("SELECT item_id FROM alerts WHERE id = ? AND item_id", (number,)).fetchone():
        return find(db, pushed[0])
    if item := get(db, number):
        return find(db, item.into) if item.into else [item]
    return of_mail(db, number)


def of_mail(db: Db, mail_id: int) -> list[Item]:
    return _select(db, "id IN (SELECT item_id FROM item_mail WHERE mail_id = ?) AND closed IS NOT 'merged'", mail_id)


def bill_of(db: Db, mail_id: int) -> Item | None:
    """The first bill for which this mail is the latest word."""
    return next((item for item in of_mail(db, mail_id) if item.is_bill and item.mail_id == mail_id), None)


def by_fact(db: Db, mail_id: int) -> dict[int, Item]:
    """The item for which each fact of a mail stands."""
    sql = "SELECT fact, item FROM item_mail JOIN items ON id = item_id WHERE item_mail.mail_id = ? AND fact NOTNULL"
    return {fact: codec.load(Item, item) for fact, item in db.execute(sql, (mail_id,))}


def mail_ids(db: Db, *item_ids: int) -> list[int]:
    """Of all mail that stands for them, oldest first."""
    sql = """SELECT id FROM mail WHERE id IN (
        SELECT mail_id FROM item_mail WHERE item_id IN (SELECT value FROM json_each(?))
    ) ORDER BY arrived, id"""
    return [row[0] for row in db.execute(sql, (json.dumps(item_ids),))]


def has_one_sender(db: Db, item_id: int) -> bool:
    sql = "SELECT count(DISTINCT sender) FROM item_mail CROSS JOIN mail ON id = mail_id WHERE item_id = ?"
    return bool(db.execute(sql, (item_id,)).fetchone()[0] == 1)


def not_closed(db: Db) -> list[Item]:
    return _select(db, "id IN (SELECT id FROM items WHERE closed IS NULL)")


def closed_since(db: Db, since: datetime) -> list[Item]:
    sql = "id IN (SELECT id FROM items WHERE closed != 'merged' AND changed >= ?)"
    return _select(db, sql, since.timestamp())


def lapsed_after(db: Db, moment: datetime) -> list[Item]:
    return _select(db, "id IN (SELECT id FROM items WHERE closed = 'lapsed' AND changed > ?)", moment.timestamp())


def events(db: Db, first: date, last: date) -> list[Item]:
    sql = "id IN (SELECT id FROM items WHERE kind = 'event' AND day BETWEEN ? AND ?)"
    return _select(db, sql, first.isoformat(), last.isoformat())


def in_thread(db: Db, stored: StoredMail) -> list[Item]:
    """Those still current. Anyone can cite a thread, so being in one proves nothing."""
    message = stored.mail
    names = [each.raw for each in (message.message_id, *message.references[:1], *message.references[-1:]) if each]
    sql = f"""id IN (WITH names (name) AS (SELECT value FROM json_each(?1))
    SELECT item_id FROM item_mail WHERE mail_id IN (
        SELECT id FROM mail WHERE message_id IN names
        UNION SELECT mail_id FROM mail_references WHERE message_id IN names
        UNION SELECT id FROM mail WHERE thread = (SELECT thread FROM mail WHERE id = ?2)
    )) AND {_current("?3")}"""
    return _select(db, sql, json.dumps(names), stored.id, _day(stored))[-NEAREST:]


def from_sender(db: Db, stored: StoredMail) -> list[Item]:
    """The newest that are still current, and older ones whose reference the mail names."""
    sql = f"""id IN (SELECT id FROM items WHERE sender = ?1 AND sender != '' AND {_current("?2")}
        ORDER BY instr(?3, json_extract(item, '$.reference.raw')) > 0 IS 1 DESC, id DESC LIMIT {NEAREST})"""
    return _select(db, sql, stored.mail.sender.raw, _day(stored), stored.mail.text.raw[:10_000])


def history(db: Db, item_id: int) -> list[Step]:
    sql = "SELECT step FROM steps WHERE item_id = ? ORDER BY rowid"
    return [codec.load(Step, row[0]) for row in db.execute(sql, (item_id,))]


def has_paid(db: Db, mail_id: int) -> bool:
    """Whether the mail has counted as a payment, or as the claim of one."""
    return bool(db.execute("SELECT 1 FROM steps WHERE mail_id = ? AND what = 'paid'", (mail_id,)).fetchone())


def _current(day: str) -> str:
    """An event outlasts its alert, and a bill that was closed lately may be demanded again."""
    return f"""(closed IS NULL OR kind = 'event' AND day >= {day} AND closed NOT IN ('noise', 'ended', 'merged')
        OR kind = 'owed' AND closed IN ('done', 'ended') AND changed >= 0 + strftime('%s', {day}, '-45 days'))"""


def _day(stored: StoredMail) -> str:
    return date.fromordinal(stored.arrived.toordinal() - 1).isoformat()  # in any zone


def _select(db: Db, condition: str, *values: object) -> list[Item]:
    rows = db.execute(f"SELECT item FROM items WHERE {condition} ORDER BY id", values)
    return [codec.load(Item, row[0]) for row in rows]
