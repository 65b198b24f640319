"""Where the sentences of a text are, and in which language."""

import re
from itertools import pairwise

# After a stop that is not part of "Dr.", "Mrs." or "Jan. 25"; after a Japanese stop; at a line break that is no wrap.
_END = re.compile(
    r"""(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)
        (?! (?:(?<=\b[A-Z][A-Za-z]{2}\.)|(?<=\b[A-Z][a-z]{3}\.)) [ ](?:[A-Z][a-z]{2}\.?[ ])?[0-9] )[ \t]+(?![a-z])
      | (?<=[。！？])
      | (?<![^\n]{55}[\w,])\n | (?<![a-z,])\n(?![a-z]) | \n(?![A-Za-z])""",
    re.VERBOSE,
)
_CASUAL_END = re.compile(r"(?:(?<=[!?])|(?<=[a-z]{5}\.)(?<!approx\.))[ \t]+(?=[a-z])")  # e.g. thanks. see you
# Between two clauses. e.g. ", and "
JOINT = re.compile(r"(?:[,;]|(?<=[.?!]))\s+(?:(?i:and|also|then)\b\s*)*|\s+(?:(?:and|also|then)\s+)+|(?<=[。？！、])")
# e.g. could you
_ASKING = re.compile(
    r"[?？]|\b(please|pls|(can|could|would|will) you|let (me|us) know|get back to|i need you|let's)\b"
    r"|ください|お願い(でき|したい|いたします)|でしょうか|[まで]すか|か。",
    re.IGNORECASE,
)


def sentence_spans(text: str, *, casual: bool = False) -> list[tuple[int, int]]:
    """The start and end of each sentence, with the space after it. With `casual`, one may start in lower case."""
    stops = [*_END.finditer(text), *(_CASUAL_END.finditer(text) if casual else ())]
    ends = [0, *sorted(match.end() for match in stops), len(text)]
    return [(start, end) for start, end in pairwise(ends) if text[start:end].strip()]


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def is_asking(text: str) -> bool:
    """Whether it has the form of a question or a request."""
    return bool(_ASKING.search(text))


def is_japanese(text: str) -> bool:
    """By its kana: five of them, or in a short text one in thirty characters."""
    kana = sum("ぁ" <= char <= "ヿ" for char in text[:2000])
    return kana >= 5 or 0 < len(text) <= 30 * kana


def is_frame(text: str) -> bool:
    """Whether a line has the shape of a greeting or a sign-off: short, with no number, and no sentence."""
    return len(text) <= 24 and not any(map(str.isdigit, text)) and not text.endswith(tuple("?？.。"))
