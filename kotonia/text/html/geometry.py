"""Where each box lies and what it cuts off, as the ranges that `flow` works with."""

import math

from kotonia.text.html.effects import IDENTITY
from kotonia.text.html.flow import FAR, SHUT, Flow, Frame, Place, Span, Window, alignment
from kotonia.text.html.lengths import HEIGHT, WIDTH
from kotonia.text.html.nodes import Node
from kotonia.text.html.style import Style

_SPECK = 2  # a gap of this many pixels shows nothing legible
_SLACK = 4  # for cell spacing, which is not measured
_MOVING = frozenset({"position", "overflow-x", "overflow-y", "contain"})


def matters(style: Style) -> bool:
    """Whether this style could put text out of sight. In most mail none does, and nothing needs measuring."""
    if style.transforms or not _MOVING.isdisjoint(style.values):
        return True
    lengths = (
        *style.sides("margin", WIDTH),
        *style.sides("padding", 0),
        style.length("text-indent", WIDTH) or 0,
    )
    return min(lengths) < 0 or max(lengths) > WIDTH / 2


def enter(node: Node, above: Place) -> Place:
    style = node.style
    if node.tag == "br":
        above.flow.line = (
            above.flow.line[0],
            max(above.flow.line[1], 1.3 * style.font_size, style.line_height, 1),
        )
        above.flow.end_line()
    if style.inline:
        return above if style.display == "contents" else _enter_inline(style, above)
    outer = Frame(above.window, above.flow)
    if style.out_of_flow:
        outer = above.fixed if style.get("position") == "fixed" else above.absolute
    elif not (style.display.startswith("inline") or style.floats):
        above.flow.end_line()
    flow = _inside(node, outer.flow)
    window = _transformed(_corner(style, above, outer, flow), style, flow)
    top, right, bottom, left = style.sides("padding", outer.flow.width)
    if node.tag not in ("html", "body"):  # their overflow belongs to the window
        window = _cut(window, style, flow, left + right, top + bottom)
    frame = Frame(window, Flow(flow.width + left + right, flow.exact, flow.height, flow.drift))
    holds_fixed = bool(style.transforms or style.get("filter") or _contains_paint(style))
    holds_absolute = holds_fixed or style.get("position", "static") != "static"
    if left or top:
        window = window.seen_from((left, left), (top, top))
    return Place(window, flow, frame if holds_absolute else above.absolute, frame if holds_fixed else above.fixed)


def leave(node: Node, place: Place, above: Place) -> None:
    """Move the parent's flow past the box."""
    style, flow, outer = node.style, place.flow, above.flow
    if style.inline:
        extra = (style.length("margin-right", outer.width) or 0) + (style.length("padding-right") or 0)
        outer.x = outer.x[0] + min(0, extra), outer.x[1] + max(0, extra)
    if style.inline or style.out_of_flow:
        return
    flow.end_line()
    least, most = flow.y[0] if flow.stacked else 0, max(0, flow.y[1])
    if flow.height is not None:
        definite = style.length("height", outer.height) is not None
        least, most = flow.height if definite else min(least, flow.height), flow.height
    elif node.tag in ("img", "svg", "video", "iframe"):
        most = max(most, min(flow.width, 400))
    most = max(most, style.length("min-height", HEIGHT) or 0) + _SLACK + 2 * _border(style, "top")
    most += sum(style.sides("padding", outer.width)[::2])
    before, after = style.sides("margin", outer.width)[::2]
    least += min(0, before) + min(0, after)
    most += before + after
    if style.display.startswith("inline") or style.floats:
        outer.x = min(outer.x[0], 0), outer.x[1] + flow.width
        outer.line = outer.line[0], max(outer.line[1], most, 1)
    else:
        outer.y = (
            outer.y[0] + (least if outer.stacked else 0),
            outer.y[1] + (most if outer.stacked else max(0, most)),
        )
        outer.x = 0, 0


def _border(style: Style, side: str) -> float:
    return style.length(f"border-{side}") or 0


def _enter_inline(style: Style, above: Place) -> Place:
    flow = above.flow
    if lead := (style.length("margin-left", flow.width) or 0) + (style.length("padding-left") or 0):
        flow.x = flow.x[0] + lead, flow.x[1] + lead
    if style.get("position", "static") == "static":
        return above
    window = _shifted(above.window, style, flow)
    corner = window.seen_from((min(0, flow.x[0]), flow.width), flow.y)
    return Place(window, flow, Frame(corner, Flow(flow.width, False, None, flow.drift)), above.fixed)


def _span(style: Style, name: str, whole: float | None, exact: bool = True) -> Span | None:
    """A length, which is a range if it is a percentage of something not known exactly."""
    most = style.length(name, FAR if whole is None else whole)
    if most is None:
        return None
    least = most if exact and whole is not None else style.length(name) or 0
    return min(least, most), max(least, most)


def _shifted(window: Window, style: Style, flow: Flow) -> Window:
    if style.get("position") != "relative":
        return window

    def offset(near: str, far: str, whole: float | None, exact: bool) -> Span:
        back = _span(style, far, whole, exact) or (0, 0)
        return _span(style, near, whole, exact) or (-back[1], -back[0])

    return window.seen_from(offset("left", "right", flow.width, flow.exact), offset("top", "bottom", flow.height, True))


def _size(style: Style, axis: str, whole: float | None, auto: float | None) -> float | None:
    """The most that a box measures, if that is known."""
    if style.display.startswith(("table", "inline-table")):  # tables grow to fit
        return None
    size = None if style.in_grid and "flex" in style.values else style.length(axis, whole)
    if size is None and style.get(axis, "auto") == "auto":
        size = auto
    limits = [limit for limit in (size, style.length(f"max-{axis}", whole)) if limit is not None]
    least = style.length(f"min-{axis}", whole) if style.get(f"min-{axis}", "auto") != "auto" else 0
    return max(0, min(limits), least) if limits and least is not None else None


def _flat(node: Node) -> float | None:
    """0 if the content gives the box no height."""
    style = node.style
    no_lines = style.line_height < 1 and all(isinstance(child, str) for child in node.children)
    contained = "contain" in style.values and {"size", "strict"} & set(style.values["contain"].split())
    stretched = style.in_grid or style.out_of_flow or node.tag == "img"
    return 0 if (no_lines or contained) and not stretched else None


def _inside(node: Node, outer: Flow) -> Flow:
    style = node.style
    room = max(0, outer.width - sum((style.sides("margin", outer.width) + style.sides("padding", outer.width))[1::2]))
    shrinks = style.out_of_flow or style.floats or style.in_grid or style.display.startswith("inline")
    width = _size(style, "width", outer.width if outer.exact else None, room if outer.exact and not shrinks else None)
    exact = width is not None and not (shrinks and style.length("width") is None and width > _SPECK)
    if width is None:
        width = max(room, style.length("width", outer.width) or 0)
    flow = Flow(width, exact, _size(style, "height", outer.height, _flat(node)), outer.drift)
    flow.stacked = not (style.is_grid or style.display.startswith("table") or "columns" in style.values)
    if node.tag == "table":
        flow.snug = style.get("width", "auto") == "auto" and len(node.element.findall("*/tr")) == 1
    elif outer.snug and style.display.startswith("table-row"):
        flow.snug = True
    elif outer.snug and style.length("max-width", None) == 0 and "min-width" not in style.values:
        flow.width, flow.exact = 0, True
    indent = style.length("text-indent", width) or 0
    flow.x = indent, indent
    if not flow.stacked:  # its content may be aligned to any edge
        flow.y = -FAR * style.is_grid, style.length("height", HEIGHT) or 0
    return flow


def _corner(style: Style, above: Place, outer: Frame, flow: Flow) -> Window:
    """The window as seen from the box's corner."""
    around = above.flow
    x, y = (0.0, 0.0), around.y
    if style.display.startswith("inline") or style.out_of_flow:
        x, y = (min(0, around.x[0]), around.x[1]), (y[0], y[1] + around.line[1])
    centred = style.get("margin-left") == "auto" or style.get("float") == "right" or alignment(style)
    if centred or not around.stacked or style.floats:
        flow.drift = max(around.drift, min(around.width, FAR))
    window = above.window.seen_from(x, y)
    if style.out_of_flow:
        window = _positioned(style, window, outer, flow)
    left = _span(style, "margin-left", outer.flow.width, outer.flow.exact) or (0, 0)
    top = _span(style, "margin-top", outer.flow.width, outer.flow.exact) or (0, 0)
    if style.display.startswith("table-"):  # rows and cells have no margins
        left = top = 0, 0
    elif style.display.startswith("inline"):  # the line makes room for it, or takes the room back
        top = min(0, top[0]), max(0, top[1])
    elif not style.out_of_flow and 0 < top[0] < 100:  # it may merge with its neighbour's
        top = 0, top[1]
    more_x, more_y = _SLACK + _border(style, "left"), _SLACK + _border(style, "top")
    window = window.seen_from((left[0], left[1] + more_x), (top[0], top[1] + more_y))
    if style.get("writing-mode", "horizontal-tb") != "horizontal-tb":
        window = window.seen_from((-FAR, FAR), (-FAR, FAR))
    return _shifted(window, style, around)


def _positioned(style: Style, static: Window, frame: Frame, flow: Flow) -> Window:
    """On an axis without an offset the box stays where it was, but boxes inside `frame` do not cut it off."""

    def offset(near: str, far: str, whole: float | None, exact: bool, size: float | None) -> Span | None:
        back = _span(style, far, whole, exact)
        if (front := _span(style, near, whole, exact)) or not back:
            return front
        room = (whole if exact and whole is not None else 0), FAR if whole is None else whole
        return room[0] - back[1] - (FAR if size is None else size), room[1] - back[0]

    x = offset("left", "right", frame.flow.width, frame.flow.exact, flow.width)
    y = offset("top", "bottom", frame.flow.height, True, flow.height)
    if x:
        flow.drift = frame.flow.drift + (frame.flow.width if style.get("margin-left") == "auto" else 0)
    window = frame.window.seen_from(x or (0, FAR), y or (0, math.inf if frame.window.top < math.inf else 0))
    if static.reason == "clipped":
        return window
    sideways, upright = window if x else static, window if y else static
    return Window(sideways.left, upright.top, sideways.right, upright.bottom, window.reason)


def _transformed(window: Window, style: Style, flow: Flow) -> Window:
    if not style.transforms:
        return window
    least = style.matrix(flow.width if flow.exact else 0, flow.height or 0)
    most = style.matrix(flow.width, FAR if flow.height is None else flow.height)
    x, y = ((min(least[axis], most[axis]), max(least[axis], most[axis])) for axis in (4, 5))
    window = window.seen_from(x, y)
    spread = FAR * max(abs(factor - plain) for factor, plain in zip(least[:4], IDENTITY, strict=False))
    return window.seen_from((-spread, spread), (-spread, spread))


def _contains_paint(style: Style) -> bool:
    return "contain" in style.values and bool({"paint", "strict", "content"} & set(style.values["contain"].split()))


def _cut(window: Window, style: Style, flow: Flow, padding_x: float, padding_y: float) -> Window:
    modes = [style.get("overflow-x", "visible"), style.get("overflow-y", "visible")]
    if _contains_paint(style):
        modes = ["clip" if mode == "visible" else mode for mode in modes]
    if modes == ["visible", "visible"] or style.display.startswith("table-row"):
        return window
    if "clip" not in modes:  # otherwise one axis cannot be visible alone
        modes = ["auto" if mode == "visible" else mode for mode in modes]
    sizes = (
        flow.width + padding_x if flow.exact else math.inf,
        math.inf if flow.height is None else flow.height + padding_y,
    )
    edges = [window.left - flow.drift, window.top, window.right, window.bottom]
    for axis, (mode, size) in enumerate(zip(modes, sizes, strict=True)):
        if mode == "visible":
            continue
        start, end = max(0, edges[axis]), min(size, edges[axis + 2])
        if end - start <= _SPECK:
            return SHUT if size <= _SPECK else SHUT._replace(reason=window.reason)
        edges[axis], edges[axis + 2] = start, end if mode in ("hidden", "clip") else math.inf  # or it scrolls
    flow.drift = 0
    return Window(edges[0], edges[1], edges[2], edges[3], "clipped")
