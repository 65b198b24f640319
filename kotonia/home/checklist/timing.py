"""Finding a schedule in plain English or Japanese, and reading it."""

import re
from dataclasses import replace
from datetime import time, timedelta

from kotonia.home.checklist.wording import EDGES
from kotonia.home.schedule import LAST, Schedule
from kotonia.text.dates.times import find_times, part_of_day, with_minutes
from kotonia.text.dates.words import (
    FLAGS,
    LENGTH,
    MONTH,
    SHORT_WEEKDAY,
    SMALL,
    WEEKDAY,
    length_of,
    month_of,
    weekday_of,
)
from kotonia.text.numbers import blank, value_of

MORNING = time(8)
SHORTEST = timedelta(minutes=15)

VERB = (
    r"(?:list|summari[sz]e|sum up|recap|round up|check|search|look|research|find|fetch|verify|review|compile"
    r"|collect"
    r"|gather|give|send|show|remind|count|read|see|scan|go through|draft|write|make|prepare|get|report"
    r"|compare)\b"
)
_ASKS = rf"(?:please )?(?:{VERB}|(?:tell|let|notify|alert|warn|ping|if|what|which|who|I)\b)"
_NTH = {
    "first": 1,
    "second": 2,
    "third": 3,
    "fourth": 4,
    "fifth": 5,
    "last": LAST,
    "最終": LAST,
    "最後": LAST,
    "最初": 1,
}
_DAY = rf"(?:{WEEKDAY}|{SHORT_WEEKDAY})"
_WORKING = r"(?:week|work|working|business) ?days?|平日|営業日"
_WORD = (
    r"(?:every|each|other|everyday|daily|weekly|monthly|hourly|nightly|yearly|annually|quarterly|fortnightly"
    r"|once|twice"
    rf"|{_WORKING}|(?:day|week|month|year|quarter|fortnight|hour|minute|min|weekend|morning|afternoon"
    r"|evening|night)s?"
    rf"|{_DAY}|{MONTH}|{'|'.join(_NTH)}|start|beginning|end|noon|midday|midnight|lunch(?:time)?|o'clock|half"
    r"|two|three|four|six|twelve|[0-9]{1,4}(?:st|nd|rd|th|(?:[:.][0-9]{2})? ?(?:[ap]m|[ap]\.m\.)?))"
    r"(?![\w']|:[0-9])"
)
_GLUE = r"(?:(?:at|on|in|of|the|an?|and|to|through|from|between|except|but|not|around|per)\b|[,&/–-])"
_RUN = re.compile(rf"(?:{_GLUE} ?)*{_WORD}(?: ?(?:{_GLUE} ?)*{_WORD})*", FLAGS)
_REPEATS = re.compile(
    r"\b(?:every|each|everyday|\w{3,}ly|once|twice|\w+days|weekends|mornings|evenings|nights|of the month"
    r"|month[- ]end)\b"
    rf"|^at .*(?:[0-9]|noon|midnight)|^on .*{MONTH}|{_DAY} ?(?:to|through|and|[–-]) ?{_DAY}",
    FLAGS,
)
_WORD_JA = (
    rf"(?:毎[朝晩夜夕日週月年時]|隔[週日]|月?(?:末日?|初め?)|週末|平日|土日|営業日|最[終後初]日?|第{SMALL}"
    r"|午[前後]|正午|朝|昼|夕方|深?夜|晩"
    rf"|{SMALL}(?:時間|週間|[かヶカ]月|[日分])(?:ごと|毎|おき)|[0-9]{{4}}年|{SMALL}(?:[月日分]|時半?"
    rf"|:[0-9]{{2}})|[月火水木金土日]曜日?"
    r"|[月火水木金土日](?=[月火水木金土日・、,と~〜のに 0-9]))"
)
_RUN_JA = re.compile(
    rf"{_WORD_JA}(?:(?:[ のと・~〜]|から|まで|[、,](?=[月火水木金土日][曜・、,]"
    rf"|[^、]{{0,4}}[0-9][時:]))*{_WORD_JA})*(?:まで)?"
)
_REPEATS_JA = re.compile("毎|隔|ごと|おき|平日|週末|土日|曜|月末|月初|年")
_VERB_JA = re.compile("まとめ|一覧|リスト|調べ|確認し|チェックし|要約|検索|探し|リマインド")


class Unreadable(ValueError):
    """The item is meant as a task, but its schedule is not understood."""


def take_schedule(text: str) -> tuple[str, Schedule | None]:
    """The instruction, and the schedule if there is one. "Every invoice" and 毎月の請求 are no schedules."""
    if (run := _RUN_JA.match(text)) and _REPEATS_JA.search(run[0]):
        rest = text[run.end() :]
        if run[0].endswith("まで") and not re.search("から|[~〜]", run[0]):  # a deadline
            return text, None
        if re.match("(?:に|には|は)?(?:届|来|送られ|発行|支払|払)|の|が|分", rest):
            if re.match("の[^、]{1,8}[には]、", rest):
                raise Unreadable
            return text, None
        if re.match("[には、, ]", rest) or _VERB_JA.search(rest) or part_of_day(run[0]):
            return re.sub("^(?:には|に|は)?", "", rest).strip(EDGES), read_schedule(run[0])
    if (run := _RUN.match(text)) and _REPEATS.search(run[0]):
        rest = text[run.end() :]
        if re.match(rf"(?: ?[,:;–—-])? {_ASKS}| ?[,:;–—]| -|\.?$", rest, FLAGS):
            return rest.strip(EDGES), read_schedule(run[0])
    if _looks_scheduled(text):
        raise Unreadable
    return _later_schedule(text)


def _looks_scheduled(text: str) -> bool:
    if re.match(r"(?:every|each) ?time\b", text, FLAGS):
        return False
    opening = (
        r"(?:every|each|once|twice|(?:on )?\w+days|daily|weekly|monthly|on|at|tomorrow|today|tonight|next"
        r"|sometimes|occasionally)\b"
    )
    return bool(
        re.match(
            rf"{opening}(?:[^,]|, (?=[0-9])){{0,50}}, (?:please )?(?:{VERB}|(?:do|say|run|ask|tell me"
            r"|let me know) \w)",
            text,
            FLAGS,
        )
        or re.match(
            rf"(?:every|each) (?:{_DAY}|day|morning|evening|week|month) (?:at|after|before|around)\b",
            text,
            FLAGS,
        )
        or (
            re.match("(?:毎[^の、]|[^、]{1,8}(?:ごと|おき|たび)に?、|ときどき|時々|たまに|定期的に)", text)
            and _VERB_JA.search(text)
        )
    )


def _later_schedule(text: str) -> tuple[str, Schedule | None]:
    """As in "List unanswered mail every Monday", but not "Tell me about bills that I pay every month"."""
    if not re.match(rf"(?:please )?(?:{VERB}|tell me|let me know)", text, FLAGS):
        return text, None
    for start in re.finditer(
        r"(?<= )(?:every|each|on|at|daily|weekly|monthly|hourly|once|twice)\b", text, FLAGS
    ):
        run = _RUN.match(text, start.start())
        if (
            not run
            or not _REPEATS.search(run[0])
            or re.fullmatch(rf"every|each|once|twice|on .*{MONTH}.*", run[0], FLAGS)
        ):
            continue
        head, tail = text[: run.start()], text[run.end() :]
        if re.match(r"(?:please )?(?:tell me|let me know) (?:about|of|if|when)\b", head, FLAGS):
            is_schedule = not tail.strip(EDGES) and not re.search(
                r"\b(?:that|which|who|if|when|I)\b", head, FLAGS
            )
            is_schedule = is_schedule and bool(re.search(r"\b(?:every|each)\b", run[0], FLAGS))
        else:
            is_schedule = bool(
                re.match(
                    rf"\.?$|[,:]| (?:to|for|about|of|whether|that|and|an?|the|my) | {_ASKS}", tail, FLAGS
                )
            )
        if is_schedule:
            return f"{head.rstrip(' ,')} {tail.lstrip(EDGES)}".strip(EDGES), read_schedule(run[0])
    return text, None


def read_schedule(phrase: str, default: time = MORNING) -> Schedule:
    """`phrase` holds nothing but schedule words."""
    phrase = re.sub(r"(?<=:[0-9]{2} and )([0-9]{1,2})\b(?![:.]| ?[ap]\.?m)", r"\1:00", with_minutes(phrase))
    phrase = re.sub(r"\b(?:every )?half(?: an)? hour", "every 30 minutes", phrase, flags=FLAGS)
    phrase = re.sub(
        r"\b(?:other (?=\w+day|week)|fortnight(?:ly)?)|隔週", " every 2 weeks ", phrase, flags=FLAGS
    )
    phrase = re.sub(r"\bother (?=day|morning|evening|night)|隔日", " every 2 days ", phrase, flags=FLAGS)
    phrase = re.sub(r"hourly|(?:every|each|an|per) hour|毎時", "every 1 hour", phrase, flags=FLAGS)
    phrase = re.sub(
        r"^(?:every )?([0-9]+|two|three) ?(?=(?:weeks|days|hours|minutes)\b)", r"every \1 ", phrase
    )
    step, phrase = _take_step(re.sub(r"(?:every|each) minute\b", "every 1 minute", phrase, flags=FLAGS))
    times, phrase = _take_times(phrase, step, default)
    schedule = _on_days(Schedule(times), phrase)
    if step and step.days % 7 == 0 < step.days:
        schedule = replace(schedule, every_weeks=step.days // 7, weekdays=schedule.weekdays or (0,))
    elif step and step.days:
        schedule = replace(schedule, every_days=step.days)
    return schedule


def _take_step(phrase: str) -> tuple[timedelta | None, str]:
    forms = (rf"(?<=every ){LENGTH}", rf"{LENGTH}(?:ごと|毎|おき)")
    if not (match := next(filter(None, (re.search(form, phrase, FLAGS) for form in forms)), None)):
        return None, phrase
    step = length_of(match)
    if re.search("month|月", match["unit"], FLAGS):
        if (months := step.days // 30) not in (1, 3):
            raise Unreadable
        return None, phrase.replace(match[0], " quarter " if months == 3 else " month ")
    if step < SHORTEST or (step.days and step.seconds):
        raise Unreadable
    return step, blank(phrase, [match.span()])


def _take_times(phrase: str, step: timedelta | None, default: time) -> tuple[tuple[time, ...], str]:
    found = find_times(phrase)
    if len(found) > 1 and _weekdays(phrase[found[0].end : found[-1].start]):
        raise Unreadable  # "Monday at 8 and Friday at 5" is two schedules
    part = part_of_day(phrase)
    evening = part is not None and part.hour >= 12
    times = [each.times[-1] if evening else each.times[0] for each in found]
    for at in range(1, len(times)):  # in "at 8 and 6", the second is the evening
        times[at] = found[at].times[-1] if times[at] <= times[at - 1] else times[at]
    rest = blank(phrase, [(each.start, each.end) for each in found])
    if step and not step.days:
        if len(times) == 1 or len(times) > 2:
            raise Unreadable
        first, last = (at.hour * 60 + at.minute for at in times or (time(0), time(23, 59)))
        times = [time(*divmod(minute, 60)) for minute in range(first, last + 1, step.seconds // 60)]
        if not times:
            raise Unreadable
    elif not times:
        times = list(filter(None, map(part_of_day, re.split(r" and |と|(?<=朝)", phrase))))
    if re.search(r"\btwice\b", phrase, FLAGS) and len(times) < 2 and len(_weekdays(rest)) < 2:
        if not re.search("twice (?:daily|(?:a|per|every) day)", phrase, FLAGS):
            raise Unreadable
        times = [MORNING, time(18)]
    return tuple(sorted(set(times or [default]))), rest


def _on_days(schedule: Schedule, phrase: str) -> Schedule:
    year = re.search("20[0-9]{2}", phrase)
    months = [month_of(name) for name in re.findall(MONTH, phrase, FLAGS)]
    months += [int(value_of(number)) for number in re.findall(f"({SMALL})月(?!曜)", phrase)]
    phrase = re.sub(f"20[0-9]{{2}}年?|{SMALL}月(?!曜)", " ", phrase)
    if re.search("quarter", phrase, FLAGS):
        months = [3, 6, 9, 12] if re.search("end|last", phrase, FLAGS) else [1, 4, 7, 10]
    elif re.search("year|annual|毎年", phrase, FLAGS) and not months:
        months = [12] if re.search("end|last", phrase, FLAGS) else [1]
    monthly = bool(months or re.search("month|毎月|月[末初]|第|最[終後初]", phrase, FLAGS))
    weekdays = _weekdays(phrase)
    places = [int(value_of(number)) for number in re.findall(SMALL, phrase)]
    places += [place for word, place in _NTH.items() if word in phrase.lower()]
    if re.search(r"\bend\b|(?<!週)末", phrase, FLAGS):
        if monthly:
            places.append(LAST)
        elif re.search("week", phrase, FLAGS):
            weekdays = weekdays or (4,)
        else:
            schedule = replace(schedule, times=(time(18),))
    if any(not 0 < month <= 12 for month in months) or any(place == 0 or place > 31 for place in places):
        raise Unreadable
    schedule = replace(schedule, months=tuple(months), year=int(year[0]) if year else None, weekdays=weekdays)
    if weekdays and (places or monthly):
        if not monthly or max(places, default=1) > 5 * len(weekdays):
            raise Unreadable  # "every second Friday" is said of fortnights and of months
        return replace(schedule, nth=tuple(places or [1]))
    if places and not (monthly or re.search(r"[0-9](?:st|nd|rd|th)(?! (?:day|week))", phrase)):
        raise Unreadable
    if places or monthly:
        return replace(
            schedule, days=tuple(sorted(31 if place == LAST else place for place in places or [1]))
        )
    return replace(schedule, weekdays=weekdays or ((0,) if re.search("week|毎週", phrase, FLAGS) else ()))


def _weekdays(phrase: str) -> tuple[int, ...]:
    wanted, *excepted = re.split(r"\b(?:except|but|not)\b", phrase, maxsplit=1, flags=FLAGS)
    if excepted:
        if not (unwanted := _weekdays(re.sub(r"\bnot\b", "", excepted[0]))):
            raise Unreadable
        if not (left := tuple(day for day in _weekdays(wanted) or range(7) if day not in unwanted)):
            raise Unreadable
        return left
    days = set(range(5)) if re.search(_WORKING, phrase, FLAGS) else set()
    days |= {5, 6} if re.search("weekend|週末", phrase, FLAGS) else set()
    phrase = re.sub(f"毎[日月]|平日|営業日|月[末初]|(?:末|最[終後初]の?|{SMALL})日(?!曜)|曜日?", " ", phrase)
    names = rf"{_DAY}|[月火水木金土日]"
    days |= {weekday_of(name) for name in re.findall(names, phrase, FLAGS)}
    for first, last in re.findall(rf"({names}) ?(?:to|through|[-–~〜]|から) ?({names})", phrase, FLAGS):
        start = weekday_of(first)
        days |= {(start + n) % 7 for n in range((weekday_of(last) - start) % 7)}
    return tuple(sorted(days))
