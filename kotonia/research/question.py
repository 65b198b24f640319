"""What a research question asks, and about whom."""

import re
from dataclasses import dataclass

from kotonia.errors import ConfigError
from kotonia.text.dates.words import MONTH

MAX_SUBJECTS = 20
MAX_LENGTH = 1000

_ORDER = re.compile(
    r"^(?:please )?(?:look up|look for|search (?:the web )?for|research|find(?: out)?(?: about)?"
    r"|check(?: for)?|tell me about)\s+"
    r"|(?:を|について)(?:ネットで|ウェブで)?(?:調べ|探し|検索し|教え)て?(?:ください|下さい)?$",
    re.IGNORECASE,
)
_UPCOMING = re.compile(r"(?i)upcoming|forthcoming|coming up|\bnext\b|\bfuture\b|今後|予定|次回|これから|近日")
_LEAD_IN = re.compile(r"(?i)\b(?:by|for|of|from|about|on|featuring|with)\s+|:\s+")
_COMPARISON = re.compile(r"(?i)\b(?:between|compar\w+|versus|vs|better)\b|違い|比較")
_NAME = r"[A-Z][\w.'-]*(?: [A-Z][\w.'-]*){0,3}"
_RUN_OF_NAMES = re.compile(rf"\b(?!(?:Is|Are|Do|Will|Have|Did) ){_NAME}(?:, {_NAME})*,? and {_NAME}")
_SEPARATOR = re.compile(r"\s*[,;]\s*(?:and\s+|or\s+)?")
_AND = re.compile(r"\s+(?:and|or)\s+(?!the\s+[A-Z]\w+s\b)")
_QUOTED = re.compile(r'["“「『]([^"”」』]+)["”」』]')
_AFTERWORD = re.compile(r"\s+(?:in|at|near|during|this|next|before|after|until|since|over)\s.*")
_JAPANESE_SEPARATOR = re.compile(r"[、，]\s*|(?<=[^ぁ-ゖ])と(?=[^ぁ-ゖ])|(?<=さん)と|および")
_JAPANESE_TOPIC = re.compile(r"の(?:今後|最新|最近|次回|出演|公演|講演|登壇|ライブ|イベント|新刊|新作|予定|ニュース)")


@dataclass(frozen=True)
class Subject:
    name: str | None  # None if the question is not about named people or things
    question: str  # the question, about this name alone

    @property
    def upcoming(self) -> bool:
        return bool(_UPCOMING.search(self.question.replace(self.name or "\0", "")))


def split_subjects(question: str) -> list[Subject]:
    """ "Talks by X, Y and Z" is three questions. Quotes keep a name such as "Salt and Light" whole."""
    text = _ORDER.sub("", " ".join(question.split()).rstrip(".。?？"))
    if not 0 < len(text) <= MAX_LENGTH:
        raise ConfigError(f"A research question takes 1 to {MAX_LENGTH} characters. Say what to look up.")
    listed = None if _COMPARISON.search(text) else _quoted(text) or _japanese(text) or _english(text)
    before, names, after = listed or ("", [], "")
    if len(names) > MAX_SUBJECTS:
        raise ConfigError(f"That is {len(names)} names; the limit is {MAX_SUBJECTS}. Split the question.")
    return [Subject(name, f"{before}{name}{after}") for name in dict.fromkeys(names)] or [Subject(None, text)]


def _quoted(text: str) -> tuple[str, list[str], str] | None:
    """A list in which every name is in quotes."""
    found = list(_QUOTED.finditer(text))
    if not found:
        return None
    between = _QUOTED.sub("", text[found[0].start() : found[-1].end()])
    before, after = text[: found[0].start()], text[found[-1].end() :]
    if re.sub(r"and|or|[\s,、と]", "", between) or re.search(r"(?:,|and) $", before) or re.match(",| and", after):
        return None
    return before, [match[1] for match in found], after


def _japanese(text: str) -> tuple[str, list[str], str] | None:
    if not (topic := _JAPANESE_TOPIC.search(text)):
        return None
    names = [re.sub("さん$|氏$", "", name.strip()) for name in _JAPANESE_SEPARATOR.split(text[: topic.start()])]
    return "", [name for name in names if name], text[topic.start() :]


def _english(text: str) -> tuple[str, list[str], str] | None:
    hidden = _QUOTED.sub(lambda quoted: "X" * len(quoted[0]), text)  # so that nothing in quotes splits
    # The list starts after the first lead-in that only names follow, else it is a run of capitalised names.
    starts = [lead_in.end() for lead_in in _LEAD_IN.finditer(hidden)]
    spans = [(at, after.start() if (after := _AFTERWORD.search(hidden, at)) else len(text)) for at in starts]
    for start, end in (*spans, *(run.span() for run in _RUN_OF_NAMES.finditer(hidden))):
        names = [text[slice(*span)].strip('"“” ').removesuffix("'s") for span in _items(hidden, start, end)]
        if len(names) == 2 and not _AND.search(hidden, start, end) and " " not in names[1]:
            continue  # "Paris, France"
        # Three or more short items are a list even if typed in lower case.
        if all(map(_is_name, names)) or (len(names) > 2 and all(0 < len(name.split()) < 4 for name in names)):
            return text[:start], names, text[end:]
    return None


def _items(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Commas split, and one last "and": in "X and Y, and Z" the first belongs to a name."""
    marks = list(_SEPARATOR.finditer(text, start, end))
    if not (marks and marks[-1][0].strip(",; ")):
        marks += list(_AND.finditer(text, marks[-1].end() if marks else start, end))[-1:]
    edges = [start, *(edge for mark in marks for edge in mark.span()), end]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _is_name(text: str) -> bool:
    words = text.removeprefix("the ").split()
    if not 0 < len(words) <= 6 or text.isdigit() or re.match(rf"{MONTH}(?: \d|$)", text, re.IGNORECASE):
        return False
    return not (words[0].islower() or words[-1].islower())
