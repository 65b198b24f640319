"""When a task runs. Slots are wall-clock times, so a clock change cannot double or drop one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time

from dateutil.rrule import rrulestr

from kotonia.checklist.wording import say
from kotonia.text.dates.names import MONTHS, WEEKDAYS
from kotonia.text.wording import Words, listed

LAST = -1
COMMAS = (", ", "、")
_SHORTEST_MONTH = 28


@dataclass(frozen=True)
class Schedule:
    """Each field that is set narrows the days. `rrules` is the form that runs."""

    times: tuple[time, ...]
    weekdays: tuple[int, ...] = ()  # Monday is 0
    days: tuple[int, ...] = ()  # of the month; one that a short month lacks falls on its last
    nth: tuple[int, ...] = ()  # of the month's days that fit `weekdays`: 1 is the first, LAST the last
    months: tuple[int, ...] = ()
    year: int | None = None
    every_days: int = 1
    every_weeks: int = 1

    def __str__(self) -> str:
        return self.words.en

    @property
    def rrules(self) -> list[str]:
        """As RFC 5545 writes them. A slot of any one is a slot."""
        rules = []
        for days in self._day_rules():
            days += f";BYMONTH={_numbers(self.months)}" if self.months else ""
            days += f";UNTIL={self.year}1231T235959" if self.year else ""
            hours = defaultdict(list)
            for at in self.times:  # BYSETPOS counts times as well as days, so with it each time has its own rule
                hours[at.minute, at.hour if "BYSETPOS" in days else 0].append(at.hour)
            rules += [f"{days};BYHOUR={_numbers(each)};BYMINUTE={minute}" for (minute, _), each in hours.items()]
        return rules

    def next(self, after: datetime) -> datetime | None:
        """The first slot later than this wall-clock time."""
        after = after.replace(tzinfo=None)
        slots = (rrulestr(rule, dtstart=self._start(after)).after(after) for rule in self.rrules)
        return min(filter(None, slots), default=None)

    def latest(self, until: datetime) -> datetime | None:
        """The last slot that is not later than this wall-clock time."""
        until = until.replace(tzinfo=None)
        slots = (rrulestr(rule, dtstart=self._start(until)).before(until, inc=True) for rule in self.rrules)
        return max(filter(None, slots), default=None)

    @property
    def words(self) -> Words:
        times = [f"{at:%H:%M}" for at in self.times]
        clock = say("times", len(times), times[0], times[-1]) if len(times) > 4 else listed(times, COMMAS)
        names = weekday_names(self.weekdays)
        months = listed((Words(MONTHS[month - 1].title(), f"{month}月") for month in self.months), ("/", "・"))
        months = listed([months if self.months else say("each_month"), self.year], (" ", " "))
        if self.nth:
            return say("nth_weekday", _places(self.nth, "第{}", "最終"), names, months, clock)
        if self.days:
            return say("day_of_month", _places(self.days, "{}日", "末日"), months, clock)
        if self.every_weeks > 1:
            return say("every_weeks", names, self.every_weeks, clock)
        if self.weekdays:
            return say("weekly", names, clock)
        return say("every_days", self.every_days, clock) if self.every_days > 1 else say("daily", clock)

    def _day_rules(self) -> Iterator[str]:
        weekdays = ";BYDAY=" + ",".join(WEEKDAYS[day][:2].upper() for day in self.weekdays) if self.weekdays else ""
        if self.nth:
            yield f"FREQ=MONTHLY{weekdays};BYSETPOS={_numbers(self.nth)}"
        elif self.days:
            for day in self.days:
                late = f"{_numbers(range(_SHORTEST_MONTH, day + 1))};BYSETPOS=-1"
                yield f"FREQ=MONTHLY;BYMONTHDAY={late if day > _SHORTEST_MONTH else day}"
        elif self.every_weeks > 1:
            yield f"FREQ=WEEKLY;INTERVAL={self.every_weeks};WKST=MO{weekdays}"
        else:
            yield f"FREQ=DAILY;INTERVAL={self.every_days}{weekdays}"

    def _start(self, near: datetime) -> datetime:
        """A DTSTART before the last slot. Intervals count from year 1, so that they need no stored start."""
        if self.nth or self.days:
            return datetime.combine(date(self.year or near.year - 2, 1, 1), time())
        step = 7 * self.every_weeks if self.every_weeks > 1 else self.every_days
        first = 1 if self.every_weeks > 1 else 0  # day 1 was a Monday
        return datetime.fromordinal(first + (near.toordinal() // step - 8) * step)


def weekday_names(days: Iterable[int]) -> Words:
    return listed((Words(WEEKDAYS[day][:3], "月火水木金土日"[day]) for day in days), ("/", "・"))


def _numbers(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def _places(places: Iterable[int], japanese: str, last: str) -> Words:
    each = (Words("last", last) if n in (LAST, 31) else Words(_ordinal(n), japanese.format(n)) for n in places)
    return listed(each, COMMAS)


def _ordinal(number: int) -> str:
    return f"{number}{'th' if number in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
