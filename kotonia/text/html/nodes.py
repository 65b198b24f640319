"""The document as styled nodes, less what is never laid out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from kotonia.text.html.cascade import Cascade, Wrapper
from kotonia.text.html.colors import ANY, Paint, either
from kotonia.text.html.declarations import Values
from kotonia.text.html.style import Style
from kotonia.text.html.tree import MAX_DEPTH, TOO_COMPLEX

SVG = "{http://www.w3.org/2000/svg}"

_PICTURES = frozenset({"img", "svg", "video", "object"})
_NO_CONTENT = frozenset({"template", "iframe", "video", "audio", "meter", "progress", "noembed", "noframes"})
_SVG_DRAWN = frozenset({"svg", "g", "a", "switch", "text", "tspan", "textPath", "foreignObject"})
_CODE = ("style", "script", f"{SVG}style", f"{SVG}script")
_UNSEEN = "never displayed"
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
        self.reading = cascade.reading
        self.paints: Paint = ()  # every background, since text that is moved may land on any
        self._body: Style | None = None
        self.root = self._node(cascade.root, None, 0)

    def _node(self, wrapper: Wrapper, parent: Node | None, depth: int) -> Node | None:
        element = wrapper.etree_element
        tag = element.tag.rpartition("}")[2]
        if self.reading.seconds_left < _RESERVE or depth > MAX_DEPTH + 20:
            self.reading.fail(TOO_COMPLEX)
            return None
        found = self.cascade.values(tag, wrapper)
        if tag == "table" and self.cascade.quirks and self._body and "color" not in found[None]:
            found[None]["color"] = self._body.paint("color")
        node = Node(tag, element, Style(found[None], parent.style if parent else None))
        if tag == "body":
            self._body = node.style
        if node.style.display in ("none", "table-column", "table-column-group"):
            self._hide(_UNSEEN if tag in ("head", "title") else "display: none", element)
            return None
        if tag in _NO_CONTENT or (element.tag.startswith(SVG) and tag not in _SVG_DRAWN):
            self._hide(_UNSEEN, element)
        elif node.style.get("content-visibility") == "hidden" and not node.style.inline:
            self._hide("content-visibility: hidden", element)
        else:
            node.children += self._generated(node, found.get("before"))
            self._add_content(node, wrapper, depth)
            node.children += self._generated(node, found.get("after"))
        self._note_paint(node, parent)
        return node

    def _add_content(self, node: Node, wrapper: Wrapper, depth: int) -> None:
        element = node.element
        only = _only_child(node)
        bare = only is None and not (element.tag.startswith(SVG) and node.tag in ("svg", "g", "switch"))
        wrappers = wrapper.children()
        self._add_text(node, _label(node) or element.text, bare)
        for child in element:
            if not isinstance(child.tag, str):
                # Outlook's conditional comments hold markup, which is not text.
                self.reading.hide(
                    "comment",
                    re.sub(r"(?s)<(style|xml)\b.*|<[^<>]*>|^\[[^\]]*\]>?|<!\[.*", " ", child.text or ""),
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
            self.reading.hide("folded away" if node.tag == "details" else _UNSEEN, text)

    def _generated(self, node: Node, values: Values | None) -> list[Node]:
        """The text of `::before` or `::after`."""
        if not values or "content" not in values:
            return []
        generated = Node("", Element(""), Style(values, node.style))
        if generated.style.display == "none":
            return []
        for token in generated.style.get("content", ()):
            if token.type == "string":
                generated.children.append(token.value)
            elif token.lower_name == "attr" and token.arguments:
                generated.children.append(node.element.get(token.arguments[0].serialize(), ""))
        self._note_paint(generated, node)
        return [generated]

    def _note_paint(self, node: Node, parent: Node | None) -> None:
        style = node.style
        paint = ANY if node.tag in _PICTURES else ()
        for name in ("background-color", "background-image"):
            if style.get(name):
                paint += tuple(color for color in style.paint(name) if color[3])
        if paint:
            self.paints = either(self.paints, paint)
        if parent and (
            style.out_of_flow
            or style.length("height", None) == 0
            or (style.length("margin-bottom") or 0) < -4
        ):
            pictured = any(next(node.element.iter(tag), None) is not None for tag in _PICTURES)
            if pictured or (paint and not any(text.strip() for text in node.element.itertext())):
                parent.layers = either(parent.layers, ANY if pictured else paint)

    def _hide(self, reason: str, element: Element) -> None:
        self.reading.hide(reason, " ".join(_all_text(element)))


def _only_child(node: Node) -> list[Element] | None:
    """A closed `<details>` shows only its summary, and a menu only its choice."""
    element = node.element
    if node.tag == "details" and "open" not in element.attrib:
        return element.findall("summary")[:1]
    if node.tag == "select" and not {"multiple", "size"} & set(element.attrib):
        return (element.findall("option[@selected]")[-1:] or element.findall("option")[:1]) + element.findall(
            "optgroup"
        )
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
