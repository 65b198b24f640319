"""Holding mail that has been read against each rule alone. A stored mail's answers are kept with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kotonia.cards import prompt
from kotonia.cards.reader import Part
from kotonia.home.checklist import Rule
from kotonia.home.checklist.wording import take_exception
from kotonia.model import Model
from kotonia.model.cached import digest
from kotonia.store import cards
from kotonia.store.db import Db
from kotonia.triage import decide
from kotonia.triage.decide import Signs
from kotonia.triage.wishes import Wish

_OTHER_SENDER = 4.0  # log-odds against a rule about one person, if the From line names another

Asked = tuple[str, str]  # the name of a question in cards/prompt.toml, and the owner's words for it


@dataclass
class Pairing:
    """One part of a mail, and the rules that apply to it."""

    part: Part
    rules: Sequence[Rule]
    mail_id: int | None
    odds: dict[Asked, float] = field(default_factory=dict)
    signs: dict[Rule, Signs] = field(default_factory=dict)


def match(pairings: Sequence[Pairing], wishes: dict[str, Wish], weights: Signs, model: Model, db: Db | None) -> None:
    """Fill in the signs. Ignore lines and exceptions only lower a score, so only a rule that passes needs them."""
    wanted = [(pairing, rule, wishes[rule.about]) for pairing in pairings for rule in pairing.rules if not rule.ignore]
    _ask([(each, ("wish", wish.topic)) for each, _, wish in wanted if not _wrote(each, wish)], model, db)
    passing = [(pairing, wish) for pairing, _, wish in wanted if decide.score(_signs(pairing, wish, ()), weights) >= 0]
    _ask([(each, asked) for each, wish in passing for pair in _against(each, wish) for asked in pair], model, db)
    for pairing, rule, wish in wanted:
        pairing.signs[rule] = _signs(pairing, wish, _against(pairing, wish))


def _signs(pairing: Pairing, wish: Wish, against: Sequence[tuple[Asked, ...]]) -> Signs:
    assert pairing.part.point
    wrote, odds = _wrote(pairing, wish), pairing.odds
    answered = [pair for pair in against if all(asked in odds for asked in pair)]
    covering = (min([odds[asked], *(-odds[each] for each in unless)]) for asked, *unless in answered)
    return decide.signs(
        pairing.part.point,
        match=decide.MATCH[1] if wrote else odds["wish", wish.topic] - _OTHER_SENDER * (wrote is False),
        usual=0 if wrote else wish.usual,
        against=max(covering, default=decide.MATCH[0]),
        bulk=pairing.part.mail.bulk,
        wants_routine=bool(wrote) or (wish.wants_routine and odds["wish", wish.topic] > 0),
    )


def _wrote(pairing: Pairing, wish: Wish) -> bool | None:
    return wish.person.wrote(pairing.part.mail) if wish.person else None


def _against(pairing: Pairing, wish: Wish) -> list[tuple[Asked, ...]]:
    """The questions for the rule's exception and for each Ignore line, the latter with its own exception if it has one.

    A wish for all of a person's mail, or for some advertising, is more exact than an Ignore line, and wins.
    """
    found: list[tuple[Asked, ...]] = [(("wish", wish.exception),)] if wish.exception else []
    if not (wish.wants_routine or _wrote(pairing, wish)):
        assert pairing.part.point
        # Asked as a wish, "promotions and receipts" matches a plain bill. Mail that may matter gets a stricter form.
        form = "wish" if pairing.part.point.kind in ("marketing", "news", "receipt") else "only"
        for topic, unless in (take_exception(rule.about) for rule in pairing.rules if rule.ignore):
            found.append(((form, topic), ("wish", unless)) if unless else ((form, topic),))
    return found


def _ask(wanted: Sequence[tuple[Pairing, Asked]], model: Model, db: Db | None) -> None:
    missing = {}
    for pairing, asked in wanted:
        question = pairing.part.page.about(*asked)
        key = digest(model.name, *question)
        if db and pairing.mail_id and (known := cards.answer(db, pairing.mail_id, key)) is not None:
            pairing.odds[asked] = known
        elif asked not in pairing.odds:
            missing[id(pairing), key] = pairing, asked, question
    answers = prompt.odds(model, [question for _, _, question in missing.values()])
    for ((_, key), (pairing, asked, _)), odds in zip(missing.items(), answers, strict=True):
        pairing.odds[asked] = odds
        if db and pairing.mail_id:
            cards.save_answer(db, pairing.mail_id, key, odds)
