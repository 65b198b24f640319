"""What code alone makes of a mail, for an alert that cannot wait for its card."""

from dataclasses import replace
from datetime import date

from kotonia.cards.cutting import QUOTE
from kotonia.cards.sums import as_sum
from kotonia.cards.trim import before_files, own_words
from kotonia.store.cards import Sum
from kotonia.store.verdicts import Verdict
from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_dates, plain_due_date
from kotonia.text.mail import Mail
from kotonia.text.sentences import is_asking, sentence_spans
from kotonia.trust import Untrusted, line

_READ = 30_000  # characters, as many as a card is read from
_OPENING = 150  # characters after which a sentence needs a sum or a day more, to be chosen


def filled(verdict: Verdict, mail: Mail, today: date) -> Verdict:
    """The verdict with a quote if it has no line, a due date, its only sum, and whether a reply is asked for."""
    own = own_words(mail).text.raw[:_READ]
    due = None if _is_in_credit(own) else plain_due_date(f"{mail.subject.raw}\n{own}", today)
    if not verdict.summary:
        # A calendar's lines give times in the sender's zone, and the owner's is added later.
        quotable = (before_files(own).strip() or mail.events[0].title.raw) if mail.events else own
        verdict = replace(verdict, summary=_key_sentence(quotable or mail.subject.raw, today, due, mail), quoted=True)
    asks = mail.is_from_person and is_asking(own)
    return replace(verdict, due=due, amount=_only_sum(own), asks_reply=asks)


def _is_in_credit(text: str) -> bool:
    """Whether each sum is in the owner's favour, so that the mail is no bill whatever it is called."""
    amounts = find_amounts(text)
    return bool(amounts) and all(each.credit for each in amounts)


def _only_sum(text: str) -> Sum | None:
    """With one amount in the mail, there is nothing to choose."""
    found = {(each.value, each.currency): each for each in find_amounts(text)}
    return None if len(found) != 1 or (only := found.popitem()[1]).credit else as_sum(only, text)


def _key_sentence(text: str, today: date, due: date | None, mail: Mail) -> Untrusted:
    """A company puts its news first and its small print last. A person may ask anywhere."""

    def worth(span: tuple[int, int]) -> float:
        sentence = text[span[0] : span[1]][:1000]
        days = {day for found in find_dates(sentence, today) for day in found.days}
        asks = mail.is_from_person and is_asking(sentence)
        values = bool(find_amounts(sentence)) + (2 * (due in days) if due else bool(days)) + asks
        lateness = min(span[0] / _OPENING, 0.5 if mail.is_from_person else 2.5)
        return values + min(len(sentence), 40) / 40 - lateness

    start, end = max(sentence_spans(text)[:200], key=worth, default=(0, 0))
    return Untrusted(line(Untrusted(text[start:end]), QUOTE))
