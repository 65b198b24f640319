"""Whether a call may run. Code decides, from the call's effect and the owner's answers."""

from datetime import datetime

from kotonia.agent import calls
from kotonia.agent.context import Context, Proposal
from kotonia.errors import ConfigError
from kotonia.store import agent_log, alerts, approvals
from kotonia.store.approvals import State
from kotonia.store.db import Db, transaction
from kotonia.trust import Untrusted, inert

MAX_PENDING = 5  # for one task, so that mail cannot bury the owner in requests
EXPOSED = "Mail or a web page was in the model's context. It may have chosen this call, or put private text in it."


def decide(ctx: Context, call: calls.Call, shown: Untrusted, *, exposed: bool) -> tuple[bool, str]:
    """Whether the call may run now, and the decision in words. Asks the owner, or queues a request."""
    if call.effect == "read":
        return True, "allowed"
    same = [approval for approval in approvals.live(ctx.db, ctx.now) if approval.call == call.canonical]
    if any(approval.state == "always" for approval in same):
        return True, "standing approval"
    if ctx.ask is None:
        return _unattended(ctx, call, exposed) if call.effect == "network" else (False, "refused: unattended")
    consent = ctx.ask(Proposal(shown, exposed, can_stand=call.effect == "network"))
    if consent == "always" and call.effect == "network":
        approvals.add(ctx.db, call.canonical, "", "always", ctx.now, exposed=exposed)
        return True, "approved always"
    return (True, "approved once") if consent == "once" else (False, "denied")


def settle(db: Db, approval_id: int, state: State, now: datetime) -> Untrusted:
    """The owner's answer to a request, or the end of an approval. Returns the call."""
    with transaction(db):
        approval = next((each for each in approvals.live(db, now) if each.id == approval_id), None)
        if approval is None:
            raise ConfigError(f"There is no approval {approval_id}, or it has expired. `kotonia approvals` lists them.")
        approvals.set_state(db, approval_id, state, now)
        decision = f"approved {state}" if state in ("once", "always") else state
        agent_log.add(db, agent_log.Entry(now, "owner", approval.call, decision, Untrusted()))
        return approval.call


def _unattended(ctx: Context, call: calls.Call, exposed: bool) -> tuple[bool, str]:
    with transaction(ctx.db):
        of_task = [approval for approval in approvals.live(ctx.db, ctx.now) if approval.task == ctx.task]
        known = next((approval for approval in of_task if approval.call == call.canonical), None)
        if known and known.state == "once":
            approvals.set_state(ctx.db, known.id, "used", ctx.now)  # before the call: a crash must not repeat it
            return True, "approved once"
        if known:
            return False, "queued" if known.state == "pending" else "denied"
        if sum(approval.state == "pending" for approval in of_task) >= MAX_PENDING:
            return False, f"refused: {MAX_PENDING} requests already wait"
        number = approvals.add(ctx.db, call.canonical, ctx.task, "pending", ctx.now, exposed=exposed)
        lines = [ctx.task, inert(call.canonical), *[EXPOSED] * exposed]
        lines.append(f"Nothing was sent. To allow it: kotonia approvals approve {number} (--always to let it stand)")
        title = Untrusted(ctx.say("A task asks to use the web", "タスクがウェブへのアクセスを求めています"))
        alerts.add(ctx.db, "approval", f"approval:{number}", title, Untrusted("\n".join(lines)), now=ctx.now)
        return False, "queued"
