"""Tools that reach the web. Each runs only after the policy has allowed that exact call."""

import hashlib
from dataclasses import replace

from kotonia.agent import calls
from kotonia.agent.context import Context, Result, Source
from kotonia.research.run import research
from kotonia.store import outbox
from kotonia.text.urls import extract_urls
from kotonia.trust import Untrusted, inert, line
from kotonia.web.fetch import Fetcher
from kotonia.web.search import search
from kotonia.web.verify import verify_urls

SHOWN = 3000  # characters of a page
READ = 100_000
RESULTS = 5


def run(ctx: Context, call: calls.Network) -> Result:
    match call:
        case calls.Fetch(url=url):
            return _fetch(ctx, url)
        case calls.Research(question=question):
            return _research(ctx, question)
        case calls.WebSearch(query=query):
            found = search(ctx.config.web, query)[:RESULTS]
            lines = [f"- {line(each.title, 100)}\n  {each.url}\n  {line(each.snippet, 200)}" for each in found]
            urls = tuple(each.url for each in found)
        case calls.VerifyLinks(text=text):
            checks = verify_urls(extract_urls(text), ctx.home, ctx.config.web, origin="chat")
            lines = [f"- {check.verdict}: {check.url} ({check.reason})" for check in checks]
            return _listed(ctx, lines, tuple(f"{check.verdict}:{check.url}" for check in checks))
    return replace(_listed(ctx, lines, urls), links=urls)


def _listed(ctx: Context, lines: list[str], keys: tuple[str, ...]) -> Result:
    if not lines:
        return Result(Untrusted(ctx.say("nothing_found")), state="empty")
    return Result(Untrusted("\n".join(lines)), keys)


def _fetch(ctx: Context, url: str) -> Result:
    with Fetcher(ctx.config.web) as fetcher:
        page = fetcher.page(url)
    text, title = inert(page.text).strip()[:READ], line(page.title, 120)
    key = f"page:{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    citation = f"{page.url} {title}".strip()
    source = Source(key, Untrusted(citation), Untrusted(title), Untrusted(text), ctx.now.date(), (page.url,))
    shown = Untrusted(f"{citation}\n\n{text[:SHOWN]}{'…' if len(text) > SHOWN else ''}")
    return Result(shown, (key,), source.links, source, log=f"{len(text)} characters")


def _research(ctx: Context, question: str) -> Result:
    found = research(question, ctx.home, ctx.config, ctx.model, ctx.now)
    outbox.vouch(ctx.db, found.links, ctx.now)
    new = found.without(ctx.known)
    return Result(
        new.report(),
        new.keys + tuple(f"failed:{ctx.now.date()}:{subject}" for subject in found.failures),
        found.links,
        state="done" if new.findings or new.failures else "empty",
        log="\n".join(f"{log.subject}: {log.summary()}" for log in found.logs),
    )
