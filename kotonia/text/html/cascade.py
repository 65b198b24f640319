"""The style sheets of a document, and which of their declarations win on an element."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from kotonia.text.html.conditions import media_matches, supported
from kotonia.text.html.declarations import Block, Values, parse_block, parse_text
from kotonia.text.html.defaults import attribute_values, browser_values
from kotonia.text.html.lengths import Token, significant, split, word
from kotonia.text.reading import Reading

MAX_CSS = 1_000_000  # characters in all style sheets
MAX_STYLE = 100_000  # characters in one style attribute
TOO_MUCH_CSS = "The style sheets are too large or complex, so hidden text may have been kept."

_CONDITIONS = {"media": media_matches, "supports": supported}
_UNLAYERED = (math.inf,)
_RESERVE = 0.6  # seconds that matching leaves for the layout


class _PastALimit(Exception):
    pass


class Wrapper(cssselect2.ElementWrapper):  # type: ignore[misc]
    """An element as cssselect2 wants it. A selector can take exponential time, so its walks check the clock."""

    check: Callable[[], None]

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if self.parent:
            self.check = self.parent.check

    @property
    def ancestors(self) -> Iterator["Wrapper"]:
        return self._follow("parent")

    @property
    def previous_siblings(self) -> Iterator["Wrapper"]:
        return self._follow("previous")

    def iter_children(self) -> Iterator["Wrapper"]:
        for child in self.children():
            self.check()
            yield child

    def children(self) -> Iterator["Wrapper"]:
        """For the walk over the document, which has to go on when matching has stopped."""
        yield from super().iter_children()

    def _follow(self, link: str) -> Iterator["Wrapper"]:
        element = self
        while element := getattr(element, link):
            self.check()
            yield element


class Cascade:
    def __init__(self, root: Element, quirks: bool, reading: Reading) -> None:
        self.quirks = quirks
        self.reading = reading
        self._matcher: Any = None
        self._layers: dict[tuple[str, ...], int] = {}
        self._animated: dict[str, set[str]] = {}
        self._attributes: dict[str, Block] = {}
        self._link_color = next((body.get("link", "") for body in root.iter("body")), "")
        self._names = _classes_and_ids(root, quirks)
        self._steps = itertools.count()
        self.root: Wrapper = Wrapper.from_html_root(root)
        self.root.check = self._check
        sheets = _sheets(root)
        if sum(map(len, sheets)) > MAX_CSS:
            reading.fail(TOO_MUCH_CSS)
        room = MAX_CSS
        try:
            for sheet in sheets:
                self._add(tinycss2.parse_stylesheet(sheet[:room], skip_comments=True), (), None)
                room = max(0, room - len(sheet))
        except (_PastALimit, RecursionError):
            reading.fail(TOO_MUCH_CSS)

    def values(self, tag: str, wrapper: Wrapper) -> dict[str | None, Values]:
        """The winning declarations of an element (under None) and of its `before` and `after`."""
        element = wrapper.etree_element
        browser = browser_values(tag, element, self.quirks)
        found: dict[str | None, Values] = {None: browser | attribute_values(tag, element, self._link_color)}
        matches = self._match(wrapper)
        inline = self._inline(element.get("style", ""))
        for _, _, pseudo, (_, block) in sorted(matches, key=lambda match: match[3][0]):
            found.setdefault(pseudo, {}).update(block.normal)
        found[None].update(inline.normal)
        for _, _, pseudo, (_, block) in sorted(matches, key=lambda match: match[3][0], reverse=True):
            found[pseudo].update(block.important)
        values = found[None]
        values.update(inline.important)
        for name in [name for name, value in values.items() if value in ("revert", "revert-layer")]:
            values[name] = browser.get(name, "unset")
        if isinstance(animation := values.get("animation"), str):  # a fade-in ends visible
            for name in animation.split():
                values.update(dict.fromkeys(self._animated.get(name, ()), "unset"))
        return found

    def _inline(self, style: str) -> Block:
        if style not in self._attributes:
            try:
                if (
                    len(style) > MAX_STYLE
                    and len(style := re.sub(r"base64,[\w+/=\s]+", "", style)) > MAX_STYLE
                ):
                    raise _PastALimit
                self._attributes[style] = parse_text(style, self.quirks)
            except (_PastALimit, RecursionError):
                self.reading.fail(TOO_MUCH_CSS)
                return Block({}, {})
        return self._attributes[style]

    def _match(self, wrapper: Wrapper) -> list[Any]:
        if not self._matcher:
            return []
        try:
            if self.reading.seconds_left < _RESERVE:
                raise _PastALimit
            return list(self._matcher.match(wrapper))
        except (_PastALimit, RecursionError):
            self.reading.fail(TOO_MUCH_CSS)
            self._matcher = None
            return []

    def _check(self) -> None:
        if next(self._steps) % 256 == 0 and self.reading.seconds_left < _RESERVE:
            raise _PastALimit

    def _add(self, nodes: list[Token], layer: tuple[str, ...], parent: str | None) -> None:
        """Rules, in order. `parent` is the selector of the rule that they are nested in."""
        for declarations, run in itertools.groupby(nodes, key=lambda node: node.type == "declaration"):
            if declarations and parent:
                self._add_block(parent, parse_block(run, self.quirks), layer)
                continue
            for node in run:
                self._check()
                if node.type == "at-rule":
                    self._add_at_rule(node, layer, parent)
                elif node.type == "qualified-rule" and self._may_match(node.prelude):
                    selector = _nest(node.prelude, parent)
                    self._add(tinycss2.parse_blocks_contents(node.content, True, True), layer, selector)

    def _add_at_rule(self, rule: Token, layer: tuple[str, ...], parent: str | None) -> None:
        keyword = rule.lower_at_keyword
        if keyword == "layer":
            outer = layer
            for name in split(rule.prelude):
                layer = (*outer, *(filter(None, map(word, name)) if name else [str(len(self._layers))]))
                for depth in range(len(layer)):
                    self._layers.setdefault(layer[: depth + 1], len(self._layers))
        elif keyword.endswith("keyframes"):
            text = tinycss2.serialize(rule.content or [])
            block = parse_text(re.sub(r"[^{}]*\{|\}", ";", text[: MAX_STYLE // 10]), False)
            self._animated["".join(map(word, rule.prelude))] = set(block.normal)
            return
        elif keyword not in _CONDITIONS or not _CONDITIONS[keyword](rule.prelude):
            return
        self._add(tinycss2.parse_blocks_contents(rule.content or [], True, True), layer, parent)

    def _add_block(self, selector: str, block: Block, layer: tuple[str, ...]) -> None:
        if not (block.normal or block.important):
            return
        try:
            compiled = cssselect2.compile_selector_list(
                selector.lower() if self.quirks and "[" not in selector else selector
            )
        except Exception:  # one bad selector voids its rule; cssselect2 raises many kinds for them
            return
        rank = (*(self._layers[layer[: depth + 1]] for depth in range(len(layer))), *_UNLAYERED)
        self._matcher = self._matcher or cssselect2.Matcher()
        for one in compiled:
            if one.pseudo_element in (None, "before", "after"):
                self._matcher.add_selector(one, (rank, block))

    def _may_match(self, prelude: list[Token]) -> bool:
        """Compiling is the slow step, and most rules of a template name a class that the mail does not use."""

        def present(selector: list[Token]) -> bool:
            classes = (f".{word(name)}" for dot, name in itertools.pairwise(selector) if dot == ".")
            ids = (f"#{token.value.lower()}" for token in selector if token.type == "hash")
            return self._names.issuperset(itertools.chain(classes, ids))

        return any(map(present, split(prelude)))


def _classes_and_ids(root: Element, quirks: bool) -> set[str]:
    names = set()
    for element in root.iter():
        for attribute, sign in (("class", "."), ("id", "#")):
            if value := element.get(attribute):
                names.update(sign + name for name in value.lower().split())
                if quirks:  # where case does not matter
                    element.set(attribute, value.lower())
    return names


def _sheets(root: Element) -> list[str]:
    inert: set[Element] = set()
    for template in root.iter("template"):
        inert.update(() if template in inert else template.iter())
    styles = (
        element for element in root.iter() if element.tag in ("style", "{http://www.w3.org/2000/svg}style")
    )
    return [
        re.sub(r"base64,[\w+/=]{200,}", "", style.text)
        for style in styles
        if style.text
        and style not in inert
        and style.get("type", "").lower() in ("", "text/css")
        and media_matches(tinycss2.parse_component_value_list(style.get("media", "")[:300]))
    ]


def _nest(prelude: list[Token], parent: str | None) -> str:
    text: str = tinycss2.serialize(prelude)
    if parent is None:
        return text
    if len(parent) * len(significant(prelude)) > MAX_STYLE:
        raise _PastALimit
    selectors = re.split(r",(?![^(]*\))", text)
    return ",".join((one if "&" in one else f"& {one}").replace("&", f":is({parent})") for one in selectors)
