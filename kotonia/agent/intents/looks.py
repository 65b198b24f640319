"""Requests to look: at the web, at a verdict, at one mail, or at a list."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta

from kotonia.agent import calls
from kotonia.agent.context import Context
from kotonia.agent.evidence.question import understand
from kotonia.agent.evidence.retrieve import retrieve
from kotonia.agent.intents.plan import Plan, first_match, meant, numbered
from kotonia.home import memory
from kotonia.store import loops, verdicts
from kotonia.text.dates import find_dates
from kotonia.web.urls import extract_urls

MAX_URLS = 5

_WEB = r"(?:(?:on )?the (?:web|internet)|online)"
_WHY = (
    r"\b(?:why|how come|explain)\b|なぜ|どうして|なんで",
    r"\b(?:quiet|silent|silenced|(?:alert|notif|flag|ignor|skip|suppress|filter|judg)\w*"
    r"|verdict|(?:tell|warn|ping) me"
    r"|i(?: not)? (?:told|hear))\b|通知|静か|知らせ|アラート|無視",
)
# Each list: the call, its default number of days, and the words that ask for it.
_LISTS: tuple[tuple[Callable[..., calls.Call], int, str], ...] = (
    (
        calls.ListUnanswered,
        30,
        r"\bunanswered|\bunreplied"
        r"|\bi\b.*(?:not|n't|never|yet to|to|owe)\b.*\b(?:answer|repl|respon|back to)\w*"
        r"|n't i\b.*\b(?:answer|repl|respon|back to)\w*|should i (?:answer|reply|respond)"
        r"|(?:wait|need|expect)\w* (?:\w+ ){0,2}(?:me|reply|replies|answer|response)\b"
        r"|未返信|返[信事](?:を?して|が?まだ|待ち)",
    ),
    (
        calls.ListAlerts,
        1,
        r"\bmiss(?:ed)?\b|catch (?:me )?up|what's new|\balerts?\b"
        r"|anything (?:new|important|urgent|i should know)"
        r"|\b(?:important|urgent|attention|happened)\b|見[逃落]|何かあった|通知|重要|大事",
    ),
    (
        calls.ListDeadlines,
        30,
        r"\b(?:due|deadlines?|overdue|coming up|to-?do|reminders)\b|(?:have|need) to (?:pay|do)"
        r"|what do i have|what's on\b|期限|締め?切り?",
    ),
    (
        calls.ListMail,
        1,
        r"\b(?:any|what|which|list|show|summari[sz]e)\b.*\b(?:e?mails?|messages|inbox)\b"
        r"|\b(?:came in|arrived)\b|新着|届いた|メール.*(?:一覧|来|まとめ)",
    ),
)
# Words that leave a request for a list as general as it was. Any other word makes it a search.
_GENERAL = re.compile(
    r"(?i)\b(?:\d+|since|while|away|gone|out|asleep|overnight|night|past|few|two|three|hours?|people|else"
    r"|bills|payments?|invoices|things|inbox|gotten|pending|outstanding|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    r"|請求|支払|相手|今朝|日間"
)


def web(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    if urls := extract_urls(text)[:MAX_URLS]:
        if re.search(r"(?i)\bverify\b|\b(?:links?|urls?)\b.*\b(?:real|work|valid|dead)|リンク.*確認", text):
            return Plan([calls.VerifyLinks(text=" ".join(urls))])
        only = re.fullmatch(r"(?i)(?:(?:fetch|open|get|show|read)(?: me)? )?\S+", text) and text.isascii()
        return Plan([calls.Fetch(url=url) for url in urls], verbatim=bool(only and ctx.ask))
    query = first_match(
        text,
        rf"(?:(?:search|look|check) {_WEB}|(?:do a )?web search|google(?= for| \"))"
        r"(?: for| about)?:? (.+?)\W*$",
        rf"(?:search(?: for)?|look up|find) (.+?) {_WEB}\W*$",
        r"(?:ウェブ|ネット|web) ?で(.+?)(?:を|について)?(?:検索|調べ)",
        r"(.+?)(?:を|について)(?:ウェブ|ネット|web) ?で(?:検索|調べ)",
    )
    if query and ctx.ask:
        return Plan([calls.WebSearch(query=query[1])])
    own = re.search(r"(?i)\bmy\b|\b(?:e?mails?|inbox|messages)\b|メール|私の", text)
    looks_up = first_match(text, r"(?:research|look up|look into|find out)\b", ".*(?:調べて|調査して|リサーチして)")
    if query or (looks_up and not own and not (ctx.ask and _mail_has_it(ctx, text))):
        return Plan([calls.Research(question=text)])
    return None


def why(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    if not all(re.search(pattern, text, re.IGNORECASE) for pattern in _WHY):
        return None
    words = re.sub(f"(?i){'|'.join(_WHY)}|\\b(?:stay|kept|left)\\w*", " ", text)
    bare_number = re.fullmatch(r"(?i)(?:\W|was|is|did|for|about|not|no|you)*(\d{1,12})\W*", words)
    quiet = re.search(r"(?i)quiet|silen|ignor|skip|n't|\bno\b|\bnot\b|なかった|ない|静か", text)
    if quiet and len(cited) != 1 and not numbered(words, cited):  # "that one" is then the last quiet mail
        judged = verdicts.judged(ctx.db, ctx.now - timedelta(days=7))
        cited = [stored.id for stored, verdict in judged if not verdict.alert][-1:]
    if mail_id := meant(ctx, bare_number[1] if bare_number else words, cited):
        return Plan([calls.Explain(id=mail_id)])
    return Plan(say=ctx.say("I found no such mail. Name it, as in /why 12.", "該当するメールは見つかりませんでした。"))


def one_mail(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    whole = re.fullmatch(
        r"(?i)(?:show|read|open)(?: me)? (?:(\d{1,12})|it|that"
        r"|(?:the \w+ |that )?(?:one|e?mail|message)? ?#?\d*)\W*|.*(?:見せて|表示して)\W*",
        text,
    )
    if mail_id := numbered(text, cited):
        return Plan([calls.ReadMail(id=mail_id)], verbatim=bool(whole))
    if whole and (mail_id := meant(ctx, whole[1] or "", cited)) and text.isascii():
        return Plan([calls.ReadMail(id=mail_id)])
    if re.search(
        r"(?i)\b(?:last|latest|newest|most recent) (?:e?mail|message)(?: say| about)?\W*$|^最新のメール",
        text,
    ):
        newest = next(loops.arrived_since(ctx.db, ctx.now - timedelta(days=365)), None)
        if newest and all(concept.loose for concept in understand(text, ()).concepts):
            return Plan([calls.ReadMail(id=newest.id)])
    return None


def listing(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    if first_match(text, r"what (?:do you (?:remember|know about me)|is in your memory)\W*$", "何を覚えて"):
        return Plan([calls.ReadMemory()])
    if wanted := first_match(
        text,
        r"search (?:my |the )?(?:e?mails?|inbox|messages) for (.+?)[.?]?$",
        r"(?:find|list|show)(?: me)?(?: all)?(?: the| my)? (?:e?mails|mail|messages) "
        r"(?:about|from|mentioning|containing) (?!today|yesterday|this |last )(.+?)[.?]?$",
        r"(.+?)の?メールを(?:探して|検索)",
    ):
        return Plan([calls.SearchMail(query=wanted[1])])
    for call, default, pattern in _LISTS:
        rest = re.sub(pattern, _what_is_skipped, text, flags=re.IGNORECASE)
        question = understand(_GENERAL.sub(" ", rest), ())
        general = all(concept.loose or concept.word in "何誰人" for concept in question.concepts)
        if rest != text and general and not (cited and question.refers_back):
            days = _days_ahead(ctx, text) if call is calls.ListDeadlines else _days_back(ctx, text)
            return Plan([call(days=default if days is None else min(days, 3650))])
    return None


def small_talk(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    if first_match(text, r"(?:thanks|thank you|cheers|ok|okay|great|ありがとう\w*)\W*$"):
        return Plan(say=ctx.say("You are welcome.", "どういたしまして。"))
    if first_match(
        text, r"(?:hello|hi|hey|good \w+|help|what can you do|who are you|こんにちは|おはよう\w*|ヘルプ)\W*$"
    ):
        english = "Ask me about your mail, for a reminder or for a draft. /help has examples."
        return Plan(say=ctx.say(english, "メールについて聞いてください。/help に例があります。"))
    return None


def _mail_has_it(ctx: Context, text: str) -> bool:
    return any(not hit.missing for hit in retrieve(ctx, understand(text, memory.facts(ctx.home))))


def _what_is_skipped(match: re.Match[str]) -> str:
    """What a `.*` passed over still counts: "any *Northrail* mail" is a search."""
    asking = (
        r"\b(?:answer|repl|respon|unanswer|unrepl|wait|expect|miss|catch|alert|urgent|important|attention"
        r"|due|dead|overdue|coming|to-?do|pay|arriv|never|summar)\w*|[^ -~]+"
    )
    return re.sub(asking, " ", match[0], flags=re.IGNORECASE) + " "


def _days_back(ctx: Context, text: str) -> int | None:
    today = ctx.now.date()
    periods = {"yesterday|overnight|last night|昨日": 1, "today|this morning|今日|今朝": 0}
    periods |= {
        "this week|今週": today.weekday(),
        "last week|先週": today.weekday() + 7,
        "week": 7,
        "month|今月": 31,
    }
    if named := re.search(r"(?i)\bsince (.+)", text):
        days = [day for found in find_dates(named[1], today) for day in found.days]
        if days:
            return (today - days[0]).days if days[0] <= today else (today - days[0]).days % 7
    return _days(text, periods)


def _days_ahead(ctx: Context, text: str) -> int | None:
    return _days(text, {"tomorrow|明日": 1, "today|今日": 0, "next week|来週": 14, "week|今週": 7, "month|今月": 31})


def _days(text: str, periods: dict[str, int]) -> int | None:
    if counted := re.search(r"(?i)(\d{1,4}) ?(?:days?|日間|(weeks?|週間))", text):
        return int(counted[1]) * (7 if counted[2] else 1)
    return next((days for words, days in periods.items() if re.search(words, text, re.IGNORECASE)), None)
