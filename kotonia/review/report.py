"""The scorecard in words: one screen for `kotonia review`, and a few lines for a task."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from kotonia.agenda.lines import Lines
from kotonia.checklist import Checklist
from kotonia.review.scorecard import LEAST_MAILS, LEAST_SIGNS, Past, Scorecard, count_range, score, share_range
from kotonia.review.suggest import Suggestion
from kotonia.review.wording import say
from kotonia.store import verdicts
from kotonia.trust import Untrusted, line

LISTED = 6  # under one heading
_IDS = 12


def since(lines: Lines, start: datetime) -> list[str]:
    """Of the verdicts that were really given since then. Nothing, if there was no mail."""
    db = lines.items.db
    scorecard = score(db, (each for each in verdicts.judged(db, start) if each[1].would_alert is None))
    if not scorecard.mails:
        return []
    report = Report(lines, scorecard)
    heading = report.say("week", len(scorecard.mails), len(scorecard.alerts), len(scorecard.misses))
    return (lines.section(heading, scorecard.misses[::-1], report.miss, LISTED) or [heading]) + report.noise()


@dataclass(frozen=True)
class Report:
    lines: Lines
    scorecard: Scorecard

    def screen(self, checklist: Checklist, suggestions: Sequence[Suggestion]) -> list[str]:
        is_enough = len(self.scorecard.mails) >= LEAST_MAILS
        nothing = self.say("no_noise" if self.scorecard.opens_mail else "rarely_opened")
        parts = [
            self._alerts(is_enough=is_enough),
            self._misses(),
            self.noise() or ([nothing] if is_enough else []),
            self._unmatched(checklist) if is_enough else [],
            self.lines.section(self.say("suggested"), suggestions, self.suggestion),
        ]
        return ["\n".join(part) for part in parts if part]

    def say(self, form: str, *values: object) -> str:
        return say(form, *values).to(self.lines.language)

    def miss(self, miss: Past) -> str:
        return f"{self.lines.mail(miss.stored)} {self.say(miss.deed)}"

    def noise(self) -> list[str]:
        return self.lines.section(self.say("noise"), self.scorecard.noise, self.noisy, LISTED)

    def noisy(self, alerts: Sequence[Past]) -> str:
        return self.say("alerts_like", len(alerts), self.lines.mail(alerts[-1].stored))

    def suggestion(self, suggestion: Suggestion) -> str:
        mends, others = suggestion.mends, [each for each in suggestion.changes if not each.has_sign]
        effects = [self.say("would_alert", len(mends), _ids(mends))] if mends else []
        if others:
            effects.append(self.say("and_others" if mends else "would_silence", len(others), _ids(others)))
        if suggestion.tried_on is not None:
            effects.append(self.say("tried_on", suggestion.tried_on))
        return "\n    ".join([f"- {suggestion.line}", *effects])

    def _alerts(self, *, is_enough: bool) -> list[str]:
        """The days count from the first mail: the mailbox may not go back as far as was asked."""
        mails, count = self.scorecard.mails, len(self.scorecard.alerts)
        days = max((self.lines.items.now - mails[0].stored.arrived).days + 1, 1) if mails else 0
        text = [self.say("overview", len(mails), days, count)]
        if is_enough:
            text.append(self.say("a_day", *(f"{each / days:.1f}" for each in (count, *count_range(count)))))
        else:
            text.append(self.say("too_little", LEAST_MAILS))
        other = self.say("by_feedback")
        by_line = [f"{n:5}  {line(Untrusted(rule or other), 110)}" for rule, n in self.scorecard.by_line]
        return [" ".join(text), *by_line]

    def _misses(self) -> list[str]:
        misses, signs = self.scorecard.misses, len(self.scorecard.signs)
        if not signs:
            return [self.say("no_signs")] if self.scorecard.mails else []
        share = self.say("share", *(f"{each:.0%}" for each in share_range(len(misses), signs)))
        heading = f"{self.say('misses', len(misses), signs)} {share if signs >= LEAST_SIGNS else self.say('few_signs')}"
        return [
            *(self.lines.section(heading, misses[::-1], self.miss, 2 * LISTED) or [heading]),
            self.say("only_a_sign"),
        ]

    def _unmatched(self, checklist: Checklist) -> list[str]:
        """A line that passed has matched, also where another scored higher."""
        matched = {each.verdict.rule for each in self.scorecard.mails}
        matched |= {rule for each in self.scorecard.alerts for rule, points in each.verdict.scores if points >= 0}
        entries = [*(each for each in checklist.rules if not each.ignore), *checklist.exact]
        idle = list(dict.fromkeys(each.text for each in entries if each.text not in matched))
        return self.lines.section(
            self.say("never_matched"), idle, lambda text: f"- {line(Untrusted(text), 110)}", LISTED
        )


def _ids(mails: Sequence[Past]) -> str:
    return " ".join(f"[{each.stored.id}]" for each in mails[-_IDS:]) + (" …" if len(mails) > _IDS else "")
