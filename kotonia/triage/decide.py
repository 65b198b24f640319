"""From the model's answers and the facts to a score for each rule, and to a verdict. Zero is the threshold. No I/O."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kotonia.cards.reader import Part
from kotonia.checklist import Rule
from kotonia.store.cards import Card, Point
from kotonia.store.verdicts import Verdict
from kotonia.triage.feedback import Nudge
from kotonia.triage.topics import About

# A confident model's log-odds run to 30, and say no more than these bounds.
MATCH, USUAL, ACTION, AGAINST, NEAR = (-6.0, 8.0), (-4.0, 2.0), (-4.0, 2.5), (0.0, 6.0), (-3.0, 2.0)
SURE = 2.5  # log-odds from which a No to the rule, or a Yes to what rules it out, is the last word
_DENIED, _RULED_OUT = -1.5, 8.0  # the signs for those, which no others outweigh
CLEAR = 2.0  # the score that an urgent rule needs to wake the owner
BORDERLINE = 0.3  # a match that scores less than this is offered the quiet token
_CLOSE_CALL = 1.5  # the facts are read before the verdict, for a mail that scores no lower than minus this
_CONTRARY = -3.0  # the sign for an advertisement, and for a payment where the rule wants something else
WRITTEN_TO = 0.75  # added for a person whom the owner writes to


class Signs(NamedTuple):
    """What is known of one mail and one rule. The weights have the same fields, and a score is the dot product."""

    match: float  # the log-odds that the mail is a case of the rule, less those for ordinary mail
    action: float  # the log-odds that the owner has to do something
    ruled_out: float  # how surely an Ignore line or the rule's own exception covers the mail
    receipt: float  # 1 if the mail only confirms that all is well, unless the rule asks for such mail
    bulk: float  # 1 for a mass mailing, unless the rule asks for such mail
    base: float  # always 1
    near: float = 0.0  # how near in meaning the gist is to the rule; older verdicts and weights lack it
    facts: float = 0.0  # 1 if the mail has a fact that is news to the owner; less than 0 if it lacks what is wanted


class Match(NamedTuple):
    """One rule, held against the part of the mail that suits it best."""

    score: float
    rule: Rule
    signs: Signs
    part: Part


class History(NamedTuple):
    """What the owner has made of such mail before."""

    feedback: Nudge | None = None
    habit: Nudge | None = None  # from a mail that they answered or starred
    written_to: bool = False


DEFAULT = Signs(match=1.0, action=0.5, ruled_out=-2.0, receipt=-2.0, bulk=-2.0, base=-2.25, near=1.0, facts=1.5)


class Answers(NamedTuple):
    """The model's log-odds for one mail and one rule."""

    match: float
    usual: float  # of the same question, for ordinary mail
    against: float  # the highest among the Ignore lines and the exception


def signs(point: Point, answers: Answers, *, near: float, bulk: bool, wants_routine: bool) -> Signs:
    """Past the bound on a match, a surer model's other answers shrink with it, so that they cannot catch up."""
    action = _within(point.action / max(answers.match / MATCH[1], 1), ACTION)
    return Signs(
        match=_within(answers.match, MATCH) - _within(answers.usual, USUAL),
        action=max(action, 0) if wants_routine else action,
        ruled_out=_within(answers.against + 1, AGAINST),
        receipt=float(point.kind == "receipt" and not wants_routine),
        bulk=float(bulk and not wants_routine),
        base=1.0,
        near=_within(near, NEAR),
    )


def with_facts(found: Signs, card: Card, about: About, *, is_automatic: bool, wants_routine: bool) -> Signs:
    """The model's first reading is easily led off by small print. The facts are each checked against their sentence."""
    routine = ("paid", "ask") if is_automatic else ("paid",)  # a machine always has something to click
    news = {each.type for each in card.of() if not each.doubtful}.difference(routine)
    if wants_routine:
        return found._replace(facts=float(bool(news)))
    perhaps = {"owed"} if card.of("owed") and card.nature == "genuine" else set()
    if about.intersection(news | perhaps) - {"ask"}:
        return _as_asked_for(found)
    if card.of("paid") and not card.of("owed") and ("owed" in about or (_is_all_facts(about) and not news)):
        return found._replace(action=min(found.action, 0), facts=_CONTRARY)
    if news or card.nature == "advertising":
        return found._replace(facts=1.0 if news else _CONTRARY)
    is_lacking = _is_all_facts(about) or (card.kind == "bill" and card.of("paid"))
    return found._replace(facts=-1.0 if is_lacking else 0.0)


def needs_facts(found: Signs, about: About, weights: Signs) -> bool:
    """Whether the mail may alert once its facts are read."""
    is_about_facts = bool(about - {"ask", "other", "phishing"})
    return score(found, weights) >= -_CLOSE_CALL or (is_about_facts and score(_as_asked_for(found), weights) >= 0)


def _is_all_facts(about: About) -> bool:
    return about.isdisjoint({"other", "phishing"})


def _as_asked_for(found: Signs) -> Signs:
    """With the very fact that the rule is about. A ticket or a new price calls for no action, and may come in bulk."""
    return found._replace(action=max(found.action, 0), receipt=0.0, bulk=0.0, near=max(found.near, 0), facts=1.0)


def with_last_word(found: Signs, answers: Answers) -> Signs:
    """Once all is asked. Else the surer a model was of a rule, the less its exception would count."""
    if answers.match <= -SURE:
        found = found._replace(match=min(found.match, _DENIED), facts=min(found.facts, 0))
    return found._replace(ruled_out=_RULED_OUT) if answers.against >= SURE else found


def score(found: Signs, weights: Signs) -> float:
    return sum(sign * weight for sign, weight in zip(found, weights, strict=True))


def verdict(matches: Sequence[Match], history: History) -> Verdict:
    """`matches` has the highest score first. The owner's feedback overrules it, and their habits can only raise it."""
    best = matches[0]
    scores = tuple((each.rule.text, each.score) for each in matches)
    found = Verdict(best.score >= 0, best.score, scores=scores, signs=tuple(best.signs))
    if moves := _moves(best.score, history):
        moved = max(score for score, _ in moves)
        found = replace(found, score=moved, notes=tuple(note for _, note in moves))
        if (moved >= 0) != found.alert:
            return replace(found, alert=moved >= 0, by="feedback" if history.feedback else "habit")
    if not found.alert:
        return found
    return replace(found, rule=best.rule.text, urgent=any(each.rule.urgent for each in matches if each.score >= CLEAR))


def is_borderline(found: Verdict, history: History) -> bool:
    """Whether the model may still decline the alert with the quiet token."""
    return 0 <= found.score < BORDERLINE and found.by == "model" and not history.feedback


def _moves(score: float, history: History) -> list[tuple[float, str]]:
    """Each score that the history makes of it, with the reason."""
    if feedback := history.feedback:
        moved = feedback.applied(score)
        return [(moved, f"your feedback on mail {feedback.correction.stored.id} moved the score to {moved:+.2f}")]
    moves = []
    if habit := history.habit:
        like, moved = habit.correction.stored.id, habit.applied(score)
        undo = f"`kotonia feedback {like} --undo` forgets that"
        moves.append((moved, f"you answered or starred mail {like}, which moved the score to {moved:+.2f}; {undo}"))
    if history.written_to:
        undo = "`kotonia unlearn ADDRESS` stops that"
        moves.append((score + WRITTEN_TO, f"you write to this person, which adds {WRITTEN_TO:.2f}; {undo}"))
    return moves


def _within(value: float, bounds: tuple[float, float]) -> float:
    return max(bounds[0], min(bounds[1], value))
