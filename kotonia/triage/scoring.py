"""Joining the model's answers and the header facts into one score for each rule. Zero is the threshold.

The weights were fitted on the tuning mail (`kotonia eval --tuning`). Each part is capped, so that a match needs all
of them: mail that is only urgent, or only near the topic, stays quiet.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kotonia.home.checklist import Rule
from kotonia.model import Model
from kotonia.text.mail import Mail
from kotonia.triage import prompt
from kotonia.triage.answers import Sitting
from kotonia.triage.calibration import Calibrated
from kotonia.triage.trim import BUDGET
from kotonia.trust import Untrusted

BASE = -2.6
YES, YES_CAP = 0.8, 2.5  # for "Is it about …?"
NAMED, NAMED_CAP = 0.5, 6.5  # for the rule's words as the category
ATTENTION, ENOUGH = 3.0, 1.0  # against mail that needs less attention than this
IGNORED = 0.4  # against an Ignore line's words as the category
ADVERTISING, HINT = 0.35, 0.5  # against advertising as the category, beyond a hint of it
ASKS = 1.2  # for a person's question or request, if the rule is about those
SHORT_READ = 130  # tokens of body for a model that is not sure: in a longer text it loses the point
LIKELY, REACH = 2, 1.2  # a rule gets its own question if it is among the likeliest, and this near to winning

# What a rule's wording says about the mail that it wants. The model's own view of the rule is added to these.
_ASKING = re.compile(r"\b(ask|question|request|repl[yi]|respon|answer|waiting|[ei]nquir)|質問|依頼|返[信事]|問い?合")
_TROUBLE = re.compile(
    r"\b(fail|problem|outage|error|late\b|delay|cancel|chang|(over)?due|deadline|expir|need|have to|must|alert|complain"
    r"|unpaid|bills?\b|invoice|wrong|urgent)"
)
_SELLING = re.compile(r"\b(promo|sales?\b|discount|deals?\b|coupon|newsletter|marketing|special offer)|セール|割引")


@dataclass(frozen=True)
class Expected:
    """The kind of mail that a rule wants."""

    pressing: float  # 1 for failures and requests; 0 for news, which may be wanted and yet need no attention
    advertising: bool


class Scorer:
    def __init__(self, model: Model, rules: Sequence[Rule]) -> None:
        self.rules = rules
        wanted, ignored = ([rule.about for rule in rules if rule.ignore == ignore] for ignore in (False, True))
        self._answers = Calibrated(model, wanted, ignored)
        self.prefix = self._answers.prefix
        self.budget = BUDGET if all(map(self._answers.is_sure, wanted)) else SHORT_READ
        self._expected = {topic: self._expect(model, topic) for topic in wanted}

    def score(
        self, sitting: Sitting, mail: Mail, account: str | None, *, asks: bool
    ) -> tuple[list[tuple[Rule, float]], list[str]]:
        """The rules that apply with their scores, highest first, and notes for `kotonia why`."""
        applying = [rule for rule in self.rules if rule.applies(mail, account)]
        notes = [f"conditions or amount not met: {rule.text}" for rule in self.rules if rule not in applying]
        wanted = [rule for rule in applying if not rule.ignore]
        if not wanted:
            return [], notes
        ignored = {rule: self._answers.share(sitting, rule.about) for rule in applying if rule.ignore}
        against = IGNORED * max([0.0, *ignored.values()])
        if against:
            notes.append(f"{-against:+.2f} on every rule from: {max(ignored, key=ignored.__getitem__).text}")
        scores = {rule: BASE + self._cheap_part(sitting, rule.about, asks=asks) - against for rule in wanted}
        best = 0.0
        for rank, rule in enumerate(sorted(wanted, key=lambda rule: -self._answers.named(sitting, rule.about))):
            reach = YES * YES_CAP if self._answers.is_sure(rule.about) else REACH
            contends = scores[rule] + reach >= (0 if rule.urgent else best)
            if (rank < LIKELY and contends) or not _nameable(rule.about):
                scores[rule] += YES * min(YES_CAP, self._answers.yes(sitting, prompt.about(rule.about)))
                best = max(best, scores[rule])
            else:  # a rule that was not asked about cannot alert
                scores[rule] = min(scores[rule], -0.01)
        return sorted(scores.items(), key=lambda pair: -pair[1]), notes

    def _cheap_part(self, sitting: Sitting, topic: str, *, asks: bool) -> float:
        """From the two short questions that all rules share."""
        answers, expected = self._answers, self._expected[topic]
        score = NAMED * (min(NAMED_CAP, answers.named(sitting, topic)) if _nameable(topic) else NAMED_CAP * 0.7)
        if expected.pressing:
            score -= expected.pressing * ATTENTION * max(0, ENOUGH - answers.yes(sitting, prompt.ATTENTION))
        if not expected.advertising:
            score -= ADVERTISING * max(0, answers.named(sitting, prompt.ADVERTISING) - HINT)
        return score + ASKS * (asks and bool(_ASKING.search(topic.lower())))

    def _expect(self, model: Model, topic: str) -> Expected:
        sitting, words = Sitting(model, self.prefix, Untrusted(f"Subject: {topic}"), keep=True), topic.lower()
        if self._answers.is_sure(topic):  # such a model tells a near miss from a match by itself
            pressing = 0.0
        elif _TROUBLE.search(words) or _ASKING.search(words):
            pressing = 1.0
        else:
            pressing = max(0, min(1, (self._answers.yes(sitting, prompt.ATTENTION) - ENOUGH) / 1.5))
        selling = bool(_SELLING.search(words)) or self._answers.named(sitting, prompt.ADVERTISING) > HINT
        return Expected(pressing, selling)


def _nameable(topic: str) -> bool:
    """The category is read from its first token, which says little of a Japanese word."""
    return all(char < "\u0530" or not char.isalpha() for char in topic)
