"""Slash commands. They need no model, and a call that the owner types whole needs no approval."""

import difflib
import re

from kotonia.agent import reminder_text
from kotonia.agent.context import Context
from kotonia.agent.tool import Call
from kotonia.agent.tools import TOOLS
from kotonia.text.dates import parse_when

BY_NAME = {each.command.split()[0]: each for each in TOOLS.values() if each.command}
_OF_THE_CHAT = {"/help": "this list", "/new": "start a new conversation", "/quit": "leave; so does Ctrl-D"}
NAMES = [*BY_NAME, *_OF_THE_CHAT]
_EXAMPLES = """Or ask in your own words, in English or Japanese:
  What did I miss today?               Why is the water bill higher this month?
  What is on this week?                I paid the water bill, and remind me on Friday to call Ada.
  Draft a reply saying I can come.     What did I spend last month?
  Remember that Ada is my sister.      From now on tell me about school trips.
Ctrl-C stops an answer."""

_ID_FIRST = re.compile(r"#?(\d{1,12})(?: (.*))?", re.DOTALL)  # e.g. #12 tomorrow


def read(ctx: Context, request: str) -> Call:
    name, *after = request.split(maxsplit=1)
    name, rest = name.lower(), "".join(after).strip()
    if name in _OF_THE_CHAT:
        meanings = {each.command: each.meaning for each in BY_NAME.values()} | _OF_THE_CHAT
        return _saying("\n".join([*(f"{usage:21}{meaning}" for usage, meaning in meanings.items()), "", _EXAMPLES]))
    if not (tool := BY_NAME.get(name)):
        close = "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(name, NAMES, 1))
        return _saying(f"There is no such command.{close} /help lists them.")
    if (values := _values(ctx, tool.command.partition(" ")[2], rest)) is None:
        return _saying(f"Usage: {tool.command}")
    return tool.call(dict(zip(tool.schema.model_fields, values, strict=False)), request, "typed")


def _saying(text: str) -> Call:
    return Call(TOOLS["say"], {"text": text}, "", "typed")


def _values(ctx: Context, usage: str, rest: str) -> list[str] | None:
    """One for each word of the usage. With no ID, the mail last shown is meant."""
    numbered = _ID_FIRST.fullmatch(rest)
    match usage:
        case "":
            return []
        case "[DAYS]":
            return [rest] if not rest or (rest.isdecimal() and len(rest) < 5 and int(rest) <= 3650) else None
        case "ID" | "ID…":
            return [rest] if rest or ctx.shown else None
        case "ID WHEN":  # the 3 of "/snooze 3 days" is no ID
            if numbered and (not numbered[2] or parse_when(numbered[2], ctx.now) or not parse_when(rest, ctx.now)):
                return [numbered[1], numbered[2]] if numbered[2] else None
            return ["", rest] if rest and ctx.shown else None
        case "ID TEXT":
            if numbered:
                return [numbered[1], numbered[2] or ""]
            return ["", rest] if ctx.shown else None
        case "WHEN TEXT":
            return list(reminder_text.split(rest, ctx.now) or ())
    return [rest] if rest else None
