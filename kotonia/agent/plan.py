"""From the owner's words to calls. The model sees nothing here but those words, so no mail can cause or change a call.

Code cuts a message where the model finds a further request, so each part gets a call. In doubt, that is to read.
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

from kotonia.agent import commands, examples, pace, sentences
from kotonia.agent.context import Context
from kotonia.agent.examples import Example
from kotonia.agent.tool import Call, Tool
from kotonia.agent.tools import TOOLS
from kotonia.errors import ConfigError
from kotonia.model import Message
from kotonia.model.form import Form
from kotonia.text.sentences import JOINT
from kotonia.text.urls import extract_urls
from kotonia.text.words import keywords, terms
from kotonia.trust import Untrusted, defuse, line

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

MAX_CALLS = 8  # for one message
_SEEN = 500  # characters of a part that the model is shown
_TOLD = 2.0  # log-odds from which the owner has told an action to happen
_SIDES = 2.0  # log-odds for or against a further request, by how the two sides fit the examples
_WRITE_FIT, _SOME_FIT, _PLAIN_FIT = 0.125, 0.19, 0.3  # with a tool's examples: for a write, for a list, and a plain one
_EXAMPLES = 5  # that the model is shown
_FIT = 30.0  # what the examples' fit counts for, beside the model's log-probability
_LEAD = 3.0  # by which a tool must be ahead of reading, and of any other to be sure
_GREAT_LEAD = 15.0  # over reading, for a tool whose examples do not fit
_TYPO = 0.7  # how like a word of the owner's the model's spelling of it must be


def plan(ctx: Context, request: str) -> list[Call]:
    if request.startswith("/") and not ctx.unattended:
        return [commands.read(ctx, request)]
    text = sentences.bare(request)
    if (whole := _by_code(ctx, text)) and _is_one_request(ctx, whole[0]):
        return whole
    calls: list[Call] = []
    before = ctx.past[-1].question if ctx.past else ""
    for part in map(sentences.bare, _parts(ctx, text)):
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
        return not any(_is_question(each) or sentences.read(ctx, each) for each in later)
    return not JOINT.search(call.words.rstrip("。？！"))


def _parts(ctx: Context, text: str) -> list[str]:
    joints = [each for each in JOINT.finditer(text) if terms(text[: each.start()]) and terms(text[each.end() :])]
    if len(joints) > 3 * MAX_CALLS:
        return [text]
    ends = [each.start() for each in joints[1:]] + [len(text)]
    parts, start = [], 0
    for joint, end in zip(joints, ends, strict=False):
        one, other = text[start : joint.end()].rstrip()[-_SEEN:], text[joint.end() : end][:_SEEN]
        if _odds(ctx, "apart", f"{one} | {other}") + _SIDES * _by_examples(ctx, one, other) > 0:
            parts.append(text[start : joint.start()])
            start = joint.end()
    return [*parts, text[start:]]


def _by_examples(ctx: Context, *sides: str) -> int:
    """-1 if a side is like no request, as a remark is. 1 if they are plainly two.

    They are if a question follows a full stop, or if they fit two tools of which one would change something.
    """
    tools, least = set(), 1.0
    for side in sides:
        fits, _ = _examples(ctx).read(side)
        tools.add(best := max(fits, key=fits.__getitem__))
        least = least if _is_question(side) else min(least, fits[best])
    if least <= _SOME_FIT:
        return -1
    is_a_turn = sides[0].endswith(tuple(".!。！")) and _is_question(sides[1])
    return is_a_turn or (least > _PLAIN_FIT and len(tools) > 1 and any(each.effect != "read" for each in tools))


def _examples(ctx: Context) -> examples.Examples:
    return examples.shipped(ctx.meaning.embedder if ctx.meaning else None)


def _by_model(ctx: Context, part: str, before: str) -> list[Call]:
    fits, nearest = _examples(ctx).read(part[:_SEEN])
    tool, is_sure = _chosen(ctx, part, fits, nearest)
    written = ")"
    if any(tool.examples.values()):
        own = [each for each in nearest if each.tool is tool][:_EXAMPLES]
        turns = [Message("system", WORDS["arguments"])]
        for each in reversed(own):
            turns += [_request(each.before, each.request), Message("assistant", f"{tool.name}({each.arguments})")]
        prompt = [*turns, _request(before, part), Message("assistant", f"{tool.name}(")]
        (written,) = ctx.model.line_each([prompt], max_tokens=100)
    calls, words = [], part if tool.effect == "write" else f"{before}\n{part}"
    for given in _arguments(tool, f"{tool.name}({written}") or [{}]:
        own_words = {name: value for name, value in given.items() if _is_own(value, words)}
        known = {name: value for name, value in own_words.items() if name in tool.schema.model_fields}
        try:
            calls.append(tool.call(known, part, "told" if is_sure else "guessed"))
        except ValidationError:
            calls.append(_reading(part))
    return calls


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
    totals = {tool: score + _FIT * fits[tool] for tool, score in zip(fits, scores, strict=True)}
    best, second = sorted(totals, key=lambda each: -totals[each])[:2]
    least = _LEAD if fits[best] > _SOME_FIT else _GREAT_LEAD
    if best.effect in ("act", "write") and not _is_question(part):  # in doubt an order is asked about, not read
        least = 0 if best.effect == "act" or fits[best] > _WRITE_FIT else _GREAT_LEAD
    if totals[best] - totals[TOOLS["read"]] < least:
        return TOOLS["read"], False
    return best, totals[best] - totals[second] > _LEAD


def _is_question(words: str) -> bool:
    return words.endswith(("?", "？"))


def _request(before: str, request: str) -> Message:
    return Message("user", f"(Before: {_flat(before)})\n{_flat(request)}" if before else _flat(request))


def _flat(words: str) -> str:
    return defuse(line(Untrusted(words), _SEEN))


def _arguments(tool: Tool, written: str) -> list[dict[str, object]]:
    """Of each call of that tool on the line. None if it is not Python's syntax with plain values."""
    found = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(written)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == tool.name:
                found.append({str(each.arg): ast.literal_eval(each.value) for each in node.keywords})
    return found


def _is_own(value: object, words: str) -> bool:
    """Whether the owner said it, give or take a typo. A thing in a list may have gained a word."""
    if isinstance(value, list):
        return all(any(_is_own(word, words) for word in keywords(str(each))) for each in value)
    if not isinstance(value, str):
        return isinstance(value, bool)
    said = terms(words.lower())
    new = [each for each in keywords(value) if each not in words.lower()]
    return all(each.isalpha() and difflib.get_close_matches(each, said, 1, _TYPO) for each in new)


def _warranted(ctx: Context, call: Call, message: str) -> list[Call]:
    """The model reads whether the whole message tells the action to happen. A question never does."""
    shown = f"{_flat(message)}\n{call.tool.meaning.capitalize()}: {_flat(' '.join(map(str, call.arguments.values())))}"
    odds = _odds(ctx, "told", shown)
    if odds < 0:
        unchanged = TOOLS["say"].call({"text": ctx.say("nothing_changed")}, call.words, "guessed")
        return [unchanged, _reading(call.words)]
    return [call if odds > _TOLD and not _is_question(call.words) else replace(call, warrant="guessed")]


def _add(calls: list[Call], call: Call) -> None:
    if not (calls and calls[-1].tool is call.tool and _goes_on(calls[-1], call)):
        calls.append(call)
    elif call.words != calls[-1].words:
        calls[-1] = replace(calls[-1], words=f"{calls[-1].words} {call.words}")


def _goes_on(last: Call, call: Call) -> bool:
    """Whether it is only the rest of the call before it, such as "and when is it due?"."""
    named = [str(value) for name, value in call.arguments.items() if name != "when" or call.tool.effect != "write"]
    new = keywords(" ".join(named))
    if call.tool.effect == "act":  # for "mark it paid", the model borrows some word from before
        new = [each for each in new if _is_own(each, call.words)]
    if call.tool is TOOLS["read"] and (new or not named) and call.words != last.words:
        is_a_remark = last.words.endswith((".", "!"))  # of two questions that are read together, one gets no answer
        return is_a_remark or len(keywords(call.words)) < 2
    return not new or last.arguments == call.arguments


def _reading(words: str) -> Call:
    return TOOLS["read"].call({}, words, "guessed")


def _odds(ctx: Context, question: str, text: str) -> float:
    form = WORDS[question]
    solved = [(example, f"{form['label']}: {answer}") for example, answer in form["examples"]]
    return Form.taught(form["instruction"], solved, defuse(text)).prepared(ctx.model).odds(ctx.model, form["label"])
