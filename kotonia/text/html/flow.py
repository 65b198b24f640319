"""Whether text lies off the screen, or outside a box that cuts it off.

This is no layout engine. It keeps the least and the most that each position can be, and calls text hidden
only if all of that range is out of sight.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from kotonia.text.html.lengths import HEIGHT, WIDTH
from kotonia.text.html.style import Style

FAR = 2000.0  # nobody scrolls this far sideways; also the most that an unknown size is taken to be

Span = tuple[float, float]  # the least and the most


class Window(NamedTuple):
    """The area that may be in sight, measured from the corner of a box."""

    left: float
    top: float
    right: float
    bottom: float
    reason: str = "off the screen"

    def seen_from(self, x: Span, y: Span) -> "Window":
        return Window(self.left - x[1], self.top - y[1], self.right - x[0], self.bottom - y[0], self.reason)


SHUT = Window(math.inf, math.inf, -math.inf, -math.inf, "clipped")


@dataclass(slots=True)
class Flow:
    """The inside of a box, and how far its content has got."""

    width: float
    exact: bool  # otherwise `width` is only the room that it has
    height: float | None = None
    drift: float = 0  # how much further right the whole box may be, when it is centred or in a column
    x: Span = (0, 0)
    y: Span = (0, 0)
    line: Span = (0, 0)  # the height of the unfinished line
    stacked: bool = True  # children come one below another
    snug: bool = False  # in a table of one row and no set width, where nothing stretches a cell

    def end_line(self) -> None:
        if self.line[1]:
            lines = 1 + max(0, self.x[1]) // max(self.width, 40)
            self.y = self.y[0] + self.line[0] * self.stacked, self.y[1] + self.line[1] * lines
            self.x = self.line = 0, 0


class Frame(NamedTuple):
    window: Window
    flow: Flow


class Place(NamedTuple):
    window: Window
    flow: Flow
    absolute: Frame  # what `position: absolute` is measured from, and cut off by
    fixed: Frame


def page() -> Place:
    whole = Frame(Window(0, 0, FAR, math.inf), Flow(WIDTH, True, HEIGHT))
    return Place(*whole, whole, Frame(Window(0, 0, WIDTH, HEIGHT), whole.flow))


def out_of_sight(text: str, style: Style, place: Place) -> str:
    """Why the text cannot be in sight, or nothing. Moves the flow past it."""
    flow, window, size = place.flow, place.window, style.font_size
    words = text.split()
    latin = 0.8 if len(text) < 40 else 0.65
    letter = size * (latin if text.isascii() else 1.1)
    letter += max(0, style.length("letter-spacing", size) or 0)
    start, end = flow.x[0], flow.x[1] + letter * len(" ".join(words))
    white_space = style.get("white-space", "normal")
    broken = white_space not in ("normal", "nowrap") and "\n" in text
    wraps = white_space not in ("nowrap", "pre") and (len(words) > 1 or flow.line[1] or not text.isascii())
    right = min(end, flow.width + letter * max(map(len, words))) if wraps else end
    if broken:
        right = max(right, letter * len(text))
    right += max(0, flow.width - right) * alignment(style) + flow.drift
    left = min(0, start) if wraps or broken else start
    if style.get("direction") == "rtl":
        left = -FAR
    line = max(style.line_height, 1.3 * size)
    flow.x = start, end
    flow.line = max(flow.line[0], 0.9 * style.line_height), max(flow.line[1], line, 1)
    lines = 1 + max(0, end) // max(flow.width, 40) + (text.count("\n") if broken else 0)
    top, bottom = flow.y[0] + (style.line_height - 1.1 * size) / 2, flow.y[1] + flow.line[1] * lines
    if broken:
        flow.y = flow.y[0], bottom
    seen = right > window.left and left < window.right and bottom > window.top and top < window.bottom
    return "" if seen else window.reason


def alignment(style: Style) -> float:
    """The share of a line's spare room that may come before its text."""
    align = style.get("text-align", "start")
    return 1 if style.get("direction") == "rtl" or align.endswith(("right", "end")) else 0.5 * align.endswith("center")
