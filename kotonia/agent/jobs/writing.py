"""Jobs that write something of the owner's: a reminder, a fact, a rule or a draft. Each is shown and asked first."""

import re
from collections.abc import Iterator
from datetime import timedelta

from kotonia.agent import calls, tools
from kotonia.agent.context import Result
from kotonia.agent.intents import Request
from kotonia.agent.jobs import asking
from kotonia.agent.jobs.target import meant, which
from kotonia.agent.tools import composing
from kotonia.store import agent_log, cards, items, mail
from kotonia.text.dates import parse_when
from kotonia.text.words import keywords
from kotonia.trust import Untrusted, line

_BEFORE = re.compile(r"(\d{1,3}) days? before")  # as form.toml has the model write it
_QUOTED = re.compile(r'["“「](.+)["”」]\.?', re.DOTALL)  # e.g. "See you then"


def remind(request: Request) -> Iterator[Result]:
    ctx, when, text = request.ctx, request.when, request.words
    before = _BEFORE.search(when)
    if not (before or parse_when(when, ctx.now)):
        if request.sure:
            yield ctx.said("when")
        else:
            yield from asking.question(request)
        return
    if before or not keywords(text):
        if not (target := meant(request, is_open=True)):
            yield ctx.said("of_what")
            return
        stored = ctx.items.stored(target.id)
        text, card = f"Mail {stored.id}: {line(stored.mail.subject, 90)}", cards.get(ctx.db, stored.id)
        if before:
            days = [item.due for item in items.find(ctx.db, target.id)]
            days += [each.day for each in card.of("owed", "ask", "event")] if card else []
            if not (day := next(filter(None, days), None)):
                yield ctx.said("no_date", stored.id)
                return
            when = str(day - timedelta(int(before[1])))
    yield tools.perform(ctx, calls.AddReminder(text=text, when=when), "owner" if request.typed else "code")


def remember(request: Request) -> Iterator[Result]:
    fact = request.words if request.typed else _sentence(_own(request))
    yield tools.perform(request.ctx, calls.Remember(text=fact), "owner" if request.typed else "code")


def rule(request: Request) -> Iterator[Result]:
    """Asked even when it is typed, to show the diff."""
    item = request.words if request.typed else _sentence(request.text if request.given is None else request.words)
    if request.job == "ignore":
        exact = re.search(r"\b(?:from|to|list|account|subject):", request.words)
        item = f"{'Never tell me about' if exact else 'Ignore'} {request.words}."
    yield tools.perform(request.ctx, calls.EditChecklist(item=item), "code")


def draft(request: Request) -> Iterator[Result]:
    ctx = request.ctx
    if not (target := meant(request, is_open=True)):
        yield which(request)
        return
    stored, dictated = mail.get(ctx.db, target.id), request.given is not None
    if dictated and (quoted := _QUOTED.fullmatch(request.words)):
        yield tools.perform(ctx, calls.SaveDraft(id=stored.id, text=quoted[1]), "code")
    else:
        yield _saved(
            request,
            stored.id,
            composing.reply(ctx, stored, request.words if dictated else request.text, dictated=dictated),
        )


def revise(request: Request) -> Iterator[Result]:
    """The last draft is in the log, whether or not it was saved."""
    ctx = request.ctx
    logged = (calls.parse(entry.call) for entry in agent_log.latest(ctx.db, 50))
    drafts = [call for call in logged if isinstance(call, calls.SaveDraft)]
    if not drafts:
        yield ctx.said("no_draft")
        return
    stored, how = mail.get(ctx.db, drafts[-1].id), request.words if request.typed else request.text
    yield _saved(request, stored.id, composing.revised(ctx, stored, Untrusted(drafts[-1].text), how))


def _saved(request: Request, mail_id: int, text: str | None) -> Result:
    ctx = request.ctx
    if not text:
        return Result(Untrusted(ctx.say("cannot_word", mail_id)), (str(mail_id),))
    result = tools.perform(ctx, calls.SaveDraft(id=mail_id, text=text), "exposed model")
    return Result(result.text, (str(mail_id),), result.links, state=result.state)


def _own(request: Request) -> str:
    """The model may cut the owner's words, and never change them."""
    return request.words if request.words and request.words.lower() in request.text.lower() else request.text


def _sentence(words: str) -> str:
    """With a capital and a full stop, unless either could change an address or a code."""
    first, *_ = pieces = words.rstrip("?").split() or [words]
    words = " ".join(pieces)
    words = words[0].upper() + words[1:] if first.isalpha() else words
    return words + "." if pieces[-1].isalpha() and pieces[-1].isascii() else words
