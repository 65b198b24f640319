"""How the owner's corrections move the score of similar mail."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kotonia.store.feedback import Correction
from kotonia.store.terms import keywords, stems
from kotonia.text.mail import Mail

ALIKE = 0.3  # the least likeness that counts
SAME_SENDER = 0.25  # likeness from the address alone
SAME_RULE = 0.1  # and from being near the same rule
DECISIVE = 0.45  # likeness from which a correction overrules the model
_SAMPLE = 1500  # characters of a mail that are compared


@dataclass(frozen=True)
class Nudge:
    correction: Correction
    likeness: float

    def applied(self, score: float) -> float:
        """A near twin is decided outright. Mail that is less alike moves by up to two points."""
        sign = 1 if self.correction.wanted else -1
        if self.likeness >= DECISIVE:
            return sign * max(sign * score, 1.0)
        return score + sign * 2 * self.likeness / DECISIVE


class Taste:
    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._corrections = corrections
        self._terms = _terms([correction.stored.mail for correction in corrections])
        self._spread = Counter(term for terms in self._terms for term in terms)

    def nudge(self, mail: Mail, rule: str | None, *, forged: bool) -> Nudge | None:
        """From the correction most like this mail; of equals, the latest."""
        if not self._corrections:
            return None
        (terms,), nudges = _terms([mail]), []
        for correction, others in zip(self._corrections, self._terms, strict=True):
            same_sender = bool(mail.sender) and mail.sender == correction.stored.mail.sender and not forged
            likeness = self._cosine(terms, others) + SAME_SENDER * same_sender
            if correction.rule == rule:
                likeness += SAME_RULE
            elif not correction.wanted:
                continue  # calling a bank's offers noise must not silence its fraud alert
            nudges.append(Nudge(correction, likeness))
        best = max(reversed(nudges), key=lambda nudge: nudge.likeness, default=None)
        return best if best and best.likeness >= ALIKE else None

    def _cosine(self, one: set[str], other: set[str]) -> float:
        def weight(terms: set[str]) -> float:
            return sum(math.log(20 + len(self._terms)) - math.log(1 + self._spread[term]) for term in terms)

        return weight(one & other) / (math.sqrt(weight(one) * weight(other)) or 1)


def _terms(mails: Sequence[Mail]) -> list[set[str]]:
    texts = (f"{mail.subject.raw}\n{mail.text.raw}"[:_SAMPLE] for mail in mails)
    return stems([" ".join(word for word in keywords(text) if word.isalpha()) for text in texts])
