"""Holding mail that has been read against each rule alone. A stored mail's answers are kept with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kotonia.cards import prompt
from kotonia.cards.reader import Part
from kotonia.checklist import Rule
from kotonia.model import Model
from kotonia.store.cards import ROUTINE, Card
from kotonia.store.db import Db
from kotonia.triage import decide
from kotonia.triage.decide import Answers, Signs
from kotonia.triage.nearness import Nearness
from kotonia.triage.topics import TopicReading

_OTHER_SENDER = 4.0  # log-odds against a rule about one person, if the From line names another
_HOPELESS = -8.5  # a rule is not asked of a machine's mail if the other signs alone score less
_DOUBTFUL = -3.0, 4.0  # between these scores, a rule that names several cases is asked about each
_BEST_OF_SEVERAL, _NO_CASE = 0.5, 2.5  # log-odds that the best case gains by chance, and the most that it may lack

Asked = tuple[str, str]  # the name of a question in cards/prompt.toml, and the owner's words for it


@dataclass
class Pairing:
    """One part of a mail, and the rules that apply to it."""

    part: Part
    rules: Sequence[Rule]
    mail_id: int | None
    card: Card | None = None  # once its facts are read
    is_ignored_phishing: bool = False  # it reads like phishing, and an Ignore line names that
    near: dict[str, float] = field(default_factory=dict)  # by a rule's topic
    odds: dict[Asked, float] = field(default_factory=dict)
    by_case: set[Rule] = field(default_factory=set)  # the rules whose cases were asked
    signs: dict[Rule, Signs] = field(default_factory=dict)


def match(
    pairings: Sequence[Pairing],
    readings: dict[str, TopicReading],
    nearness: Nearness,
    weights: Signs,
    model: Model,
    db: Db | None,
) -> None:
    """Fill in the signs. Ignore lines and exceptions only lower a score, so only a rule that passes needs them."""

    def so_far(pairing: Pairing, rule: Rule, reading: TopicReading) -> float:
        return decide.score(_signs(pairing, rule, reading, _answers(pairing, rule, reading, ())), weights)

    def is_hopeless(pairing: Pairing, rule: Rule, reading: TopicReading) -> bool:
        return (
            not (pairing.part.mail.is_from_person or reading.wants_routine)
            and so_far(pairing, rule, reading) < _HOPELESS
        )

    wanted = [
        (pairing, rule, readings[rule.topic]) for pairing in pairings for rule in pairing.rules if not rule.ignore
    ]
    judged = [(pairing, rule, reading) for pairing, rule, reading in wanted if not _all_theirs(pairing, rule)]
    for pairing, rule, _ in judged:
        assert pairing.part.point
        pairing.near[rule.topic] = nearness.between(pairing.part.point.gist, rule.topic)
    likely = [each for each in judged if not is_hopeless(*each)]
    _ask([(pairing, ("fits", rule.topic)) for pairing, rule, _ in likely], model, db)
    doubtful = [each for each in likely if not each[0].card and _DOUBTFUL[0] < so_far(*each) < _DOUBTFUL[1]]
    _ask([(pairing, ("fits", case)) for pairing, _, reading in doubtful for case in reading.cases], model, db)
    for pairing, rule, _ in doubtful:
        pairing.by_case.add(rule)
    passing = [each for each in wanted if so_far(*each) >= 0]
    _ask([(each[0], asked) for each in passing for pair in _against(*each) for asked in pair], model, db)
    for pairing, rule, reading in wanted:
        answers = _answers(pairing, rule, reading, _against(pairing, rule, reading))
        pairing.signs[rule] = decide.with_last_word(_signs(pairing, rule, reading, answers), answers)


def _answers(pairing: Pairing, rule: Rule, reading: TopicReading, against: Sequence[tuple[Asked, ...]]) -> Answers:
    odds, covering = pairing.odds, []
    for asked, *unless in against:
        if all(each in odds for each in (asked, *unless)):
            covering.append(min([odds[asked], *(-odds[each] for each in unless)]))
    ruled_out = max(covering, default=decide.MATCH[0])
    if _all_theirs(pairing, rule):
        return Answers(decide.MATCH[1], 0, ruled_out)
    if pairing.is_ignored_phishing and "phishing" not in reading.about:  # a real warning of fraud reads alike
        ruled_out = max(ruled_out, decide.SURE)
    another = rule.person is not None and rule.person.wrote(pairing.part.mail) is False
    return Answers(_fit(pairing, rule, reading) - _OTHER_SENDER * another, reading.usual, ruled_out)


def _signs(pairing: Pairing, rule: Rule, reading: TopicReading, answers: Answers) -> Signs:
    assert pairing.part.point
    theirs = _all_theirs(pairing, rule)
    routine = theirs or (reading.wants_routine and _fit(pairing, rule, reading) > 0)
    near, bulk = 0 if theirs else pairing.near[rule.topic], pairing.part.mail.bulk
    found = decide.signs(pairing.part.point, answers, near=near, bulk=bulk, wants_routine=routine)
    if not pairing.card:
        return found
    automatic = pairing.part.mail.automatic
    return decide.with_facts(found, pairing.card, reading.about, is_automatic=automatic, wants_routine=routine)


def _fit(pairing: Pairing, rule: Rule, reading: TopicReading) -> float:
    """The log-odds for the whole rule, or those of ordinary mail if it was not asked.

    Its best case counts for half. The model lists the cases, and may have left one out, so they can do little harm.
    """
    whole = pairing.odds.get(("fits", rule.topic), max(reading.usual, decide.USUAL[0]))
    if not (reading.cases and rule in pairing.by_case):
        return whole
    best = max(pairing.odds["fits", case] for case in reading.cases) - _BEST_OF_SEVERAL
    return (whole + max(best, whole - _NO_CASE)) / 2


def _all_theirs(pairing: Pairing, rule: Rule) -> bool:
    """Whether the rule wants all of a person's mail, and this is theirs."""
    return bool(rule.person and rule.person.whole and rule.person.wrote(pairing.part.mail))


def _against(pairing: Pairing, rule: Rule, reading: TopicReading) -> list[tuple[Asked, ...]]:
    """The questions for the rule's exception and for each Ignore line, the latter with its own exception if it has one.

    A rule for all of a person's mail, or for some advertising, is more exact than an Ignore line, and wins.
    But a rule that an Ignore line's exception has made is still bound by that line.
    """
    if reading.wants_routine:  # "Offers on train fares. No other offers": the wanted mail would match the exception too
        own = [other for other in pairing.rules if other.ignore and other.exception and other.line == rule.line]
        return [(("fits", other.topic), ("fits", other.exception)) for other in own]
    found: list[tuple[Asked, ...]] = [(("fits", rule.exception),)] if rule.exception else []
    if not _all_theirs(pairing, rule):
        assert pairing.part.point
        # "promotions and receipts" fits a plain bill too, so other than routine mail gets a stricter question.
        question = "fits" if pairing.part.point.kind in ROUTINE else "only"
        for other in pairing.rules:
            if other.ignore:
                unless = (("fits", other.exception),) if other.exception else ()
                found.append(((question, other.topic), *unless))
    return found


def _ask(wanted: Sequence[tuple[Pairing, Asked]], model: Model, db: Db | None) -> None:
    missing = [(pairing, asked) for pairing, asked in wanted if asked not in pairing.odds]
    questions = [(pairing.mail_id, pairing.part.form.about(*asked)) for pairing, asked in missing]
    for (pairing, asked), odds in zip(missing, prompt.kept_odds(model, db, questions), strict=True):
        pairing.odds[asked] = odds
