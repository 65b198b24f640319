"""USER.md, MEMORY.md and memory/*.md: who is who. Unattended runs only read them."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kotonia.errors import ConfigError
from kotonia.home.files import read_text, rewrite
from kotonia.home.markdown import ListItem, joined, list_items, with_item
from kotonia.home.paths import Home
from kotonia.text import passages
from kotonia.text.words import key_stems

MAX_FACT = 400  # characters; a longer paragraph counts as several facts
_QUERY = 20_000  # characters of a mail that are searched for
_TRIED = 200  # facts measured against the budget, best first


@dataclass(frozen=True)
class _Memory:
    facts: list[str]
    about_owner: int  # how many of the first facts come from USER.md
    stems: list[set[str]]  # of each fact


def facts(home: Home) -> list[str]:
    return list(_memory(home).facts)


def relevant(home: Home, query: str, budget: int, count: Callable[[str], int]) -> list[str]:
    """All facts if they fit in `budget` tokens; else those with the query's rare words, then USER.md's."""
    memory = _memory(home)
    if len(memory.facts) <= budget and _fit(memory.facts, budget, count):
        return list(memory.facts)
    scores = passages.relevance(query[:_QUERY], memory.stems)
    ranked = passages.ranked(scores)[:_TRIED]
    best = [at for at in ranked if 0 < scores[ranked[0]] <= 4 * scores[at]]
    order = dict.fromkeys([*best, *range(min(memory.about_owner, _TRIED))])
    return passages.within(budget, memory.facts, order, count)


def mentioning(home: Home, words: str) -> list[str]:
    """The facts that hold all the words."""
    memory, wanted = _memory(home), key_stems(words)
    return [fact for fact, has in zip(memory.facts, memory.stems, strict=True) if wanted and wanted <= has]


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
        for fact in _facts_in(_text_of(path)):
            found.update(dict.fromkeys([fact] if len(fact) <= MAX_FACT else passages.split(fact, MAX_FACT)))
        if path.name == "USER.md" and not about_owner:
            about_owner = len(found)
    return _Memory(list(found), about_owner, [key_stems(fact) for fact in found])


def _text_of(path: Path) -> str:
    """Memory only helps the model, so one bad file must not stop mail from being judged."""
    try:
        return read_text(path)
    except ConfigError as error:
        logging.getLogger(__name__).warning("Left out of memory: %s", error)
        return ""


def _facts_in(text: str) -> Iterator[str]:
    """Each item and each line of prose, with the lines that continue it."""
    items: list[ListItem] = []
    for item in list_items(text.replace("```", ""), labels=False):
        above = items[-1].text if item.prose and items and items[-1].prose else "."
        if item.text[:1].islower() and not above.endswith((".", "!", "?")):
            items[-1].text = f"{above} {item.text}"
        else:
            items.append(item)
    return _flattened(items, "")


def _flattened(items: list[ListItem], parent: str) -> Iterator[str]:
    """A nested item keeps its parent's words."""
    for item in items:
        if item.text:
            yield f"{parent[:80].rstrip(':：.。')}: {item.text}" if parent else item.text
        yield from _flattened(item.children, item.text)
