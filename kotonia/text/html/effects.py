"""The CSS functions that move, shrink, fade or cut a whole box: transforms, filters and clipping."""

import itertools
import math
from typing import NamedTuple

from kotonia.text.html.lengths import Token, number, pixels, radians, significant, split, word

Matrix = tuple[float, float, float, float, float, float]
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)

_RECOLORING = (
    "brightness",
    "contrast",
    "drop-shadow",
    "grayscale",
    "hue-rotate",
    "invert",
    "saturate",
    "sepia",
)
_SHAPES = ("inset", "circle", "ellipse", "polygon", "rect", "xywh", "path", "shape")


class Filter(NamedTuple):
    opacity: float = 1
    blur: float = 0
    recolors: bool = False
    inverts: bool = False


def matrix(functions: list[Token], em: float, width: float, height: float) -> Matrix:
    """A `transform`, seen from the front. Raises ValueError if it is invalid."""
    a, b, c, d, e, f = IDENTITY
    for function in functions:
        if function.type != "function":
            raise ValueError("not a transform")
        arguments = [token for (token,) in split(function.arguments)]
        g, h, i, j, k, m = _step(function.lower_name, arguments, em, width, height)
        a, b, c, d, e, f = (
            a * g + c * h,
            b * g + d * h,
            a * i + c * j,
            b * i + d * j,
            a * k + c * m + e,
            b * k + d * m + f,
        )
    return a, b, c, d, e, f


def _step(name: str, arguments: list[Token], em: float, width: float, height: float) -> Matrix:
    match name, arguments:
        case ("translate" | "translatex", [x]):
            return 1, 0, 0, 1, pixels(x, em, width), 0
        case "translatey", [y]:
            return 1, 0, 0, 1, 0, pixels(y, em, height)
        case ("translate", [x, y]) | ("translate3d", [x, y, _]):
            return 1, 0, 0, 1, pixels(x, em, width), pixels(y, em, height)
        case ("scale", [x as y]) | ("scale", [x, y]) | ("scale3d", [x, y, _]):
            return number(x), 0, 0, number(y), 0, 0
        case "scalex", [x]:
            return number(x), 0, 0, 1, 0, 0
        case "scaley", [y]:
            return 1, 0, 0, number(y), 0, 0
        case "rotate" | "rotatez", [angle]:
            cos, sin = math.cos(radians(angle)), math.sin(radians(angle))
            return cos, sin, -sin, cos, 0, 0
        case "rotatex", [angle]:
            return 1, 0, 0, math.cos(radians(angle)), 0, 0
        case "rotatey", [angle]:
            return math.cos(radians(angle)), 0, 0, 1, 0, 0
        case "matrix", _:
            a, b, c, d, e, f = map(number, arguments)
            return a, b, c, d, e, f
        case "matrix3d", _:
            a, b, _, _, c, d, _, _, _, _, _, _, e, f, _, _ = map(number, arguments)
            return a, b, c, d, e, f
        case "skew" | "skewx" | "skewy" | "perspective" | "rotate3d" | "translatez" | "scalez", _:
            return IDENTITY
    raise ValueError("not a transform")


def filters(tokens: list[Token]) -> Filter:
    opacity, blur, recolors, inverts = Filter()
    for token in tokens:
        name = token.lower_name if token.type == "function" else ""
        if name == "opacity":
            opacity *= min([1, *map(number, significant(token.arguments))])
        elif name == "blur":
            blur += sum(map(pixels, significant(token.arguments)))
        elif name == "invert" and all(number(amount) >= 1 for amount in significant(token.arguments)):
            inverts = not inverts
        elif name in _RECOLORING or name == "url" or token.type == "url":
            recolors = True
        elif word(token) != "none":
            raise ValueError("not a filter")
    if opacity < 0:
        raise ValueError("a negative opacity")
    return Filter(opacity, blur, recolors, inverts)


def empty_rectangle(tokens: list[Token]) -> bool:
    """Whether `rect(top, right, bottom, left)` leaves no more than a speck."""
    (token,) = tokens
    if word(token) == "auto":
        return False
    if token.type != "function" or token.lower_name != "rect":
        raise ValueError("not a rectangle")
    edges = [edge for edge in significant(token.arguments) if edge != ","][:4]
    top, right, bottom, left = (
        auto if word(edge) == "auto" else pixels(edge, whole=1000)
        for edge, auto in zip(edges, (0, math.inf, math.inf, 0), strict=True)
    )
    return min(bottom - top, right - left) <= 1 or max(top, left) > 2000 or min(bottom, right) <= 0


def empty_shape(tokens: list[Token]) -> bool:
    """Whether a `clip-path` leaves nothing of a box of any ordinary size."""
    shape = next((token for token in tokens if token.type in ("function", "url")), None)
    if not shape or shape.type == "url" or shape.lower_name == "url":
        if not shape and not all(word(token) == "none" or word(token).endswith("-box") for token in tokens):
            raise ValueError("not a shape")
        return False
    if shape.lower_name not in _SHAPES:
        raise ValueError("not a shape")
    if shape.lower_name == "rect":
        return empty_rectangle([shape])
    if shape.lower_name == "polygon":
        points = [[pixels(n, whole=1000) for n in point] for point in split(shape.arguments) if len(point) == 2]
        return _in_line(points)
    measures = itertools.takewhile(lambda token: token.type not in ("ident", "string"), significant(shape.arguments))
    sizes = [pixels(token, whole=1000) for token in measures] if shape.lower_name != "shape" else []
    if shape.lower_name == "inset":
        top, right, bottom, left = four_sides(sizes)
        return bool(max(top + bottom, left + right) >= 1000)
    return any(size <= 1 for size in (sizes[2:] if shape.lower_name == "xywh" else sizes))


def four_sides(values: list[Token]) -> list[Token]:
    """Top, right, bottom and left from one to four values."""
    if not 1 <= len(values) <= 4:
        raise ValueError("not one to four values")
    return [*values, values[1]] if len(values) == 3 else (values * 4)[:4]


def _in_line(points: list[list[float]]) -> bool:
    (x, y), *others = points
    dx, dy = next(((x2 - x, y2 - y) for x2, y2 in others if (x2, y2) != (x, y)), (0, 0))
    return all(abs(dx * (y2 - y) - dy * (x2 - x)) < 1 for x2, y2 in others)
