"""How the owner's corrections move the score of similar mail."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kotonia.store.feedback import Correction
from kotonia.text.authentication import failed, passed
from kotonia.text.mail import Mail
from kotonia.text.words import keywords, stems

# Likeness is the share of words in common, plus these. Words alone say little unless many are shared.
SAME_SENDER = 0.4
SAME_RULE = 0.1
ALIKE = 0.4  # the least likeness that counts
DECISIVE = 0.43  # likeness from which a correction overrules the model
TWIN = 0.2  # with so many words in common, two mails are of one kind whatever rule they came nearest to
# e.g. declined
_TROUBLE = re.compile(
    r"\b(fail|declin|overdue|unpaid|returned|suspend|locked|fraud|final|cancel|could ?n.t|unable)|失敗|未払|停止|不正"
)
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


class Corrections:
    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._corrections = corrections
        self._terms = [_terms(correction.stored.mail) for correction in corrections]
        self._spread = Counter(term for terms in self._terms for term in terms)

    def nudge(self, mail: Mail, rule: str | None, *, forged: bool) -> Nudge | None:
        """From the correction most like this mail; of equals, the latest."""
        if not self._corrections:
            return None
        terms, nudges = _terms(mail), []
        for correction, others in zip(self._corrections, self._terms, strict=True):
            if not correction.wanted and _proof(correction.stored.mail) < _proof(mail):  # it may have been an imitation
                continue
            same_sender = bool(mail.sender) and mail.sender == correction.stored.mail.sender and not forged
            words, same_rule = self._cosine(terms, others), correction.rule == rule
            # Calling a bank's offers noise must not silence its fraud alert, nor a routine bill a failed payment.
            other_kind = not (same_rule or words >= TWIN) or _troubles(mail) - _troubles(correction.stored.mail)
            if correction.wanted or not other_kind:
                nudges.append(Nudge(correction, words + SAME_SENDER * same_sender + SAME_RULE * same_rule))
        best = max(reversed(nudges), key=lambda nudge: nudge.likeness, default=None)
        return best if best and best.likeness >= ALIKE else None

    def _cosine(self, one: set[str], other: set[str]) -> float:
        def weight(terms: set[str]) -> float:
            return sum(math.log(20 + len(self._terms)) - math.log(1 + self._spread[term]) for term in terms)

        return weight(one & other) / (math.sqrt(weight(one) * weight(other)) or 1)


def _proof(mail: Mail) -> int:
    header = mail.authentication.raw
    return -1 if failed(header) or mail.false_link else int(passed(header, mail.sender.raw))


def _terms(mail: Mail) -> set[str]:
    return stems(" ".join(word for word in keywords(_sample(mail)) if word.isalpha()))


def _troubles(mail: Mail) -> set[str]:
    return {match[0] for match in _TROUBLE.finditer(_sample(mail))}


def _sample(mail: Mail) -> str:
    return f"{mail.subject.raw}\n{mail.text.raw[:_SAMPLE]}".lower()
