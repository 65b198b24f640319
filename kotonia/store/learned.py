"""What the owner's ordinary use of their mailbox teaches. It is worked out afresh, so only an undoing is stored."""

from kotonia.store import codec, replies
from kotonia.store.db import Db
from kotonia.store.feedback import Correction
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict
from kotonia.text.domains import party

LOOK_BACK = 5000  # verdicts
MOST = 200


def corrections(db: Db, only: int | None = None) -> list[Correction]:
    """Mail that the model kept quiet and the owner answered or starred, as `important` feedback. Oldest first."""
    among = "mail_id = :only" if only else "1 ORDER BY mail_id DESC LIMIT :back"
    rows = db.execute(
        f"""SELECT mail.*, verdict FROM (SELECT * FROM verdicts WHERE {among}) CROSS JOIN mail ON id = mail_id
        WHERE NOT alert AND json_extract(verdict, '$.would_alert') IS NOT 1
        AND json_extract(verdict, '$.by') IS NOT 'exact' AND (answered OR starred OR EXISTS (
            SELECT 1 FROM mail_references AS cited CROSS JOIN mail AS reply ON reply.id = cited.mail_id
            WHERE cited.message_id = mail.message_id AND reply.outgoing
        )) AND id NOT IN (SELECT mail_id FROM feedback) AND CAST(id AS TEXT) NOT IN unlearned
        ORDER BY id DESC LIMIT :most""",
        {"only": only, "back": LOOK_BACK, "most": MOST},
    )
    found = []
    for row in reversed(rows.fetchall()):
        stored, scores = StoredMail.from_row(row), codec.load(Verdict, row["verdict"]).scores
        if stored.starred or replies.replied(db, stored):
            found.append(Correction(stored, True, stored.arrived, scores[0][0] if scores else None))
    return found


def writes_to(db: Db, address: str) -> bool:
    """Whether the owner has written to this very address, and has not said that this should not count."""
    sql = """SELECT 1 FROM correspondents CROSS JOIN mail ON mail.id = mail_id, json_each(parsed, '$.recipients')
        WHERE party = ?1 AND outgoing AND json_extract(value, '$.raw') = ?2 AND ?2 NOT IN unlearned"""
    return "@" in address and bool(db.execute(sql, (party(address), address)).fetchone())


def unlearn(db: Db, what: int | str) -> None:
    db.execute("INSERT OR IGNORE INTO unlearned VALUES (?)", (str(what),))
