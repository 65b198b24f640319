"""Checking an answer's values against its sources, and citing them. The wording is the model's own affair."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import chain, combinations, product
from operator import mul, truediv

from kotonia.agent.context import Context, Result, Source
from kotonia.agent.sources import PASSAGE, moments, scores
from kotonia.text import passages
from kotonia.text.amounts import Amount, find_amounts
from kotonia.text.dates import find_dates, find_times
from kotonia.text.folding import narrow
from kotonia.text.links import host_of, unknown_contacts
from kotonia.text.numbers import NUMBER, value_of
from kotonia.text.values import lacking_values
from kotonia.text.wording import money
from kotonia.text.words import key_stems, pieces, stems, terms
from kotonia.trust import Untrusted, line

_NEAREST = 2  # sources that are quoted where there is no answer
_QUOTABLE = 40  # sentences of a mail, whose values are compared
_LINKS = 3  # of one mail that are shown
_ADDED, _KNOWN = 5, 40  # sums of an answer and of its mail, from which it may work out another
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

    def checked(self, sentence: str) -> str | None:
        """With the IDs of its sources. None if it rests on doubtful mail, or has a value that code cannot bear out."""
        sentence = _plain(sentence, self.fences)
        if not terms(sentence) or any(sentence in said for said in self._said.values()):
            return ""
        sentence, results = self._with_workings(sentence)
        values = set(self._lacking(sentence, "", self.sources[0]))
        has = {each: values - set(self._lacking(sentence, _whole(each), each)) for each in self.sources}
        derived = "\n".join([_spans(" ".join([*self._said.values(), sentence]), self.ctx.now.date()), *results])
        is_invented = set(self._lacking(sentence, derived, self.sources[0])).difference(*has.values())
        cited = self._cover(sentence, has)
        if is_invented or any(each.is_doubtful for each in cited):  # a model believes a forger, and advises to pay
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
        best, *others = [each for each in self.sources if each.key != "memory"] or self.sources
        named = [best, *(each for each in others if key_stems(self.question) & stems(_whole(each)))]
        return self._listed([self.ctx.say("no_plain_answer")], dict.fromkeys(named[:_NEAREST], self._refused))

    def _overlooked(self) -> Iterator[str]:
        """A later mail's words, if the answer has a day or a time from before them and none of theirs."""
        said = moments(" ".join(self._said.values()), self.ctx.now.date())
        for source in self.sources:
            new = {each for words in source.news for each in moments(words.raw, source.day)} - source.outdated
            if new and said & source.outdated and not said & new:
                yield self.ctx.say("since_changed", source.key, " ".join(line(each, PASSAGE) for each in source.news))

    def _with_workings(self, sentence: str) -> tuple[str, list[str]]:
        """With its sums that code gets too, from the answer's own or else from the mail's. Then it adds how."""
        known = {each.value: each for amounts in self._sums for each in amounts}
        said = " ".join([*self._said.values(), sentence])
        stated = list({each.value: each for each in find_amounts(said) if each.value in known}.values())[:_ADDED]
        counts = [value_of(each) for each in re.findall(NUMBER, narrow(said))]
        results = []
        for new in (each for each in find_amounts(sentence) if each.value not in known):
            # Two of a mail's many sums may make a round one by chance.
            plain = self._working(new, stated, counts, len(stated))
            if how := plain or self._working(new, [*known.values()][:_KNOWN], counts, 2 if new.value % 10 else 0):
                results.append(f"{how} = {money(new.value, new.currency)}")
                sentence += "" if plain else f" ({results[-1]})"
        return sentence, results

    def _working(self, result: Amount, amounts: Sequence[Amount], counts: Sequence[Decimal], most: int) -> str | None:
        """How it is a total of at most so many of those, a difference of two, or a multiple or a share of one.

        A total is of one mail. The model has seen only a few, so it cannot know that it has every part.
        """
        named = {each.value: money(each.value, each.currency) for each in amounts if each.currency == result.currency}
        for some in chain.from_iterable(combinations(sorted(named, reverse=True), n) for n in range(2, most + 1)):
            if sum(some) == result.value and any({each.value for each in own} >= {*some} for own in self._sums):
                return " + ".join(named[each] for each in some)
            if len(some) == 2 and some[0] - some[1] == result.value:
                return " - ".join(named[each] for each in some)
        for value, count, (sign, by) in product(named, counts, (("x", mul), ("/", truediv))):
            if count in range(2, 100) and round(by(value, count), 2) == result.value:
                return f"{named[value]} {sign} {count}"
        return None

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
        return sorted(best, key=lambda each: len(self._lacking(words, each, source)))[:1]

    def _lacking(self, sentence: str, text: str, source: Source) -> list[str]:
        text = f"{text}\n{self.ctx.now:%d %B %Y}"
        codes = [each for each in pieces(sentence) if _is_a_code(each) and each not in pieces(text)]
        return [*unknown_contacts(sentence, text), *lacking_values(sentence, text, source.day), *codes]

    def _cover(self, sentence: str, has: dict[Source, set[str]]) -> list[Source]:
        """The fewest sources that have its values. Of equals: a trusted one, with most of its words, and the best."""
        fits = passages.relevance(sentence, [stems(_whole(each)) for each in self.sources])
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


def _spans(text: str, today: date) -> str:
    """The lengths of time that code finds between the text's days and today, and between its times."""
    days = {today, *(found.days[0] for found in find_dates(text, today))}
    clocks = {60 * at.hour + at.minute for found in find_times(text) for at in found.times[:1]}
    spans = [f"{(last - first).days} days" for first, last in combinations(sorted(days), 2)]
    for first, last in combinations(sorted(clocks), 2):
        hours, minutes = divmod(last - first, 60)
        spans.append(f"{last - first} minutes, or {hours} hours {minutes} minutes, or {hours:02}:{minutes:02}")
    return "\n".join(spans)


def _is_a_code(piece: str) -> bool:
    """Such as K7QW2M, and unlike 3pm or 12th."""
    return piece.isascii() and piece[0].isalpha() and any(map(str.isdigit, piece))


def _whole(source: Source) -> str:
    return f"{source.heading.raw}\n{source.text.raw}\n{source.standing}"


def _named_links(source: Source, said: str) -> list[str]:
    """The model reads only a link's host. If it names one, code gives the rest, unless that could be any of many."""
    found = [each for each in source.urls if (host := host_of(each)) and host in said.lower() and each not in said]
    return found if len(found) <= _LINKS else []
