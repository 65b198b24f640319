"""Whether text leaves a mark: its size, its opacity, and its colour against whatever may lie behind it."""

import math
from typing import NamedTuple

from kotonia.text.html import effects
from kotonia.text.html.colors import ANY, BLACK, CLEAR, WHITE, Paint, contrast, either, over
from kotonia.text.html.nodes import SVG, Node
from kotonia.text.html.properties import SIDES
from kotonia.text.html.style import Style

FAINTEST = 6  # a change of this many levels in 255, or fewer, cannot be seen
SMALLEST = 2  # pixels of font size

_EFFECTS = frozenset(
    {"backdrop-filter", "background-color", "background-image", "box-shadow", "clip-path", "color-scheme"}
    | {"filter", "float", "mask-image", "mix-blend-mode", "opacity", "position", "visibility", "zoom"}
    | {"rotate", "scale", "transform", "translate"}
)
_NO_FILTER = effects.Filter()


class Ink(NamedTuple):
    """What an element's ancestors do to its text."""

    ground: Paint = WHITE  # behind the text
    block_ground: Paint = WHITE  # behind a block: an inline background is not painted there
    outer_ground: Paint = WHITE  # behind text that spills out of the boxes around it
    inline_size: float = math.inf  # the font size of an inline background, which larger text sticks out of
    background_ink: Paint = ()  # from `background-clip: text`
    opacity: float = 1
    scale: tuple[float, float] = (1, 1)
    blur: float = 0
    covered: bool = False  # a child with a negative z-index would go behind an opaque box
    svg: bool = False
    gone: str = ""  # why nothing inside can be seen


def enter(node: Node, above: Ink, paints: Paint) -> Ink:
    """`paints` is every background in the document."""
    style = node.style
    if style.display == "contents" or above.gone or _is_plain(node, above):
        return above
    if contrast(above.background_ink or CLEAR, above.ground) > FAINTEST:
        # The background takes the shape of all text inside, however that is faded or cut.
        return above
    ground, block_ground, outer = _grounds(node, above, paints)
    effect = style.get("filter", _NO_FILTER)
    opacity = above.opacity * min(1, max(0, style.get("opacity", 1))) * effect.opacity
    if style.get("mask-image"):
        opacity *= max(color[3] for color in style.paint("mask-image"))
    background_ink = above.background_ink
    if style.get("background-clip") == "text":
        background_ink = either(background_ink, *_backgrounds(style))
    svg = node.element.tag.startswith(SVG) and node.tag != "foreignObject"
    stacks = opacity < above.opacity or style.transforms or "filter" in style.values or _z_index(style) is not None
    opaque = not style.inline and node.tag not in ("html", "body") and _is_opaque(style)
    covered = not stacks and (above.covered or opaque) and not _spills(style) and not _moved(style)
    scale, blur = _scale(style, above.scale), above.blur + effect.blur
    size = style.font_size if style.inline and _backgrounds(style) else above.inline_size
    return Ink(
        ground,
        block_ground,
        outer,
        size,
        background_ink,
        opacity,
        scale,
        blur,
        covered,
        svg,
        _gone(style, above),
    )


def unseen(style: Style, ink: Ink) -> str:
    """Why text in this element leaves no mark, or nothing."""
    if ink.gone:
        return ink.gone
    if style.get("visibility", "visible") != "visible":
        return "visibility: hidden"
    width, height = (style.font_size * scale for scale in ink.scale)
    if (height < SMALLEST or width < SMALLEST / 4) and not (ink.svg and height):  # a drawing has its own scale
        return "too small"
    paint = style.paint("fill", BLACK) if ink.svg else style.paint("text-fill-color")
    paint += ink.background_ink + style.paint("text-shadow", CLEAR)
    if style.get("text-stroke-width") and style.length("text-stroke-width") != 0:
        paint += style.paint("text-stroke-color")
    if ink.svg and style.get("stroke", "none") != "none":
        paint += ANY
    if ink.opacity * max(color[3] for color in paint) * 255 <= FAINTEST or ink.blur > 2 * height:
        return "transparent"
    spills = style.line_height < 0.7 * style.font_size or style.font_size > 1.2 * ink.inline_size
    ground = ink.outer_ground if spills else ink.ground
    return "same colour as the background" if ink.opacity * contrast(paint, ground) <= FAINTEST else ""


def _is_plain(node: Node, above: Ink) -> bool:
    """Most elements change nothing here, and this is quicker than finding that out."""
    style = node.style
    if node.layers or above.svg or node.tag in ("svg", "caption") or above.ground != above.block_ground:
        return False
    return _EFFECTS.isdisjoint(style.values) and not (_spills(style) or _moved(style))


def _grounds(node: Node, above: Ink, paints: Paint) -> tuple[Paint, Paint, Paint]:
    style = node.style
    block = above.block_ground
    ground = above.ground if style.inline or style.display.startswith("inline") else block
    if style.out_of_flow or style.floats or node.tag == "caption":  # the boxes around it do not grow to hold it
        ground = above.outer_ground
    elif style.display.startswith("inline-"):
        ground = either(ground, block)
    if _moved(style):
        ground = block = either(above.outer_ground, over(paints, above.outer_ground))
    if _recolors(node):
        ground = block = ANY
    elif style.get("filter", _NO_FILTER).inverts:  # the same contrast as with the text inverted
        ground = block = tuple((255 - r, 255 - g, 255 - b, a) for r, g, b, a in ground)
    behind = ground
    if style.get("background-clip") != "text" and style.get("visibility", "visible") == "visible":
        for paint in _backgrounds(style):
            ground = over(paint, ground)
    if style.get("box-shadow"):
        ground = either(ground, over(style.paint("box-shadow"), ground))
    if node.layers:
        ground = either(ground, over(node.layers, ground))
    if node.tag in ("html", "body"):  # their background fills the window
        return ground, ground, ground if above.outer_ground == WHITE else either(ground, above.outer_ground)
    outer = above.outer_ground if ground is above.ground else either(ground, above.outer_ground)
    if _spills(style):
        ground = either(ground, behind, outer if ground is behind else ())
    return ground, block if style.inline else ground, outer


def _backgrounds(style: Style) -> list[Paint]:
    """From the bottom up."""
    return [style.paint(name) for name in ("background-color", "background-image") if style.get(name)]


def _is_opaque(style: Style) -> bool:
    shown = style.get("visibility", "visible") == "visible" and style.get("background-clip") != "text"
    return shown and all(color[3] == 1 for color in style.paint("background-color", CLEAR))


def _recolors(node: Node) -> bool:
    style = node.style
    dark = style.get("color-scheme", "") in ("dark", "only dark", "dark only")
    blends = style.get("mix-blend-mode", "normal") != "normal" or style.get("backdrop-filter", "none") != "none"
    return dark or blends or node.tag == "svg" or style.get("filter", _NO_FILTER).recolors


def _moved(style: Style) -> bool:
    """Far enough from its place in the flow to lie on something else."""
    if style.transforms and style.matrix(100, 100) != effects.IDENTITY:
        return True
    if style.get("position", "static") != "static":
        offsets = [style.length(side, 100) for side in SIDES]
        if any(offset is not None and (style.out_of_flow or abs(offset) > 4) for offset in offsets):
            return True
    return any((style.length(name, 100) or 0) < -4 for name in ("margin-top", "margin-left", "text-indent"))


def _spills(style: Style) -> bool:
    """Its text may not fit in the box, and nothing cuts it off."""
    if style.inline or style.display.startswith("table") or style.get("overflow-y", "visible") != "visible":
        return False
    limits = {"height": style.font_size, "max-height": style.font_size, "width": 80, "max-width": 80}
    return any((size := style.length(name, 1000)) is not None and size < least for name, least in limits.items())


def _z_index(style: Style) -> float | None:
    z_index = style.get("z-index")
    return z_index if style.get("position", "static") != "static" and z_index not in (None, "auto") else None


def _scale(style: Style, above: tuple[float, float]) -> tuple[float, float]:
    zoom = style.get("zoom")
    width = height = zoom if isinstance(zoom, float | int) and zoom > 0 else 1.0
    if style.transforms:
        a, b, c, d, _, _ = style.matrix()
        along = math.hypot(a, b)
        width, height = width * along, height * (abs(a * d - b * c) / along if along else 0)
    return above[0] * width, above[1] * height


def _gone(style: Style, above: Ink) -> str:
    if style.get("clip-path") or (style.out_of_flow and style.get("clip")):
        return "clipped"
    if style.display.startswith("table-row") and style.get("visibility") == "collapse":
        return "visibility: hidden"
    if above.covered and (_z_index(style) or 0) < 0 and not (style.out_of_flow or _moved(style)):
        return "behind another box"
    if style.get("backface-visibility") == "hidden" and any(
        step.lower_name in ("rotatex", "rotatey") for step in style.transforms
    ):
        a, b, c, d, _, _ = style.matrix()
        return "turned away" if a * d - b * c < 0 else ""
    return ""
