"""A card's facts. They are looked for only where the card says that they can be, a part of the mail at a time."""

import re
from dataclasses import replace
from datetime import datetime, time, tzinfo

from kotonia.cards import asks, plans, sums
from kotonia.cards.occurrences import next_of_each
from kotonia.cards.reader import split
from kotonia.cards.section import WHAT, Section
from kotonia.model import Model
from kotonia.store.cards import Card, Fact, Point
from kotonia.text.amounts import find_amounts
from kotonia.text.mail import Charge, Mail
from kotonia.text.sentences import sentence_spans
from kotonia.text.words import pieces
from kotonia.trust import Untrusted, line

_LEAST_REFERENCE = 4  # characters
_SEARCHED = 30_000


def read(model: Model, mail: Mail, card: Card, zone: tzinfo, *, has_warning: bool, is_known: bool) -> Card:
    """The card with its facts, in the order in which they were found. What a doubtful sender says is no fact."""
    parts = list(zip(split(mail)[0], card.points, strict=False))
    if has_warning:
        return replace(card, facts=(), nature=Section(model, mail, *parts[0], zone).nature(is_stranger=True))
    found, incomplete = _from_formats(mail, zone), False
    marked_up = {each.amount.value for each in found if each.amount}
    for number, (body, point) in enumerate(parts):
        if not _may_hold(mail, point, is_first=not number):
            continue
        new, is_cut = _from_text(section := Section(model, mail, body, point, zone))
        is_news = any(each.type != "paid" for each in new)
        if is_news and (nature := section.nature(is_stranger=not is_known)) != "genuine":
            new = [replace(each, doubtful=True) for each in new if each.type == "owed"]
            card = card if number else replace(card, nature=nature, asks=False)
        elif is_news and not is_known and section.is_suspect():
            new = [replace(each, doubtful=each.type == "owed") for each in new]
        known = {_essence(each) for each in found}
        new = [each for each in new if not (each.amount and each.amount.value in marked_up)]
        found += [each for each in new if _essence(each) not in known]
        incomplete |= is_cut
    return replace(card, facts=tuple(found), incomplete=incomplete)


def _may_hold(mail: Mail, point: Point, *, is_first: bool) -> bool:
    """Past its first part, a company's mail is small print. A newsletter counts only where it asks for something."""
    if mail.is_from_person:
        return True
    if not mail.bulk and is_first:  # a statement's advertisement can pass for its point
        return True
    return point.kind != "marketing" and (point.action > 0 or (is_first and point.kind != "news"))


def _from_formats(mail: Mail, zone: tzinfo) -> list[Fact]:
    found = []
    for each in next_of_each(mail, zone):
        title = each.event.title or mail.subject
        if not each.event.answer:
            what = Untrusted(line(title, WHAT))
            found.append(Fact("event", what, title, start=each.start, called_off=each.cancelled))
    return found + [fact for charge in mail.charges if (fact := _from_charge(charge, mail))]


def _from_charge(charge: Charge, mail: Mail) -> Fact | None:
    """Markup is hidden, so it counts only for a sum that the reader sees."""
    text = mail.text.raw[:_SEARCHED]
    if not (shown := next((each for each in find_amounts(text) if each.value == charge.value), None)):
        return None
    start, end = next(span for span in sentence_spans(text) if span[1] > shown.start)
    what, quote = Untrusted(line(mail.subject, WHAT)), Untrusted(line(Untrusted(text[start:end])))
    paid = Fact("paid", what, quote, amount=sums.as_sum(shown, text), reference=charge.reference or None)
    return replace(paid, type="owed", due=charge.due) if charge.is_owed else paid


def _from_text(section: Section) -> tuple[list[Fact], bool]:
    """With whether a limit cut them short. A day that one fact has plainly taken is not offered to the next.

    The day of a payment is an event too only if the mail gives it a time.
    """
    found = sums.read(section)
    is_cut = len(found) == sums.MOST
    passages = asks.passages(section, {each.due for each in found if each.due})
    is_bill = sums.is_all_bill(section, found)
    found += asks.read(section, passages[: asks.MOST], is_bill=is_bill)
    if not is_bill:
        found += sums.asked_for(section, found)
    deadlines = {each.due for each in found if each.type == "ask" and each.due and asks.is_plain(section, each)}
    days = [] if section.mail.events else plans.days(section, deadlines)
    pay_days = {datetime.combine(each.due, time(), section.zone) for each in found if each.amount and each.due}
    events = [each for each in plans.read(section, days[: plans.MOST]) if each.start not in pay_days]
    booked = {each.day for each in events} - deadlines
    found = [each for each in found if each.type != "ask" or each.due not in booked] + events
    if any(each.type in ("owed", "event") for each in found) and (reference := _reference(section)):
        found = [replace(each, reference=reference) if each.type not in ("ask", "price") else each for each in found]
    return found, is_cut or len(passages) > asks.MOST or len(days) > plans.MOST


def _reference(section: Section) -> Untrusted | None:
    values = {piece for each in section.days for piece in pieces(each.words)}
    possible = {
        piece
        for piece in pieces(section.text)
        if len(piece) >= _LEAST_REFERENCE and any(map(str.isdigit, piece)) and not set(piece) & set(".,:@")
    }
    if not (possible := possible - values):
        return None
    piece = next((each for each in pieces(section.says("reference")) if each in possible), None)
    written = piece and re.search(re.escape(piece), section.text, re.IGNORECASE)
    return Untrusted(written[0]) if written else None


def _essence(fact: Fact) -> tuple[object, ...]:
    """What makes it the same fact in another part."""
    return fact.type, fact.amount.value if fact.amount else fact.day or fact.quote
