"""The time and the text of a reminder in a documented sentence."""

import re
from datetime import datetime

from kotonia.text.dates import parse_when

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
# The "to" of "to call Ada", and the ように of 払うように
_JOINING_WORDS = re.compile(r"(?i)^[ ,:]*(?:to|about|of|that)\b|(?:のことを|ことを|ように?|を|と|って)、?$")


def split(words: str, now: datetime) -> tuple[str, str] | None:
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
    what = _JOINING_WORDS.sub("", what)
    return match["when"], what.strip(" ,:")
