"""An answer from mail or a page. The model reads and words it, and has no tools; code checks it and cites."""

import math
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kotonia.agent import pace
from kotonia.agent.citing import Citing, is_listed
from kotonia.agent.context import Context, Result, Source
from kotonia.agent.sources import fitted
from kotonia.model import Message
from kotonia.model.form import Form
from kotonia.text.sentences import JOINT, sentence_spans
from kotonia.trust import Untrusted, defuse, fence, inert, line

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

ANSWERED, NEAR = -0.8, -3.5  # log-odds that the sources answer the question: for an answer, and for quoting them
_WORDED = 8  # tokens read for each that the answer may have
_SENTENCES = 2  # and one for each further clause of the question. After those a small model retells and invents.
_EXCHANGES, _SAID = 2, 300  # of the conversation, and characters of each question and answer


def answer(ctx: Context, sources: Iterable[Source], question: str, *, is_sure: bool = False) -> Iterator[Result]:
    """`sources` has the best first. With `is_sure`, the model is not asked whether they hold the answer."""
    earlier = " ".join(each.question for each in ctx.past[-1:])
    read = list(fitted(ctx, sources, f"{question} {earlier}", room := pace.room(ctx)))
    if not read:
        yield ctx.said("no_answer")
        return
    best = next((each for each in read if each.key != "memory"), read[0])
    if best.is_doubtful and not ctx.unattended:
        yield Result(Untrusted(ctx.say("best_is_doubtful", best.key)), (best.key,))
    shown, citing = _shown(ctx, read, question), Citing(ctx, read, question)
    if not is_sure and (odds := _odds(ctx, shown)) <= ANSWERED:  # even a hedged answer would often be an invention
        yield citing.nearest() if odds > NEAR and not ctx.unattended else ctx.said("no_answer")
        return
    order = WORDS["answer"][ctx.language]
    if ctx.unattended:
        order += f" If there is nothing to report, answer only {ctx.quiet.value}"
    prompt = _form(shown, order).asking(WORDS["label"][ctx.language])  # else it goes on to retell the mail
    pieces: Iterable[str] = ctx.model.generate(prompt, max_tokens=(most := min(room // _WORDED, pace.ANSWER)))
    if ctx.unattended:
        pieces = list(pieces)
        if ctx.quiet.silences(Untrusted("".join(pieces))):
            yield Result(state="empty")
            return
    left: float = _SENTENCES + len(JOINT.findall(question.rstrip("。？！")))
    for sentence in _sentences(ctx, pieces, most):
        if sentence is None:
            yield ctx.said("cut_short")
            break
        if (checked := citing.checked(inert(ctx.quiet.remove(Untrusted(sentence))))) is None:
            break  # what follows an invention builds on it
        if checked:
            yield Result(Untrusted(checked))
        if not (left := math.inf if is_listed(sentence) else left - bool(checked)):
            break
    yield citing.citations()


def _odds(ctx: Context, shown: str) -> float:
    """Not as Yes or No, where the model would give the answer to the owner's own question."""
    order, start, *words = WORDS["answered"]
    turns = _form(shown, order).prepared(ctx.model).turns
    with pace.measured(ctx):
        can, cannot = ctx.model.score([*turns, Message("assistant", start)], [f" {each}" for each in words])
    return can - cannot


def _form(shown: str, order: str) -> Form:
    return Form.taught(WORDS["instruction"], (), f"{shown}\n{order}")


def _shown(ctx: Context, sources: Sequence[Source], question: str) -> str:
    """Oldest first: a model believes what it read last."""
    lines = []
    for source in sorted(sources, key=lambda each: (each.key.isdecimal(), each.day, each.key.zfill(20))):
        lines.append(fence(Untrusted(f"{source.heading.raw}\n{source.text.raw}"), "email", steady=True))
        if source.standing:
            lines.append(f"My note: {source.standing}.")
    lines.append(f"Today is {ctx.now:%A %d %B %Y}.")
    for each in ctx.past[-_EXCHANGES:]:
        if each.question:
            said = fence(Untrusted(line(each.answer, _SAID)), "answer", steady=True)
            lines += [f"Earlier question: {defuse(each.question[:_SAID])}", said]
    return "\n".join([*lines, f"Question: {defuse(question[-2 * _SAID :])}"])


def _sentences(ctx: Context, pieces: Iterable[str], most: int) -> Iterator[str | None]:
    """An answer that runs into the token limit ends with None: its last sentence may stop inside a number."""
    text, done = "", 0
    for piece in pieces:
        text += piece
        for start, end in sentence_spans(rest := text[done:])[:-1]:
            yield rest[start:end]
            done = len(text) - len(rest) + end
    yield text[done:] if ctx.model.count(text) < most - 1 else None
