"""What a checklist would make of recent mail. No verdict changes and nothing is sent; new cards are kept."""

from collections.abc import Iterator
from datetime import datetime

from kotonia.store import verdicts
from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict
from kotonia.triage.judge import Judge


def backtest(db: Db, judge: Judge, since: datetime, limit: int) -> Iterator[tuple[StoredMail, Verdict, Verdict]]:
    """The newest mails judged since then, each with its verdict then and now."""
    recent = list(verdicts.judged(db, since))[-limit:]
    now = judge.judge_each([stored for stored, _ in recent], summarize=False)
    for (stored, before), after in zip(recent, now, strict=True):
        yield stored, before, after
