"""Quiet times and reminders, as HEARTBEAT.md sets them."""

import math
import re
from datetime import time, timedelta

from kotonia.checklist.conditions import take_conditions
from kotonia.checklist.entries import Setting
from kotonia.checklist.phrasings import TABLE, blank_in
from kotonia.checklist.recurrence import DAY, WORKING, weekdays_in
from kotonia.home.config.notify import DAYS, MOST_DAYS_BEFORE, QuietTime
from kotonia.text.dates import find_times
from kotonia.text.dates.names import FLAGS, LENGTH, length_of

NIGHT = time(22), time(7)  # for an end that the owner leaves out

_CLOCK = "[0-9]{1,2}:[0-9]{2}"
# "weekends", "22:00-07:00", "Mon and Fri 18:00-"
_QUIET = re.compile(
    rf"(?P<days>(?:(?:{DAY}|{WORKING}|weekends?|and)[ ,-]*)*)(?:(?P<start>{_CLOCK})? ?[-–~〜] ?(?P<end>{_CLOCK})?)?",
    FLAGS,
)


def read_setting(words: str) -> Setting | None:
    """The documented forms."""
    if when := blank_in(TABLE["quiet_hours"], words):
        when, conditions, problems = take_conditions(when)
        if not problems and len(conditions.accounts) == len(conditions.all) <= 1:
            return quiet_time(when, next(iter(conditions.accounts), None))
    if length := blank_in(TABLE["before_due"], words):
        return reminder(length, event=False)
    if length := blank_in(TABLE["before_event"], words):
        return reminder(length, event=True)
    return None


def quiet_time(when: str, account: str | None) -> Setting | None:
    if not (match := _QUIET.fullmatch(when.strip())):
        return None
    days, hours = tuple(DAYS[day] for day in weekdays_in(match["days"])), None
    if match["start"] or match["end"]:
        ends = [find_times(match[end] or f"{usual:%H:%M}") for end, usual in zip(("start", "end"), NIGHT, strict=True)]
        if not all(ends) or ends[0][0].times[0] == ends[1][0].times[0]:
            return None
        hours = ends[0][0].times[0], ends[1][0].times[0]
    if not hours and len(days) in (0, len(DAYS)):
        return None
    return Setting(quiet=QuietTime(hours=hours, days=days, account=account))


def reminder(words: str, *, event: bool) -> Setting | None:
    """A due date has no time of day, so its reminder counts in whole days."""
    if not (match := re.fullmatch(LENGTH, words, FLAGS)):
        return None
    if not timedelta(minutes=1) <= (length := length_of(match)) <= timedelta(MOST_DAYS_BEFORE):
        return None
    if event:
        return Setting(minutes_before_event=round(length / timedelta(minutes=1)))
    return Setting(days_before_due=math.ceil(length / timedelta(days=1)))
