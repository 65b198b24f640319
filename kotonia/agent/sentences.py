"""The documented sentences of each tool, which need no model. Do not add one when a wording fails.

A blank is named after the parameter that it fills, but for four: {period} is a `when` that code can read whole, {id} an
`about` that is a number, {timed} a reminder's time and text, and {public} a question that is not about the mail.
"""

import re
from functools import cache

from kotonia.agent import reminder_text, target
from kotonia.agent.context import Context
from kotonia.agent.tool import Call, Tool
from kotonia.agent.tools import TOOLS
from kotonia.store import search
from kotonia.text.dates import parse_when
from kotonia.text.dates.periods import is_period

# e.g. hey, can you …
_POLITE = re.compile(
    r"^(?:(?:hey|hi|ok|okay|also|please|kotonia|(?:can|could|would|will) you|i(?:'d like| want) you to)\b[ ,]+)+"
    r"|[ ,]+(?:please|thanks)[.!?]*$",
    re.IGNORECASE,
)
_OWN = re.compile(r"\bmy\b|\b(?:e?mails?|inbox|messages)\b|メール|私の", re.IGNORECASE)  # never sent to the web unasked


def bare(request: str) -> str:
    """Without its courtesies. The question mark of "can you…?" asks nothing."""
    request = request.replace("’", "'").strip()
    text = _POLITE.sub("", request)
    return text.rstrip("?") if request.lower().partition(text.lower())[0].endswith("you ") else text


def read(ctx: Context, text: str) -> Call | None:
    for tool in TOOLS.values():
        for form in tool.sentences:
            match = _pattern(form).fullmatch(text)
            if match and (arguments := _arguments(ctx, tool, text, match.groupdict())) is not None:
                return tool.call(arguments, text, "told")
    return None


def _arguments(ctx: Context, tool: Tool, text: str, blanks: dict[str, str]) -> dict[str, str] | None:
    """None if a blank holds what its name does not allow."""
    if tool.effect == "act" and (text.endswith(("?", "？")) or not target.is_a_name(ctx, blanks.get("about", ""))):
        return None
    if "period" in blanks:
        return {"when": blanks["period"]} if is_period(blanks["period"], ctx.now.date()) else None
    if "timed" in blanks:
        found = reminder_text.split(blanks["timed"], ctx.now)
        return {"when": found[0], "text": found[1]} if found else None
    if "public" in blanks:
        is_own = _OWN.search(text) or (not ctx.unattended and search.find(ctx.db, blanks["public"], 1))
        return None if is_own else {"question": text}
    if "when" in blanks and not parse_when(blanks["when"], ctx.now):
        return None
    return {"about": f"#{blanks['id']}"} if "id" in blanks else blanks


@cache
def _pattern(form: str) -> re.Pattern[str]:
    def blank(match: re.Match[str]) -> str:
        return r"#?(?P<id>\d{1,12})" if match[1] == "id" else f"(?P<{match[1]}>.+?)"

    return re.compile(re.sub(r"\\\{(\w+)\\\}", blank, re.escape(form)) + r"(?:ください)?[.!?。！？]*", re.I | re.S)
