"""A task in free words. It is planned as in chat, but may only read, and ask for the network."""

import json
from dataclasses import dataclass

from kotonia.agent.context import Context
from kotonia.agent.run import turn
from kotonia.agent.tool import Call
from kotonia.agent.tools import TOOLS
from kotonia.store import approvals
from kotonia.trust import Untrusted


@dataclass(frozen=True)
class Turn:
    text: Untrusted  # without any quiet token
    silent: bool
    evidence: tuple[str, ...]
    waiting: bool  # a network call is queued for approval


def unattended_turn(ctx: Context, instruction: str) -> Turn:
    """If the owner has approved some of its calls since it last ran, it goes on with those."""
    results = list(turn(ctx, instruction, _newly_approved(ctx, instruction)))
    told = [result.text.raw for result in results if result.state in ("done", "failed")]
    evidence = tuple(dict.fromkeys(key for result in results for key in result.evidence))
    waiting = any(result.state == "waiting" for result in results)
    return Turn(Untrusted("\n".join(told)), not told, evidence, waiting)


def _newly_approved(ctx: Context, instruction: str) -> list[Call]:
    calls = []
    for approval in approvals.live(ctx.db, ctx.now):
        if approval.resume and approval.task == ctx.task:
            approvals.resumed(ctx.db, approval.id)
            arguments = json.loads(approval.call.raw)
            calls.append(TOOLS[arguments.pop("tool")].call(arguments, instruction, "told"))
    return calls
