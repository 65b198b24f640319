"""html5lib's tree, within limits of size, depth and time."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from html5lib import HTMLParser
from html5lib.constants import tokenTypes

from kotonia.text.extraction import Extraction

MAX_HTML = 3_000_000  # characters, not counting embedded pictures
MAX_TAGS = 40_000
MAX_DEPTH = 200

TOO_COMPLEX = "The HTML is too large or complex; the rest was not read."
TOO_DEEP = f"HTML tags are nested more than {MAX_DEPTH} deep; the styles of the inner ones were ignored."

_EMBEDDED = re.compile(r"(data:[\w/+.-]{1,40};base64,)[A-Za-z0-9+/=\r\n]{200,}+(?=[\"')])")
_NEVER_NESTED = frozenset({"br", "hr", "img", "script", "style", "textarea", "title"})
_START, _END = tokenTypes["StartTag"], tokenTypes["EndTag"]


def parse(html: str, extraction: Extraction) -> tuple[Element, bool]:
    """The root, and whether a browser would use quirks mode."""
    if len(html) > MAX_HTML:
        html = _EMBEDDED.sub(r"\1", html)
    parser = _Parser(html, extraction)
    try:
        root = parser.parse(parser.source)
    except (AssertionError, LookupError, TypeError, ValueError):  # html5lib trips over some misnested tags
        extraction.fail("The HTML is damaged; the rest was not read.")
        root = parser.tree.getDocument()
    return root, parser.compatMode == "quirks"


class _Source:
    """Ends early at a limit. One endless tag is slow without yielding a token, but it has to keep reading."""

    def __init__(self, html: str, extraction: Extraction) -> None:
        self.html = html
        self.extraction = extraction
        self.position = 0
        self.reserve = extraction.seconds_left / 2  # for the styles and the layout

    def read(self, size: int = 4096, /) -> str:
        if self.position < len(self.html) and (self.position >= MAX_HTML or self.late):
            self.extraction.fail(TOO_COMPLEX)
            return ""
        self.position += size
        return self.html[self.position - size : self.position]

    @property
    def late(self) -> bool:
        return self.extraction.seconds_left < self.reserve


class _Parser(HTMLParser):
    tokenizer: Any

    def __init__(self, html: str, extraction: Extraction) -> None:
        super().__init__(namespaceHTMLElements=False)
        self.source = _Source(html, extraction)

    def parseError(self, errorcode: str = "", datavars: Any = None) -> None:
        """Nobody reads the errors, and finding each one's line takes long."""

    def mainLoop(self) -> None:
        self.tokenizer = _Bounded(self.tokenizer, self.tree, self.source)
        super().mainLoop()


class _Bounded:
    """Stands in for the tokenizer and drops tags past the depth limit, where the parser becomes quadratic."""

    def __init__(self, tokenizer: Any, tree: Any, source: _Source) -> None:
        vars(self).update(tokenizer=tokenizer, tree=tree, source=source)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.tokenizer, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.tokenizer, name, value)  # the parser switches the tokenizer's state

    def __iter__(self) -> Iterator[dict[str, Any]]:
        tree, extraction = self.tree, self.source.extraction
        dropped: Counter[str] = Counter()
        tags, spaced = 0, False
        for count, token in enumerate(self._outside_templates()):
            if tags > MAX_TAGS or (count % 128 == 0 and self.source.late):
                extraction.fail(TOO_COMPLEX)
                return
            if token["type"] == _START:
                # Formatting tags that were left open are opened again in each paragraph, so they count too.
                depth = max(len(tree.openElements), len(tree.activeFormattingElements))
                if depth >= MAX_DEPTH and token["name"] not in _NEVER_NESTED:
                    extraction.fail(TOO_DEEP)
                    dropped[token["name"]] += 1
                    if not spaced:  # words that the tag would have kept apart
                        yield {"type": tokenTypes["SpaceCharacters"], "data": " "}
                    spaced = True
                    continue
                tags += 1
            elif token["type"] == _END and dropped[token["name"]]:
                dropped[token["name"]] -= 1
                continue
            spaced = False
            yield token

    def _outside_templates(self) -> Iterator[dict[str, Any]]:
        """html5lib predates `<template>`, and would let tags inside one reach beyond it."""
        depth, inside = 0, []
        for token in self.tokenizer:
            step = {_START: 1, _END: -1}.get(token["type"], 0) if token.get("name") == "template" else 0
            if not depth or depth + step == 0:
                yield token
            elif token["type"] == tokenTypes["Characters"]:
                inside.append(token["data"])
            depth = max(0, depth + step)
        self.source.extraction.hide("never displayed", " ".join(inside))
