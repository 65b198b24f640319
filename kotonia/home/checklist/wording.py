"""What an item's own words say about it: tell me or ignore, always or never, urgent or not."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from kotonia.text.dates.words import FLAGS
from kotonia.text.numbers import fold

EDGES = " ,.:;!-–—、。"

# The parts of an English lead-in.
_TELL = r"(?:tell|notify|alert|warn|inform|ping|text|message|remind|wake|show|buzz|send|call|update|nudge|nag)"
_TELL_ME = (
    rf"(?:{_TELL} me(?: up)?|let me know|keep me (?:posted|informed|updated|in the loop)|give me a "
    r"(?:heads[- ]up|shout))"
)
_KNOW = r"to (?:know|hear|see|be (?:told|notified|alerted|warned|informed|reminded|bothered))"
_SKIP = r"(?:ignore|skip|mute|silence|suppress|disregard|exclude|hide|filter out|leave out|forget)"
_NOT = r"(?:don'?t(?: ever)?|do not|never)"
_NOW = r"(?:immediately|at once|right away|straight away|urgently|asap|as soon as possible)"
_NIGHT = r"even (?:at night|(?:during|in) (?:the night|quiet hours)|(?:if|when) I'?(?: a)?m (?:asleep|sleeping))"
_POLITE = (
    r"(?:(?:please|also|and|but|just|do(?! not)|(?:can|could|would) you|you (?:can|may|should)"
    r"|(?:be|make) sure (?:to|you)),? )*"
)
_WANT = (
    rf"{_TELL_ME}|(?:send|give) me an? (?:alert|notification|push|reminder)"
    rf"|I(?:'d| would)? (?:always |really |also |do )*(?:(?:want|need|like|have) {_KNOW}|care|want)"
    r"|I must (?:know|hear|see)|I'?(?: a)?m interested in|make sure (?:that )?I (?:see|know|hear|don'?t miss)"
    rf"|(?:I )?{_NOT} (?:let me |want to )?(?:miss|{_SKIP})|(?:watch|look)(?: out)? for"
    r"|(?:check|scan|watch|monitor)(?: (?:my |the )?(?:e-?mails?|mail|inbox))? (?:for|if|whether)"
    r"|keep an eye (?:on|out for)|pay attention to|flag(?: it| up)?|highlight|surface|prioriti[sz]e"
    r"|(?:notify|alert|warn|report)(?= (?:about|of|on|if|when|any|all)\b)|important(?=:)"
)
_IGNORE = (
    rf"{_SKIP}|never mind|(?:stay|keep|be) (?:quiet|silent)|say nothing|spare me"
    r"|no (?:more|alerts?|notifications?)"
    rf"|(?:{_NOT}|(?:there'?(?: i)?s )?no need to|you (?:don'?t need to|need not)|stop) "
    rf"(?:(?:{_TELL}|bother|bug|disturb|interrupt)(?:g?ing)?(?: me(?: up)?)?|let me know|worry|flag|report"
    r"|mention)"
    rf"|I {_NOT} (?:really )?(?:care|(?:want|need)(?: {_KNOW})?)|(?:I'?(?: a)?m )?not interested in"
    rf"|no need {_KNOW}|(?:not important|unimportant|noise)(?=:)|no(?= \w+s\b)(?!.* (?:should|must|may|can) )"
)
_LINK = (
    rf"(?: {_NOW})?(?:,? (?:only )?(?:about|of|on|to|for|with|regarding|if|when(?:ever)?|as soon as"
    r"|the moment|in case(?: of)?|(?:any|every|each) ?time)\b)?"
)
# "Please tell me when", "Don't bother me with", "Always:"
_LEAD_IN = re.compile(
    rf"{_POLITE}(?:always,? )?{_POLITE}(?:only )?(?:(?:{_WANT})|(?P<ignore>{_IGNORE}))"
    rf"(?![\w'-]){_LINK}"
    r"|(?:always|never)(?=:| \w+:)",
    FLAGS,
)
# The parts of a Japanese one, which ends the sentence.
_TELL_JA = (
    r"(?:(?:お?知らせ|教え|おしえ|伝え|起こし)て?|(?:通知|連絡|報告|アラート)(?:して|する"
    r"|を?(?=お願い|ください))|(?<=[はをらばずに])通知|知りたい|見逃さない(?:で|ように(?:して)?)?)"
)
_PLEASE_JA = (
    r"(?:ください|下さい|ほしい|欲しい|くれ|(?:して)?お願い(?:します)?|[いよ良]い|OK|ね|です|する|します|る"
    r"|こと)*"
)
_IGNORE_JA = (
    r"(?:無視|スキップ|除外|ミュート|スルー)(?:して)?|(?:お?知らせ|教え|(?:通知|連絡|報告|気に)し)(?:ないで?"
    r"|なくても?)"
    r"|(?:(?:通知|連絡|お知らせ)は?)?(?:不要|いらない|要らない|いりません|必要ない|必要ありません)|興味が?"
    r"(?:ない|ありません)|どうでもいい"
)
_ADVERB_JA = (
    r"(?:必ず|常に|いつも|絶対に?|決して|一切|すべて|全て|全部|私に|すぐに?|大?至急|直ちに|(?:夜中|夜間|深夜"
    r"|夜)でも|[、, ])"
)
# "…, let me know", "… are important", "… can be ignored"
_TRAILING = re.compile(
    rf"(?:[,:]| [-–—]|(?<! to)(?<! can)(?<! they)(?<! who)(?= {_TELL_ME})) ?{_POLITE}(?:then )?"
    rf"(?:always )?(?:(?:{_TELL_ME}|I (?:want|need) to know|flag (?:it|them))"
    rf"|(?P<ignore>{_SKIP}|{_NOT} {_TELL_ME}))(?: (?:about )?(?:it|them|those|these))?(?: {_NOW})?$"
    r"| (?:(?:is|are) (?:always |very )?important|(?:always )?matters?(?<!n't matter)(?<!not matter))"
    r"(?: to me)?$"
    r"| (?P<noise>can (?:be (?:ignored|skipped)|wait)|should be ignored|(?:is|are)(?: not|n't| never) "
    r"(?:important|interesting)"
    r"|(?:is|are) (?:unimportant|noise|spam|junk)|do(?:es)?(?: not|n't) (?:matter|interest me))(?: to me)?$",
    FLAGS,
)
# …について教えてください, …は必ず知らせて, …は通知不要
_TRAILING_JA = re.compile(
    r"(?:について[はも]?|が(?:あれ|来れ|届け)ば|なら|に関して[はも]?|(?:が(?:来|き|届い|あっ)た|の)?"
    r"(?:ら|とき|時|場合)[はに]{0,2}(?<!から)|に?は|[をもが])?"
    rf"(?:{_ADVERB_JA}*)(?:(?P<ignore>{_IGNORE_JA})|(?<![のお])(?<!の知){_TELL_JA}|(?<=[はが])"
    rf"(?:重要|大事)){_PLEASE_JA}。?(?= ?:|$)"
)
# "Urgent:", "(urgent)", 【緊急】, ", even at night"
_URGENT_MARK = re.compile(
    r"^(?:urgent(?:ly)?|緊急|至急) ?(?::|[-–—] |!)|^urgently,? |^!+ ?|^🚨|[(\[【] ?(?:urgent|緊急"
    r"|至急)!? ?[)\]】]"
    r"|(?:[,.;:。、]| [-–—]) ?(?:(?:this is|it'?s|that'?s|these are|mark(?: it| them)?(?: as)?) )?(?:urgent"
    r"|緊急|至急)[.!。]*$"
    rf"|,? (?:and )?(?:wake me(?: up)?,? )?{_NIGHT}|(?:,| [-–—]) {_NOW}[.!]*$| #urgent\b",
    FLAGS,
)
# "… outages right away" is urgent; "… bills that I must pay right away" describes the bills.
_ENDS_NOW = re.compile(rf"^((?:(?!\b(?:needs?|must|ha(?:ve|s) to|requires?|due|asks?|wants?)\b).)*) {_NOW}$", FLAGS)
_URGENT_LEAD_IN = re.compile(rf"\bwake\b|{_NOW}|すぐ|至急|直ちに|でも|起こし", FLAGS)
# Words around a topic that add nothing to it: "anything about", "the following", に関するメール
_FILLER = re.compile(
    r"^(?:(?:anything|everything|(?:any |all )?(?:e-?)?mails?|messages) (?:about|regarding|to do with"
    r"|related to|concerning) "
    r"|(?:if|when(?:ever)?|(?:every|each|any) ?time) |(?:I (?:get|receive)|there(?: is| are|'s)) "
    r"|(?:any of )?(?:the following|these)(?: \w+)?(?=:|$)|(?:次|以下|下記)の?(?:メール|もの)?(?= ?:|$)"
    r"|[ :])+"
    r"|,? please$|に関する(?:メール|もの|連絡)$|についての(?:メール|連絡)$",
    FLAGS,
)
# "bills, unless they are on autopay", "請求。ただし自動引き落としは除く". More after a comma may be a second wish.
_EXCEPTION = re.compile(
    r"(.+?)(?: (?:unless|except(?: for| when| if)?|but not) ([^,;.]+)|ただし、?([^、。]+?)[はを]除く)", FLAGS
)
_SUBJECT = re.compile(r'((?:subject|件名): ?(?:["“「][^"”」]*["”」]|[*\[(【][^ `]*))', FLAGS)


@dataclass(frozen=True)
class Wording:
    about: str  # the item less its lead-in and its urgency mark
    stance: Literal["want", "ignore"] | None  # None if the item is a bare topic
    absolute: bool  # it says always or never
    urgent: bool


def plain(text: str) -> str:
    """Without Markdown's emphasis and links, and with full-width letters as plain ones."""
    return _around_subjects(fold(text), _without_markup)


def take_urgency(text: str) -> tuple[str, bool]:
    """The text less a mark such as "Urgent:" or 【緊急】, and whether it had one."""
    unmarked = _around_subjects(text, partial(_URGENT_MARK.sub, " "))
    return unmarked.strip(EDGES), unmarked != text


def read_wording(text: str) -> Wording:
    """`text` is `plain`."""
    text, marked = take_urgency(text)
    match = _LEAD_IN.match(text) or _TRAILING.search(text) or _TRAILING_JA.search(text)
    if not match:
        return Wording(_topic(text), None, False, marked)
    parts = match.groupdict()
    ignore = bool(parts.get("ignore") or parts.get("noise") or match[0].lower() == "never")
    about, at_end = _ENDS_NOW.subn(r"\1", text[: match.start()] + text[match.end() :])
    urgent = bool(marked or at_end or _URGENT_LEAD_IN.search(match[0])) and not ignore
    absolute = bool(re.search(r"always|never|ever\b(?<!whenever)|必ず|常に|いつも|絶対|決して|一切", match[0], FLAGS))
    return Wording(_topic(about), "ignore" if ignore else "want", absolute, urgent)


def take_exception(about: str) -> tuple[str, str]:
    """A rule's topic, and the mail that it leaves out in a documented form. Any other wording stays in the topic."""
    if match := _EXCEPTION.fullmatch(about):
        return match[1].strip(EDGES), match[2] or match[3]
    *others, last = re.split(r"\. |。", about)
    if others and (ending := read_wording(last)).stance == "ignore" and ending.about and not _EXCEPTION.match(last):
        return about.removesuffix(last).strip(EDGES), ending.about.removeprefix("ただし")
    return about, ""


def _topic(text: str) -> str:
    return " ".join(_FILLER.sub("", text.strip(EDGES)).strip(EDGES).split())


def _around_subjects(text: str, change: Callable[[str], str]) -> str:
    """Changing subject:"**SPAM**" or subject:[urgent] would make it match other mail."""
    pieces = _SUBJECT.split(text)
    pieces[::2] = map(change, pieces[::2])
    return " ".join("".join(pieces).split())


def _without_markup(text: str) -> str:
    text = re.sub(r"\[([^\[\]]*)\]\(mailto:[^()]*\)|<([^<>@ ]+@[^<> ]+)>", r"\1\2", text)
    text = re.sub(r"(?<![^ ])([*_])(?=\w)([^*_@]+)(?<=[\w.:])\1(?![\w@])", r"\2", text)
    return re.sub(r"\*\*|`|(?<!\w)__|__(?!\w)|\\(?=[*_\[\]$.])", "", text)
