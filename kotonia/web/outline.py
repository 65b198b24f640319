"""A page reduced to what tells it from the other pages of its site."""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from kotonia.text.folding import fold
from kotonia.text.passages import size
from kotonia.web import error_pages
from kotonia.web.page import Page, visible
from kotonia.web.urls import canonical

_NOISE_NAMES = (
    *("ad", "ads", "advert", "advertisement", "sponsor", "sponsored", "promo", "related", "popular"),
    *("trending", "recommended", "recommendations", "ranking", "ticker", "sidebar", "footer", "nav", "menu"),
)
_NOISE = "//body//*[@class or @id][{}]".format(
    " or ".join(f"contains(concat(' ', @id, ' ', @class, ' '), ' {name} ')" for name in _NOISE_NAMES)
)
_EMPTY_MOUNT = (
    "//*[@id='root' or @id='app' or @id='__next' or @id='__nuxt' or self::app-root or self::main"
    " or contains(@class, 'spinner') or contains(@class, 'skeleton')]"
    "[string-length(normalize-space()) < 12][not(.//img)]"
)
# A form that the page is about comes straight after its heading; one in a masthead or a sidebar does not.
_CENTRAL = "[not(//h1 | //h2) or preceding::*[self::h1 or self::h2 or self::a][position() < 4][not(self::a)]]"
_FORM = "//form[not(.//input[@type='search' or @name='q' or @name='s'])][.//input or .//button]"
_ALL_TEXT = "//body//text()[not(ancestor::a or parent::script or parent::style)]"
# The dash of "Tickets - Loom Fair"
_TITLE_BREAK = re.compile(r"\s[-–—·:»/]+\s|\s?\|\s?|: ")


@dataclass(frozen=True)
class Outline:
    """All text is folded to lower case. It is only compared, never shown."""

    url: str
    title: str
    headings: tuple[str, ...]  # each h1 and the first h2
    prose: tuple[str, ...]  # the visible lines of the main text that are not just a link
    link_lines: tuple[str, ...]
    all_text: tuple[str, ...]  # hidden or not, outside links
    media: frozenset[str]  # the sources of pictures and frames, or a digest of what cannot be read
    links: frozenset[str]
    has_script: bool
    has_empty_mount: bool
    has_password: bool
    has_form: bool

    @cached_property
    def heads(self) -> list[str]:
        """The parts of the title, and the headings."""
        return [*_TITLE_BREAK.split(self.title), *self.headings]

    @cached_property
    def messages(self) -> list[str]:
        """The lines with not-found wording."""
        return [line for line in (*self.heads, *self.prose) if error_pages.says_not_found(line)]

    @cached_property
    def size(self) -> int:
        return size(*self.prose)

    def says(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(line) for line in (self.title, *self.prose))


def outline(page: Page) -> Outline:
    main = page.main(_NOISE)
    find: Callable[[str], list[Any]] = main.xpath if main is not None else lambda _: []
    text = visible(main) if main is not None else page.source
    lines = [line for raw in text.raw.splitlines() if (line := fold(raw).removeprefix("- "))]
    anchors = {fold(anchor.text_content()) for anchor in find("//a")}
    is_link = {line: line in anchors or set(line.split(" | ")) <= anchors for line in lines}
    headings = [fold(node.text_content()) for node in find("//h1 | (//h2[normalize-space()])[1]")]
    media = {source.partition("?")[0] for source in find("//body//*[not(self::script)]/@src")}
    return Outline(
        url=page.url,
        title=fold(page.title.raw[:500]),
        headings=tuple(heading for heading in headings[:20] if any(heading in line for line in lines)),
        prose=tuple(line for line in lines if not is_link[line]),
        link_lines=tuple(line for line in lines if is_link[line]),
        all_text=tuple(map(fold, find(_ALL_TEXT) or lines)),
        media=frozenset(media if page.is_text and not page.is_cut else [hashlib.sha256(page.body).hexdigest()]),
        links=frozenset(_links(page)),
        has_script=bool(find("//script[not(contains(@type, 'json'))]")),
        has_empty_mount=bool(page.find(_EMPTY_MOUNT)),
        has_password=bool(find(f"(//input[@type='password'])[position() < 4]{_CENTRAL}")),
        has_form=bool(find(f"({_FORM})[position() < 4]{_CENTRAL}")),
    )


def _links(page: Page) -> Iterator[str]:
    for node in page.find("//*[self::a or @rel='canonical'][@href]")[:2000]:
        with contextlib.suppress(ValueError):
            yield canonical(urljoin(page.url, node.get("href")))
