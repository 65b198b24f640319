"""What code adds to an alert: an event's time, the sender's standing, its folder, and what was not read."""

from dataclasses import replace

from kotonia.checklist import Checklist
from kotonia.home.config import Config
from kotonia.store.cards import Card
from kotonia.store.verdicts import Verdict
from kotonia.text.codes import asks_for_codes, sign_in_code
from kotonia.text.mail import Mail
from kotonia.triage import alert_line
from kotonia.trust import Untrusted


def finished(
    verdict: Verdict, mail: Mail, config: Config, *, warnings: tuple[Untrusted, ...], junk_folder: str | None
) -> Verdict:
    """`warnings` are those about its sender."""
    card, language = verdict.card, config.language
    code = None if mail.is_from_person else sign_in_code(mail)
    if code and not (card and card.of("owed", "event")):
        summary = alert_line.for_code(code, language, is_shown=verdict.shows_codes)
        verdict = replace(verdict, summary=summary, quoted=False, due=None)
    verdict = replace(verdict, summary=alert_line.with_time(verdict, mail, config.zone))
    doubts = warnings
    if not doubts and card and card.nature == "phishing":
        doubts = (alert_line.for_phishing(language),)
    if doubts and verdict.by != "unjudged":
        verdict = replace(verdict, summary=alert_line.as_claim(verdict, language), quoted=False)
    where = (alert_line.for_junk(junk_folder, language),) if junk_folder else ()
    return replace(
        verdict,
        urgent=verdict.urgent and not doubts,
        forged=bool(warnings),
        warnings=doubts + where + _not_read(mail, card),
    )


def shows_codes(checklist: Checklist, mail: Mail, account: str | None) -> bool:
    """Whether a line that may alert on this mail asks for sign-in codes, outside its exception."""
    words = [rule.topic for rule in checklist.rules if not rule.ignore and rule.applies(mail, account)]
    for rule in checklist.exact:
        if rule.always and rule.applies(mail, account):
            words += [f"subject:{c.value}" for c in rule.conditions.all if c.key == "subject" and not c.negated]
    return any(map(asks_for_codes, words))


def with_card(verdict: Verdict, mail: Mail, card: Card) -> Verdict:
    """An alert takes its reminder and its open loop from the card.

    The day that a push has announced stays, unless the card knows that the money takes care of itself.
    """
    if not verdict.alert:
        return replace(verdict, card=card)
    asks = verdict.asks_reply or (mail.is_from_person and (card.asks or bool(card.of("ask"))))
    announced = None if card.of("paid", "credit") else verdict.due
    due = next((each.due for each in card.duties if each.due), announced)
    return replace(verdict, card=card, due=due, asks_reply=asks)


def _not_read(mail: Mail, card: Card | None) -> tuple[Untrusted, ...]:
    problems = [] if mail.unreadable else list(mail.problems)
    if card and card.unread:
        problems.append(f"The last {card.unread} characters are past the limit.")
    if card and card.incomplete:
        problems.append("It has more sums, days or requests than are looked at.")
    return tuple(Untrusted(f"Not read: {problem}") for problem in problems)
