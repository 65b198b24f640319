"""Reading the mail that came before Kotonia did: a slice in each run, behind all new mail, and with no alert."""

import sqlite3
import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import takewhile

from kotonia import progress
from kotonia.agenda import catching_up, follow
from kotonia.agenda.items import Items
from kotonia.errors import KotoniaError, MailError, ModelUnavailableError
from kotonia.heartbeat import backlog
from kotonia.heartbeat.fast_lane import FastLane
from kotonia.home.config import Config
from kotonia.model import Model
from kotonia.notify import outbox
from kotonia.store import alerts, following, old_mail, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.db import Db, next_id
from kotonia.store.mail import ATTEMPTS, StoredMail
from kotonia.store.old_mail import BUDGET
from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_times, plain_due_date
from kotonia.trust import Untrusted

FETCHING, READING = 30, 120  # seconds of one slice
LEAST, MOST = 4, 200  # mails that one slice reads
_LOOK = 3  # seconds after which it looks for new mail, between two old ones
_OPENING = 2000  # characters in which a bulk mail shows that it is a bill or a booking


def take_on_accounts(db: Db, config: Config, now: datetime) -> None:
    """Each account once, and again if `catch_up_days` is raised."""
    days = min(config.catch_up_days, config.retention_days or config.catch_up_days)
    names = [account.name for account in config.accounts]
    with old_mail.changing(db) as state:
        state.goes_on = False
        state.fetching = {name: since for name, since in state.fetching.items() if name in names}
        for name in names:
            if days > state.days.get(name, 0):
                state.days[name] = days
                state.take_on(name, now - timedelta(days))


@dataclass(frozen=True)
class Slice:
    db: Db
    config: Config
    model: Model
    lane: FastLane
    show: progress.Show

    def run(self) -> None:
        """What fails for old mail loses nothing, and `status` tells of it. Only a failure on new mail is raised."""
        db, before = self.db, self._standing()
        problems = [self._fetch(), self._read()]
        backlog.read_on(db, self.config, self.lane.judge, self.model, _now())
        backlog.index_meanings(db, lambda ids: takewhile(lambda _: not self._has_new_mail(), ids))
        self._put_new_mail_first()
        follow.catch_up(db, self.config, _now())
        with old_mail.changing(db) as state:
            is_read = state.seconds >= BUDGET or not old_mail.waiting(db)
            state.active = bool(not is_read or state.fetching or (state.read and following.uncompared(db)))
            state.goes_on = state.active and before != self._standing()
            state.problem = next(filter(None, problems), None)
            if not state.active and state.read:
                title, body = catching_up.first_brief(Items(db, self.config, _now()), state.read)
                alerts.add(db, "digest", f"first brief:{next_id(db)}", Untrusted(title), Untrusted(body))

    def _standing(self) -> object:
        db = self.db
        return old_mail.state(db).fetching, old_mail.waiting(db), following.uncompared(db), self.lane.intake.older

    def _fetch(self) -> str | None:
        """Returns any problem. An account that fails holds up no other."""
        until, problem = time.monotonic() + FETCHING, None
        for name, since in old_mail.state(self.db).fetching.items():
            try:
                self._fetch_account(name, since, until)
            except MailError as error:
                problem = str(error)
        return problem

    def _fetch_account(self, name: str, since: datetime, until: float) -> None:
        db, is_whole = self.db, False
        while not is_whole and time.monotonic() < until:
            is_whole = self.lane.intake.fetch_older(name, since)
            for mail_id in old_mail.unlisted(db, name, since):
                old_mail.add(db, mail_id, _rank(mail_store.get(db, mail_id)))
                progress.beat()
            self._put_new_mail_first()
        with old_mail.changing(db) as state:
            if is_whole and state.fetching.get(name) == since:  # `kotonia sync` may have asked for more meanwhile
                del state.fetching[name]

    def _read(self) -> str | None:
        """Returns any problem, with which it stops: a model that fails must not use up every mail's attempts."""
        db, until = self.db, time.monotonic() + READING
        for count in range(MOST):
            self._put_new_mail_first()
            state, mail_id = old_mail.state(db), old_mail.first_waiting(db)
            if state.read or mail_id:
                self.show("Catching up", state.read, state.read + old_mail.waiting(db))
            is_over = state.seconds >= BUDGET or (count >= LEAST and time.monotonic() > until)
            if not mail_id or is_over or mail_store.backlog(db):  # which is left only by a flood
                break
            try:
                self._read_one(mail_store.get(db, mail_id))
            except sqlite3.Error:
                raise
            except Exception as error:  # only our own messages are known to quote no mail
                return str(error) if isinstance(error, KotoniaError) else f"Mail {mail_id}: {type(error).__name__}."
        return None

    def _read_one(self, stored: StoredMail) -> None:
        """Its verdict, its card and its leaving the queue commit together. One that keeps failing is left unread."""
        db, judge, started = self.db, self.lane.judge, time.monotonic()
        if not ((known := verdicts.get(db, stored.id) or judge.by_code(stored)) and known.is_dismissed):
            judge.prepare()
        if mail_store.count_attempt(db, stored.id) > ATTEMPTS:
            old_mail.settle(db, stored.id)
            return
        try:
            verdict = known or next(judge.judge_each([stored], summarize=False))
            verdict = verdict if verdict.is_dismissed else judge.completed(stored, verdict)
        except ModelUnavailableError:
            mail_store.count_attempt(db, stored.id, -1)
            raise
        with old_mail.changing(db) as state:
            if verdicts.get(db, stored.id):
                verdicts.amend(db, stored.id, verdict)
            else:
                verdicts.save_old(db, stored, replace(verdict, alert=False, would_alert=verdict.alert))
            old_mail.settle(db, stored.id)
            state.read += 1
            state.seconds += time.monotonic() - started

    def _has_new_mail(self) -> bool:
        self.lane.take_turn_if_due(_LOOK)
        return bool(mail_store.backlog(self.db))

    def _put_new_mail_first(self) -> None:
        if self._has_new_mail():
            backlog.judge_pending(self.db, self.lane.judge, self.lane.intake, self.lane)
            outbox.deliver(self.db, self.config, _now())


def _rank(stored: StoredMail) -> int:
    """People, bills and bookings; then other mail to the owner alone; then bulk mail, the opened first."""
    mail, opening = stored.mail, stored.mail.text.raw[:_OPENING]
    if mail.is_from_person or mail.events or mail.charges or stored.answered or stored.starred:
        return 0
    if find_amounts(opening) and (not mail.bulk or plain_due_date(opening, mail.date.date())):
        return 0
    if not mail.bulk:
        return 0 if find_times(opening) else 1
    return 2 if stored.seen else 3


def _now() -> datetime:
    return datetime.now(UTC)
