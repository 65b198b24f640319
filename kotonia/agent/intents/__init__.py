"""Which job a request asks for: a slash command, a documented sentence, or else the model's reading of it."""

from kotonia.agent.context import Context
from kotonia.agent.intents import choosing, commands, phrasings
from kotonia.agent.intents.request import Request
from kotonia.store.conversations import Exchange
from kotonia.text.urls import extract_urls

__all__ = ["Request", "read"]


def read(ctx: Context, text: str, last: Exchange | None) -> Request:
    if not ctx.unattended and text.startswith("/"):
        job, parts = commands.read(ctx, text)
        return Request(ctx, text, job, last, parts, typed=True)
    text = phrasings.bare(text)
    found = phrasings.read(ctx, text)
    if extract_urls(text) and not (found and found[0] in ("remember", "remind", "rule", "draft")):
        return Request(ctx, text, "page", last, {})
    if found:
        return Request(ctx, text, found[0], last, found[1])
    job, sure = choosing.choose(ctx, text, last)
    return Request(ctx, text, job, last, None, sure=sure)
