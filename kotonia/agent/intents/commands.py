"""Slash commands: each main job, with no tool choice. A call that the owner types whole needs no approval."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ValidationError

from kotonia.agent import calls
from kotonia.agent.context import Context
from kotonia.agent.intents import changes
from kotonia.agent.intents.plan import Plan, meant

# The usage and the meaning of each. The chat itself handles the last two.
COMMANDS = {
    "/missed": ("[DAYS]", "alerts since yesterday, or for that many days"),
    "/mail": ("[DAYS]", "all mail since yesterday, or for that many days"),
    "/unanswered": ("[DAYS]", "mail that waits for your reply"),
    "/due": ("[DAYS]", "deadlines and reminders"),
    "/search": ("WORDS", "find stored mail"),
    "/show": ("ID", "read a mail"),
    "/why": ("ID", "why a mail alerted or stayed quiet"),
    "/done": ("ID", "close an alert or a reminder"),
    "/snooze": ("ID WHEN", "be reminded of it then"),
    "/noise": ("ID", "say that mail like it is not wanted"),
    "/important": ("ID", "say that it is"),
    "/draft": ("ID TEXT", 'save a reply as a local file; "quoted text" is kept word for word'),
    "/remember": ("FACT", "add a line to MEMORY.md"),
    "/memory": ("", "what the memory files hold"),
    "/remind": ("WHEN TEXT", "set a reminder"),
    "/rule": ("ITEM", "add a line to HEARTBEAT.md"),
    "/web": ("WORDS", "search the web"),
    "/fetch": ("URL", "read a web page"),
    "/research": ("QUESTION", "search, read and report with checked links"),
    "/verify": ("URL…", "check that links are real"),
    "/help": ("", "this list"),
    "/new": ("", "start a new conversation"),
    "/quit": ("", "leave; so does Ctrl-D"),
}
EXAMPLES = """Or ask in your own words, in English or Japanese:
  What did I miss today?               How much is the water bill and when is it due?
  Whom have I not answered?            Why was that one quiet?
  Draft a reply saying I can come.     Remind me on Friday to call Ada.
  Remember that Ada is my sister.      From now on tell me about school trips.
Ctrl-C stops an answer."""


def read(ctx: Context, request: str, cited: Sequence[int]) -> Plan:
    name, rest = re.split(r"\s", f"{request} ", maxsplit=1)
    name, rest = name.lower(), rest.strip()
    if name not in COMMANDS:
        close = "".join(f" Did you mean {each}?" for each in difflib.get_close_matches(name, COMMANDS, 1))
        return Plan(say=f"There is no such command.{close} /help lists them.")
    try:
        return _plan(ctx, name, rest, cited)
    except ValidationError:
        return Plan(say=f"Usage: {name} {COMMANDS[name][0]}")


def _plan(ctx: Context, name: str, rest: str, cited: Sequence[int]) -> Plan:
    if name == "/remind":
        return replace(changes.remind(ctx, rest, cited), author="owner")
    if name == "/draft":
        first, _, gist = rest.partition(" ")
        by_id = first.lstrip("#").isdecimal()
        return changes.draft_to(ctx, first, gist, cited) if by_id else changes.draft_to(ctx, "", rest, cited)
    if name == "/rule":
        return Plan([calls.EditChecklist(item=rest)])  # asked all the same, to show the diff
    if name in ("/show", "/why"):
        tool = calls.ReadMail if name == "/show" else calls.Explain
        return Plan([tool.model_validate({"id": meant(ctx, rest, cited)})], "owner")
    simple: dict[str, tuple[type[calls.Call], dict[str, object]]] = {
        "/missed": (calls.ListAlerts, {"days": rest or 1}),
        "/mail": (calls.ListMail, {"days": rest or 1}),
        "/unanswered": (calls.ListUnanswered, {"days": rest or 30}),
        "/due": (calls.ListDeadlines, {"days": rest or 30}),
        "/search": (calls.SearchMail, {"query": rest}),
        "/remember": (calls.Remember, {"text": rest}),
        "/memory": (calls.ReadMemory, {}),
        "/web": (calls.WebSearch, {"query": rest}),
        "/fetch": (calls.Fetch, {"url": rest}),
        "/research": (calls.Research, {"question": rest}),
        "/verify": (calls.VerifyLinks, {"text": rest}),
    }
    if name in simple:
        kind, arguments = simple[name]
        return Plan([kind.model_validate(arguments)], "owner")
    lines = [f"{f'{name} {usage}':21}{meaning}" for name, (usage, meaning) in COMMANDS.items()]
    return Plan(say="\n".join([*lines, "", EXAMPLES]))
