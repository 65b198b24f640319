"""Lists and counts. Code writes them, so no mail can hide another from one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby

from kotonia.agenda import brief as briefs
from kotonia.agenda import catching_up, query
from kotonia.agenda.days import DAYS
from kotonia.agenda.days import agenda as by_day
from kotonia.agenda.lines import Lines
from kotonia.agent.context import Context, Result
from kotonia.agent.retrieve import noted_senders, retrieve
from kotonia.agent.tool import Line, tool
from kotonia.checklist import explain
from kotonia.checklist.load import load_checklist
from kotonia.home import memory as notes
from kotonia.store import alerts, cards, feedback, items, runs, verdicts
from kotonia.store import mail as mail_store
from kotonia.store import search as index
from kotonia.store.search import Query
from kotonia.text.dates.periods import find_period
from kotonia.text.wording import day
from kotonia.text.words import key_stems, stems
from kotonia.trust import Untrusted, line

LISTED, FOUND = 30, 10
_OWED = 30  # days for which a reply is owed


@tool(
    "read",
    "/brief",
    sentences=[
        "what did I miss",
        "what did I miss {period}",
        "見逃したメールは",
        "{period}見逃したメールは",
        "brief me",
    ],
    examples={
        "catch me up": "",
        "anything important since yesterday?": 'when="since yesterday"',
        "what needs my attention": "",
        "何か大事なメール来てる？": "",
        "give me the morning rundown": "",
        "whats new and what needs doing": "",
        "今朝のまとめお願い": "",
    },
    served=True,
)
def brief(ctx: Context, when: Line = "") -> Iterator[Result]:
    """Where things stand: all that is new or needs attention."""
    lines, days = ctx.lines(), period(ctx, when, back=True)
    since = ctx.midnight(days[0]) if days else ctx.now - timedelta(days=1)
    text = briefs.written(lines, briefs.gather(ctx.items, since), is_seen=ctx.is_seen)
    yield from listed(ctx, lines, [*text, *_caveats(ctx)])


@tool(
    "read",
    "/agenda [DAYS]",
    sentences=[
        *("what is due", "what is due {period}", "what's due", "what's due {period}"),
        *("what is on {period}", "what's on {period}", "{period}の予定は", "{period}の予定を教えて"),
    ],
    examples={
        "wat have i got tomorow": 'when="tomorrow"',
        "anything coming up soon?": "",
        "how does next week look": 'when="next week"',
        "any deadlines or appointments on the 3rd": 'when="the 3rd"',
        "what's on friday\nand the weekend?": 'when="the weekend"',
        "今週なにがあったっけ": 'when="今週"',
        "whats on today": 'when="today"',
        "来週の予定と締め切りを教えてください": 'when="来週"',
        "am I busy on thursday": 'when="thursday"',
        "今日の予定は？": 'when="今日"',
        "anything happening saturday": 'when="saturday"',
    },
    served=True,
)
def agenda(ctx: Context, days: int = DAYS, when: Line = "") -> Iterator[Result]:
    """All events, deadlines and bills, by day."""
    lines, today = ctx.lines(), ctx.now.date()
    first, last = period(ctx, when, back=False) or (today, today + timedelta(max(days, 1) - 1))
    yield from listed(ctx, lines, by_day(lines, max(first, today) if today <= last else first, last))


@tool("read", "/todo", examples={"what's left on my to-do list": "", "やること全部見せて": ""}, served=True)
def todo(ctx: Context) -> Iterator[Result]:
    """All open bills, requests, alerts and reminders."""
    lines = ctx.lines()
    text = lines.section(lines.say("open"), ctx.items.open, lines.item)
    yield from listed(ctx, lines, text or [lines.say("none_open")])


@tool("read", "/missed [DAYS]")
def missed(ctx: Context, days: int = 1) -> Iterator[Result]:
    """Alerts since yesterday, or for that many days."""
    lines, start, text = ctx.lines(), ctx.midnight(ctx.now.date() - timedelta(days)), []
    for alert in reversed(alerts.since(ctx.db, start)):
        if alert.kind != "digest":
            head = lines.mail(mail_store.get(ctx.db, alert.mail_id)) if alert.mail_id else f"- {line(alert.title)}"
            text.append(f"{head}\n    {line(alert.body)}".rstrip())
    text = _cut(lines, text) or [ctx.say("no_alerts", start.date())]
    if quiet := sum(not verdict.is_wanted for _, verdict in verdicts.judged(ctx.db, start)):
        text.append(ctx.say("judged_quiet", quiet))
    if unjudged := mail_store.backlog(ctx.db):
        text.append(ctx.say("not_judged", unjudged))
    yield Result.of(lines, [*text, *_caveats(ctx)])


@tool(
    "read",
    "/mail [DAYS]",
    sentences=["what came in {period}", "any mail {period}"],
    examples={
        "how many mails came yesterday": 'when="yesterday"',
        "list all that Nils or Bea sent since Friday": 'people=["Nils", "Bea"], when="since Friday"',
        "what have I not opened yet": "unread=True",
        "which emails did I send to Ada": 'people=["Ada"], sent=True',
        "unread ones with a file in the office account": 'unread=True, attachment=True, account="office"',
        "保育園から来たメールを一覧にして": 'people=["保育園"]',
        "未読は何通？": "unread=True",
        "show me the emails from the council": 'people=["council"]',
        "昨日届いたメール一覧": 'when="昨日"',
        "mails with attachments since monday": 'attachment=True, when="since monday"',
        "今日は何通届きましたか": 'when="今日"',
    },
)
def list_mail(
    ctx: Context,
    days: int = 1,
    when: Line = "",
    people: Sequence[Line] = (),
    account: Line = "",
    *,
    sent: bool = False,
    unread: bool = False,
    attachment: bool = False,
    starred: bool = False,
) -> Iterator[Result]:
    """List or count mails by sender, day or state."""
    lines, today = ctx.lines(), ctx.now.date()
    flags = {"in:sent": sent, "is:unread": unread, "has:attachment": attachment, "is:starred": starred}
    shown = [operator for operator, is_wanted in flags.items() if is_wanted]
    wanted = replace(query.parse(" ".join(shown), ctx.items), outgoing=sent, account=account_named(ctx, account))
    shown += [f"account:{wanted.account}"] if wanted.account else []
    if addresses := [_address(ctx, each, sent=sent) for each in people]:
        wanted = replace(wanted, among=[found for each in addresses for found in _with(ctx, each, sent=sent)])
        shown.append(" OR ".join(f"{'to' if sent else 'from'}:{line(Untrusted(each), 60)}" for each in addresses))
    if span := (today - timedelta(days), today) if ctx.is_command else period(ctx, when, back=True):
        wanted = replace(wanted, since=ctx.midnight(span[0]), until=ctx.midnight(span[1] + timedelta(1)))
        shown.append(spelled(ctx, span))
    ids = index.ids(ctx.db, wanted)
    heading = ctx.say("mails", len(ids)) + (f" ({' '.join(shown)})" if shown else "")  # so that a misreading is seen
    more = [lines.say("more", len(ids) - LISTED)] if len(ids) > LISTED else []
    yield from listed(ctx, lines, [heading, *map(lines.mail, index.load(ctx.db, ids[:LISTED])), *more])


@tool(
    "read",
    "/unanswered [DAYS]",
    sentences=["whom have I not answered", "who have I not answered", "まだ返信していないメールは"],
    examples={
        "who do i still owe a reply": "",
        "is anybody waiting for me to answer them?": "",
        "which people need to hear from me": "",
        "返事しなきゃいけないの誰だっけ": "",
        "返信し忘れてるメールある？": "",
        "who do I need to write back to": "",
        "did I forget to answer anyone": "",
        "anyone waiting on me": "",
    },
)
def unanswered(ctx: Context, days: int = _OWED) -> Iterator[Result]:
    """Who waits for an answer from you."""
    lines = ctx.lines()
    text = _you_owe(ctx, lines, days) or [ctx.say("none_unanswered")]
    yield from listed(ctx, lines, text + (_they_owe(ctx, lines) if ctx.is_in_words else []))


@tool(
    "read",
    "/waiting",
    sentences=["who am I waiting on", "who am I waiting for"],
    examples={
        "who hasnt replied to me": "",
        "which of my emails got no answer yet?": "",
        "anyone i need to chase": "",
        "相手からの返事がまだ来てないのは？": "",
        "こっちから投げて止まってる相手を教えて": "",
        "who have I not heard back from": "",
        "自分が問い合わせた件で未回答のものは？": "",
    },
)
def waiting(ctx: Context) -> Iterator[Result]:
    """Who has not answered your mail."""
    lines = ctx.lines()
    text = _they_owe(ctx, lines) or [ctx.say("none_awaited")]
    yield from listed(ctx, lines, text + (_you_owe(ctx, lines, _OWED) if ctx.is_in_words else []))


@tool("read", "/due [DAYS]")
def due(ctx: Context, days: int = 30) -> Iterator[Result]:
    """Deadlines and reminders."""
    lines, last, text = ctx.lines(), ctx.now.date() + timedelta(days), []
    for item in ctx.items.open:
        if (item.due or (ctx.day(item.snoozed) if item.snoozed else date.max)) <= last:
            text.append(lines.explained(item))
    yield from listed(ctx, lines, _cut(lines, text) or [ctx.say("none_due", last)])


@tool(
    "read",
    "/search WORDS",
    sentences=[
        *("search my mail for {query}", "search mail for {query}", "{query}のメールを探して"),
        *("find emails about {query}", "find mail about {query}", "find emails from {query}"),
    ],
    examples={
        "dig out the emails on the boiler warranty": 'query="boiler warranty"',
        "保険のメールを検索": 'query="保険"',
        "search for anything mentioning the loft": 'query="loft"',
    },
    served=True,
)
def search(ctx: Context, query: Line) -> Iterator[Result]:
    """Search for mails, and list their subjects."""
    yield _found(ctx, query)


@tool(
    "read",
    "/rules",
    sentences=["what are my rules"],
    examples={
        "what do you alert me on?": "",
        "通知の設定を見せて": "",
        "list my alert rules": "",
        "what are you filtering out at the moment": "",
    },
)
def rules(ctx: Context) -> Iterator[Result]:
    """How HEARTBEAT.md is understood."""
    lines, text = ctx.lines(), []
    found = explain.rows(load_checklist(ctx.home, ctx.config, ctx.db), ctx.config)
    for words, rows in groupby(found, key=lambda row: row.entry.text):
        text.append(f"- {line(Untrusted(words))}")
        for row in rows:
            reading = explain.record(row, lines.language, ctx.now)["reading"]
            text.append(f"    {row.kind}: {line(Untrusted(str(reading)))}")
    text, marked = text or [ctx.say("no_rules")], feedback.corrections(ctx.db)[::-1]
    for heading, wanted in (("marked_important", True), ("marked_noise", False)):
        mails = [each.stored for each in marked if each.wanted == wanted]
        text += lines.section(ctx.say(heading), mails, lines.mail, 5)
    yield Result(Untrusted("\n".join(text)))


@tool(
    "read",
    "/memory",
    sentences=["what do you remember", "what do you know about me"],
    examples={"show the notes you keep on me": "", "私について何覚えてる？": ""},
)
def memory(ctx: Context) -> Iterator[Result]:
    """What the memory files hold."""
    text = _cut(ctx.lines(), [f"- {fact}" for fact in reversed(notes.facts(ctx.home))])
    yield Result(Untrusted("\n".join(text))) if text else ctx.said("no_memory")


def listed(ctx: Context, lines: Lines, text: Sequence[str]) -> Iterator[Result]:
    """A list from the cards, which says so while it may lack older mail."""
    yield Result.of(lines, text)
    if not ctx.unattended and (note := catching_up.note(ctx.db)):
        yield Result(Untrusted(note.to(ctx.language)))


def period(ctx: Context, when: str, *, back: bool) -> tuple[date, date] | None:
    """The owner's own words count first. The model's have only their spelling put right."""
    if ctx.is_command:
        return None
    return find_period(ctx.words, ctx.now.date(), back=back) or find_period(when, ctx.now.date(), back=back)


def spelled(ctx: Context, span: tuple[date, date]) -> str:
    return " – ".join(day(each).to(ctx.language) for each in dict.fromkeys(span))


def account_named(ctx: Context, words: str) -> str | None:
    return next((each.name for each in ctx.config.accounts if key_stems(each.name) & stems(words)), None)


def _you_owe(ctx: Context, lines: Lines, days: int) -> list[str]:
    rows = dict[int, str]()
    for stored in ctx.items.unanswered(ctx.midnight(ctx.now.date() - timedelta(days))):
        asking = [each for each in items.of_mail(ctx.db, stored.id) if each.asks_reply]
        rows |= {each.id: lines.explained(each) for each in asking if each.closed in (None, "lapsed")}
        if not (cards.get(ctx.db, stored.id) or asking or ctx.items.warnings(stored)):  # it may be a request
            rows[stored.id] = lines.mail(stored)
    return [lines.say("you_owe"), *_cut(lines, list(rows.values()))] if rows else []


def _they_owe(ctx: Context, lines: Lines) -> list[str]:
    return lines.section(lines.say("they_owe"), ctx.items.awaited(), lines.mail)


def _found(ctx: Context, words: str) -> Result:
    """Mail with the very words, then by meaning, then under the names that memory has for them."""
    lines, wanted = ctx.lines(), query.parse(words, ctx.items)
    found = query.find(ctx.items, wanted, FOUND, ctx.meaning if wanted.words else None)
    if wanted.words == words and '"' not in words:
        found += [stored for stored in noted_senders(ctx, words) if stored not in found]
    return Result.of(lines, list(map(lines.mail, found[:FOUND])) or [ctx.say("no_mail")])


def _with(ctx: Context, person: str, *, sent: bool) -> list[int]:
    return index.ids(ctx.db, Query(recipient=person, outgoing=True) if sent else Query(sender=person, outgoing=False))


def _address(ctx: Context, person: str, *, sent: bool) -> str:
    """The words, if a name or an address has them. Else the address on the mail that fits best: "my dentist"."""
    if not _with(ctx, person, sent=sent):
        for stored in retrieve(ctx, person):
            if stored.outgoing == sent:
                return next(iter(stored.mail.recipients if sent else ()), stored.mail.sender).raw
    return person


def _cut(lines: Lines, text: list[str]) -> list[str]:
    return [*text[:LISTED], lines.say("more", len(text) - LISTED)] if len(text) > LISTED else text


def _caveats(ctx: Context) -> list[str]:
    """A failure must not look like a quiet inbox."""
    last = next((run for run in runs.latest(ctx.db, 3) if run.finished), None)
    if not ctx.unattended and (not last or last.started < ctx.now - timedelta(hours=6)):
        return [ctx.say("stale")]
    return [ctx.say("last_run_failed") + "; ".join(last.report.errors)] if last and last.report.errors else []
