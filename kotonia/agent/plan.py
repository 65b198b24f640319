"""From the owner's words to calls. The model sees nothing here but those words, so no mail can cause or change a call.

Each part of a message gets a call. In doubt, that is to read.
"""

import ast
import difflib
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from kotonia.agent import commands, pace, sentences
from kotonia.agent.context import Context
from kotonia.agent.examples import Example
from kotonia.agent.parts import (
    LEAST_FIT,
    MAX_CALLS,
    PLAIN_FIT,
    SEEN,
    SOME_FIT,
    allowed,
    examples_for,
    flat,
    kind_of,
    odds_of,
    parts_of,
)
from kotonia.agent.tool import Call, Tool
from kotonia.agent.tools import TOOLS
from kotonia.errors import ConfigError
from kotonia.model import Message
from kotonia.text.sentences import JOINT
from kotonia.text.urls import extract_urls
from kotonia.text.words import has, key_stems, keywords, terms

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

_TOLD = 2.0  # log-odds from which the owner has told an action to happen
_EXAMPLES = 5  # that the model is shown
_FIT = 40.0  # what the examples' fit counts for, beside the model's log-probability
_LEAD = 3.0  # by which a tool must be ahead of any other to be sure
_GREAT_LEAD, _FAIR_LEAD = 15.0, 11.0  # over reading, that it needs without that fit
_NAMES = ("about", "on")  # arguments that still hold without a word that the model added
_TYPO = 0.7  # how like a word of the owner's the model's spelling of it must be


def plan(ctx: Context, request: str) -> list[Call]:
    if request.startswith("/") and not ctx.unattended:
        return [commands.read(ctx, request)]
    text = sentences.bare(request)
    if (whole := _by_code(ctx, text)) and _is_one_request(ctx, whole[0]):
        return whole
    calls: list[Call] = []
    before = ctx.past[-1].question if ctx.past else ""
    for part in map(sentences.bare, parts_of(ctx, text)):
        for call in _by_code(ctx, part) or _by_model(ctx, part, before):
            for each in _warranted(ctx, call, text) if call.tool.effect == "act" else [call]:
                _add(calls, each)
        before = part
    if len(calls) > MAX_CALLS:
        raise ConfigError(f"That is more than {MAX_CALLS} requests, so none was done. Send a few at a time.")
    return calls


def _by_code(ctx: Context, text: str) -> list[Call]:
    """A standing approval names the exact call, so no model has a say in one for an address."""
    found = sentences.read(ctx, text)
    if not (urls := extract_urls(text)[:MAX_CALLS]) or (found and found.tool.effect == "write"):
        return [found] if found else []
    if re.search(r"(?i)\bverify\b|\b(?:links?|urls?)\b.*\b(?:real|work|valid|dead)|リンク.*確認", text):
        return [TOOLS["verify_links"].call({"text": " ".join(urls)}, text, "told")]
    return [TOOLS["fetch"].call({"url": url}, text, "told") for url in urls]


def _is_one_request(ctx: Context, call: Call) -> bool:
    """A sentence's blank would swallow a second one. A list with "and" in it is still one."""
    if call.tool.effect == "network":
        return True
    if call.tool.effect == "write":
        _, *later = JOINT.split(call.words)
        return not any(has(each, "?", "？") or sentences.read(ctx, each) for each in later)
    return not JOINT.search(call.words.rstrip("。？！"))


def _by_model(ctx: Context, part: str, before: str) -> list[Call]:
    fits, nearest = examples_for(ctx).read(part[:SEEN])
    tool, is_sure = _chosen(ctx, part, fits, nearest)
    calls, words = list[Call](), part if tool.changes else f"{before}\n{part}"
    for given in _written(ctx, tool, _request(before, part), nearest) if any(tool.examples.values()) else [{}]:
        # A change takes no name from the request before it: "it" is what was shown, not what was asked.
        about = str(given.get("about", ""))
        names = () if tool.changes and (key_stems(about) - key_stems(part)) & key_stems(before) else _NAMES
        own_words = {name: _own(value, words, whole=name not in names) for name, value in given.items()}
        known = {name: value for name, value in own_words.items() if value and name in tool.schema.model_fields}
        is_told = is_sure and not (tool.effect == "act" and (calls or known.get("about", "") != about))
        if tool is TOOLS["remind"] and not (is_told or "when" in known or ctx.moment(part)):
            return [_reading(part)]
        try:
            calls.append(tool.call(known, part, "told" if is_told else "guessed"))
        except ValidationError:
            calls.append(_reading(part))
    return calls


def _written(ctx: Context, tool: Tool, request: Message, nearest: Sequence[Example]) -> list[dict[str, object]]:
    """The arguments of each call."""
    own = [each for each in nearest if each.tool is tool][:_EXAMPLES]
    turns = [Message("system", WORDS["arguments"])]
    for each in reversed(own):
        turns += [_request(each.before, each.request), Message("assistant", f"{tool.name}({each.arguments})")]
    (written,) = ctx.model.line_each([[*turns, request, Message("assistant", f"{tool.name}(")]], max_tokens=100)
    return _arguments(tool, f"{tool.name}({written}") or [{}]


def _chosen(ctx: Context, part: str, fits: dict[Tool, float], nearest: Sequence[Example]) -> tuple[Tool, bool]:
    """With whether that is sure. A small model alone goes by a tool's name, and the examples alone by the topic."""
    start = [Message("system", "\n".join([WORDS["choosing"], *(f"{each.name}: {each.meaning}" for each in fits)]))]
    turns = []
    for tool in reversed(sorted(fits, key=lambda each: -fits[each])[:_EXAMPLES]):
        example = next(each for each in nearest if each.tool is tool)
        turns += [_request("", example.request), Message("assistant", f"Tool: {tool.name}")]
    ctx.model.prepare(start)
    prompt = [*start, *turns, _request("", part), Message("assistant", "Tool:")]
    with pace.measured(ctx):
        scores = ctx.model.score(prompt, [f" {each.name}" for each in fits])
    kind = kind_of(ctx, part)
    totals = allowed({tool: score + _FIT * fits[tool] for tool, score in zip(fits, scores, strict=True)}, kind)
    best = max(totals, key=lambda each: totals[each] - _needed(each, fits[each], kind))
    if kind == "report" and scores[list(fits).index(TOOLS["done"])] == max(scores):  # the examples go by its topic
        best = TOOLS["done"]
    return best, all(totals[best] - total > _LEAD for tool, total in totals.items() if tool is not best)


def _needed(tool: Tool, fit: float, kind: str) -> float:
    """Its lead over reading. In doubt a question is read, and a deed is asked about."""
    if tool is TOOLS["read"]:
        return 0
    if tool.effect != "network" and (kind == "report" or (tool.changes and kind != "question")):
        return 0 if fit > LEAST_FIT else _FAIR_LEAD
    return _LEAD * (1 + tool.changes) if fit > (PLAIN_FIT if tool.changes else SOME_FIT) else _GREAT_LEAD


def _request(before: str, request: str) -> Message:
    return Message("user", f"(Before: {flat(before)})\n{flat(request)}" if before else flat(request))


def _arguments(tool: Tool, written: str) -> list[dict[str, object]]:
    """Of each call of that tool on the line. None if it is not Python's syntax with plain values."""
    found = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(written)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == tool.name:
                found.append({str(each.arg): ast.literal_eval(each.value) for each in node.keywords})
    return found


def _own(value: object, words: str, *, whole: bool = False) -> object:
    """What the owner said of it, give or take a typo. A word that the model added goes, and voids a `whole` text."""
    if isinstance(value, list):  # with one thing missing, its sum would be wrong
        return things if all(things := [_own(str(each), words) for each in value]) else []
    if not isinstance(value, str):
        return value is True
    said, value = terms(words.lower()), value if "_" in words else value.replace("_", " ")
    new = (each for each in keywords(value) if each not in words.lower())
    for added in (each for each in new if not (each.isalpha() and difflib.get_close_matches(each, said, 1, _TYPO))):
        value = re.sub(re.escape(added), "", value, flags=re.IGNORECASE).strip()
        if whole or added in keywords(value) or not keywords(value):
            return ""
    return value


def _warranted(ctx: Context, call: Call, message: str) -> list[Call]:
    """The model reads whether the whole message tells the action to happen. A question never does."""
    what = flat(" ".join(map(str, call.arguments.values()))) or "it"
    if (odds := odds_of(ctx, "told", f"{flat(message)}\n{call.tool.meaning.capitalize()}: {what}")) < 0:
        unchanged = TOOLS["say"].call({"text": ctx.say("nothing_changed")}, call.words, "guessed")
        return [unchanged, _reading(call.words, call.arguments.get("about", ""))]
    return [call if odds > _TOLD and kind_of(ctx, call.words) != "question" else replace(call, warrant="guessed")]


def _add(calls: list[Call], call: Call) -> None:
    """The rest of a request may say in full what its start only hinted at."""
    if not (calls and calls[-1].tool is call.tool and _goes_on(last := calls[-1], call)):
        calls.append(call)
    elif call.tool.effect == "write" and len(call.arguments) > len(last.arguments):
        calls[-1] = call
    elif call.words != last.words:
        calls[-1] = replace(last, words=f"{last.words} {call.words}")


def _goes_on(last: Call, call: Call) -> bool:
    """Whether it is only the rest of the call before it, such as "and when is it due?"."""
    named = [str(value) for name, value in call.arguments.items() if name != "when" or call.tool.effect != "write"]
    new = keywords(" ".join(named))
    if call.tool is TOOLS["read"] and (new or not named) and call.words != last.words:
        return last.words.endswith((".", "!")) or len(keywords(call.words)) < 2  # after a remark, or in one word
    are_both_whole = {"when", "text"} <= call.arguments.keys() & last.arguments.keys()  # two reminders
    return not (new or are_both_whole) or last.arguments == call.arguments


def _reading(words: str, about: str = "") -> Call:
    return TOOLS["read"].call({"about": about}, words, "guessed")
