"""The mail that waits for the model: in what order it is judged, and how one that fails is kept from the rest."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from kotonia.agenda import follow, later_mail
from kotonia.agenda.items import Items
from kotonia.agenda.meaning import Progress, open_meaning
from kotonia.errors import KotoniaError, ModelError, ModelUnavailableError
from kotonia.heartbeat.fast_lane import FastLane
from kotonia.home.config import Config
from kotonia.mail.intake import Intake
from kotonia.model import Model
from kotonia.notify import reminders
from kotonia.store import cards, following, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.db import Db, get_state, set_state
from kotonia.store.mail import ATTEMPTS
from kotonia.triage.judge import Judge, unjudged

log = logging.getLogger(__name__)

BATCH = 8  # mails judged together
LATECOMERS = 200  # mails that may arrive while a run judges, before it leaves the rest to the next and does its tasks
LATE = 32  # cards, and as many cards' facts, that one run reads after its pushes
_CARDS_LEFT = "cards left"


def judge_pending(db: Db, judge: Judge, intake: Intake, lane: FastLane) -> None:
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
        model_is_down = isinstance(error, ModelUnavailableError)
        if model_is_down or len(ids) > 1:  # no one mail is known to be the cause
            for mail_id in ids:
                mail_store.count_attempt(db, mail_id, -1)
        if model_is_down:
            raise
        raise _Failed(error if isinstance(error, KotoniaError) else f"{type(error).__name__}.") from error


def is_left_to_read(db: Db) -> bool:
    """Whether judged mail still waits for its card, its facts, or to be compared with earlier items."""
    return bool(get_state(db, _CARDS_LEFT) or cards.without_facts(db) or following.uncompared(db))


def after_the_pushes(db: Db, config: Config, judge: Judge, model: Model, now: datetime) -> None:
    """All that no push waits for, and the reminders that waited for that."""
    _add_late_cards(db, judge)
    read_on(db, config, judge, model, now)
    index_meanings(db)
    follow.check_senders(db, config, now)
    reminders.queue(db, config, datetime.now(UTC))


def _add_late_cards(db: Db, judge: Judge) -> None:
    """Read the mail that code judged alone. Its verdict stands, whatever happens here."""
    with _only_logged("Some mail has no card yet"):
        set_state(db, _CARDS_LEFT, False)  # if the model fails, they wait for new mail
        _complete(db, judge, cards.waiting(db))
        set_state(db, _CARDS_LEFT, bool(cards.waiting(db)))


def read_on(db: Db, config: Config, judge: Judge, model: Model, now: datetime) -> None:
    """The facts of quiet mail, and then what later mail does to each item. Until then, the item stays open."""
    with _only_logged("Some facts are not read yet"):
        _complete(db, judge, cards.without_facts(db))
    with _only_logged("Some threads are not read yet"):
        later_mail.read_new(Items(db, config, now), model)


def _complete(db: Db, judge: Judge, ids: list[int]) -> None:
    for mail_id in ids[:LATE]:
        if mail_store.backlog(db):  # new mail comes first, in the next run
            return
        stored, verdict = mail_store.get(db, mail_id), verdicts.get(db, mail_id)
        assert verdict
        if not verdict.card:
            judge.prepare()
        mail_store.count_attempt(db, mail_id)
        try:
            verdicts.amend(db, mail_id, judge.completed(stored, verdict))
        except ModelUnavailableError:
            mail_store.count_attempt(db, mail_id, -1)
            raise


def index_meanings(db: Db, taken: Progress = iter) -> None:
    with _only_logged("Some mail cannot be found by its meaning yet"):
        if meaning := open_meaning(db):
            meaning.index(shown=taken)


@contextmanager
def _only_logged(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # only our own messages are known to quote no mail
        log.info("%s: %s", consequence, error if isinstance(error, KotoniaError) else type(error).__name__)
