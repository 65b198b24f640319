"""One mail, alone, to one verdict. The model gives scores and one line; code decides."""

import logging
from dataclasses import replace
from datetime import date
from functools import cached_property

from kotonia.errors import ModelError
from kotonia.home import Home
from kotonia.home.checklist import Checklist, Rule
from kotonia.home.config import Config
from kotonia.model import Message, Model
from kotonia.model.download import language_warning
from kotonia.store.db import Db
from kotonia.store.feedback import corrections
from kotonia.store.verdicts import Verdict
from kotonia.text.dates import due_date
from kotonia.text.mail import Mail
from kotonia.triage import prompt, sender, summary
from kotonia.triage.answers import Sitting
from kotonia.triage.feedback import Taste
from kotonia.triage.reading import Reading, asks_owner, is_japanese, read
from kotonia.triage.scoring import Scorer
from kotonia.triage.trim import own_words
from kotonia.trust import QuietToken, Untrusted

log = logging.getLogger(__name__)

BORDERLINE = 0.3  # a match that scores less than this is offered the quiet token
CERTAIN = 100.0  # the score of a verdict that code gives alone


def unjudged(reason: str) -> Verdict:
    """Silence would be a guess, so the owner is told."""
    return Verdict(True, CERTAIN, "unjudged", summary=Untrusted(f"Not judged; please read it yourself: {reason}"))


class Judge:
    """`db` supplies feedback and known senders. `keep` caches raw scores, for `kotonia eval`."""

    def __init__(
        self,
        model: Model,
        home: Home,
        config: Config,
        checklist: Checklist,
        *,
        db: Db | None = None,
        quiet: QuietToken | None = None,
        keep: bool = False,
    ) -> None:
        self._model, self._home, self._config, self._checklist = model, home, config, checklist
        self._db, self._quiet, self._keep = db, quiet or QuietToken(), keep
        self._scorers: dict[tuple[Rule, ...], Scorer] = {}
        self._warned = False

    def prepare(self) -> None:
        """Load the model and calibrate it for the checklist, unless that is cached."""
        self._scorer(self._checklist.rules)

    def by_code(self, mail: Mail, account: str | None = None) -> Verdict | None:
        """The verdict, if it takes no model."""
        if exact := self._checklist.exact_for(mail, account):
            score = CERTAIN if exact.always else -CERTAIN
            return self._finish(Verdict(exact.always, score, "exact", exact.text, urgent=exact.urgent), mail, account)
        if mail.unreadable:
            return self._finish(unjudged(" ".join(mail.problems)), mail, account)
        if not any(not rule.ignore for rule in self._checklist.rules):
            return Verdict(False, -CERTAIN, "exact", notes=("no exact rule matches, and there is no other rule",))
        return None

    def judge(self, mail: Mail, account: str | None = None, *, summarize: bool = True) -> Verdict:
        if verdict := self.by_code(mail, account):
            return verdict
        scorer = self._scorer(self._checklist.rules)
        reading, sitting = self._show(mail, scorer)
        scores, notes = scorer.score(sitting, mail, account, asks=asks_owner(mail, reading.body.own))
        notes += [*reading.body.notes, *(f"memory used: {fact}" for fact in reading.facts)]
        if not scores:
            return Verdict(False, -CERTAIN, "exact", notes=tuple(notes))
        rule, score = scores[0]
        verdict = Verdict(score >= 0, score, scores=tuple((each.text, value) for each, value in scores))
        if nudge := self._taste.nudge(mail, rule.text, forged=self._sender(mail, account).forged):
            moved = nudge.applied(score)
            notes.append(f"your feedback on mail {nudge.correction.stored.id} moved the score to {moved:+.2f}")
            by = verdict.by if (moved >= 0) == verdict.alert else "feedback"
            verdict = replace(verdict, alert=moved >= 0, score=moved, by=by)
        verdict = replace(verdict, notes=tuple(notes))
        if not verdict.alert:
            return verdict
        if verdict.by == "model":
            urgent = any(each.urgent for each, value in scores if value >= 0)
            verdict = replace(verdict, rule=rule.text, urgent=urgent)
        borderline = verdict.score < BORDERLINE and not nudge
        if borderline or summarize:
            answer = self._one_line(sitting, rule, borderline=borderline)
            if borderline and self._quiet.silences(answer):
                return replace(verdict, alert=False, by="quiet token", urgent=False)
            line = summary.checked(self._quiet.remove(answer), mail, reading.facts, self._day(mail))
            verdict = replace(verdict, summary=summary.with_amount(line, reading.body.own) if line else Untrusted())
        return self._finish(verdict, mail, account)

    def matches(self, mail: Mail, topic: str) -> bool:
        """Whether one mail is about a topic that a task names."""
        scorer = self._scorer((Rule(text=topic, about=topic),))
        reading, sitting = self._show(mail, scorer)
        scores, _ = scorer.score(sitting, mail, None, asks=asks_owner(mail, reading.body.own))
        return scores[0][1] >= 0

    @cached_property
    def _taste(self) -> Taste:
        return Taste(corrections(self._db) if self._db else [])

    def _scorer(self, rules: tuple[Rule, ...]) -> Scorer:
        if rules not in self._scorers:
            self._scorers[rules] = Scorer(self._model, rules)
        return self._scorers[rules]

    def _show(self, mail: Mail, scorer: Scorer) -> tuple[Reading, Sitting]:
        if not self._warned and (warning := language_warning(self._model.name, is_japanese(mail))):
            log.warning(warning)
            self._warned = True
        reading = read(mail, self._home, [rule.about for rule in scorer.rules], self._model.count, scorer.budget)
        return reading, Sitting(self._model, scorer.prefix, reading.email, reading.facts, self._keep)

    def _one_line(self, sitting: Sitting, rule: Rule, *, borderline: bool) -> Untrusted:
        language = self._config.language
        if language_warning(self._model.name, language == "ja"):
            language = "en"
        try:
            if borderline:  # read whole, because only the whole answer can be the token
                ask = prompt.second_look(rule.about, self._quiet.value, language)
                return Untrusted(
                    "".join(self._model.generate([*sitting.messages, *ask], max_tokens=summary.MAX_TOKENS))
                )
            start = Message("assistant", prompt.SUMMARY[language])
            return summary.first_sentence(
                self._model.generate([*sitting.messages, start], max_tokens=summary.MAX_TOKENS)
            )
        except ModelError:  # the match stands, with a quote for its line
            return Untrusted()

    def _finish(self, verdict: Verdict, mail: Mail, account: str | None) -> Verdict:
        """What code adds to an alert: a quote if there is no line, the due date, and the sender's standing."""
        if not verdict.alert:
            return verdict
        own, day, standing = own_words(mail), self._day(mail), self._sender(mail, account)
        if not verdict.summary:
            quote = summary.key_sentence(mail.subject, own, verdict.rule or "", day)
            verdict = replace(verdict, summary=quote, quoted=True)
        unread = () if mail.unreadable else tuple(Untrusted(f"Not read: {problem}") for problem in mail.problems)
        return replace(
            verdict,
            due=due_date(f"{mail.subject.raw}\n{own.raw}", day),
            asks_reply=asks_owner(mail, own),
            urgent=verdict.urgent and not standing.forged,
            forged=standing.forged,
            warnings=standing.warnings + unread,
        )

    def _sender(self, mail: Mail, account: str | None) -> sender.Sender:
        known = next((each for each in self._config.accounts if each.name == account), None)
        return sender.check(self._db, mail, known)

    def _day(self, mail: Mail) -> date:
        """The day from which a mail's "tomorrow" counts: that on which it was written, in the owner's zone."""
        return mail.date.astimezone(self._config.zone).date()
