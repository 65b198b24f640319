"""Chat's commands for one item. They are not tools: only the owner's own typing reaches them."""

from collections.abc import Sequence

from kotonia.agenda.actions import Actions
from kotonia.agent.context import Context, Result
from kotonia.agent.intents.commands import COMMANDS
from kotonia.notify.clock import local
from kotonia.text.dates import parse_when
from kotonia.trust import Untrusted

NAMES = ("/done", "/snooze", "/noise", "/important")


def carry_out(ctx: Context, request: str, cited: Sequence[int]) -> Result:
    """With no ID, on the one mail that was last shown or is replied to."""
    name, *words = request.lower().split()
    items = [int(words.pop(0).lstrip("#"))] if _starts_with_id(words, ctx) else cited
    if len(items) != 1 or bool(words) != (name == "/snooze"):
        return Result(Untrusted(f"Usage: {name} {COMMANDS[name][0]}"))
    item, actions = items[0], Actions(ctx.db, ctx.origin, ctx.now)
    if name == "/done":
        said = f"{ctx.say('Done', '完了')}: [{item}] {actions.done(item).text.raw[:100]}"
    elif name == "/snooze":
        actions.snooze(item, until := actions.moment(" ".join(words)))
        when = local(until, ctx.config)
        said = ctx.say(f"Snoozed until {when}: [{item}]", f"{when} にお知らせします: [{item}]")
    else:
        actions.feedback(item, wanted=name == "/important")
        said = ctx.say(f"Mail like {item} now counts as {name[1:]}.", f"メール {item} への評価を記録しました。")
    return Result(Untrusted(said), (str(item),))


def _starts_with_id(words: Sequence[str], ctx: Context) -> bool:
    """The 3 of "/snooze 3 days" is none."""
    if not (words and words[0].lstrip("#").isdecimal() and len(words[0]) < 13):
        return False
    return len(words) == 1 or bool(parse_when(" ".join(words[1:]), ctx.now)) or not parse_when(" ".join(words), ctx.now)
