"""One turn of the agent, in chat or for a task. Code goes first; the model gets what is left."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from kotonia.agent import calls, intents, item_commands, tools
from kotonia.agent.context import Context, Result, Source
from kotonia.agent.evidence import choose
from kotonia.agent.evidence.answer import answer
from kotonia.agent.evidence.question import Question, understand
from kotonia.agent.evidence.retrieve import Hit, retrieve
from kotonia.agent.intents import Plan, commands
from kotonia.agent.steps import take_steps
from kotonia.errors import ConfigError
from kotonia.home import Home, memory
from kotonia.home.config import Config
from kotonia.model import Model
from kotonia.store import approvals, search
from kotonia.store.conversations import Exchange
from kotonia.store.db import Db
from kotonia.trust import QuietToken, Untrusted, line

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
    ctx = Context(db, home, config, model, now, quiet, in_japanese(config, instruction), None, task, known)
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
    cited = last.cited if last else ()
    question = understand(intents.bare(request), memory.facts(ctx.home))
    if last and question.has(r"^(and|what about|how about)\b(?! (wh|how))"):  # "and the gas bill?"
        question = replace(question, earlier=last.question, wants=understand(last.question, ()).wants)
    if ctx.ask and request.split()[0].lower() in item_commands.NAMES:
        yield item_commands.carry_out(ctx, request, cited)
        return
    if approved:
        plan: Plan | None = Plan(approved, verbatim=False)
    elif ctx.ask and request.startswith("/"):
        plan = commands.read(ctx, request, cited)
    else:
        plan = intents.recognise(ctx, request, cited)
    if plan:
        results = _carry_out(ctx, plan, question)
    else:
        results = _present(ctx, question, Result(source=subject)) if subject else _find_out(ctx, question, cited)
    for result in results:
        yield replace(result, text=ctx.quiet.remove(result.text))


def in_japanese(config: Config, request: str) -> bool:
    return config.language == "ja" or any("ぁ" <= char <= "ん" for char in request)


def _carry_out(ctx: Context, plan: Plan, question: Question) -> Iterator[Result]:
    if plan.say:
        yield Result(Untrusted(plan.say))
    for call in plan.calls:
        result = tools.perform(ctx, call, plan.author)
        yield from [result] if plan.verbatim else _present(ctx, question, result)


def _find_out(ctx: Context, question: Question, cited: Sequence[int]) -> Iterator[Result]:
    if facts := choose.from_memory(question, memory.facts(ctx.home), ctx.now.date()):
        lines = [ctx.say("From your notes:", "メモより:"), *(f"    > {fact}" for fact in facts)]
        yield Result(Untrusted("\n".join(lines)), tuple(f"memory:{fact}" for fact in facts))
        return
    hits = retrieve(ctx, question, next(iter(search.load(ctx.db, cited[:1])), None))
    if question.asks and (yield from choose.answers(ctx, question, hits)):
        return
    if question.asks and not hits and any(concept.name for concept in question.concepts):
        yield _nothing(ctx)  # no other words would find a name that no mail has
    else:
        yield from _let_model_choose(ctx, question, hits)


def _let_model_choose(ctx: Context, question: Question, hits: list[Hit]) -> Iterator[Result]:
    # A question's hits have been turned down already.
    offered, tried = ([], {hit.stored.id for hit in hits}) if question.asks else (choose.contenders(hits), set())
    found = "".join(f"{ctx.cite(hit.stored)}\n{line(hit.stored.mail.text)}" for hit in offered[:1])
    outcome = take_steps(ctx, question, Untrusted(found))
    if isinstance(outcome, Result):
        if question.asks and ctx.ask and outcome.state == "done":
            yield Result(
                Untrusted(ctx.say("I found nothing exact. This may help:", "答えは見つかりませんでした。参考:"))
            )
        yield from _present(ctx, question, outcome)
        return
    if outcome:  # the model's words for the same thing; a mail that they find must still answer the question
        reworded = question.reworded(understand(outcome, ()))
        hits = [replace(hit, doubtful=True) for hit in retrieve(ctx, reworded)]
    if not (yield from choose.answers(ctx, question, [hit for hit in hits if hit.stored.id not in tried])):
        yield _nothing(ctx)
        for stored in [hit.stored for hit in hits if not hit.missing][:1]:
            yield Result(Untrusted(f"{ctx.say('Closest', '最も近いメール')}: {ctx.cite(stored)}"), (str(stored.id),))


def _present(ctx: Context, question: Question, result: Result) -> Iterator[Result]:
    """A page or a mail is answered from; any other result is already what the owner should see."""
    if not result.source:
        yield result
    elif not (yield from answer(ctx, question, result.source)):
        yield _nothing(ctx)


def _nothing(ctx: Context) -> Result:
    return Result(Untrusted(ctx.say("I found nothing that answers that.", "答えになるものは見つかりませんでした。")))


def _newly_approved(ctx: Context) -> list[calls.Call]:
    granted = [each for each in approvals.live(ctx.db, ctx.now) if each.resume and each.task == ctx.task]
    for approval in granted:
        approvals.resumed(ctx.db, approval.id)
    return [call for approval in granted if (call := calls.parse(approval.call))]
