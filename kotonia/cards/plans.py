"""The events of a mail that has no calendar. If it is about a booking, the model is asked about each of its days."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, time, timedelta

from kotonia.cards.section import Day, Section
from kotonia.store.cards import Fact
from kotonia.text.dates import find_times
from kotonia.text.dates.times import FoundTime, zone_of
from kotonia.text.sentences import is_asking

MOST = 16  # days of one part
_PLANS = 1.5  # the least log-odds that the mail books anything
_BEHIND = 4.0  # log-odds by which a day may be less likely than the likeliest
_BESIDE = -1.0  # the least log-odds of a day that is booked beside one that is called off
_IN_PASSING, _CALLED_OFF, _EVENING, _OLD = 0.5, 1.0, 2.0, 4.0
_NEAR = 25  # characters between a day and its time
_AFTERNOON = tuple(map(str, range(13, 24)))
_NIGHT = timedelta(hours=16)


def days(section: Section, taken: Collection[date]) -> list[Day]:
    """Each coming day once. Beside a date, "Sunday" or "within 24 hours" is small print."""
    free = [each for each in section.coming if each.day not in taken]
    dates = [each for each in free if each.found.kind not in ("weekday", "relative")]
    first: dict[date, Day] = {}
    for each in dates or free:
        first.setdefault(each.day, each)
    return list(first.values())


def read(section: Section, found: list[Day]) -> Iterator[Fact]:
    off, booked = _judged(section, found) if found and _is_about_plans(section) else ([], _in_passing(section, found))
    starts: list[datetime] = []
    for day in off + booked:
        start, quote = _start(section, day), section.sentence_at(day.found.start)
        if start.time() == time() and section.odds_of_change("plans") <= _PLANS:  # a ticket would give a time
            continue
        if day not in off:
            if starts and _is_an_end(section, day, start, starts):
                continue
            starts.append(start)
        what = section.named("what_event", day.words, quote if len(off + booked) > 1 else section.mail.subject)
        yield Fact("event", what, quote, start=start, called_off=day in off)


def _is_about_plans(section: Section) -> bool:
    """A ticket confirms nothing in so many words."""
    plans = section.odds_of_change("plans")
    return plans > _PLANS or (plans > 0 and section.odds("fixed") > _PLANS)


def _judged(section: Section, found: list[Day]) -> tuple[list[Day], list[Day]]:
    """The days that are called off, and those that are booked."""
    odds = dict(zip(found, section.odds_each("booked", [[each.words] for each in found]), strict=True))
    best, off = max(odds.values()), _called_off(section, odds)
    least = _BESIDE if off else max(best - _BEHIND, -max(section.odds_of_change("plans"), _PLANS))
    booked = [day for day in found if day not in off and odds[day] > least]
    return off, [day for day in booked if odds[day] == best or not _is_behind(section, day)]


def _is_behind(section: Section, day: Day) -> bool:
    """Whether it is the day of the booking, or the one from which a change has moved it."""
    if day.day == section.today:
        return True
    sentence = section.sentence_at(day.found.start).raw
    return section.point.kind == "change" and section.lead("old", day.words, sentence) > _OLD


def _in_passing(section: Section, found: list[Day]) -> list[Day]:
    """In a mail about something else, a later day must be stated with a time, and get a Yes of its own."""
    times = find_times(section.text)
    timed = [day for day in found if any(abs(each.start - day.found.end) < _NEAR for each in times)]
    stated = [day for day in timed if not is_asking(section.sentence_at(day.found.start).raw)]
    return [day for day in stated if day.day > section.today and section.odds("booked", day.words) > _IN_PASSING]


def _called_off(section: Section, booked: dict[Day, float]) -> list[Day]:
    """Of a mail that cancels one day and books another, the model leans to Yes for both."""
    if max(booked.values()) > _CALLED_OFF:
        return []
    answers = zip(booked, section.odds_each("called_off", [[each.words] for each in booked]), strict=True)
    leads = {day: each - booked[day] for day, each in answers if each > _CALLED_OFF}
    return [day for day, lead in leads.items() if lead > max(leads.values()) - _BEHIND]


def _is_an_end(section: Section, day: Day, start: datetime, starts: Sequence[datetime]) -> bool:
    """Whether it ends what was booked before: a stay, whose last day may have no time, or a night's journey."""
    if start.time() == time():
        return True
    if any(timedelta() < start - each < _NIGHT for each in starts) and section.odds("arrives", day.words) > 0:
        return True
    return start > starts[-1] and section.lead("stay") > 0


def _start(section: Section, day: Day) -> datetime:
    """In the owner's zone, and midnight if only the day is known. The model chooses only among the mail's times."""
    known = find_times(section.text)
    ends = [each.found.start for each in section.days if each.found.start > day.found.start and each.day != day.day]
    after = [each for each in known if day.found.end <= each.start < min(ends, default=len(section.text))]
    chosen: tuple[FoundTime, Sequence[time]] | None = (after[0], after[0].times) if after else None
    if len({each.times for each in known}) > 1 or (known and not after):
        said = {at for each in find_times(section.says("time", day.words, tokens=8))[:1] for at in each.times}
        named = ((each, [at for at in each.times if at in said]) for each in after or known)
        chosen = next((each for each in named if each[1]), chosen)
    if not chosen:
        return datetime.combine(day.day, time(), section.zone)
    written, times = chosen
    at = next((at for at in times if at.hour >= 7), times[0])  # of 3:30 and 15:30, the one at which people meet
    has_24_hours = any(section.text.startswith(_AFTERNOON, each.start) for each in known)
    if (
        at != times[-1]
        and not has_24_hours
        and section.odds("evening", section.text[written.start : written.end]) > _EVENING
    ):
        at = times[-1]
    start = datetime.combine(day.day, at, section.zone)
    return start.replace(tzinfo=zone_of(section.text, written, section.zone, start.tzname())).astimezone(section.zone)
