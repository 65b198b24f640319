"""What a checklist would make of recent mail. Nothing is stored or sent."""

from collections.abc import Iterator
from datetime import datetime

from kotonia.store import verdicts
from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict
from kotonia.triage.judge import Judge


def backtest(db: Db, judge: Judge, since: datetime, limit: int) -> Iterator[tuple[StoredMail, Verdict, Verdict]]:
    """The newest mails judged since then, each with its verdict then and now."""
    for stored, before in list(verdicts.judged(db, since))[-limit:]:
        yield stored, before, judge.judge(stored.mail, stored.account, summarize=False)
