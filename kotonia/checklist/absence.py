"""Rules about what has not happened: a reply that is late, or mail that has not come."""

import re
from dataclasses import replace
from datetime import time

from kotonia.checklist.recurrence import EVENING, Unreadable, read_schedule
from kotonia.checklist.schedule import Schedule
from kotonia.checklist.selection import ELAPSED, Selection, narrowed
from kotonia.text.dates.names import FLAGS, MONTH, SMALL, WEEKDAY, length_of

_UNTIL = r"(?= (?:by|before) | (?:in|for|within) (?:\w+ ){1,3}(?:hour|day|week|month)s?$|$)"
# "no payslip has come", "I have not received a payslip", "the payslip has not arrived"
_ABSENT = re.compile(
    r"\bno (?P<none>.+?)(?: (?:has|have|is|are))?(?: (?:come|arrive|show|turn|been|receive|land)\w*(?: in| up"
    rf"| received)?)?{_UNTIL}"
    r"|\bI (?:have not|haven't|do not|don't) (?:receive|got|get|had|seen?|heard?)\w* "
    rf"(?P<object>.+?){_UNTIL}"
    r"|^(?P<subject>.+?) (?:(?:has|have|does|do|is|are)(?: not|n't) "
    r"(?:come|arrive|show|turn|been|here|written|e?mail)\w*(?: in| up| received| me)?|is missing)"
    rf"{_UNTIL}",
    FLAGS,
)
# e.g. が届かなければ
_ABSENT_JA = re.compile(
    r"[がも]?(?:(?:届か|来|こ|届いてい?|来てい?)な|[な無])(?:ければ|かったら?|い(?:場合|とき|時)?)$"
)
# 毎月25日までに, 金曜の正午になっても
_BY_JA = re.compile(
    rf"(?:毎[日週月朝]の?)?(?:{SMALL}日|月末|{WEEKDAY})?の?(?:(?:午[前後]|朝)?{SMALL}時半?|正午)?"
    r"(?<=[日末曜時半午])(?:までに|になっても)"
)
_HOURLY = Schedule(tuple(time(hour) for hour in range(24)))
# The "by" of "by 9", but not of "by 9 March"
_BY_HOUR = re.compile(r"^(?:by|before) (?=[0-9]{1,2}(?: |$))(?![0-9]+ " + MONTH + ")", FLAGS)
# "25", "noon", "Friday", 月末
_NAMES_A_TIME = re.compile(rf"[0-9一二三四五六七八九十]|noon|正午|end|末|{WEEKDAY}", FLAGS)
# The place before 25日, but not in 3月25日
_BEFORE_BARE_DAY = re.compile(r"(?<![年月0-9])(?=[0-9]+日)")


def read_elapsed(text: str) -> tuple[Schedule, Selection] | None:
    """As in "I have not replied in two days"."""
    selection = narrowed(text)
    return (_HOURLY, selection) if selection.state and selection.waited else None


def read_absence(text: str, schedule: Schedule | None) -> tuple[Schedule, Selection] | None:
    """As in "no payslip has come by the 25th", or "I have not heard from Mum in two weeks"."""
    if match := _ABSENT.search(text):
        topic, when = match["none"] or match["object"] or match["subject"], text[match.end() :].strip()
        topic = f"mail {topic}" if topic.startswith("from ") else topic
        # "No action is needed by me" names no deadline.
        expected = (
            match["object"] or match["subject"] or match.end("none") < match.end() or re.search("[0-9]|day|end", when)
        )
        deadline = re.fullmatch(r"(?:by|before) (.+)", when, FLAGS) if expected else None
        length = ELAPSED.fullmatch(when)
    elif match := _ABSENT_JA.search(text):
        rest = text[: match.start()]
        deadline = _BY_JA.search(rest)
        length = None if deadline else ELAPSED.search(rest)
        topic = rest.replace(found[0], "") if (found := deadline or length) else rest
    else:
        return None
    selection = narrowed(topic)
    if length:
        return schedule or _HOURLY, replace(selection, arrived=length_of(length))
    if deadline:
        return _deadline(deadline[0]), selection
    return (schedule, selection) if schedule else None


def _deadline(words: str) -> Schedule:
    words = _BY_HOUR.sub("at ", words)
    if not _NAMES_A_TIME.search(words):
        raise Unreadable
    return read_schedule(_BEFORE_BARE_DAY.sub("毎月", words, count=1), EVENING)
