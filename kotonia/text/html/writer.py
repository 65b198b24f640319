"""Styled nodes as lines of text: paragraphs, lists, table rows, quotes and notes on links."""

import re

from kotonia.text.html import flow, geometry, ink
from kotonia.text.html.colors import Paint
from kotonia.text.html.nodes import Document, Node
from kotonia.text.html.style import Style
from kotonia.text.html.tree import TOO_COMPLEX
from kotonia.text.links import falsely_named, host_of
from kotonia.text.mail import FalseLink
from kotonia.trust import Untrusted

_SPACE = re.compile(r"[^\S\u3000]+")
_BREAK, _PARAGRAPH, _NEWLINE = "\x01", "\x02", "\n"  # the first two merge with their neighbours
_BREAKS = re.compile(r" ?[\x01\x02\n][\x01\x02\n ]*")
_PARAGRAPHS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre"})
_SMALLER = "\x03"  # between digits, where the type shrinks: cents, a footnote or a power
_CENTS = re.compile(r"([$£€] ?[0-9,]{1,15})\x03(?=[0-9]{2}(?![0-9]))|([0-9])\x03(?=[0-9]{2} ?[$£€])")
_MAX_QUOTES = 5


class Writer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.extraction = document.extraction
        self._hidden: list[str] = []  # neighbouring pieces that are hidden for one reason
        self._reason = ""
        self._quotes = 0
        self._digit_size = 0.0  # of the type, if the last text ended in a digit
        self._looks: dict[tuple[Style, ink.Ink, Paint], tuple[ink.Ink, str]] = {}

    def text(self) -> str:
        root = self.document.root
        shown = (style for style in self.document.styles.values() if style.display != "none")
        page = flow.page() if any(map(geometry.matters, shown)) else None
        text = _lines(self._node(root, ink.Ink(), page)) if root else ""
        self._hide("", "")
        return _apart(text) if _SMALLER in text else text

    def _node(self, node: Node, outer_ink: ink.Ink, outer_place: flow.Place | None) -> str:
        if self.extraction.seconds_left < 0:
            self.extraction.fail(TOO_COMPLEX)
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
            text = self.extraction.clean(text)
        if not text.strip():
            if place and "\xa0" in text:  # it fills a line
                flow.out_of_sight("x", style, place)
            return _NEWLINE if preserved and "\n" in text else " " * bool(text)
        away = place and flow.out_of_sight(text, style, place)
        if reason := unseen or away:
            self._hide(reason, text)
            return "" if reason == "too small" and text == text.strip() else " "
        self._hide("", "")
        if text[0].isdigit() and style.font_size < self._digit_size:
            text = _SMALLER + text
        self._digit_size = style.font_size * text[-1].isdigit()
        return "\n".join(_SPACE.sub(" ", line) for line in text.split("\n")) if preserved else _SPACE.sub(" ", text)

    def _hide(self, reason: str, text: str) -> None:
        if reason != self._reason:
            self.extraction.hide(self._reason, " ".join(self._hidden))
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
            text += self._link_note(text, node.element.get("href", ""))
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

    def _link_note(self, text: str, href: str) -> str:
        """Says where a link goes, if its text misleads."""
        host = host_of(href) if "." in text else ""
        if not (host and (named := falsely_named(text[:500], host, self.extraction.proven))):
            return ""
        self.extraction.false_link = self.extraction.false_link or FalseLink(Untrusted(named), Untrusted(host))
        return f" [link goes to {host}]"


def _lines(text: str) -> str:
    def replace(breaks: re.Match[str]) -> str:
        run = breaks[0].replace(" ", "")
        blank = _PARAGRAPH in run or _NEWLINE in run[1:]
        return "\n\n" if blank else "\n"

    return _BREAKS.sub(replace, re.sub("  +", " ", text)).strip()


def _apart(text: str) -> str:
    """Smaller digits never lengthen the number before them."""
    return re.sub(r"(?<=[0-9])\x03", "^", _CENTS.sub(r"\1\2.", text)).replace(_SMALLER, "")
