"""Jobs that code answers alone: lists, counts and sums, each line cited."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from kotonia.agenda import days, query
from kotonia.agenda.bills import owed
from kotonia.agenda.brief import gather, written
from kotonia.agenda.lines import Lines
from kotonia.agent import calls, tools
from kotonia.agent.context import Context, Result
from kotonia.agent.evidence.retrieve import retrieve
from kotonia.agent.intents import Request
from kotonia.agent.jobs import asking
from kotonia.agent.jobs.target import meant, numbered, which
from kotonia.agent.tools.reads import LISTED, caveats
from kotonia.checklist import explain
from kotonia.checklist.load import load_checklist
from kotonia.store import feedback
from kotonia.store import search as mail_search
from kotonia.store.search import Query
from kotonia.text.dates.periods import find_period
from kotonia.text.wording import day
from kotonia.trust import Untrusted, line

FITS = 0.66  # the least score of a mail that is from the person described


def bills(request: Request) -> Iterator[Result]:
    lines = request.ctx.lines()
    period = find_period(request.text, lines.items.today, back=False)
    yield _result(lines, owed(lines, period[1] if period else date.max, request.account))


def agenda(request: Request) -> Iterator[Result]:
    lines, count = request.ctx.lines(), int((request.given or {}).get("days") or days.DAYS)
    today = lines.items.today
    first, last = _period(request, back=False) or (today, today + timedelta(max(count, 1) - 1))
    first = max(first, today) if today <= last else first
    yield _result(lines, days.agenda(lines, first, last))


def brief(request: Request) -> Iterator[Result]:
    ctx, lines = request.ctx, request.ctx.lines()
    period = find_period(request.text, ctx.now.date(), back=True)
    since = _midnight(request, period[0]) if period else ctx.now - timedelta(days=1)
    yield _result(lines, [*written(lines, gather(ctx.items, since), is_seen=ctx.is_seen), *caveats(ctx)])


def todo(request: Request) -> Iterator[Result]:
    lines = request.ctx.lines()
    yield _result(lines, lines.section(lines.say("open"), lines.items.open, lines.item) or [lines.say("none_open")])


def waiting(request: Request) -> Iterator[Result]:
    """Asked about one person who has answered, it answers from their mail."""
    ctx, lines = request.ctx, request.ctx.lines()
    awaited = ctx.items.awaited()
    hits = retrieve(ctx, request.about) if request.about else []
    if named := [hit.stored for hit in hits[:3] if hit.score >= hits[0].score - 0.05]:
        if not (awaited := [stored for stored in named if stored in awaited][:1]):
            yield from asking.question(request)
            return
        heading = ctx.say("no_reply_yet")
    else:
        heading = lines.say("they_owe")
    nothing = ctx.say("none_awaited")
    yield _result(lines, lines.section(heading, awaited, lines.mail) or [nothing])


def rules(request: Request) -> Iterator[Result]:
    ctx, text, previous = request.ctx, [], None
    for row in explain.rows(load_checklist(ctx.home, ctx.config, ctx.db), ctx.config):
        if previous != (previous := row.entry.text):
            text.append(f"- {line(Untrusted(row.entry.text))}")
        reading = explain.record(row, ctx.lines().language, ctx.now)["reading"]
        text.append(f"    {row.kind}: {line(Untrusted(str(reading)))}")
    lines, marked = ctx.lines(), feedback.corrections(ctx.db)[::-1]
    text = text or [ctx.say("no_rules")]
    for heading, wanted in (("marked_important", True), ("marked_noise", False)):
        text += lines.section(
            ctx.say(heading), [each.stored for each in marked if each.wanted == wanted], lines.mail, 5
        )
    yield Result(Untrusted("\n".join(text)))


def search(request: Request) -> Iterator[Result]:
    yield tools.perform(request.ctx, calls.SearchMail(query=request.words or request.about or request.text), "code")


def show(request: Request) -> Iterator[Result]:
    """One mail, or a list if the words pick out several."""
    if request.given is None and not numbered(request) and request.which == "all" and any(request.narrowing):
        yield from filtered(replace(request, job="list"))
    elif target := meant(request):
        yield tools.perform(request.ctx, calls.ReadMail(id=target.id), "code")
    else:
        yield which(request)


def filtered(request: Request) -> Iterator[Result]:
    """A list or a count. The heading shows the search that was made, so that a misreading is seen."""
    ctx, lines, (people, operators) = request.ctx, request.ctx.lines(), request.narrowing
    wanted = query.parse(" ".join(operators), ctx.items)
    wanted = replace(wanted, outgoing=bool(wanted.outgoing), account=request.account)
    shown = [*operators, *([f"account:{wanted.account}"] if wanted.account else [])]
    if addresses := [_address(ctx, each, outgoing=bool(wanted.outgoing)) for each in people]:
        theirs = (
            replace(wanted, recipient=each) if wanted.outgoing else replace(wanted, sender=each) for each in addresses
        )
        wanted = replace(wanted, among=[mail_id for each in theirs for mail_id in mail_search.ids(ctx.db, each)])
        side = "to" if wanted.outgoing else "from"
        shown.append(" OR ".join(f"{side}:{line(Untrusted(each), 60)}" for each in addresses))
    if period := _period(request, back=True):
        first, last = period
        wanted = replace(wanted, since=_midnight(request, first), until=_midnight(request, last + timedelta(1)))
        shown.append(" – ".join(day(each).to(lines.language) for each in dict.fromkeys(period)))
    yield _result(lines, _counted(request, lines, wanted, " ".join(shown)))


def listed(request: Request) -> Iterator[Result]:
    count = int((request.given or {}).get("days") or (1 if request.job in ("missed", "mail") else 30))
    lists: dict[str, calls.Call] = {
        "missed": calls.ListAlerts(days=count),
        "mail": calls.ListMail(days=count),
        "due": calls.ListDeadlines(days=count),
        "unanswered": calls.ListUnanswered(days=count),
        "memory": calls.ReadMemory(),
    }
    yield tools.perform(request.ctx, lists[request.job], "code")


def said(request: Request) -> Iterator[Result]:
    yield Result(Untrusted(request.words)) if request.job == "say" else request.ctx.said(request.job)


def _address(ctx: Context, person: str, *, outgoing: bool) -> str:
    """The words, if a name or an address has them. Else the address on the mail that plainly fits: "my dentist"."""
    query = Query(recipient=person, outgoing=True) if outgoing else Query(sender=person, outgoing=False)
    if mail_search.ids(ctx.db, query, 1):
        return person
    best = next((hit for hit in retrieve(ctx, person) if hit.stored.outgoing == outgoing), None)
    if not best or not (best.named or best.score >= FITS):
        return person
    return next(iter(best.stored.mail.recipients if outgoing else ()), best.stored.mail.sender).raw


def _counted(request: Request, lines: Lines, wanted: Query, described: str) -> list[str]:
    ctx = request.ctx
    ids = mail_search.ids(ctx.db, wanted)
    heading = ctx.say("mails", len(ids)) + (f" ({described})" if described else "")
    shown = mail_search.load(ctx.db, ids[: LISTED if request.job == "list" else 10])
    more = [lines.say("more", len(ids) - len(shown))] if len(ids) > len(shown) else []
    return [heading, *map(lines.mail, shown), *more]


def _period(request: Request, *, back: bool) -> tuple[date, date] | None:
    today = request.ctx.now.date()
    return find_period(request.text, today, back=back) or find_period(request.when, today, back=back)


def _midnight(request: Request, when: date) -> datetime:
    return datetime.combine(when, time(), request.ctx.now.tzinfo)


def _result(lines: Lines, text: Sequence[str]) -> Result:
    keys = tuple(map(str, dict.fromkeys(lines.cited)))
    return Result(Untrusted("\n".join(text)), keys, state="done" if keys else "empty")
