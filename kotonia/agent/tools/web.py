"""Tools that reach the web. Each runs only after the policy has allowed that exact call.

They import what they use, since httpx and lxml would slow down the start of every chat.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence

from kotonia.agent.context import Context, Result, Source
from kotonia.agent.read import answer
from kotonia.agent.tool import Line, tool
from kotonia.store import outbox
from kotonia.text.urls import extract_urls
from kotonia.trust import Untrusted, inert, line

SHOWN, READ = 3000, 100_000  # characters of a page
RESULTS = 5
_ONLY_FETCH = re.compile(r"(?i)(?:(?:/?fetch|open|get|show|read)(?: me)? )?[!-~]+")  # e.g. open https://a.example


@tool(
    "network",
    "/web WORDS",
    sentences=[
        *("search the web for {query}", "search online for {query}", "ウェブで{query}を検索して"),
        *("look up {query} online", "look up {query} on the web", "ネットで{query}を調べて"),
    ],
    examples={
        "google the pool's opening hours": '''query="pool's opening hours"''',
        "ネットで天気を検索して": 'query="天気"',
    },
)
def web_search(ctx: Context, query: Line) -> Iterator[Result]:
    """Search the internet."""
    from kotonia.web.search import search

    found = search(ctx.config.web, query)[:RESULTS]
    lines = [f"- {line(each.title, 100)}\n  {each.url}\n  {line(each.snippet, 200)}" for each in found]
    urls = tuple(each.url for each in found)
    yield _listed(ctx, lines, urls, urls)


@tool("network", "/fetch URL")
def fetch(ctx: Context, url: Line) -> Iterator[Result]:
    """Read a web page."""
    from kotonia.web.fetch import Fetcher

    with Fetcher(ctx.config.web) as fetcher:
        page = fetcher.page(url)
    text, title = inert(page.text).strip()[:READ], line(page.title, 120)
    key, citation = f"page:{hashlib.sha256(text.encode()).hexdigest()[:12]}", f"{page.url} {title}".strip()
    if _ONLY_FETCH.fullmatch(ctx.words) and not ctx.unattended:
        shown = Untrusted(f"{citation}\n\n{text[:SHOWN]}{'…' if len(text) > SHOWN else ''}")
        yield Result(shown, (key,), (page.url,), log=f"{len(text)} characters")
    else:
        source = Source(key, Untrusted(citation), Untrusted(title), Untrusted(text), ctx.now.date(), (page.url,))
        yield from answer(ctx, [source], ctx.words, is_sure=True)


@tool(
    "network",
    "/research QUESTION",
    sentences=[
        "look up {public}",
        "research {public}",
        "look into {public}",
        "find out {public}",
        "{public}調べて",
        "{public}調査して",
    ],
    examples={
        "see on the web if Ada Byron has talks coming up": 'question="if Ada Byron has talks coming up"',
        "インターネットで補助金の条件を探して": 'question="補助金の条件"',
        "do some research on heat pump subsidies": 'question="heat pump subsidies"',
    },
)
def research(ctx: Context, question: Line) -> Iterator[Result]:
    """Search the internet, read, and report with checked links."""
    from kotonia.research import run

    found = run.research(question, ctx.home, ctx.config, ctx.model, ctx.now)
    outbox.vouch(ctx.db, found.links, ctx.now)
    new = found.without(ctx.known)
    yield Result(
        new.report(),
        new.keys + tuple(f"failed:{ctx.now.date()}:{subject}" for subject in found.failures),
        found.links,
        state="done" if new.findings or new.failures else "empty",
        log="\n".join(f"{log.subject}: {log.summary()}" for log in found.logs),
    )


@tool("network", "/verify URL…")
def verify_links(ctx: Context, text: Line) -> Iterator[Result]:
    """Check that links are real."""
    from kotonia.web.verify import verify_urls

    checks = verify_urls(extract_urls(text), ctx.home, ctx.config.web, origin="chat")
    lines = [f"- {check.verdict}: {check.url} ({check.reason})" for check in checks]
    yield _listed(ctx, lines, tuple(f"{check.verdict}:{check.url}" for check in checks))


def _listed(ctx: Context, lines: Sequence[str], keys: tuple[str, ...], links: tuple[str, ...] = ()) -> Result:
    if not lines:
        return Result(Untrusted(ctx.say("nothing_found")), state="empty")
    return Result(Untrusted("\n".join(lines)), keys, links)
