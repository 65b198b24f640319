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
from kotonia.checklist import load
from kotonia.errors import KotoniaError, ModelError, ModelUnavailableError
from kotonia.home import Home, last_good
from kotonia.home.config import Config
from kotonia.mail.pull import pull
from kotonia.mail.reading import ATTEMPTS, read_all
from kotonia.model import LazyModel, open_model
from kotonia.notify import digest, edits, outages, outbox, reminders
from kotonia.store import alerts, cards, retention, runs, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.db import Db, connect
from kotonia.store.runs import Report
from kotonia.triage.judge import Judge, unjudged, with_card
from kotonia.trust import QuietToken

log = logging.getLogger(__name__)

BATCH = 8  # mails judged together, between two deliveries
LATE_CARDS = 32  # mails that code judged, and that one run reads into cards


def run(home: Home, model: LazyModel | None = None) -> Report:
    with _alone(home.require()), connect(home.database) as db:
        problems: dict[str, str | None] = {}  # each part's error, or None
        config, problems[home.config.name] = last_good.load_config(home)
        text, problems[home.checklist.name] = load.good_text(home)
        run_id, report, alerts_before = runs.start(db), Report(), alerts.count(db)

        # Code fetches the mail; the model never decides whether to look.
        if not config.accounts:
            log.warning("No mail was checked: config.toml has no account. Run `kotonia init` in a terminal.")
        for account in config.accounts:
            pulled = pull(db, home, account, timedelta(days=config.look_back_days), _now())
            report.new += pulled.new
            problems[f"account {account.name}"] = " ".join(pulled.errors) or None
        read_all(db)

        # The model loads at its first use, so a run with no mail, no edit and no due task never loads it.
        quiet, waiting = QuietToken(), mail_store.backlog(db)
        with closing(model or open_model(config.model)) as model:
            checklist = load.read(text, home, config, db, tidy=True)
            if checklist.waiting or (checklist.unread and (waiting or edits.is_edited(db, checklist))):
                checklist = load.read(text, home, config, db, model, tidy=True)
            edits.queue(db, checklist, config, _now())
            config = checklist.applied_to(config)

            judge = Judge(model, home, config, checklist, db=db, quiet=quiet)
            try:
                _judge_pending(db, config, judge)
            except KotoniaError as error:
                problems["model"] = f"{error} Mail waits until this is fixed."
            report.judged = waiting - mail_store.backlog(db)
            report.errors += tasks.run_due(db, home, config, checklist, model, quiet, _now())
            if model.tokens:
                problems.setdefault("model", None)

            reminders.queue(db, config, _now())
            digest.queue(db, config, _now())
            outages.review(db, config, problems, _now())  # a failure must never look like a quiet inbox
            report.alerts = alerts.count(db) - alerts_before
            report.errors += [*filter(None, problems.values()), *outbox.deliver(db, config, _now())]

            if report.judged and not problems.get("model"):
                _add_late_cards(db, judge)  # only now, so that no push waits for one
            if model.tokens:
                load.read_again_if_new(text, home, config, db, model)
        report.model_tokens = model.tokens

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
    judge.prepare()  # loading the model and reading the rules count against no mail
    failure = None
    for start in range(0, len(pending), BATCH):
        batch = pending[start : start + BATCH]
        if len(batch) > 1 and not any(mail_store.attempts(db, mail_id) for mail_id in batch):
            with suppress(_Failed):
                _judge_batch(db, judge, batch)
        for mail_id in batch:  # after a failure or a kill each goes alone, so that one mail cannot stop the rest
            try:
                if not verdicts.get(db, mail_id):
                    _judge_batch(db, judge, [mail_id])
            except _Failed as cause:  # it is tried again at the next run
                failure = ModelError(f"Mail {mail_id} could not be judged: {cause}")
        outbox.deliver(db, config, _now(), gather=True)
    if failure:
        raise failure


class _Failed(Exception):
    """A mail of the batch may be to blame."""


def _judge_batch(db: Db, judge: Judge, ids: list[int]) -> None:
    batch = [mail_store.get(db, mail_id) for mail_id in ids]
    if max([mail_store.count_attempt(db, mail_id) for mail_id in ids]) > ATTEMPTS:
        verdicts.save(db, ids[0], batch[0].mail, unjudged(f"judging it failed {ATTEMPTS} times"))
        return
    try:
        for stored, verdict in zip(batch, judge.judge_each(batch), strict=True):
            verdicts.save(db, stored.id, stored.mail, verdict)
    except sqlite3.Error:
        raise
    except Exception as error:
        server_is_down = isinstance(error, ModelUnavailableError)
        if server_is_down or len(ids) > 1:  # no one mail is known to be the cause
            for mail_id in ids:
                mail_store.count_attempt(db, mail_id, -1)
        if server_is_down:
            raise
        raise _Failed(error if isinstance(error, KotoniaError) else f"{type(error).__name__}.") from error


def _add_late_cards(db: Db, judge: Judge) -> None:
    """Read the mail that code judged alone. Its verdict stands, so a failure here is only logged."""
    try:
        for mail_id in cards.waiting(db, ATTEMPTS)[:LATE_CARDS]:
            judge.prepare()
            mail_store.count_attempt(db, mail_id)
            stored, verdict = mail_store.get(db, mail_id), verdicts.get(db, mail_id)
            assert verdict
            verdicts.amend(db, mail_id, with_card(verdict, stored.mail, judge.card(stored, wanted=verdict.alert)))
    except Exception as error:
        log.info("Some mail has no card yet: %s", error if isinstance(error, KotoniaError) else type(error).__name__)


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
