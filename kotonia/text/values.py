"""Whether a summary's facts are in its source, compared as values: ３万円 is ¥30,000, and 3pm is 15:00."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from kotonia.text.amounts import DOLLARS, Amount, find_amounts
from kotonia.text.dates import FoundDate, find_dates, find_times
from kotonia.text.dates.times import with_minutes
from kotonia.text.dates.words import FLAGS, MONTH, month_of
from kotonia.text.numbers import NUMBER, blank, value_of

_NUMBER = re.compile(NUMBER, FLAGS)
_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ž]+")
_JAPANESE_NAME = re.compile(r"[ァ-ヺ][ァ-ヺー]+|[一-龥]{1,4}(?=さん|(?<![客皆仕同模多])様|先生)")
_CURRENCY_WORDS = {r"\$|dollar|USD|ドル": "$", "£|pound|GBP|ポンド": "£", r"€|euros?\b|EUR\b|ユーロ": "€"}
_CURRENCY_WORDS |= {r"¥|\byen\b|JPY|円": "¥"}
# Capitalised or in katakana, yet no name.
_PLAIN = re.compile(
    r"i|you|your|the|an?|this|it|he|she|they|we|ok|id|pdf|asap|am|pm|mrs?|ms|dr|re|e?mail"
    r"|メール|メッセージ|アカウント|リマインダー|キャンセル|ログイン|セキュリティー?|サービス|カード|エラー"
)
# A sentence's first word has its capital anyway. It is a name only if it goes on as one does.
_ACTS = re.compile(
    r"'s\b| (?:[A-Z][a-z]|(?:from|at) [A-Z]|(?:asks|asked|wants|says|said|wrote|writes|sent|invites|invited"
    r"|would like|is asking|has (?:asked|sent|invited))\b)"
)
_ROLE = re.compile(
    r"some(?:one|body)|sender|customer|client|supplier|colleague|landlord|manager|school|bank|new|dear"
)


def unsupported(claim: str, source: str, today: date) -> list[str]:
    """The amounts, currencies, dates, times, numbers and names in `claim` that `source` lacks."""
    claim, source = unicodedata.normalize("NFKC", claim), unicodedata.normalize("NFKC", source)
    claim, source = claim.replace("’", "'"), source.replace("’", "'")
    amounts, dates = find_amounts(source), find_dates(source, today)
    numbers = _numbers(source) | {amount.value for amount in amounts}
    times = {time for found in find_times(with_minutes(source)) for time in found.times}
    lacking: list[str] = []

    def settle(checks: list[tuple[int, int, bool]]) -> str:
        lacking.extend(claim[start:end] for start, end, known in checks if not known)
        return blank(claim, [(start, end) for start, end, _ in checks])

    claim = settle([(a.start, a.end, _has_amount(a, amounts)) for a in find_amounts(claim)])
    claim = settle(
        [
            (d.start, d.end, _quotes(source, claim[d.start : d.end]) or _has_date(d, dates))
            for d in find_dates(claim, today)
        ]
    )
    claim = settle([(t.start, t.end, not times.isdisjoint(t.times)) for t in find_times(claim)])
    numbers |= {Decimal(part) for found in dates for part in (found.days[0].year, found.days[0].month)}
    lacking += [n for n in _NUMBER.findall(claim) if _counts(n) and value_of(n) not in numbers]
    for words, sign in _CURRENCY_WORDS.items():
        if re.search(words, claim, FLAGS) and not re.search(words, source, FLAGS):
            lacking.append(sign)
    return list(dict.fromkeys([*lacking, *_unknown_names(claim, source, dates)]))


def _numbers(text: str) -> set[Decimal]:
    runs = re.findall("[0-9]{1,30}", text)
    return {value_of(number) for number in {*_NUMBER.findall(text), *runs}}


def _counts(number: str) -> bool:
    """The word "one" and the kanji numerals are parts of ordinary words too: "no one", 一緒, 十分."""
    return number.lower() != "one" and number[0].isascii()


def _has_amount(claimed: Amount, amounts: list[Amount]) -> bool:
    pairs = ({claimed.currency, amount.currency} for amount in amounts if amount.value == claimed.value)
    return any(len(pair) == 1 or ("$" in pair and pair <= DOLLARS) for pair in pairs)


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
    squeezed = re.sub(r"[\W_]", "", _plain(source))  # Maple Court is in billing@maplecourt.example
    months = {day.month for found in dates for day in found.days if found.kind in ("full", "no year")}
    months |= {month_of(name) for name in re.findall(MONTH, source, FLAGS)}
    months |= {int(number) for number in re.findall("([0-9]{1,2})月", source)}
    for match in _WORD.finditer(claim):
        word = match[0]
        if not word[0].isupper() or _PLAIN.fullmatch(word.lower()) or _stem(word) in known:
            continue
        if re.fullmatch(MONTH, word, FLAGS):
            if month_of(word) not in months:
                yield word
        elif _is_name(match) and not (len(word) > 4 and _plain(word) in squeezed):
            yield word
    for name in _JAPANESE_NAME.findall(claim):
        if name.rstrip("ー") not in source and not _PLAIN.fullmatch(name):
            yield name


def _is_name(word: re.Match[str]) -> bool:
    before = word.string[max(0, word.start() - 6) : word.start()]
    opens = re.search(r"""(?:^|[.!?:\n])[ "'*(-]{0,3}$""", before) and not re.search(
        r"\b(?:Mrs?|Ms|Dr)\. $", before
    )
    return not opens or bool(_ACTS.match(word.string, word.end()) and not _ROLE.fullmatch(word[0].lower()))


def _plain(text: str) -> str:
    """In lower case, without accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))


def _stem(word: str) -> str:
    return _plain(word).removesuffix("s")
