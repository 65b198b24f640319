"""The document as styled nodes, less what is never laid out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from xml.etree.ElementTree import Element

from kotonia.text.html.cascade import Cascade
from kotonia.text.html.colors import ANY, CLEAR, Paint, either
from kotonia.text.html.declarations import Values
from kotonia.text.html.lengths import source
from kotonia.text.html.properties import SIDES
from kotonia.text.html.selectors import Wrapper
from kotonia.text.html.style import Style
from kotonia.text.html.tree import MAX_DEPTH, TOO_COMPLEX

SVG = "{http://www.w3.org/2000/svg}"

_PICTURES = frozenset({"img", "svg", "video", "object"})
_NO_CONTENT = frozenset({"iframe", "video", "audio", "meter", "progress", "noembed", "noframes"})
_SVG_DRAWN = frozenset({"svg", "g", "a", "switch", "text", "tspan", "textPath", "foreignObject"})
_CODE = ("style", "script", f"{SVG}style", f"{SVG}script")
# Outlook's conditional comments hold markup, which is not text.
_MARKUP = re.compile(r"<(?:style|xml)\b.*|<[^<>]*(?:>|$)|^\[if[^\]]*\]>?", re.DOTALL)
_LIFTING = frozenset({"position", "z-index", "opacity", "transform", "filter", "clip-path", "mix-blend-mode", "float"})
_SIZING = frozenset({"height", "max-height", "width", "max-width"})
_FILLING = ((1000, None), (1000, 0), (None, 0))  # a size of 100%, or an offset of 0 on the far side too
_UNSEEN = "never displayed"
_MAX_GENERATED = 20_000  # characters of `content`, which one rule can repeat on every element
_RESERVE = 0.3  # seconds left for the layout


@dataclass(slots=True)
class Node:
    tag: str
    element: Element
    style: Style
    children: list["Node | str"] = field(default_factory=list)
    layers: Paint = ()  # painted by children that lie over or under their siblings


class Document:
    def __init__(self, cascade: Cascade) -> None:
        self.cascade = cascade
        self.extraction = cascade.extraction
        self.paints: Paint = ()  # every background, since text that is moved may land on any
        self.styles: dict[tuple[int, Style | None], Style] = {}  # each distinct one
        self._room = _MAX_GENERATED
        self._body: Style | None = None
        self.root = self._node(cascade.root, None, 0)

    def _node(self, wrapper: Wrapper, parent: Node | None, depth: int) -> Node | None:
        element = wrapper.etree_element
        tag = element.tag.rpartition("}")[2]
        if self.extraction.seconds_left < _RESERVE or depth > MAX_DEPTH + 20:
            self.extraction.fail(TOO_COMPLEX)
            return None
        found = self.cascade.values(tag, wrapper)
        node = Node(tag, element, self._style(tag, found[None], parent.style if parent else None))
        if tag == "body":
            self._body = node.style
        if node.style.display in ("none", "table-column", "table-column-group"):
            self._hide(_UNSEEN if tag in ("head", "title") else "display: none", element)
            return None
        flat = tag == "svg" and 0 in (node.style.length("width", None), node.style.length("height", None))
        if flat or tag in _NO_CONTENT or (element.tag.startswith(SVG) and tag not in _SVG_DRAWN):
            self._hide(_UNSEEN, element)
        elif node.style.get("content-visibility") == "hidden" and _is_container(node.style):
            self._hide("content-visibility: hidden", element)
        else:
            self._add_generated(node, found.get("before"))
            self._add_content(node, wrapper, depth)
            self._add_generated(node, found.get("after"))
        self._note_paint(node, parent)
        if node.layers and _is_painted_over(node):
            self._hide("behind another box", element)
            node.children.clear()
        return node

    def _style(self, tag: str, declared: Values, above: Style | None) -> Style:
        key = id(declared), above
        if key not in self.styles:
            if tag == "table" and self.cascade.quirks and self._body:
                declared = {"color": self._body.paint("color")} | declared
            self.styles[key] = Style(declared, above)
        return self.styles[key]

    def _add_content(self, node: Node, wrapper: Wrapper, depth: int) -> None:
        element = node.element
        only = _only_child(node)
        bare = only is None and not (element.tag.startswith(SVG) and node.tag in ("svg", "g", "switch"))
        wrappers = wrapper.children()
        self._add_text(node, _label(node) or element.text, bare)
        for child in element:
            if not isinstance(child.tag, str):
                self.extraction.hide(
                    "comment",
                    _MARKUP.sub(" ", child.text or ""),
                )
            else:
                child_wrapper = next(wrappers)
                if only is not None and child not in only:
                    self._hide("folded away", child)
                elif shown := self._node(child_wrapper, node, depth + 1):
                    node.children.append(shown)
            self._add_text(node, child.tail, bare)

    def _add_text(self, node: Node, text: str | None, shown: bool) -> None:
        if text and shown:
            node.children.append(text)
        elif text:
            self.extraction.hide("folded away" if node.tag == "details" else _UNSEEN, text)

    def _add_generated(self, node: Node, values: Values | None) -> None:
        """The text of `::before` or `::after`."""
        if not values or "content" not in values:
            return
        generated = Node("", Element(""), self._style("", values, node.style))
        if generated.style.display == "none":
            return
        for token in generated.style.get("content", ())[:20]:
            if token.type == "string":
                text = token.value
            else:
                text = node.element.get(source(*token.arguments), "") if token.lower_name == "attr" else ""
            generated.children.append(text[: self._room])
            self._room = max(0, self._room - len(text))
        self._note_paint(generated, node)
        node.children.append(generated)

    def _note_paint(self, node: Node, parent: Node | None) -> None:
        style = node.style
        paint = ANY if node.tag in _PICTURES else ()
        for name in ("background-color", "background-image"):
            if style.get(name):
                paint += tuple(color for color in style.paint(name) if color[3])
        if parent and node.tag in ("col", "colgroup"):
            parent.layers = either(parent.layers, node.layers, paint)
        if paint:
            self.paints = either(self.paints, paint)
        if parent and (
            style.out_of_flow or style.length("height", None) == 0 or (style.length("margin-bottom") or 0) < -4
        ):
            pictured = any(next(node.element.iter(tag), None) is not None for tag in _PICTURES)
            if pictured or (paint and not any(text.strip() for text in node.element.itertext())):
                parent.layers = either(parent.layers, ANY if pictured else paint)

    def _hide(self, reason: str, element: Element) -> None:
        self.extraction.hide(reason, " ".join(_all_text(element)))


def _is_painted_over(node: Node) -> bool:
    """An opaque box covers all of this one, and nothing else in it is lifted above that."""
    style = node.style
    if style.get("position") != "relative" or style.inline or _SIZING & style.values.keys():
        return False
    lifted = list(islice((inner for inner in _descendants(node) if _LIFTING & inner.style.values.keys()), 2))
    if len(lifted) != 1 or lifted[0].children:
        return False
    cover = lifted[0].style
    top, right, bottom, left = (cover.length(side, 1000) for side in SIDES)
    width, height = cover.length("width", 1000), cover.length("height", 1000)
    fills = top == left == 0 and (width, right) in _FILLING and (height, bottom) in _FILLING
    plain = _LIFTING & cover.values.keys() == {"position"} and cover.get("visibility", "visible") == "visible"
    return fills and plain and cover.out_of_flow and all(c[3] == 1 for c in cover.paint("background-color", CLEAR))


def _descendants(node: Node) -> Iterator[Node]:
    for child in node.children:
        if isinstance(child, Node):
            yield child
            yield from _descendants(child)


def _is_container(style: Style) -> bool:
    return not style.inline and ("table" not in style.display or style.display == "table-cell")


def _only_child(node: Node) -> list[Element] | None:
    """A closed `<details>` shows only its summary, and a menu only its choice."""
    element = node.element
    if node.tag == "details" and "open" not in element.attrib:
        return element.findall("summary")[:1]
    if node.tag == "select" and not {"multiple", "size"} & set(element.attrib):
        chosen = element.findall("option[@selected]")[-1:] or element.findall("option")[:1]
        return chosen + element.findall("optgroup")
    return None


def _label(node: Node) -> str:
    """Text that is drawn from an attribute. Remote pictures are not loaded, so theirs shows."""
    element = node.element
    if node.tag == "input" and element.get("type", "").lower() not in (
        "hidden",
        "password",
        "checkbox",
        "radio",
    ):
        return element.get("value") or element.get("placeholder", "")
    if node.tag == "img" and not element.get("src", "").strip().lower().startswith(("cid:", "data:")):
        sizes = (node.style.length(name, None) for name in ("width", "height", "max-width", "max-height"))
        return element.get("alt", "") if all(size is None or size > 18 for size in sizes) else ""
    return ""


def _all_text(element: Element) -> Iterator[str]:
    for inner in element.iter():
        if inner.text and isinstance(inner.tag, str) and inner.tag not in _CODE:
            yield inner.text
        if inner.tail and inner is not element:
            yield inner.tail
