"""Scheduled tasks: each slot runs once, and only a result that has changed is reported."""

import hashlib
import sqlite3
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from kotonia import progress
from kotonia.agenda import brief, catching_up, steps
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.agent.wording import say
from kotonia.checklist import Checklist, Task
from kotonia.errors import KotoniaError, ModelError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.model.protocol import Model
from kotonia.store import alerts, approvals, tasks
from kotonia.store.db import Db, next_id, transaction
from kotonia.store.items import Step, of_mail
from kotonia.store.tasks import TaskState
from kotonia.tasks.selection import Search, Unfinished, listing
from kotonia.text.wording import Words
from kotonia.triage.judge import Judge
from kotonia.trust import QuietToken, Untrusted

ATTEMPTS = 3  # for one slot
KNOWN = 5000  # findings remembered for one task
_WRONG_CLOCK = timedelta(days=2)  # more than any change of time zone


@dataclass(frozen=True)
class Outcome:
    report: Untrusted | None  # None if there is nothing to tell
    result: tuple[str, ...] = ()  # what the report rests on; the same again is not reported


def run_due(
    db: Db, home: Home, config: Config, checklist: Checklist, model: Model, quiet: QuietToken, now: datetime
) -> list[str]:
    """Run each task that has an unserved slot or a new approval. Returns the errors of those that fail."""
    judge = Judge(model, home, config, checklist, db=db)
    runner = _Runner(db, home, config, model, judge, quiet, now.astimezone(config.zone))
    states = tasks.states(db)
    waiting = {entry.text for entry in checklist.entries if entry.unread}  # it may be a task again once it is read
    tasks.forget(db, states.keys() - {task.text for task in checklist.tasks} - waiting)
    granted = approvals.granted_tasks(db, now) if checklist.tasks else set()
    wall = runner.now.replace(tzinfo=None)
    errors = []
    for task in checklist.tasks:
        state = states.get(task.text)
        if not state or state.slot > wall + _WRONG_CLOCK:
            state = replace(state, slot=wall) if state else TaskState(wall)
            tasks.save(db, task.text, state)
        slot = max(task.schedule.latest(wall) or state.slot, state.slot)
        due = slot > state.slot or state.owed or task.text in granted
        if due and (error := runner.attempt(task, state, slot)):
            errors.append(f'Task "{task.text}": {error}')
    return errors


def next_due(db: Db, config: Config, checklist: Checklist, now: datetime) -> datetime | None:
    """The next slot of any task."""
    states, wall = tasks.states(db), now.astimezone(config.zone).replace(tzinfo=None)
    slots = (task.schedule.next(max(wall, states.get(task.text, TaskState(wall)).slot)) for task in checklist.tasks)
    moments = (slot.replace(tzinfo=config.zone).astimezone(UTC) for slot in slots if slot)
    return min((moment for moment in moments if moment > now), default=None)


@dataclass(frozen=True)
class _Runner:
    db: Db
    home: Home
    config: Config
    model: Model
    judge: Judge
    quiet: QuietToken
    now: datetime  # in the owner's zone

    def attempt(self, task: Task, state: TaskState, slot: datetime) -> str | None:
        """Counted before the work, so that a task that kills the process cannot do so for ever."""
        given_up = replace(state, slot=slot, owed=False, attempts=0)
        if state.attempts >= ATTEMPTS:
            return self._failed(task, given_up, f"It stopped {ATTEMPTS} runs before they could finish.")
        counted = replace(state, owed=True, attempts=state.attempts + 1)
        tasks.save(self.db, task.text, counted)
        try:
            outcome = self._run(task, state, slot)
        except Unfinished:
            tasks.save(self.db, task.text, replace(counted, attempts=0))
            return None
        except ModelError as error:  # no fault of the task's: it waits for the model
            return self._failed(task, replace(state, owed=True), str(error))
        except sqlite3.Error:
            raise
        except Exception as error:  # only our own messages are known to hold no mail text
            cause = str(error) if isinstance(error, KotoniaError) else f"Internal {type(error).__name__}."
            return self._failed(task, given_up if counted.attempts >= ATTEMPTS else counted, cause)
        self._finish(task, state, slot, outcome)
        progress.beat()
        return None

    def _failed(self, task: Task, state: TaskState, error: str) -> str:
        """The owner hears of a failure once, and again only after the task has worked."""
        with transaction(self.db):
            if not state.failing:
                title = self._say("task_failed")
                self._alert(task, title, Untrusted(f"{task.text}\n{error}\nIt will be tried again."))
            tasks.save(self.db, task.text, replace(state, failing=True))
        return error

    def _finish(self, task: Task, state: TaskState, slot: datetime, outcome: Outcome) -> None:
        findings = (key for key in outcome.result if outcome.report and not key.isdigit())
        known = tuple(dict.fromkeys([*state.known, *findings]))[-KNOWN:] if not task.selection else ()
        with transaction(self.db):
            if outcome.report and (not outcome.result or set(outcome.result) != set(state.result)):
                text = self.quiet.remove(outcome.report).raw
                if (task.brief or task.selection) and (note := catching_up.note(self.db)):
                    text += f"\n{note.to(self.config.language)}"
                self._alert(task, task.say or task.text, Untrusted(text))
            if task.once_each:  # this was the second mention of each request
                for item in (item for mail_id in outcome.result for item in of_mail(self.db, int(mail_id))):
                    steps.take(self.db, item.id, Step("reminded", "kotonia", self.now, reason="request"))
            done = TaskState(slot, self.now, tasks.newest_mail(self.db), result=outcome.result, known=known)
            tasks.save(self.db, task.text, done)

    def _alert(self, task: Task, title: str, body: Untrusted) -> None:
        key = f"task:{next_id(self.db)}"
        alerts.add(self.db, "task", key, Untrusted(title), body, urgent=task.urgent, now=self.now)

    def _run(self, task: Task, state: TaskState, slot: datetime) -> Outcome:
        if task.say:
            return Outcome(Untrusted(task.text))
        items = Items(self.db, self.config, self.now)
        if task.brief:
            state_now = brief.gather(items, state.ran or self.now - timedelta(days=1))
            return Outcome(Untrusted("\n".join(brief.written(Lines(items), state_now))))
        if task.scorecard:
            from kotonia.review import report  # too heavy for the daemon

            text = report.since(Lines(items), state.ran or self.now - timedelta(days=7))
            return Outcome(Untrusted("\n".join(text)) if text else None)
        if not task.selection:
            return self._turn(task, state)
        local_slot = slot.replace(tzinfo=self.now.tzinfo)
        search = Search(self.db, self.config, self.judge, task, task.selection, state, local_slot, self.now)
        if task.absence:
            return self._absence(search)
        found = list(search.found())
        told = state.result if task.once_each else ()
        new = [each for each in found if str(each.stored.id) not in told]
        return Outcome(listing(new, Lines(items)) if new else None, tuple(str(each.stored.id) for each in found))

    def _absence(self, search: Search) -> Outcome:
        start, first = search.start(), tasks.first_arrival(self.db)
        blind = first is None or first > start
        # "Nothing for two weeks" is one silence, however long it lasts. Each missed deadline is news.
        rolling = isinstance(search.selection.arrived, timedelta)
        if (blind and rolling) or next(search.found(), None):
            return Outcome(None)
        text = self._say("absent", Words(f"{start:%a %d %b %H:%M}", f"{start:%m/%d %H:%M}"))
        if blind:
            text += self._say("not_that_far")
        return Outcome(Untrusted(text), ("absent",) if rolling else ())

    def _turn(self, task: Task, state: TaskState) -> Outcome:
        from kotonia.agent.context import Context  # these are too heavy for the daemon
        from kotonia.agent.run import language_of
        from kotonia.tasks.turn import unattended_turn

        setting = self.db, self.home, self.config, self.model, self.now, self.quiet
        ctx = Context(*setting, language_of(self.config, task.instruction), task=task.text, known=set(state.known))
        turn = unattended_turn(ctx, task.instruction)
        if turn.silent:
            return Outcome(None, state.result)
        if not turn.text:
            return Outcome(Untrusted(self._say("no_words")))
        return Outcome(turn.text, turn.evidence or (hashlib.sha256(turn.text.raw.encode()).hexdigest(),))

    def _say(self, form: str, *values: object) -> str:
        return say(form, *values).to(self.config.language)
