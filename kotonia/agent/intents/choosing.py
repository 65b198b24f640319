"""The job of a request in the owner's own words. The examples decide a plain case; the model helps with the rest."""

import math
import tomllib
from collections.abc import Sequence
from pathlib import Path

from kotonia.agent.context import Context
from kotonia.agent.intents import examples
from kotonia.agent.intents.phrasings import TABLE, UNATTENDED
from kotonia.model import Message, Model
from kotonia.store.conversations import Exchange
from kotonia.trust import defuse

FORM = tomllib.loads(Path(__file__).with_name("form.toml").read_text(encoding="utf-8"))
READ = 400  # characters of a request
PLAIN = 0.25  # the lead in fit over every other job from which the model is not asked
LIKELY, OF_EACH = 4, 2  # jobs whose examples the model is shown, and how many
FIT = 25.0  # what a job's fit counts for, against the model's log-probability
SURE = 0.8  # below this chance, a job that changes something is asked about

_JOBS = {job: entry for job, entry in TABLE["jobs"].items() if "word" in entry}
_NEEDS_A_PAST = ("revise",)


def choose(ctx: Context, text: str, last: Exchange | None) -> tuple[str, bool]:
    """The job, and whether that is sure."""
    text = defuse(" ".join(text.split())[:READ])
    fits, alike = examples.shipped(ctx.meaning.embedder if ctx.meaning else None).read(text)
    jobs = [job for job in _JOBS if (job in UNATTENDED or not ctx.unattended) and (last or job not in _NEEDS_A_PAST)]
    jobs.sort(key=lambda job: -fits[job])
    if ctx.meaning:  # without it the fits are poor, so the model may answer any job
        if fits[jobs[0]] - fits[jobs[1]] >= PLAIN:
            return jobs[0], True
        jobs = jobs[:LIKELY]
    scores = _model_scores(ctx.model, text, jobs, alike)
    totals = {job: score + FIT * fits[job] for job, score in zip(jobs, scores, strict=True)}
    best = max(totals, key=totals.__getitem__)
    return best, 1 / sum(math.exp(total - totals[best]) for total in totals.values()) >= SURE


def _model_scores(model: Model, text: str, jobs: Sequence[str], alike: Sequence[tuple[str, str]]) -> list[float]:
    """The most alike example comes last."""
    shown = {each for job in jobs[:LIKELY] for each in [each for each in alike if each[0] == job][:OF_EACH]}
    solved = "".join(f"Request: {each[1]}\nJob: {_JOBS[each[0]]['word']}\n\n" for each in alike[::-1] if each in shown)
    meanings = "\n".join(f"{entry['word']}: {entry['means']}" for entry in _JOBS.values())
    start = [Message("system", FORM["choosing"].format(meanings))]
    model.prepare(start)
    prompt = [*start, Message("user", "Sort these."), Message("assistant", f"{solved}Request: {text}\nJob:")]
    return model.score(prompt, [f" {_JOBS[job]['word']}" for job in jobs])
