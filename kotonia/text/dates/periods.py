"""Periods such as "this week", 先月 or "the last 3 days", as their first and last day. A week starts on Monday."""

import re
from datetime import date, timedelta

from kotonia.text.dates.days import add_months, find_dates, month_end
from kotonia.text.dates.names import FLAGS, MONTH, month_of
from kotonia.text.folding import narrow
from kotonia.text.numbers import NUMBER, value_of
from kotonia.text.words import has

# Each period's name, with its wordings.
PERIODS = {
    "yesterday": "yesterday|昨日|前日",
    "today": "today|the day(?='s)|今日|本日",
    "tomorrow": "tomorrow|明日",
    "last week": "last week|先週",
    "next week": "next week|来週",
    "this week": "this week|the week(?='s)|今週",
    "last month": "last month|先月",
    "next month": "next month|来月",
    "this month": "this month|the month(?='s)|今月",
}
WEEKEND = ("weekend", "週末")
_STEPS = {"yesterday": -1, "today": 0, "tomorrow": 1, "last": -1, "this": 0, "next": 1}
# "next week" or 再来月, but not the 来週 of 来週の金曜
WEEK_OR_MONTH = re.compile(
    r"\b(?:this|next|last) (?:week|month)\b|(?:再来|[今来先])[週月](?!の?\d|の?[月火水木金土日]曜)", FLAGS
)
# "in the last 3 days", 2週間
_COUNTED = re.compile(
    rf"(?:in )?(?:the )?(?:last |past |next |coming )?(?P<count>{NUMBER}) ?(?:days?|日間|(?P<weeks>weeks?|週間))", FLAGS
)
_WHOLE_MONTH = re.compile(rf"(?!may (?:i|be|we)\b){MONTH}|(?<![0-9])(?P<number>1[0-2]|[1-9])月", FLAGS)  # e.g. 12月
_SINCE = re.compile(r"\bsince |以降", FLAGS)  # e.g. since Monday
_UNTIL = re.compile(r"\b(?:by|until|till?|through|before|now and|up to) |まで", FLAGS)  # e.g. by the 20th


def period_name(words: str) -> str:
    """The name of the period that the words are."""
    return next(name for name, wordings in PERIODS.items() if re.match(wordings, f"{words}'s", FLAGS))


def period_days(words: str, today: date) -> tuple[date, date]:
    """Of one of `PERIODS`, or of a match of `WEEK_OR_MONTH`."""
    which, _, unit = period_name(words.removeprefix("再")).partition(" ")
    step = 2 if words.startswith("再") else _STEPS[which]
    if unit == "week":
        monday = today + timedelta(7 * step - today.weekday())
        return monday, monday + timedelta(6)
    if unit == "month":
        first = add_months(today.replace(day=1), step)
        return first, month_end(first)
    return today + timedelta(step), today + timedelta(step)


def find_period(words: str, today: date, *, back: bool) -> tuple[date, date] | None:
    """With `back`, a weekday or "the 2nd" is the one that has been, and a length of time ends today."""
    if named := WEEK_OR_MONTH.search(words):
        first, last = period_days(named[0], today)
        first = min(first, today) if _UNTIL.search(words) and not back else first
        return first, today if _SINCE.search(words) and first <= today else last
    if counted := _COUNTED.search(words):
        span = timedelta(min(int(value_of(counted["count"])), 3650) * (7 if counted["weeks"] else 1))
        return (today - span, today) if back else (today, today + span)
    if has(words, *WEEKEND) and not find_dates(words, today):
        saturday = today + timedelta(5 - today.weekday() - 7 * (back and today.weekday() < 5))
        return saturday, today if _SINCE.search(words) else saturday + timedelta(1)
    days = []
    for found in find_dates(words, today):
        day = found.days[0]
        before = {"weekday": day - timedelta(7), "day only": add_months(day, -1), "no year": add_months(day, -12)}
        days.append(before.get(found.kind, day) if back and day > today else day)
    if not days and (month := _WHOLE_MONTH.search(narrow(words))):
        first = today.replace(month=int(month["number"] or month_of(month[0])), day=1)
        first = add_months(first, -12 * (first > today) if back else 12 * (month_end(first) < today))
        days = [first, month_end(first)]
    if len(days) == 1 and not back and days[0] > today and _UNTIL.search(words):
        days.append(today)
    return (min(days), today if _SINCE.search(words) else max(days)) if days else None


def is_period(words: str, today: date) -> bool:
    """Whether the words name a period and nothing else."""
    words = _SINCE.sub("", words)
    whole = any(found.end - found.start == len(words) for found in find_dates(words, today))
    return whole or bool(WEEK_OR_MONTH.fullmatch(words) or _COUNTED.fullmatch(words))
