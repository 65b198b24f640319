"""Quiet times in any wording. The model writes the hours in the documented form, and the line must bear them out."""

from datetime import time
from itertools import product

from kotonia.checklist.answers import SURE, Answers, is_copied
from kotonia.checklist.clocks import Clock, clocks_in, in_digits
from kotonia.checklist.entries import Entry, to_reword
from kotonia.checklist.owner import Owner
from kotonia.checklist.phrasings import take_exception
from kotonia.checklist.recurrence import weekdays_in
from kotonia.checklist.schedule import weekday_names
from kotonia.checklist.scope import account_named, may_name_account
from kotonia.checklist.settings import quiet_time
from kotonia.text.dates import find_dates
from kotonia.text.dates.times import find_times, part_of_day
from kotonia.text.sentences import sentences

_BEYOND_DOUBT = 0.95  # that alerts are wanted only at night

Span = tuple[time, time]


def read_quiet(words: str, owner: Owner, answers: Answers) -> tuple[list[Entry], str]:
    """Also the words for what may still get through. No entry if it is about some mail, and not about a time."""
    words = in_digits(words)
    days, is_timed = weekdays_in(words), bool(find_times(words))
    doubt: list[Entry] = [to_reword("like_quiet")]
    if any(found.kind in ("full", "no year") for found in find_dates(words, owner.today)):
        return doubt if is_timed else [], ""  # a quiet time has no end date, and must not outlast the one meant
    if not (days or clocks_in(words) or part_of_day(words)):
        return [], ""
    form = answers.form("quiet", words)
    written, names_days = form.write("Hours"), form.write("Days")
    allowed, held = form.write("Allowed"), form.copy("Held", words)
    if not is_copied(allowed, words):  # it was reworded or translated, and a later sentence may hold it
        allowed = " ".join(sentences(words)[1:])
    head, tail = take_exception(words)
    if held == "all" or (tail and held not in head):
        held = ""
    account = account_named(held, owner, answers) if may_name_account(held, owner) else None
    if held and not account:
        return doubt if is_timed else [], ""
    hours = _hours(written, words, answers)
    when = weekday_names(days).en.replace("/", " ") if names_days else ""
    if hours is None or not (setting := quiet_time(f"{when} {hours}", account)):
        return doubt, ""
    return [setting], tail or (allowed if allowed != held else "")


def _hours(written: str, words: str, answers: Answers) -> str | None:
    """In the documented form, with the line's own times. Empty for whole days, and None in doubt."""
    start, _, end = (_time_in(each) for each in written.partition("-"))
    given = [at for at in (start, end) if at is not None]
    clocks = clocks_in(words)
    certain = [each for each in clocks if each.is_certain]
    unplaced = [at for at in given if not any(each.is_like(at) for each in certain)]
    clocks = [each for each in clocks if each.is_certain or any(map(each.is_like, unplaced))]
    if not clocks:
        is_whole_day = not written.strip("0:- ") and not part_of_day(words)  # "-00:00" is the whole day
        return "" if is_whole_day else None
    if len(clocks) == 1:
        return _one_end(clocks[0], start, end)
    if len(clocks) == 2 and (span := _span(clocks[0], clocks[1], given, words, answers)):
        return f"{span[0]:%H:%M}-{span[1]:%H:%M}"
    return None


def _one_end(clock: Clock, start: time | None, end: time | None) -> str | None:
    """The other end is the usual one, so this must be an end of the night."""
    is_certain = len(clock.times) == 1
    for at in clock.times:
        if _is_bedtime(at) and (is_certain or (start is not None and clock.is_like(start))):
            return f"{at:%H:%M}-"
        if _is_morning(at) and (is_certain or (end is not None and clock.is_like(end))):
            return f"-{at:%H:%M}"
    return None


def _span(first: Clock, second: Clock, given: list[time], words: str, answers: Answers) -> Span | None:
    """The two times bound either the silence or the alerts. To hold alerts by day takes two answers that agree."""
    written, turned = _as_written(first, second, given), _as_written(second, first, given)
    if turned and _is_night(turned):
        return turned
    between = answers.form("between", words).choose("Between")
    if written and _is_night(written):
        return written if between["alerts"] < _BEYOND_DOUBT else None
    if between["alerts"] >= SURE:  # the model tends to copy the times as they stand
        return (written[1], written[0]) if written and _is_night((written[1], written[0])) else None
    if night := _usual_night(first, second):
        return night
    is_waking_day = written and _is_morning(written[0]) and _usual_night(second, first)
    return written if between["silence"] >= SURE and not is_waking_day else None


def _as_written(start: Clock, end: Clock, given: list[time]) -> Span | None:
    """If the model wrote them in this order. Where the line tells the half of the day, that counts."""
    if len(given) == 2 and start.is_like(given[0]) and end.is_like(given[1]):
        return start.among(given[:1]) or start.times[0], end.among(given[1:]) or end.times[0]
    return None


def _usual_night(start: Clock, end: Clock) -> Span | None:
    """Where the line does not tell the half of the day, as in "10-7", only usual hours are taken for a night."""
    for span in product(start.times, end.times):
        if not time(2) <= span[0] < time(20) and time(5) < span[1] <= time(9):
            return span
    return None


def _is_night(span: Span) -> bool:
    return _is_bedtime(span[0]) and _is_morning(span[1])


def _is_bedtime(at: time) -> bool:
    return not time(3) <= at < time(16)


def _is_morning(at: time) -> bool:
    return time(3) < at <= time(13)


def _time_in(text: str) -> time | None:
    return next((found.times[0] for found in find_times(text)), None)
