"""One turn of the agent, in chat or for a task. Code goes first; the model gets what is left."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain

from kotonia.agenda import catching_up
from kotonia.agent import calls, intents, tools
from kotonia.agent.context import Context, Result, Source
from kotonia.agent.intents import Request
from kotonia.agent.jobs import FROM_CARDS, JOBS, asking
from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.model import Model
from kotonia.store import approvals
from kotonia.store.conversations import Exchange
from kotonia.store.db import Db
from kotonia.text.sentences import is_japanese
from kotonia.trust import QuietToken, Untrusted

MAX_REQUEST = 2000  # characters


@dataclass(frozen=True)
class Turn:
    text: Untrusted  # without any quiet token
    silent: bool
    evidence: tuple[str, ...]
    waiting: bool  # a network call is queued for approval


def unattended_turn(
    db: Db,
    home: Home,
    config: Config,
    model: Model,
    instruction: str,
    quiet: QuietToken,
    *,
    task: str,
    now: datetime,
    known: Collection[str] = (),
) -> Turn:
    """A task's turn. If the owner has approved some of its calls since it last ran, it goes on with those."""
    now = now.astimezone(config.zone)
    ctx = Context(db, home, config, model, now, quiet, language_of(config, instruction), task=task, known=known)
    results = list(turn(ctx, instruction, approved=_newly_approved(ctx)))
    told = [result.text.raw for result in results if result.state in ("done", "failed")]
    evidence = tuple(dict.fromkeys(key for result in results for key in result.evidence))
    waiting = any(result.state == "waiting" for result in results)
    return Turn(Untrusted("\n".join(told)), not told, evidence, waiting)


def turn(
    ctx: Context,
    request: str,
    last: Exchange | None = None,
    approved: Sequence[calls.Call] = (),
    subject: Source | None = None,
) -> Iterator[Result]:
    """The answer, in pieces that are each checked and fit to show. Of the past, only `last` counts.

    A question about a `subject` is answered from that alone.
    """
    if len(request) > MAX_REQUEST:
        raise ConfigError(f"A request can have at most {MAX_REQUEST:,} characters. Shorten it.")
    if not request:
        raise ConfigError("The request is empty. Ask a question, or try /help.")
    results: Iterable[Result]
    if approved:
        results = _resumed(Request(ctx, request, "page", None, {}), approved)
    else:
        read = intents.read(ctx, request, last)
        about_subject = subject and read.job in ("question", "summary", "translate", "other") and not read.typed
        results = asking.answer_from(read, subject) if subject and about_subject else JOBS[read.job](read)
        if read.job in FROM_CARDS and not ctx.unattended and (note := catching_up.note(ctx.db)):
            results = chain(results, [Result(Untrusted(note.to(ctx.language)))])
    for result in results:
        yield replace(result, text=ctx.quiet.remove(result.text))


def language_of(config: Config, request: str) -> str:
    return "ja" if is_japanese(request) else config.language


def _resumed(request: Request, approved: Sequence[calls.Call]) -> Iterator[Result]:
    for call in approved:
        result = tools.perform(request.ctx, call, "code")
        yield from asking.answer_from(request, result.source) if result.source else [result]


def _newly_approved(ctx: Context) -> list[calls.Call]:
    granted = [each for each in approvals.live(ctx.db, ctx.now) if each.resume and each.task == ctx.task]
    for approval in granted:
        approvals.resumed(ctx.db, approval.id)
    return [call for approval in granted if (call := calls.parse(approval.call))]
