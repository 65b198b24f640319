"""The facts about money. The model copies a total, and is then asked what it is, beside its own sentence."""

from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal

from kotonia.cards.sheet import WHAT, Sheet
from kotonia.store.cards import Fact, FactType, Sum
from kotonia.text.amounts import Amount, find_amounts
from kotonia.trust import Untrusted, line

MOST = 4  # sums of one part
OWED, PERHAPS = 1.0, -1.0  # log-odds from which a sum is in the total, and from which it is listed beside it
_STATUS = ("Due", "Automatic", "Paid", "Credit", "Estimate")
_TYPES: dict[str, FactType] = {"Due": "owed", "Perhaps": "owed", "Automatic": "paid", "Paid": "paid"}
_TYPES |= {"Credit": "credit", "Estimate": "price"}
_LEAD = 3.0  # the most that the status counts
_CLEAR = 2.0  # the lead that a status needs if nothing confirms it
_AGREED = 1.0  # the most that "Due" may lead by, for a sum to pass as automatic all the same
_PRICE = -1.0  # the least log-odds for a price of the owner's; one less in a person's mail, which advertises nothing
_ANOTHER = 2.0  # log-odds for a further sum. Below them it is a line item.


def read(sheet: Sheet) -> list[Fact]:
    if not (amounts := [each for each in find_amounts(sheet.text) if each.value]):
        return _without_a_sum(sheet)
    main, spare = _main(sheet, amounts)
    found = _fact(sheet, main, is_first=True)
    if spare and not any(each.type in ("owed", "paid") for each in found):
        found += [each for each in _fact(sheet, spare, is_first=not found) if each.type == "owed"]
    while 0 < len(found) < MOST and (more := _another(sheet, amounts, found)):
        found += more
    return found


def copied_sum(said: str, text: str) -> Sum | None:
    """The first sum that the model said, as the text has it."""
    found = [each for each in _copied(said, find_amounts(text)) if not each.credit]
    return as_sum(found[0], text) if found else None


def as_sum(amount: Amount, text: str) -> Sum:
    return Sum(amount.value, amount.currency, Untrusted(text[amount.start : amount.end]))


def _copied(said: str, amounts: list[Amount]) -> list[Amount]:
    """Each place at which the sum stands. The model may leave its currency out."""
    values: list[Decimal] = [each.value for each in find_amounts(said) or find_amounts(f"${said}")][:1]
    return [each for each in amounts if each.value in values]


def _main(sheet: Sheet, amounts: list[Amount]) -> tuple[list[Amount], list[Amount]]:
    """Each place of the main sum. A model that adds up two totals names neither: then the largest, and a spare."""
    largest, *others = sorted({each.value for each in amounts}, reverse=True)
    if others and (named := _copied(sheet.says("sum"), amounts)):
        return named, []
    return [each for each in amounts if each.value == largest], [each for each in amounts if each.value in others[:1]]


def _another(sheet: Sheet, amounts: list[Amount], found: list[Fact]) -> list[Fact]:
    known = {each.amount.value: each.amount.words.raw for each in found if each.amount}
    left, words = [each for each in amounts if each.value not in known], " and ".join(known.values())
    if not left or sheet.odds("another_sum", words) <= _ANOTHER:
        return []
    places = _copied(sheet.says("other_sum", words), left)
    return _fact(sheet, places, is_first=False) if places else []


def _fact(sheet: Sheet, places: list[Amount], *, is_first: bool) -> list[Fact]:
    """One, or none if the sum is not the owner's."""
    amount = as_sum(places[0], sheet.text)
    words, quote = amount.words.raw, sheet.sentence_at(places[0].start)
    status = "Credit" if all(each.credit for each in places) else _status(sheet, words, quote)
    if not status:
        return []
    what = Untrusted(line(sheet.mail.subject, WHAT)) if is_first else sheet.named("what_for", words, quote)
    fact = Fact(_TYPES[status], what, quote, amount=amount, doubtful=status == "Perhaps")
    beside = next((each.day for each in sheet.coming if each.words in quote.raw and each.day > sheet.today), None)
    if status == "Estimate":
        return [replace(fact, start=datetime.combine(beside, time(), sheet.zone) if beside else None)]
    if status in ("Credit", "Paid"):
        return [replace(fact, due=beside if status == "Credit" else None)]
    return [replace(fact, due=_due(sheet, fact.type, words))]


def _status(sheet: Sheet, words: str, quote: Untrusted) -> str | None:
    """A debt and a price are confirmed by a question of their own. To lose a bill costs more than a "perhaps"."""
    scores = sheet.choice("status", _STATUS, words, quote.raw)

    def lead(*names: str) -> float:
        return max(scores[each] for each in names) - max(scores[each] for each in scores if each not in names)

    owed = min(lead("Due"), _LEAD) + (sheet.point.kind == "bill") + (0.5 if sheet.point.action > 0 else -0.5)
    owed += lead("Due") > 0 and sheet.labelled is not None
    if owed > PERHAPS:
        automatic = sheet.odds("automatic", words)
        owed -= max(0, automatic / 2, automatic - 2)  # a mild Yes counts for half
        if owed <= PERHAPS and scores["Due"] - scores["Automatic"] < _AGREED:
            return "Automatic"
        return "Due" if owed >= OWED else "Perhaps"
    if lead("Credit") > _CLEAR:
        return "Credit"
    if lead("Paid") > _CLEAR:
        return "Paid"
    price = sheet.odds("my_price", words) + min(lead("Estimate"), 0) / 2
    if price > _PRICE - sheet.mail.is_from_person:
        return "Estimate"
    if sheet.mail.automatic and not sheet.mail.bulk and lead("Automatic", "Paid", "Credit") > _CLEAR / 2:
        return max("Automatic", "Paid", "Credit", key=scores.__getitem__)  # a machine writes of the owner's account
    if lead("Automatic", "Paid") > _CLEAR:
        return max("Automatic", "Paid", key=scores.__getitem__)
    return "Perhaps" if sheet.point.action > 0 and sheet.odds("demands", words, quote.raw) > _CLEAR else None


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
