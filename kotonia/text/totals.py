"""Which lines of a bill are its items and its totals, by their arithmetic alone."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

from kotonia.text.amounts import Amount, with_bare_numbers
from kotonia.text.folding import narrow

_TAIL = 6  # characters of a line after its charge
_ROWS = 200  # of a text that are looked at


@dataclass(frozen=True)
class Row:
    """A line that ends with a sum."""

    text: str
    amount: Amount
    value: Decimal  # with its sign
    parts: tuple["Row", ...] = ()  # the rows above it that it is the total of

    @property
    def items(self) -> list["Row"]:
        return [item for part in self.parts for item in part.items] or [self]


def rows_in(text: str) -> list[Row]:
    """Those that are part of no total."""
    rows: list[Row] = []
    for amount in with_bare_numbers(text)[:_ROWS]:
        start, tail = text.rfind("\n", 0, amount.start) + 1, text[amount.end : amount.end + _TAIL].partition("\n")[0]
        if amount.value and len(tail) < _TAIL:
            is_less = amount.credit or narrow(text[start : amount.start]).endswith("-")  # after a dash, nothing adds up
            first = _start_of(value := -amount.value if is_less else amount.value, rows)
            rows[first:] = [Row(text[start : amount.end] + tail, amount, value, tuple(rows[first:]))]
    return rows


def items_of(text: str, total: Decimal) -> list[Row]:
    """The lines that add up to a total, which may stand above them."""
    rows = rows_in(text)
    for end in range(len(rows), 0, -1):
        if parts := rows[_start_of(total, rows[:end]) : end]:
            return _uncancelled([item for part in parts for item in part.items])
    return []


def _uncancelled(rows: list[Row]) -> list[Row]:
    """Without an old balance and its payment. A charge may equal that balance, so only the nearest row goes."""
    kept: list[Row] = []
    for row in rows:
        if opposite := [each for each in kept if each.value == -row.value]:
            kept.remove(opposite[-1])
        else:
            kept.append(row)
    return kept


def _start_of(total: Decimal, rows: list[Row]) -> int:
    """Of the last rows, if they add up to it. One alone must be a total itself, since two items may cost the same."""
    sums = enumerate(accumulate(each.value for each in reversed(rows)), 1)
    return len(rows) - next((count for count, value in sums if value == total and (count > 1 or rows[-1].parts)), 0)
