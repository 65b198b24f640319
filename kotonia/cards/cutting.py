"""Pieces of a mail's own text: the parts in which a long one is read, and the passage that the model points at."""

from difflib import SequenceMatcher
from itertools import pairwise

from kotonia.text.sentences import sentence_spans
from kotonia.trust import Untrusted, defuse, line

_PIECE = 200  # characters; a longer sentence may be split between two parts
_ENOUGH = 70  # bytes; a shorter sentence says little without the next
QUOTE = 240  # characters of a quote, at most


def parts(text: Untrusted, size: int, most: int) -> tuple[list[Untrusted], int]:
    """Up to `most` parts of about `size` bytes, and how many characters are left over."""
    whole = text.raw.replace("\n\n", "\n")
    body, found = whole[: most * size], [""]
    cuts = [at for start, end in sentence_spans(body) for at in range(start, end, _PIECE)]
    for start, end in pairwise([0, *cuts[1:], len(body)]):
        if _cost(found[-1] + body[start:end]) > size:
            found.append("")
        found[-1] += body[start:end]
    if len(found) > 1 and _cost(found[-1]) < size / 10:  # read alone, the end of a footer seems to be the news
        found[-2:] = [found[-2] + found[-1]]
    return [Untrusted(part) for part in found[:most]], len(whole) - sum(map(len, found[:most]))


def _cost(text: str) -> int:
    """Bytes, with each digit counted twice: it is a whole token, and a table of figures must fit the context too."""
    return len(text.encode(errors="replace")) + sum(map(str.isdigit, text))


def passage(text: Untrusted, start: str) -> Untrusted:
    """The sentence that the model has begun to copy. Code copies the rest, which is quicker and cannot stray."""
    body = defuse(text.raw)
    if not (spans := sentence_spans(body)):
        return Untrusted()
    flat = body.replace("\n", " ")
    if (at := flat.find(start)) < 0:
        match = SequenceMatcher(None, flat, start, autojunk=False).find_longest_match()
        at = match.a + match.size // 2
    first = next((begin for begin, end in spans if end > at), spans[-1][0])
    if at - first > QUOTE // 2:  # the point lies deep in a long sentence
        first = max(flat.rfind(" ", 0, at) + 1, at - len(start))
    last = next((end for _, end in spans if end > at and len(body[first:end].encode()) >= _ENOUGH), len(body))
    return Untrusted(line(Untrusted(body[first:last]), QUOTE))
