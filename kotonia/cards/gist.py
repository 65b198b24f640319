"""Whether a mail bears out the line that the model wrote of it."""

from collections.abc import Sequence
from datetime import date

from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_dates
from kotonia.text.grounding import is_borne_out
from kotonia.text.mail import Mail
from kotonia.text.words import key_stems, stems, terms
from kotonia.trust import Untrusted, line

LENGTH = 240
_SEARCHED = 60_000  # characters: twice what a card is read from, since link tails and history are set aside


def checked(answer: Untrusted, mail: Mail, notes: Sequence[str], today: date) -> Untrusted | None:
    """The model's line, unless it strays from the mail or only repeats the owner's notes."""
    text, noted = line(answer, LENGTH), " ".join(notes)
    source = f"{mail.from_line.raw}\n{mail.subject.raw}\n{mail.text.raw[:_SEARCHED]}"
    # Memory may lend a name, never a figure.
    words = (word for word in terms(noted) if word.isalpha() and not word.islower())
    names = " ".join(word for word in words if not (find_dates(word, today) or find_amounts(word)))
    if key_stems(text) <= stems(noted) or not is_borne_out(text, source, today, new_words=2 / 3, known=names):
        return None
    return Untrusted(text[:1].upper() + text[1:])
