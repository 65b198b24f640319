"""CSS lengths and numbers, with `calc()` and its kin. A value that CSS would reject raises ValueError."""

import math
from typing import Any

import tinycss2

Token = Any  # a tinycss2 node

# The one profile that all mail is judged by: a desktop window in light mode.
WIDTH, HEIGHT = 1024.0, 768.0
MEDIUM = 16.0

_PIXELS = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6}
_PIXELS |= {
    kind + unit: size / 100
    for kind in ("v", "sv", "lv", "dv", "cq")
    for unit, size in {"w": WIDTH, "i": WIDTH, "max": WIDTH, "h": HEIGHT, "b": HEIGHT, "min": HEIGHT}.items()
}
_EMS = {"em": 1, "ex": 0.5, "ch": 0.5, "cap": 0.7, "ic": 1, "lh": 1.2}
_DEGREES = {"deg": 1, "grad": 0.9, "turn": 360, "rad": 180 / math.pi}
_LARGEST = 3e7  # browsers clamp here too


def significant(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def split(tokens: list[Token], separator: str = ",") -> list[list[Token]]:
    groups: list[list[Token]] = [[]]
    for token in significant(tokens):
        if token == separator:
            groups.append([])
        else:
            groups[-1].append(token)
    return groups


def word(token: Token) -> str:
    """An identifier in lower case; empty for any other token."""
    return token.lower_value if token.type == "ident" else ""


def source(*tokens: Token) -> str:
    """Tokens as text again. Broken ones give text that is valid nowhere."""
    try:
        return str(tinycss2.serialize(tokens))
    except TypeError:
        return "!"


def pixels(token: Token, em: float = MEDIUM, whole: float = 100, rem: float = MEDIUM) -> float:
    """`whole` is what 100% stands for."""
    value, power = _evaluate(token, em, whole, rem)
    if power != 1 and not (token.type == "number" and value == 0):
        raise ValueError("not a length")
    return _clamp(value)


def number(token: Token) -> float:
    """A number, where 100% is 1."""
    if token.type == "dimension":
        raise ValueError("not a number")
    return _clamp(_evaluate(token, MEDIUM, 1, MEDIUM)[0])


def radians(token: Token) -> float:
    if token.type == "dimension" and token.lower_unit in _DEGREES:
        return math.radians(_clamp(token.value * _DEGREES[token.lower_unit]))
    if token.type == "number" and token.value == 0:
        return 0
    raise ValueError("not an angle")


def _clamp(value: float) -> float:
    return 0 if math.isnan(value) else max(-_LARGEST, min(_LARGEST, value))


def _evaluate(token: Token, em: float, whole: float, rem: float) -> tuple[float, int]:
    """The value, and the power of its unit: 1 for a length, 0 for a number."""
    if token.type == "number":
        return token.value, 0
    if token.type == "percentage":
        return token.value * whole / 100, 1
    if token.type == "dimension":
        unit = token.lower_unit
        if unit in _PIXELS:
            return token.value * _PIXELS[unit], 1
        if unit.removeprefix("r") in _EMS:
            return token.value * _EMS[unit.removeprefix("r")] * (rem if unit[0] == "r" else em), 1
    elif token.type == "() block":
        return _sum(significant(token.content), em, whole, rem)
    elif token.type == "function":
        results = [_sum(argument, em, whole, rem) for argument in split(token.arguments)]
        values = [value for value, _ in results]
        (power,) = {power for _, power in results}
        match token.lower_name, values:
            case "calc" | "-webkit-calc", [value]:
                return value, power
            case "abs", [value]:
                return abs(value), power
            case "min" | "max" as name, _:
                return (min if name == "min" else max)(values), power
            case "clamp", [low, value, high]:
                return max(low, min(value, high)), power
    raise ValueError("not a length")


def _sum(tokens: list[Token], em: float, whole: float, rem: float) -> tuple[float, int]:
    if len(tokens) % 2 == 0:
        raise ValueError("an operator is missing")
    terms = [_evaluate(tokens[0], em, whole, rem)]
    for operator, operand in zip(tokens[1::2], tokens[2::2], strict=True):
        value, power = _evaluate(operand, em, whole, rem)
        if operator == "*":
            terms[-1] = terms[-1][0] * value, terms[-1][1] + power
        elif operator == "/":
            terms[-1] = terms[-1][0] * (1 / value if value else math.inf), terms[-1][1] - power
        elif operator in ("+", "-"):
            terms.append((value if operator == "+" else -value, power))
        else:
            raise ValueError("not an operator")
    (power,) = {power for _, power in terms}
    return sum(value for value, _ in terms), power
