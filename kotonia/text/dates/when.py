"""The moment that the owner means by "Friday", "in 2 hours" or 明日の朝."""

import re
from datetime import UTC, date, datetime, time, timedelta

from kotonia.text.dates.days import add_months, find_dates
from kotonia.text.dates.names import FLAGS, LENGTH, SHORT_WEEKDAY, WEEKDAYS, length_of, weekday_of
from kotonia.text.dates.periods import WEEK_OR_MONTH, WEEKEND, period_days
from kotonia.text.dates.times import find_times, part_of_day, with_minutes
from kotonia.text.folding import narrow
from kotonia.text.words import has

_MORNING = time(9)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
# e.g. in 3 days, 3日間 and 3日後. 20日 alone is a date.
_LATER = [re.compile(form, FLAGS) for form in (rf"(?:^(?:for )?|\bin ){LENGTH}(?<!日)", rf"{LENGTH}(?:後| from now)")]


def parse_when(text: str, now: datetime) -> datetime | None:
    """The first moment after `now` that the words can mean, in `now`'s zone. A day alone means 09:00."""
    text = _spelled_out(with_minutes(narrow(text).strip()))
    clock = _clock(text)
    if later := next(filter(None, (form.search(text) for form in _LATER)), None):
        length = length_of(later)
        if length < timedelta(days=1) or later["unit"].lower().startswith(("h", "時")):
            return (now.astimezone(UTC) + length).astimezone(now.tzinfo) if length else None
        days = _days(f"in {later[0].removeprefix('for ').removeprefix('in ')}", now.date())
        clock = clock or [now.time()]
    else:
        days = _days(text, now.date())
    if not days and clock:
        days = [now.date(), now.date() + timedelta(1)]
    moments = (datetime.combine(day, at, now.tzinfo) for day in days for at in clock or [_MORNING])
    return next((moment for moment in moments if moment > now), None)


def _spelled_out(text: str) -> str:
    if short := re.fullmatch(r"\+?([0-9]{1,4}) ?([mhdw])", text, FLAGS):
        return f"in {short[1]} {_UNITS[short[2].lower()]}"
    text = re.sub(f"^{SHORT_WEEKDAY}", lambda day: WEEKDAYS[weekday_of(day[0])], text, flags=FLAGS)
    return re.sub("(?<=[0-9])T(?=[0-9])", " ", text)


def _clock(text: str) -> list[time]:
    part = part_of_day(text)
    if not (found := find_times(text)):
        return [part] if part else []
    times = list(found[0].times)
    afternoon = part.hour >= 12 if part else times[0].hour < 7  # nobody means "at 3" in the night
    if afternoon:
        return times[-1:]
    return times[:1] if part else times


def _days(text: str, today: date) -> list[date]:
    if found := find_dates(text, today):
        days = sorted(found[0].days)
        return [add_months(day, 12) if day < today else day for day in days] if found[0].kind == "no year" else days
    if (named := WEEK_OR_MONTH.search(text)) and (first := period_days(named[0], today)[0]) > today:
        return [first]
    if has(text, *WEEKEND):
        return [today + timedelta((5 - today.weekday()) % 7 + week) for week in (0, 7)]
    return []
