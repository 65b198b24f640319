"""USER.md, MEMORY.md and memory/*.md: who is who. Unattended runs only read them."""

import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kotonia.errors import ConfigError
from kotonia.home.files import read_text, rewrite
from kotonia.home.items import is_layout, joined, lines_of, with_item, without_bullet
from kotonia.home.paths import Home

MAX_FACT = 400  # characters; a longer paragraph counts as several facts
_QUERY = 20_000  # characters of a mail that are searched for
_TRIED = 200  # facts measured against the budget, best first

_TERM = re.compile(r"[^\W_ぁ-ヿ㐀-鿿]{2,}|(?=([ァ-ヿ㐀-鿿]{2}|[ぁ-ん]{3}))|(?<![㐀-鿿])([㐀-鿿])(?![㐀-鿿])")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        "the an and or of to in on at for from with by is are was be it my me we our you your he she "
        "his her they this that as not no do has have will can if so re com org net example "
        "www http mail about what who when",
    )
)
_PIECE = re.compile(rf".{{1,{MAX_FACT}}}$|.{{1,{MAX_FACT}}}(?:[.!?] |。)|.{{1,{MAX_FACT}}} |.{{{MAX_FACT}}}")


@dataclass(frozen=True)
class _Memory:
    facts: list[str]
    about_owner: int  # how many of the first facts come from USER.md
    holders: dict[str, list[int]]  # for each term, the facts that hold it


def facts(home: Home) -> list[str]:
    return list(_memory(home).facts)


def relevant(home: Home, query: str, budget: int, count: Callable[[str], int]) -> list[str]:
    """All facts if they fit in `budget` tokens; else those with the query's rare words, then USER.md's."""
    memory = _memory(home)
    if len(memory.facts) <= budget and _fit(memory.facts, budget, count):
        return list(memory.facts)
    scores: Counter[int] = Counter()
    for term in _terms(query[:_QUERY]) & memory.holders.keys():
        holders = memory.holders[term]
        weight = round(100 * math.log(1 + len(memory.facts) / len(holders)) ** 2)
        for at in holders[-_TRIED * 10 :]:  # a word in thousands of facts tells little
            scores[at] += weight
    ranked = [at for at, _ in scores.most_common(_TRIED)]
    best = [at for at in ranked if scores[at] * 4 >= scores[ranked[0]]]
    chosen = []
    for at in dict.fromkeys([*best, *range(min(memory.about_owner, _TRIED))]):
        if (cost := count(memory.facts[at]) + 1) <= budget:
            chosen.append(at)
            budget -= cost
        elif budget < 8:
            break
    return [memory.facts[at] for at in sorted(chosen)]


def mentioning(home: Home, words: str) -> list[str]:
    """The facts that hold all the words."""
    memory = _memory(home)
    holders = [set(memory.holders.get(term, ())) for term in _terms(words)]
    return [memory.facts[at] for at in sorted(set.intersection(*holders))] if holders else []


def remember(home: Home, fact: str) -> None:
    """Add a fact to MEMORY.md, unless it is known."""
    path = home.root / "MEMORY.md"
    text = read_text(path) if path.exists() else "# Memory\n"
    if joined(fact) not in facts(home):
        rewrite(path, with_item(text, fact))


def _fit(texts: list[str], budget: int, count: Callable[[str], int]) -> bool:
    return all((budget := budget - count(text) - 1) >= 0 for text in texts)


def _memory(home: Home) -> _Memory:
    notes = sorted(path for path in (home.root / "memory").glob("*.md") if not path.name.startswith("."))
    paths = [path for path in (home.root / "USER.md", home.root / "MEMORY.md", *notes) if path.is_file()]
    return _index(tuple((path, (stat := path.stat()).st_mtime_ns, stat.st_size) for path in paths))


@lru_cache(maxsize=1)
def _index(files: tuple[tuple[Path, int, int], ...]) -> _Memory:
    """Built again only when a file has changed."""
    found: dict[str, None] = {}
    about_owner = 0
    for path, *_ in files:
        for passage in _passages(_text_of(path)):
            found.update(dict.fromkeys(piece.strip() for piece in _PIECE.findall(passage)))
        if path.name == "USER.md" and not about_owner:
            about_owner = len(found)
    holders: dict[str, list[int]] = {}
    for at, fact in enumerate(found):
        for term in _terms(fact):
            holders.setdefault(term, []).append(at)
    return _Memory(list(found), about_owner, holders)


def _text_of(path: Path) -> str:
    """Memory only helps the model, so one bad file must not stop mail from being judged."""
    try:
        return read_text(path)
    except ConfigError as error:
        logging.getLogger(__name__).warning("Left out of memory: %s", error)
        return ""


def _passages(text: str) -> Iterator[str]:
    """Each item and each line of prose, with the lines that continue it. A nested item keeps its parent."""
    entries: list[tuple[int, list[str]]] = []  # the indent of an item, or -1 for prose, and its lines
    continues = False
    for line in lines_of(text):
        words = line.lstrip()
        indent = len(line) - len(words)
        if not re.search(r"\w", words) or is_layout(words) or words.startswith("```"):
            continues = False
            continue
        if (rest := without_bullet(words)) is not None:
            entries.append((indent, [rest]))
        elif continues and (indent or (words[0].islower() and entries[-1][1][-1][-1:] not in ".!?")):
            entries[-1][1].append(words)
        else:
            entries.append((-1, [words.lstrip("> ")]))
        continues = True
    parents: list[tuple[int, str]] = []
    for indent, lines in entries:
        passage = joined("\n".join(lines))
        parents = [parent for parent in parents if parent[0] < indent]
        yield f"{parents[-1][1].rstrip(':：.。')}: {passage}" if parents else passage
        if indent >= 0:
            parents.append((indent, passage[:80]))


def _terms(text: str) -> set[str]:
    """Words without a plural s, and for Japanese, runs of two or three characters."""
    matches = _TERM.finditer(unicodedata.normalize("NFKC", text).casefold())
    return {term.removesuffix("s") for m in matches if (term := m[1] or m[0]) not in _COMMON}
