"""Cutting a text into passages, and choosing those that bear on some words within a budget."""

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set

from kotonia.text.sentences import sentences
from kotonia.text.words import key_stems


def split(text: str, most: int) -> list[str]:
    """Its sentences, each on one line. A longer one than `most` characters becomes several."""
    flat = (" ".join(sentence.split()) for sentence in sentences(text))
    return [piece for each in flat for piece in textwrap.wrap(each, most, break_on_hyphens=False)]


def relevance(words: str, passages: Sequence[Set[str]]) -> list[float]:
    """For each passage's stems, from 0 to 1: how much of the words it has. A word that few of them have counts most."""
    wanted = key_stems(words)
    shared = [wanted & stems for stems in passages]
    spread = Counter(term for each in shared for term in each)
    rarest = math.log(1 + len(passages))
    weights = {term: (math.log(1 + len(passages) / count) / rarest) ** 2 for term, count in spread.items()}
    return [math.fsum(weights[term] for term in each) / (len(wanted) or 1) for each in shared]


def ranked(scores: Sequence[float]) -> list[int]:
    """The places of the scores, the highest first. Of equals, the earlier."""
    return sorted(range(len(scores)), key=lambda at: -scores[at])


def within(budget: int, passages: Sequence[str], order: Iterable[int], cost: Callable[[str], int]) -> list[str]:
    """Each passage in `order` that still fits, in the order of the text."""
    chosen = []
    for at in order:
        if (left := budget - cost(passages[at]) - 1) >= 0:
            chosen.append(at)
            budget = left
    return [passages[at] for at in sorted(chosen)]


def size(*lines: str) -> int:
    """In bytes, which count a Japanese character as the three Latin letters that it is worth."""
    return sum(len(line.encode(errors="replace")) for line in lines)
