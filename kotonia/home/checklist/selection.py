"""Which stored mail a task asks for, where code can tell: "the bills due this week", 未返信のメール."""

import re
from dataclasses import dataclass, field, replace
from datetime import time, timedelta
from typing import Literal

from kotonia.home.checklist.conditions import Conditions, take_conditions
from kotonia.home.checklist.limits import AmountLimit, take_limit
from kotonia.home.checklist.timing import VERB, Unreadable, read_schedule
from kotonia.home.checklist.wording import EDGES, read_wording
from kotonia.home.schedule import Schedule
from kotonia.text.dates.words import FLAGS, LENGTH, MONTH, SMALL, WEEKDAY, length_of

Period = str | timedelta  # a name from _PERIODS, or a length of time counted from now
State = Literal[
    "unanswered", "unread", "awaited"
]  # awaited: the owner's own mail, to which no reply has come

_PERIODS = {
    "yesterday": "yesterday|昨日|前日",
    "today": "today|the day(?='s)|今日|本日",
    "tomorrow": "tomorrow|明日",
    "last week": "last week|先週",
    "next week": "next week|来週",
    "this week": "this week|the week(?='s)|今週",
    "last month": "last month|先月",
    "next month": "next month|来月",
    "this month": "this month|the month(?='s)|今月",
}
_NAMED = "(?P<named>" + "|".join(_PERIODS.values()) + ")"
_THAT = r"(?:(?:that|which|who|whom) )?"
_I_HAVE_NOT = (
    r"I(?: still)?(?: have not| haven'?t|'ve not| did not| didn'?t| do not| don'?t| have yet to| need to)"
    r"(?: yet)?"
)
_STATES: dict[State, str] = {
    "awaited": rf"{_THAT}(?:(?:nobody|no one) (?:has )?(?:repl|answer)\w+"
    r"|(?:someone |they )?(?:has|have|does|do)"
    r"(?: not|n't)"
    r"(?<!I have not)(?<!I haven't)(?<!I do not)(?<!I don't) (?:repl|answer|respond)\w*)(?: to)?"
    r"(?: me| my \w+)?"
    r"|(?:I (?:get|have had|have) )?no (?:reply|answer|response)(?: to my \w+)?|返[信事]が(?:来て?い?な|な"
    r"|無)(?:い|ければ|かったら)",
    "unanswered": rf"{_THAT}{_I_HAVE_NOT} (?:answer|repl|respond)\w*(?: to)?(?: yet)?|un(?:answered|replied)"
    rf"|{_THAT}(?:is |are )?(?:still )?(?:needs?|needing|awaits?|awaiting|waiting (?:for|on)) (?:a|an|my) "
    r"(?:reply|answer|response)"
    r"|(?:まだ)?(?:返[信事]を?して?い?な(?:い|ければ|かったら)|未返信|未回答|返[信事]が必要な)",
    "unread": rf"{_THAT}{_I_HAVE_NOT} (?:read|open(?:ed)?)(?: yet)?|unread|未読|(?:まだ)?読んでいない",
}
_DUE_WORD = r"(?:支払い?)?(?:期限|期日|締め?切り?)"
_DUE = (
    rf"{_THAT}(?:is |are |falls? |coming )?(?:due|deadlines?|expir(?:es?|ing))(?: by| before)?"
    r"(?: the end of)?"
    rf"(?: {_NAMED}| (?:with)?in (?:the next )?{LENGTH}| soon| for| in the \w+ week)?",
    rf"(?:{_NAMED}|{LENGTH}以内)(?:中|まで)?[がにの]?{_DUE_WORD}(?:の|が来る|を迎える)?",
    rf"{_DUE_WORD}[がの](?:{_NAMED}|{LENGTH}以内|近い)(?:中|まで)?の?",
)
_OVERDUE = re.compile(
    rf"{_THAT}(?:is |are )?(?:overdue|past due)|期限切れの?|{_DUE_WORD}[をが]過ぎた|延滞中?の?", FLAGS
)
_CAME = r"(?:(?:that |which )?(?:I )?(?:arrived|came(?: in)?|received|got) )?"
_ARRIVED = (
    rf"{_CAME}(?:(?:from|of|in|since) )?{_NAMED}(?:'s|に?(?:届いた|来た|受信した)|の)?",
    rf"{_CAME}(?:(?:from|of|in|over) )?the (?:last|past) {LENGTH}",
    rf"(?:過去|この|直近){LENGTH}の?",
)
_ELAPSED = re.compile(
    rf"(?:\b(?:(?:with)?in|for|after|older than) (?:more than |over )?)?{LENGTH}(?:以上|以内に"
    r"|[経た]っても)?",
    FLAGS,
)
_LISTS = re.compile(
    r"^(?:please )?(?:(?:(?:send|give|show) me |make |compile |prepare )?(?:an? |the )?(?P<list>list)"
    r"(?: of| out)?"
    r"|(?:(?:send|give) me )?an? (?:summary|digest|round-?up|overview|recap) of|summari[sz]e|sum up|recap"
    r"|round up"
    r"|(?:check|see|tell me|let me know) (?:if|whether)(?: there (?:is|are)| I have any)?|(?:show|send|give"
    r"|tell|remind) me(?: about| of)?|let me know(?: about)?|check(?: for)?|report|find) "
    r"|[をは]?、?(?:まとめ|(?P<list_ja>一覧|リスト)(?:にし|で|アップし|を)?|要約し|教え|知らせ|見せ|確認し"
    r"|報告し)"
    r"(?:て|る)?(?:教えて|知らせて|送って|見せて)?(?:ください|下さい|ほしい)?$",
    FLAGS,
)
_FOR_THE_AGENT = re.compile(
    r"://|\b(?:web|online|internet|news|weather|website|how|why|whether|if|memory|reminders?|what I"
    rf"(?! have| did| still))\b|(?:\band|\bthen|[,;]) {VERB}"
    r"|ウェブ|ネット|ニュース(?!レター)|天気|合計|調べ|かどうか",
    FLAGS,
)
_MAIL = re.compile(
    r"mail|message|inbox|newsletter|bill|invoice|receipt|promotion|deliver|order|notification|statement"
    r"|invitation"
    r"|メール|メルマガ|ニュースレター|請求|領収|通知|お知らせ|連絡|注文|配送|明細",
    FLAGS,
)
_NO_TOPIC = re.compile(
    r"(?:\b(?:all|any|the|my|an?|of|new|is|are|in|still|to|(?:e-?)?mails?|messages?|inbox|(?:any|every|some)"
    r"(?:thing|one)"
    r"|what(?:'s)?|whom?|which|people|things|goes|there|upcoming)\b|メール|もの|新着|すべて|全て|ある|あれば"
    r"|あっ?たら?|[のをがはに、 ])*",
    FLAGS,
)
_UNTIL = r"(?= (?:by|before) | (?:in|for|within) (?:\w+ ){1,3}(?:hour|day|week|month)s?$|$)"
_ABSENT = re.compile(
    r"\bno (?P<a>.+?)(?: (?:has|have|is|are))?(?: (?:come|arrive|show|turn|been|receive|land)\w*(?: in| up"
    rf"| received)?)?{_UNTIL}"
    rf"|\bI (?:have not|haven't|do not|don't) (?:receive|got|get|had|seen?|heard?)\w* (?P<b>.+?){_UNTIL}"
    r"|^(?P<c>.+?) (?:(?:has|have|does|do|is|are)(?: not|n't) (?:come|arrive|show|turn|been|here|written"
    r"|e?mail)\w*(?: in| up| received| me)?|is missing)"
    rf"{_UNTIL}",
    FLAGS,
)
_ABSENT_JA = re.compile(
    r"[がも]?(?:(?:届か|来|こ|届いてい?|来てい?)な|[な無])(?:ければ|かったら?|い(?:場合|とき|時)?)$"
)
_BY_JA = re.compile(
    rf"(?:毎[日週月朝]の?)?(?:{SMALL}日|月末|{WEEKDAY})?の?(?:(?:午[前後]|朝)?{SMALL}時半?|正午)?"
    r"(?<=[日末曜時半午])(?:までに|になっても)"
)
_HOURLY = Schedule(tuple(time(hour) for hour in range(24)))
_EVENING = time(18)


@dataclass(frozen=True)
class Selection:
    topic: str = ""  # what remains for the model to judge, one mail at a time
    conditions: Conditions = field(default_factory=Conditions)
    limit: AmountLimit | None = None
    arrived: Period | None = None
    due: Period | None = None  # also "overdue"
    state: State | None = None
    waited: timedelta | None = None  # only mail that is at least this old

    def __str__(self) -> str:
        parts = [
            {"awaited": "your mail with no reply", None: "mail"}.get(self.state, f"{self.state} mail"),
            self.waited and f"older than {_length(self.waited)}",
            self.arrived and f"from {_period(self.arrived, 'last')}",
            self.due and ("overdue" if self.due == "overdue" else f"due {_period(self.due, 'next')}"),
            str(self.conditions),
            self.limit and self.limit.words,
            self.topic and f"about: {self.topic}",
        ]
        return ", ".join(str(part) for part in parts if part)


def read_selection(instruction: str) -> Selection | None:
    """None if the instruction asks for more than a list of mail."""
    verb = _LISTS.search(instruction)
    words = _LISTS.sub("", instruction)
    if _FOR_THE_AGENT.search(words) or (not verb and re.search(rf"^{VERB}|て(?:ください)?$", words, FLAGS)):
        return None
    selection = _narrowed(words)
    lists = verb and (verb["list"] or verb["list_ja"])
    certain = selection.state or selection.due or selection.conditions or _MAIL.search(words)
    return selection if lists or certain else None


def read_elapsed(about: str) -> tuple[Schedule, Selection] | None:
    """As in "I have not replied in two days"."""
    selection = _narrowed(about)
    return (_HOURLY, selection) if selection.state and selection.waited else None


def read_absence(about: str, schedule: Schedule | None) -> tuple[Schedule, Selection] | None:
    """As in "no payslip has come by the 25th", or "I have not heard from Mum in two weeks"."""
    if match := _ABSENT.search(about):
        topic, when = match["a"] or match["b"] or match["c"], about[match.end() :].strip()
        topic = f"mail {topic}" if topic.startswith("from ") else topic
        expected = (
            match["b"] or match["c"] or match.end("a") < match.end() or re.search("[0-9]|day|end", when)
        )
        deadline = re.fullmatch(r"(?:by|before) (.+)", when, FLAGS) if expected else None
        length = _ELAPSED.fullmatch(when)
    elif match := _ABSENT_JA.search(about):
        rest = about[: match.start()]
        deadline = _BY_JA.search(rest)
        length = None if deadline else _ELAPSED.search(rest)
        topic = rest.replace(found[0], "") if (found := deadline or length) else rest
    else:
        return None
    selection = _narrowed(topic)
    if length:
        return schedule or _HOURLY, replace(selection, arrived=length_of(length))
    if deadline:
        return _deadline(deadline[0]), selection
    return (schedule, selection) if schedule else None


def _deadline(words: str) -> Schedule:
    words = re.sub(r"^(?:by|before) (?=[0-9]{1,2}(?: |$))(?![0-9]+ " + MONTH + ")", "at ", words, flags=FLAGS)
    if not re.search(rf"[0-9一二三四五六七八九十]|noon|正午|end|末|{WEEKDAY}", words, FLAGS):
        raise Unreadable
    return read_schedule(re.sub(r"(?<![年月0-9])(?=[0-9]+日)", "毎月", words, count=1), _EVENING)


def _narrowed(words: str) -> Selection:
    words, conditions, _ = take_conditions(words)
    state = next((state for state, form in _STATES.items() if re.search(form, words, FLAGS)), None)
    if state == "unanswered":  # "I have not answered my landlord" is about mail from them
        words = re.sub(
            rf"^({_STATES[state]}) (?=(?:my|an?|the) (?!(?:e-?)?mail|message)|(?-i:[A-Z]))",
            r"\1 mail from ",
            words,
            flags=FLAGS,
        )
    words = re.sub(_STATES[state], " ", words, count=1, flags=FLAGS) if state else words
    words, overdue = _OVERDUE.subn(" ", words)
    words = re.sub(r"(\w+ \w+|\w+)'s (deadlines)", r"\2 \1", words)
    words, due = _take_period(words, _DUE)
    words, arrived = _take_period(words, _ARRIVED)
    elapsed = _ELAPSED.search(words) if state else None
    words, limit = take_limit(
        " ".join(words.replace(elapsed[0] if elapsed else "\n", " ").split()), silences=False
    )
    topic = re.sub(
        r"^(?:(?:all|any|the|my|of|which|what|new) |[の、 ])+|(?: (?:is|are|that|and|or)|[をがはのに、 ])+$",
        "",
        words,
        flags=FLAGS,
    )
    topic = "" if _NO_TOPIC.fullmatch(topic) else read_wording(topic).about.strip(EDGES)
    waited = length_of(elapsed) if elapsed else None
    return Selection(
        topic, conditions, limit, arrived, "overdue" if overdue and not due else due, state, waited
    )


def _take_period(words: str, forms: tuple[str, ...]) -> tuple[str, Period | None]:
    for form in forms:
        if match := re.search(rf"(?<![a-z]){form}", words, FLAGS):
            parts, rest = match.groupdict(), f"{words[: match.start()]} {words[match.end() :]}"
            if named := parts.get("named"):
                return rest, next(
                    name for name, forms in _PERIODS.items() if re.match(forms, f"{named}'s", FLAGS)
                )
            return rest, length_of(match) if parts.get("count") else timedelta(days=7)
    return words, None


def _period(period: Period, direction: str) -> str:
    return period if isinstance(period, str) else f"the {direction} {_length(period)}"


def _length(length: timedelta) -> str:
    hours = length / timedelta(hours=1)
    number, unit = (hours, "hour") if hours % 24 else (hours / 24, "day")
    return f"{number:g} {unit}{'s' * (number != 1)}"
