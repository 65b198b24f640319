"""When a task runs. Slots are wall-clock times, so a clock change cannot double or drop one."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import count, islice

from kotonia.text.dates.days import month_end
from kotonia.text.dates.words import MONTHS, WEEKDAYS

_HORIZON = 4 * 366  # days; far enough to find 29 February
LAST = -1


@dataclass(frozen=True)
class Schedule:
    """Each field that is set narrows the days."""

    times: tuple[time, ...]
    weekdays: tuple[int, ...] = ()  # Monday is 0
    days: tuple[int, ...] = ()  # of the month; one that a short month lacks falls on its last
    nth: tuple[int, ...] = ()  # of the month's days that fit `weekdays`: 1 is the first, LAST the last
    months: tuple[int, ...] = ()
    year: int | None = None
    every_days: int = 1
    every_weeks: int = 1

    def __str__(self) -> str:
        clock = ", ".join(f"{at:%H:%M}" for at in self.times)
        if len(self.times) > 4:
            clock = f"{len(self.times)} times from {self.times[0]:%H:%M} to {self.times[-1]:%H:%M}"
        names = "/".join(WEEKDAYS[day][:3] for day in self.weekdays)
        if places := self.nth or self.days:
            numbers = ", ".join("last" if place in (LAST, 31) else _ordinal(place) for place in places)
            months = "/".join(MONTHS[month - 1].title() for month in self.months) or "each month"
            return f"the {numbers} {names or 'day'} of {months}{f' {self.year}' if self.year else ''}, {clock}"
        if self.every_weeks > 1:
            return f"{names} every {self.every_weeks} weeks, {clock}"
        return f"every {names or ('day' if self.every_days == 1 else f'{self.every_days} days')}, {clock}"

    def next(self, after: datetime) -> datetime | None:
        """The first slot later than this wall-clock time."""
        return self._nearest(after.replace(tzinfo=None), 1)

    def latest(self, until: datetime) -> datetime | None:
        """The last slot that is not later than this wall-clock time."""
        return self._nearest(until.replace(tzinfo=None), -1)

    def _nearest(self, start: datetime, step: int) -> datetime | None:
        days = (start.date() + timedelta(offset) for offset in islice(count(0, step), _HORIZON))
        slots = (datetime.combine(day, at) for day in days if self._falls_on(day) for at in self.times[::step])
        return next((slot for slot in slots if (slot > start) == (step > 0)), None)

    def _falls_on(self, day: date) -> bool:
        if self.year not in (None, day.year) or (self.months and day.month not in self.months):
            return False
        if self.weekdays and day.weekday() not in self.weekdays:
            return False
        last = month_end(day).day
        if self.days and day.day not in {min(each, last) for each in self.days}:
            return False
        if self.nth:
            fitting = [n for n in range(1, last + 1) if day.replace(day=n).weekday() in self.weekdays]
            return fitting.index(day.day) + 1 in self.nth or (LAST in self.nth and day.day == fitting[-1])
        return day.toordinal() % self.every_days == 0 and (day.toordinal() - 1) // 7 % self.every_weeks == 0


def _ordinal(number: int) -> str:
    return f"{number}{'th' if number in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
