"""Which alert waits for which channel, what the next digest covers, and which parts are failing."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from kotonia.store.alerts import Alert, Reminder
from kotonia.store.db import Db, get_state, moment, set_state, transaction
from kotonia.text.domains import untagged

BACK_OFF = [timedelta(seconds=seconds) for seconds in (1, 4, 15, 60, 240, 900)]
COPIES = 3  # unanswered pushes of one alert. It gets one more when the channel has answered another.

_THESE = "channel = ? AND alert_id IN (SELECT value FROM json_each(?))"
UNSENT = "SELECT alert_id FROM outbox WHERE sent IS NULL UNION SELECT alert_id FROM unaddressed"


@dataclass(frozen=True)
class Delivery:
    alert: Alert
    attempts: int
    retry: datetime | None
    sources: tuple[str, ...]  # a mail's sender and thread; forged mail cannot use up those of real mail
    accounts: tuple[str | None, ...] = (None,)  # each that has the mail which the alert or its reminder is about
    thread: str | None = None  # forged mail is in none
    unanswered: int = 0
    folded: bool = False  # its source has had its pushes for the day

    @property
    def set_aside(self) -> bool:
        return self.unanswered >= COPIES and self.retry is not None


@dataclass(frozen=True)
class Outage:
    part: str
    since: datetime
    error: str
    told: bool


def address(db: Db, channels: Sequence[str], now: datetime) -> None:
    """Give new alerts to these channels. Drop those of other channels, and of ordinary mail that has been read."""
    names = json.dumps(channels)
    with transaction(db):
        db.execute(
            "INSERT INTO outbox (alert_id, channel) SELECT alert_id, value FROM unaddressed, json_each(?)",
            (names,),
        )
        db.execute("DELETE FROM unaddressed WHERE true")  # with no WHERE, even an empty table is rewritten
        db.execute(
            "DELETE FROM outbox WHERE channel NOT IN (SELECT value FROM json_each(?)) OR sent < ?"
            " OR sent IS NULL AND (SELECT seen AND NOT urgent AND json_extract(verdict, '$.forged') IS NOT 1"
            " FROM mail JOIN alerts USING (id) JOIN verdicts ON verdicts.mail_id = id WHERE id = alert_id)",
            (names, (now - timedelta(days=1)).timestamp()),
        )


def deliveries(db: Db, channel: str) -> list[Delivery]:
    """Those that wait, oldest first."""
    rows = db.execute(
        """SELECT alerts.*, outbox.attempts, retry, unanswered, sender, json_extract(verdict, '$.forged') AS forged,
            coalesce(json_extract(parsed, '$.references[0].raw'), message_id) AS thread
        FROM outbox CROSS JOIN alerts ON alerts.id = alert_id LEFT JOIN mail ON mail.id = alert_id
        LEFT JOIN verdicts ON verdicts.mail_id = alert_id
        WHERE channel = ? AND sent IS NULL ORDER BY created, alert_id""",
        (channel,),
    )
    return [
        Delivery(
            Alert.from_row(row),
            row["attempts"],
            moment(row["retry"]) if row["retry"] else None,
            ("forged",) if row["forged"] else tuple(filter(None, (untagged(row["sender"] or ""), row["thread"]))),
            _accounts(db, row["mail_id"]) or (None,),
            None if row["forged"] else row["thread"],
            row["unanswered"],
        )
        for row in rows.fetchall()
    ]


def _accounts(db: Db, mail_id: int | None) -> tuple[str, ...]:
    sql = """WITH copies (id) AS (
            SELECT ?1 UNION SELECT other.id FROM mail JOIN mail AS other INDEXED BY mail_message_id
            USING (message_id, sender, subject) WHERE mail.id = ?1 AND message_id != ''
        ) SELECT account FROM mail WHERE id IN copies
        UNION SELECT account FROM places JOIN cursors ON id = cursor_id WHERE mail_id IN copies AND watched"""
    return tuple(row[0] for row in db.execute(sql, (mail_id,)))


def waiting_reminders(db: Db) -> list[tuple[Alert, Reminder]]:
    found = map(Alert.from_row, db.execute(f"SELECT * FROM alerts WHERE id IN ({UNSENT}) AND reason NOTNULL"))
    return [(alert, alert.reminder) for alert in found if alert.reminder]


def held(db: Db) -> set[int]:
    """The mail and the items of which a push is still to go."""
    return {row[0] for row in db.execute(f"SELECT coalesce(item_id, mail_id) FROM alerts WHERE id IN ({UNSENT})")}


def drop(db: Db, alert_id: int) -> None:
    db.execute("DELETE FROM unaddressed WHERE alert_id = ?", (alert_id,))
    db.execute("DELETE FROM outbox WHERE alert_id = ? AND sent IS NULL", (alert_id,))


def count_push(db: Db, channel: str, sources: Iterable[str], now: datetime) -> None:
    with transaction(db):
        db.execute("DELETE FROM pushes WHERE at < ?", ((now - timedelta(days=1)).timestamp(),))
        db.executemany("INSERT INTO pushes VALUES (?, ?, ?)", [(channel, each, now.timestamp()) for each in sources])


def pushes(db: Db, channel: str, now: datetime) -> dict[str, list[datetime]]:
    """The times of the last day's, by source, oldest first."""
    found: dict[str, list[datetime]] = defaultdict(list)
    sql = "SELECT source, at FROM pushes WHERE channel = ? AND at > ?2 - 86400 AND at <= ?2 ORDER BY at"
    for source, at in db.execute(sql, (channel, now.timestamp())):
        found[source].append(moment(at))
    return found


def count_attempt(db: Db, channel: str, ids: Sequence[int]) -> None:
    """Written first: a disk too full for the receipt must stop the push, or every run would repeat it."""
    db.execute(f"UPDATE outbox SET attempts = attempts + 1 WHERE {_THESE}", (channel, json.dumps(ids)))


def mark_sent(db: Db, channel: str, ids: Sequence[int], now: datetime) -> None:
    """The channel answers, so the alerts that got no answer from it need wait no longer."""
    with transaction(db):
        sql = f"UPDATE outbox SET sent = ?, retry = NULL, error = NULL WHERE {_THESE}"
        db.execute(sql, (now.timestamp(), channel, json.dumps(ids)))
        db.execute("UPDATE outbox SET retry = NULL WHERE channel = ? AND sent IS NULL AND unanswered", (channel,))


def count_unanswered(db: Db, channel: str, ids: Sequence[int], now: datetime) -> None:
    """After its last copy an alert counts as sent."""
    sql = (
        "UPDATE outbox SET unanswered = unanswered + 1, error = NULL,"
        f" sent = CASE WHEN unanswered >= {COPIES} THEN ? END WHERE {_THESE}"
    )
    db.execute(sql, (now.timestamp(), channel, json.dumps(ids)))


def mark_failed(db: Db, channel: str, ids: Sequence[int], error: str, retry: datetime) -> None:
    sql = f"UPDATE outbox SET retry = ?, error = ? WHERE sent IS NULL AND {_THESE}"
    db.execute(sql, (retry.timestamp(), error, channel, json.dumps(ids)))


def errors(db: Db) -> dict[str, str]:
    """The latest error of each channel that has a failed alert waiting."""
    rows = db.execute("SELECT channel, error FROM outbox WHERE error IS NOT NULL ORDER BY retry")
    return {row["channel"]: row["error"] for row in rows}


def vouch(db: Db, urls: Iterable[str], now: datetime) -> None:
    """Let these exact URLs stay clickable in a task's push. Only for pages that research has verified."""
    db.executemany("INSERT OR REPLACE INTO vouched_links VALUES (?, ?)", [(u, now.timestamp()) for u in urls])


def vouched(db: Db) -> frozenset[str]:
    return frozenset(url for (url,) in db.execute("SELECT url FROM vouched_links"))


def undigested(db: Db) -> list[int]:
    """Quiet mail that no digest has covered, highest score first."""
    sql = "SELECT mail_id FROM undigested CROSS JOIN verdicts USING (mail_id) ORDER BY score DESC"
    return [mail_id for (mail_id,) in db.execute(sql)]


def clear_undigested(db: Db) -> None:
    db.execute("DELETE FROM undigested")


def outages(db: Db) -> dict[str, Outage]:
    rows = db.execute("SELECT part, since, error, told FROM outages ORDER BY since")
    return {part: Outage(part, moment(since), error, bool(told)) for part, since, error, told in rows}


def save_outage(db: Db, outage: Outage) -> None:
    values = outage.part, outage.since.timestamp(), outage.error, outage.told
    db.execute("INSERT OR REPLACE INTO outages VALUES (?, ?, ?, ?)", values)


def end_outage(db: Db, part: str) -> None:
    db.execute("DELETE FROM outages WHERE part = ?", (part,))


def pause(db: Db, until: datetime) -> None:
    set_state(db, "paused until", until.timestamp())


def pause_end(db: Db) -> datetime | None:
    """Of the present pause, or else the last."""
    until = get_state(db, "paused until")
    return moment(until) if until else None


def paused_until(db: Db, now: datetime) -> datetime | None:
    return until if (until := pause_end(db)) and until > now else None
