"""The one line for the owner: the model's if the mail bears it out, else the mail's own key sentence."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date

from kotonia.store.terms import CJK_RUN, keywords, stems
from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_dates
from kotonia.text.mail import Mail
from kotonia.text.values import unsupported
from kotonia.triage.trim import SALIENT, sentences
from kotonia.trust import Untrusted, grounded, line

MAX_TOKENS = 60
_LENGTH = 240


def first_sentence(pieces: Iterable[str]) -> Untrusted:
    """Read a stream only as far as that, since each further token costs time."""
    text = ""
    for piece in pieces:
        text += piece
        if "\n" in text.lstrip() or len(sentences(text)) > 1:
            break
    return Untrusted(next(iter(sentences(text)), ""))


def checked(answer: Untrusted, mail: Mail, facts: list[str], today: date) -> Untrusted | None:
    """The model's line, unless it strays from the mail or holds an amount, date, name or contact that it lacks."""
    text = line(Untrusted(next(iter(sentences(answer.raw)), "")), _LENGTH).removeprefix("Summary: ")
    source = f"{mail.from_line.raw}\n{mail.subject.raw}\n{mail.text.raw}"
    # Memory may lend a name, never a figure.
    names = {word for fact in facts for word in re.findall(r"[^\W\d]{2,}", fact)}
    if any(word not in names or find_dates(word, today) for word in unsupported(text, source, today)):
        return None
    safe = grounded(Untrusted(text), Untrusted(source)).raw
    if "removed)" in safe or _strays(text, source, facts):
        return None
    return Untrusted(safe[:1].upper() + safe[1:])


def with_amount(summary: Untrusted, body: Untrusted) -> Untrusted:
    """Add the mail's amount if it has just one and the line has none."""
    text = unicodedata.normalize("NFKC", body.raw)
    amounts = {amount.value: text[amount.start : amount.end] for amount in find_amounts(text)}
    if len(amounts) != 1 or find_amounts(summary.raw):
        return summary
    return Untrusted(f"{summary.raw} ({amounts.popitem()[1]})")


def _strays(text: str, source: str, facts: list[str]) -> bool:
    """It only repeats the owner's notes, or few of its words are the mail's. A translation cannot be compared."""
    own, known, noted = stems([" ".join(keywords(text)), source, " ".join(facts)])
    translated = bool(CJK_RUN.search(text)) != bool(CJK_RUN.search(source))
    return own <= noted or (not translated and len(own & known) < len(own) / 3)


def key_sentence(subject: Untrusted, body: Untrusted, topic: str, today: date) -> Untrusted:
    named = {word[:5] for word in keywords(topic)}
    parts = [part[:1000] for part in sentences(body.raw)]
    parts = parts[:150] + parts[150:][-50:]

    def worth(part: str) -> float:
        facts = bool(find_amounts(part)) + bool(find_dates(part, today)) + bool(SALIENT.search(part))
        return facts + bool(named & {word[:5] for word in keywords(part)}) + min(len(part), 40) / 40

    return Untrusted(line(Untrusted(max(parts, key=worth, default=subject.raw)), _LENGTH))
