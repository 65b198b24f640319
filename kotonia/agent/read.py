"""An answer from mail or a page. The model reads and words it, and has no tools; code checks it and cites."""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle
from pathlib import Path
from string import digits
from typing import Literal

from kotonia.agent import pace
from kotonia.agent.citing import Citing, is_listed
from kotonia.agent.context import Context, Result, Source, worded
from kotonia.agent.sources import fitted
from kotonia.model import Message
from kotonia.text.amounts import find_amounts
from kotonia.text.sentences import JOINT, sentence_spans
from kotonia.text.words import key_stems, stems
from kotonia.trust import Untrusted, defuse, fence, inert, line

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

ANSWERED, NEAR = -3.0, -5.0  # log-odds that the sources answer the question: for an answer, and for quoting them
_TELLS = 3.5  # log-odds that a sentence tells something. A small model leans to that.
_LIKELY, _UNWRITTEN = 0.5, -3.0  # the chance that a figure needs, and a log-probability that no written digit has
_FIGURE = re.compile(r"(?<![0-9])(?![0-9]{4})[0-9]{1,2}")  # e.g. 16, of 16,189 but not of a year or a fence
_FENCE = re.compile(r"<email (\d+)>")  # e.g. <email 1234>
_WORDED = 8  # tokens read for each that the answer may have
_SENTENCES = 2  # and one for each further clause of the question. After those a small model retells and invents.
_EXCHANGES, _SAID = 2, 300  # of the conversation, and characters of each question and answer
_ROLES: tuple[Literal["user", "assistant"], ...] = ("user", "assistant")


def answer(ctx: Context, sources: Iterable[Source], question: str, *, is_sure: bool = False) -> Iterator[Result]:
    """`sources` has the best first. With `is_sure`, the model is not asked whether they hold the answer."""
    earlier = " ".join(each.question for each in ctx.past[-1:])
    read = list(fitted(ctx, sources, f"{question} {earlier}", room := pace.room(ctx)))
    if not read:
        yield ctx.said("no_answer")
        return
    trusted = [each for each in read if not each.is_doubtful]  # a model believes a forger, who is only quoted
    shown, asked = _shown(ctx, trusted or read), _asked(ctx, question)
    citing = Citing(ctx, read, question, [each for each in _FENCE.findall(shown) if shown.count(each) == 2])
    best = citing.best
    is_meant = not ctx.shown or key_stems(question) & stems(best.heading.raw)  # a follow-up's words may find any mail
    if warns := best.is_doubtful and is_meant and not ctx.unattended:
        yield Result(Untrusted(ctx.say("best_is_doubtful", best.key)), (best.key,))
    if not is_sure and (odds := _odds(ctx, shown, asked)) <= ANSWERED:  # a hedged answer would often be an invention
        yield citing.nearest() if warns or (odds > NEAR and not ctx.unattended) else ctx.said("no_answer")
        return
    prompt = _prompt(ctx, shown, asked)
    pieces: Iterable[str] = ctx.model.generate(prompt, max_tokens=(most := min(room // _WORDED, pace.ANSWER)))
    if ctx.unattended and ctx.quiet.silences(Untrusted("".join(pieces := list(pieces)))):
        yield Result(state="empty")
        return
    first = next(sentences := _sentences(ctx, pieces, most))
    if first and not is_sure and (_is_a_guess(ctx, prompt, first) or _tells_nothing(ctx, prompt, first)):
        yield citing.nearest()
    else:
        yield from _checked(ctx, citing, chain([first], sentences))


def _checked(ctx: Context, citing: Citing, sentences: Iterable[str | None]) -> Iterator[Result]:
    left: float = _SENTENCES + len(JOINT.findall(citing.question.rstrip("。？！")))
    for at, sentence in enumerate(sentences):
        if sentence is None:
            yield ctx.said("cut_short")
            break
        if at and re.fullmatch(r"\w+:", sentence.strip()) and left < math.inf:
            break  # such as "Explanation:"
        if (checked := citing.checked(inert(ctx.quiet.remove(Untrusted(sentence))))) is None:
            break  # what follows an invention builds on it
        if checked:
            yield Result(Untrusted(checked))
        if not (left := math.inf if is_listed(sentence) else left - bool(checked)):
            break
    yield citing.citations()


def _odds(ctx: Context, shown: str, asked: str) -> float:
    """Not as Yes or No, where the model would give the answer to the owner's own question."""
    ready, order, start, *words = WORDS["answered"]
    with pace.measured(ctx):
        can, cannot = ctx.model.score(_turns(shown, ready, order.format(asked), start), [f" {each}" for each in words])
    return can - cannot


def _tells_nothing(ctx: Context, prompt: Sequence[Message], sentence: str) -> bool:
    """That the mail lacks something is no finding: a small model says so of what it has overlooked."""
    if any(map(str.isdigit, sentence)):
        return False
    (order, *words), said = WORDS["telling"], defuse(sentence.strip())
    turns = [*prompt[:-1], *map(Message, cycle(reversed(_ROLES)), (said, order, f"{said} ="))]
    fact, unknown = ctx.model.score(turns, [f" {each}" for each in words])
    return fact - unknown < _TELLS


def _is_a_guess(ctx: Context, prompt: Sequence[Message], sentence: str) -> bool:
    """Whether the model was unsure of its first figure or sum. What it only guesses is in the mail too."""
    starts = (0, *(each.start for each in find_amounts(sentence)[:1]))
    figures = {found.span() for start in starts if (found := _FIGURE.search(sentence, start))}
    return any(_chance(ctx, prompt, sentence, range(*each)) < _LIKELY for each in sorted(figures))


def _chance(ctx: Context, prompt: Sequence[Message], sentence: str, places: range) -> float:
    """That the model gave to the digits there."""
    chance = 1.0
    for at in places:
        begun = sentence[:at].rstrip(" ")
        started = [*prompt[:-1], Message("assistant", prompt[-1].content + begun)]
        own = ctx.model.score(started, [sentence[len(begun) : at] + each for each in digits])[int(sentence[at])]
        if own < _UNWRITTEN:  # this model's tokens have several digits
            break
        chance *= math.exp(own)
    return chance


def _prompt(ctx: Context, shown: str, asked: str) -> list[Message]:
    opening, order, lead = (WORDS[ctx.language][each] for each in ("opening", "order", "lead"))
    if ctx.unattended:
        order, lead = f"{order} If there is nothing to report, answer only {ctx.quiet.value}".strip(), "Answer:"
    return _turns(shown, *(each.format(ctx.now.year) for each in opening), f"{asked}\n{order}".strip(), lead)


def _turns(*said: str) -> list[Message]:
    """The owner's and the model's by turns. The model goes on from its last."""
    return [Message("system", WORDS["instruction"]), *map(Message, cycle(_ROLES), said)]


def _shown(ctx: Context, sources: Sequence[Source]) -> str:
    """Oldest first: a model believes what it read last."""
    lines = []
    for source in sorted(sources, key=lambda each: (each.key.isdecimal(), each.day, each.key.zfill(20))):
        news = "".join(f"\nWhat holds now, in place of the earlier emails: {each.raw}" for each in source.news)
        lines.append(fence(Untrusted(f"{source.heading.raw}\n{source.text.raw}{news}"), "email", steady=True))
        if source.standing:
            lines.append(f"My note: {source.standing}.")
    return "\n".join([*lines, f"Today is {ctx.now:%A %d %B %Y}."])


def _asked(ctx: Context, question: str) -> str:
    lines = []
    for each in ctx.past[-_EXCHANGES:]:
        if each.question:
            said = fence(Untrusted(line(worded(each), _SAID)), "answer", steady=True)  # a model would copy citations
            lines += [f"Earlier question: {defuse(each.question[:_SAID])}", said]
    return "\n".join([*lines, ("Next question: " if lines else "") + defuse(question[-2 * _SAID :])])


def _sentences(ctx: Context, pieces: Iterable[str], most: int) -> Iterator[str | None]:
    """An answer that runs into the token limit ends with None: its last sentence may stop inside a number."""
    text, done = "", 0
    for piece in pieces:
        text += piece
        for start, end in sentence_spans(rest := text[done:])[:-1]:
            yield rest[start:end]
            done = len(text) - len(rest) + end
    yield text[done:] if ctx.model.count(text) < most - 1 else None
