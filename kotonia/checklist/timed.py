"""Tasks, quiet times and reminders in any wording.

The model gives the times in a documented form. Code reads that, and checks it against the line.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import time
from itertools import product

from kotonia.checklist.answers import LIKELY, Answers, Form, is_copied
from kotonia.checklist.entries import Entry, Task, dropped
from kotonia.checklist.owner import Owner
from kotonia.checklist.phrasings import take_exception
from kotonia.checklist.recurrence import DAY, MORNING, Unreadable, weekdays_in
from kotonia.checklist.schedule import Schedule, weekday_names
from kotonia.checklist.selection import Selection, State, narrowed
from kotonia.checklist.settings import quiet_time, reminder
from kotonia.checklist.timing import take_schedule
from kotonia.checklist.words import say
from kotonia.text.dates import find_dates
from kotonia.text.dates.times import find_times, part_of_day
from kotonia.text.dates.words import FLAGS, LENGTH, length_of, weekday_of
from kotonia.text.numbers import NUMBER, value_of
from kotonia.text.sentences import sentences
from kotonia.text.wording import Words
from kotonia.text.words import has

_SOME_MAIL = 0.15  # the chance of "list" that outweighs "summary"
_ASLEEP = time(3)
_STATES: dict[str, State] = {"owed": "unanswered", "unread": "unread"}
# 0520
_COMPACT_TIME = re.compile(r"\b([01][0-9]|2[0-3])([0-5][05])\b")


def task(words: str, answers: Answers) -> list[Entry]:
    form = answers.form("task", words)
    when = form.write("When")
    if (job := _job(form)[0]) == "other":
        return [dropped(say("cannot"))]
    try:
        rest, schedule = take_schedule(when)
    except Unreadable:
        return _doubtful(say("like_task"))
    if rest or not schedule:
        return _doubtful(say("like_task"))
    if not find_times(when):  # its hour is the documented one for "morning" or the like
        borne_out = not find_times(words)
    elif _numbers(words) - set(schedule.days) or find_times(words):
        borne_out = len(schedule.times) > 4 or _has_times(words, schedule.times)
    else:
        schedule, borne_out = replace(schedule, times=(part_of_day(words) or MORNING,)), len(schedule.times) == 1
    if len(schedule.weekdays) == 1 and not weekdays_in(words):
        schedule = replace(schedule, weekdays=(0,))  # a week starts on Monday, whatever day the model thought of
    if not (borne_out and _has_days(words, schedule)):
        return _doubtful(say("quoted", f"{when}, …"))
    return [_task_for(job, schedule, words, form)]


def checked_task(known: Task, words: str, answers: Answers) -> list[Entry]:
    """Code has read the schedule. Empty if the model finds no more in the instruction than code did."""
    form = answers.form("task", words)
    form.write("When")
    job, chance = _job(form)
    if chance < LIKELY or job == "search" or (known.selection and known.selection.conditions):
        return []
    if job == "other":
        return [] if known.selection else [dropped(say("cannot"))]
    if known.selection and (known.selection.state == "awaited" or (job == "list" and known.selection.state)):
        return []
    if known.selection and job in _STATES:  # it keeps its period, and a topic that code set apart
        topic = known.selection.topic if known.selection.state else ""
        return [replace(known, selection=replace(known.selection, state=_STATES[job], topic=topic))]
    if known.selection and job == "list":
        return []
    return [replace(_task_for(job, known.schedule, words, form), urgent=known.urgent)]


def _job(form: Form) -> tuple[str, float]:
    """A summary of some mail is a list of it, and the model leans towards the word."""
    jobs = form.choose("Job")
    if (job := next(iter(jobs))) == "summary" and jobs["list"] >= _SOME_MAIL:
        return "list", jobs["summary"] + jobs["list"]
    return job, jobs[job]


def _task_for(job: str, schedule: Schedule, words: str, form: Form) -> Task:
    found = Task(schedule=schedule, instruction=words)
    if job == "summary":
        return replace(found, brief=True)
    if job in _STATES:
        return replace(found, selection=Selection(state=_STATES[job]))
    if job in ("list", "missing"):
        return replace(found, selection=narrowed(form.write("What")), absence=job == "missing")
    what = form.copy("What", words)
    if job == "remind":
        return replace(found, say=what or words)
    return replace(found, instruction=f"look up {what}" if what else words)


def quiet(words: str, owner: Owner, answers: Answers) -> tuple[list[Entry], str]:
    """Also the words for what may still get through. No entry if it is about some mail, and not about a time."""
    written, days = _night_in(words), weekdays_in(words)
    dated = any(found.kind in ("full", "no year") for found in find_dates(words, owner.today))
    if not find_times(words) and (dated or not (days or _numbers(words) or part_of_day(words))):
        return [], ""
    if dated:
        return _doubtful(say("like_quiet")), ""  # a quiet time has no end date, and must not outlast the one meant
    form = answers.form("quiet", words)
    hours, named = form.write("Hours"), form.write("Days")
    allowed, held = form.write("Allowed"), form.copy("Held", words)
    if not is_copied(allowed, words):  # it was reworded or translated, and a later sentence may hold it
        allowed = " ".join(sentences(words)[1:])
    head, tail = take_exception(words)
    held = "" if held == "all" or (tail and held not in head) else held
    account = account_named(held, owner, answers) if may_name_account(held, owner) else None
    if held and not account:
        return _doubtful(say("like_quiet")) if find_times(words) else [], ""
    if not (find_times(words) or hours.strip("0:-")):  # "-00:00" is the whole day
        hours = ""
    elif len(one := find_times(hours)) == 1:
        at = one[0].times[0]
        hours = f"{at:%H:%M}-" if at.hour >= 12 else f"-{at:%H:%M}"
    setting = quiet_time(f"{weekday_names(days).en if named else ''} {written or hours}".replace("/", " "), account)
    if not (setting and setting.quiet):
        return _doubtful(say("like_quiet")), ""
    if (ends := setting.quiet.hours) and not written:
        given = [end for end in ends if f"{end:%H:%M}" in hours]
        if not (_is_night(*ends) and _has_times(words, given)):  # by day, it may be the hours for alerts
            return _doubtful(say("quoted", f"Quiet hours: {ends[0]:%H:%M}-{ends[1]:%H:%M}")), ""
    elif not ends and (find_times(words) or part_of_day(words)):
        return _doubtful(say("like_quiet")), ""
    return [setting], tail or (allowed if allowed != held else "")


def before(words: str, answers: Answers) -> list[Entry]:
    form = answers.form("before", words)
    length, what = form.write("Time"), form.write("Before")
    setting = reminder(length, event=answers.form("attend", what).choose("Attend")["Yes"] > LIKELY)
    written = {length_of(match) for match in re.finditer(LENGTH, words, FLAGS)}
    if not setting or (written and not written & {length_of(match) for match in re.finditer(LENGTH, length, FLAGS)}):
        return _doubtful(say("like_remind"))
    return [setting]


def has_clock(words: str) -> bool:
    return bool(find_times(words) or _compact_times(words))


def may_name_account(words: str, owner: Owner) -> bool:
    """An account's name is among them, or they are in another language than the names."""
    return bool(set(words.casefold().split()) & set(owner.accounts)) or not words.isascii()


def account_named(words: str, owner: Owner, answers: Answers) -> str | None:
    """The account that such words as "my work inbox" mean."""
    if named := [name for name in owner.accounts if re.search(rf"\b{re.escape(name)}\b", words, FLAGS)]:
        return named[0]
    if not owner.accounts:
        return None
    name = answers.form("account", f"Mailboxes: {', '.join(owner.accounts)}\nWords: {words}").write("Mailbox")
    return name.casefold() if name.casefold() in owner.accounts else None


def _doubtful(rewording: Words) -> list[Entry]:
    return [dropped(say("reword", rewording))]


def _night_in(words: str) -> str:
    """The two clock times of the line, if in that order they can span a night."""
    if len(found := find_times(words)) == 2:
        for start, end in product(found[0].times[::-1], found[1].times):
            if _is_night(start, end):
                return f"{start:%H:%M}-{end:%H:%M}"
    return ""


def _is_night(start: time, end: time) -> bool:
    return (start <= _ASLEEP or start.hour >= 16) and _ASLEEP <= end <= time(13)


def _has_days(words: str, schedule: Schedule) -> bool:
    named = {weekday_of(day) for day in re.findall(DAY, words, FLAGS)}
    days_fit = named <= set(schedule.weekdays) or (len(schedule.weekdays) >= 5 and named.isdisjoint(schedule.weekdays))
    if schedule.days and has(words, "week", "週") and not has(words, "month", "月"):
        return False
    return days_fit and set(schedule.days) - {1, 31} <= _numbers(words)


def _has_times(words: str, times: Iterable[time]) -> bool:
    """Every clock time of the line is among them, and each one's hour is in the line."""
    times, found = set(times), find_times(words)
    hours = {number % 12 for number in _numbers(words)} | {at.hour % 12 for each in found for at in each.times}
    written = all(at.hour % 12 in hours or at in _compact_times(words) for at in times)
    return written and all(times & set(each.times) for each in found)


def _compact_times(words: str) -> set[time]:
    """Four digits may be a time such as 0520, or a year or a sum. The model says which."""
    return {time(int(hour), int(minute)) for hour, minute in _COMPACT_TIME.findall(words)}


def _numbers(words: str) -> set[int]:
    return {int(value_of(number)) for number in [*re.findall("[0-9]{1,4}", words), *re.findall(NUMBER, words, FLAGS)]}
