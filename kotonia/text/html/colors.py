"""Colours. What is painted is kept as all the colours that it may be, so that doubt keeps the text."""

import re

from tinycss2.color4 import parse_color

from kotonia.text.html.lengths import Token, number, significant, split, word

Color = tuple[float, float, float, float]  # red, green and blue to 255; alpha to 1
Paint = tuple[Color, ...]

BLACK: Paint = ((0, 0, 0, 1),)
WHITE: Paint = ((255, 255, 255, 1),)
CLEAR: Paint = ((0, 0, 0, 0),)
ANY = BLACK + WHITE  # a picture, say: whatever is drawn on it differs from one of the two
CURRENT: Paint = ((-1, -1, -1, 1),)  # stands for `currentcolor`

_NAMED = {"currentcolor": CURRENT, "canvas": WHITE, "field": WHITE, "window": WHITE}
_NAMED |= dict.fromkeys(("canvastext", "fieldtext", "windowtext", "buttontext"), BLACK)
_OTHER_SYSTEM = re.compile(r"\w*text|button\w+|highlight|mark|menu|accentcolor|selecteditem|-webkit-link")
_FUNCTIONS = re.compile(r"rgba?|hsla?|hwb|(ok)?l(ab|ch)|color|contrast-color")
_FROM_XYZ = {
    "xyz-d65": ((3.2410, -1.5374, -0.4986), (-0.9692, 1.8760, 0.0416), (0.0556, -0.2040, 1.0570)),
    "xyz-d50": ((3.1341, -1.6174, -0.4907), (-0.9788, 1.9163, 0.0334), (0.0720, -0.2290, 1.4054)),
}


def color(token: Token) -> Paint:
    """Raises ValueError if the token is no colour."""
    if word(token) in _NAMED:
        return _NAMED[word(token)]
    name = token.lower_name if token.type == "function" else ""
    if name == "light-dark":
        (light,), _ = split(token.arguments)
        return color(light)
    if name == "color-mix":
        return _mix(token)
    if parsed := parse_color(token):
        return _srgb(parsed)
    # Relative colours and arithmetic are valid, though not worked out here.
    computed = _FUNCTIONS.fullmatch(name) and any(t.type in ("function", "ident") for t in token.arguments)
    if computed or _OTHER_SYSTEM.fullmatch(word(token)):
        return ANY
    raise ValueError("not a colour")


def legacy_color(value: str) -> str:
    """An attribute such as `bgcolor` as CSS. Browsers make a colour of any string."""
    value = value.strip().lower()[:128]
    if value in ("", "transparent"):
        return ""
    if re.fullmatch("#[0-9a-f]{3}", value) or (value.isalpha() and parse_color(value) not in (None, "currentcolor")):
        return value
    digits = re.sub("[^0-9a-f]", "0", value.removeprefix("#"))
    size = max(1, -(-len(digits) // 3))
    parts = [digits.ljust(3 * size, "0")[start : start + size][-8:] for start in (0, size, 2 * size)]
    while len(parts[0]) > 2 and all(part[0] == "0" for part in parts):
        parts = [part[1:] for part in parts]
    return "#" + "".join(part[:2].zfill(2) for part in parts)


def over(top: Paint, below: Paint) -> Paint:
    if len(top) == 1 and top[0][3] == 1:
        return top
    mixed = {
        (r * a + r2 * (1 - a), g * a + g2 * (1 - a), b * a + b2 * (1 - a), 1.0)
        for r, g, b, a in top
        for r2, g2, b2, _ in below
    }
    return either(tuple(mixed))


def either(*paints: Paint) -> Paint:
    colors = {color for paint in paints for color in paint}
    return tuple(colors) if len(colors) <= 8 else ANY


def contrast(ink: Paint, ground: Paint) -> float:
    """The most that the ink can change a channel of the ground."""
    return max(a * max(abs(r - r2), abs(g - g2), abs(b - b2)) for r, g, b, a in ink for r2, g2, b2, _ in ground)


def _srgb(parsed: Token) -> Paint:
    space = {"lab": "xyz-d50", "lch": "xyz-d50", "oklab": "xyz-d65", "oklch": "xyz-d65"}.get(parsed.space)
    if space:
        xyz = parsed.to(space).coordinates
        linear = [max(0, sum(k * v for k, v in zip(row, xyz, strict=True))) for row in _FROM_XYZ[space]]
        channels = [12.92 * v if v < 0.0031 else 1.055 * v ** (1 / 2.4) - 0.055 for v in linear]
    elif parsed.space in ("srgb", "hsl", "hwb"):
        channels = parsed.to("srgb").coordinates
    elif "xyz" not in parsed.space and set(parsed.coordinates) in ({0}, {1}):
        channels = parsed.coordinates  # black and white are the same in every RGB space
    else:
        return (0, 0, 0, parsed.alpha), (255, 255, 255, parsed.alpha)
    red, green, blue = (255 * max(0, min(1, channel)) for channel in channels)
    return ((red, green, blue, parsed.alpha),)


def _mix(token: Token) -> Paint:
    """A mix lies between its two colours, so it may be either, unless one has no share."""
    sides = []
    for side in split(token.arguments)[-2:]:
        shares = [number(part) for part in side if part.type == "percentage"]
        (paint,) = [color(part) for part in significant(side) if part.type != "percentage"]
        sides.append((paint, shares))
    (first, first_share), (second, second_share) = sides
    if first_share == [0] or (second_share == [1] and not first_share):
        return second
    if second_share == [0] or (first_share == [1] and not second_share):
        return first
    return ANY if CURRENT in (first, second) else either(first, second)
