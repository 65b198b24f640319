"""Whether a summary's facts are in its source, compared as values: ３万円 is ¥30,000, and 3pm is 15:00."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path

from kotonia.text.amounts import MAY_MEAN, Amount, find_amounts
from kotonia.text.dates import FoundDate, find_dates, find_times
from kotonia.text.dates.names import FLAGS, MONTH, month_of
from kotonia.text.dates.periods import WEEK_OR_MONTH, period_days
from kotonia.text.dates.times import with_minutes
from kotonia.text.folding import fold, standard, unaccented
from kotonia.text.numbers import NUMBER, blank, value_of
from kotonia.text.words import STOP_WORDS, terms

_NUMBER = re.compile(NUMBER, FLAGS)
_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ž]+")
_JAPANESE_NAME = re.compile(r"[ァ-ヺ][ァ-ヺー]+|[一-龥]{1,4}(?=さん|(?<![客皆仕同模多])様|先生)")  # e.g. 佐藤さん
_CURRENCY_WORDS = {r"\$|dollar|USD|ドル": "$", "£|pound|GBP|ポンド": "GBP", r"€|euros?\b|EUR\b|ユーロ": "EUR"}
_CURRENCY_WORDS |= {r"¥|\byen\b|JPY|円": "JPY"}
# Words that are no names, although they may start a sentence or be written in katakana.
_PLAIN = STOP_WORDS | frozenset(Path(__file__).with_name("plain_words.txt").read_text(encoding="utf-8").split())
_PLAIN_ENDING = re.compile(r".{4}(?:ing|ed|ly|[st]ions?|ments?|[ae]nces?|ity|ive|[ai]ble)$")  # e.g. Waiting
_RANGE = r"([0-9]{1,2})(?:st|nd|rd|th)? ?(?:[-–]|to|and) ?([0-9]{1,2})(?:st|nd|rd|th)?(?![0-9])"
_RANGES = {  # both ends in full
    re.compile(rf"({MONTH}) {_RANGE}", FLAGS): r"\1 \2 to \1 \3",
    re.compile(rf"(?<![0-9:]){_RANGE} ?({MONTH}|[ap]m\b)", FLAGS): r"\1 \3 to \2 \3",
}
# What stands before the first word of a sentence, such as ". "
_SENTENCE_START = re.compile(r"""(?:^|[.!?:\n])[ "'*(-]{0,3}$""")


def unsupported(claim: str, source: str, today: date) -> list[str]:
    """The values and names in `claim` that `source` lacks."""
    lacking, rest, dates = _compared(_normal(claim), source := _normal(source), today)
    return list(dict.fromkeys([*lacking, *_unknown_names(rest, source, dates)]))


def lacking_values(claim: str, source: str, today: date) -> list[str]:
    """The amounts, currencies, dates, times and numbers in `claim` that `source` lacks. "Two bills" states none."""
    lacking, _, _ = _compared(_normal(claim), _normal(source), today)
    return [each for each in lacking if not (each.isalpha() and _NUMBER.fullmatch(each))]


def _compared(claim: str, source: str, today: date) -> tuple[list[str], str, list[FoundDate]]:
    """What is lacking, the claim less its values, and the source's dates."""
    amounts, dates = find_amounts(source), find_dates(source, today)
    unpriced = blank(source, [(amount.start, amount.end) for amount in amounts])
    times = {time for found in find_times(with_minutes(source)) for time in found.times}
    lacking: list[str] = []

    def settle(checks: list[tuple[int, int, bool]]) -> str:
        """Note what is not known, and return the claim less all that was checked."""
        lacking.extend(claim[start:end] for start, end, known in checks if not known)
        return blank(claim, [(start, end) for start, end, _ in checks])

    claim = settle([(a.start, a.end, _has_amount(a, amounts, unpriced)) for a in find_amounts(claim)])
    claim = settle(
        [
            (d.start, d.end, _quotes(source, claim[d.start : d.end]) or _has_date(d, dates))
            for d in find_dates(claim, today)
        ]
    )
    claim = settle([(t.start, t.end, not times.isdisjoint(t.times)) for t in find_times(claim)])
    for words in WEEK_OR_MONTH.findall(claim):
        first, last = period_days(words, today)
        if not (_quotes(source, words) or any(first <= found.days[0] <= last for found in dates)):
            lacking.append(words)
    numbers = {value_of(number) for number in {*_NUMBER.findall(unpriced), *re.findall("[0-9]{1,30}", unpriced)}}
    numbers |= {amount.value for amount in amounts} | {Decimal(found.days[0].year) for found in dates}
    numbers |= {Decimal(found.days[0].month) for found in dates if "月" in claim}
    lacking += [n for n in _NUMBER.findall(claim) if _counts(n) and value_of(n) not in numbers]
    for words, sign in _CURRENCY_WORDS.items():
        if re.search(words, claim, FLAGS) and not re.search(words, source, FLAGS):
            lacking.append(sign)
    return lacking, claim, dates


def _normal(text: str) -> str:
    text = standard(text)
    for form, both_ends in _RANGES.items():
        text = form.sub(both_ends, text)
    return text


def _counts(number: str) -> bool:
    """The word "one" and the kanji numerals are parts of ordinary words too: "no one", 一緒, 十分."""
    return number.lower() != "one" and number[0].isascii()


def _has_amount(claimed: Amount, amounts: list[Amount], unpriced: str) -> bool:
    currencies = {amount.currency for amount in amounts if amount.value == claimed.value}
    if not currencies and any(_quotes(unpriced, f"{claimed.value:{comma}.2f}") for comma in ("", ",")):
        # A table may name its currency once, apart from its figures.
        currencies = {code for words, code in _CURRENCY_WORDS.items() if re.search(words, unpriced, FLAGS)}
    alike = {claimed.currency, *MAY_MEAN.get(claimed.currency, ())}
    return any(each in alike or claimed.currency in MAY_MEAN.get(each, ()) for each in currencies)


def _quotes(source: str, words: str) -> bool:
    return bool(re.search(rf"(?<![0-9]){re.escape(words)}(?![0-9])", source, FLAGS))


def _has_date(claimed: FoundDate, dates: list[FoundDate]) -> bool:
    if claimed.kind == "weekday" and any(found.weekday == claimed.weekday for found in dates):
        return True
    # A source that leaves 03/04 open supports neither "4 March" nor "3 April".
    days = {day for found in dates if not found.ambiguous or found.days == claimed.days for day in found.days}
    stated = {"no year": slice(1, 3), "day only": slice(2, 3)}.get(claimed.kind, slice(3))
    wanted = {day.timetuple()[stated] for day in claimed.days}
    return any(day.timetuple()[stated] in wanted and claimed.weekday in (None, day.weekday()) for day in days)


def _unknown_names(claim: str, source: str, dates: list[FoundDate]) -> Iterator[str]:
    known = {_stem(word) for word in _WORD.findall(source)}
    squeezed = "".join(terms(_plain(source)))  # Maple Court is in billing@maplecourt.example
    months = {day.month for found in dates for day in found.days if found.kind in ("full", "no year")}
    months |= {month_of(name) for name in re.findall(MONTH, source, FLAGS)}
    months |= {int(number) for number in re.findall("([0-9]{1,2})月", source)}
    for match in _WORD.finditer(claim):
        word = match[0]
        if not word[0].isupper() or not _PLAIN.isdisjoint({word.lower(), _stem(word)}) or _stem(word) in known:
            continue
        if re.fullmatch(MONTH, word, FLAGS):
            if month_of(word) not in months:
                yield word
        elif _is_name(match) and not (len(word) > 4 and _plain(word) in squeezed):
            yield word
    for name in _JAPANESE_NAME.findall(claim):
        if name.rstrip("ー") not in source and _PLAIN.isdisjoint({name, name.rstrip("ー")}):
            yield name


def _is_name(word: re.Match[str]) -> bool:
    """A sentence's first word has its capital anyway, so an ending such as -ing speaks against a name."""
    before = word.string[max(0, word.start() - 6) : word.start()]
    return not (_SENTENCE_START.search(before) and _PLAIN_ENDING.search(word[0]))


def _plain(text: str) -> str:
    return unaccented(fold(text))


def _stem(word: str) -> str:
    return _plain(word).removesuffix("s")
