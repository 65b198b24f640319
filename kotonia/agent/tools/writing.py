"""Tools that write something of the owner's: a reminder, a fact, a rule or a draft."""

import difflib
import json
import re
from collections.abc import Iterator
from datetime import datetime

from kotonia.agent import composing, drafts, occasions, target
from kotonia.agent.context import Change, Context, Result
from kotonia.agent.retrieve import retrieve
from kotonia.agent.tool import TOOLS, Line, Text, tool
from kotonia.checklist import parse_checklist
from kotonia.home import memory
from kotonia.home.files import read_text, rewrite
from kotonia.home.markdown import with_item
from kotonia.store import agent_log, mail
from kotonia.store.mail import StoredMail
from kotonia.text.words import keywords, terms
from kotonia.trust import Untrusted, line

_QUOTED = re.compile(r'["“「](.+)["”」]\.?', re.DOTALL)  # e.g. "See you then"


@tool(
    "write",
    "/draft ID TEXT",
    sentences=[
        *("draft a reply to {about} saying {text}", "draft a reply saying {text}"),
        *("reply to {about}: {text}", "reply to {about} saying {text}"),
    ],
    examples={
        "tell Hana that Tuesday suits me": 'about="Hana", text="Tuesday suits me"',
        "write back to the clinic and decline politely": 'about="clinic"',
        "what does Leon want\nanswer him yes": 'about="it"',
        "林さんに参加しますと返信を書いて": 'about="林さん", text="参加します"',
        "reply to the ryokan that we'll be late": 'about="ryokan", text="we\'ll be late"',
        "大家さんにお礼の文面つくって": 'about="大家さん"',
        "先生に明日休みますと返信して": 'about="先生", text="明日休みます"',
        "draft something to the builder asking for a date": 'about="builder"',
    },
)
def draft(ctx: Context, about: Line = "", text: Text = "") -> Iterator[Change | Result]:
    """Save a reply as a local file; "quoted text" is kept word for word."""
    stored = mail.get(ctx.db, ctx.items.head(target.mail(ctx, about).number))
    if quoted := _QUOTED.fullmatch(text):
        yield _draft(ctx, stored, quoted[1], exposed=False)
    else:
        is_dictated = bool(text) or ctx.is_command
        yield _draft(
            ctx, stored, composing.reply(ctx, stored, text if is_dictated else ctx.words, dictated=is_dictated)
        )


@tool(
    "write",
    "/revise HOW",
    sentences=["make it {how}"],
    examples={
        "tell Hana yes\ntoo formal, warmer please": 'how="warmer"',
        "返信を書いて\nもっと短くして": 'how="もっと短く"',
        "add that ill bring snacks": 'how="add that ill bring snacks"',
        "take out the last line": 'how="take out the last line"',
        "shorter": 'how="shorter"',
    },
)
def revise(ctx: Context, how: Line) -> Iterator[Change | Result]:
    """Change the reply that was just drafted.

    That is in the log, whether or not it was saved.
    """
    logged = [
        each.call.raw for each in agent_log.latest(ctx.db, 50) if each.call.raw.startswith('{"tool": "save_draft"')
    ]
    if not logged:
        yield ctx.said("no_draft")
        return
    last = json.loads(logged[-1])
    stored = mail.get(ctx.db, last["id"])
    yield _draft(ctx, stored, composing.revised(ctx, stored, Untrusted(last["text"]), how))


@tool(
    "write",
    "/remember FACT",
    sentences=["remember that {text}", "note that {text}", "{text}と覚えておいて", "{text}と覚えて"],
    examples={
        "keep in mind Nils is my accountant": 'text="Nils is my accountant"',
        "林さんは大家さんです、メモして": 'text="林さんは大家さんです"',
        "かかりつけは森下先生です。覚えておいてください": 'text="かかりつけは森下先生です"',
        "for your notes, my day rate is 420 now": 'text="my day rate is 420 now"',
    },
)
def remember(ctx: Context, text: Line = "") -> Iterator[Change]:
    """Keep a fact about you in MEMORY.md."""
    fact = text if ctx.is_command else _sentence(text or ctx.words)

    def make() -> Result:
        memory.remember(ctx.home, fact)
        return ctx.said("remembered")

    yield Change(f"{ctx.say('add_memory')}:\n+ {fact}", make)


@tool(
    "write",
    "/remind WHEN TEXT",
    sentences=["remind me {timed}", "{timed}リマインドして", "set a reminder {timed}", "set a reminder for {timed}"],
    examples={
        "nudge me sun 6pm to take the bins out": 'when="sun 6pm", text="take the bins out"',
        "remind me of the rent the day before its due": 'when="the day before", text="rent"',
        "when is the vet\nping me about that on the 9th": 'when="the 9th", text="it"',
        "remind me to thank her": 'text="thank her"',
        "明日の朝、薬を買うよう知らせて": 'when="明日の朝", text="薬を買う"',
        "その前日にリマインドお願いします": 'when="前日"',
        "don't let me forget to ring mum on Sunday": 'when="Sunday", text="ring mum"',
        "15時に歯医者へ電話ってリマインドして": 'when="15時", text="歯医者へ電話"',
        "set a reminder for the 25th to invoice Bea": 'when="the 25th", text="invoice Bea"',
    },
)
def remind(ctx: Context, when: Line = "", text: Line = "") -> Iterator[Change | Result]:
    """Set a reminder."""
    before = occasions.said_before(ctx)
    moment, text = ctx.moment(when), "" if before and text in before[0] else text
    if not (before or moment):
        yield _on_the_day(ctx, text)
        return
    after = ctx.words[before.end() :] if before and before[0].isascii() else ""  # in Japanese the occasion comes first
    occasion, _, errand = after.partition(" to ")
    if not (keywords(f"{occasion} {text}") or terms(text)[1:] or ctx.shown):
        yield ctx.said("of_what")
        return
    if before or (ctx.shown and not keywords(text)):
        about = occasion if errand or keywords(occasion) else text
        stored = mail.get(ctx.db, ctx.items.head(target.mail(ctx, about).number))
        text = errand or _named(stored)
        moment = occasions.moment_before(ctx, before, stored, about) if before else moment
    yield _reminder(ctx, text, moment) if moment else ctx.said("no_date", stored.id)


@tool(
    "write",
    "/rule ITEM",
    sentences=["from now on {text}", "from now on, {text}", "add a rule: {text}", "今後は{text}"],
    examples={
        "always alert me when the school writes": "",
        "every monday at 8 send me the unpaid bills": "",
        "no more pings about parcels in future": "",
        "これから病院のメールは必ず知らせて": "",
        "毎朝7時にまとめを送ってください": "",
        "whenever a mail mentions a tender, ping me": "",
    },
)
def add_rule(ctx: Context, text: Line = "") -> Iterator[Change]:
    """Add a standing rule or schedule for future mail to HEARTBEAT.md."""
    yield _rule(ctx, text if ctx.is_command else _sentence(text or ctx.words))


@tool("write", sentences=["stop telling me about {text}", "don't tell me about {text}"])
def ignore(ctx: Context, text: Line) -> Iterator[Change]:
    """Add an Ignore line, or for an address a Never rule."""
    is_exact = re.search(r"\b(?:from|to|list|account|subject):", text)
    yield _rule(ctx, f"{'Never tell me about' if is_exact else 'Ignore'} {text}.")


def _on_the_day(ctx: Context, text: str) -> Change | Result:
    """Words that are neither a time nor the errand may describe a mail's day, such as the last for cancelling."""
    described = ctx.beyond(f"{text} {' '.join(TOOLS['remind'].examples)}") if text else ""
    for stored in retrieve(ctx, ctx.words)[:1] if described else []:
        for day, count in occasions.days_in(ctx, stored, described).most_common(1):
            if count and day > ctx.now.date() and not ctx.items.warnings(stored):
                return _reminder(ctx, _named(stored), ctx.actions.moment(str(day)))
    return ctx.said("when")


def _reminder(ctx: Context, text: str, at: datetime) -> Change:
    def make() -> Result:
        return ctx.said("reminder_set", ctx.actions.remind(text, at).id, f"{at:%a %Y-%m-%d %H:%M}")

    return Change(f"{ctx.say('reminder')}, {at:%a %Y-%m-%d %H:%M}: {text}", make)


def _named(stored: StoredMail) -> str:
    return f"Mail {stored.id}: {line(stored.mail.subject, 90)}"


def _rule(ctx: Context, item: str) -> Change:
    """Asked even when it is typed, to show the diff."""
    file, old = ctx.home.checklist, read_text(ctx.home.checklist)
    diff = difflib.unified_diff(
        old.splitlines(), with_item(old, item).splitlines(), file.name, file.name, n=1, lineterm=""
    )
    flags = parse_checklist(with_item("", item)).flags
    problems = [f"! {flag.reason.to(ctx.config.language)}" for flag in flags if not flag.unread]

    def make() -> Result:
        rewrite(file, with_item(read_text(file), item))
        return ctx.said("rule_added")

    return Change("\n".join([*diff, *problems]), make, is_plain=False)


def _draft(ctx: Context, stored: StoredMail, text: str | None, *, exposed: bool = True) -> Change | Result:
    if not text:
        return Result(Untrusted(ctx.say("cannot_word", stored.id)), (str(stored.id),))
    reply = drafts.reply(ctx, stored, text)
    shown = f"{ctx.say('draft_of', stored.id)}\nTo: {reply['To'] or ''}\nSubject: {reply['Subject']}\n\n{text}"

    def make() -> Result:
        path = drafts.save(ctx, stored, text)
        return Result(Untrusted(ctx.say("draft_saved", path)), links=(str(path),))

    return Change(shown, make, is_plain=False, draft=text, exposed=exposed, mail_id=stored.id)


def _sentence(words: str) -> str:
    """With a capital and a full stop, unless either could change an address or a code."""
    first, *_ = pieces = words.rstrip("?").split() or [words]
    words = " ".join(pieces)
    words = words[0].upper() + words[1:] if first.isalpha() else words
    return words + "." if pieces[-1].isalpha() and pieces[-1].isascii() else words
