"""Checking an answer's values against its sources, and citing them. The wording is the model's own affair."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from kotonia.agent.context import Context, Result, Source
from kotonia.agent.sources import PASSAGE, moments, scores
from kotonia.text import passages
from kotonia.text.amounts import Amount, find_amounts
from kotonia.text.links import host_of, unknown_contacts
from kotonia.text.sentences import is_japanese
from kotonia.text.values import lacking_values
from kotonia.text.words import key_stems, pieces, stems, terms
from kotonia.text.workings import spans, workings
from kotonia.trust import Untrusted, line

_NEAREST = 2  # sources that are quoted where there is no answer
_QUOTABLE = 40  # sentences of a mail, whose values are compared
_GOES_ON = 0.25  # of a sentence's words, which a source counts for if it is cited already
_LINKS = 3  # of one mail that are shown
_BULLET = r"^\W*\d{1,2}\.(?: |$)|^[-*•] "
_MARKUP = re.compile(rf"{_BULLET}|\*\*| ?\[\d+\]|(?i: ?\(email \d+\))")  # e.g. **; only code cites
_NUMBER = re.compile(r" ?\(?(?<!\d)(\d{4,5})(?!\d)[)>]?")  # e.g. (1234), which may be a fence's


@dataclass
class Citing:
    ctx: Context
    sources: Sequence[Source]  # the best first
    question: str
    fences: Collection[str]  # the numbers in their tags, which mean nothing to the owner
    _said: dict[Source, str] = field(default_factory=dict)  # what each is cited for
    _refused: str = ""

    @property
    def best(self) -> Source:
        return next((each for each in self.sources if each.key != "memory"), self.sources[0])

    def checked(self, sentence: str) -> str | None:
        """With the IDs of its sources. None if it rests on doubtful mail, or has a value that code cannot bear out."""
        sentence = _plain(sentence, self.fences)
        if not terms(sentence) or any(sentence in said for said in self._said.values()):
            return ""
        before = " ".join(self._said.values())
        worked = workings(sentence, before, self._sums)
        sentence = " ".join([sentence, *(f"({each.text})" for each in worked if not each.is_stated)])
        values = set(self._lacking(sentence, "", self.sources[0]))
        has = {each: values - set(self._lacking(sentence, _whole(each), each)) for each in self.sources}
        by_code = [*(each.text for each in worked), *(each.standing for each in self.sources)]
        derived = "\n".join([spans(f"{before} {sentence}", self.ctx.now.date()), *by_code])
        is_invented = set(self._lacking(sentence, derived, self.sources[0])).difference(*has.values())
        cited = self._cover(sentence, has)
        may_rest_on = cited if values else [*cited, self.best]  # without a value, its source is a guess
        is_mixed_up = values and self._names_another(sentence, cited)
        if is_invented or is_mixed_up or any(each.is_doubtful for each in may_rest_on):
            self._refused = sentence
            return None
        if sentence.endswith((":", "：")):
            return sentence
        self._said |= {each: f"{self._said.get(each, '')} {sentence}" for each in cited}
        return " ".join([sentence, *(f"[{each.key}]" for each in cited if each.key.isdecimal())])

    def citations(self) -> Result:
        """Each with its own words."""
        if not self._said:
            return self.nearest()
        lines = [self.ctx.say("left_out")] if self._refused else []
        return self._listed([*lines, *self._overlooked()], self._said)

    def nearest(self) -> Result:
        """In place of an answer. A sentence that was refused still points to the passage that has it."""
        others = [each for each in self.sources if each != self.best and each.key != "memory"]
        named = [self.best, *(each for each in others if key_stems(self.question) & stems(_whole(each)))]
        return self._listed([self.ctx.say("no_plain_answer")], dict.fromkeys(named[:_NEAREST], self._refused))

    def _names_another(self, sentence: str, cited: Sequence[Source]) -> bool:
        """Whether it names a sender of whom the mail with its values knows nothing."""
        names = {word for each in self.sources for word in terms(each.sender) if word.istitle()}
        return bool(stems(" ".join(names.intersection(terms(sentence)[1:]))) - stems(" ".join(map(_whole, cited))))

    def _overlooked(self) -> Iterator[str]:
        """A later mail's words, if the answer has a day or a time from earlier in its thread and none of theirs."""
        said = moments(" ".join(self._said.values()), self.ctx.now.date())
        for source in self.sources:
            new = {each for words in source.news for each in moments(words.raw, source.day)} - source.outdated
            is_cited = any(each.key in (source.key, *source.follows) for each in self._said)
            if is_cited and new and said & source.outdated and not said & new:
                yield self.ctx.say("since_changed", source.key, " ".join(line(each, PASSAGE) for each in source.news))

    @cached_property
    def _sums(self) -> list[list[Amount]]:
        return [find_amounts(_whole(each)) for each in self.sources]

    def _listed(self, lines: list[str], said: dict[Source, str]) -> Result:
        for source, words in said.items():
            gist = [f"    {line(source.gist, 200)}"] if source.gist and not self._said else []
            lines += [
                source.citation.raw,
                *gist,
                *(f"    > {each}" for each in self._quoted(source, words or self.question)),
                *(f"    {each}" for each in _named_links(source, self._said.get(source, ""))),
            ]
        keys = dict.fromkeys(each.key for each in [*said, *self.sources])  # all, so that no mail can narrow "it"
        return Result(Untrusted("\n".join(lines)), tuple(keys), tuple(link for each in said for link in each.links))

    def _quoted(self, source: Source, words: str) -> list[str]:
        """The sentence with most of the values in the words, and then with most of the rest."""
        scored = scores(source, words)
        best = sorted(scored, key=lambda each: -scored[each])[:_QUOTABLE]
        if self.ctx.meaning and best and is_japanese(words) != is_japanese(source.text.raw):  # they share no word
            vectors = self.ctx.meaning.embedder.embed([words, *best])
            best = [best[at] for at in passages.ranked(list(vectors[1:] @ vectors[0]))]
        return sorted(best, key=lambda each: len(self._lacking(words, each, source)))[:1]

    def _lacking(self, sentence: str, text: str, source: Source) -> list[str]:
        text = f"{text}\n{self.ctx.now:%d %B %Y}"
        codes = [each for each in pieces(sentence) if _is_a_code(each) and each not in pieces(text)]
        return [*unknown_contacts(sentence, text), *lacking_values(sentence, text, source.day), *codes]

    def _cover(self, sentence: str, has: dict[Source, set[str]]) -> list[Source]:
        """The fewest sources that have its values. Of equals: a trusted one, with most of its words, and the best."""
        fits = passages.relevance(sentence, [stems(_whole(each)) for each in self.sources])
        fits = [fit + _GOES_ON * (each in self._said) for fit, each in zip(fits, self.sources, strict=True)]
        order = [self.sources[at] for at in passages.ranked(fits)]
        cited, left = list[Source](), set[str]().union(*has.values())
        while left:
            cited.append(max(order, key=lambda each: (len(has[each] & left), not each.is_doubtful)))
            left -= has[cited[-1]]
        return cited or order[:1]


def _plain(sentence: str, fences: Collection[str]) -> str:
    """The first of an answer goes on from the prompt's lead, so it lacks its capital."""
    text = _NUMBER.sub(lambda found: "" if found[1] in fences else found[0], _MARKUP.sub("", sentence.strip())).strip()
    return text[:1].upper() + text[1:] if text.split(" ")[0].replace("'", "").isalpha() else text


def is_listed(sentence: str) -> bool:
    """Whether it opens a list, or is a line of one."""
    return bool(re.search(rf"{_BULLET}|[:：]$", sentence.strip()))


def _is_a_code(piece: str) -> bool:
    """Such as K7QW2M, and unlike 3pm or 12th."""
    return piece.isascii() and piece[0].isalpha() and any(map(str.isdigit, piece))


def _whole(source: Source) -> str:
    return f"{source.heading.raw}\n{source.text.raw}"


def _named_links(source: Source, said: str) -> list[str]:
    """The model reads only a link's host. If it names one, code gives the rest, unless that could be any of many."""
    found = [each for each in source.urls if (host := host_of(each)) and host in said.lower() and each not in said]
    return found if len(found) <= _LINKS else []
