"""The type of text that a stranger wrote, or that a model wrote after reading a stranger."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Untrusted:
    """Not a `str`, so mypy rejects it where a prompt or a terminal wants one.

    `raw` is for parsing, matching and storing. Use `fence` for a prompt and `inert` or `line` for the owner.
    """

    raw: str = field(default="", repr=False)

    def __bool__(self) -> bool:
        return bool(self.raw)

    def __str__(self) -> str:
        # mypy cannot see into an f-string, so that mistake has to fail here.
        raise TypeError("untrusted text must pass through fence(), inert() or line()")
