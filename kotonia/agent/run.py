"""One turn, in chat or for a task: the plan's calls, each through the policy and into the log."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kotonia import progress
from kotonia.agent import policy
from kotonia.agent.context import Change, Context, Result
from kotonia.agent.plan import plan
from kotonia.agent.tool import Call
from kotonia.errors import ConfigError, WebError
from kotonia.home.config import Config
from kotonia.store import agent_log
from kotonia.store.conversations import Exchange
from kotonia.text.sentences import is_japanese
from kotonia.trust import Untrusted

MAX_REQUEST = 2000  # characters


def turn(ctx: Context, request: str, calls: Sequence[Call] = ()) -> Iterator[Result]:
    """The answer, in pieces that are each checked and fit to show. The whole plan is made before any mail is read."""
    if len(request) > MAX_REQUEST:
        raise ConfigError(f"A request can have at most {MAX_REQUEST:,} characters. Shorten it.")
    if not request:
        raise ConfigError("The request is empty. Ask a question, or try /help.")
    past = list(ctx.past)
    for call in calls or plan(ctx, request):
        results = []
        for result in _perform(replace(ctx, words=call.words, past=tuple(past)), call):
            results.append(replace(result, text=ctx.quiet.remove(result.text)))
            yield results[-1]
        past.append(exchange_of(ctx, call.words, results))


def exchange_of(ctx: Context, request: str, results: Sequence[Result]) -> Exchange:
    cited = dict.fromkeys(number for result in results for number in result.cited)
    return Exchange(ctx.now, request, Untrusted("\n".join(result.text.raw for result in results)), tuple(cited))


def language_of(config: Config, request: str) -> str:
    return "ja" if is_japanese(request) else config.language


def _perform(ctx: Context, call: Call) -> Iterator[Result]:
    """A call that fails says so, and the next still runs."""
    allowed, decision = policy.may_run(ctx, call)
    if not allowed or call.tool.effect in ("read", "network"):
        _record(ctx, call.canonical, decision)  # first, so that a call that is cut off is in the log too
    try:
        for each in call.tool.function(ctx, **call.arguments) if allowed else [_not_done(ctx, decision)]:
            result = _decided(ctx, call, each) if isinstance(each, Change) else each
            if result.log:
                _record(ctx, call.canonical, result.state, result.log)
            yield result
    except (ConfigError, WebError) as error:
        if call.warrant == "typed" and call.tool.effect == "act":
            raise  # a script must see it in the exit status
        _record(ctx, call.canonical, "failed", str(error))
        key = f"failed:{hashlib.sha256(str(error).encode()).hexdigest()[:12]}"
        yield Result(Untrusted(f"{ctx.say('failed')}: {error}"), (key,), state="failed")
    progress.beat()


def _decided(ctx: Context, call: Call, change: Change) -> Result:
    allowed, decision = policy.may_make(ctx, call, change)
    draft = json.dumps({"tool": "save_draft", "id": change.mail_id, "text": change.draft}, ensure_ascii=False)
    _record(ctx, Untrusted(draft) if change.draft else call.canonical, decision)
    result = change.make() if allowed else _not_done(ctx, decision)
    return replace(result, evidence=(str(change.mail_id),)) if change.mail_id else result


def _record(ctx: Context, call: Untrusted, decision: str, detail: str = "") -> None:
    agent_log.add(ctx.db, agent_log.LogEntry(ctx.now, ctx.task or ctx.origin, call, decision, Untrusted(detail)))


def _not_done(ctx: Context, decision: str) -> Result:
    return Result(Untrusted(ctx.say("refused", decision)), state="waiting" if decision == "queued" else "refused")
