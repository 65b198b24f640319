"""Whether a mail bears out the line that the model wrote of it."""

import re
from collections.abc import Sequence
from datetime import date

from kotonia.store.terms import CJK_RUN, keywords, stems
from kotonia.text.dates import find_dates
from kotonia.text.mail import Mail
from kotonia.text.values import unsupported
from kotonia.trust import Untrusted, grounded, line

LENGTH = 240
_SEARCHED = 60_000  # characters: twice what a card is read from, since link tails and history are set aside


def checked(answer: Untrusted, mail: Mail, notes: Sequence[str], today: date) -> Untrusted | None:
    """The model's line, unless it strays from the mail or holds an amount, date, name or contact that it lacks."""
    text = line(answer, LENGTH)
    source = f"{mail.from_line.raw}\n{mail.subject.raw}\n{mail.text.raw[:_SEARCHED]}"
    # Memory may lend a name, never a figure.
    noted = " ".join(notes)
    for word in unsupported(text, source, today):
        if not (re.fullmatch(r"[^\W\d]{2,}", word) and word in noted) or find_dates(word, today):
            return None
    safe = grounded(Untrusted(text), Untrusted(source)).raw
    if "removed)" in safe or _strays(text, source, noted):
        return None
    return Untrusted(safe[:1].upper() + safe[1:])


def _strays(text: str, source: str, notes: str) -> bool:
    """It only repeats the owner's notes, or few of its words are the mail's. A translation cannot be compared."""
    own, known, noted = stems([" ".join(keywords(text)), source, notes])
    translated = bool(CJK_RUN.search(text)) != bool(CJK_RUN.search(source))
    return own <= noted or (not translated and len(own & known) < len(own) / 3)
