"""The words of a reply: in the language of the mail, with the greeting and sign-off of the owner's Sent mail."""

import tomllib
from pathlib import Path

from kotonia.agent.context import Context
from kotonia.agent.sources import source_of
from kotonia.cards.trim import unquoted
from kotonia.model.form import Form
from kotonia.store import search
from kotonia.store.mail import StoredMail
from kotonia.store.search import Query
from kotonia.text.dates import find_dates
from kotonia.text.grounding import denies, is_borne_out
from kotonia.text.sentences import is_frame, is_japanese
from kotonia.trust import Untrusted, defuse, fence, inert, line

READ_SIZE = 700  # characters of the mail that the model reads
WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def reply(ctx: Context, stored: StoredMail, message: str, *, dictated: bool) -> str | None:
    """If the model adds a fact or loses the point: dictated words as they are, or else None."""
    message = message or "Thank you for your message. I will get back to you soon."
    order = f"Say only this: {message}" if dictated else f"What I want: {message}"
    body = _written(ctx, stored, order, message, "")
    if body and (lost := _lost_days(ctx, message, body)):  # it takes a day from the mail for the owner's
        body = _written(ctx, stored, f'{order}\nUse my words "{lost[0]}".', message, "") or body
    if dictated and (not body or (_same_script(message, body) and denies(message) and not denies(body))):
        body = message[0].upper() + message[1:] + ("." if message[-1].isascii() and message[-1].isalnum() else "")
    return body and _framed(ctx, stored, body)


def revised(ctx: Context, stored: StoredMail, draft: Untrusted, how: str) -> str | None:
    greeting, _, ending = _framed(ctx, stored, "\0").partition("\0")
    body = draft.raw.removeprefix(greeting).removesuffix(ending)[:READ_SIZE]
    order = f"Rewrite my draft, and keep what it says. The change: {how}"
    return (new := _written(ctx, stored, order, how, body)) and _framed(ctx, stored, new)


def _written(ctx: Context, stored: StoredMail, order: str, message: str, before: str) -> str | None:
    source = source_of(ctx, stored)
    mail = Untrusted(f"{source.heading.raw}\n\n{source.text.raw[:READ_SIZE]}")
    examples = [
        (_asking(Untrusted(each["email"]), each.get("draft", ""), each["order"]), each["reply"])
        for each in WORDS["examples"]
    ]
    prompt = Form.taught(WORDS["instruction"], examples, _asking(mail, before, order)).prepared(ctx.model).turns
    body = _unframed("".join(ctx.model.generate(prompt, max_tokens=200)))
    body, own = inert(ctx.quiet.remove(Untrusted(body))), f"{message}\n{before}"
    faithful = is_borne_out(body.lower(), own, source.day, known=mail.raw)  # a link in the mail must not be copied
    is_readable = _same_script(body, mail.raw) or _same_script(body, own)
    return body if body and faithful and is_readable and "[" not in body else None


def _lost_days(ctx: Context, message: str, body: str) -> list[str]:
    wanted, kept = (find_dates(text, ctx.now.date()) for text in (message, body))
    weekdays = {day.weekday() for found in kept for day in found.days}
    days = {day for found in kept for day in found.days}
    return [
        message[found.start : found.end]
        for found in wanted
        if days.isdisjoint(found.days) and not (found.kind == "weekday" and found.weekday in weekdays)
    ]


def _asking(mail: Untrusted, draft: str, order: str) -> str:
    lines = [fence(mail, "email", steady=True)]
    if draft:
        lines.append(fence(Untrusted(draft), "draft", steady=True))
    lines += [defuse(order[:READ_SIZE]), WORDS["language"][is_japanese(mail.raw)]]
    return "\n".join(lines)


def _unframed(text: str) -> str:
    """Without the greeting and sign-off that a model adds unasked, and whatever follows them."""
    body: list[str] = []
    for each in filter(None, map(str.strip, text.splitlines())):
        if not is_frame(each) or each.endswith(("!", "！")):
            body.append(each)
        elif body:
            break
    return "\n".join(body)


def _framed(ctx: Context, stored: StoredMail, body: str) -> str:
    """With the owner's greeting and sign-off: the short lines with which their own mail starts and ends."""
    sample, ending = _sample(ctx, stored), list[str]()
    for each in reversed([each.strip() for each in sample.splitlines() if each.strip()][1:][-2:]):
        if not is_frame(each):
            break
        ending.insert(0, each)
    return _greeting(stored, sample) + body + ("\n\n" + "\n".join(ending) if ending else "")


def _greeting(stored: StoredMail, sample: str) -> str:
    """The owner's word before the name, such as Hi or Dear."""
    name = line(stored.mail.sender_name, 40).partition(" ")[0]
    person = name.isalpha() and stored.mail.is_from_person and not stored.outgoing
    if is_japanese(stored.mail.text.raw):
        return f"{name}様\n\n" if person and len(name) <= 4 else ""
    first = sample.partition("\n")[0].split()
    word = first[0] if len(first) == 2 and first[0].isalpha() and first[1].endswith(",") else "Hi"
    return f"{word} {name},\n\n" if person and stored.mail.sender.raw.startswith(name.lower()) else "Hello,\n\n"


def _sample(ctx: Context, stored: StoredMail) -> str:
    """The owner's last mail to that address, or else from that account, in the same script."""
    queries = Query(outgoing=True, recipient=stored.mail.sender.raw), Query(outgoing=True, account=stored.account)
    sent = (inert(unquoted(each.mail)) for query in queries for each in search.find(ctx.db, query, 10))
    return next((text for text in sent if _same_script(text, stored.mail.text.raw)), "")


def _same_script(one: str, other: str) -> bool:
    return is_japanese(one) == is_japanese(other)
