"""The facts about money. The model says what kind of mail it is, and then copies the sum that such a mail has.

Asked for "the main sum" and then what that is, a small model picks a limit or a fee, and takes a balance for paid.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal

from kotonia.cards.sheet import WHAT, Sheet
from kotonia.store.cards import Fact, FactType, Sum
from kotonia.text.amounts import Amount, find_amounts
from kotonia.text.wording import money
from kotonia.trust import Untrusted, line

MOST = 4  # sums of one part
_SURE = 3.0  # log-odds from which an answer counts. A small model leans to Yes.
_ANOTHER = 2.0  # for a further bill. Below them it is a line item.
_DEBT, _AGREED = 7.5, 2.0  # from which a bill counts in the total; and for a card or a due date that agrees
_SCAM, _NEW_PRICE = 5.0, 1.0
_NO_HURRY = 7  # days
_TOKENS = 9  # of a copied sum

Places = list[Amount]  # at which one sum stands


def read(sheet: Sheet) -> list[Fact]:
    if not (amounts := [each for each in sheet.amounts if each.value]):
        return _without_a_sum(sheet)
    bill, receipt = sheet.odds("bill"), sheet.odds("receipt")
    looks_owed = min(bill, bill - receipt) > _SURE  # a receipt looks like a bill, but a bill not like a receipt
    found = _bill(sheet, amounts) if looks_owed else []
    is_bill = any(each.type == "owed" for each in found)
    found = found or _settled(sheet, amounts, is_receipt=receipt > _SURE)
    if (left := _unused(amounts, found)) and sheet.odds_of_change("has_new_price") > _NEW_PRICE:
        found += _price(sheet, _named(sheet, "new_price", left), found)
    if (left := _unused(amounts, found)) and (is_bill or not found) and sheet.odds("has_estimate") > _SURE:
        places = _named(sheet, "estimate", left)
        found += _price(sheet, places if places and _is_estimate(sheet, places) else [], found)
    while is_bill and len(found) < MOST and (more := _another(sheet, _unused(amounts, found), found)):
        found.append(more)
    return found


def as_sum(amount: Amount, text: str) -> Sum:
    words = text[amount.start : amount.end]
    return Sum(amount.value, amount.currency, Untrusted(money(amount.value, amount.currency) if amount.bare else words))


def _bill(sheet: Sheet, amounts: list[Amount]) -> list[Fact]:
    """If the model names no sum of the mail's, the largest is only a guess."""
    said = sheet.says("balance", tokens=_TOKENS)
    if not (places := _copied(said, amounts)):
        if _first_value(said) == 0:
            return _settled(sheet, amounts, is_receipt=True)
        if sheet.point.kind == "change":
            return []
        guess = _debt(sheet, [max(amounts, key=lambda each: (not each.bare, each.value))], is_first=True)
        return [replace(guess, doubtful=guess.type == "owed")]
    if sheet.odds("has_estimate") > sheet.odds("bill") and _is_estimate(sheet, places):
        return _price(sheet, places, [])
    return [_debt(sheet, places, is_first=True)]


def _debt(sheet: Sheet, places: Places, *, is_first: bool) -> Fact:
    """To lose a bill costs more than a "perhaps", so it passes for automatic only if a second question agrees."""
    if all(each.credit for each in places):
        return _fact(sheet, "credit", places, is_first=is_first)
    words = as_sum(places[0], sheet.text).words.raw
    is_automatic = sheet.odds("automatic", words) > _SURE
    kind: FactType = "paid" if is_automatic and sheet.odds("by_hand") <= 0 else "owed"
    agreed = {"bill": 1, "change": -1}.get(sheet.point.kind, sheet.labelled is not None)
    is_plain = sheet.odds("bill") + _AGREED * agreed > _DEBT
    doubtful = kind == "owed" and (is_automatic or not is_plain or _may_be_a_scam(sheet))
    return replace(_fact(sheet, kind, places, is_first=is_first), due=_due(sheet, kind, words), doubtful=doubtful)


def _may_be_a_scam(sheet: Sheet) -> bool:
    """The model takes many a request for a transfer for one. But a scam hurries, and a biller gives time."""
    gives_time = sheet.labelled and (sheet.labelled - sheet.today).days >= _NO_HURRY
    return not gives_time and sheet.odds("scam") > _SCAM


def _another(sheet: Sheet, left: list[Amount], found: Sequence[Fact]) -> Fact | None:
    """An estimate, or a second invoice. Without a day of its own, that may be a part of the first."""
    known = " and ".join(each.amount.words.raw for each in found if each.amount)
    if not left or sheet.odds("another_sum", known) <= _ANOTHER:
        return None
    if not (places := _copied(sheet.says("other_sum", known), left)):
        return None
    if _is_estimate(sheet, places):
        return _fact(sheet, "price", places, is_first=False)
    debt = _debt(sheet, places, is_first=False)
    is_apart = debt.due not in (None, *(each.due for each in found))
    return replace(debt, doubtful=debt.doubtful or (debt.type == "owed" and not is_apart))


def _is_estimate(sheet: Sheet, places: Places) -> bool:
    words, quote = as_sum(places[0], sheet.text).words, sheet.sentence_at(places[0].start)
    return sheet.odds("only_an_estimate", words.raw, quote.raw) > 0


def _price(sheet: Sheet, places: Places, found: Sequence[Fact]) -> list[Fact]:
    return [_fact(sheet, "price", places, is_first=not found)] if places else []


def _settled(sheet: Sheet, amounts: list[Amount], *, is_receipt: bool) -> list[Fact]:
    """Money that comes to the owner, or that they have paid."""
    kind: FactType = "credit" if sheet.odds("to_me") > 0 and sheet.odds("on_its_way") > -1 else "paid"
    places = _named(sheet, f"sum_{kind}", amounts) if is_receipt or kind == "credit" else []
    return [_fact(sheet, kind, places, is_first=True)] if places else []


def _fact(sheet: Sheet, kind: FactType, places: Places, *, is_first: bool) -> Fact:
    """A price starts, and a credit comes, on a coming day that stands beside it."""
    amount, quote = as_sum(places[0], sheet.text), sheet.sentence_at(places[0].start)
    subject = Untrusted(line(sheet.mail.subject, WHAT))
    fact = Fact(kind, subject if is_first else sheet.named("what_for", amount.words.raw, quote), quote, amount=amount)
    beside = next((each.day for each in sheet.coming if each.words in quote.raw and each.day > sheet.today), None)
    if kind == "price" and beside:
        return replace(fact, start=datetime.combine(beside, time(), sheet.zone))
    return replace(fact, due=beside) if kind == "credit" else fact


def _named(sheet: Sheet, question: str, amounts: list[Amount]) -> Places:
    if len({each.value for each in sheet.amounts}) == 1:
        return amounts
    return _copied(sheet.says(question, tokens=_TOKENS), amounts)


def _copied(said: str, amounts: list[Amount]) -> Places:
    """Those with a currency first. The model may have run out of tokens before the cents."""
    value = _first_value(said)
    found = [each for each in amounts if each.value == value]
    if not found and value and len(cut := {each.value for each in amounts if 0 < each.value - value < 1}) == 1:
        found = [each for each in amounts if each.value in cut]
    return sorted(found, key=lambda each: each.bare)


def _first_value(said: str) -> Decimal | None:
    """The model may leave the currency out."""
    return next((each.value for each in find_amounts(said) or find_amounts(f"${said}")), None)


def _unused(amounts: list[Amount], found: Sequence[Fact]) -> list[Amount]:
    known = {each.amount.value for each in found if each.amount}
    return [each for each in amounts if each.value not in known]


def _due(sheet: Sheet, kind: FactType, words: str) -> date | None:
    """A day that is past counts only if the mail calls it the due date."""
    labelled = sheet.labelled
    days = [each for each in sheet.days if each in sheet.coming or each.day == labelled]
    if len({each.day for each in days}) == 1 and labelled == days[0].day:
        return sheet.counted(days[0])
    return (sheet.day_in(sheet.says(kind, words), days) if days else None) or labelled


def _without_a_sum(sheet: Sheet) -> list[Fact]:
    """Many a biller says only that the bill is ready."""
    is_bill = sheet.point.kind == "bill" and (sheet.labelled or sheet.point.action > 0)
    if not is_bill or sheet.odds("automatic", "bill") > 0:
        return []
    return [Fact("owed", Untrusted(line(sheet.mail.subject, WHAT)), sheet.point.quote, due=sheet.labelled)]
