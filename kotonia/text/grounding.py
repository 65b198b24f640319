"""Whether a source bears out what the model wrote of it."""

import re
from datetime import date

from kotonia.text.links import unknown_contacts
from kotonia.text.sentences import is_japanese
from kotonia.text.values import unsupported
from kotonia.text.words import key_stems, stems

_NEGATION = re.compile(r"\b(no|not|never|cannot|unable)\b|n['’]t\b|ません|ない", re.IGNORECASE)  # e.g. can't


def is_borne_out(claim: str, source: str, today: date, *, new_words: float = 1, known: str = "") -> bool:
    """Whether the source has the claim's sums, dates, numbers, names, links and phone numbers, and enough of its words.

    `new_words` is the share of its keywords that may be the model's own. A translation's cannot be compared.
    `known` may lend a value or a word, such as a name from the owner's notes, but never a link or a phone number.
    """
    both = f"{source}\n{known}"
    if unknown_contacts(claim, source) or unsupported(claim, both, today):
        return False
    if new_words >= 1 or is_japanese(claim) != is_japanese(source):
        return True
    own = key_stems(claim)
    return len(own - stems(both)) <= new_words * len(own)


def denies(text: str) -> bool:
    """Whether it has a "not". No comparison of values sees one that was added or lost."""
    return bool(_NEGATION.search(text))
