"""The owner's corrections."""

import time
from dataclasses import dataclass
from datetime import datetime

from kotonia.errors import ConfigError
from kotonia.store import codec, mail
from kotonia.store.db import Db, moment
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict


@dataclass(frozen=True)
class Correction:
    stored: StoredMail
    wanted: bool
    given: datetime
    rule: str | None  # the rule that the mail matched, or came nearest to


def give(db: Db, mail_id: int, *, wanted: bool) -> None:
    mail.get(db, mail_id)
    db.execute("INSERT OR REPLACE INTO feedback VALUES (?, ?, ?)", (mail_id, time.time(), wanted))


def undo(db: Db, mail_id: int) -> None:
    mail.get(db, mail_id)
    if not db.execute("DELETE FROM feedback WHERE mail_id = ?", (mail_id,)).rowcount:
        raise ConfigError(f"Mail {mail_id} has no feedback. `kotonia feedback --list` shows those that have.")


def is_noise(db: Db, mail_id: int) -> bool:
    return bool(db.execute("SELECT 1 FROM feedback WHERE mail_id = ? AND NOT wanted", (mail_id,)).fetchone())


def corrections(db: Db) -> list[Correction]:
    """Oldest first."""
    rows = db.execute(
        "SELECT mail.*, given, wanted, verdict FROM feedback JOIN mail ON id = feedback.mail_id"
        " LEFT JOIN verdicts ON id = verdicts.mail_id ORDER BY given"
    )
    found = []
    for row in rows:
        scores = codec.load(Verdict, row["verdict"]).scores if row["verdict"] else ()
        rule = scores[0][0] if scores else None
        found.append(Correction(StoredMail.from_row(row), bool(row["wanted"]), moment(row["given"]), rule))
    return found
