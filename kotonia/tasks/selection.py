"""Tasks that select mail. Code narrows, the model judges each mail alone, and code writes the list."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property

from kotonia import progress
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.cards.trim import own_words
from kotonia.checklist import Task
from kotonia.checklist.selection import Period, Selection
from kotonia.home.config import Config
from kotonia.store import mail, old_mail, search, tasks, threads, verdicts
from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.store.search import Query
from kotonia.store.tasks import TaskState
from kotonia.store.verdicts import Verdict
from kotonia.text.dates import due_date
from kotonia.text.dates.periods import period_days
from kotonia.triage.judge import Judge
from kotonia.trust import Untrusted, line

LOOK_BACK = timedelta(days=30)  # for unanswered, unread and overdue mail, and for quiet mail with a due date
PER_RUN = 100  # mails that the model judges for one task before new mail gets its turn again
_LATE = timedelta(days=7)  # mail may be fetched this long after it arrived, and still count as new
_DAY = timedelta(days=1)


class Unfinished(Exception):
    """More mail is to be judged. The answers so far are stored, and the next run goes on."""


@dataclass(frozen=True)
class Found:
    stored: StoredMail
    verdict: Verdict
    due: date | None


@dataclass(frozen=True)
class Search:
    db: Db
    config: Config
    judge: Judge
    task: Task
    selection: Selection
    state: TaskState
    slot: datetime  # in the owner's zone, like `now`
    now: datetime

    def found(self) -> Iterator[Found]:
        judged, topic = 0, self.selection.topic
        for each in filter(self._passes, map(self._with_verdict, self._candidates())):
            answer = tasks.matched(self.db, each.stored.id, topic) if topic else True
            if answer is None:
                if (judged := judged + 1) > PER_RUN:
                    raise Unfinished
                answer = self.judge.matches(each.stored, topic)
                tasks.save_match(self.db, each.stored.id, topic, answer)
            if answer:
                yield each

    def start(self) -> datetime:
        """The earliest arrival that counts."""
        selection = self.selection
        if isinstance(selection.arrived, timedelta):
            return self.now - selection.arrived
        if selection.arrived:
            return datetime.combine(_days(selection.arrived, self.slot.date())[0], time(), self.now.tzinfo)
        if selection.state or selection.due:
            return self.now - LOOK_BACK - (selection.waited or timedelta())
        if self._only_new and self.state.ran:
            return self.state.ran - _LATE
        before = self.task.schedule.latest(self.slot - timedelta(minutes=1))
        previous = before.replace(tzinfo=self.now.tzinfo) if before else self.slot - LOOK_BACK
        if self.task.absence and self.slot - previous > 27 * _DAY and len(self.task.schedule.months) != 1:
            # Last month's payslip, if it came late, must not pass for this month's.
            return min(self.slot.replace(day=1, hour=0, minute=0), self.slot - 14 * _DAY)
        return previous

    @property
    def _only_new(self) -> bool:
        """With no period of its own, a list covers what has come since it last ran."""
        return not (self.task.absence or self.selection.arrived or self.selection.state or self.selection.due)

    def _candidates(self) -> Iterable[StoredMail]:
        db, state = self.db, self.selection.state
        if state == "unanswered":
            return self._items.unanswered(self.start())
        query = Query(since=self.start(), outgoing=state == "awaited", unread=True if state == "unread" else None)
        recent = (mail.get(db, each) for each in search.ids(db, query))
        if state == "awaited":
            asking = (stored for stored in recent if threads.awaits(db, stored.id) is not False)
            return (stored for stored in asking if not self._items.closed(stored))
        if self.selection.due and not self.selection.arrived:
            due = tasks.due_between(db, *map(str, _days(self.selection.due, self.now.date())))
            older = [mail.get(db, each) for each in due]
            return {stored.id: stored for stored in (*recent, *older)}.values()
        return recent

    def _with_verdict(self, stored: StoredMail) -> Found:
        progress.beat()
        verdict = verdicts.get(self.db, stored.id) or Verdict(False, 0)
        due = verdict.due or (verdict.card.due if verdict.card else None)
        if self.selection.due and not (due or verdict.card):
            written = stored.mail.written_on(self.config.zone)
            due = due_date(f"{stored.mail.subject.raw}\n\n{own_words(stored.mail).text.raw[:10_000]}", written)
        return Found(stored, verdict, due)

    def _passes(self, found: Found) -> bool:
        stored, selection = found.stored, self.selection
        is_known = self._only_new and (stored.id <= self.state.newest or old_mail.has(self.db, stored.id))
        if is_known or (selection.state == "unread" and stored.seen):
            return False
        if self.task.for_rule and (found.verdict.is_wanted or not found.verdict.card):
            return False
        if selection.waited and self.now - stored.arrived < selection.waited:
            return False
        arrived = stored.arrived.astimezone(self.now.tzinfo).date()
        if isinstance(selection.arrived, str) and arrived > _days(selection.arrived, self.slot.date())[1]:
            return False
        if selection.due and not self._is_due(found, selection.due):
            return False
        if not selection.applies(stored.mail, stored.account):
            return False
        # Forged mail earns no reminder, and cannot stand in for mail that is missing.
        return not ((self.task.absence or selection.waited or selection.due) and self._forged(found))

    @cached_property
    def _items(self) -> Items:
        return Items(self.db, self.config, self.now)

    def _forged(self, found: Found) -> bool:
        """A quiet verdict does not say."""
        return found.verdict.forged or self._items.senders.is_forged(found.stored)

    def _is_due(self, found: Found, period: Period) -> bool:
        first, last = _days(period, self.now.date())
        offer = found.stored.mail.bulk and not found.verdict.is_wanted and not self.selection.topic
        if offer or not (found.due and first <= found.due <= last):
            return False
        is_latest = self._items.head(found.stored.id) == found.stored.id
        return is_latest and self._items.closed(found.stored) not in ("done", "noise", "ended")


def listing(found: list[Found], lines: Lines) -> Untrusted:
    """By due date, then one from each sender in turn, so that a flood pushes nobody out of a short push."""
    turns: Counter[str] = Counter()
    first, later = list[str](), list[str]()
    for each in sorted(found, key=lambda each: (each.due or date.max, each.stored.arrived)):
        text = lines.mail(each.stored, each.due)
        if each.verdict.summary:
            text += f"\n  {line(each.verdict.summary, 200)}"
        turns[sender := each.stored.mail.sender.raw] += 1
        (later if turns[sender] > 3 else first).append(text)
    return Untrusted("\n".join(first + later))


def _days(period: Period, today: date) -> tuple[date, date]:
    """The first and last day of a period."""
    if isinstance(period, timedelta):
        return today, today + period
    if period == "overdue":
        return today - LOOK_BACK, today - _DAY
    return period_days(period, today)
