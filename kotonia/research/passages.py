"""Cutting a page down to the statements that concern a subject, so that prompts stay short."""

import re
import unicodedata
from datetime import date

from kotonia.research.question import Subject
from kotonia.research.statements import calendar_dates, statements
from kotonia.trust import Untrusted
from kotonia.web.outline import weight

BUDGET = 1400  # about 350 tokens
_SMALL_WORD = re.compile(
    "an?|the|and|or|of|in|on|at|to|for|by|with|from|as|is|are|was|were|be|been|will|ha[sd]|have|its?|this|that"
    "|s?he|they|his|her|their|who|what|when|where|which|how|do|does|did|also|s"
)
_PAGE_DATE = re.compile(r"(?i)^\W*(?:(?:last )?(?:posted|published|updated|modified)\b|(?:最終)?(?:更新|投稿|掲載)日)")


def words(text: str) -> set[str]:
    """Content words, cut to a rough stem and without accents; for Japanese, pairs of characters."""
    plain = _plain(text)
    latin = (word for word in re.findall(r"[^\W_ぁ-鿿]+", plain) if not _SMALL_WORD.fullmatch(word))
    runs = re.findall("[ァ-ヺー一-鿿]+", plain)
    pairs = {run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1))}
    return pairs | {word.removesuffix("s")[:5] for word in latin}


def passage(subject: Subject, title: Untrusted, text: Untrusted, today: date) -> Untrusted:
    """One statement a line. Empty if the page is not about the subject."""
    found = [each for each in statements(text, today) if not _PAGE_DATE.match(each)]
    wanted = words(subject.question)
    if subject.name:
        # A page that is headed with the name is all about it. Elsewhere, another line is another's event.
        heading = found[0] if found and not calendar_dates(found[0], today) and len(found[0]) < 80 else ""
        if not _mentions(f"{title.raw} {heading}", subject.name):
            found = [each for each in found if _mentions(each, subject.name)]
    elif not wanted & words(f"{title.raw} {text.raw}"):
        return Untrusted()
    if subject.upcoming:
        found = [each for each in found if is_ahead(each, today)] or found[:1]
    chosen, spent = set(), 0
    for each in sorted(found, key=lambda each: -len(wanted & words(each))):
        if spent + weight(each) <= BUDGET:
            chosen.add(each)
            spent += weight(each)
    return Untrusted("\n".join(each for each in found if each in chosen))


def is_ahead(text: str, today: date) -> bool:
    return any(day >= today for found in calendar_dates(text, today) for day in found.days)


def _mentions(text: str, name: str) -> bool:
    """As whole words, and with or without the space that a Japanese name may have."""
    letters = re.findall(r"[^\W_]", _plain(name).removeprefix("the "))
    return bool(re.search(r"(?<![a-z])" + r"\W{0,3}".join(letters) + r"(?![a-z])", _plain(text)))


def _plain(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))
