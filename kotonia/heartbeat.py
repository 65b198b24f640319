"""One run, from the checklist to the owner. The daemon starts one every 30 minutes; `kotonia tick` is one too.

Every step commits its own results, so a run that is killed anywhere is simply resumed by the next.
"""

import logging
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime

from kotonia.agent import tasks
from kotonia.checklist import load
from kotonia.errors import KotoniaError, ModelError, ModelUnavailableError
from kotonia.fast_lane import FastLane
from kotonia.home import Home, last_good, run_lock
from kotonia.home.config import Config
from kotonia.mail.intake import Intake
from kotonia.mail.reading import ATTEMPTS
from kotonia.model import LazyModel, open_model
from kotonia.notify import digest, edits, outages, outbox, reminders
from kotonia.store import alerts, cards, retention, runs, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.db import Db, connect
from kotonia.store.runs import Report
from kotonia.triage.judge import Judge, unjudged, with_card
from kotonia.trust import QuietToken

log = logging.getLogger(__name__)

BATCH = 8  # mails judged together
LATECOMERS = 200  # mails that may arrive while a run judges, before it leaves the rest to the next and does its tasks
LATE_CARDS = 32  # mails that code judged, and that one run reads into cards


def run(home: Home, model: LazyModel | None = None) -> Report:
    with run_lock.alone(home.require()), connect(home.database) as db:
        config, mistake = last_good.load_config(home)
        run_id = runs.start(db)
        # The model loads at its first use, so a run with no mail, no edit and no due task never loads it.
        with (
            outages.telling_of_a_crash(db, config),
            closing(model or open_model(config.model)) as model,
            closing(Intake(db, home, config)) as intake,
        ):
            outages.tell_of_losses(db, home, config, _now())
            report = _steps(db, home, config, model, intake, {home.config.name: mistake})
        retention.prune(db, config.retention_days, _now())
        runs.finish(db, run_id, report)
        outages.ping(db, config)
        return report


def _steps(
    db: Db, home: Home, config: Config, model: LazyModel, intake: Intake, problems: dict[str, str | None]
) -> Report:
    """`problems` collects each part's error, or None."""
    text, problems[home.checklist.name] = load.good_text(home)
    report, quiet = Report(), QuietToken()
    alerts_before, waiting_before = alerts.count(db), mail_store.backlog(db)

    # Code fetches the mail; the model never decides whether to look.
    if not config.accounts:
        log.warning("No mail was checked: config.toml has no account. Run `kotonia init` in a terminal.")
    intake.fetch()

    # From here on, the fast lane gets a turn between any two calls of the model.
    checklist = load.read(text, home, config, db, tidy=True)
    if checklist.waiting or (checklist.unread and (mail_store.backlog(db) or edits.is_edited(db, checklist))):
        known = checklist.applied_to(config)
        judge = Judge(model, home, known, checklist, db=db)
        FastLane(db, known, checklist, judge, intake, alerts_only=True).open(model)
        checklist = load.read(text, home, config, db, model, tidy=True)
    edits.queue(db, checklist, config, _now())
    config = checklist.applied_to(config)
    judge = Judge(model, home, config, checklist, db=db, quiet=quiet)
    lane = FastLane(db, config, checklist, judge, intake)
    lane.open(model)

    try:
        _judge_pending(db, judge, intake, lane)
    except KotoniaError as error:
        problems["model"] = f"{error} Mail waits until this is fixed."
        while intake.unfinished:
            lane.take_turn()
    outbox.deliver(db, config, _now())  # alerts do not wait for the tasks
    report.errors += tasks.run_due(db, home, config, checklist, model, quiet, _now())
    if model.tokens:
        problems = {"model": None, "GPU": model.warning} | problems

    reminders.queue(db, config, _now())
    digest.queue(db, config, _now())
    problems |= intake.problems
    outages.review(db, config, problems, _now())  # a failure must never look like a quiet inbox
    report.errors += [*filter(None, problems.values()), *outbox.deliver(db, config, _now())]

    if waiting_before + intake.new and not problems.get("model"):
        _add_late_cards(db, judge)  # only now, so that no push waits for one
    if model.tokens:
        load.read_again_if_new(text, home, config, db, model)
        outbox.deliver(db, config, _now())  # whatever the fast lane was still gathering
    report.new, report.judged = intake.new, max(waiting_before + intake.new - mail_store.backlog(db), 0)
    report.alerts, report.model_tokens = alerts.count(db) - alerts_before, model.tokens
    return report


def _judge_pending(db: Db, judge: Judge, intake: Intake, lane: FastLane) -> None:
    """Give each mail that needs the model one verdict. The newest goes first, even if it came during this run."""
    queue, fetched, enough = mail_store.pending(db), intake.new, intake.new + LATECOMERS
    failures: dict[int, ModelError] = {}
    while (queue or intake.unfinished) and intake.new <= enough:
        if batch := queue[:BATCH]:
            del queue[:BATCH]
            judge.prepare()  # loading the model and reading the rules count against no mail
            failures |= _judge_or_isolate(db, judge, batch)
            lane.send_if_urgent(batch)
        if intake.unfinished:
            lane.take_turn()
            enough = intake.new + LATECOMERS
        if intake.new > fetched:
            queue, fetched = [mail_id for mail_id in mail_store.pending(db) if mail_id not in failures], intake.new
    if failures:
        raise failures.popitem()[1]


def _judge_or_isolate(db: Db, judge: Judge, batch: list[int]) -> dict[int, ModelError]:
    """Returns the mails that failed. They are tried again at the next run."""
    if len(batch) > 1 and not any(mail_store.attempts(db, mail_id) for mail_id in batch):
        with suppress(_Failed):
            _judge_batch(db, judge, batch)
    failures = {}
    for mail_id in batch:  # after a failure or a kill each goes alone, so that one mail cannot stop the rest
        try:
            if not verdicts.get(db, mail_id):
                _judge_batch(db, judge, [mail_id])
        except _Failed as cause:
            failures[mail_id] = ModelError(f"Mail {mail_id} could not be judged: {cause}")
    return failures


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
            if mail_store.backlog(db):  # new mail comes first, in the next run
                return
            judge.prepare()
            mail_store.count_attempt(db, mail_id)
            stored, verdict = mail_store.get(db, mail_id), verdicts.get(db, mail_id)
            assert verdict
            verdicts.amend(db, mail_id, with_card(verdict, stored.mail, judge.card(stored, wanted=verdict.alert)))
    except Exception as error:
        log.info("Some mail has no card yet: %s", error if isinstance(error, KotoniaError) else type(error).__name__)


def _now() -> datetime:
    return datetime.now(UTC)
