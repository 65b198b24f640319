"""Blocks of declarations: `!important`, shorthands, quirks and `var()`."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2

from kotonia.text.html.lengths import Token, significant, source, word
from kotonia.text.html.properties import LONGHANDS, NAMES, SHORTHANDS

MAX_VALUE = 2_000  # characters of a variable's value, which could otherwise double at each step
GLOBALS = ("inherit", "initial", "unset", "revert", "revert-layer")

Values = dict[str, Any]

# Declarations in which every `;` ends one: no escape, comment, block or unusual string.
PLAIN = re.compile(r"""(?:[^\\{}\[\]@/()"']++|/(?!\*)|\([^;(){}"'\\*]*+\)|'[\w -]*+'|"[\w -]*+")*+""")
_UNITLESS = re.compile(
    r"((min|max)-)?(width|height)|(margin|padding).*|top|right|bottom|left|font-size|text-indent|clip"
)


class Block(NamedTuple):
    normal: Values
    important: Values


class Pending(NamedTuple):
    """A value that waits for its variables."""

    name: str
    tokens: list[Token]


def parse_block(nodes: Iterable[Token], quirks: bool) -> Block:
    block = Block({}, {})
    for node in nodes:
        if node.type != "declaration":
            continue
        target = block.important if node.important else block.normal
        if node.name.startswith("--"):
            target[node.name] = Pending(node.name, node.value)
        elif node.lower_name in NAMES:
            target.update(longhands(NAMES[node.lower_name], node.value, quirks))
    return block


def parse_text(text: str, quirks: bool) -> Block:
    """Mail repeats a few declarations many times, so plain ones are parsed one by one and remembered."""
    if not PLAIN.fullmatch(text):
        return parse_block(tinycss2.parse_blocks_contents(text), quirks)
    block = Block({}, {})
    for declaration in text.split(";"):
        name = declaration.partition(":")[0].strip().lower()
        if name in NAMES or name.startswith("--"):
            normal, important = _parse_one(declaration.strip(" \t\r\n"), quirks)
            block.normal.update(normal)
            block.important.update(important)
    return block


def longhands(name: str, tokens: list[Token], quirks: bool = False) -> Values:
    """Empty if the value is invalid."""
    tokens = significant(tokens)
    names = SHORTHANDS[name][0] if name in SHORTHANDS else (name,)
    if len(tokens) == 1 and word(tokens[0]) in GLOBALS:
        return dict.fromkeys(names, word(tokens[0]))
    try:
        if _has_variable(tokens):
            return dict.fromkeys(names, Pending(name, tokens))
        if quirks:
            tokens = [_forgive(name, token) for token in tokens]
        if name in SHORTHANDS:
            return dict(zip(names, SHORTHANDS[name][1](tokens), strict=True))
        return {name: LONGHANDS[name](tokens)} if tokens else {}
    except (ValueError, ArithmeticError, RecursionError):
        return {}


def substitute(tokens: list[Token], variable: Callable[[str], str | None]) -> str:
    """The value with its variables filled in. Raises ValueError if one is missing."""
    pieces = []
    for token in tokens:
        if token.type == "() block":
            pieces.append(f"({substitute(token.content, variable)})")
        elif token.type != "function":
            pieces.append(source(token))
        elif token.lower_name == "var":
            name, *fallback = significant(token.arguments)
            value = variable(name.value) if name.type == "ident" else None
            if value is None and not fallback:
                raise ValueError("an undefined variable")
            pieces.append(substitute(fallback[1:], variable) if value is None else value)
        else:
            pieces.append(f"{token.name}({substitute(token.arguments, variable)})")
    if sum(map(len, pieces)) > MAX_VALUE:
        raise ValueError("too long")
    return " ".join(filter(str.strip, pieces))


@lru_cache(maxsize=1024)
def _parse_one(declaration: str, quirks: bool) -> Block:
    if "!" in declaration or declaration.startswith("--"):
        return parse_block([tinycss2.parse_one_declaration(declaration)], quirks)
    name, _, value = declaration.partition(":")
    name = NAMES.get(name.strip(" \t\r\n").lower(), "")
    return Block(longhands(name, tinycss2.parse_component_value_list(value), quirks) if name else {}, {})


def _has_variable(tokens: list[Token]) -> bool:
    return any(t.type == "function" and (t.lower_name == "var" or _has_variable(t.arguments)) for t in tokens)


def _forgive(name: str, token: Token) -> Token:
    """Without a doctype, some lengths need no unit and some colours no `#`."""
    if name in ("color", "background-color") and re.fullmatch(r"([0-9a-fA-F]{3}){1,2}", source(token)):
        digits = source(token)
        return tinycss2.parse_one_component_value(f"#{digits.zfill(6) if digits[0].isdigit() else digits}")
    if _UNITLESS.fullmatch(name):
        if token.type == "number" and token.value:
            return tinycss2.parse_one_component_value(f"{token.representation}px")
        if name == "clip" and token.type == "function":
            token.arguments = [_forgive(name, argument) for argument in token.arguments]
    return token
