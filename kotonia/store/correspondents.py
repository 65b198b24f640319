"""Who has written, and whom the owner has written to."""

import json
import math
from collections.abc import Iterable
from typing import NamedTuple

from kotonia.store.db import Db
from kotonia.text.authentication import failed
from kotonia.text.domains import brand, name_key, names_brand, party
from kotonia.text.mail import Mail

_MAX_RIVALS = 50
_PROOFS = 20


class History(NamedTuple):
    written_to: bool
    mails: int
    days: float  # from the first mail to the last
    first: tuple[float, float]  # its arrival, and its id for a tie


def index(db: Db, mail_id: int, mail: Mail) -> None:
    """Forged mail makes nobody known, nor does the owner's responder, and a list does not own its writers' names."""
    if db.execute("SELECT outgoing FROM mail WHERE id = ?", (mail_id,)).fetchone()[0]:
        entries = [(recipient.raw, "") for recipient in mail.recipients if not mail.response]
    else:
        name = mail.sender_name.raw
        name = "" if mail.list_id and not names_brand(name, mail.sender.raw) else name
        entries = [] if failed(mail.authentication.raw) else [(mail.sender.raw, name)]
        entries += [(f"@{mail.list_id.raw}", "")] if mail.list_id else []
    rows = [(mail_id, party(to), brand(to), name_key(name)) for to, name in entries if "@" in to]
    db.executemany("INSERT OR IGNORE INTO correspondents VALUES (?, ?, ?, ?)", rows)


def history(db: Db, who: str) -> History:
    written_to, count, first, last, first_id = db.execute(
        "SELECT max(outgoing OR answered), count(*), min(arrived), max(arrived), min(id)"
        " FROM correspondents CROSS JOIN mail ON id = mail_id WHERE party = ?",
        (who,),
    ).fetchone()
    if not count:
        return History(False, 0, 0, (math.inf, math.inf))
    return History(bool(written_to), count, (last - first) / 86400, (first, first_id))


def with_name(db: Db, name: str) -> list[str]:
    sql = "SELECT DISTINCT party FROM correspondents WHERE name = ? LIMIT ?"
    return [row[0] for row in db.execute(sql, (name_key(name), _MAX_RIVALS))]


def with_brand(db: Db, brands: Iterable[str]) -> list[str]:
    """It steps through the index from one party to the next, where DISTINCT would read an entry for every mail."""
    sql = """
        WITH RECURSIVE found (wanted, who) AS (
            SELECT DISTINCT value, '' FROM json_each(?)
            UNION ALL
            SELECT wanted, (SELECT min(party) FROM correspondents WHERE brand = wanted AND party > who)
            FROM found WHERE who IS NOT NULL
        )
        SELECT who FROM found WHERE who > '' LIMIT ?"""
    return [row[0] for row in db.execute(sql, (json.dumps(list(brands)), _MAX_RIVALS))]


def written_to(db: Db) -> dict[str, str]:
    """Each address that the owner has written to, with the name in its first mail. A later name may be a disguise."""
    sql = """
        SELECT address, (SELECT sender_name FROM mail WHERE sender = address AND NOT outgoing ORDER BY id LIMIT 1)
        FROM (
            SELECT json_extract(value, '$.raw') AS address FROM mail, json_each(parsed, '$.recipients')
            WHERE outgoing AND json_extract(parsed, '$.response') IS NULL
            UNION SELECT sender FROM mail WHERE answered AND NOT outgoing AND sender != ''
        )"""
    return {address: name or "" for address, name in db.execute(sql)}


def is_owner(db: Db, address: str) -> bool:
    """Whether the owner has sent mail from that address."""
    return bool(db.execute("SELECT 1 FROM mail WHERE sender = ? AND outgoing", (address,)).fetchone())


def proofs(db: Db, address: str, before: int | None) -> list[str]:
    """The Authentication-Results of the last mails from that address: before that mail and in its account, or any."""
    sql = """SELECT json_extract(parsed, '$.authentication.raw') FROM mail INDEXED BY mail_sender
        WHERE sender = ?1 AND NOT outgoing AND json_extract(parsed, '$.relay') IS NULL AND NOT EXISTS (
            SELECT 1 FROM mail AS this WHERE this.id = ?2
            AND (this.account != mail.account OR this.arrived < mail.arrived)
        ) ORDER BY id DESC LIMIT ?3"""
    return [row[0] or "" for row in db.execute(sql, (address, before, _PROOFS))]


def sent_from(db: Db) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT sender FROM mail WHERE outgoing AND sender != ''")]
