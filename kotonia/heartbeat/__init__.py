"""One run, from the checklist to the owner. The daemon starts one every 30 minutes; `kotonia tick` is one too.

Every step commits its own results, so a run that is killed anywhere is simply resumed by the next.
"""

import logging
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from kotonia import progress
from kotonia.errors import KotoniaError
from kotonia.heartbeat import idle_check
from kotonia.home import Home, last_good, run_lock
from kotonia.home.config import Config
from kotonia.mail.intake import Intake
from kotonia.model import LazyModel, Model, open_model
from kotonia.notify import digest, outages, outbox, reminders
from kotonia.store import alerts, following, old_mail, retention, runs
from kotonia.store import mail as mail_store
from kotonia.store.db import Db, connect
from kotonia.store.runs import Report
from kotonia.trust import QuietToken

if TYPE_CHECKING:
    from kotonia.heartbeat.fast_lane import FastLane

log = logging.getLogger(__name__)


def run(home: Home, model: LazyModel | None = None, show: progress.Show = progress.unseen) -> Report:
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
            report = _Run(db, home, config, model, intake, show, {home.config.name: mistake}).steps()
        retention.prune(db, config.retention_days, _now())
        runs.finish(db, run_id, report)
        outages.ping(db, config)
        return report


def run_beside(home: Home, chatting: Model) -> Report:
    """A run for a chat, which first gives up its model: the memory may not hold two."""
    chatting.close()
    return run(home)


@dataclass
class _Run:
    db: Db
    home: Home
    config: Config  # as config.toml has it, without the checklist's settings
    model: LazyModel
    intake: Intake
    show: progress.Show
    problems: dict[str, str | None]  # each part's error, or None
    errors: list[str] = field(default_factory=list)

    def steps(self) -> Report:
        db, intake = self.db, self.intake
        alerts_before, waiting_before = alerts.count(db), mail_store.backlog(db)

        # Code fetches the mail; the model never decides whether to look.
        if not self.config.accounts:
            log.warning("No mail was checked: config.toml has no account. Run `kotonia init` in a terminal.")
        intake.fetch()

        files = idle_check.inputs(self.home, self.config)
        if not intake.unfinished and (in_force := idle_check.config_in_force(db, files, self.config, _now())):
            self._tell(in_force)
        else:
            idle_check.end(db)
            self._work(files)
        self._keep_calendar()
        judged = max(waiting_before + intake.new - mail_store.backlog(db), 0)
        return Report(intake.new, judged, alerts.count(db) - alerts_before, self.errors, self.model.tokens)

    def _work(self, files: str) -> None:
        """Read the checklist, judge the mail, do the tasks, tell the owner, and then read what could wait."""
        from kotonia.checklist import load  # these are slow to import, and an idle run needs none of them
        from kotonia.heartbeat import backlog, catch_up
        from kotonia.tasks.due import next_due, run_due

        db, home, model = self.db, self.home, self.model
        started, quiet, had_mail = _now(), QuietToken(), bool(mail_store.backlog(db))
        text, self.problems[home.checklist.name] = load.good_text(home)
        catch_up.take_on_accounts(db, self.config, started)
        lane = self._open_lane(text, quiet, had_mail=had_mail)
        config, checklist = lane.config, lane.judge.checklist

        self._judge(lane)
        self.errors += run_due(db, home, config, checklist, model, quiet, _now())
        if model.tokens:
            self.problems = {"model": None, "GPU": model.warning} | self.problems
        reads_on = bool(had_mail or self.intake.new or backlog.is_left_to_read(db)) and not self.problems.get("model")
        self._tell(config, following.senders_unread(db) if reads_on else ())

        if reads_on:
            backlog.after_the_pushes(db, config, lane.judge, model, _now())
        read_older = self._catch_up(lane)
        if model.tokens:
            load.read_again_if_new(text, home, config, db, model)
            outages.tell_of_safer_mode(db, model.notice, _now())
        if model.tokens or reads_on or read_older:
            outbox.deliver(db, config, _now())  # also whatever the fast lane was still gathering
        is_left = old_mail.state(db).active or (model.tokens and backlog.is_left_to_read(db))
        if not (self.errors or checklist.waiting or is_left):
            idle_check.begin(db, files, config, started, next_due(db, config, checklist, started))

    def _open_lane(self, text: str, quiet: QuietToken, *, had_mail: bool) -> "FastLane":
        """Read the checklist. From here on, the fast lane gets a turn between any two calls of the model."""
        from kotonia.checklist import load
        from kotonia.heartbeat.fast_lane import FastLane
        from kotonia.notify import edits
        from kotonia.triage.judge import Judge

        db, home, model = self.db, self.home, self.model
        checklist = load.read(text, home, self.config, db, tidy=True)
        if checklist.waiting or (checklist.unread and (had_mail or edits.is_edited(db, checklist))):
            known = checklist.applied_to(self.config)
            FastLane(db, known, Judge(model, home, known, checklist, db=db), self.intake, alerts_only=True).open(model)
            checklist = load.read(text, home, self.config, db, model, tidy=True, show=self.show)
        edits.queue(db, text, checklist, self.config, _now())
        config = checklist.applied_to(self.config)
        lane = FastLane(db, config, Judge(model, home, config, checklist, db=db, quiet=quiet), self.intake)
        lane.open(model)
        return lane

    def _judge(self, lane: "FastLane") -> None:
        """Give new mail its verdicts, and push. Without a model, the fast lane still takes all that comes."""
        from kotonia.heartbeat import backlog

        try:
            backlog.judge_pending(self.db, lane.judge, self.intake, lane)
        except KotoniaError as error:
            self.problems["model"] = f"{error} Mail waits until this is fixed."
            while self.intake.unfinished:
                lane.take_turn()
        outbox.deliver(self.db, lane.config, _now())  # alerts do not wait for the tasks
        if self.model.tokens and not self.problems.get("model"):  # so that a bill that was paid gets no reminder
            backlog.read_on(self.db, lane.config, lane.judge, self.model, _now())

    def _catch_up(self, lane: "FastLane") -> bool:
        """A slice of the older mail, behind all that is new. Returns whether there was one."""
        from kotonia.heartbeat import catch_up

        if not old_mail.state(self.db).active or self.problems.get("model") or mail_store.backlog(self.db):
            return False
        outbox.deliver(self.db, lane.config, _now())
        try:
            catch_up.Slice(self.db, lane.config, self.model, lane, self.show).run()
        except KotoniaError as error:  # on mail that came meanwhile; the next run tries it again
            self.errors.append(str(error))
        return True

    def _keep_calendar(self) -> None:
        """Last, so that it has all that this run has read."""
        problem = None
        if self.config.calendar_file:
            from kotonia.agenda import calendar  # slow to import
            from kotonia.agenda.items import Items

            try:
                calendar.keep(Items(self.db, self.config, _now()), self.config.calendar_file)
            except KotoniaError as error:
                self.errors.append(problem := str(error))
        outages.review(self.db, self.config, {"calendar": problem}, _now())

    def _tell(self, config: Config, unread: Collection[str] = ()) -> None:
        reminders.queue(self.db, config, _now(), unread)
        digest.queue(self.db, config, _now())
        problems = self.problems | self.intake.problems
        outages.review(self.db, config, problems, _now())  # a failure must never look like a quiet inbox
        self.errors += [*filter(None, problems.values()), *outbox.deliver(self.db, config, _now())]


def _now() -> datetime:
    return datetime.now(UTC)
