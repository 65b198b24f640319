"""Which mail a request means. Code decides, so no mail can talk the model into another's."""

import re
from typing import NamedTuple

from kotonia.agenda.query import open_ids
from kotonia.agent.context import Result
from kotonia.agent.evidence.retrieve import Hit, retrieve
from kotonia.agent.intents import Request, commands
from kotonia.store.items import of_mail
from kotonia.text.sentences import is_japanese
from kotonia.text.words import keywords
from kotonia.trust import Untrusted

OPEN = 0.06  # added for an open item, where the job is about one
FOREIGN = 0.1  # added for mail in another script than the request, where that is to be translated
LEAD = 0.04  # by which the best must beat any other matter, to be sure

# "#12", "[12]" or "mail 12", but not "order #2280".
_NUMBERED = re.compile(
    r"(?i)(?:(?:^|\b(?:in|to|of|for|from|about|is|was|does|did|me|show|open|read|summari[sz]e) ) *#|\["
    r"|\b(?:e?mail|message|alert) #?|メール ?)(\d{1,12})(?![,.:]?\d|[月日件])"
)
_PLACES = (("first", "最初", "1番目", "1つ目"), ("second", "2番目", "2つ目"), ("third", "3番目", "3つ目"))


class Target(NamedTuple):
    id: int
    sure: bool = True


def numbered(request: Request) -> int | None:
    """The mail that "#12", "mail 12" or "the second one" means."""
    if match := _NUMBERED.search(request.text):
        return int(match[1])
    for mail_id, (english, *japanese) in zip(request.cited, _PLACES, strict=False):
        if re.search(rf"(?i)\b{english} (?:one|e?mail)\b|(?:{'|'.join(japanese)})[のはをに]", request.text):
            return mail_id
    return None


def meant(request: Request, *, is_open: bool = False) -> Target | None:
    """By number, by the words, or if they only point, the mail that was last shown."""
    if number := numbered(request):
        return Target(number)
    about = request.about.lstrip("#")
    if about.isdecimal() and len(about) < 13 and about in request.text:
        return Target(int(about))
    if not keywords(about) and (request.cited or request.given is not None):
        return Target(request.cited[0], len(request.cited) == 1) if request.cited else None
    hits = _hits(request, about or request.text, is_open=is_open)
    if not hits:
        return None
    items = request.ctx.items
    best = items.head(hits[0].stored.id) if is_open else hits[0].stored.id
    rival = next((hit for hit in hits[1:5] if items.head(hit.stored.id) != items.head(best)), None)
    is_one = not is_open or sum(not item.closed for item in of_mail(items.db, best)) < 2
    return Target(best, is_one and hits[0].named and not (rival and rival.score > hits[0].score - LEAD))


def which(request: Request) -> Result:
    if request.typed and not request.about:
        return Result(Untrusted(commands.usage(request.text)))
    return request.ctx.said("not_found")


def _hits(request: Request, about: str, *, is_open: bool) -> list[Hit]:
    ctx = request.ctx
    liked = set(open_ids(ctx.items) if is_open else ())
    whole = {hit.stored.id: hit.score for hit in retrieve(ctx, request.text)} if request.given is None else {}
    hits = []
    for hit in retrieve(ctx, about):
        mail_id = hit.stored.id
        score = (hit.score + whole.get(mail_id, min(whole.values()))) / 2 if whole else hit.score
        score += OPEN * (mail_id in liked) + 0.02 * (mail_id in request.cited) - 0.1 * hit.stored.outgoing
        score -= (
            2 * OPEN * (mail_id in liked and ctx.items.senders.is_forged(hit.stored))
        )  # seldom what was paid or answered
        if request.job == "translate":
            score += FOREIGN * (is_japanese(hit.stored.mail.subject.raw) != is_japanese(request.text))
        hits.append(Hit(hit.stored, score, hit.named))
    return sorted(hits, key=lambda hit: -hit.score)
