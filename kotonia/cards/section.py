"""One part of a mail, with the values that code finds in it, and the questions that the model answers about it.

Whatever the model says is looked up in the mail, so a value that is not there cannot come out.
"""

import re
import tomllib
from collections.abc import Sequence
from datetime import date, tzinfo
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kotonia.cards import prompt
from kotonia.cards.cutting import QUOTE
from kotonia.model import Message, Model
from kotonia.model.form import Form
from kotonia.store.cards import Nature, Point
from kotonia.text.amounts import with_bare_numbers
from kotonia.text.dates import FoundDate, find_dates, plain_due_date
from kotonia.text.dates.deadline import counted_from, safest, spans_joined, start_days
from kotonia.text.folding import narrow
from kotonia.text.grounding import is_borne_out
from kotonia.text.mail import Mail
from kotonia.text.sentences import is_japanese, sentence_spans, sentences
from kotonia.text.words import terms
from kotonia.trust import Untrusted, defuse, fence, line

WORDS = tomllib.loads(Path(__file__).with_name("facts.toml").read_text(encoding="utf-8"))
WHAT = 80  # characters in which a fact is named
# Words that mean nothing at the end.
_LEADING_IN = frozenset(terms("a an and as at before by for from in is my of on or that the this to until with your"))
_SURE = 3.0  # log-odds that a period counts from another day than the mail's own
_CHANGE, _PAYING, _PHISHING, _ADVERTISING = 2.0, 2.0, 5.0, 6.5  # log-odds
_SUSPECT = 2.0  # log-odds of phishing that are too few to say so, and too many to count a debt
_NO_HURRY = 7  # days
_FEW = 7  # words
_NUMBERED = re.compile(r"^\d\d?[.)] ")  # e.g. "1. ", which would pass for a whole sentence
_COUNTED_FROM = re.compile(r" (?:of|from|after) ([\w ]{1,40})")  # what follows "within 30 days"


class Day(NamedTuple):
    day: date
    words: str
    found: FoundDate


class Section:
    def __init__(self, model: Model, mail: Mail, body: Untrusted, point: Point, zone: tzinfo) -> None:
        self._model, self.mail, self.point, self.zone = model, mail, point, zone
        self._odds: dict[tuple[str, tuple[str, ...]], float] = {}
        self.today = mail.written_on(zone)
        subject, sender = narrow(line(mail.subject, 200)), line(mail.sender_name or mail.sender, 60)
        self._shown = fence(Untrusted(f"From: {sender}\nSubject: {subject}\n{narrow(body.raw)}"), "email", steady=True)
        self.text = f"{narrow(body.raw).rstrip()}\n\n{subject}"  # the subject is last, so that a quote is from the body
        self.spans = sentence_spans(self.text, casual=True)
        self.amounts = with_bare_numbers(self.text)
        self._dates = find_dates(self.text, self.today)
        ends = {each.end for each in spans_joined(self.text, self._dates)}
        self.days = [self._day(each) for each in self._dates if each.end in ends]
        self.coming = [each for each in self.days if each.day >= self.today]
        self.labelled = plain_due_date(self.text, self.today)

    def odds(self, name: str, *values: str) -> float:
        """The log-odds of Yes."""
        return self.odds_each(name, [values])[0]

    def odds_of_change(self, name: str) -> float:
        """For a question that a card which tells of a change has half answered."""
        return self.odds(name) + _CHANGE * (self.point.kind == "change")

    def lead(self, name: str, *values: str) -> float:
        """The log-odds of one word against its likeliest rival."""
        if (name, values) not in self._odds:
            own, *rivals = self._scores(name, values)
            self._odds[name, values] = own - max(rivals)
        return self._odds[name, values]

    def nature(self, *, is_stranger: bool) -> Nature:
        genuine, phishing, advertising = self._natures
        if self.mail.bulk and advertising > max(genuine + _ADVERTISING, phishing):  # a receipt, too, has some
            return "advertising"
        return "phishing" if phishing > genuine + _PHISHING and is_stranger and not self._gives_time() else "genuine"

    def is_suspect(self) -> bool:
        """Whether the model leans to phishing, and a due date hurries."""
        genuine, phishing, _ = self._natures
        return phishing > genuine + _SUSPECT and self.labelled is not None and not self._gives_time()

    def is_about_paying(self, passage: Untrusted) -> bool:
        return self.lead("paying", passage.raw) > _PAYING

    def odds_alone(self, word: str, words: str, sentence: str) -> float:
        """The log-odds that a sentence, read alone, calls its sum "paid" or "unpaid"."""
        alone = WORDS["alone"]
        form = Form.taught(alone["instruction"], alone["examples"], f'"{_quotable(sentence)}" {_quotable(words)}')
        (scores,) = self._model.score_each([form.question("Sum", [f" {each}" for each in alone["words"]])])
        at: int = alone["words"].index(word)
        return scores[at] - max(scores[:at] + scores[at + 1 :])

    def odds_each(self, name: str, values: Sequence[Sequence[str]]) -> list[float]:
        """A question is asked once."""
        keys, question = [(name, tuple(each)) for each in values], WORDS["yes_or_no"].format(WORDS["closed"][name])
        if new := {key: self._form(question, key[1]).question("Answer") for key in keys if key not in self._odds}:
            self._odds.update(zip(new, prompt.odds(self._model, list(new.values())), strict=True))
        return [self._odds[key] for key in keys]

    def says(self, name: str, *values: str, tokens: int = 14) -> str:
        question, label = WORDS["open"][name]
        (said,) = self._model.line_each([self._form(question, values).asking(label)], max_tokens=tokens)
        return said

    def named(self, name: str, value: str, otherwise: Untrusted) -> Untrusted:
        """The model's few words for a fact, if the mail bears them out. Its own Japanese changes who does what."""
        if not is_japanese(self.text):
            said = _before_the_day(_NUMBERED.sub("", self.says(name, value, tokens=16)), self.today)
            if said and is_borne_out(said, f"{self.mail.from_line.raw}\n{self.text}", self.today, new_words=2 / 3):
                return Untrusted(line(Untrusted(said[:1].upper() + said[1:]), WHAT))
        return Untrusted(line(otherwise, WHAT))

    def day_in(self, said: str, among: Sequence[Day]) -> date | None:
        """The first day that the model named, as the mail has it. The year may be the model's own idea.

        A date comes before a length of time that ends on it, since that could count from another day.
        """
        for named in (day for each in find_dates(said, self.today) for day in each.days):
            for known in sorted(among, key=lambda each: each.found.kind == "relative"):
                if any((day.month, day.day) == (named.month, named.day) for day in (known.day, *known.found.days)):
                    return self.counted(known)
        return None

    def counted(self, day: Day) -> date:
        """For "14 days from the invoice date", the model says which of the mail's dates that is."""
        past = [each for each in self.days if each.day in start_days(self.text, day.found, self._dates, self.today)]
        if not (past and (words := _COUNTED_FROM.match(self.text, day.found.end))):
            return day.day
        last = max(past, key=lambda each: each.day)  # an invoice follows the work that it lists
        start = last.day if self.odds("counts_from", last.words, words[1]) > _SURE else self.today
        return safest(counted_from(self.text, day.found, start) or day.found.days, self.today)

    def sentence_at(self, place: int) -> Untrusted:
        start, end = next((span for span in self.spans if span[1] > place), self.spans[-1])
        return self.quoted(max(start, place - QUOTE // 2) if end - start > QUOTE else start, end)

    def quoted(self, start: int, end: int) -> Untrusted:
        return Untrusted(line(Untrusted(self.text[start:end]), QUOTE))

    @cached_property
    def _natures(self) -> list[float]:
        return self._scores("nature", ())

    def _gives_time(self) -> bool:
        """The model takes many a request for a transfer for phishing. But that hurries, and a biller gives time."""
        return self.labelled is not None and (self.labelled - self.today).days >= _NO_HURRY

    def _day(self, found: FoundDate) -> Day:
        starts = start_days(self.text, found, self._dates, self.today)[-2:]
        readings = [day for start in starts for day in counted_from(self.text, found, start)] or found.days
        return Day(safest(readings, self.today), " ".join(self.text[found.start : found.end].split()), found)

    def _scores(self, name: str, values: Sequence[str]) -> list[float]:
        question, *words = WORDS["either"][name]
        form = self._form(WORDS["one_word"].format(question), values)
        return self._model.score_each([form.question("Answer", [f" {word}" for word in words])])[0]

    def _form(self, question: str, values: Sequence[str]) -> Form:
        asked = question.format(*map(_quotable, values))
        return Form((Message("system", WORDS["instruction"]), Message("user", f"{self._shown}\n{asked}")))


def _quotable(text: str) -> str:
    return defuse(text).replace('"', "'")


def _before_the_day(said: str, today: date) -> str:
    """Code adds the day. A long answer with no full stop has run out of tokens, perhaps inside a word."""
    starts = [each.start for each in find_dates(said, today)]
    end = min([at for at in starts if _LEADING_IN.intersection(said[:at].lower().split()[-1:])], default=len(said))
    words = "".join(sentences(said[:end])[:1]).strip(' ."').split()
    if end == len(said) and len(words) > _FEW and not said.endswith("."):
        words.pop()
    while words and words[-1].lower() in _LEADING_IN and (end < len(said) or not said.endswith(".")):
        words.pop()
    return " ".join(words).rstrip(",(")
