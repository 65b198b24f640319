"""Jobs that change an item, or Kotonia's own state. They are not tools: only the owner's own words reach them.

What the owner has plainly named is done at once. Where the job or the item is a guess, they are asked first.
"""

import re
from collections.abc import Iterator
from datetime import datetime

from kotonia.agenda.actions import chosen
from kotonia.agenda.items import Items
from kotonia.agent.context import Context, Proposal, Result
from kotonia.agent.intents import Request, commands
from kotonia.agent.jobs.target import Target, meant, which
from kotonia.errors import ConfigError
from kotonia.notify.clock import local
from kotonia.store import items, mail
from kotonia.text.dates import parse_when
from kotonia.text.words import key_stems, stems
from kotonia.trust import Untrusted, line

_IDS = re.compile(r"all|[\d ,-]+")  # e.g. 3-7, 9


def on_item(request: Request) -> Iterator[Result]:
    ctx, job = request.ctx, request.job
    if job == "done" and request.given is not None and _IDS.fullmatch(request.about.lower()):
        targets = [Target(each) for each in chosen(ctx.items, [request.about])]
    elif (target := meant(request, is_open=job in ("done", "snooze"))) and (target.sure or not request.typed):
        targets = [target]
    else:
        yield Result(Untrusted(commands.usage(request.text))) if request.typed else which(request)
        return
    until = _moment(request) if job == "snooze" else None
    actions = ctx.actions
    for target in targets:
        if not _agreed(request, target, until):
            yield _not_done(ctx)
            continue
        if until:
            actions.snooze(target.id, until)
        elif job in ("noise", "important"):
            actions.feedback(target.id, wanted=job == "important")
        else:
            (actions.done if job == "done" else actions.reopen)(target.id)
        yield Result(Untrusted(_outcome(request, target, until)), (str(target.id),))


def cancel(request: Request) -> Iterator[Result]:
    """The reminder with most of the words; of equals, the one last shown or else last set."""
    ctx = request.ctx
    reminders = [item for item in ctx.items.open if item.snoozed]
    if request.about.isdecimal() and request.about in request.text:
        target = Target(int(request.about))
    elif reminders:
        asked = key_stems(request.text)
        shared = {item.number: len(asked & stems(ctx.items.name(item).raw)) for item in reminders}
        best = max(shared, key=lambda each: (shared[each], each in request.cited, each))
        target = Target(best, list(shared.values()).count(shared[best]) == 1)
    else:
        yield ctx.said("no_reminder")
        return
    if agreed := _agreed(request, target):
        ctx.actions.cancel_reminder(target.id)
    yield Result(Untrusted(_outcome(request, target, None))) if agreed else _not_done(ctx)


def pause(request: Request) -> Iterator[Result]:
    ctx = request.ctx
    until = None if request.job == "resume" or request.when == "off" else _moment(request)
    said = ctx.say("did_pause", local(until, ctx.config)) if until else ctx.say("did_resume")
    if agreed := request.sure or _ask(ctx, said):
        ctx.actions.pause(until)
    yield Result(Untrusted(said)) if agreed else _not_done(ctx)


def check(request: Request) -> Iterator[Result]:
    ctx = request.ctx
    if not ctx.check:
        raise ConfigError("Mail cannot be checked from here. Run `kotonia tick`.")
    before = {(item.id, item.mail_id) for item in ctx.items.alerted}
    report = ctx.check()
    lines = ctx.lines(Items(ctx.db, ctx.config, ctx.now))
    text = [ctx.say("checked", report.new, report.alerts), *report.errors]
    text += [lines.explained(item) for item in lines.items.alerted if (item.id, item.mail_id) not in before]
    yield Result(Untrusted("\n".join(text)), tuple(map(str, lines.cited)))


def _moment(request: Request) -> datetime:
    ctx = request.ctx
    found = parse_when(request.when, ctx.now) or (request.given is None and parse_when(request.text, ctx.now))
    return found or ctx.actions.moment(request.when or "tomorrow")


def _outcome(request: Request, target: Target, until: datetime | None) -> str:
    ctx = request.ctx
    said = ctx.say(f"did_{request.job}", until and local(until, ctx.config))
    named = [item for item in items.find(ctx.db, target.id) if item.siblings or not item.mail_id]
    lines = [f"[{item.id}] {line(item.what, 100)}" for item in named] or [ctx.cite(mail.get(ctx.db, target.id))]
    return "\n".join(f"{said}: {each}" for each in lines)


def _agreed(request: Request, target: Target, until: datetime | None = None) -> bool:
    return (request.sure and target.sure) or _ask(request.ctx, _outcome(request, target, until))


def _ask(ctx: Context, outcome: str) -> bool:
    asked = Untrusted(f"{ctx.say('is_this_meant')}\n{outcome}")
    return ctx.ask(Proposal(asked, exposed=False, can_stand=False)) == "once"


def _not_done(ctx: Context) -> Result:
    return Result(Untrusted(ctx.say("not_done")), state="refused")
