"""Reading mail into cards. The model points at the sentence that matters, and only then sums it up.

A small model that is asked for a summary outright describes the whole mail, and loses an ask that is buried in it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import get_args

from kotonia.cards import cutting, gist, prompt
from kotonia.cards.trim import own_words
from kotonia.home import Home, memory
from kotonia.model import Message, Model
from kotonia.store.cards import Card, Kind, Point
from kotonia.text.dates import due_date
from kotonia.text.mail import Mail
from kotonia.text.sentences import sentence_spans
from kotonia.trust import Untrusted, line

PART_BYTES, MOST_PARTS = 3000, 10  # a part is about 500 words of English, or 1,000 characters of Japanese
TOGETHER_TOKENS = 3000  # of the parts that are decoded in one batch
NOTES, NOTES_FOR_A_MAIL = 300, 80  # tokens from the memory files: in the prefix, and beside one mail

KINDS: tuple[Kind, ...] = get_args(Kind)
_POINTER, GIST_TOKENS = 10, 60  # tokens that the model may write for a quote's start, and for a gist


@dataclass(eq=False)
class Part:
    """A mail, or a stretch of a long one, as it is being read."""

    mail: Mail
    body: Untrusted
    notes: list[str]
    blank: prompt.MailForm
    point: Point | None = None

    @property
    def form(self) -> prompt.MailForm:
        """The conversation up to the end of the card, where any further question goes."""
        assert self.point
        lines = {"Quote": self.point.quote.raw, "In short": self.point.gist.raw, "Kind": self.point.kind}
        return self.blank.written(lines | {"Action needed": "Yes" if self.point.action > 0 else "No"})


class Reader:
    def __init__(self, model: Model, home: Home, zone: tzinfo) -> None:
        self._model, self._home, self._zone = model, home, zone

    @cached_property
    def notes(self) -> list[str]:
        """What the model knows of the owner with every mail."""
        return memory.relevant(self._home, "", min(NOTES, self._model.context // 16), self._model.count)

    @cached_property
    def prefix(self) -> list[Message]:
        return prompt.prefix(self.notes)

    def prepare(self) -> None:
        self._model.prepare(self.prefix)

    def parts(self, mail: Mail, card: Card | None) -> list[Part]:
        """With a stored card, they need not be read again."""
        bodies, _ = split(mail)
        parts = []
        for number, body in enumerate(bodies):
            about = f"{mail.from_line.raw}\n{mail.subject.raw}\n{body.raw}"
            bearing = memory.relevant(self._home, about, NOTES_FOR_A_MAIL, self._model.count)
            notes = [note for note in bearing if note not in self.notes]
            point = card.points[number] if card and len(card.points) == len(bodies) else None
            parts.append(Part(mail, body, notes, prompt.form(self.prefix, mail, body, notes), point))
        return parts

    def read(self, parts: Sequence[Part]) -> Iterator[list[Part]]:
        """Batches of parts that have been read. While a batch is the latest, questions about it are cheap."""
        batch: list[Part] = []
        size = 0
        for part in parts:
            cost = self._model.count(part.blank.turns[-1].content)
            if batch and (len(batch) == self._model.together or size + cost > TOGETHER_TOKENS):
                yield self._read_batch(batch)
                batch, size = [], 0
            batch.append(part)
            size += cost
        if batch:
            yield self._read_batch(batch)

    def card(self, parts: Sequence[Part]) -> Card:
        """The most pressing part leads. The facts are read later."""
        first = max(parts, key=lambda part: part.point.action if part.point else 0)
        assert first.point
        return Card(
            points=tuple(part.point for part in parts if part.point),
            gist=self.borne_out(first.point.gist, first) or first.point.quote,
            kind=first.point.kind,
            asks=first.point.action > 0,
            unread=split(first.mail)[1],
        )

    def borne_out(self, said: Untrusted, part: Part) -> Untrusted | None:
        return gist.checked(said, part.mail, [*self.notes, *part.notes], part.mail.written_on(self._zone))

    def _read_batch(self, batch: list[Part]) -> list[Part]:
        self.prepare()
        new = [part for part in batch if not part.point]
        starts = self._model.line_each([part.blank.asking("Quote") for part in new], max_tokens=_POINTER)
        quotes = [cutting.passage(part.body or part.mail.subject, at) for part, at in zip(new, starts, strict=True)]
        for part, point in zip(new, self._points(new, quotes), strict=True):
            part.point = point
        buried = {part: quote for part in new if (quote := self._passed_over(part))}
        for part, point in zip(buried, self._points(list(buried), list(buried.values())), strict=True):
            part.point = point if point.action > 0 and point.kind != "marketing" else part.point
        return batch

    def _passed_over(self, part: Part) -> Untrusted | None:
        """The sentence of a newsletter that sets a deadline, if the model has pointed elsewhere."""
        assert part.point
        if not part.mail.bulk or part.point.kind == "marketing" or part.point.action > 0:
            return None
        today, text = part.mail.written_on(self._zone), part.body.raw
        for start, end in sentence_spans(text):
            due = due_date(text[start:end], today)
            if due and due >= today and line(Untrusted(text[start:end]), 20)[:-1] not in part.point.quote.raw:
                return Untrusted(line(Untrusted(text[start:end]), cutting.QUOTE))
        return None

    def _points(self, new: Sequence[Part], quotes: Sequence[Untrusted]) -> list[Point]:
        model = self._model
        forms = [part.blank.written({"Quote": quote.raw}) for part, quote in zip(new, quotes, strict=True)]

        gists = model.line_each([form.asking("In short") for form in forms], max_tokens=GIST_TOKENS)
        forms = [form.written({"In short": text}) for form, text in zip(forms, gists, strict=True)]

        options = [f" {kind}" for kind in KINDS]
        scores = model.score_each([form.question("Kind", options) for form in forms])
        kinds = [KINDS[each.index(max(each))] for each in scores]
        forms = [form.written({"Kind": kind}) for form, kind in zip(forms, kinds, strict=True)]

        actions = prompt.odds(model, [form.question("Action needed") for form in forms])
        return list(map(Point, quotes, map(Untrusted, gists), kinds, actions))


def split(mail: Mail) -> tuple[list[Untrusted], int]:
    """The parts that the model reads, and how many characters lie past the limit."""
    return cutting.parts(own_words(mail).text, PART_BYTES, MOST_PARTS)
