"""The events of a mail that has no calendar. If it books anything at all, the model is asked about each of its days."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, time

from kotonia.cards.sheet import Day, Sheet
from kotonia.store.cards import Fact
from kotonia.text.dates import find_times
from kotonia.text.dates.times import FoundTime, zone_of

MOST = 16  # days of one part
_PLANS = 1.5  # the least log-odds that the mail books anything
_CHANGE = 2.0  # log-odds for that, if its card says that something is changed
_BEHIND = 4.0  # log-odds by which a day may be less likely than the likeliest
_CALLED_OFF, _EVENING = 1.0, 2.0


def days(sheet: Sheet, taken: Collection[date]) -> list[Day]:
    """Each coming day once. Beside a date, "Sunday" or "within 24 hours" is small print."""
    free = [each for each in sheet.coming if each.day not in taken]
    dates = [each for each in free if each.found.kind not in ("weekday", "relative")]
    first: dict[date, Day] = {}
    for each in dates or free:
        first.setdefault(each.day, each)
    return list(first.values())


def read(sheet: Sheet, found: list[Day]) -> Iterator[Fact]:
    if not found or (plans := sheet.odds("plans") + _CHANGE * (sheet.point.kind == "change")) <= 0:
        return
    if plans <= _PLANS and sheet.odds("fixed") <= _PLANS:  # a ticket confirms nothing in so many words
        return
    odds = sheet.odds_each("booked", [[each.words] for each in found])
    least = max(max(odds) - _BEHIND, -max(plans, _PLANS))
    booked = [day for day, each in zip(found, odds, strict=True) if each > least]
    off: list[Day] = []
    if max(odds) <= _CALLED_OFF:
        answers = zip(found, sheet.odds_each("called_off", [[each.words] for each in found]), strict=True)
        off = [day for day, each in answers if each > _CALLED_OFF]
    for number, day in enumerate(off or booked):
        start, quote = _start(sheet, day), sheet.sentence_at(day.found.start)
        if number and start.time() == time():  # the last day of a stay
            continue
        what = sheet.named("what_event", day.words, quote if len(off or booked) > 1 else sheet.mail.subject)
        yield Fact("event", what, quote, start=start, called_off=bool(off))


def _start(sheet: Sheet, day: Day) -> datetime:
    """In the owner's zone, and midnight if only the day is known. The model chooses only among the mail's times."""
    known = find_times(sheet.text)
    ends = [each.found.start for each in sheet.days if each.found.start > day.found.start and each.day != day.day]
    after = [each for each in known if day.found.end <= each.start < min(ends, default=len(sheet.text))]
    chosen: tuple[FoundTime, Sequence[time]] | None = (after[0], after[0].times) if after else None
    if len({each.times for each in known}) > 1 or (known and not after):
        said = {at for each in find_times(sheet.says("time", day.words, tokens=8))[:1] for at in each.times}
        named = ((each, [at for at in each.times if at in said]) for each in after or known)
        chosen = next((each for each in named if each[1]), chosen)
    if not chosen:
        return datetime.combine(day.day, time(), sheet.zone)
    written, times = chosen
    at = next((at for at in times if at.hour >= 7), times[0])  # of 3:30 and 15:30, the one at which people meet
    if at != times[-1] and sheet.odds("evening", sheet.text[written.start : written.end]) > _EVENING:
        at = times[-1]
    start = datetime.combine(day.day, at, sheet.zone)
    return start.replace(tzinfo=zone_of(sheet.text, written, sheet.zone, start.tzname())).astimezone(sheet.zone)
