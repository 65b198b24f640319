"""The times and periods in a request."""

import re
from datetime import date, datetime, timedelta

from kotonia.text.dates import find_dates, parse_when
from kotonia.text.dates.days import period_days

_NAMED = re.compile(
    r"\b(?:this|next|last) (?:week|month)\b|(?:再来|[今来先])[週月](?!の?\d|の?[月火水木金土日]曜)", re.I
)
_COUNTED = re.compile(
    r"(?:in )?(?:the )?(?P<way>last |past |next )?(?P<count>\d{1,3}) ?(?:days?|日間|(?P<weeks>weeks?|週間))", re.I
)
_SINCE = re.compile(r"\bsince |以降", re.I)
_TIME_WORD = (
    r"(?:on|at|in|by|next|this|the|an?|of|half|after|day|today|tonight|tomorrow|noon|midday|morning|afternoon"
    r"|evening|night|weekend|(?:minute|min|hour|day|week|month)s?|[ap]\.?m\.?|o'clock|one|two|three|four|five|six|ten"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|\d[\d:/.T-]*(?:st|nd|rd|th|[ap]m|[mhdw])?"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
_TIME = rf"{_TIME_WORD}(?:[ ,]+{_TIME_WORD}){{0,9}}\b"
_TIME_JA = (
    r"(?:(?:今日|今夜|今晩|明日|あした|明後日|[来今]週末?|来月|週末|[月火水木金土日]曜日?|朝|昼|夕方|夜|午[前後]"
    r"|[\d:]{1,5}(?:時間|週間|[月日時分])?半?後?)の?){1,8}"
)


def period(words: str, today: date, *, back: bool) -> tuple[date, date] | None:
    """The first and last day. With `back`, a weekday is the one that has been."""
    if named := _NAMED.search(words):
        return period_days(named[0], today)
    if counted := _COUNTED.search(words):
        span = timedelta(int(counted["count"]) * (7 if counted["weeks"] else 1))
        return (today - span, today) if back else (today, today + span)
    days = []
    for found in find_dates(words, today):
        day = found.days[0]
        days.append(day - timedelta(7) if back and found.kind == "weekday" and day > today else day)
    return (min(days), today if _SINCE.search(words) else max(days)) if days else None


def is_period(words: str, today: date) -> bool:
    """Whether the words name a period and nothing else."""
    words = _SINCE.sub("", words)
    whole = any(found.end - found.start == len(words) for found in find_dates(words, today))
    return whole or bool(_NAMED.fullmatch(words) or _COUNTED.fullmatch(words))


def split(words: str, now: datetime) -> dict[str, str] | None:
    """A reminder's time and text. The time is at the start or the end, so a date inside the text stays in the text."""
    words = " ".join(words.split()).rstrip(".!?")
    splits = (
        rf"(?P<when>{_TIME})(?P<what>.*)",
        rf"(?P<what>.*?) (?P<when>(?!(?:the|an?|of) ){_TIME})$",
        rf"(?P<what>.*?)(?P<when>{_TIME_JA})[に、]*(?P<more>.*)",
    )
    found = filter(None, (re.match(each, words, re.IGNORECASE) for each in splits))
    if not (match := next((match for match in found if parse_when(match["when"], now)), None)):
        return None
    what = match["what"] + match.groupdict().get("more", "")
    what = re.sub(r"(?i)^[ ,:]*(?:to|about|of|that)\b|(?:のことを|ことを|ように?|を|と|って)、?$", "", what)
    return {"when": match["when"], "words": what.strip(" ,:")}
