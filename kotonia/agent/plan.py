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
from kotonia.text.words import has, key_stems, keywords, terms
from kotonia.trust import Untrusted, defuse, line

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

MAX_CALLS = 8  # for one message
_SEEN = 500  # characters of a part that the model is shown
_TOLD = 2.0  # log-odds from which the owner has told an action to happen
_SIDES = 2.0  # log-odds for a further request, where the sides plainly fit two tools, and against it where it fits none
_PLAIN_FIT = 0.3  # with a tool's examples
_EXAMPLES = 5  # that the model is shown
_FIT = 40.0  # what the examples' fit counts for, beside the model's log-probability
_LEAD = 3.0  # by which a tool must be ahead of any other to be sure
_SOME_FIT, _LEAST_FIT = 0.19, 0.125  # that a tool needs: as a rule, and where the words tell of or order a deed
_GREAT_LEAD, _FAIR_LEAD = 15.0, 11.0  # over reading, that it needs without that fit
_KINDS = ("question", "order", "report", "remark")
_ANEW = re.compile(r"(?i)[,;.?!] (?:and|also|then)(?: \w+)?$")  # e.g. ", and", which joins clauses and not things
_LISTING = re.compile(r"\w and \| (?:the|an?|my|our|to|for|from|at|in) ")  # e.g. "the ferry and | the hotel"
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
        return not any(_has_a_mark(each) or sentences.read(ctx, each) for each in later)
    return not JOINT.search(call.words.rstrip("。？！"))


def _parts(ctx: Context, text: str) -> list[str]:
    joints = [each for each in JOINT.finditer(text) if terms(text[: each.start()]) and terms(text[each.end() :])]
    if len(joints) > 3 * MAX_CALLS:
        return [text]
    ends = [each.start() for each in joints[1:]] + [len(text)]
    parts, start = [], 0
    for joint, end in zip(joints, ends, strict=False):
        one, other = text[start : joint.end()].rstrip()[-_SEEN:], text[joint.end() : end][:_SEEN]
        if _is_apart(ctx, one, other):
            parts.append(text[start : joint.start()])
            start = joint.end()
    return [*parts, text[start:]]


def _is_apart(ctx: Context, one: str, other: str) -> bool:
    """Whether a further request starts after `one`, which ends with the joint. A remark stays with its request."""
    if _LISTING.search(f"{one} | {other}") or (second := _kind(ctx, other)) == "remark":
        return False
    (tool, fit), (next_tool, next_fit) = _fittest(ctx, one, first := _kind(ctx, one)), _fittest(ctx, other, second)
    odds, adds = _odds(ctx, "apart", f"{one} | {other}"), one[-1].isalpha()  # by a word such as "and"
    ends = one[-1] in ".?!。？！"
    if second == "report":  # it may also be the first one's detail, or a draft's text
        return (bool(_ANEW.search(one)) and tool.effect != "write") or (first == "report" and ends and odds > 0)
    is_a_deed = fit > _LEAST_FIT and {"order": tool.changes, "report": tool.effect == "act"}.get(first)
    asks = first == "question" or (first == "order" and tool is not TOOLS["read"])
    if asks and tool is next_tool and not tool.changes and tool is not TOOLS["read"]:  # more about the same list
        return False
    if second == "question" and not is_a_deed:  # of two that are read together, one gets no answer
        return asks and bool(keywords(one) and keywords(other)[1:]) and (adds or (ends and odds > -1))
    if second == "question":
        return bool(keywords(other))
    are_two = tool is not next_tool and min(fit, next_fit) > _PLAIN_FIT
    may_start = is_a_deed or asks or are_two or (adds and next_fit > _PLAIN_FIT)
    return may_start and odds + _SIDES * (are_two - (next_fit <= _SOME_FIT)) > 0


def _kind(ctx: Context, words: str) -> str:
    """People leave out the question mark."""
    if has(words, "?", "？"):
        return "question"
    form = _form(ctx, "kind", _flat(words))
    scores = ctx.model.score(*form.question(WORDS["kind"]["label"], [f" {each}" for each in _KINDS]))
    return _KINDS[scores.index(max(scores))]


def _fittest(ctx: Context, words: str, kind: str) -> tuple[Tool, float]:
    return max(_allowed(_examples(ctx).read(words)[0], kind).items(), key=lambda each: each[1])


def _allowed(values: dict[Tool, float], kind: str) -> dict[Tool, float]:
    return {tool: value for tool, value in values.items() if kind == "question" or not tool.only_asked}


def _examples(ctx: Context) -> examples.Examples:
    return examples.shipped(ctx.meaning.embedder if ctx.meaning else None)


def _by_model(ctx: Context, part: str, before: str) -> list[Call]:
    fits, nearest = _examples(ctx).read(part[:_SEEN])
    tool, is_sure = _chosen(ctx, part, fits, nearest)
    calls, words = list[Call](), part if tool.changes else f"{before}\n{part}"
    for given in _written(ctx, tool, _request(before, part), nearest) if any(tool.examples.values()) else [{}]:
        # A change takes no name from the request before it: "it" is what was shown, not what was asked.
        about = str(given.get("about", ""))
        names = () if tool.changes and (key_stems(about) - key_stems(part)) & key_stems(before) else _NAMES
        own_words = {name: _own(value, words, whole=name not in names) for name, value in given.items()}
        known = {name: value for name, value in own_words.items() if value and name in tool.schema.model_fields}
        is_told = is_sure and not (tool.effect == "act" and (calls or known.get("about", "") != about))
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
    kind = _kind(ctx, part)
    totals = _allowed({tool: score + _FIT * fits[tool] for tool, score in zip(fits, scores, strict=True)}, kind)
    best = max(totals, key=lambda each: totals[each] - _needed(each, fits[each], kind))
    return best, all(totals[best] - total > _LEAD for tool, total in totals.items() if tool is not best)


def _needed(tool: Tool, fit: float, kind: str) -> float:
    """Its lead over reading. In doubt a question is read, and a deed is asked about."""
    if tool is TOOLS["read"]:
        return 0
    if kind == "report" or (tool.changes and kind != "question"):
        return 0 if fit > _LEAST_FIT else _FAIR_LEAD
    return _LEAD * (1 + tool.changes) if fit > _SOME_FIT else _GREAT_LEAD


def _has_a_mark(words: str) -> bool:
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


def _own(value: object, words: str, *, whole: bool = False) -> object:
    """What the owner said of it, give or take a typo. A word that the model added goes, and voids a `whole` text."""
    if isinstance(value, list):
        return [said for each in value if (said := _own(str(each), words))]
    if not isinstance(value, str):
        return value is True
    said = terms(words.lower())
    new = (each for each in keywords(value) if each not in words.lower())
    for added in (each for each in new if not (each.isalpha() and difflib.get_close_matches(each, said, 1, _TYPO))):
        value = re.sub(re.escape(added), "", value, flags=re.IGNORECASE).strip()
        if whole or added in keywords(value) or not keywords(value):
            return ""
    return value


def _warranted(ctx: Context, call: Call, message: str) -> list[Call]:
    """The model reads whether the whole message tells the action to happen. A question never does."""
    what = _flat(" ".join(map(str, call.arguments.values()))) or "it"
    if (odds := _odds(ctx, "told", f"{_flat(message)}\n{call.tool.meaning.capitalize()}: {what}")) < 0:
        unchanged = TOOLS["say"].call({"text": ctx.say("nothing_changed")}, call.words, "guessed")
        return [unchanged, _reading(call.words, call.arguments.get("about", ""))]
    return [call if odds > _TOLD and _kind(ctx, call.words) != "question" else replace(call, warrant="guessed")]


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
    return not new or last.arguments == call.arguments


def _reading(words: str, about: str = "") -> Call:
    return TOOLS["read"].call({"about": about}, words, "guessed")


def _odds(ctx: Context, question: str, text: str) -> float:
    return _form(ctx, question, text).odds(ctx.model, WORDS[question]["label"])


def _form(ctx: Context, question: str, text: str) -> Form:
    form = WORDS[question]
    solved = [(example, f"{form['label']}: {answer}") for example, answer in form["examples"]]
    return Form.taught(form["instruction"], solved, defuse(text)).prepared(ctx.model)
