"""Slash commands: each job, with no model. A call that the owner types whole needs no approval."""

import difflib
import re
from typing import NamedTuple

from kotonia.agent.context import Context
from kotonia.agent.intents import reminders
from kotonia.text.dates import parse_when


class Command(NamedTuple):
    usage: str
    meaning: str
    job: str = ""  # the chat itself handles those with none


COMMANDS = {
    "/brief": Command("", "where things stand", "brief"),
    "/agenda": Command("[DAYS]", "events, deadlines and bills by day", "agenda"),
    "/todo": Command("", "all open bills, requests, alerts and reminders", "todo"),
    "/bills": Command("", "open bills and their sum", "bills"),
    "/missed": Command("[DAYS]", "alerts since yesterday, or for that many days", "missed"),
    "/mail": Command("[DAYS]", "all mail since yesterday, or for that many days", "mail"),
    "/unanswered": Command("[DAYS]", "mail that waits for your reply", "unanswered"),
    "/waiting": Command("", "your mail that waits for a reply", "waiting"),
    "/due": Command("[DAYS]", "deadlines and reminders", "due"),
    "/search": Command("WORDS", "find stored mail", "search"),
    "/show": Command("ID", "read a mail", "show"),
    "/summary": Command("ID", "sum up its thread", "summary"),
    "/translate": Command("ID", "read it in your language", "translate"),
    "/sender": Command("ID", "whether it is from whom it seems to be", "genuine"),
    "/why": Command("ID", "why a mail alerted or stayed quiet", "why"),
    "/done": Command("ID…", "close an alert or a reminder; also 3-7, or all", "done"),
    "/reopen": Command("ID", "open it again", "reopen"),
    "/snooze": Command("ID WHEN", "be reminded of it then", "snooze"),
    "/noise": Command("ID", "say that mail like it is not wanted", "noise"),
    "/important": Command("ID", "say that it is", "important"),
    "/pause": Command("WHEN", "hold all but urgent alerts until then", "pause"),
    "/resume": Command("", "end the pause", "resume"),
    "/check": Command("", "check for mail now", "check"),
    "/draft": Command("ID TEXT", 'save a reply as a local file; "quoted text" is kept word for word', "draft"),
    "/revise": Command("HOW", "change the last draft", "revise"),
    "/remember": Command("FACT", "add a line to MEMORY.md", "remember"),
    "/memory": Command("", "what the memory files hold", "memory"),
    "/remind": Command("WHEN TEXT", "set a reminder", "remind"),
    "/cancel": Command("ID", "cancel a reminder", "cancel"),
    "/rules": Command("", "how HEARTBEAT.md is understood", "rules"),
    "/rule": Command("ITEM", "add a line to HEARTBEAT.md", "rule"),
    "/web": Command("WORDS", "search the web", "web"),
    "/fetch": Command("URL", "read a web page", "fetch"),
    "/research": Command("QUESTION", "search, read and report with checked links", "research"),
    "/verify": Command("URL…", "check that links are real", "verify"),
    "/help": Command("", "this list"),
    "/new": Command("", "start a new conversation"),
    "/quit": Command("", "leave; so does Ctrl-D"),
}
EXAMPLES = """Or ask in your own words, in English or Japanese:
  What did I miss today?               How much is the water bill and when is it due?
  What is on this week?                I paid the water bill.
  Draft a reply saying I can come.     Remind me on Friday to call Ada.
  Remember that Ada is my sister.      From now on tell me about school trips.
Ctrl-C stops an answer."""

_ID_FIRST = re.compile(r"#?(\d{1,12})(?: (.*))?", re.DOTALL)  # e.g. #12 tomorrow


def read(ctx: Context, request: str) -> tuple[str, dict[str, str]]:
    """The job and its parts. The job "say" only says its words."""
    name, *after = request.split(maxsplit=1)
    name, rest = name.lower(), "".join(after).strip()
    if not (command := COMMANDS.get(name)):
        close = "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(name, COMMANDS, 1))
        return "say", {"words": f"There is no such command.{close} /help lists them."}
    if not command.job:
        lines = [f"{f'{name} {each.usage}':21}{each.meaning}" for name, each in COMMANDS.items()]
        return "say", {"words": "\n".join([*lines, "", EXAMPLES])}
    parts = _parts(ctx, command.usage, rest)
    return ("say", {"words": usage(name)}) if parts is None else (command.job, parts)


def usage(typed: str) -> str:
    name = typed.split()[0].lower()
    return f"Usage: {name} {COMMANDS[name].usage}"


def _parts(ctx: Context, usage: str, rest: str) -> dict[str, str] | None:
    numbered = _ID_FIRST.fullmatch(rest)
    match usage:
        case "":
            return {}
        case "[DAYS]":
            return {"days": rest} if not rest or (rest.isdecimal() and len(rest) < 5 and int(rest) <= 3650) else None
        case "ID" | "ID…":
            return {"about": rest}
        case "ID WHEN":  # the 3 of "/snooze 3 days" is no ID
            if numbered and (not numbered[2] or parse_when(numbered[2], ctx.now) or not parse_when(rest, ctx.now)):
                return {"about": numbered[1], "when": numbered[2]} if numbered[2] else None
            return {"when": rest} if rest else None
        case "ID TEXT":
            return {"about": numbered[1], "words": numbered[2] or ""} if numbered else {"words": rest}
        case "WHEN TEXT":
            return reminders.split(rest, ctx.now) or {}
    return {"when" if usage == "WHEN" else "words": rest} if rest else None
