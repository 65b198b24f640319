"""The child process of `pdf.py`: a PDF on standard input, one JSON line a page on standard output."""

import io
import json
import math
import resource
import sys
from dataclasses import dataclass, replace
from typing import Any

MAX_PAGE_TEXT = 30_000

_PAINTS = (b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*", b"sh", b"Do", b"INLINE IMAGE")
_SHOWS = (b"Tj", b"TJ", b"'", b'"')


@dataclass(frozen=True)
class Pen:
    white: bool = False
    clear: bool = False
    mode: int = 0
    size: float = 12


class Page:
    """Follows the drawing state, and empties each string that would leave no mark before pypdf reads it."""

    def __init__(self, page: Any) -> None:
        self.page = page
        self.pens = [Pen()]
        self.painted = False  # something other than blank paper may lie behind the text
        self.pictured = False  # so invisible text may be the transcript of a scan
        self.hidden: list[str] = []

    def read(self) -> dict[str, str]:
        text = self.page.extract_text(visitor_operand_before=self._step)
        return {"text": text[:MAX_PAGE_TEXT], "hidden": " ".join(self.hidden)[:MAX_PAGE_TEXT]}

    def _step(self, operator: bytes, operands: list[Any], ctm: list[float], matrix: list[float]) -> None:
        if operator == b"q":
            self.pens.append(self.pens[-1])
        elif operator == b"Q" and len(self.pens) > 1:
            self.pens.pop()
        elif operator in _PAINTS:
            self.pictured |= operator in (b"Do", b"INLINE IMAGE")
            self.painted |= self.pictured or operator == b"sh" or not self.pens[-1].white
        elif operands and operator in _SHOWS and self._invisible(ctm, matrix):
            strings = operands[-1] if operator == b"TJ" else operands[-1:]
            raw = (string.decode("latin-1") if isinstance(string, bytes) else string for string in strings)
            self.hidden.append("".join(string for string in raw if isinstance(string, str)))
            operands[-1] = [] if operator == b"TJ" else b""
        elif operands:
            self.pens[-1] = self._changed(self.pens[-1], operator, operands)

    def _changed(self, pen: Pen, operator: bytes, operands: list[Any]) -> Pen:
        if operator in (b"g", b"rg", b"k", b"sc", b"scn", b"cs"):
            paper = 0 if len(operands) == 4 else 1
            known = operator in (b"g", b"rg", b"k") or len(operands) > 2
            white = known and all(isinstance(n, int | float) and abs(n - paper) < 0.01 for n in operands)
            return replace(pen, white=white)
        if operator == b"Tr":
            return replace(pen, mode=operands[0])
        if operator == b"Tf":
            return replace(pen, size=abs(operands[-1]))
        if operator == b"gs":
            try:
                return replace(pen, clear=self.page["/Resources"]["/ExtGState"][operands[0]]["/ca"] < 0.01)
            except (KeyError, TypeError):
                return pen
        return pen

    def _invisible(self, ctm: list[float], matrix: list[float]) -> bool:
        pen = self.pens[-1]
        if pen.mode in (3, 7):
            return not self.pictured
        if pen.mode == 0 and (pen.clear or (pen.white and not self.painted)):
            return True
        if self.pictured:  # inside a form, pypdf reports positions without the page's own matrix
            return False
        x = matrix[4] * ctm[0] + matrix[5] * ctm[2] + ctm[4]
        y = matrix[4] * ctm[1] + matrix[5] * ctm[3] + ctm[5]
        box = self.page.mediabox
        on_page = box.left - 200 < x < box.right + 20 and min(box[1::2]) - 20 < y < max(box[1::2]) + 20
        return not on_page or pen.size * math.hypot(*matrix[2:4]) * math.hypot(*ctm[2:4]) < 0.9


def main() -> None:
    pages, seconds, memory = map(int, sys.argv[1:])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    if sys.platform == "linux":  # macOS refuses this limit
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    from pypdf import PdfReader

    document = PdfReader(io.BytesIO(sys.stdin.buffer.read()))
    if document.is_encrypted and not document.decrypt(""):
        print(json.dumps({"locked": True}))
        return
    for page in document.pages[:pages]:
        print(json.dumps(Page(page).read()), flush=True)
    print(json.dumps({"pages": len(document.pages)}))


if __name__ == "__main__":
    main()
