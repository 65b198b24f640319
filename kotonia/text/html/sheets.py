"""The rules of a document's style sheets that hold for the profile and could match something."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import tinycss2

from kotonia.text.html.conditions import media_matches, supported
from kotonia.text.html.declarations import PLAIN, Block, parse_block, parse_text
from kotonia.text.html.lengths import Token, source, split, word

MAX_CSS = 1_000_000  # characters in all style sheets
MAX_BLOCK = 50_000  # characters in one style attribute, selector list or plain rule

_CONDITIONS = {"media": media_matches, "supports": supported}
_EMBEDDED = re.compile(r"base64,[\w+/=\s]{200,}")
# Comments, strings, addresses and escapes are matched only to be passed over.
_PLAIN_BODY = re.compile(
    rf"""/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|url\((?!\s*["'])[^)]*|\\.|\{{({PLAIN.pattern})\}}""",
    re.DOTALL | re.IGNORECASE,
)


class PastALimit(Exception):
    pass


class Rule(NamedTuple):
    selector: str
    block: Block
    layer: tuple[float, ...]  # sorts in the order of the cascade


class Sheets:
    """`check` is called between steps, and raises PastALimit when the time is up."""

    def __init__(self, root: Element, quirks: bool, check: Callable[[], None]) -> None:
        self.root = root
        self.quirks = quirks
        self.check = check
        self.animated: dict[str, set[str]] = {}  # the properties that each @keyframes sets
        self._layers: dict[tuple[str, ...], int] = {}
        self._bodies: dict[str, str] = {}
        self._names: set[str] = set()

    def rules(self) -> Iterator[Rule]:
        room = MAX_CSS
        for sheet in _sheets(self.root):
            self._names = self._names or _classes_and_ids(self.root, self.quirks)
            # Tokenizing is slow, and most rules turn out not to matter, so their bodies wait as text.
            skeleton = _PLAIN_BODY.sub(self._set_aside, sheet[:room])
            yield from self._rules(tinycss2.parse_stylesheet(skeleton), (), None)
            if (room := room - len(sheet)) < 0:
                raise PastALimit

    def _set_aside(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return "/**/" if match[0].startswith("/*") else match[0]
        key = str(len(self._bodies))
        self._bodies[key] = match[1]
        return f"{{{key}}}"

    def _contents(self, tokens: list[Token], layer: tuple[str, ...], parent: str | None) -> Iterator[Rule]:
        body = self._bodies.get(tokens[0].representation) if len(tokens) == 1 and tokens[0].type == "number" else None
        if body is None:
            yield from self._rules(tinycss2.parse_blocks_contents(tokens, True, True), layer, parent)
        elif parent:
            yield self._rule(parent, parse_text(bounded(body), self.quirks), layer)

    def _rules(self, nodes: list[Token], layer: tuple[str, ...], parent: str | None) -> Iterator[Rule]:
        """`parent` is the selector of the rule that these are nested in."""
        for declarations, group in itertools.groupby(nodes, key=lambda node: node.type == "declaration"):
            run = list(group)
            if declarations and parent:
                yield self._rule(parent, parse_block(run, self.quirks), layer)
            for node in run:
                self.check()
                if node.type == "at-rule":
                    yield from self._at_rule(node, layer, parent)
                elif node.type == "qualified-rule" and self._may_match(node.prelude):
                    yield from self._contents(node.content, layer, _nest(node.prelude, parent))

    def _at_rule(self, rule: Token, outer: tuple[str, ...], parent: str | None) -> Iterator[Rule]:
        keyword, layer = rule.lower_at_keyword, outer
        if keyword == "layer":
            for name in split(rule.prelude):
                layer = (*outer, *(filter(None, map(word, name[:20])) if name else [str(len(self._layers))]))
                for depth in range(len(layer)):
                    self._layers.setdefault(layer[: depth + 1], len(self._layers))
        elif keyword.endswith("keyframes"):
            frames = (token.content for token in rule.content or () if token.type == "{} block")
            blocks = (found.block for frame in frames for found in self._contents(frame, (), "*"))
            self.animated["".join(map(word, rule.prelude))] = {name for block in blocks for name in block.normal}
        if keyword == "layer" or (keyword in _CONDITIONS and _CONDITIONS[keyword](rule.prelude)):
            yield from self._contents(rule.content or [], layer, parent)

    def _rule(self, selector: str, block: Block, layer: tuple[str, ...]) -> Rule:
        order = (self._layers[layer[: depth + 1]] for depth in range(len(layer)))
        return Rule(selector, block, (*order, math.inf))

    def _may_match(self, prelude: list[Token]) -> bool:
        """Most rules of a template name a class that the mail does not use."""

        def present(selector: list[Token]) -> bool:
            classes = (f".{word(name)}" for dot, name in itertools.pairwise(selector) if dot == ".")
            ids = (f"#{token.value.lower()}" for token in selector if token.type == "hash")
            return self._names.issuperset(itertools.chain(classes, ids))

        return any(map(present, split(prelude)))


def bounded(css: str) -> str:
    """Raises PastALimit if it is too long, not counting embedded pictures."""
    if len(css) > MAX_BLOCK and len(css := _EMBEDDED.sub("", css)) > MAX_BLOCK:
        raise PastALimit
    return css


def _sheets(root: Element) -> Iterator[str]:
    for style in root.iter():
        if style.tag in ("style", "{http://www.w3.org/2000/svg}style") and style.text:
            media = tinycss2.parse_component_value_list(style.get("media", "")[:300])
            if style.get("type", "").lower() in ("", "text/css") and media_matches(media):
                yield _EMBEDDED.sub("", style.text)


def _classes_and_ids(root: Element, quirks: bool) -> set[str]:
    names = {""}
    for element in root.iter():
        for attribute, sign in (("class", "."), ("id", "#")):
            if value := element.get(attribute):
                names.update(sign + name for name in value.lower().split())
                if quirks:  # where their case does not matter
                    element.set(attribute, value.lower())
    return names


def _nest(prelude: list[Token], parent: str | None) -> str:
    text = bounded(source(*prelude))
    if parent is None:
        return text
    if len(parent) * len(text) > MAX_CSS:
        raise PastALimit
    selectors = re.split(r",(?![^(]*\))", text)
    return bounded(",".join((one if "&" in one else f"& {one}").replace("&", f":is({parent})") for one in selectors))
