"""Whether a call may run. Code decides, from the call's effect and the owner's answers."""

from kotonia.agent import calls
from kotonia.agent.context import Context, Proposal
from kotonia.store import alerts, approvals
from kotonia.store.db import transaction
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
    if ctx.unattended:
        return _unattended(ctx, call, exposed) if call.effect == "network" else (False, "refused: unattended")
    draft = call.text if isinstance(call, calls.SaveDraft) else ""
    consent = ctx.ask(Proposal(shown, exposed, can_stand=call.effect == "network", draft=draft))
    if consent == "always" and call.effect == "network":
        approvals.add(ctx.db, call.canonical, "", "always", ctx.now, exposed=exposed)
        return True, "approved always"
    return (True, "approved once") if consent == "once" else (False, "denied")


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
        lines = [ctx.task, inert(call.canonical)]
        if exposed:
            lines.append(EXPOSED)
        lines.append(f"Nothing was sent. To allow it: kotonia approvals approve {number} (--always to let it stand)")
        title = Untrusted(ctx.say("task_asks"))
        alerts.add(ctx.db, "approval", f"approval:{number}", title, Untrusted("\n".join(lines)), now=ctx.now)
        return False, "queued"
