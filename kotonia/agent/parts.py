"""Cutting a message into its requests, and closed questions about the owner's words."""

import re
import tomllib
from pathlib import Path

from kotonia.agent import examples
from kotonia.agent.context import Context
from kotonia.agent.tool import Tool
from kotonia.agent.tools import TOOLS
from kotonia.model.form import Form
from kotonia.text.sentences import JOINT
from kotonia.text.words import has, keywords, terms
from kotonia.trust import Untrusted, defuse, line

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

MAX_CALLS = 8  # for one message
SEEN = 500  # characters of a part that the model is shown
SOME_FIT, LEAST_FIT = 0.19, 0.125  # that a tool needs: as a rule, and where the words tell of or order a deed
_PLAIN_FIT = 0.3  # with a tool's examples
_SIDES = 2.0  # log-odds for a further request, where the sides plainly fit two tools, and against it where it fits none
_KINDS = ("question", "order", "report", "remark")
_ANEW = re.compile(r"(?i)[,;.?!] (?:and|also|then)(?: \w+)?$")  # e.g. ", and", which joins clauses and not things
_LISTING = re.compile(r"\w and \| (?:the|an?|my|our|to|for|from|at|in) ")  # e.g. "the ferry and | the hotel"


def parts_of(ctx: Context, text: str) -> list[str]:
    joints = [each for each in JOINT.finditer(text) if terms(text[: each.start()]) and terms(text[each.end() :])]
    if len(joints) > 3 * MAX_CALLS:
        return [text]
    ends = [each.start() for each in joints[1:]] + [len(text)]
    parts, start = [], 0
    for joint, end in zip(joints, ends, strict=False):
        one, other = text[start : joint.end()].rstrip()[-SEEN:], text[joint.end() : end][:SEEN]
        if _is_apart(ctx, one, other):
            parts.append(text[start : joint.start()])
            start = joint.end()
    return [*parts, text[start:]]


def _is_apart(ctx: Context, one: str, other: str) -> bool:
    """Whether a further request starts after `one`, which ends with the joint. A remark stays with its request."""
    if _LISTING.search(f"{one} | {other}") or (second := kind_of(ctx, other)) == "remark":
        return False
    (tool, fit), (next_tool, next_fit) = _fittest(ctx, one, first := kind_of(ctx, one)), _fittest(ctx, other, second)
    odds, adds = odds_of(ctx, "apart", f"{one} | {other}"), one[-1].isalpha()  # by a word such as "and"
    ends = one[-1] in ".?!。？！"
    if second == "report":  # it may also be the first one's detail, or a draft's text
        return (bool(_ANEW.search(one)) and tool.effect != "write") or (first == "report" and ends and odds > 0)
    is_a_deed = fit > LEAST_FIT and {"order": tool.changes, "report": tool.effect == "act"}.get(first)
    asks = first == "question" or (first == "order" and tool is not TOOLS["read"])
    if asks and tool is next_tool and not tool.changes and tool is not TOOLS["read"]:  # more about the same list
        return False
    if second == "question" and not is_a_deed:  # of two that are read together, one gets no answer
        return asks and bool(keywords(one) and keywords(other)[1:]) and (adds or (ends and odds > -1))
    if second == "question":
        return bool(keywords(other))
    are_two = tool is not next_tool and min(fit, next_fit) > _PLAIN_FIT
    may_start = is_a_deed or asks or are_two or (adds and next_fit > _PLAIN_FIT)
    return may_start and odds + _SIDES * (are_two - (next_fit <= SOME_FIT)) > 0


def kind_of(ctx: Context, words: str) -> str:
    """People leave out the question mark."""
    if has(words, "?", "？"):
        return "question"
    form = _form(ctx, "kind", flat(words))
    scores = ctx.model.score(*form.question(WORDS["kind"]["label"], [f" {each}" for each in _KINDS]))
    return _KINDS[scores.index(max(scores))]


def _fittest(ctx: Context, words: str, kind: str) -> tuple[Tool, float]:
    return max(allowed(examples_for(ctx).read(words)[0], kind).items(), key=lambda each: each[1])


def allowed(values: dict[Tool, float], kind: str) -> dict[Tool, float]:
    return {tool: value for tool, value in values.items() if kind == "question" or not tool.only_asked}


def examples_for(ctx: Context) -> examples.Examples:
    return examples.shipped(ctx.meaning.embedder if ctx.meaning else None)


def odds_of(ctx: Context, question: str, text: str) -> float:
    return _form(ctx, question, text).odds(ctx.model, WORDS[question]["label"])


def _form(ctx: Context, question: str, text: str) -> Form:
    form = WORDS[question]
    solved = [(example, f"{form['label']}: {answer}") for example, answer in form["examples"]]
    return Form.taught(form["instruction"], solved, defuse(text)).prepared(ctx.model)


def flat(words: str) -> str:
    return defuse(line(Untrusted(words), SEEN))
