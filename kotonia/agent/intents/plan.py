"""What a recognised request comes to, and which mail it means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kotonia.agent.calls import Call
from kotonia.agent.context import Context
from kotonia.agent.evidence.choose import LEAST_COVERAGE
from kotonia.agent.evidence.question import understand
from kotonia.agent.evidence.retrieve import retrieve
from kotonia.agent.tools import Author
from kotonia.home import memory

# Not "order #2280".
_NUMBERED = re.compile(
    r"(?i)(?:(?:^|\b(?:in|to|of|for|from|about|is|was|does|did|me|show|open|read|summari[sz]e) ) *#|\["
    r"|\b(?:e?mail|message|alert) #?|メール ?)(\d{1,12})(?![,.:]?\d|[月日件])"
)
_ORDINALS = {
    "first|最初|[1一]番目|[1一]つ目": 0,
    "second|[2二]番目|[2二]つ目": 1,
    "third|[3三]番目|[3三]つ目": 2,
}


@dataclass(frozen=True)
class Plan:
    calls: Sequence[Call] = ()
    author: Author = "code"
    say: str = ""  # our own words, in place of any call
    verbatim: bool = True  # show a page or mail as it is, and do not answer the request from it


def numbered(text: str, cited: Sequence[int]) -> int | None:
    """The mail that "#12", "mail 12" or "the second one" means."""
    if match := _NUMBERED.search(text):
        return int(match[1])
    for words, place in _ORDINALS.items():
        if place < len(cited) and re.search(rf"(?i)(?:{words})(?: one| e?mail| message|の|は|を|に)", text):
            return cited[place]
    return None


def meant(ctx: Context, words: str, cited: Sequence[int]) -> int | None:
    """The mail that the words name by number or describe. If they only point, the one that was last shown."""
    if words.strip().isdecimal() and len(words) < 13:
        return int(words)
    if number := numbered(words, cited):
        return number
    question = understand(f"from {words}", memory.facts(ctx.home))
    if all(concept.loose for concept in question.concepts):
        return cited[0] if cited else None
    hits = [hit.stored.id for hit in retrieve(ctx, question) if hit.coverage >= LEAST_COVERAGE]
    return next((mail_id for mail_id in hits[:5] if mail_id in cited), hits[0] if hits else None)


def first_match(text: str, *patterns: str) -> re.Match[str] | None:
    return next(filter(None, (re.match(pattern, text, re.I | re.S) for pattern in patterns)), None)
