"""Past mail, judged by a checklist as it stands. Cards and answers are kept, so only what is new takes the model."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from kotonia.progress import Show
from kotonia.store import mail as mail_store
from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict
from kotonia.triage.judge import Judge

_BATCH = 8


def past_mail(db: Db, since: datetime) -> list[StoredMail]:
    return [mail_store.get(db, mail_id) for mail_id in mail_store.watched_since(db, since)]


def rejudge(judge: Judge, mails: Sequence[StoredMail], name: str, show: Show) -> Iterator[tuple[StoredMail, Verdict]]:
    for start in range(0, len(mails), _BATCH):
        show(name, start, len(mails))
        batch = mails[start : start + _BATCH]
        yield from zip(batch, judge.judge_each(batch, summarize=False), strict=True)
        show(name, start + len(batch), len(mails))
