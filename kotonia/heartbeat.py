"""One run, from the checklist to the owner. The daemon starts one every 30 minutes; `kotonia tick` is one too.

Every step commits its own results, so a run that is killed anywhere is simply resumed by the next.
"""

import fcntl
import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta

from kotonia import progress
from kotonia.agent import tasks
from kotonia.errors import KotoniaError, ModelError, ModelUnavailableError
from kotonia.home import Home, last_good
from kotonia.home.config import Config
from kotonia.mail.pull import pull
from kotonia.mail.reading import ATTEMPTS, read_all
from kotonia.model import LazyModel, open_model
from kotonia.notify import digest, outages, outbox, reminders
from kotonia.store import alerts, retention, runs, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.db import Db, connect
from kotonia.store.mail import StoredMail
from kotonia.store.runs import Report
from kotonia.triage.judge import Judge, unjudged
from kotonia.trust import QuietToken

log = logging.getLogger(__name__)

BATCH = 10  # mails judged between two deliveries


def run(home: Home, model: LazyModel | None = None) -> Report:
    with _alone(home.require()), connect(home.database) as db:
        config, checklist, problems = last_good.load(home)  # problems: each part's error, or None
        run_id, report, alerts_before = runs.start(db), Report(), alerts.count(db)

        # Code fetches the mail; the model never decides whether to look.
        if not config.accounts:
            log.warning("No mail was checked: config.toml has no account. Run `kotonia init` in a terminal.")
        for account in config.accounts:
            pulled = pull(db, home, account, timedelta(days=config.look_back_days), _now())
            report.new += pulled.new
            problems[f"account {account.name}"] = " ".join(pulled.errors) or None
        read_all(db)

        # The model loads at its first use, so a run with no mail and no due task never loads it.
        quiet, waiting = QuietToken(), mail_store.backlog(db)
        with closing(model or open_model(config.model)) as model:
            judge = Judge(model, home, config, checklist, db=db, quiet=quiet)
            try:
                _judge_pending(db, config, judge)
            except KotoniaError as error:
                problems["model"] = f"{error} Mail waits until this is fixed."
            report.judged = waiting - mail_store.backlog(db)
            report.errors += tasks.run_due(db, home, config, checklist, model, quiet, _now())
        report.model_tokens = model.tokens
        if model.tokens:
            problems.setdefault("model", None)

        reminders.queue(db, config, _now())
        digest.queue(db, config, _now())
        outages.flag_items(db, checklist.problems, _now())
        outages.review(db, config, problems, _now())  # a failure must never look like a quiet inbox
        report.alerts = alerts.count(db) - alerts_before
        report.errors += [*filter(None, problems.values()), *outbox.deliver(db, config, _now())]

        retention.prune(db, config.retention_days, _now())
        runs.finish(db, run_id, report)
        outages.ping(db, config)
        return report


def _judge_pending(db: Db, config: Config, judge: Judge) -> None:
    """Give every pending mail one verdict: first those that need no model, then the rest, newest first."""
    for mail_id in mail_store.pending(db):
        stored = mail_store.get(db, mail_id)
        with suppress(Exception):  # it fails again below, where failures are counted and reported
            if verdict := judge.by_code(stored.mail, stored.account):
                verdicts.save(db, mail_id, stored.mail, verdict)
        progress.beat()
    if not (pending := mail_store.pending(db)):
        return
    outbox.deliver(db, config, _now(), gather=True)
    judge.prepare()  # loading and calibrating count against no mail
    failure = None
    for number, mail_id in enumerate(pending, 1):
        try:
            _judge_one(db, judge, mail_store.get(db, mail_id))
        except ModelUnavailableError:
            mail_store.count_attempt(db, mail_id, -1)
            raise
        except sqlite3.Error:
            raise
        except Exception as error:  # one mail must not stop the rest; it is tried again at the next run
            cause = error if isinstance(error, KotoniaError) else f"{type(error).__name__}."
            failure = ModelError(f"Mail {mail_id} could not be judged: {cause}")
        if number % BATCH == 0:
            outbox.deliver(db, config, _now(), gather=True)
    if failure:
        raise failure


def _judge_one(db: Db, judge: Judge, stored: StoredMail) -> None:
    if mail_store.count_attempt(db, stored.id) > ATTEMPTS:
        verdict = unjudged(f"judging it failed {ATTEMPTS} times")
    else:
        verdict = judge.judge(stored.mail, stored.account)
    verdicts.save(db, stored.id, stored.mail, verdict)


@contextmanager
def _alone(home: Home) -> Iterator[None]:
    """Wait until no other run uses this home."""
    with os.fdopen(os.open(home.root / "run.lock", os.O_RDWR | os.O_CREAT, 0o600)) as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                progress.beat()
                time.sleep(0.2)
        yield


def _now() -> datetime:
    return datetime.now(UTC)
