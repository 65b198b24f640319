"""Times of day."""

import re
from dataclasses import dataclass
from datetime import time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from kotonia.text.dates.names import FLAGS, SMALL
from kotonia.text.folding import narrow
from kotonia.text.numbers import END, START, value_of
from kotonia.text.words import has

_HALF = rf"[ap](?:m{END}|\.m{END}\.?)"
# e.g. 3:30 pm
_TIME = re.compile(
    rf"(?:(?P<part>午前|午後|朝|昼|夕方|深夜|夜|晩)の? ?)?(?:"
    rf"(?P<hour>{SMALL})(?:時(?!間)(?:(?P<thirty>半)|(?P<minute_ja>{SMALL})分)?"
    rf"|(?::|\.(?=[0-9]{{2}} ?{_HALF}))(?P<minute>[0-9]{{2}})(?::[0-9]{{2}})?(?![0-9])"
    rf"|(?= ?{_HALF})| o'clock)(?: ?(?P<half>{_HALF}))?"
    rf"|(?P<noon>{START}(?:12 )?(?:noon|midday){END}|正午)|{START}midnight{END})",
    FLAGS,
)
_HOURS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_SPOKEN_MINUTES = {"half past": 30, "half": 30, "quarter past": 15, "quarter after": 15, "quarter to": -15}
# e.g. half past one
_SPOKEN = re.compile(
    rf"{START}(?P<part>{'|'.join(_SPOKEN_MINUTES)}) (?P<hour>1[0-2]|[1-9]|{_HOURS}){END}"
    rf"(?![0-9:])(?: ?(?P<half>{_HALF}))?",
    FLAGS,
)
# e.g. at 8
_BARE = re.compile(rf"{START}at ([0-9]{{1,2}})(?:[.h]([0-9]{{2}}))?(?![0-9:]|\.[0-9]|[a-z]| ?{_HALF}| o'clock)", FLAGS)
_ZONES = {  # writers say EST all year, so a name means its place
    "America/New_York": "E[SD]?T|Eastern",
    "America/Chicago": "C[SD]?T|Central(?! European)",
    "America/Denver": "M[SD]?T|Mountain",
    "America/Los_Angeles": "P[SD]?T|Pacific",
    "Europe/London": "BST|UK time",
    "Europe/Paris": "CES?T|Central European",
    "Asia/Tokyo": "JST|Japan time|日本時間",
    "Australia/Sydney": "AE[SD]T",
    "UTC": "UTC|GMT",
}
# e.g. -2:30 pm (GMT+9), or New York time; in brackets it may stand a few words later.
# A long name needs "Time" or the end of its clause, since Central Park is no zone.
_ZONE_AFTER = re.compile(
    r"(?: ?(?:[-–~〜]|to) ?[0-9:]{1,5}(?: ?[AaPp]\.?[Mm]\.?)?)?(?:(?: [a-z]+){1,3}(?= \())?,? ?\(?"
    rf"(?:(?P<name>{'|'.join(_ZONES.values())})|(?P<city>[A-Z][a-z]+(?: [A-Z][a-z]+)?)(?= time))"
    r"(?:(?<=UTC|GMT) ?(?P<hours>[-+](?:1[0-4]|0?[0-9]))(?::?(?P<minutes>[0-5][0-9]))?(?![0-9]))?"
    rf"{END}(?!(?<=[a-z]) (?![Tt]ime|Standard|Daylight)[A-Z])"
)
_REGIONS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
_PARTS = {
    8: ("morning", "朝"),
    12: ("lunch", "昼"),
    15: ("afternoon", "午後"),
    18: ("evening", "夕"),
    21: ("night", "夜", "晩"),
}


@dataclass(frozen=True)
class FoundTime:
    times: tuple[time, ...]  # 3:30 alone may be 15:30 too
    start: int
    end: int


def find_times(text: str) -> list[FoundTime]:
    text = narrow(text)
    found = [_spoken(match) for match in _SPOKEN.finditer(text)]
    spoken = {each.end for each in found}
    for match in _TIME.finditer(text):
        hour = 12 if match["noon"] else int(value_of(match["hour"] or "0"))
        minute = 30 if match["thirty"] else int(value_of(match["minute"] or match["minute_ja"] or "0"))
        if hour <= 24 and minute < 60 and match.end() not in spoken:
            hours = _hours(hour, (match["half"] or match["part"] or "").lower(), match["hour"] or "0")
            found.append(FoundTime(tuple(time(hour % 24, minute) for hour in hours), *match.span()))
    return sorted(found, key=lambda each: each.start)


def zone_of(text: str, found: FoundTime, own: tzinfo, own_name: str | None) -> tzinfo:
    """The zone that the text names after a time, else the reader's. CST is China's if that is what they call theirs."""
    named = _ZONE_AFTER.match(text, found.end)
    if named and named["city"]:
        return ZoneInfo(_cities()[named["city"]]) if named["city"] in _cities() else own
    if named and named["hours"]:
        offset = timedelta(hours=abs(int(named["hours"])), minutes=int(named["minutes"] or 0))
        return timezone(-offset if named["hours"].startswith("-") else offset)
    if not named or named["name"] == own_name:
        return own
    return ZoneInfo(next(zone for zone, names in _ZONES.items() if re.fullmatch(names, named["name"])))


@cache
def _cities() -> dict[str, str]:
    """Those after which the time zone database names a zone. A country's zones, like US/Central, are no cities."""
    zones = [zone for zone in sorted(available_timezones()) if zone.partition("/")[0] in _REGIONS]
    return {zone.rpartition("/")[2].replace("_", " "): zone for zone in zones}


def with_minutes(text: str) -> str:
    """Respell "at 8" as "at 8:00". `find_times` alone leaves it, as it may be a house number."""
    return _BARE.sub(lambda match: f"at {match[1]}:{match[2] or '00'}", text)


def part_of_day(text: str) -> time | None:
    """The hour that stands for "morning", "tonight" or 夕方."""
    return next((time(hour) for hour, words in _PARTS.items() if has(text, *words)), None)


def _spoken(match: re.Match[str]) -> FoundTime:
    minutes = _SPOKEN_MINUTES[match["part"].lower()]
    hours = _hours(int(value_of(match["hour"].lower())), (match["half"] or "").lower(), match["hour"])
    return FoundTime(tuple(time(*divmod((hour * 60 + minutes) % 1440, 60)) for hour in hours), *match.span())


def _hours(hour: int, half: str, written: str) -> tuple[int, ...]:
    if hour > 12:
        return (hour,)
    if half.startswith(("a", "午前", "朝")) or (half in ("深夜", "夜", "晩") and hour % 12 < 4):
        return (hour % 12,)
    if half and not (half == "昼" and hour > 9):
        return (hour % 12 + 12,)
    return (hour,) if written.startswith("0") or hour == 12 else (hour, hour + 12)
