"""The job of a request in the owner's own words. The nearest examples make a shortlist, and the model picks from it."""

import math
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from kotonia.agent.context import Context
from kotonia.agent.intents.phrasings import TABLE, UNATTENDED
from kotonia.model import Message
from kotonia.store.conversations import Exchange
from kotonia.text.words import stems
from kotonia.trust import defuse

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from kotonia.model.embedder import Embedder

FORM = tomllib.loads(Path(__file__).with_name("form.toml").read_text(encoding="utf-8"))
READ = 400  # characters of a request
SHOWN, OF_ONE_JOB = 12, 3  # examples
NEARNESS = 15.0  # what an example's cosine counts for, against the model's log-probability
SURE = 0.8  # below this chance, a job that changes something is asked about

_JOBS = {job: entry for job, entry in TABLE["jobs"].items() if "word" in entry}
_EXAMPLES = [(job, text) for job, entry in _JOBS.items() for text in entry["examples"]]
_NEEDS_A_PAST = ("revise",)


def choose(ctx: Context, text: str, last: Exchange | None) -> tuple[str, bool]:
    """The job, and whether that is sure."""
    text = defuse(" ".join(text.split())[:READ])
    shown: list[tuple[str, str]] = []
    nearest: dict[str, float] = {}
    for nearness, (job, example) in sorted(zip(_nearness(ctx, text), _EXAMPLES, strict=True), reverse=True):
        if (job in UNATTENDED or not ctx.unattended) and (last or job not in _NEEDS_A_PAST):
            nearest.setdefault(job, nearness)
            if len(shown) < SHOWN and sum(job == each for each, _ in shown) < OF_ONE_JOB:
                shown.append((job, example))
    # Without the embedder the shortlist is a poor one, so the model may answer any job.
    jobs = list(dict.fromkeys([*(job for job, _ in shown), "question", "other"]) if ctx.meaning else nearest)

    meanings = "\n".join(f"{entry['word']}: {entry['means']}" for entry in _JOBS.values())
    start = [Message("system", FORM["choosing"].format(meanings))]
    solved = "".join(f"Request: {example}\nJob: {_JOBS[job]['word']}\n\n" for job, example in reversed(shown))
    ctx.model.prepare(start)
    prompt = [*start, Message("user", "Sort these."), Message("assistant", f"{solved}Request: {text}\nJob:")]
    scores = ctx.model.score(prompt, [f" {_JOBS[job]['word']}" for job in jobs])
    weight = NEARNESS if ctx.meaning else 1
    totals = {job: score + weight * nearest[job] for job, score in zip(jobs, scores, strict=True)}
    best = max(totals, key=totals.__getitem__)
    return best, 1 / sum(math.exp(total - totals[best]) for total in totals.values()) >= SURE


def _nearness(ctx: Context, text: str) -> list[float]:
    if ctx.meaning:
        embedder = ctx.meaning.embedder
        return list(map(float, _vectors(embedder) @ embedder.embed([text])[0]))
    own, *others = map(stems, [text, *(example for _, example in _EXAMPLES)])
    return [len(own & other) / math.sqrt(len(own) * len(other) or 1) for other in others]


@cache
def _vectors(embedder: "Embedder") -> "NDArray[np.float32]":
    return embedder.embed([example for _, example in _EXAMPLES])
