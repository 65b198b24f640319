"""From mail to verdicts. Each mail is read into a card and held against each rule; code decides.

Several mails may be decoded in one batch, but none is in another's prompt.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from kotonia.cards import facts
from kotonia.cards.reader import Part, Reader
from kotonia.cards.trim import own_words
from kotonia.checklist import Checklist, Rule
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.mail import sender
from kotonia.mail.pull import lies_in_junk
from kotonia.model import Model
from kotonia.store import cards, learned, replies
from kotonia.store.cards import Card
from kotonia.store.db import Db
from kotonia.store.feedback import corrections
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import CERTAIN, Verdict
from kotonia.text.mail import Mail
from kotonia.triage import alert_line, decide, finishing, provisional
from kotonia.triage.decide import History, Match
from kotonia.triage.feedback import Corrections
from kotonia.triage.matching import Pairing, match
from kotonia.triage.nearness import Nearness
from kotonia.triage.topics import TopicReading, names_phishing, read_topics
from kotonia.triage.weights import weights_for
from kotonia.trust import QuietToken, Untrusted


class Case(NamedTuple):
    """A mail to judge. With an `id` in the database, its card and answers are kept, and used again."""

    mail: Mail
    account: str | None = None
    id: int | None = None


def unjudged(reason: str) -> Verdict:
    """Silence would be a guess, so the owner is told."""
    return Verdict(True, CERTAIN, "unjudged", summary=Untrusted(f"Not judged; please read it yourself: {reason}"))


class Judge:
    """`db` supplies cards, feedback and known senders; and with `habits`, what the owner answers and writes to."""

    def __init__(
        self,
        model: Model,
        home: Home,
        config: Config,
        checklist: Checklist,
        *,
        db: Db | None = None,
        quiet: QuietToken | None = None,
        weights: decide.Signs | None = None,
        habits: bool = True,
    ) -> None:
        self._model, self._home, self._config, self.checklist = model, home, config, checklist
        self._db, self._quiet, self._given_weights = db, quiet or QuietToken(), weights
        self._has_habits = habits
        self._reader = Reader(model, home, config.zone)
        self._readings: dict[str, TopicReading] = {}
        self._nearness = Nearness()

    def prepare(self) -> None:
        """Load the model and its weights, and read the rules unless that is cached."""
        _ = self._weights  # a fault in weights.toml must not count against a mail
        self._read_rules(self.checklist.rules)
        self._reader.prepare()

    def by_code(self, case: Case | StoredMail) -> Verdict | None:
        """The verdict, if it takes no model."""
        mail, exact = case.mail, self.checklist.exact_for(case.mail, case.account)
        sent = replies.bounced(self._db, mail) if self._db and mail.response == "bounce" else None
        if sent and not (exact and not exact.always):
            summary, note = alert_line.for_bounce(sent, self._config.language), "a mail of yours has come back"
            return self._finish(
                Verdict(True, CERTAIN, "exact", exact.text if exact else None, summary, notes=(note,)), case
            )
        if exact:
            score = CERTAIN if exact.always else -CERTAIN
            verdict = Verdict(exact.always, score, "exact", exact.text, urgent=exact.urgent)
        elif mail.unreadable:
            verdict = unjudged(" ".join(mail.problems))
        elif all(rule.ignore for rule in self.checklist.rules) and not self.checklist.waiting:
            return Verdict(False, -CERTAIN, "exact", notes=("no exact rule matches, and there is no other rule",))
        else:
            return None
        if not verdict.alert:
            return verdict
        verdict = provisional.filled(verdict, mail, mail.written_on(self._config.zone))
        return self._finish(verdict, case)

    def judge(self, mail: Mail, account: str | None = None, *, summarize: bool = True) -> Verdict:
        return next(self.judge_each([Case(mail, account)], summarize=summarize))

    def judge_each(self, cases: Sequence[Case | StoredMail], *, summarize: bool = True) -> Iterator[Verdict]:
        """In the order of the cases. Without `summarize`, no line is translated."""
        verdicts = [self.by_code(case) for case in cases]
        left = [case for case, verdict in zip(cases, verdicts, strict=True) if not verdict]
        matched = self._matched(left, self.checklist.rules)
        for case, verdict in zip(cases, verdicts, strict=True):
            yield verdict or self._verdict(case, next(matched), summarize=summarize)

    def card(self, case: Case | StoredMail) -> Card:
        """The stored card, or else a new one, with its facts."""
        card = self._stored_card(case) or self._card(case, [each.part for each in next(self._matched([case], ()))])
        return self._with_facts(case, card)

    def completed(self, case: Case | StoredMail, verdict: Verdict) -> Verdict:
        """With what was not read because no push needed it: a quiet mail's facts, or the card of an exact rule's."""
        card = self._with_facts(case, verdict.card) if verdict.card else self.card(case)
        return finishing.with_card(verdict, case.mail, card)

    def matches(self, case: Case | StoredMail, topic: str) -> bool:
        """Whether one mail is about a topic that a task names."""
        pairings = next(self._matched([case], [Rule(text=topic, topic=topic)]))
        self._card(case, [pairing.part for pairing in pairings])
        return self._ranked(pairings)[0].score >= 0

    @cached_property
    def _feedback(self) -> Corrections:
        return Corrections(corrections(self._db) if self._db else [])

    @cached_property
    def _habits(self) -> Corrections:
        return Corrections(learned.corrections(self._db) if self._db else [])

    @cached_property
    def _weights(self) -> decide.Signs:
        return self._given_weights or weights_for(self._model.name, self._home)

    def _read_rules(self, rules: Sequence[Rule]) -> None:
        if new := [rule.topic for rule in rules if not rule.ignore and rule.topic not in self._readings]:
            self._readings |= read_topics(new, self._model, self._reader.prefix)

    def _matched(self, cases: Sequence[Case | StoredMail], rules: Sequence[Rule]) -> Iterator[list[Pairing]]:
        """Each case's parts as soon as they are matched, while the model still holds them."""
        self._read_rules(rules)
        waiting = []
        for case in cases:
            applying = [rule for rule in rules if rule.applies(case.mail, case.account)]
            parts = self._reader.parts(case.mail, self._stored_card(case))
            waiting.append([Pairing(part, applying, case.id) for part in parts])
        unmatched = {pairing.part: pairing for pairings in waiting for pairing in pairings}
        for batch in self._reader.read(list(unmatched)):
            self._match([unmatched.pop(part) for part in batch])
            while waiting and waiting[0][-1].part not in unmatched:
                yield waiting.pop(0)

    def _match(self, pairings: Sequence[Pairing]) -> None:
        match(pairings, self._readings, self._nearness, self._weights, self._model, self._db)

    def _ranked(self, pairings: Sequence[Pairing]) -> list[Match]:
        """The highest score first."""
        best = []
        for rule in pairings[0].signs:
            each = (Match(decide.score(p.signs[rule], self._weights), rule, p.signs[rule], p.part) for p in pairings)
            best.append(max(each, key=lambda match: match.score))
        return sorted(best, key=lambda match: -match.score)

    def _verdict(self, case: Case | StoredMail, pairings: list[Pairing], *, summarize: bool) -> Verdict:
        mail, parts = case.mail, [pairing.part for pairing in pairings]
        unmet = [rule for rule in self.checklist.rules if rule not in pairings[0].rules]
        notes = [f"conditions or amount not met: {rule.text}" for rule in unmet] + list(own_words(mail).notes)
        used = dict.fromkeys(note for part in parts for note in part.notes)
        notes += [f"memory used: {note}" for note in used]
        matches, card = self._ranked(pairings), self._card(case, parts)
        if any(self._needs_facts(each) for each in matches):
            card = self._with_facts(case, card)
            matches = self._ranked_again(pairings, card)
        passing = [match.rule for match in matches if match.score >= 0]
        early = _not_yet_due(passing, card, mail.written_on(self._config.zone))
        notes += [f"not yet due within {rule.due_within} days: {rule.text}" for rule in early]
        if not (matches := [match for match in matches if match.rule not in early]):
            return Verdict(False, -CERTAIN, "exact", notes=tuple(notes), card=card)

        best = matches[0]
        history = self._history(case, best.rule)
        verdict = decide.verdict(matches, history)
        borderline = decide.is_borderline(verdict, history)
        if borderline and alert_line.declines(self._model, best.part, best.rule, self._quiet):
            verdict = replace(verdict, alert=False, by="quiet token", urgent=False)

        verdict = replace(verdict, notes=(*notes, *verdict.notes), card=card)
        if verdict.alert:
            language = self._config.language if summarize else "en"
            text, quoted = alert_line.write(self._model, self._reader, best.part, language)
            card = self._with_facts(case, card)
            text, quoted = alert_line.held_to_facts(text, card, self._config.language, quoted=quoted)
            verdict = replace(verdict, summary=self._quiet.remove(text), quoted=quoted)
        elif card.unread and not mail.bulk and verdict.by == "model":
            verdict = replace(unjudged("it is too long to be read whole"), notes=verdict.notes, card=card)
        return self._finish(finishing.with_card(verdict, mail, card), case) if verdict.alert else verdict

    def _needs_facts(self, found: Match) -> bool:
        return decide.needs_facts(found.signs, self._readings[found.rule.topic].about, self._weights)

    def _ranked_again(self, pairings: Sequence[Pairing], card: Card) -> list[Match]:
        """Once the card has its facts."""
        ignored = [rule.topic for rule in pairings[0].rules if rule.ignore and not rule.exception]
        is_ignored_phishing = card.nature == "phishing" and names_phishing(ignored, self._model)
        for pairing in pairings:
            pairing.card, pairing.is_ignored_phishing = card, is_ignored_phishing
        self._match(pairings)
        return self._ranked(pairings)

    def _history(self, case: Case | StoredMail, rule: Rule) -> History:
        mail, forged = case.mail, self._sender(case).forged
        feedback = self._feedback.nudge(mail, rule.text, forged=forged)
        if feedback or forged or not (self._db and self._has_habits):
            return History(feedback)
        habit = self._habits.nudge(mail, rule.text, forged=False)
        return History(
            habit=habit if habit and habit.correction.stored.id != case.id else None,
            written_to=mail.is_from_person and learned.writes_to(self._db, mail.sender.raw),
        )

    def _card(self, case: Case | StoredMail, parts: Sequence[Part]) -> Card:
        return self._stored_card(case) or self._saved(case, self._reader.card(parts))

    def _with_facts(self, case: Case | StoredMail, card: Card) -> Card:
        if card.facts is not None:
            return card
        has_warning, is_known = bool(self._sender(case).warnings), sender.is_known(self._db, case.mail)
        card = facts.read(self._model, case.mail, card, self._config.zone, has_warning=has_warning, is_known=is_known)
        return self._saved(case, card)

    def _saved(self, case: Case | StoredMail, card: Card) -> Card:
        if self._db and case.id:
            cards.save(self._db, case.id, card)
        return card

    def _stored_card(self, case: Case | StoredMail) -> Card | None:
        return cards.get(self._db, case.id) if self._db and case.id else None

    def _finish(self, verdict: Verdict, case: Case | StoredMail) -> Verdict:
        folder = case.folder if self._db and isinstance(case, StoredMail) and lies_in_junk(self._db, case) else None
        verdict = replace(verdict, shows_codes=finishing.shows_codes(self.checklist, case.mail, case.account))
        warnings = self._sender(case).warnings
        return finishing.finished(verdict, case.mail, self._config, warnings=warnings, junk_folder=folder)

    def _sender(self, case: Case | StoredMail) -> sender.Sender:
        known = next((each for each in self._config.accounts if each.name == case.account), None)
        return sender.check(self._db, case.mail, known, case.id)


def _not_yet_due(rules: Sequence[Rule], card: Card, today: date) -> list[Rule]:
    """The rules that want the mail only when its due date is nearer. With no due date known, they want it now."""
    days = (card.due - today).days if card.due else 0
    return [rule for rule in rules if rule.due_within is not None and days > rule.due_within]
