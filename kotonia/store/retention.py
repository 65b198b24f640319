"""Forgetting old mail, and what was made from it."""

from datetime import datetime, timedelta

from kotonia import progress
from kotonia.store.db import Db, transaction

BATCH = 500

_UNSENT = "SELECT alert_id FROM outbox WHERE sent IS NULL UNION SELECT alert_id FROM unaddressed"
_OLD_MAIL = f"""
    SELECT id FROM mail LEFT JOIN verdicts ON mail_id = id
    WHERE arrived < :cutoff AND NOT pending AND coalesce(judged, 0) < :cutoff AND coalesce(due, '') < :day
    AND id NOT IN (SELECT mail_id FROM feedback UNION SELECT id FROM loops WHERE remind AND NOT done)
    AND NOT EXISTS (SELECT 1 FROM alerts WHERE alerts.mail_id = mail.id AND alerts.id IN ({_UNSENT}))
    LIMIT :batch
"""


def prune(db: Db, days: int, now: datetime) -> None:
    """Keeps mail that has feedback, or waits for a verdict, a push or a reminder. 0 keeps all."""
    if not days:
        return
    cutoff = now - timedelta(days)
    values = {"cutoff": cutoff.timestamp(), "day": cutoff.date().isoformat(), "batch": BATCH}
    while db.execute(f"DELETE FROM mail WHERE id IN ({_OLD_MAIL})", values).rowcount:
        progress.beat()
    with transaction(db):
        db.execute(
            f"DELETE FROM alerts WHERE mail_id IS NULL AND created < :cutoff AND id NOT IN ({_UNSENT})",
            values,
        )
        db.execute("DELETE FROM exchanges WHERE at < :cutoff", values)
        db.execute("DELETE FROM agent_log WHERE at < :cutoff", values)
        db.execute("DELETE FROM vouched_links WHERE vouched < :cutoff", values)
