"""Which declarations win on an element."""

from typing import Any
from xml.etree.ElementTree import Element

import cssselect2

from kotonia.text.extraction import Extraction
from kotonia.text.html.colors import ANY
from kotonia.text.html.declarations import Block, Values, parse_text
from kotonia.text.html.defaults import attribute_values, browser_values
from kotonia.text.html.selectors import Wrapper, compile_list
from kotonia.text.html.sheets import PastALimit, Rule, Sheets, bounded

TOO_MUCH_CSS = "The styles are too large or complex, so hidden text may have been kept."

_RESERVE = 0.7  # seconds that matching leaves for the layout
_SAFE = {"color": ANY, "font-size": "medium"}
_STYLELESS = frozenset({"alt", "class", "id", "src", "title"})  # except through a selector


Winners = dict[str | None, Values]  # of an element (under None), and of its `before` and `after`


class Cascade:
    def __init__(self, root: Element, quirks: bool, extraction: Extraction) -> None:
        self.quirks = quirks
        self.extraction = extraction
        self.root: Wrapper = Wrapper.from_html_root(root)
        self.root.check = self._check
        self._link_color = next((body.get("link", "") for body in root.iter("body")), "")
        self._attributes: dict[str, Block] = {}
        self._winners: dict[tuple[object, ...], Winners] = {}
        self._matcher: Any = None
        self._sheets = Sheets(root, quirks, self._check)
        try:
            for rule in self._sheets.rules():
                self._add(rule)
        except (PastALimit, RecursionError):
            extraction.fail(TOO_MUCH_CSS)

    def values(self, tag: str, wrapper: Wrapper) -> Winners:
        """Elements that are styled alike get the very same object, so that later work can be shared too."""
        element = wrapper.etree_element
        matches = self._match(wrapper)
        attributes = [
            item if item[0] != "href" else "href" for item in element.attrib.items() if item[0] not in _STYLELESS
        ]
        key = element.tag, *attributes, *[(pseudo, id(rule)) for pseudo, rule in matches]
        if key not in self._winners:
            self._winners[key] = self._resolve(tag, element, matches)
        return self._winners[key]

    def _resolve(self, tag: str, element: Element, matches: list[tuple[str | None, Rule]]) -> Winners:
        browser = browser_values(tag, element, self.quirks)
        values = browser | attribute_values(tag, element, self._link_color)
        found: Winners = {None: values}
        inline = self._inline(element.get("style", ""))
        for pseudo, rule in sorted(matches, key=lambda match: match[1].layer):
            found.setdefault(pseudo, {}).update(rule.block.normal)
        values.update(inline.normal)
        for pseudo, rule in sorted(matches, key=lambda match: match[1].layer, reverse=True):
            found[pseudo].update(rule.block.important)
        values.update(inline.important)
        for name in [name for name, value in values.items() if type(value) is str and value[:6] == "revert"]:
            values[name] = browser.get(name, "unset")
        for pseudo in ("first-line", "first-letter"):  # they could bring part of the text back
            values.update({name: value for name, value in _SAFE.items() if name in found.get(pseudo, ())})
        if tag == "html" and any(meta.get("content") == "dark" for meta in element.iter("meta")):
            values.setdefault("color-scheme", "dark")
        if isinstance(animation := values.get("animation"), str):  # it may end, or pass, in plain sight
            for name in animation.split():
                values.update(dict.fromkeys(self._sheets.animated.get(name, ()), "unset"))
        return found

    def _add(self, rule: Rule) -> None:
        if rule.block.normal or rule.block.important:
            self._matcher = self._matcher or cssselect2.Matcher()
            for selector in compile_list(rule.selector, self.quirks):
                self._matcher.add_selector(selector, rule)

    def _match(self, wrapper: Wrapper) -> list[tuple[str | None, Rule]]:
        """By specificity, then in the order of the source."""
        if not self._matcher:
            return []
        try:
            self._check()
            return [(pseudo, rule) for _, _, pseudo, rule in self._matcher.match(wrapper)]
        except (PastALimit, RecursionError, ValueError):
            self.extraction.fail(TOO_MUCH_CSS)
            self._matcher = None
            return []

    def _inline(self, style: str) -> Block:
        if style not in self._attributes:
            try:
                self._attributes[style] = parse_text(bounded(style), self.quirks)
            except (PastALimit, RecursionError):
                self.extraction.fail(TOO_MUCH_CSS)
                return Block({}, {})
        return self._attributes[style]

    def _check(self) -> None:
        if self.extraction.seconds_left < _RESERVE:
            raise PastALimit
