"""The one line for the owner: the model's if the mail bears it out, else the mail's own key sentence."""

import re
from collections.abc import Iterable
from datetime import date

from kotonia.store.terms import keywords
from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_dates
from kotonia.text.mail import Mail
from kotonia.text.values import unsupported
from kotonia.triage.trim import SALIENT, sentences
from kotonia.trust import Untrusted, grounded, line

MAX_TOKENS = 60
_LENGTH = 240


def first_line(pieces: Iterable[str]) -> Untrusted:
    """Read a stream only as far as its first line, since each further token costs time."""
    text = ""
    for piece in pieces:
        text += piece
        if "\n" in text.lstrip():
            break
    return Untrusted(text.strip().partition("\n")[0])


def checked(answer: Untrusted, mail: Mail, facts: list[str], today: date) -> Untrusted | None:
    """The model's line, unless it is empty or holds an amount, date, name or contact that the mail lacks."""
    parts = sentences(answer.raw)
    if len(parts) > 1 and not re.search(r"[.!?。！？]\W?$", parts[-1]):  # cut off by the token limit
        parts.pop()
    text = line(Untrusted(" ".join(parts)), _LENGTH)
    source = f"{mail.from_line.raw}\n{mail.subject.raw}\n{mail.text.raw}"
    # Memory may lend a name ("your landlord"), never a figure.
    names = " ".join(word for fact in facts for word in re.findall(r"[^\W\d]{2,}", fact))
    lacking = unsupported(text, source, today)
    if any(word not in names.split() or find_dates(word, today) for word in lacking):
        return None
    safe = grounded(Untrusted(text), Untrusted(source))
    return safe if re.search(r"\w\w", text) and "removed)" not in safe.raw else None


def key_sentence(subject: Untrusted, body: Untrusted, topic: str, today: date) -> Untrusted:
    stems = {word[:5] for word in keywords(topic)}
    parts = [part[:1000] for part in sentences(body.raw)]
    parts = parts[:150] + parts[150:][-50:]

    def worth(part: str) -> float:
        facts = bool(find_amounts(part)) + bool(find_dates(part, today)) + bool(SALIENT.search(part))
        return facts + bool(stems & {word[:5] for word in keywords(part)}) + min(len(part), 40) / 40

    return Untrusted(line(Untrusted(max(parts, key=worth, default=subject.raw)), _LENGTH))
