"""The CSS properties that decide what is seen, parsed into longhands.

A parser raises ValueError for what a browser would reject, since the declaration before it then stays in
force. A keyword becomes a string, a colour a `Paint`, and a length pixels, unless it is relative: then it
stays a token until it can be measured.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import tinycss2

from kotonia.text.html import effects
from kotonia.text.html.colors import ANY, CLEAR, CURRENT, Paint, color, either
from kotonia.text.html.lengths import Token, number, pixels, source, split, word

Parser = Callable[[list[Token]], Any]

SIDES = ("top", "right", "bottom", "left")
FONT_SIZES = {"xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24}
FONT_SIZES |= {"xx-large": 32, "xxx-large": 48, "-webkit-xxx-large": 48}

_DISPLAY = re.compile(
    r"none|contents|block|inline|flow-root|list-item|ruby(-text)?|math|inline-block|(-webkit-)?(inline-)?flex"
    r"|-webkit-(inline-)?box|(inline-)?(grid|table)|table-(row|cell|caption|column|(row|header|footer|column)-group)"
)
_TWO_WORD_DISPLAY = re.compile(r"(block|inline) (flow|flow-root|flex|grid|table|list-item)")
_FONT_PREFIX = re.compile(r"normal|italic|oblique|small-caps|bold(er)?|lighter|[\w-]*(condensed|expanded)")
_BACKGROUND_WORD = re.compile(
    r"none|(no-)?repeat(-[xy])?|space|round|scroll|fixed|local|top|right|bottom|left|center|cover|contain|auto"
    r"|(border|padding|content)-box|text"
)
_SIZE_WORDS = "auto none min-content max-content fit-content stretch -webkit-fill-available"


def _one(parse: Callable[[Token], Any] | None, keywords: str = "") -> Parser:
    allowed = keywords.split()

    def parser(tokens: list[Token]) -> Any:
        (token,) = tokens
        if word(token) in allowed:
            return word(token)
        if not parse:
            raise ValueError("not a keyword of this property")
        return parse(token)

    return parser


def _length(token: Token) -> Token:
    """In pixels if its unit is absolute, as most are."""
    size = pixels(token)
    return float(size) if token.type == "number" or getattr(token, "lower_unit", "") in ("px", "pt") else token


def _size(token: Token) -> Token:
    if token.type in ("dimension", "percentage") and token.value < 0:
        raise ValueError("a negative size")
    return _length(token)


def _words(tokens: list[Token]) -> str:
    """For a property of which only the presence or a keyword matters."""
    return " ".join(word(token) or source(token) for token in tokens)


def _display(tokens: list[Token]) -> str:
    value = _words(tokens)
    if pair := _TWO_WORD_DISPLAY.fullmatch(value):
        inner = pair[2] if pair[2] in ("flex", "grid", "table") else "block"
        return "inline" if value == "inline flow" else f"inline-{inner}".removeprefix("inline-" * (pair[1] == "block"))
    if not _DISPLAY.fullmatch(value):
        raise ValueError("not a display")
    return value.removeprefix("-webkit-").replace("box", "flex")


def _transform(tokens: list[Token]) -> list[Token]:
    functions = [] if _words(tokens) == "none" else tokens
    effects.matrix(functions, 16, 0, 0)
    return functions


def _as_transform(name: str) -> Parser:
    """The `scale`, `translate` and `rotate` properties, as the function of the same name."""

    def parser(tokens: list[Token]) -> list[Token]:
        axis = "".join(map(word, tokens))
        values = ",".join(source(token) for token in tokens[:2] if not word(token))
        return [] if axis == "none" else _transform([tinycss2.parse_one_component_value(f"{name}{axis}({values})")])

    return parser


def _colors_in(tokens: list[Token]) -> list[Paint]:
    found = []
    for token in tokens:
        if token.type in ("ident", "hash", "function"):
            with suppress(ValueError):
                found.append(color(token))
    return found


def _is_image(token: Token) -> bool:
    name = token.lower_name if token.type == "function" else token.type
    return str(name).endswith(("url", "gradient", "image-set", "cross-fade"))


def _image(tokens: list[Token]) -> Paint | None:
    """The colours that the pictures and gradients may hold."""
    if not all(_is_image(token) or token == "," or word(token) == "none" for token in tokens):
        raise ValueError("not an image")
    paints = []
    for image in filter(_is_image, tokens):
        stops = _colors_in(image.arguments) if image.type == "function" else []
        paints += stops or [ANY]
    return either(*paints) if paints else None


def _shadows(tokens: list[Token]) -> Paint | None:
    if _words(tokens) == "none":
        return None
    return either(*((_colors_in(shadow) or [CURRENT])[0] for shadow in split(tokens)))


def _thickest(tokens: list[Token]) -> float:
    return max((pixels(token) for token in tokens if token.type == "dimension"), default=0.0)


def _line_height(token: Token) -> Token:
    return (number(token), 0) if token.type == "number" and token.value >= 0 else _size(token)


_font_size = _one(_size, " ".join(FONT_SIZES) + " smaller larger")
_overflow = _one(None, "visible hidden clip auto scroll overlay")
_offset = _one(_length, "auto")

LONGHANDS: dict[str, Parser] = {
    "display": _display,
    "visibility": _one(None, "visible hidden collapse"),
    "content-visibility": _one(None, "visible hidden auto"),
    "backface-visibility": _one(None, "visible hidden"),
    "position": _one(None, "static relative absolute fixed sticky"),
    "float": _one(None, "none left right inline-start inline-end"),
    "direction": _one(None, "ltr rtl"),
    "white-space": _one(None, "normal nowrap pre pre-wrap pre-line break-spaces"),
    "text-align": _one(None, "left right center justify start end -webkit-left -webkit-center -webkit-right"),
    "overflow-x": _overflow,
    "overflow-y": _overflow,
    "opacity": _one(number),
    "z-index": _one(number, "auto"),
    "zoom": _one(number, "normal"),
    "font-size": _font_size,
    "font-size-adjust": _one(number, "none from-font"),
    "line-height": _one(_line_height, "normal"),
    "text-indent": _one(_length),
    "letter-spacing": _one(_length, "normal"),
    "color": _one(color),
    "text-fill-color": _one(color),
    "text-stroke-color": _one(color),
    "text-stroke-width": _one(_size, "thin medium thick"),
    "fill": lambda tokens: CLEAR if _words(tokens) == "none" else (_colors_in(tokens) or [ANY])[0],
    "text-shadow": _shadows,
    "box-shadow": lambda tokens: _shadows(tokens) if "inset" in map(word, tokens) else None,
    "background-color": _one(color),
    "background-image": _image,
    "mask-image": _image,
    "border-left": _thickest,
    "border-top": _thickest,
    "filter": effects.filters,
    "clip": effects.empty_rectangle,
    "clip-path": effects.empty_shape,
    "transform": _transform,
    "content": lambda tokens: [token for token in tokens if token.type in ("string", "function")],
    **{name: _as_transform(name) for name in ("translate", "rotate", "scale")},
    **dict.fromkeys(SIDES, _offset),
    **{f"margin-{side}": _offset for side in SIDES},
    **{f"padding-{side}": _one(_size) for side in SIDES},
    **{limit + size: _one(_size, _SIZE_WORDS) for limit in ("", "min-", "max-") for size in ("width", "height")},
    **dict.fromkeys(("animation", "background-clip", "backdrop-filter", "color-scheme"), _words),
    **dict.fromkeys(("columns", "contain", "flex", "mix-blend-mode", "stroke", "writing-mode"), _words),
}


def _font(tokens: list[Token]) -> list[Any]:
    if _words(tokens) in ("caption", "icon", "menu", "message-box", "small-caption", "status-bar"):
        return ["small", "normal"]
    while tokens and (_FONT_PREFIX.fullmatch(word(tokens[0])) or (tokens[0].type == "number" and tokens[0].value)):
        tokens = tokens[1:]
    has_height = tokens[1:2] == ["/"]
    family = tokens[3:] if has_height else tokens[1:]
    if not family or family[0].type not in ("ident", "string"):
        raise ValueError("a font needs a family")
    return [_font_size(tokens[:1]), LONGHANDS["line-height"](tokens[2:3]) if has_height else "normal"]


def _background(tokens: list[Token]) -> list[Any]:
    placement = ("literal", "dimension", "percentage", "number")
    rest = [t for t in tokens if not (t.type in placement or _is_image(t) or _BACKGROUND_WORD.fullmatch(word(t)))]
    (paint,) = [color(t) for t in rest if t.type != "function" or t.lower_name != "calc"] or [CLEAR]
    if len(tokens) == 1 and tokens[0].type in ("number", "dimension"):
        pixels(tokens[0])  # rejects a colour that lacks its #
    image = _image(list(filter(_is_image, tokens)))
    return [paint, image, "text" if "text" in map(word, tokens) else "border-box"]


def _stroke(tokens: list[Token]) -> list[Any]:
    width = next((_size(token) for token in tokens if token.type in ("dimension", "number")), 1.0)
    return [width, (_colors_in(tokens) or [CURRENT])[0]]


def _each(parse: Parser, count: int) -> Parser:
    def parser(tokens: list[Token]) -> list[Any]:
        if len(tokens) > count:
            raise ValueError("too many values")
        return effects.four_sides([parse([token]) for token in tokens])[:count]

    return parser


SHORTHANDS: dict[str, tuple[tuple[str, ...], Parser]] = {
    "font": (("font-size", "line-height"), _font),
    "background": (("background-color", "background-image", "background-clip"), _background),
    "mask": (("mask-image",), lambda tokens: [_image(list(filter(_is_image, tokens)))]),
    "text-stroke": (("text-stroke-width", "text-stroke-color"), _stroke),
    "overflow": (("overflow-x", "overflow-y"), _each(_overflow, 2)),
    "border": (("border-left", "border-top"), lambda tokens: [_thickest(tokens)] * 2),
    "inset": (SIDES, _each(_offset, 4)),
    "margin": (tuple(f"margin-{side}" for side in SIDES), _each(_offset, 4)),
    "padding": (tuple(f"padding-{side}" for side in SIDES), _each(_one(_size), 4)),
    "all": (tuple(name for name in LONGHANDS if name != "direction"), _one(None)),
}

_PREFIXED = "animation backface-visibility background-clip clip-path filter mask mask-image opacity transform"
ALIASES = {f"-webkit-{name}": name for name in _PREFIXED.split()}
ALIASES |= {"animation-name": "animation", "column-count": "columns", "column-width": "columns"}
ALIASES |= {f"{name}-width": name for name in ("border", "border-left", "border-top")}
ALIASES |= {"flex-grow": "flex", "flex-basis": "flex"}
for _logical, _side in {
    "block-start": "top",
    "inline-end": "right",
    "block-end": "bottom",
    "inline-start": "left",
}.items():
    ALIASES |= {f"inset-{_logical}": _side} | {f"{box}-{_logical}": f"{box}-{_side}" for box in ("margin", "padding")}
for _limit in ("", "min-", "max-"):
    ALIASES |= {f"{_limit}inline-size": f"{_limit}width", f"{_limit}block-size": f"{_limit}height"}

# Each name that a browser knows, and ours for it. The text's fill and stroke exist only with the prefix.
NAMES = ALIASES | {
    "-webkit-" * name.startswith(("text-fill", "text-stroke")) + name: name for name in LONGHANDS | SHORTHANDS
}
