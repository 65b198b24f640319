"""A page reduced to what tells it from the other pages of its site."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import urljoin

from kotonia.web.page import Page
from kotonia.web.urls import canonical

_NOISE_WORDS = (
    "ad ads advert advertisement sponsor sponsored promo related popular trending recommended recommendations "
    "ranking ticker sidebar footer nav menu cookie"
)
_NAMES = "concat(' ', @id, ' ', @class, ' ')"
_NOISE = "//body//*[@class or @id][{}]".format(
    " or ".join(f"contains({_NAMES}, ' {word} ')" for word in _NOISE_WORDS.split())
)
_EMPTY_MOUNT = (
    "//*[@id='root' or @id='app' or @id='__next' or @id='__nuxt' or self::app-root or self::main]"
    "[string-length(normalize-space()) < 25][not(.//img)]"
)
_OUTSIDE_FURNITURE = "[not(ancestor::nav or ancestor::aside or ancestor::footer)]"


@dataclass(frozen=True)
class Outline:
    """All text is folded to lower case. It is only compared, never shown."""

    url: str
    title: str
    headings: tuple[str, ...]  # each h1 and the first h2
    prose: tuple[str, ...]  # the lines of the main text that are not just a link
    link_lines: tuple[str, ...]
    media: frozenset[str]
    links: frozenset[str]
    has_script: bool
    has_empty_mount: bool
    has_password: bool

    @property
    def heads(self) -> list[str]:
        """The parts of the title, and the headings."""
        return [*re.split(r"\s+[-–—·:»/]+\s+|\s*\|\s*|: ", self.title), *self.headings]

    @property
    def size(self) -> int:
        return weight(*self.prose)


def outline(page: Page) -> Outline:
    lines = [line for raw in page.main_text(_NOISE).raw.splitlines() if (line := fold(raw))]
    anchors = {fold(anchor.text_content()) for anchor in page.find("//a")}
    is_link = {line: line.lstrip("-•* ") in anchors for line in lines}
    shown = " ".join(lines)
    headings = [fold(node.text_content()) for node in page.find(f"//h1 | (//h2{_OUTSIDE_FURNITURE})[1]")]
    media = page.find(f"//*[@src][not(self::script)]{_OUTSIDE_FURNITURE}")
    digest = {hashlib.sha256(page.body).hexdigest()} if not page.is_text else set()
    links = [node.get("href") for node in page.find("//a[@href] | //link[@rel='canonical'][@href]")]
    return Outline(
        url=page.url,
        title=fold(page.title.raw),
        headings=tuple(heading for heading in headings if heading and heading in shown),
        prose=tuple(line for line in lines if not is_link[line]),
        link_lines=tuple(line for line in lines if is_link[line]),
        media=frozenset({node.get("src").partition("?")[0] for node in media} | digest),
        links=frozenset(
            canonical(urljoin(page.url, link)) for link in links if "[" not in link and "]" not in link
        ),
        has_script=bool(page.find("//script[not(contains(@type, 'json'))]")),
        has_empty_mount=bool(page.find(_EMPTY_MOUNT)),
        has_password=bool(page.find(f"//input[@type='password']{_OUTSIDE_FURNITURE}[not(ancestor::header)]")),
    )


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())


def weight(*lines: str) -> int:
    """Length, with a Japanese character counted as the three Latin letters that it is worth."""
    return sum(len(line.encode(errors="replace")) for line in lines)
