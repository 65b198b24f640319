"""What a server answered, and what a reader would see of it."""

import contextlib
import copy
import re
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urljoin

import httpx
import lxml.html
from lxml.etree import LxmlError
from lxml.html import HtmlElement

from kotonia.text.charsets import decode
from kotonia.text.html import visible_text
from kotonia.trust import Untrusted
from kotonia.web.urls import canonical

_CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)  # e.g. charset=utf-8
_REFRESH = re.compile(r"""\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)  # e.g. 0; url=/new
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml cannot hold these
_TEXT_TYPE = re.compile(r"text/|json|xml|javascript")  # e.g. text/html
# What every page of a site repeats. An article's own header and footer are part of it.
_FURNITURE = (
    *("//nav", "//aside", "//noscript", "//select"),
    *(f"//{tag}[not(ancestor::article or ancestor::main)]" for tag in ("header", "footer")),
    "//*[@role='navigation' or @role='contentinfo' or @role='complementary' or @role='dialog']",
)
MAX_TAGS = 40_000  # the rest of a page is left unread


@dataclass(frozen=True)
class Page:
    url: str  # after redirects; always ASCII
    status: int
    headers: httpx.Headers = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def is_text(self) -> bool:
        kind = self.headers.get("Content-Type", "").lower()
        return bool(_TEXT_TYPE.search(kind)) if kind else b"\0" not in self.body[:1024]

    @cached_property
    def source(self) -> Untrusted:
        """The body, decoded by the charset in the header, else in the page, else by its look."""
        declared = f"{self.headers.get('Content-Type', '')} {self.body[:2048].decode('latin-1')}"
        label = _CHARSET.search(declared)
        return Untrusted(decode(self.body, label[1] if label else None) if self.is_text else "")

    @cached_property
    def tree(self) -> HtmlElement | None:
        """None if this is not HTML."""
        kind = self.headers.get("Content-Type", "").lower()
        if "html" in kind or (not kind and self.source.raw.lstrip().startswith("<")):
            with contextlib.suppress(LxmlError):
                html = "<".join(self.source.raw.split("<", MAX_TAGS)[:MAX_TAGS])
                parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
                return lxml.html.document_fromstring(_CONTROLS.sub("", html).encode(), parser)
        return None

    @property
    def is_cut(self) -> bool:
        """Too long or too deeply nested to have been read to its end."""
        return self.source.raw.count("<") >= MAX_TAGS or bool(self.find("/*" * 200))

    @property
    def location(self) -> str | None:
        """Where the page sends a browser at once, by its status or by a refresh within ten seconds."""
        if self.status in (301, 302, 303, 307, 308) and "Location" in self.headers:
            return urljoin(self.url, self.headers["Location"])
        refreshes = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh'][not(ancestor::noscript)]"
        for meta in self.find(refreshes):
            if refresh := _REFRESH.match(meta.get("content", "")):
                target = urljoin(self.url, refresh[1].strip())
                if target.startswith("http") and canonical(target) != canonical(self.url):
                    return target
        return None

    @property
    def title(self) -> Untrusted:
        titles = self.find("//title[not(ancestor::svg)]")
        return Untrusted(" ".join(titles[0].text_content().split()) if titles else "")

    @cached_property
    def text(self) -> Untrusted:
        """The visible text, without menus, sidebars and footers unless there is nothing else."""
        main = self.main()
        return self.source if main is None else visible(main) or visible_text(self.source.raw).text

    def find(self, xpath: str) -> list[HtmlElement]:
        return [] if self.tree is None else list(self.tree.xpath(xpath))

    def main(self, *also_without: str) -> HtmlElement | None:
        """A copy of the tree, emptied of the site's furniture and of what the given XPaths select."""
        if self.tree is None:
            return None
        tree = copy.deepcopy(self.tree)
        furniture = {element for xpath in (*_FURNITURE, *also_without) for element in tree.xpath(xpath)}
        for heart in tree.iter("main", "h1"):
            furniture -= {heart, *heart.iterancestors()}
        for element in furniture:
            if furniture.isdisjoint(element.iterancestors()):
                _blank(element)
        return tree


def visible(tree: HtmlElement) -> Untrusted:
    return visible_text(lxml.html.tostring(tree, encoding="unicode", doctype="<!doctype html>")).text


def _blank(element: HtmlElement) -> None:
    """Take out the content and leave the tags and styles, which decide what else is hidden."""
    for node in element.iter():
        if node.tag != "style":
            node.text = None
        if node is not element:
            node.tail = None
        if node.tag in ("img", "input", "iframe"):
            for name in ("alt", "src", "type", "value"):
                node.attrib.pop(name, None)
