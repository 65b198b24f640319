"""An answer from a mail, a thread or a page. The model words it; code checks each sentence and adds the citations."""

import logging
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kotonia.agent.context import Context, Result, Source
from kotonia.agent.evidence import passages
from kotonia.model import Message
from kotonia.model.page import Page
from kotonia.store import terms
from kotonia.text.sentences import is_japanese, sentence_spans
from kotonia.text.values import unsupported
from kotonia.trust import Untrusted, defuse, fence, grounded, inert

log = logging.getLogger(__name__)

WORDS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))
NEGATION = re.compile(r"(?i)\b(no|not|never|cannot|unable)\b|n['’]t\b|ません|ない")

STATED, CLEARLY = 0.5, 4.0  # log-odds of Yes
READ_SIZE = 1200  # bytes of each mail, for a question
RESERVED = 1200  # tokens of the context that are not the text's
QUESTION_SIZE = 300  # characters
MAX_TOKENS = 110


@dataclass(frozen=True)
class Reading:
    """Sources, newest first, with a question put to them."""

    ctx: Context
    sources: Sequence[Source]
    question: str
    notes: Sequence[str] = ()  # of the owner's memory

    @cached_property
    def states_it(self) -> bool:
        """Whether the sources state what is asked. If they lack a name or value in the question, that must be clear."""
        yes, no = self.ctx.model.score(*self._page.question(WORDS["stated"]))
        known = "\n".join([self._text, *self.notes])
        comparable = is_japanese(self._text) == is_japanese(self.question)
        lacking = unsupported(self.question, known, self.sources[0].day) if comparable else []
        log.debug("Source %s states it by %.1f, and lacks %d values", self.sources[0].key, yes - no, len(lacking))
        return yes - no > (CLEARLY if lacking else STATED)

    def answer(self) -> Iterator[Result]:
        return self._checked(self._page.written({WORDS["stated"]: "Yes"}).asking("Answer"), MAX_TOKENS)

    def summary(self) -> Iterator[Result]:
        order = WORDS["summary_order"][self.ctx.japanese]
        prompt = [Message("system", WORDS["summary"]), Message("user", f"{self._fenced(4 * READ_SIZE)}\n{order}")]
        return self._checked(prompt, 2 * MAX_TOKENS)

    def is_supported(self, sentence: str) -> bool:
        """Whether the sources have the sentence's values, names and links, and in one language, most of its words."""
        text = self._text
        known = "\n".join([text, *self.notes])
        translated = is_japanese(text) or is_japanese(sentence)
        claim = sentence.lower() if is_japanese(text) else sentence  # a name is spelled anew in another script
        if all(unsupported(claim, known, each.day) for each in self.sources) or invents_contact(sentence, text):
            return False
        if re.search(r"\[\d+\]", sentence) or (NEGATION.search(sentence) and not NEGATION.search(text)):
            return False
        said, has, asked = terms.stems([" ".join(terms.keywords(sentence)), known, self.question])
        return translated or (bool(said & has - asked) and len(said - has - asked) <= len(said) // 3)

    def _checked(self, prompt: Sequence[Message], most: int) -> Iterator[Result]:
        """Each sentence once it has passed the check, then the citations with the sources' own words."""
        ctx = self.ctx
        pieces: Iterable[str] = ctx.model.generate(prompt, max_tokens=most)
        if ctx.ask is None:
            pieces = list(pieces)
            if ctx.quiet.silences(Untrusted("".join(pieces))):
                yield Result(state="empty")
                return
        said = ""
        for sentence in _sentences(pieces, most):
            sentence = inert(ctx.quiet.remove(Untrusted(sentence))).strip()
            if not self.is_supported(sentence):
                break
            said += f" {sentence}"
            yield Result(Untrusted(sentence))
        yield from self._citations(said)

    def _citations(self, said: str) -> Iterator[Result]:
        """The newest mail from another, and an older one only if that fits clearly better."""
        size = 240 if said else 420
        found = [passages.best(self.ctx, each.text, self.question + said, size, 0.12) for each in self.sources]
        newest = next((at for at, each in enumerate(self.sources) if not each.own), 0)
        fittest = max(range(len(found)), key=lambda at: found[at][0] + 0.08 * (at == newest))
        for at in dict.fromkeys([newest, fittest]):
            source, quoted = self.sources[at], (f"    > {passage}" for passage in found[at][1])
            yield Result(Untrusted("\n".join([source.citation.raw, *quoted])), (source.key,), source.links)

    @property
    def _text(self) -> str:
        return "\n".join(f"{each.heading.raw}\n{each.text.raw}" for each in self.sources)

    @cached_property
    def _page(self) -> Page:
        start = [Message("system", WORDS["instruction"])]
        for example in WORDS["examples"]:
            text = fence(Untrusted(example["text"]), "text", steady=True)
            start.append(Message("user", f"{text}\nQuestion: {example['question']}"))
            start.append(Message("assistant", f"{WORDS['stated']}: {example['answer']}"))
        self.ctx.model.prepare(start)
        lines = [self._fenced(READ_SIZE), *(f"My note: {defuse(note[:150])}" for note in self.notes)]
        lines.append(f"Question: {defuse(self.question[-QUESTION_SIZE:])}")
        if self.ctx.ask is None:
            lines.append(f"If there is nothing to report, answer only {self.ctx.quiet.value}")
        return Page((*start, Message("user", "\n".join(lines))))

    def _fenced(self, each_at_most: int) -> str:
        """As much as the model's context holds, oldest first: a small model believes what it read last.

        No tokenizer makes more tokens than bytes.
        """
        room = self.ctx.model.context - RESERVED
        for size in (each_at_most, room // len(self.sources) - 200):
            excerpts = (passages.excerpt(self.ctx, each.text, self.question, size) for each in self.sources)
            texts = (f"{each.heading.raw}\n\n{text}" for each, text in zip(self.sources, excerpts, strict=True))
            fenced = "\n".join(fence(Untrusted(text), "text", steady=True) for text in reversed([*texts]))
            if self.ctx.model.count(fenced) <= room:
                break
        return fenced


def invents_contact(sentence: str, source: str) -> bool:
    return " removed)" in grounded(Untrusted(sentence), Untrusted(source)).raw


def _sentences(pieces: Iterable[str], most: int) -> Iterator[str]:
    """An answer that runs into the token limit loses its last sentence, which may end inside a number."""
    pending, count = "", 0
    for piece in pieces:
        count += 1
        pending += piece
        for _, end in sentence_spans(pending)[:-1][-1:]:
            yield from (pending[start:stop] for start, stop in sentence_spans(pending[:end]))
            pending = pending[end:]
    if pending.strip() and count < most:
        yield pending
