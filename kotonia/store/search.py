"""Full-text search over stored mail. A query is only ever words: nothing in it is FTS5 syntax."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kotonia.store import terms
from kotonia.store.db import Db
from kotonia.text.mail import Mail

if TYPE_CHECKING:
    from kotonia.store.mail import StoredMail

MAX_TERMS = 24
MAX_QUERY = 1000  # characters

_PART = re.compile(r'(?:\b(from|subject):)?(?:"([^"]*)"|(\S+))', re.IGNORECASE)
_COLUMNS = {"from": "sender: ", "subject": "subject: ", "": ""}


def index(db: Db, mail_id: int, mail: Mail) -> None:
    body = "\n".join(part.raw for part in (mail.text, *mail.attachments, *mail.recipients))
    db.execute(
        "INSERT INTO mail_search (rowid, subject, sender, body)"
        " SELECT (CAST(arrived / 86400 AS INTEGER) << 32) + id, ?, ?, ? FROM mail WHERE id = ?",
        (*map(terms.indexed, (mail.subject.raw, mail.from_line.raw, body)), mail_id),
    )


def find(db: Db, query: str, limit: int = 20) -> list["StoredMail"]:
    """Mail with all the words: those with them in the subject and sender, then the rest, newest first.

    Takes "a phrase", from:word and subject:word. If nothing has every word, filler words are dropped.
    """
    query = query[:MAX_QUERY]
    for wanted in dict.fromkeys([_as_typed(query), all_of(terms.keywords(query))]):
        headed = matching(db, f"{{subject sender}}: ({wanted})", limit) if wanted else []
        if found := list(dict.fromkeys(headed + matching(db, wanted, limit))):
            return load(db, found[:limit])
    return []


def matching(db: Db, expression: str, limit: int) -> list[int]:
    """The newest mail that fits an expression made by `all_of` or `any_of`."""
    if not expression:
        return []
    sql = "SELECT rowid & 0xffffffff FROM mail_search WHERE mail_search MATCH ? ORDER BY rowid DESC LIMIT ?"
    return [row[0] for row in db.execute(sql, (expression, limit))]


def all_of(words: Sequence[str]) -> str:
    return " AND ".join(map(_phrase, words[:MAX_TERMS]))


def any_of(words: Sequence[str]) -> str:
    return " OR ".join(map(_phrase, words[:MAX_TERMS]))


def load(db: Db, ids: Iterable[int]) -> list["StoredMail"]:
    from kotonia.store.mail import StoredMail  # which imports this module, to index what it stores

    rows = (db.execute("SELECT * FROM mail WHERE id = ?", (mail_id,)).fetchone() for mail_id in ids)
    return [StoredMail.from_row(row) for row in rows if row]


def _as_typed(query: str) -> str:
    parts = []
    for field, quoted, word in _PART.findall(query):
        pieces = terms.pieces(quoted or word)
        if quoted and pieces and not terms.CJK_RUN.search(quoted):
            pieces = [" ".join(pieces)]
        parts += [_COLUMNS[field.casefold()] + _phrase(piece) for piece in pieces]
    return " AND ".join(list(dict.fromkeys(parts))[:MAX_TERMS])


def _phrase(words: str) -> str:
    return '"' + re.sub(r'["\x00]', " ", terms.bigrams(words)) + '"'
