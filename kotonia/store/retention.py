"""Forgetting old mail, and what was made from it."""

from datetime import datetime, timedelta

from kotonia import progress
from kotonia.store.db import Db, get_state, moment, set_state, transaction
from kotonia.store.outbox import UNSENT

BATCH = 500
JUMP = timedelta(days=2)  # a clock that has moved further since the last run may be wrong

_OLD_MAIL = f"""
    SELECT id FROM mail LEFT JOIN verdicts ON mail_id = id
    WHERE arrived < :cutoff AND NOT pending AND coalesce(judged, 0) < :cutoff AND coalesce(due, '') < :day
    AND id NOT IN (SELECT mail_id FROM feedback UNION SELECT item_mail.mail_id FROM item_mail JOIN items
        ON id = item_id WHERE closed IS NULL OR kind = 'event' AND day >= :day)
    AND id NOT IN (SELECT mail_id FROM events WHERE last >= :day
        UNION SELECT mail_id FROM events WHERE uid IN (SELECT uid FROM events WHERE last >= :day AND uid != ''))
    AND NOT EXISTS (SELECT 1 FROM alerts WHERE alerts.mail_id = mail.id AND alerts.id IN ({UNSENT}))
    ORDER BY arrived, id LIMIT :batch
"""


def prune(db: Db, days: int, now: datetime) -> None:
    """Keeps mail that has feedback or an open item, or waits for a verdict, a push or its event. 0 keeps all."""
    believed = _believed(db, now)
    if not days:
        return
    cutoff = believed - timedelta(days)
    values: dict[str, object] = {"cutoff": cutoff.timestamp(), "day": cutoff.date().isoformat(), "batch": BATCH}
    while _forget_some(db, values):
        progress.beat()
    with transaction(db):
        db.execute(
            f"DELETE FROM alerts WHERE mail_id IS NULL AND created < :cutoff AND id NOT IN ({UNSENT})",
            values,
        )
        db.execute("DELETE FROM items WHERE kind = 'reminder' AND closed NOTNULL AND changed < :cutoff", values)
        db.execute("DELETE FROM exchanges WHERE at < :cutoff", values)
        db.execute("DELETE FROM agent_log WHERE at < :cutoff", values)
        db.execute("DELETE FROM vouched_links WHERE vouched < :cutoff", values)


def _forget_some(db: Db, values: dict[str, object]) -> int:
    with transaction(db):
        judged = f"SELECT digest FROM mail JOIN verdicts ON mail_id = id WHERE id IN ({_OLD_MAIL})"
        db.execute(f"INSERT OR IGNORE INTO forgotten {judged}", values)
        return db.execute(f"DELETE FROM mail WHERE id IN ({_OLD_MAIL})", values).rowcount


def _believed(db: Db, now: datetime) -> datetime:
    """After a jump, the time before it, until a server dates a new mail as this machine does."""
    previous_run = db.execute("SELECT max(finished) FROM runs").fetchone()[0]
    believed = moment(get_state(db, "clock") or previous_run or now.timestamp())
    near = ((now - JUMP).timestamp(), (now + JUMP).timestamp())
    if now - believed <= JUMP or db.execute("SELECT 1 FROM mail WHERE arrived BETWEEN ? AND ?", near).fetchone():
        believed = now
    set_state(db, "clock", believed.timestamp())
    return believed
