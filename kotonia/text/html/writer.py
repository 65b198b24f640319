"""Styled nodes as lines of text: paragraphs, lists, table rows, quotes and notes on links."""

import re
from urllib.parse import unquote

from kotonia.text.domains import organisation
from kotonia.text.html import flow, geometry, ink
from kotonia.text.html.colors import Paint
from kotonia.text.html.nodes import Document, Node
from kotonia.text.html.style import Style
from kotonia.text.html.tree import TOO_COMPLEX
from kotonia.text.links import named_hosts

_SPACE = re.compile(r"[^\S\u3000]+")
_BREAK, _PARAGRAPH, _NEWLINE = "\x01", "\x02", "\n"  # the first two merge with their neighbours
_BREAKS = re.compile(r" ?[\x01\x02\n][\x01\x02\n ]*")
_PARAGRAPHS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre"})
_TARGET = re.compile(r"(?:https?:[/\\]*|[/\\]{2}|mailto:)(?:[^/\\?#]*@)?([^/\\?#:@]{1,253})", re.IGNORECASE)
_MAX_QUOTES = 5


class Writer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.reading = document.reading
        self._hidden: list[str] = []  # neighbouring pieces that are hidden for one reason
        self._reason = ""
        self._quotes = 0
        self._looks: dict[tuple[Style, ink.Ink, Paint], tuple[ink.Ink, str]] = {}

    def text(self) -> str:
        root = self.document.root
        shown = (style for style in self.document.styles.values() if style.display != "none")
        page = flow.page() if any(map(geometry.matters, shown)) else None
        text = _lines(self._node(root, ink.Ink(), page)) if root else ""
        self._hide("", "")
        return text

    def _node(self, node: Node, outer_ink: ink.Ink, outer_place: flow.Place | None) -> str:
        if self.reading.seconds_left < 0:
            self.reading.fail(TOO_COMPLEX)
            return ""
        if not (known := self._looks.get(key := (node.style, outer_ink, node.layers))):
            look = ink.enter(node, outer_ink, self.document.paints)
            known = self._looks[key] = look, ink.unseen(node.style, look)
        look, unseen = known
        place = outer_place and geometry.enter(node, outer_place)
        self._quotes += node.tag == "blockquote"
        pieces = [
            self._text(child, node.style, unseen, place) if isinstance(child, str) else self._node(child, look, place)
            for child in node.children
        ]
        self._quotes -= node.tag == "blockquote"
        if place and outer_place:
            geometry.leave(node, place, outer_place)
        return self._arrange(node, pieces)

    def _text(self, text: str, style: Style, unseen: str, place: flow.Place | None) -> str:
        preserved = style.get("white-space", "normal") not in ("normal", "nowrap")
        if not text.isspace():
            text = self.reading.clean(text)
        if not text.strip():
            if place and "\xa0" in text:  # it fills a line
                flow.out_of_sight("x", style, place)
            return _NEWLINE if preserved and "\n" in text else " " * bool(text)
        away = place and flow.out_of_sight(text, style, place)
        if reason := unseen or away:
            self._hide(reason, text)
            return "" if reason == "too small" and text == text.strip() else " "
        self._hide("", "")
        return "\n".join(_SPACE.sub(" ", line) for line in text.split("\n")) if preserved else _SPACE.sub(" ", text)

    def _hide(self, reason: str, text: str) -> None:
        if reason != self._reason:
            self.reading.hide(self._reason, " ".join(self._hidden))
            self._hidden, self._reason = [], reason
        if text:
            self._hidden.append(text)

    def _arrange(self, node: Node, pieces: list[str]) -> str:
        style = node.style
        if node.tag == "br":
            return _NEWLINE
        if style.display == "table-row" or (style.display == "flex" and len(pieces) > 1):
            cells = [cell for piece in pieces if (cell := piece.strip(" \n\x01\x02"))]
            simple = not any(_BREAKS.search(cell) for cell in cells)
            return _BREAK + (" | " if simple else _BREAK).join(cells) + _BREAK
        text = "".join(pieces)
        if node.tag == "a":
            text += _link_note(text, node.element.get("href", ""))
        elif node.tag in ("s", "strike", "del") and text.strip():
            text += " [struck out]"
        if style.inline:
            apart = max((style.sides("margin", 0) + style.sides("padding", 0))[1::2]) > 2
            return f" {text} " if apart or node.tag == "text" else text
        if style.display.startswith("inline"):
            return f" {text} "
        if node.tag == "li" and (item := text.lstrip(" \n\x01\x02")):
            text = f"- {item}"
        elif node.tag == "blockquote" and self._quotes < _MAX_QUOTES and (quoted := _lines(text)):
            text = "\n".join(f"> {line}".rstrip() for line in quoted.split("\n"))
        edge = _PARAGRAPH if node.tag in _PARAGRAPHS else _BREAK
        return edge + text + edge


def _lines(text: str) -> str:
    def replace(breaks: re.Match[str]) -> str:
        run = breaks[0].replace(" ", "")
        blank = _PARAGRAPH in run or _NEWLINE in run[1:]
        return "\n\n" if blank else "\n"

    return _BREAKS.sub(replace, re.sub("  +", " ", text)).strip()


def _link_note(text: str, href: str) -> str:
    """Says where a link goes, if its text names another domain."""
    if "." not in text or not (target := _TARGET.match(re.sub(r"[\x00-\x20]", "", href[:4000]))):
        return ""
    host = re.sub(r"[^\w.-]", "", unquote(target[1]).lower())
    named = {organisation(name) for name in named_hosts(text[:500])}
    return f" [link goes to {host}]" if named - {organisation(host)} else ""
