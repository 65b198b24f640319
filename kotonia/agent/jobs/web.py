"""Jobs that reach the web, and only because the owner's words say so. The policy still decides."""

import re
from collections.abc import Iterator

from kotonia.agent import calls, tools
from kotonia.agent.context import Result
from kotonia.agent.intents import Request
from kotonia.agent.jobs.asking import answer_from
from kotonia.text.urls import extract_urls

MAX_URLS = 5

# e.g. are these links real
_VERIFY = re.compile(r"(?i)\bverify\b|\b(?:links?|urls?)\b.*\b(?:real|work|valid|dead)|リンク.*確認")
_ONLY_FETCH = re.compile(r"(?i)(?:(?:fetch|open|get|show|read)(?: me)? )?[!-~]+")  # e.g. open https://a.example


def page(request: Request) -> Iterator[Result]:
    """A request with addresses in it. Standing approvals name the exact call, so no model has a say in it."""
    ctx, urls = request.ctx, extract_urls(request.text)[:MAX_URLS]
    if _VERIFY.search(request.text):
        yield tools.perform(ctx, calls.VerifyLinks(text=" ".join(urls)), "code")
        return
    for url in urls:
        result = tools.perform(ctx, calls.Fetch(url=url), "code")
        as_it_is = not ctx.unattended and _ONLY_FETCH.fullmatch(request.text)
        yield from answer_from(request, result.source) if result.source and not as_it_is else [result]


def asked_for(request: Request) -> Iterator[Result]:
    ctx = request.ctx
    call: calls.Call | None = None
    if request.job == "fetch":
        call = calls.Fetch(url=request.words)
    elif request.job == "verify":
        call = calls.VerifyLinks(text=request.words)
    elif request.job == "web" and not ctx.unattended:
        call = calls.WebSearch(query=request.words or request.text)
    question = request.words if request.typed else request.text
    yield tools.perform(ctx, call or calls.Research(question=question), "owner" if request.typed else "code")
