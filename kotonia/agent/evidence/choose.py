"""Which evidence answers a question. Small models lean to Yes, so the words must agree with the model."""

import math
import re
from collections.abc import Generator, Sequence
from dataclasses import replace
from datetime import date

from kotonia.agent.context import Context, Result
from kotonia.agent.evidence.answer import answer, margin, quote
from kotonia.agent.evidence.passages import holds
from kotonia.agent.evidence.question import Question
from kotonia.agent.evidence.retrieve import Hit, source_of
from kotonia.store import terms
from kotonia.trust import Untrusted

LEAST_COVERAGE = 0.45
RIVALS = 3
# The log-odds of Yes that a mail needs: one with every word of the question, and one that lacks something.
SURE, DOUBTFUL = -1.0, 0.7
GIST_SIZE = 600  # bytes; a mail no longer than this is its own best summary

_REVISION = re.compile(
    r"(?i)\b(moved|changed?|rescheduled|postponed|cancell?ed|correct(ion|ed)|instead)\b"
    r"|変更|訂正|延期|中止"
)


def answers(ctx: Context, question: Question, hits: list[Hit]) -> Generator[Result, None, bool]:
    """Answer from the best mail, or from each good one alone. Returns whether any mail would do."""
    if hits and hits[0].by_sender_alone and not question.wants:  # "what did Ada say?" means her latest
        theirs = [hit for hit in hits if hit.by_sender_alone]
        for hit in theirs[: RIVALS if question.about_several else 1]:
            source = source_of(ctx, hit.stored)
            if len(source.text.raw.encode()) <= GIST_SIZE or not (yield from answer(ctx, question, source)):
                yield quote(replace(question, concepts=()), source, Untrusted(), GIST_SIZE)
        return True
    chosen = _confirmed(ctx, question, contenders(hits, distinct=not question.about_several))
    answered = False
    # In a task each mail gets a turn of its own, so that one mail's quiet token cannot hide another.
    for hit in chosen if question.about_several or ctx.ask is None else chosen[:1]:
        answered |= yield from answer(ctx, question, source_of(ctx, hit.stored))
    return answered


def contenders(hits: list[Hit], *, distinct: bool = True) -> list[Hit]:
    """The few that are worth the model's time. Of a sender's mails with one subject, only the first."""
    hits = [hit for hit in hits if hit.coverage >= LEAST_COVERAGE]
    found: dict[object, Hit] = {}
    for hit in hits:
        mail = hit.stored.mail
        if hit.score >= (0.5 if mail.sender == hits[0].stored.mail.sender else 0.75) * hits[0].score:
            series = (mail.sender, "".join(filter(str.isalpha, mail.subject.raw)))
            found.setdefault(series if distinct else hit.stored.id, hit)
    return list(found.values())[:RIVALS]


def from_memory(question: Question, facts: Sequence[str], today: date) -> list[str]:
    """The lines of memory that have every word of a question that is not about mail."""
    if not question.asks or question.about_sender or question.has(r"\b(did|has|have|any|e?mails?)\b|メール"):
        return []
    found = [
        fact
        for fact, stems in zip(facts, terms.stems(list(facts)), strict=True)
        if all(concept.named_in(stems) for concept in question.concepts)
        and all(holds(kind, fact, today) for kind in question.wants)
    ]
    return found[-RIVALS:] if question.concepts else []


def _confirmed(ctx: Context, question: Question, rivals: list[Hit]) -> list[Hit]:
    scored = []
    for place, hit in reversed(list(enumerate(rivals))):  # the likeliest last, so that it stays in the cache
        yes = margin(ctx, question, source_of(ctx, hit.stored))
        if yes > (DOUBTFUL if hit.doubtful else SURE):
            scored.append((yes + 3 * math.log(hit.score) - 0.2 * place, hit))
    good = [hit for _, hit in sorted(scored, key=lambda pair: -pair[0])]
    return good if question.about_earlier else [hit for hit in good if not any(_revises(o, hit) for o in good)]


def _revises(later: Hit, hit: Hit) -> bool:
    """The first booking answers "when?" more plainly than the mail that moves it, and is wrong."""
    new, old = later.stored, hit.stored
    return (
        new.mail.sender == old.mail.sender
        and new.arrived > old.arrived
        and later.score >= hit.score
        and bool(_REVISION.search(f"{new.mail.subject.raw}\n{new.mail.text.raw[:GIST_SIZE]}"))
    )
