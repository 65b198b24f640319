"""An element's computed style: inheritance, variables, and lengths in pixels."""

import math
from collections import ChainMap
from collections.abc import Mapping
from typing import Any

import tinycss2

from kotonia.text.html import effects
from kotonia.text.html.colors import BLACK, CURRENT, Paint
from kotonia.text.html.declarations import GLOBALS, Pending, Values, longhands, substitute
from kotonia.text.html.lengths import MEDIUM, pixels
from kotonia.text.html.properties import FONT_SIZES, SIDES

_INHERITED = frozenset(
    {"color", "direction", "fill", "font-size", "font-size-adjust", "letter-spacing", "line-height", "stroke"}
    | {
        "text-align",
        "text-fill-color",
        "text-indent",
        "text-shadow",
        "text-stroke-color",
        "text-stroke-width",
    }
    | {"visibility", "white-space", "writing-mode"}
)
_NORMAL_LINE = 1.2, 0
_SIDES = {box: [f"{box}-{side}" for side in SIDES] for box in ("margin", "padding")}
_TRANSFORMS = ("translate", "rotate", "scale", "transform")  # in the order in which they apply
_SMALLEST_RELATIVE = 6  # Chromium will not scale the reader's own font size below this


class Style:
    """`values` holds what is declared or inherited; a property that is absent has its initial value."""

    def __init__(self, declared: Values, parent: "Style | None") -> None:
        self.variables: Mapping[str, str | None] = parent.variables if parent else {}
        above = parent.values if parent else {}
        if Pending in map(type, declared.values()):
            declared = self._fill_in(declared)
        self.values: Values = {name: above[name] for name in _INHERITED.intersection(above)}
        own = {}
        for name, value in declared.items():
            if not (isinstance(value, str) and value in GLOBALS):
                own[name] = value
            elif value == "initial":
                self.values.pop(name, None)
            elif value == "inherit" and name in above:
                self.values[name] = above[name]
        if own.get("color") is CURRENT:
            del own["color"]
        self.rem: float = parent.rem if parent else MEDIUM
        self.values.update(own)
        self.get = self.values.get
        self.values["font-size"] = self._font_size(own.get("font-size"), above)
        self.em: float = self.values["font-size"][0]
        if not parent:
            self.rem = self.em
        for name in ("line-height", "letter-spacing", "text-indent"):
            if name in own:
                self._fix(name)
        smallest = _SMALLEST_RELATIVE if self.values["font-size"][1] and self.em else 0
        self.font_size = 0 if self.get("font-size-adjust") == 0 else max(self.em, smallest)
        factor, fixed = self.get("line-height", _NORMAL_LINE)
        self.line_height: float = factor * self.font_size + fixed
        self.floats = self.get("float", "none") != "none"
        self.out_of_flow = self.get("position") in ("absolute", "fixed")
        self.in_grid: bool = parent.is_grid if parent else False
        self.display = self._display()
        self.is_grid: bool = self.in_grid if self.display == "contents" else self.display.endswith(("flex", "grid"))
        self.inline = self.display in ("inline", "contents", "ruby", "ruby-text", "math")
        self.transforms = [] if self.inline else [step for name in _TRANSFORMS for step in self.get(name, ())]

    def sides(self, box: str, whole: float) -> tuple[float, ...]:
        """The `margin` or `padding` at the top, right, bottom and left."""
        names = _SIDES[box]
        if self.values.keys().isdisjoint(names):
            return 0, 0, 0, 0
        return tuple([self.length(name, whole) or 0 for name in names])

    def length(self, name: str, whole: float | None = 0) -> float | None:
        """In pixels. None for a keyword such as `auto`, and for a percentage of an unknown `whole`."""
        value = self.get(name)
        if value is None or isinstance(value, float):
            return value
        if isinstance(value, str):
            return None
        if value.type == "percentage":
            return None if whole is None else min(1e7, max(-1e7, value.value)) * whole / 100
        size = pixels(value, self.em, whole or 0, self.rem)
        return None if whole is None and size != pixels(value, self.em, 1000, self.rem) else size

    def paint(self, name: str, default: Paint = CURRENT) -> Paint:
        color: Paint = self.get("color", BLACK)
        paint = self.get(name) or default
        return paint if CURRENT[0] not in paint else color + tuple(c for c in paint if c not in CURRENT)

    def matrix(self, width: float = 0, height: float = 0) -> effects.Matrix:
        found = effects.matrix(self.transforms, self.em, width, height)
        return found if all(map(math.isfinite, found)) else effects.IDENTITY

    def _display(self) -> str:
        display: str = self.get("display", "inline")
        if display in ("none", "contents") or not (self.floats or self.out_of_flow or self.in_grid):
            return display
        return display.removeprefix("inline-") if display.endswith(("flex", "grid", "table")) else "block"

    def _font_size(self, size: Any, above: Values) -> tuple[float, bool]:
        """In pixels, and whether it derives from the reader's own size."""
        if size is None:
            inherited: tuple[float, bool] = self.get("font-size", (MEDIUM, True))
            return inherited
        if isinstance(size, float):
            return size, False
        em, relative = above.get("font-size", (MEDIUM, True))
        if isinstance(size, str):
            scaled = em * 1.2 if size == "larger" else em / 1.2
            return (FONT_SIZES[size], True) if size in FONT_SIZES else (scaled, relative)
        found = max(0, pixels(size, em, em, self.rem))
        return found, relative and size.type != "function" and found != pixels(size, em + 1, em + 1, self.rem)

    def _fix(self, name: str) -> None:
        """Children inherit these lengths in pixels, not in their own em."""
        value = self.values[name]
        if name != "line-height":
            fixed = self.length(name, None)
            self.values[name] = value if fixed is None else float(fixed)
        elif not isinstance(value, tuple):  # a factor and a length
            self.values[name] = _NORMAL_LINE if value == "normal" else (0, self.length(name, self.em))

    def _fill_in(self, declared: Values) -> Values:
        above = self.variables
        own: dict[str, str | None] = {}

        def variable(name: str) -> str | None:
            if name in declared and name not in own:
                own[name] = None  # what a cycle finds
                text = expand(declared[name])
                if text != "initial":
                    own[name] = above.get(name) if text in GLOBALS else text
            return own[name] if name in own else above.get(name)

        def expand(value: Pending) -> str | None:
            try:
                return substitute(value.tokens, variable)
            except (ValueError, RecursionError):
                return None

        filled = {}
        for name, value in declared.items():
            if name.startswith("--"):
                variable(name)
            elif isinstance(value, Pending):
                tokens = tinycss2.parse_component_value_list(expand(value) or "")
                filled[name] = longhands(value.name, tokens).get(name, "unset")
            else:
                filled[name] = value
        self.variables = ChainMap(own, above) if own else above  # type: ignore[arg-type]
        return filled
