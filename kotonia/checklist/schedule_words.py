"""Finding the words of a schedule at either end of an item, in English or Japanese."""

import re

from kotonia.checklist.phrasings import EDGES
from kotonia.checklist.recurrence import DAY, NTH, WORKING, Unreadable, read_schedule
from kotonia.checklist.schedule import Schedule
from kotonia.text.dates.names import FLAGS, MONTH, SMALL
from kotonia.text.dates.times import part_of_day
from kotonia.text.words import has

# What a task's instruction starts with.
VERB = (
    r"(?:list|summari[sz]e|sum up|recap|round up|check|search|look|research|find|fetch|verify|review"
    r"|compile|collect|gather|give|send|show|remind|count|read|see|scan|go through|draft|write|make"
    r"|prepare|get|report|compare)\b"
)
_ASKS = rf"(?:please )?(?:{VERB}|(?:tell|let|notify|alert|warn|ping|if|what|which|who|I)\b)"

# A schedule is a run of these words, joined by glue, that says somewhere that it repeats.
_WORD = (
    r"(?:every|each|other|everyday|once|twice|(?:dai|week|month|hour|night|year|annual|quarter|fortnight)ly"
    r"|(?:day|week|month|year|quarter|fortnight|hour|minute|min|weekend|morning|afternoon|evening|night)s?"
    rf"|{WORKING}|{DAY}|{MONTH}|{'|'.join(NTH)}|start|beginning|end"
    r"|noon|midday|midnight|lunch(?:time)?|o'clock|half|two|three|four|six|twelve"
    r"|[0-9]{1,4}(?:st|nd|rd|th|(?:[:.][0-9]{2})? ?(?:[ap]m|[ap]\.m\.)?))(?![\w']|:[0-9])"
)
_GLUE = r"(?:(?:at|on|in|of|the|an?|and|to|through|from|between|except|but|not|around|per)\b|[,&/–-])"
_RUN = re.compile(rf"(?:{_GLUE} ?)*{_WORD}(?: ?(?:{_GLUE} ?)*{_WORD})*", FLAGS)  # e.g. every Monday at 8
# e.g. weekly
_REPEATS = re.compile(
    r"\b(?:every|each|everyday|\w{3,}ly|once|twice|\w+days|weekends|mornings|evenings|nights|of the month"
    r"|month[- ]end)\b"
    rf"|^at .*(?:[0-9]|noon|midnight)|^on .*{MONTH}|{DAY} ?(?:to|through|and|[–-]) ?{DAY}",
    FLAGS,
)
_WORD_JA = (
    rf"(?:毎[朝晩夜夕日週月年時]|隔[週日]|月?(?:末日?|初め?)|週末|平日|土日|営業日|最[終後初]日?|第{SMALL}"
    r"|午[前後]|正午|朝|昼|夕方|深?夜|晩"
    rf"|{SMALL}(?:時間|週間|[かヶカ]月|[日分])(?:ごと|毎|おき)|[0-9]{{4}}年|{SMALL}(?:[月日分]|時半?"
    rf"|:[0-9]{{2}})|[月火水木金土日]曜日?"
    r"|[月火水木金土日](?=[月火水木金土日・、,と~〜のに 0-9]))"
)
# e.g. 毎週月曜の8時
_RUN_JA = re.compile(
    rf"{_WORD_JA}(?:(?:[ のと・~〜]|から|まで|[、,](?=[月火水木金土日][曜・、,]"
    rf"|[^、]{{0,4}}[0-9][時:]))*{_WORD_JA})*(?:まで)?"
)
_REPEATS_JA = re.compile("毎|隔|ごと|おき|平日|週末|土日|曜|月末|月初|年")  # e.g. 毎週

# What follows 毎月 in 毎月届く or 毎月の請求
_DESCRIBES_MAIL_JA = re.compile("(?:に|には|は)?(?:届|来|送られ|発行|支払|払)|の|が|分")
# What follows 毎月 in 毎月の給料日に、
_UNKNOWN_TIME_JA = re.compile("の[^、]{1,8}[には]、")
# "Send me a summary every day at 8"
_SCHEDULE_LAST = re.compile(rf"(?P<what>{VERB}.*?),? (?P<when>every .+)", FLAGS)
# ", list the mail"
_INSTRUCTION_FOLLOWS = re.compile(rf"(?: ?[,:;–—-])? {_ASKS}| ?[,:;–—]| -|\.?$", FLAGS)


def take_schedule(text: str) -> tuple[str, Schedule | None]:
    """The instruction, and the schedule if there is one. "Every invoice" and 毎月の請求 are no schedules."""
    if (run := _RUN_JA.match(text)) and _REPEATS_JA.search(run[0]):
        rest = text[run.end() :]
        if run[0].endswith("まで") and not has(run[0], "から", "~", "〜"):  # a deadline
            return text, None
        if _DESCRIBES_MAIL_JA.match(rest):
            if _UNKNOWN_TIME_JA.match(rest):
                raise Unreadable
            return text, None
        if rest.startswith(tuple("には、, ")) or part_of_day(run[0]):
            return rest.removeprefix("に").removeprefix("は").strip(EDGES), read_schedule(run[0])
    if (run := _RUN.match(text)) and _REPEATS.search(run[0]):
        rest = text[run.end() :]
        if _INSTRUCTION_FOLLOWS.match(rest):
            return rest.strip(EDGES), read_schedule(run[0])
    if (match := _SCHEDULE_LAST.fullmatch(text)) and _RUN.fullmatch(match["when"]):
        return match["what"], read_schedule(match["when"])
    return text, None


def has_schedule(text: str, *, alone: bool = False) -> bool:
    """With `alone`, it must have nothing else."""
    try:
        rest, schedule = take_schedule(text)
    except Unreadable:
        return not alone
    return bool(schedule) and not (alone and rest)
