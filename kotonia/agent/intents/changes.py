"""Requests to write something: a fact, a reminder, a rule or a draft."""

import re
from collections.abc import Sequence

from kotonia.agent import calls
from kotonia.agent.context import Context
from kotonia.agent.intents.plan import Plan, first_match, meant
from kotonia.agent.tools import drafts
from kotonia.store import mail as mail_store
from kotonia.text.dates import parse_when
from kotonia.trust import line

_ASKS = r"(?!(?:what|when|where|who|which|why|how|if|whether)\b)"
_PLEASE = r"(?:おいて|いて)?(?:ください|下さい|ね|ほしい|くれる|もらえますか)?[。！!？?]*"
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


def fact(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    match = first_match(
        text,
        rf"(?:remember|note(?: down)?|make a note|(?:keep|bear) in mind|don't forget|fyi)"
        rf"(?: that| this:)?+[:, ]++{_ASKS}(.+)",
        r"(?:put|add|save|write)(?: down)? (?:in|to) (?:my|your) (?:notes|memory)(?: that)?[:, ]+(.+)",
        rf"(?:覚えて|メモして){_PLEASE}[:：、 ]+(.+)",
        rf"(.+?)(?:ということを|ことを|と|って|を|。|、)?(?:覚えて|おぼえて|記憶して|メモして){_PLEASE}$",
    )
    return Plan([calls.Remember(text=_sentence(match[1]))]) if match else None


def reminder(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    match = first_match(
        text,
        rf"(?:(?:remind|ping|nudge) me|(?:set|add|create)(?: me)? a reminder(?: for)?|remember(?= to ))"
        rf"[:, ]*+{_ASKS}(?!(?:every|each)\b)(.*)",
        rf"({_TIME}),? remind me(.*)",
        rf"(?!毎)(.+?)(?:リマインドして|リマインダーを?(?:設定|セット)して|思い出させて){_PLEASE}$",
        rf"({_TIME_JA}に.+?)(?:知らせて|通知して){_PLEASE}$",
    )
    if not match:
        return None
    plan = remind(ctx, " ".join(match.groups()), cited)
    return None if plan.say and re.match("(?i)remember|remind me of", text) else plan


def remind(ctx: Context, words: str, cited: Sequence[int]) -> Plan:
    """The time is at the start or the end, so a date inside the text stays in the text."""
    words = " ".join(words.split()).rstrip(".!?")
    splits = (
        rf"(?P<when>{_TIME})(?P<what>.*)",
        rf"(?P<what>.*?) (?P<when>(?!(?:the|an?|of) ){_TIME})$",
        rf"(?P<what>.*?)(?P<when>{_TIME_JA})[に、]*(?P<more>.*)",
    )
    found = filter(None, (re.match(split, words, re.IGNORECASE) for split in splits))
    match = next((match for match in found if parse_when(match["when"], ctx.now)), None)
    if not match:
        return Plan(say=ctx.say('When? Say for example "remind me on Friday to call Ada".', "いつですか？"))
    what = match["what"] + match.groupdict().get("more", "")
    what = re.sub(r"(?i)^[ ,:]*(?:to|about|of|that)\b|(?:のことを|ことを|ように?|を|と|って)、?$", "", what).strip(
        " ,:"
    )
    if re.fullmatch("(?i)|it|that|this|(that|this) (one|e?mail)|[そこ]れ", what):
        if not cited:
            return Plan(
                say=ctx.say('Of what? Say for example "remind me on Friday to call Ada".', "内容も教えてください。")
            )
        what = f"Mail {cited[0]}: {line(mail_store.get(ctx.db, cited[0]).mail.subject, 90)}"
    return Plan([calls.AddReminder(text=what, when=match["when"])])


def rule(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    later = r"(?:from now on|in (?:the )?future|going forward|from today(?: on)?)"
    tell = r"(?:tell|alert|notify|warn|bother)"
    if match := first_match(
        text,
        rf"(?:{later}[, ]+)?(?:stop|quit|don't|do not) {tell}(?:ing)? me "
        r"(?:about|of|with) (.+?)(?: any ?more)?\W*$",
    ):
        exact = re.search(r"\b(?:from|to|list|account|subject):", match[1])
        return Plan([calls.EditChecklist(item=f"{'Never tell me about' if exact else 'Ignore'} {match[1]}.")])
    match = first_match(
        text,
        rf"{later}[, ]+(?:please )?(.+)",
        rf"({tell} me .+?),? {later}\W*$",
        r"add (?:a rule|to (?:my|the) checklist)(?: to)?[:, ]+(.+)",
        rf"((?:(?:always|never) {tell} me|ignore|(?:alert|notify|warn) me|let me know (?:when|if|whenever)"
        r"|tell me whenever|remind me (?:every|each)|(?:every|each) \w+[^?]*$)\b.*)",
        r"(?:今後|これから)は?、?(.+(?:て|で|ください))[。！]?$",
        r"(毎[朝晩日週月].+て(?:ください)?)[。！]?$",
    )
    return Plan([calls.EditChecklist(item=_sentence(match[1]))]) if match else None


def draft(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    match = first_match(
        text,
        r"(?:(?:draft|write|compose|prepare)(?: me| up)?(?: an?)?(?: \w+)? "
        r"(?:reply|response|answer|e?mail|note)\b"
        r"|(?:reply|respond|write back|get back)\b)(?: to\b(?! say)| for\b)?(?P<who>.*?)"
        r"(?:(?:\b(?:saying|to say|and say|(?:and )?tell(?:ing)? \w+)(?: that)?\b"
        r"|(?<=\w )that(?= (?:i|we|it|the)\b)"
        r"|[:,](?= )|(?= (?:politely|asking|thanking|accepting|declining|confirming)\b))(?P<gist>.*))?$",
        r"(?:(?P<who>.*?)(?:に|への?)、?)?(?:(?P<gist>.+?)(?:という|と|って))?(?:返信|返事)の?(?:下書き)?を?"
        rf"(?:下書きして|書いて|作って|作成して|して){_PLEASE}$",
    )
    return draft_to(ctx, match["who"] or "", match["gist"] or "", cited) if match else None


def draft_to(ctx: Context, who: str, gist: str, cited: Sequence[int]) -> Plan:
    if not (mail_id := meant(ctx, who, cited)):
        return Plan(
            say=ctx.say("I found no such mail. Name it, as in /draft 12 TEXT.", "返信先のメールが見つかりません。")
        )
    gist = gist.strip(" :,")
    quoted = re.fullmatch(r'["“「](.+)["”」]\.?', gist, re.DOTALL)
    text = quoted[1] if quoted else drafts.compose(ctx, mail_store.get(ctx.db, mail_id), gist)
    return Plan([calls.SaveDraft(id=mail_id, text=text)], "code" if quoted else "exposed model")


def impossible(ctx: Context, text: str, cited: Sequence[int]) -> Plan | None:
    if not first_match(
        text,
        r"(?:send(?! me)|forward|delete|archive|trash|unsubscribe"
        r"|mark\b.* as|move\b.* (?:folder|trash|spam))\b",
        rf".*(?:送信|転送|削除|既読に)して{_PLEASE}$",
    ):
        return None
    english = "I cannot send, move, mark or delete mail. I can save a draft of a reply for you to send."
    return Plan(say=ctx.say(english, "メールの送信・移動・削除はできません。返信の下書きは保存できます。"))


def _sentence(words: str) -> str:
    """With a capital and a full stop, unless either could change an address or a code."""
    words = words.strip().rstrip("?")
    first, last = words.split()[0], words.split()[-1]
    words = words[0].upper() + words[1:] if first.isalpha() else words
    return words + "." * (last.isalpha() and last.isascii())
