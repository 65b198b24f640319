"""Which stored mail a task asks for, where code can tell: "the bills due this week", 未返信のメール."""

import math
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from kotonia.checklist.conditions import Filter, take_conditions
from kotonia.checklist.limits import take_limit
from kotonia.checklist.phrasings import EDGES
from kotonia.checklist.schedule import COMMAS
from kotonia.checklist.schedule_words import VERB
from kotonia.checklist.wording import say
from kotonia.text.dates.names import FLAGS, LENGTH, length_of
from kotonia.text.dates.periods import PERIODS, period_name
from kotonia.text.wording import Words, listed

Period = str | timedelta  # a name from PERIODS, or a length of time counted from now
# "Awaited" is the owner's own mail, to which no reply has come.
State = Literal["unanswered", "unread", "awaited"]

_SINCE = {"yesterday": timedelta(1), "last week": timedelta(7), "last month": timedelta(31)}
_AHEAD = {"today": 0, "tomorrow": 1, "this week": 7, "next week": 14, "this month": 31, "next month": 62}
_NAMED = "(?P<named>" + "|".join(PERIODS.values()) + ")"
_THAT = r"(?:(?:that|which|who|whom) )?"
_I_HAVE_NOT = (
    r"I(?: still)?(?: have not| haven'?t|'ve not| did not| didn'?t| do not| don'?t| have yet to| need to)"
    r"(?: yet)?"
)
# "that nobody has answered"; "that I have not answered", "who is waiting for my reply"; "unread"
_STATES: dict[State, str] = {
    "awaited": rf"{_THAT}(?:(?:nobody|no one) (?:has )?(?:repl|answer)\w+"
    r"|(?:someone |they )?(?:has|have|does|do)(?: not|n't)"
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
# "due this week", 今週が期限の, 期限が3日以内の. With no period it is seven days.
_DUE = (
    rf"{_THAT}(?:is |are |falls? |coming )?(?:due|deadlines?|expir(?:es?|ing))(?: by| before)?"
    r"(?: the end of)?"
    rf"(?: {_NAMED}| (?:with)?in (?:the next )?{LENGTH}| soon| for| in the \w+ week)?",
    rf"(?:{_NAMED}|{LENGTH}以内)(?:中|まで)?[がにの]?{_DUE_WORD}(?:の|が来る|を迎える)?",
    rf"{_DUE_WORD}[がの](?:{_NAMED}|{LENGTH}以内|近い)(?:中|まで)?の?",
)
# e.g. that are past due
_OVERDUE = re.compile(
    rf"{_THAT}(?:is |are )?(?:overdue|past due)|期限切れの?|{_DUE_WORD}[をが]過ぎた|延滞中?の?", FLAGS
)
_CAME = r"(?:(?:that |which )?(?:I )?(?:arrived|came(?: in)?|received|got) )?"
# "yesterday's", "from the last 3 days", 過去3日の
_ARRIVED = (
    rf"{_CAME}(?:(?:from|of|in|since) )?{_NAMED}(?:'s|に?(?:届いた|来た|受信した)|の)?",
    rf"{_CAME}(?:(?:from|of|in|over) )?the (?:last|past) {LENGTH}",
    rf"(?:過去|この|直近){LENGTH}の?",
)
# "in two days", 2日以上
ELAPSED = re.compile(
    rf"(?:\b(?:(?:with)?in|for|after|older than) (?:more than |over )?)?{LENGTH}(?:以上|以内に"
    r"|[経た]っても)?",
    FLAGS,
)
# The verb of a task that wants a list: "give me a summary of", "check if", をまとめて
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
# Signs that the task wants the web, a calculation or a second step.
_FOR_THE_AGENT = re.compile(
    r"://|\b(?:web|online|internet|news|weather|website|how|why|whether|if|memory|reminders?|what I"
    rf"(?! have| did| still))\b|(?:\band|\bthen|[,;]) {VERB}"
    r"|ウェブ|ネット|ニュース(?!レター)|天気|合計|調べ|かどうか",
    FLAGS,
)
# e.g. invoices
_MAIL = re.compile(
    r"mail|message|inbox|newsletter|bill|invoice|receipt|promotion|deliver|order|notification|statement"
    r"|メール|メルマガ|ニュースレター|請求|領収|通知|お知らせ|連絡|注文|配送|明細",
    FLAGS,
)
# Words that leave the model nothing to judge.
_NO_TOPIC = re.compile(
    r"(?:\b(?:all|any|the|my|an?|of|new|is|are|in|still|to|(?:e-?)?mails?|messages?|inbox|(?:any|every|some)"
    r"(?:thing|one)"
    r"|what(?:'s)?|whom?|which|people|things|goes|there|upcoming)\b|メール|もの|新着|すべて|全て|ある|あれば"
    r"|あっ?たら?|[のをがはに、 ])*",
    FLAGS,
)
# e.g. all the …
_LOOSE_ENDS = re.compile(
    r"^(?:(?:all|any|the|my|of|which|what|new) |[の、 ])+|(?: (?:is|are|that|and|or)|[をがはのに、 ])+$",
    FLAGS,
)


@dataclass(frozen=True)
class Selection(Filter):
    topic: str = ""  # what remains for the model to judge, one mail at a time
    arrived: Period | None = None
    due: Period | None = None  # also "overdue"
    state: State | None = None
    waited: timedelta | None = None  # only mail that is at least this old

    def __str__(self) -> str:
        return self.words.en

    @property
    def words(self) -> Words:
        parts = [
            say(f"{self.state}_mail" if self.state else "mail"),
            self.waited and say("older", _length(self.waited)),
            self.arrived and say("arrived", _period(self.arrived, "the_last")),
            self.due and (say("overdue") if self.due == "overdue" else say("due", _period(self.due, "the_next"))),
            str(self.conditions),
            self.limit and self.limit.words,
            self.topic and say("about", self.topic),
        ]
        return listed(parts, COMMAS)


def read_selection(instruction: str) -> Selection | None:
    """None if the instruction asks for more than a list of mail."""
    verb = _LISTS.search(instruction)
    words = _LISTS.sub("", instruction)
    if _FOR_THE_AGENT.search(words) or (not verb and re.search(rf"^{VERB}|て(?:ください)?$", words, FLAGS)):
        return None
    selection = narrowed(words)
    lists = verb and (verb["list"] or verb["list_ja"])
    certain = selection.state or selection.due or selection.conditions or _MAIL.search(words)
    return selection if lists or certain else None


def narrowed(words: str) -> Selection:
    """Take out all that code can check. What remains is the topic."""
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
    elapsed = ELAPSED.search(words) if state else None
    words, limit = take_limit(" ".join(words.replace(elapsed[0] if elapsed else "\n", " ").split()), silences=False)
    topic = _LOOSE_ENDS.sub("", words)
    topic = "" if _NO_TOPIC.fullmatch(topic) else topic.strip(EDGES)
    waited = length_of(elapsed) if elapsed else None
    due = due or ("overdue" if overdue else None)
    return Selection(topic, arrived, due, state, waited, conditions=conditions, limit=limit)


def _take_period(words: str, forms: tuple[str, ...]) -> tuple[str, Period | None]:
    for form in forms:
        if match := re.search(rf"(?<![a-z]){form}", words, FLAGS):
            parts, rest = match.groupdict(), f"{words[: match.start()]} {words[match.end() :]}"
            if named := parts.get("named"):
                name = period_name(named)
                return rest, _SINCE.get(name, name) if "since" in match[0] else name
            return rest, length_of(match) if parts.get("count") else timedelta(days=7)
    return words, None


def days_ahead(words: str) -> int | None:
    """How far ahead "within 3 days" or "this week" reaches, at most."""
    if length := re.search(LENGTH, words, FLAGS):
        return math.ceil(length_of(length) / timedelta(days=1))
    period = _take_period(words, (_NAMED,))[1]
    return _AHEAD.get(period) if isinstance(period, str) else None


def _period(period: Period, direction: str) -> Words:
    return say(period) if isinstance(period, str) else say(direction, _length(period))


def _length(length: timedelta) -> Words:
    hours = length / timedelta(hours=1)
    number, unit = (hours, "hour") if hours % 24 else (hours / 24, "day")
    return say(unit if number == 1 else f"{unit}s", f"{number:g}")
