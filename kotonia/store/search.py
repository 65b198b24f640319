"""The one query over stored mail, for chat, tasks and `kotonia search`. Nothing in it is FTS5 syntax or SQL."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from kotonia.store.cards import Kind
from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.text.words import CJK_RUN, bigrams, keywords, pieces

MAX_TERMS = 24
MAX_QUERY = 1000  # characters

_PART = re.compile(r'(?:\b(from|subject):)?(?:"([^"]*)"|(\S+))', re.IGNORECASE)  # e.g. subject:"direct debit"
_COLUMNS = {"from": "sender: ", "subject": "subject: ", "": ""}
_CONDITIONS = {
    "sender": "instr(lower(mail.sender || ' ' || sender_name), lower(:sender))",
    "recipient": """EXISTS (
        SELECT 1 FROM json_each(parsed, '$.recipients') WHERE instr(json_extract(value, '$.raw'), lower(:recipient))
    )""",
    "account": "account = :account COLLATE NOCASE",
    "since": "arrived >= :since",
    "until": "arrived < :until",
    "outgoing": "outgoing = :outgoing",
    "unread": "(NOT seen AND NOT outgoing) = :unread",
    "starred": "starred = :starred",
    "attachment": "(json_array_length(parsed, '$.attachments') IS NOT NULL) = :attachment",
    "kind": "(SELECT json_extract(card, '$.kind') FROM cards WHERE mail_id = id) = :kind",
    "among": "id IN (SELECT value FROM json_each(:among))",
}


@dataclass(frozen=True)
class Query:
    """None means any."""

    words: str = ""  # with "a phrase", from:word, subject:word and OR
    sender: str | None = None  # a part of the name or the address
    recipient: str | None = None
    account: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    outgoing: bool | None = None
    unread: bool | None = None
    starred: bool | None = None
    attachment: bool | None = None
    kind: Kind | None = None
    among: Collection[int] | None = None  # such as the open items, or the settled ones

    @property
    def is_narrowed(self) -> bool:
        return any(getattr(self, name) is not None for name in _CONDITIONS)


def find(db: Db, query: Query | str, limit: int = 20) -> list[StoredMail]:
    return load(db, ids(db, Query(query) if isinstance(query, str) else query, limit))


def ids(db: Db, query: Query, limit: int = -1) -> list[int]:
    """Mail with all the words: those with them in the subject and sender, then the rest, newest first.

    If nothing has every word, filler words are dropped.
    """
    if not (words := query.words[:MAX_QUERY].strip()):
        return _select(db, query, "mail", "arrived DESC", limit) if query.is_narrowed else []
    for wanted in dict.fromkeys([_as_typed(words), " AND ".join(_phrases(keywords(words)))]):
        headed = _matching(db, query, f"{{subject sender}}: ({wanted})", limit) if wanted else []
        if found := list(dict.fromkeys(headed + _matching(db, query, wanted, limit))):
            return found[:limit] if limit > 0 else found
    return []


def with_word(db: Db, word: str, limit: int, *, headed: bool = False) -> list[int]:
    """The newest mail with that one word, or with `headed`, with it in the subject or the sender."""
    return _matching(db, Query(), f"{{subject sender}}: {_phrase(word)}" if headed else _phrase(word), limit)


def load(db: Db, mail_ids: Iterable[int]) -> list[StoredMail]:
    sql = "SELECT * FROM mail WHERE id = ? AND parsed IS NOT NULL"
    rows = (db.execute(sql, (mail_id,)).fetchone() for mail_id in mail_ids if 0 < mail_id < 2**63)
    return [StoredMail.from_row(row) for row in rows if row]


def arrived_since(db: Db, since: datetime, *, outgoing: bool = False) -> Iterator[StoredMail]:
    """Newest first."""
    return (stored for each in ids(db, Query(since=since, outgoing=outgoing)) for stored in load(db, [each]))


def size(db: Db) -> int:
    return int(db.execute("SELECT count(*) FROM mail").fetchone()[0])


def _matching(db: Db, query: Query, expression: str, limit: int) -> list[int]:
    if not expression:
        return []
    source = "mail_search(:expression) CROSS JOIN mail ON id = mail_search.rowid & 0xffffffff"
    return _select(db, query, source, "mail_search.rowid DESC", limit, expression)


def _select(db: Db, query: Query, source: str, order: str, limit: int, expression: str = "") -> list[int]:
    values = {name: value for name in _CONDITIONS if (value := getattr(query, name)) is not None}
    where = " AND ".join(["parsed IS NOT NULL", *(_CONDITIONS[name] for name in values)])
    values |= {name: values[name].timestamp() for name in ("since", "until") if name in values}
    values |= {"among": json.dumps(list(query.among or ())), "expression": expression, "limit": limit}
    return [
        row[0] for row in db.execute(f"SELECT id FROM {source} WHERE {where} ORDER BY {order} LIMIT :limit", values)
    ]


def _as_typed(query: str) -> str:
    """OR joins the two words beside it, as in Gmail."""
    groups: list[str] = []
    joining = False
    for field, quoted, word in _PART.findall(query)[: 2 * MAX_TERMS]:
        if word == "OR" and groups and not field:
            joining = True
            continue
        typed = pieces(quoted or word)
        if quoted and typed and not CJK_RUN.search(quoted):
            typed = [" ".join(typed)]
        if part := " AND ".join(_COLUMNS[field.casefold()] + phrase for phrase in _phrases(typed)):
            groups.append(f"{groups.pop()} OR ({part})" if joining else f"({part})")
            joining = False
    return " AND ".join(f"({each})" for each in list(dict.fromkeys(groups))[:MAX_TERMS])


def _phrases(words: Sequence[str]) -> list[str]:
    return [_phrase(word) for word in words[:MAX_TERMS]]


def _phrase(words: str) -> str:
    return '"' + bigrams(words).replace('"', " ").replace("\0", " ") + '"'
