"""The names of months, weekdays and lengths of time, as patterns to search with IGNORECASE."""

import re
from datetime import timedelta

from kotonia.text.numbers import END, NUMBER, START, value_of

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
FLAGS = re.IGNORECASE | re.ASCII

MONTH = (
    rf"{START}(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    rf"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?){END}"
)
WEEKDAY = rf"(?:{START}(?:mon|tues|wednes|thurs|fri|satur|sun)days?{END}|[月火水木金土日]曜日?)"
SHORT_WEEKDAY = rf"{START}(?:mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun){END}"
SMALL = "(?:(?<![0-9])[0-9]{1,2}|[一二三四五六七八九十]{1,3})"
_NTH = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINALS = {word: number for number, word in enumerate(_NTH.split(), 1)} | {"thirtieth": 30}
ORDINAL = rf"{START}(?:(?:twenty|thirty)[- ])?(?:{'|'.join(_ORDINALS)}){END}"

_HOURS = {"min": 1 / 60, "分": 1 / 60, "h": 1, "時間": 1, "d": 24, "日": 24, "w": 168, "週": 168}
_HOURS |= {"fortnight": 336, "month": 720, "月": 720}
LENGTH = (
    rf"(?P<count>{NUMBER}|{START}(?:half an|a couple of|an?)(?= ))\)?[ -]?"
    r"(?P<working>(?:business|working) |営業)?(?:calendar )?"
    rf"(?P<unit>(?:min(?:ute)?|hour|hr|day|week|fortnight|month)s?{END}|時間|[日週分]間?|[かヶヵカケ]月)"
)


def day_of(words: str) -> int:
    """The day of the month that is 21, 二十一 or "twenty-first"."""
    *tens, last = words.lower().replace("-", " ").split()
    return int(value_of("".join(tens)) + _ORDINALS[last] if last in _ORDINALS else value_of(words))


def month_of(name: str) -> int:
    return MONTHS.index(name[:3].lower()) + 1


def weekday_of(name: str) -> int:
    """Monday is 0."""
    if name.isascii():
        return [day[:3] for day in WEEKDAYS].index(name[:3].title())
    return "月火水木金土日".index(name[0])


def length_of(match: re.Match[str]) -> timedelta:
    """The length that `LENGTH` matched, up to a century. A month is 30 days."""
    count = {"half an": 0.5, "a couple of": 2}.get(match["count"].lower()) or float(value_of(match["count"]))
    unit = match["unit"].lower().lstrip("かヶヵカケ")
    hours = next(hours for name, hours in _HOURS.items() if unit.startswith(name))
    return timedelta(hours=min(count * hours, 876_000))
