"""Selectors, by way of cssselect2."""

import re
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import cssselect2

_SIMPLE = re.compile(r"\s*(?:([a-z][a-z0-9]*)|\.([A-Za-z_][\w-]*))\s*", re.ASCII)
_CLASS_OR_ID = re.compile(r"(\[[^\]]*\]?)|[.#][\w-]+")
_FORGIVING = re.compile(r":(is|where)\(([^()]*)\)")
# What browsers know and cssselect2 does not, as something that it knows and that matches the same here.
_STAND_INS = {
    re.compile(r"::-webkit-[\w-]+"): "::selection",
    re.compile(r":(?:dir\(ltr\)|defined|read-only)"): ":not(:hover)",
    re.compile(r":(?:dir\(rtl\)|read-write|placeholder-shown|(?:in)?valid|autofill|modal|(?:popover-)?open)"): ":hover",
}


class Wrapper(cssselect2.ElementWrapper):  # type: ignore[misc]
    """An element as cssselect2 wants it. Selectors can take exponential time, so walks check the clock."""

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


def compile_list(text: str, quirks: bool) -> list[Any]:
    """Empty if one of the selectors is invalid, which voids them all."""
    if quirks:
        text = _CLASS_OR_ID.sub(lambda match: match[1] or match[0].lower(), text)
    simple = [_SIMPLE.fullmatch(one) for one in text.split(",")]
    if all(simple):
        return [_simple(match[1], match[2]) for match in simple if match]
    if compiled := _compile(text):
        return compiled
    for unknown, known in _STAND_INS.items():
        text = unknown.sub(known, text)
    return _compile(
        _FORGIVING.sub(lambda m: f":{m[1]}({','.join(filter(_compile, m[2].split(',')[:20])) or ':hover'})", text)
    )


def _compile(text: str) -> list[Any]:
    try:
        return list(cssselect2.compile_selector_list(text))
    except Exception:  # it raises many kinds for a bad selector
        return []


def _simple(tag: str | None, name: str | None) -> Any:
    """A lone tag or class needs no compiling, which is slow: the matcher's index already decides."""
    return SimpleNamespace(
        test=lambda element: True,
        specificity=(0, 0, 1) if tag else (0, 1, 0),
        class_name=name,
        local_name=tag,
        lower_local_name=tag,
        id=None,
        pseudo_element=None,
        never_matches=False,
    )
