"""Cutting a message into its requests, and closed questions about the owner's words."""

import re
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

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
PLAIN_FIT = 0.3  # with a tool's examples
_SIDES = 2.0  # log-odds for a further request, where the sides plainly fit two tools, and against it where it fits none
_DEEDS = {"order": ("act", "write"), "report": ("act",)}  # the effects that such words can call for
_STOPS = ".?!。？！"
_KINDS = ("question", "order", "report", "remark")
_LISTING = re.compile(r"(?:the|an?|my|our|to|for|from|at|in) ")  # e.g. the hotel, after "the ferry and"


class _Side(NamedTuple):
    """The words before or after a joint."""

    words: str
    kind: str
    fits: dict[Tool, float]

    @property
    def tool(self) -> Tool:
        return max(self.fits, key=self.fits.__getitem__)

    @property
    def fit(self) -> float:
        return self.fits[self.tool]

    @property
    def is_a_deed(self) -> bool:
        return self.fit > LEAST_FIT and self.tool.effect in _DEEDS.get(self.kind, ())

    @property
    def asks(self) -> bool:
        return self.kind == "question" or (self.kind == "order" and self.tool is not TOOLS["read"])


def parts_of(ctx: Context, text: str) -> list[str]:
    joints = [each for each in JOINT.finditer(text) if terms(text[: each.start()]) and terms(text[each.end() :])]
    if len(joints) > 3 * MAX_CALLS:
        return [text]
    ends = [each.start() for each in joints[1:]] + [len(text)]
    parts, start = [], 0
    for joint, end in zip(joints, ends, strict=False):
        other = _side(ctx, text[joint.end() : end][:SEEN])
        one = text[start : joint.end()].rstrip()[-SEEN:]
        if other.kind != "remark" and _is_apart(ctx, _side(ctx, one), other, text[joint.start() - 1 : joint.end()]):
            parts.append(text[start : joint.start()])
            start = joint.end()
    return [*parts, text[start:]]


def _side(ctx: Context, words: str) -> _Side:
    return _Side(words, kind := kind_of(ctx, words), allowed(examples_for(ctx).read(words)[0], kind))


def _is_apart(ctx: Context, one: _Side, other: _Side, joint: str) -> bool:
    """Whether a further request starts at the joint, which comes with the character before it."""
    odds = partial(odds_of, ctx, "apart", f"{one.words} | {other.words}")
    adds, ends, pauses = one.words[-1].isalpha(), one.words[-1] in _STOPS, has(joint, *_STOPS, ",", ";")
    if (adds and not pauses and _LISTING.match(other.words)) or (one.kind == "remark" and not keywords(one.words)):
        return False
    if other.kind == "report":  # it may also be the first one's detail, or a draft's text
        return (adds and pauses and one.tool.effect != "write") or (one.kind == "report" and ends and odds() > 0)
    if _goes_on(one, other, odds):
        return False
    are_two = one.tool is not other.tool and min(one.fit, other.fit) > PLAIN_FIT
    if other.kind == "order":
        may_start = one.is_a_deed or one.asks or are_two or (adds and other.fit > PLAIN_FIT)
        return may_start and odds() + _SIDES * (are_two - (other.fit <= SOME_FIT)) > 0
    if one.is_a_deed or (one.kind == "report" and adds and pauses):
        return bool(keywords(other.words) and terms(other.words)[1:])  # one word only asks whether that is so
    has_a_topic = are_two or bool(keywords(one.words) and keywords(other.words)[1:])
    return one.asks and has_a_topic and (adds or (ends and odds() > -1))  # of two read together, one gets no answer


def _goes_on(one: _Side, other: _Side, odds: Callable[[], float]) -> bool:
    """Whether it tells more of what to write, or asks more of the same list."""
    if one.tool.changes or one.tool is TOOLS["read"]:
        return one.tool.effect == "write" and other.kind == "order" and other.tool is TOOLS["read"]
    return one.asks and (other.tool is one.tool or (other.fits.get(one.tool, 0) > SOME_FIT and odds() < 0))


def kind_of(ctx: Context, words: str) -> str:
    """People leave out the question mark."""
    if has(words, "?", "？"):
        return "question"
    form = _form(ctx, "kind", flat(words))
    scores = ctx.model.score(*form.question(WORDS["kind"]["label"], [f" {each}" for each in _KINDS]))
    return _KINDS[scores.index(max(scores))]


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
