"""Tasks and reminders in any wording. The model writes the documented form, and the line must bear it out."""

import re
from dataclasses import replace
from datetime import time, timedelta

from kotonia.checklist.answers import HINT, LIKELY, SURE, Answers, Filling
from kotonia.checklist.clocks import clocks_in, has_clock, in_digits
from kotonia.checklist.entries import Entry, Flag, Task, dropped, to_reword
from kotonia.checklist.recurrence import DAY, MORNING, Unreadable, by_day, weekdays_in
from kotonia.checklist.schedule import Schedule
from kotonia.checklist.schedule_words import take_schedule
from kotonia.checklist.selection import Selection, State, narrowed
from kotonia.checklist.settings import reminder
from kotonia.checklist.wording import say
from kotonia.text.dates.names import FLAGS, LENGTH, length_of, weekday_of
from kotonia.text.dates.times import find_times, part_of_day
from kotonia.text.numbers import NUMBER, value_of
from kotonia.text.words import has

_STATES: dict[str, State] = {"owed": "unanswered", "unread": "unread"}
_MOST_TIMES = 4  # more come from an interval
_LAST = 31  # day of the month


def read_task(words: str, answers: Answers) -> list[Entry]:
    spelled = in_digits(words)
    form = answers.form("task", spelled)
    when, jobs = form.write("When"), form.choose("Job")
    if next(iter(jobs)) == "other":
        return [dropped(say("cannot"))]
    if not (schedule := _schedule(when, spelled)):
        return [to_reword("like_task")]
    return _with_job(Task(schedule=schedule, instruction=words), jobs, form, answers)


def checked_task(known: Task, words: str, answers: Answers) -> list[Entry]:
    """Code has read the schedule. Empty if the model finds no more in the instruction than code did."""
    form = answers.form("task", in_digits(words))
    form.write("When")
    jobs, wanted = form.choose("Job"), known.selection
    job = next(iter(jobs))
    chance = jobs["summary"] + jobs["list"] if job in ("summary", "list") else jobs[job]
    if chance < LIKELY or job == "search" or (wanted and wanted.conditions):
        return []
    if job == "other":
        return [] if wanted else [dropped(say("cannot"))]
    if wanted and (wanted.state == "awaited" or job == "list" or (job == "summary" and _only(words, jobs, answers))):
        return []
    if wanted and job in _STATES:  # it keeps its period, and a topic that code set apart
        topic = wanted.topic if wanted.state else ""
        return [replace(known, selection=replace(wanted, state=_STATES[job], topic=topic))]
    return _with_job(Task(schedule=known.schedule, instruction=words, urgent=known.urgent), jobs, form, answers)


def read_reminder(words: str, answers: Answers) -> list[Entry]:
    form = answers.form("before", words)
    length, what = form.write("Time"), form.write("Before")
    setting = reminder(length, event=answers.form("attend", what).choose("Sort")["event"] > LIKELY)
    if not setting or (lengths_in(words) and not lengths_in(words) & lengths_in(length)):
        return [to_reword("like_remind")]
    return [setting]


def has_lead_time(words: str) -> bool:
    """As in the documented "3 days before"."""
    return any(words[match.end() :].startswith((" before", "前")) for match in re.finditer(LENGTH, words, FLAGS))


def lengths_in(words: str) -> set[timedelta]:
    return {length_of(match) for match in re.finditer(LENGTH, words, FLAGS)}


def _with_job(task: Task, jobs: dict[str, float], form: Filling, answers: Answers) -> list[Entry]:
    words, job = task.instruction, next(iter(jobs))
    if job == "summary":
        only = _only(words, jobs, answers)
        return [replace(task, selection=narrowed(only)) if only else replace(task, brief=True)]
    if job in _STATES:
        return [replace(task, selection=Selection(state=_STATES[job]))]
    if job == "list":
        return [replace(task, selection=narrowed(form.write("What")))]
    if job == "missing":  # to mistake it would turn the line round, so it is asked alone
        missing = answers.form("missing", words).choose("Tell me if")["missing"]
        task = replace(task, selection=narrowed(form.write("What")), absence=missing >= LIKELY)
        return [task, Flag(reason=say("come_or_not"))] if HINT <= missing < SURE else [task]
    if jobs[job] < SURE and words.endswith("?"):  # the agent answers a question, whatever it is about
        return [task]
    what = form.copy("What", words)
    if job == "remind":
        return [replace(task, say=what or words)]
    return [replace(task, instruction=f"look up {what}" if what else words)]


def _only(words: str, jobs: dict[str, float], answers: Answers) -> str:
    """A summary of some mail is a list of it, though the model leans towards the word. This names that mail."""
    only = answers.form("only", words).copy("Only", words) if jobs["list"] >= HINT else ""
    return only if narrowed(only).topic and not has_clock(only) else ""


def _schedule(when: str, words: str) -> Schedule | None:
    """What the line leaves open is the documented default, whatever the model thought of."""
    try:
        rest, schedule = take_schedule(when)
    except Unreadable:
        return None
    if rest or not schedule or not (times := _times(schedule, when, words)):
        return None
    named = {weekday_of(day) for day in re.findall(DAY, words, FLAGS)}
    if len(schedule.weekdays) == 1 and (len(named) == 1 or not weekdays_in(words)):
        schedule = replace(schedule, weekdays=tuple(named) or (0,))
    if schedule.days == (_LAST,) and not has(words, "last", "end", "final", "31", "末", "最"):
        schedule = replace(schedule, days=(1,))
    return replace(schedule, times=times) if _has_days(words, named, schedule) else None


def _times(schedule: Schedule, when: str, words: str) -> tuple[time, ...]:
    """Every clock time of the line must be among them, and each must be in the line."""
    clocks = clocks_in(words)
    certain = [each for each in clocks if each.is_certain]
    if len(schedule.times) > _MOST_TIMES:
        return schedule.times
    if not find_times(when):  # its hour is the documented one for "morning" or the like
        if certain:
            return ()
        is_reworded = len(schedule.times) == 1 and part_of_day(when) and when.split()[-1] not in words.casefold()
        own = part_of_day(words)
        return (own,) if is_reworded and own else schedule.times
    times, is_open = [], len(schedule.times) == 1 and not part_of_day(words)
    for at in schedule.times:
        alike = [each for each in clocks if at in each.times] or [each for each in clocks if each.is_like(at)]
        for clock in alike[:1]:
            times.append(by_day(clock.times, words) if is_open or at not in clock.times else at)
    if not times and len(schedule.times) == 1 and not (certain or _numbers(words) - set(schedule.days)):
        return (part_of_day(words) or MORNING,)
    is_whole = len(times) == len(schedule.times) and all(each.among(times) is not None for each in certain)
    return tuple(sorted(times)) if is_whole else ()


def _has_days(words: str, named: set[int], schedule: Schedule) -> bool:
    is_monthly, is_weekly = bool(schedule.days or schedule.nth), 0 < len(schedule.weekdays) < 5
    if has(words, "weekly", "every week ", "each week ", "once a week", "毎週") and not schedule.weekdays:
        return False
    if has(words, "monthly", "every month", "each month", "once a month", "毎月") and not is_monthly:
        return False
    if is_monthly and not is_weekly and has(words, "week", "週") and not has(words, "month", "月"):
        return False
    the_others = (set(range(7)) - named, set(weekdays_in(words)) - named)  # "except Sunday", "weekdays, for Sunday"
    days_fit = named <= set(schedule.weekdays) or (len(schedule.weekdays) >= 5 and set(schedule.weekdays) in the_others)
    return days_fit and set(schedule.days) - {1, _LAST} <= _numbers(words)


def _numbers(words: str) -> set[int]:
    return {int(value_of(number)) for number in re.findall(NUMBER, words, FLAGS)}
