"""`@media` and `@supports`, answered for one profile: a desktop window in light mode, with no scripts."""

import operator
import re
from collections.abc import Callable

import tinycss2

from kotonia.text.html.declarations import longhands
from kotonia.text.html.lengths import HEIGHT, WIDTH, Token, number, pixels, significant, source, split, word
from kotonia.text.html.properties import NAMES

_RANGES = {
    "width": WIDTH,
    "height": HEIGHT,
    "aspect-ratio": WIDTH / HEIGHT,
    "resolution": 1,
    "pixel-ratio": 1,
}
_RANGES |= {"color": 8, "color-index": 0, "monochrome": 0, "grid": 0, "transform-3d": 1}
_CHOICES = {
    "orientation": "landscape",
    "prefers-color-scheme": "light",
    "color-gamut": "srgb",
    "update": "fast",
}
_CHOICES |= {"hover": "hover", "any-hover": "hover", "pointer": "fine", "any-pointer": "fine"}
_CHOICES |= {"scripting": "none", "forced-colors": "none", "display-mode": "browser"}
_CHOICES |= {f"prefers-{name}": "no-preference" for name in ("contrast", "reduced-motion", "reduced-transparency")}
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_PER_PIXEL = {"dpi": 1 / 96, "dpcm": 2.54 / 96, "dppx": 1, "x": 1}


def media_matches(tokens: list[Token]) -> bool:
    return not significant(tokens) or any(_query(query) for query in split(tokens))


def supported(tokens: list[Token]) -> bool:
    try:
        return _condition(significant(tokens), _supports)
    except ValueError:
        return False


def _query(tokens: list[Token]) -> bool:
    try:
        words = [word(token) for token in tokens[:2]]
        start = len(words) == 2 and words[0] in ("not", "only") and bool(words[1])
        if not words or words[start] in ("", "not"):
            return _condition(tokens, _feature)
        rest = tokens[start + 1 :]
        if rest and word(rest[0]) != "and":
            return False
        matches = words[start] in ("all", "screen") and (not rest or _condition(rest[1:], _feature))
        return matches != (words[0] == "not")
    except (ValueError, ZeroDivisionError):  # what is unknown is false, even after `not`
        return False


def _condition(tokens: list[Token], test: Callable[[list[Token]], bool]) -> bool:
    if len(tokens) == 2 and word(tokens[0]) == "not":
        return not _condition(tokens[1:], test)
    joins = {word(token) for token in tokens[1::2]}
    if len(tokens) % 2 == 0 or joins not in (set(), {"and"}, {"or"}):
        raise ValueError("not a condition")
    return (any if joins == {"or"} else all)(_term(token, test) for token in tokens[::2])


def _term(token: Token, test: Callable[[list[Token]], bool]) -> bool:
    if token.type == "function" and test is _supports:
        return bool(token.lower_name == "selector")
    if token.type != "() block" or not (inner := significant(token.content)):
        raise ValueError("not a condition")
    nested = inner[0].type == "() block" or word(inner[0]) == "not"
    return _condition(inner, test) if nested else test(inner)


def _supports(tokens: list[Token]) -> bool:
    name = word(tokens[0])
    if len(tokens) < 3 or tokens[1] != ":":
        return False
    if name in NAMES:
        return bool(longhands(NAMES[name], tokens[2:]))
    return not name.startswith(("-moz-", "-ms-", "-o-", "mso-", "-webkit-touch", "-webkit-overflow-scrolling"))


def _feature(tokens: list[Token]) -> bool:
    text = " ".join(source(token) for token in tokens).lower().replace("-webkit-", "").replace("device-", "")
    name, colon, value = (part.strip() for part in text.partition(":"))
    if name in _CHOICES:
        return _CHOICES[name] == value if colon else _CHOICES[name] not in ("none", "no-preference")
    if colon:
        sign = {"min-": ">=", "max-": "<="}.get(name[:4], "=")
        if (name := name if sign == "=" else name[4:]) not in _RANGES:
            raise ValueError("an unknown feature")
        text = f"{name}{sign}{value}"
    parts = re.split("([<>] ?=|[<>=])", text)
    values = [_quantity(part.strip()) for part in parts[::2]]
    signs = [_COMPARE[sign.replace(" ", "")] for sign in parts[1::2]]
    return all(sign(a, b) for sign, a, b in zip(signs, values, values[1:], strict=False)) if signs else bool(values[0])


def _quantity(text: str) -> float:
    if text in _RANGES:
        return _RANGES[text]
    tokens = significant(tinycss2.parse_component_value_list(text))
    if len(tokens) == 3 and tokens[1] == "/":
        return number(tokens[0]) / number(tokens[2])
    (token,) = tokens
    if token.type == "dimension" and token.lower_unit in _PER_PIXEL:
        return float(token.value * _PER_PIXEL[token.lower_unit])
    return number(token) if token.type == "number" else pixels(token)
