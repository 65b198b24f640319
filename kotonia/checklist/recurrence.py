"""From the words of a schedule to its days and times."""

import re
from dataclasses import replace
from datetime import time, timedelta

from kotonia.checklist.schedule import LAST, Schedule
from kotonia.text.dates.names import (
    FLAGS,
    LENGTH,
    MONTH,
    SHORT_WEEKDAY,
    SMALL,
    WEEKDAY,
    length_of,
    month_of,
    weekday_of,
)
from kotonia.text.dates.times import find_times, part_of_day, with_minutes
from kotonia.text.numbers import blank, value_of
from kotonia.text.words import has

MORNING, EVENING = time(8), time(18)
SHORTEST = timedelta(minutes=15)
_SMALL_HOURS = time(6)  # nobody means these by a bare "at 3"

NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": LAST}
NTH |= {"最初": 1, "最終": LAST, "最後": LAST}
DAY = rf"(?:{WEEKDAY}|{SHORT_WEEKDAY})"
WORKING = r"(?:week|work|working|business) ?days?|平日|営業日"
_SPELLINGS = {  # each way to say it, and the one that is read
    r"(?<=:[0-9]{2} and )([0-9]{1,2})\b(?![:.]| ?[ap]\.?m)": r"\1:00",
    r"\b(?:every )?half(?: an)? hour": "every 30 minutes",
    r"\b(?:other (?=\w+day|week)|fortnight(?:ly)?)|隔週": " every 2 weeks ",
    r"\bother (?=day|morning|evening|night)|隔日": " every 2 days ",
    r"hourly|(?:every|each|an|per) hour|毎時": "every 1 hour",
    r"(?:every|each) minute\b": "every 1 minute",
    r"^each (?=[0-9])": "every ",
}
# A 日 or 月 that is no weekday, as in 毎日 and 月末
_NO_WEEKDAY = re.compile(f"毎[日月]|平日|営業日|月[末初]|(?:末|最[終後初]の?|{SMALL})日(?!曜)|曜日?")
# "3rd", but not "3rd week"
_DAY_OF_MONTH = re.compile(r"[0-9](?:st|nd|rd|th)(?! (?:day|week))")


class Unreadable(ValueError):
    """The item is meant as a task, but its schedule is not understood."""


def read_schedule(phrase: str, default: time = MORNING) -> Schedule:
    """`phrase` holds nothing but schedule words."""
    phrase = with_minutes(phrase)
    for form, spelling in _SPELLINGS.items():
        phrase = re.sub(form, spelling, phrase, flags=FLAGS)
    step, phrase = _take_step(phrase)
    times, phrase = _take_times(phrase, step, default)
    schedule = _on_days(Schedule(times), phrase)
    if step and step.days and step.days % 7 == 0:
        return replace(schedule, every_weeks=step.days // 7, weekdays=schedule.weekdays or (0,))
    return replace(schedule, every_days=step.days) if step and step.days else schedule


def by_day(times: tuple[time, ...], phrase: str) -> time:
    """Of 3:00 and 15:00, the one that is meant. Japanese is written by the 24-hour clock."""
    if part := part_of_day(phrase):
        return times[-1] if part.hour >= 12 else times[0]
    return times[-1] if phrase.isascii() and times[0] <= _SMALL_HOURS else times[0]


def _take_step(phrase: str) -> tuple[timedelta | None, str]:
    forms = (rf"(?<=every ){LENGTH}", rf"{LENGTH}(?:ごと|毎|おき)")
    if not (match := next(filter(None, (re.search(form, phrase, FLAGS) for form in forms)), None)):
        return None, phrase
    step = length_of(match)
    if has(match["unit"], "month", "月"):
        if (months := step.days // 30) not in (1, 3):
            raise Unreadable
        return None, phrase.replace(match[0], " quarter " if months == 3 else " month ")
    if step < SHORTEST or (step.days and step.seconds):
        raise Unreadable
    return step, blank(phrase, [match.span()])


def _take_times(phrase: str, step: timedelta | None, default: time) -> tuple[tuple[time, ...], str]:
    found = find_times(phrase)
    if len(found) > 1 and weekdays_in(phrase[found[0].end : found[-1].start]):
        raise Unreadable  # "Monday at 8 and Friday at 5" is two schedules
    times = [by_day(each.times, phrase) for each in found]
    for at in range(1, len(times)):  # in "at 8 and 6", the second is the evening
        times[at] = found[at].times[-1] if times[at] <= times[at - 1] else times[at]
    rest = blank(phrase, [(each.start, each.end) for each in found])
    if step and not step.days:
        if len(times) == 1 or len(times) > 2:
            raise Unreadable
        first, last = (at.hour * 60 + at.minute for at in times or (time(0), time(23, 59)))
        times = [time(*divmod(minute, 60)) for minute in range(first, last + 1, step.seconds // 60)]
        if not times:
            raise Unreadable
    elif not times:
        times = list(filter(None, map(part_of_day, re.split(r" and |と|(?<=朝)", phrase))))
    if has(phrase, "twice") and len(times) < 2 and len(_days_meant(rest)) < 2:
        if not has(phrase, "twice daily", "twice a day", "twice per day", "twice every day"):
            raise Unreadable
        times = [MORNING, EVENING]
    return tuple(sorted(set(times or [default]))), rest


def _on_days(schedule: Schedule, phrase: str) -> Schedule:
    year = re.search("20[0-9]{2}", phrase)
    months = [month_of(name) for name in re.findall(MONTH, phrase, FLAGS)]
    months += [int(value_of(number)) for number in re.findall(f"({SMALL})月(?!曜)", phrase)]
    phrase = re.sub(f"20[0-9]{{2}}年?|{SMALL}月(?!曜)", " ", phrase)
    if has(phrase, "quarter"):
        months = [3, 6, 9, 12] if has(phrase, "end", "last") else [1, 4, 7, 10]
    elif has(phrase, "year", "annual", "毎年") and not months:
        months = [12] if has(phrase, "end", "last") else [1]
    monthly = bool(months or has(phrase, "month", "毎月", "月末", "月初", "第", "最終", "最後", "最初"))
    weekdays = _days_meant(phrase)
    places = [int(value_of(number)) for number in re.findall(SMALL, phrase)]
    places += [place for word, place in NTH.items() if word in phrase.lower()]
    if re.search(r"\bend\b|(?<!週)末", phrase, FLAGS):
        if monthly:
            places.append(LAST)
        elif has(phrase, "week"):
            weekdays = weekdays or (4,)
        else:
            schedule = replace(schedule, times=(EVENING,))
    if any(not 0 < month <= 12 for month in months) or any(place == 0 or place > 31 for place in places):
        raise Unreadable
    schedule = replace(schedule, months=tuple(months), year=int(year[0]) if year else None, weekdays=weekdays)
    if weekdays and (places or monthly):
        if not monthly or max(places, default=1) > 5 * len(weekdays):
            raise Unreadable  # "every second Friday" is said of fortnights and of months
        return replace(schedule, nth=tuple(places or [1]))
    if places and not (monthly or _DAY_OF_MONTH.search(phrase)):
        raise Unreadable
    if places or monthly:
        return replace(schedule, days=tuple(sorted(31 if place == LAST else place for place in places or [1])))
    return replace(schedule, weekdays=weekdays or ((0,) if has(phrase, "week", "毎週") else ()))


def _days_meant(phrase: str) -> tuple[int, ...]:
    wanted, *excepted = re.split(r"\b(?:except|but|not)\b", phrase, maxsplit=1, flags=FLAGS)
    if excepted:
        if not (unwanted := _days_meant(re.sub(r"\bnot\b", "", excepted[0]))):
            raise Unreadable
        if not (left := tuple(day for day in weekdays_in(wanted) or range(7) if day not in unwanted)):
            raise Unreadable
        return left
    return weekdays_in(phrase)


def names_a_weekday(words: str) -> bool:
    """In any words. `weekdays_in` is for those of a schedule, and finds Friday in 入金."""
    return bool(re.search(f"{DAY}|{WORKING}|weekend|週末|土日", words, FLAGS))


def weekdays_in(phrase: str) -> tuple[int, ...]:
    """The days of the week that it names."""
    days = set(range(5)) if re.search(WORKING, phrase, FLAGS) else set()
    days |= {5, 6} if has(phrase, "weekend", "週末") else set()
    phrase = _NO_WEEKDAY.sub(" ", phrase)
    names = rf"{DAY}|[月火水木金土日]"
    days |= {weekday_of(name) for name in re.findall(names, phrase, FLAGS)}
    for first, last in re.findall(rf"({names}) ?(?:to|through|[-–~〜]|から) ?({names})", phrase, FLAGS):
        start = weekday_of(first)
        days |= {(start + n) % 7 for n in range((weekday_of(last) - start) % 7)}
    return tuple(sorted(days))
