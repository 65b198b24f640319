"""Which alert waits for which channel, what the next digest covers, and which parts are failing."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from kotonia.store.alerts import Alert
from kotonia.store.db import Db, get_state, moment, set_state, transaction

FLOOD_PUSHES = 3  # that one sender or thread gets in `flood_minutes`
BACK_OFF = [timedelta(seconds=seconds) for seconds in (1, 4, 15, 60, 240, 900)]
COPIES = 3  # unanswered pushes of one alert. It gets one more when the channel has answered another.

_THESE = "channel = ? AND alert_id IN (SELECT value FROM json_each(?))"
_SENT_FROM_SOURCES = """sent IS NOT NULL AND (:forged OR alert_id IN (
    WITH sources AS (SELECT value FROM json_each(:sources))
    SELECT id FROM mail WHERE sender IN sources OR message_id IN sources
    UNION SELECT mail_id FROM mail_references WHERE message_id IN sources
))"""


@dataclass(frozen=True)
class Delivery:
    alert: Alert
    attempts: int
    retry: datetime | None
    sent: datetime | None
    sources: tuple[str, ...]  # a mail's sender and thread; forged mail cannot use up those of real mail
    account: str | None = None  # of the mail that the alert or its reminder is about
    thread: str | None = None  # forged mail is in none
    unanswered: int = 0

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
    """Give new alerts to these channels. Drop those of other channels, and of mail that has been read."""
    names = json.dumps(channels)
    with transaction(db):
        db.execute(
            "INSERT INTO outbox (alert_id, channel) SELECT alert_id, value FROM unaddressed, json_each(?)",
            (names,),
        )
        db.execute("DELETE FROM unaddressed WHERE true")  # with no WHERE, even an empty table is rewritten
        db.execute(
            "DELETE FROM outbox WHERE channel NOT IN (SELECT value FROM json_each(?)) OR sent < ?"
            " OR sent IS NULL AND (SELECT seen FROM mail WHERE id = alert_id)",
            (names, (now - timedelta(days=1)).timestamp()),
        )


def deliveries(db: Db, channel: str) -> list[Delivery]:
    """Those that wait, oldest first, after those sent lately that may share a source with one."""
    waiting = _deliveries(db, "sent IS NULL", {"channel": channel})
    sources = {source for item in waiting for source in item.sources}
    values = {"channel": channel, "sources": json.dumps(list(sources)), "forged": "forged" in sources}
    return _deliveries(db, _SENT_FROM_SOURCES, values) + waiting


def _deliveries(db: Db, condition: str, values: Mapping[str, object]) -> list[Delivery]:
    rows = db.execute(
        "SELECT alerts.*, outbox.attempts, retry, sent, unanswered, sender,"
        " json_extract(verdict, '$.forged') AS forged,"
        " coalesce(json_extract(parsed, '$.references[0].raw'), message_id) AS thread,"
        " (SELECT account FROM mail WHERE id = alerts.mail_id) AS account"
        " FROM outbox CROSS JOIN alerts ON alerts.id = alert_id LEFT JOIN mail ON mail.id = alert_id"
        " LEFT JOIN verdicts ON verdicts.mail_id = alert_id"
        f" WHERE channel = :channel AND {condition} ORDER BY created, alert_id",
        values,
    )
    return [
        Delivery(
            Alert.from_row(row),
            row["attempts"],
            moment(row["retry"]) if row["retry"] else None,
            moment(row["sent"]) if row["sent"] else None,
            ("forged",) if row["forged"] else tuple(filter(None, (row["sender"], row["thread"]))),
            row["account"],
            None if row["forged"] else row["thread"],
            row["unanswered"],
        )
        for row in rows
    ]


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


def pause(db: Db, until: datetime | None) -> None:
    set_state(db, "paused until", until and until.timestamp())


def paused_until(db: Db, now: datetime) -> datetime | None:
    until = get_state(db, "paused until")
    return moment(until) if until and until > now.timestamp() else None
