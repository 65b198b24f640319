"""The facts about money. The model says what kind of mail it is, and then copies the sum that such a mail has.

Asked for "the main sum" and then what that is, a small model picks a limit or a fee, and takes a balance for paid.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time
from decimal import Decimal

from kotonia.cards import pay_days
from kotonia.cards.section import WHAT, Section
from kotonia.store.cards import Fact, FactType, Kind, Sum
from kotonia.text.amounts import Amount, find_amounts
from kotonia.text.sentences import is_asking
from kotonia.text.totals import rows_in
from kotonia.text.wording import money
from kotonia.trust import Untrusted, line

MOST = 4  # sums of one part
_SURE = 3.0  # log-odds from which an answer counts. A small model leans to Yes.
_ANOTHER = 2.0  # for a further bill. Below them it is a line item.
_DEBT, _AGREED = 7.5, 2.0  # from which a bill counts in the total; and for a card or a due date that agrees
_LEAD = 2.0  # by which one word must be ahead of its rival
_NEW_PRICE, _ESTIMATE = 0.5, 6.5
_NEAR = 100  # characters after a sum, in which its day may start
_TOKENS, _MORE_TOKENS = 9, 28  # for a copied sum; and if the model has used those up before its end

Places = list[Amount]  # at which one sum stands


def read(section: Section) -> list[Fact]:
    if not (amounts := [each for each in section.amounts if each.value]):
        return _without_a_sum(section)
    found = _bill(section, amounts) if _looks_owed(section) else []
    is_bill = any(each.type == "owed" for each in found)
    found = found or _settled(section, amounts, is_receipt=_is_a(section, "receipt"))
    if not is_bill and (rest := _left_to_pay(section, amounts, found)):
        found = [*(_apart_from(section, each, rest) for each in found), rest]
    if _unused(amounts, found) and section.odds_of_change("has_new_price") > _NEW_PRICE:
        places = _named(section, "new_price", amounts)  # it may be the bill's own sum
        found += _price(section, places if places and _is_borne_out(section, "changed", places) else [], found)
    if (left := _unused(amounts, found)) and (is_bill or not found) and section.odds("has_estimate") > _SURE:
        places = _named(section, "estimate", left)
        found += _price(section, places if places and _is_a_price(section, places) else [], found)
    while is_bill and len(found) < MOST and (more := _another(section, _unused(amounts, found), found)):
        found.append(more)
    return found


def asked_for(section: Section, found: Sequence[Fact]) -> list[Fact]:
    """A request to pay a sum is perhaps a debt, also where the mail as a whole did not pass for a bill."""
    debts: list[Fact] = []
    for ask in (each for each in found if each.type == "ask"):
        amounts = _unused(find_amounts(ask.quote.raw), [*found, *debts])
        if len(amounts) == 1 and section.is_about_paying(ask.quote):
            debts.append(replace(ask, type="owed", amount=as_sum(amounts[0], ask.quote.raw), doubtful=True))
    return debts


def is_all_bill(section: Section, found: Sequence[Fact]) -> bool:
    """Whether a debt is what the mail is about, and not one of its points."""
    return any(each.type == "owed" for each in found) and (section.point.kind == "bill" or _is_a(section, "bill"))


def as_sum(amount: Amount, text: str) -> Sum:
    words = text[amount.start : amount.end]
    return Sum(amount.value, amount.currency, Untrusted(money(amount.value, amount.currency) if amount.bare else words))


def _is_a(section: Section, kind: Kind) -> bool:
    """It takes a sure Yes, or the card's word and no sure No. One model leans to Yes, and another does not."""
    return section.odds(kind) > (-_SURE if section.point.kind == kind else _SURE)


def _looks_owed(section: Section) -> bool:
    """A receipt looks like a bill, and a bill at times like a receipt. Then the card and a due date decide."""
    point = section.point
    if not _is_a(section, "bill") or (section.odds("receipt") > _SURE and point.kind == "receipt"):
        return False
    return _is_no_receipt(section) or (point.action > 0 and (point.kind == "bill" or section.labelled is not None))


def _is_no_receipt(section: Section) -> bool:
    return section.odds("bill") - section.odds("receipt") > _SURE


def _bill(section: Section, amounts: list[Amount]) -> list[Fact]:
    """If the model names no sum of the mail's, or that of an earlier bill, another is only a guess."""
    said = _said(section, "balance")
    places = _copied(said, amounts)
    if not places and _first_value(said) == 0:
        return _settled(section, amounts, is_receipt=section.odds("receipt") > -_SURE)
    if not places and section.point.kind != "bill" and (section.point.kind == "change" or section.mail.bulk):
        return []
    if places and section.odds("has_estimate") > section.odds("bill") and _as_estimate(section, places) > 0:
        return _price(section, places, [])
    others = [each for each in amounts if each not in places]
    if places and not (others and _is_an_earlier_sum(section, places)):
        return [_debt(section, places, is_first=True)]
    guess = _debt(section, [_likeliest(section, others)], is_first=True)
    return [replace(guess, doubtful=guess.type == "owed")]


def _is_an_earlier_sum(section: Section, places: Places) -> bool:
    """A statement shows the last balance, or last year's. In a mail that calls for action, a past sum is overdue."""
    return section.point.action <= 0 and _is_borne_out(section, "past", places)


def _likeliest(section: Section, amounts: list[Amount]) -> Amount:
    """The first that the card's gist names, or else the largest."""
    return next(iter(_in_gist(section, amounts)), None) or max(amounts, key=lambda each: (not each.bare, each.value))


def _in_gist(section: Section, amounts: list[Amount]) -> Places:
    for named in find_amounts(section.point.gist.raw):
        if same := [each for each in amounts if each.value == named.value]:
            return same
    return []


def _debt(section: Section, places: Places, *, is_first: bool) -> Fact:
    """To lose a bill costs more than a "perhaps", so it is automatic only if a second question or the card agrees."""
    if all(each.credit for each in places):
        return _credit(section, places, is_first=is_first)
    words = as_sum(places[0], section.text).words.raw
    automatic = section.odds("automatic", words)
    by_hand = section.lead("by_hand", words) + min(section.point.action, 0) if automatic > 0 else _SURE
    kind: FactType = "paid" if by_hand <= 0 and automatic - by_hand > _SURE else "owed"
    if kind == "paid" and section.point.kind != "bill" and _is_borne_out(section, "received", places):
        return _credit(section, places, is_first=is_first)
    agreed = {"bill": 1, "change": -1}.get(section.point.kind, section.labelled is not None)
    is_plain = section.odds("bill") + _AGREED * agreed > _DEBT and _is_no_receipt(section)
    doubtful = kind == "owed" and (automatic > min(by_hand, _SURE) or not is_plain)
    fact = _fact(section, kind, places, is_first=is_first)
    return replace(fact, due=pay_days.due(section, fact, words), doubtful=doubtful)


def _left_to_pay(section: Section, amounts: list[Amount], found: Sequence[Fact]) -> Fact | None:
    """In a mail that is no bill, such as a booking with a deposit. The model names a balance for any mail."""
    places = _unused(_named(section, "balance", amounts), found) if _unused(amounts, found) else []
    if not places:
        return None
    words, sentence = _with_its_sentence(section, places)
    if section.odds_alone("unpaid", words, sentence) <= (0 if is_asking(sentence) else _LEAD):
        return None
    debt = _debt(section, places, is_first=False)
    days = [each for each in section.days if each.day == debt.due]
    is_its_own = any(each.words in debt.quote.raw or 0 < each.found.start - places[0].end < _NEAR for each in days)
    return replace(debt, due=debt.due if is_its_own else None, doubtful=debt.type == "owed")


def _apart_from(section: Section, fact: Fact, rest: Fact) -> Fact:
    """A total that the model took for paid gives way to the deposit, if the mail's sums add up that way."""
    assert fact.amount and rest.amount
    paid, left = fact.amount.value, rest.amount.value
    deposit = [each for each in section.amounts if each.value == paid - left]
    is_deposit = any(each.value == paid + left for each in section.amounts)
    if fact.type != "paid" or is_deposit or not deposit:
        return fact
    return _fact(section, "paid", deposit, is_first=True)


def _another(section: Section, left: list[Amount], found: Sequence[Fact]) -> Fact | None:
    """An estimate, or a second invoice. Without a day of its own, that may be a part of the first."""
    known = " and ".join(dict.fromkeys(each.amount.words.raw for each in found if each.amount))
    if not left or section.odds("another_sum", known) <= _ANOTHER:
        return None
    if not (places := _copied(_said(section, "other_sum", known), left)):
        return None
    if _as_estimate(section, places) > 0:
        return _fact(section, "price", places, is_first=False) if _is_a_price(section, places) else None
    debt = _debt(section, places, is_first=False)
    is_apart = debt.due not in (None, *(each.due for each in found))
    return replace(debt, doubtful=debt.doubtful or (debt.type == "owed" and not is_apart))


def _is_a_price(section: Section, places: Places) -> bool:
    """From log-odds of 0 a sum is no debt, but a subtotal gets that much too. So the mail as a whole must agree."""
    own = _as_estimate(section, places)
    return own > 0 and own + section.odds("has_estimate") > _ESTIMATE


def _as_estimate(section: Section, places: Places) -> float:
    return section.odds("only_an_estimate", *_with_its_sentence(section, places))


def _is_borne_out(section: Section, question: str, places: Places) -> bool:
    """By the sum's own sentence."""
    return section.lead(question, *_with_its_sentence(section, places)) > _LEAD


def _with_its_sentence(section: Section, places: Places) -> tuple[str, str]:
    return as_sum(places[0], section.text).words.raw, section.sentence_at(places[0].start).raw


def _price(section: Section, places: Places, found: Sequence[Fact]) -> list[Fact]:
    return [_fact(section, "price", places, is_first=not found)] if places else []


def _settled(section: Section, amounts: list[Amount], *, is_receipt: bool) -> list[Fact]:
    """Money that comes to the owner, or that they have paid."""
    places = _named(section, "sum_credit", amounts) if section.odds("on_its_way") > 0 else []
    if places and _is_borne_out(section, "received", places):
        return [_credit(section, places, is_first=True)]
    places = (_named(section, "sum_paid", amounts) or _in_gist(section, amounts)) if is_receipt else []
    return [_fact(section, "paid", _or_the_total(section, places), is_first=True)] if places else []


def _or_the_total(section: Section, places: Places) -> Places:
    """A sum beside a receipt's own arithmetic may be a deposit, or only a fee in the small print."""
    totals = [each.amount for each in rows_in(section.text) if each.parts]
    if not totals or places[0].value in {each.value for each in totals}:
        return places
    return max(places, totals[-1:], key=lambda each: section.odds_alone("paid", *_with_its_sentence(section, each)))


def _credit(section: Section, places: Places, *, is_first: bool) -> Fact:
    fact = _fact(section, "credit", places, is_first=is_first)
    due, days = pay_days.beside(section, fact), [each for each in section.coming if each.day > section.today]
    if days and not due:
        due = section.day_in(section.says("credit", as_sum(places[0], section.text).words.raw), days)
    return replace(fact, due=due)


def _fact(section: Section, kind: FactType, places: Places, *, is_first: bool) -> Fact:
    amount, quote = as_sum(places[0], section.text), section.sentence_at(places[0].start)
    subject = Untrusted(line(section.mail.subject, WHAT))
    fact = Fact(kind, subject if is_first else section.named("what_for", amount.words.raw, quote), quote, amount=amount)
    if kind == "price" and (day := pay_days.beside(section, fact)):
        return replace(fact, start=datetime.combine(day, time(), section.zone))
    return fact


def _named(section: Section, question: str, amounts: list[Amount]) -> Places:
    if len({each.value for each in section.amounts}) == 1:
        return amounts
    return _copied(_said(section, question), amounts)


def _said(section: Section, question: str, *values: str) -> str:
    """A short answer with a figure that is none of the mail's sums may have been cut off."""
    said = section.says(question, *values, tokens=_TOKENS)
    is_whole = _first_value(said) in (0, *(each.value for each in section.amounts)) or not any(map(str.isdigit, said))
    return said if is_whole else section.says(question, *values, tokens=_MORE_TOKENS)


def _copied(said: str, amounts: list[Amount]) -> Places:
    """Those with a currency first."""
    value = _first_value(said)
    return sorted((each for each in amounts if each.value == value), key=lambda each: each.bare)


def _first_value(said: str) -> Decimal | None:
    """The model may leave the currency out."""
    return next((each.value for each in find_amounts(said) or find_amounts(f"${said}")), None)


def _unused(amounts: list[Amount], found: Sequence[Fact]) -> list[Amount]:
    known = {each.amount.value for each in found if each.amount}
    return [each for each in amounts if each.value not in known]


def _without_a_sum(section: Section) -> list[Fact]:
    """Many a biller says only that the bill is ready."""
    is_bill = section.point.kind == "bill" and (section.labelled or section.point.action > 0)
    if not is_bill or section.odds("automatic", "bill") > 0:
        return []
    return [Fact("owed", Untrusted(line(section.mail.subject, WHAT)), section.point.quote, due=section.labelled)]
