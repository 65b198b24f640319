"""Lines that would mend the disagreements. Each is read as a run would read it, and tried on the mail."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kotonia.agenda.meaning import open_meaning
from kotonia.checklist import Checklist, Rule, load
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.home.files import read_text
from kotonia.home.markdown import with_item
from kotonia.model import Model
from kotonia.progress import Show
from kotonia.review import kinds
from kotonia.review.rejudge import rejudge
from kotonia.review.scorecard import Past, Scorecard, ids
from kotonia.store.db import Db
from kotonia.store.search import Query
from kotonia.triage.judge import Judge

MOST = 3  # lines for the misses, and as many for the noise
MISSES, OTHERS = 24, 12  # the newest misses and the likest other mails, on which a topic is tried
_MENDS = 2  # the fewest misses for which a line is suggested
_ADDRESS = re.compile(r"[a-z0-9._+-]+@[a-z0-9.-]+")  # e.g. ann@bank.example, and no pattern


@dataclass(frozen=True)
class Suggestion:
    line: str
    changes: list[Past]
    tried_on: int | None = None  # so many other mails, if not on all

    @property
    def mends(self) -> list[Past]:
        return [each for each in self.changes if each.has_sign]


@dataclass(frozen=True)
class Suggester:
    db: Db
    home: Home
    config: Config
    model: Model
    scorecard: Scorecard
    show: Show

    def suggestions(self) -> list[Suggestion]:
        """Each mends what those before it do not, and brings no more needless alerts than it mends."""
        candidates, chosen, mended = [*self._by_topic(), *self._by_sender()], list[Suggestion](), set[int]()

        def gain(each: Suggestion) -> tuple[bool, int]:
            new, needless = len(set(ids(each.mends)) - mended), len(each.changes) - len(each.mends)
            return new >= max(_MENDS, needless), new - needless

        while len(chosen) < MOST and candidates and gain(best := max(candidates, key=gain))[0]:
            chosen.append(best)
            mended.update(ids(best.mends))
        return chosen + list(self._against_noise())[:MOST]

    def _by_topic(self) -> Iterator[Suggestion]:
        misses = [each for each in self.scorecard.misses if each.verdict.card][-MISSES:]
        if not (lines := kinds.lines_for(misses, self.model)):
            return
        checklist = self._with(lines, self.model)
        if not (lines := [each for each in lines if _is_plain_rule(checklist, each)]):
            return
        others = self._likest(lines)
        judge = Judge(self.model, self.home, self.config, checklist, db=self.db, habits=False)
        tried = rejudge(judge, [each.stored for each in misses + others], "Trying new lines", self.show)
        scores = {stored.id: dict(verdict.scores) for stored, verdict in tried if verdict.alert}
        for text in lines:
            changes = [each for each in misses + others if scores.get(each.stored.id, {}).get(text, -1) >= 0]
            yield Suggestion(text, changes, len(others))

    def _likest(self, lines: Sequence[str]) -> list[Past]:
        """The quiet mail on which the lines are likeliest to alert for nothing. Without the embedder, the newest."""
        quiet = {e.stored.id: e for e in self.scorecard.mails if e.verdict.card and not (e.verdict.alert or e.has_sign)}
        if not (meaning := open_meaning(self.db)):
            return list(quiet.values())[-OTHERS:]
        meaning.index()
        return [quiet[each] for each in meaning.nearest(" ".join(lines), OTHERS, Query(among=list(quiet)), least=0)]

    def _by_sender(self) -> Iterator[Suggestion]:
        for address, theirs in self.scorecard.by_sender.items():
            if sum(each.has_sign and not each.verdict.alert for each in theirs) >= _MENDS:
                yield from self._exact("Always", address)

    def _against_noise(self) -> Iterator[Suggestion]:
        """A bill can matter unopened, and so can what is urgent."""
        for alerts in self.scorecard.noise:
            verdicts = [each.verdict for each in alerts]
            if not any(each.urgent or (each.card and each.card.of("owed")) for each in verdicts):
                yield from self._exact("Never", alerts[0].stored.mail.sender.raw)

    def _exact(self, lead: str, address: str) -> Iterator[Suggestion]:
        if not _ADDRESS.fullmatch(address):
            return
        checklist, changes = self._with([text := f"{lead} tell me about mail from:{address}"]), []
        for each in self.scorecard.mails:
            exact = checklist.exact_for(each.stored.mail, each.stored.account)
            if exact and exact.text == text and exact.always != each.verdict.alert:
                changes.append(each)
        if changes:
            yield Suggestion(text, changes)

    def _with(self, lines: Sequence[str], model: Model | None = None) -> Checklist:
        text = read_text(self.home.checklist)
        for each in lines:
            text = with_item(text, each)
        return load.read(text, self.home, self.config, self.db, model)


def _is_plain_rule(checklist: Checklist, text: str) -> bool:
    """A mail must not talk the model into a line that silences, wakes or schedules."""
    entries = [each for each in checklist.entries if each.text == text]
    return len(entries) == 1 and isinstance(rule := entries[0], Rule) and not (rule.ignore or rule.urgent)
