"""Tools that only look. Code writes their lists, so no mail can hide another from them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice

from kotonia.agenda import query
from kotonia.agent import calls
from kotonia.agent.context import Context, Result
from kotonia.agent.evidence.retrieve import noted_senders
from kotonia.agent.evidence.sources import source_of
from kotonia.home import memory
from kotonia.store import alerts, cards, items, runs, search, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.mail import StoredMail
from kotonia.trust import Untrusted, inert, line

LISTED = 30
SEARCHED = 10

Row = tuple[str, str]  # a key, and its lines


def run(ctx: Context, call: calls.Call) -> Result:
    match call:
        case calls.SearchMail(query=words):
            return _mails(ctx, _search(ctx, words))
        case calls.ReadMail(id=mail_id):
            stored = mail_store.get(ctx.db, mail_id)
            source = source_of(ctx, stored, whole=True)
            text = Untrusted(f"{source.citation.raw}\n\n{inert(source.text).strip()}")
            return Result(text, (source.key,), source=source)
        case calls.Explain(id=mail_id):
            from kotonia.triage.explain import explain

            return Result(Untrusted(explain(ctx.items, mail_id)), (str(mail_id),))
        case calls.ListMail(days=days):
            return _mails(ctx, search.arrived_since(ctx.db, _midnight(ctx, days)))
        case calls.ListAlerts(days=days):
            return _alerts(ctx, _midnight(ctx, days))
        case calls.ListUnanswered(days=days):
            return _unanswered(ctx, _midnight(ctx, days))
        case calls.ListDeadlines(days=days):
            return _deadlines(ctx, days)
        case _:
            facts = [(f"memory:{fact}", f"- {fact}") for fact in reversed(memory.facts(ctx.home))]
            return _listing(facts, ctx.say("no_memory"))


def _search(ctx: Context, words: str) -> list[StoredMail]:
    """Mail with the very words, then by meaning, then under the names that memory has for them."""
    wanted = query.parse(words, ctx.items)
    found = query.find(ctx.items, wanted, SEARCHED, ctx.meaning if wanted.words else None)
    if wanted.words == words and '"' not in words:
        found += [stored for stored in noted_senders(ctx, words) if stored not in found]
    return found[:SEARCHED]


def _unanswered(ctx: Context, since: datetime) -> Result:
    """People's requests, one to a thread. A mail that has no card may be one."""
    lines, rows = ctx.lines(), dict[int, Row]()
    for stored in ctx.items.unanswered(since):
        asking = [
            item for item in items.of_mail(ctx.db, stored.id) if item.asks_reply and item.closed in (None, "lapsed")
        ]
        rows |= {item.id: (str(item.mail_id), lines.explained(item)) for item in asking}
        if not (asking or cards.get(ctx.db, stored.id) or ctx.items.warnings(stored)):
            rows[stored.id] = str(stored.id), ctx.cite(stored)
    return _listing(list(rows.values()), ctx.say("none_unanswered"))


def _alerts(ctx: Context, start: datetime) -> Result:
    told = [alert for alert in reversed(alerts.since(ctx.db, start)) if alert.kind != "digest"]
    rows = []
    for alert in told:
        if ctx.unattended and not alert.mail_id:
            continue  # or a task would report its own last report
        head = ctx.cite(mail_store.get(ctx.db, alert.mail_id)) if alert.mail_id else f"- {line(alert.title)}"
        rows.append((str(alert.mail_id or f"alert:{alert.id}"), f"{head}\n    {line(alert.body)}".rstrip()))
    day = start.date()
    result = _listing(rows, ctx.say("no_alerts", day))
    return replace(result, text=Untrusted("\n".join([result.text.raw, *_counts(ctx, start), *caveats(ctx)])))


def _counts(ctx: Context, start: datetime) -> list[str]:
    notes = []
    if quiet := sum(not verdict.is_wanted for _, verdict in verdicts.judged(ctx.db, start)):
        notes.append(ctx.say("judged_quiet", quiet))
    if waiting := mail_store.backlog(ctx.db):
        notes.append(ctx.say("not_judged", waiting))
    return notes


def caveats(ctx: Context) -> list[str]:
    """A failure must not look like a quiet inbox."""
    notes = []
    last = next((run for run in runs.latest(ctx.db, 3) if run.finished), None)
    if not ctx.unattended and (not last or last.started < ctx.now - timedelta(hours=6)):
        notes.append(ctx.say("stale"))
    elif last and last.report.errors:
        notes.append(ctx.say("last_run_failed") + "; ".join(last.report.errors))
    return notes


def _deadlines(ctx: Context, days: int) -> Result:
    last = ctx.now.date() + timedelta(days)
    rows = []
    for item in ctx.items.open:
        day = item.due or (ctx.day(item.snoozed) if item.snoozed else None)
        if day and day <= last:
            rows.append((str(item.mail_id) if item.mail_id else f"reminder:{item.id}", ctx.lines().explained(item)))
    return _listing(rows, ctx.say("none_due", last))


def _listing(rows: Sequence[Row], nothing: str) -> Result:
    if not rows:
        return Result(Untrusted(nothing), state="empty")
    lines = [text for _, text in rows[:LISTED]]
    if len(rows) > LISTED:
        lines.append("…")
    return Result(Untrusted("\n".join(lines)), tuple(key for key, _ in rows[:LISTED]))


def _mails(ctx: Context, found: Iterable[StoredMail]) -> Result:
    rows = [(str(stored.id), ctx.cite(stored)) for stored in islice(found, LISTED + 1)]
    return _listing(rows, ctx.say("no_mail"))


def _midnight(ctx: Context, days_ago: int) -> datetime:
    return datetime.combine(ctx.now.date() - timedelta(days_ago), time(), ctx.now.tzinfo)
