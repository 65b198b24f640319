"""Whether a call may take effect. Code decides, from the tool's effect and the owner's word."""

from kotonia.agent.context import Change, Context, Proposal
from kotonia.agent.tool import Call
from kotonia.store import alerts, approvals
from kotonia.store.db import transaction
from kotonia.trust import Untrusted, inert

MAX_PENDING = 5  # for one task
EXPOSED = "Mail or a web page was in the model's context when it wrote this, and may have swayed it."

Decision = tuple[bool, str]  # whether it may, and the reason in words


def may_run(ctx: Context, call: Call) -> Decision:
    """Whether the tool's function may be called. For the network, it asks the owner or queues a request."""
    if call.tool.effect in ("act", "write") and ctx.unattended:
        return False, "refused: unattended"
    if call.tool.effect != "network":
        return True, "allowed"
    if call.warrant == "typed":
        return True, "typed by the owner"
    if any(each.state == "always" and each.call == call.canonical for each in approvals.live(ctx.db, ctx.now)):
        return True, "standing approval"
    if ctx.unattended:
        return _queued(ctx, call)
    consent = ctx.ask(Proposal(call.canonical, exposed=False, can_stand=True))
    if consent == "always":
        approvals.add(ctx.db, call.canonical, "", "always", ctx.now)
    return (False, "denied") if consent == "no" else (True, f"approved {consent}")


def may_make(ctx: Context, call: Call, change: Change) -> Decision:
    """An action happens unasked only if the owner told it to and one item fits. A write needs their very words."""
    if ctx.unattended or call.tool.effect not in ("act", "write"):
        return False, "refused: not this tool's effect"
    if change.is_plain and call.warrant == "typed":
        return True, "typed by the owner"
    if change.is_plain and call.warrant == "told" and call.tool.effect == "act":
        return True, "told by the owner"
    shown = f"{ctx.say('is_this_meant')}\n{change.shown}" if call.tool.effect == "act" else change.shown
    consent = ctx.ask(Proposal(Untrusted(shown), change.exposed, can_stand=False, draft=change.draft))
    return (True, "approved once") if consent == "once" else (False, "denied")


def _queued(ctx: Context, call: Call) -> Decision:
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
        number = approvals.add(ctx.db, call.canonical, ctx.task, "pending", ctx.now)
        advice = f"Nothing was sent. To allow it: kotonia approvals approve {number} (--always to let it stand)"
        title, body = Untrusted(ctx.say("task_asks")), Untrusted(f"{ctx.task}\n{inert(call.canonical)}\n{advice}")
        alerts.add(ctx.db, "approval", f"approval:{number}", title, body, now=ctx.now)
        return False, "queued"
