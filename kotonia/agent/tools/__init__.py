"""The one way to run a call: preview, policy, tool, log."""

import hashlib
from typing import Literal

from kotonia import progress
from kotonia.agent import calls, policy
from kotonia.agent.context import Context, Result
from kotonia.agent.tools import reads, writes
from kotonia.errors import ConfigError, WebError
from kotonia.store import agent_log
from kotonia.trust import Untrusted

# Who made a call: the owner typed it whole, code built it from the owner's words, or the model
# chose it or some of its text, with or without others' text in its context.
Author = Literal["owner", "code", "model", "exposed model"]


def perform(ctx: Context, call: calls.Call, author: Author) -> Result:
    decision = "not run"
    try:
        shown = writes.preview(ctx, call) if not ctx.unattended and isinstance(call, calls.Write) else call.canonical
        allowed, decision = (
            (True, "typed by the owner")
            if author == "owner"
            else policy.decide(ctx, call, shown, exposed=author == "exposed model")
        )
        record(ctx, call.canonical, decision)  # first, so that a call that is cut off is in the log too
        result = _run(ctx, call) if allowed else _not_run(ctx, decision)
    except (ConfigError, WebError) as error:
        text = f"{call.tool}: {error}"
        key = f"failed:{hashlib.sha256(text.encode()).hexdigest()[:12]}"
        result = Result(Untrusted(f"{ctx.say('failed')}: {text}"), (key,), state="failed", log=str(error))
    if result.log:
        record(ctx, call.canonical, result.state, result.log)
    progress.beat()
    return result


def record(ctx: Context, call: Untrusted, decision: str, detail: str = "") -> None:
    agent_log.add(ctx.db, agent_log.LogEntry(ctx.now, ctx.task or ctx.origin, call, decision, Untrusted(detail)))


def _run(ctx: Context, call: calls.Call) -> Result:
    if isinstance(call, calls.Network):
        from kotonia.agent.tools import network  # httpx and lxml, which most turns do not need

        return network.run(ctx, call)
    return writes.run(ctx, call) if isinstance(call, calls.Write) else reads.run(ctx, call)


def _not_run(ctx: Context, decision: str) -> Result:
    text = Untrusted(ctx.say("refused", decision))
    return Result(text, state="waiting" if decision == "queued" else "refused")
