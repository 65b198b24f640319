"""Prose that a mail program has wrapped at a fixed width, which may part a day from its month or 1 from 265 kr."""

import re
from itertools import pairwise

_WIDTHS = range(60, 81)  # characters at which mail programs wrap
_APART = re.compile(r"^(?:[>＞*•-]|\d{1,2}[.)] |[\w ]{1,20}: )|\S  |\|")  # e.g. - a line of a list, a form or a table
_STOP = re.compile(r"[.!?:][)\"'”’]?$")  # e.g. the end.


def unwrapped(text: str) -> str:
    """With a space for each line break inside a sentence. A line was wrapped if the next word did not fit on it."""
    lines = text.split("\n")
    width = max((len(each) for each in lines if len(each) in _WIDTHS), default=0)
    pairs = list(pairwise(lines))
    full = [len(one) <= width < len(one) + 1 + len(other.partition(" ")[0]) for one, other in pairs]
    if not width or not any(is_full and other[:1].islower() for is_full, (_, other) in zip(full, pairs, strict=True)):
        return text
    joints, ends = [], False  # from the last line up, since a row of a bill is long too but leads to no full stop
    for is_full, (one, other) in zip(reversed(full), reversed(pairs), strict=True):
        goes_on = is_full and not (_STOP.search(one) or _APART.search(other) or one.startswith(">") or "  " in one)
        ends = bool(goes_on and (ends or _STOP.search(other)))
        joints.append(" " if ends else "\n")
    return "".join(line + joint for line, joint in zip(lines, [*reversed(joints), ""], strict=True))
