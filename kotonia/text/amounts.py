"""Sums of money, as values with a currency."""

import re
from dataclasses import dataclass
from decimal import Decimal
from statistics import mode

from kotonia.text.folding import narrow
from kotonia.text.numbers import END, NUMBER, START, value_of

# The currencies that a sign may stand for.
MAY_MEAN = {"$": {"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN"}, "kr": {"SEK", "NOK", "DKK"}}
_CODES = "USD CAD AUD NZD HKD SGD TWD MXN EUR GBP JPY CNY KRW INR CHF SEK NOK DKK PLN CZK BRL ZAR THB AED ILS"
_SIGNS = {code.lower(): code for code in _CODES.split()}
_SIGNS |= {"$": "$", "us$": "USD", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD"}
_SIGNS |= {"hk$": "HKD", "s$": "SGD", "nt$": "TWD", "r$": "BRL", "£": "GBP", "€": "EUR", "¥": "JPY"}
_SIGNS |= {"₹": "INR", "rs": "INR", "₩": "KRW", "₪": "ILS", "฿": "THB", "kr": "kr", "rmb": "CNY"}
_NAMES = {"dollar": "$", "us dollar": "USD", "buck": "$", "pound": "GBP", "quid": "GBP", "euro": "EUR"}
_NAMES |= {"yen": "JPY", "yuan": "CNY", "rupee": "INR", "franc": "CHF", "zł": "PLN", "円": "JPY"}
_NAMES |= {"ドル": "$", "米ドル": "USD", "ユーロ": "EUR", "ポンド": "GBP", "ウォン": "KRW", "人民元": "CNY"}
_CURRENCIES = _SIGNS | _NAMES | {"\\": "JPY"}  # Shift_JIS has its yen sign where ASCII has the backslash
_DOT_GROUPS = {"EUR", "BRL", "DKK", "NOK", "SEK", "kr", "PLN", "CZK", "JPY"}

_SIGN = "|".join(
    (START if sign[0].isalpha() else "") + re.escape(sign) + (END if sign[-1].isalpha() else "")
    for sign in sorted(_SIGNS, key=len, reverse=True)
)
_NAME = "|".join(f"{name}s?{END}" if name.isascii() else name for name in _NAMES)
_WHOSE = "(?:(?-i:[A-Z][A-Za-z]{1,12}) (?=dollars))"  # e.g. Canadian
# e.g. 1 250,00
_SPACED = re.compile(
    r"(?<![0-9A-Za-z#])(?<![0-9][.,/:-])[1-9][0-9]{0,2}(?:[ \u2007\u2008\u200a][0-9]{3}){1,4}"
    r"(?P<cents>[.,][0-9]{1,2})?(?![0-9%]|[.,/:-][0-9]|(?<![.,][0-9]{2}) [0-9]{3})"
)
_SPACING_BEFORE = re.compile(rf"(?:€|{START}(?:kr|{_CODES.replace(' ', '|')})) ?-?$", re.IGNORECASE)  # e.g. €
_SPACING_AFTER = re.compile(rf" ?(?:{_SIGN}|euro|franc|zł)", re.IGNORECASE)  # e.g. euro
# e.g. $1,250.00
_AMOUNT = re.compile(
    rf"(?P<sign>{_SIGN}|\\(?=[0-9]{{1,3}},[0-9]{{3}}))(?:(?<=rs)\.)?\s{{0,2}}(?P<minus>-)?(?P<after>(?=[0-9]){NUMBER})"
    rf"(?: ?(?P<code>{_CODES.replace(' ', '|')}){END}(?! ?[0-9]))?"
    rf"|(?P<before>{NUMBER}) ?(?:{_WHOSE}??(?P<name>{_NAME})|(?P<unit>{_SIGN})(?! ?[0-9]))",
    re.IGNORECASE | re.ASCII,
)
_CODE = re.compile(rf"\b(?:{_CODES.replace(' ', '|')})\b")  # e.g. CAD
# e.g. 1,250.00
_BARE = re.compile(
    r"(?<![\w.,:/])(?:[0-9]{1,3}(?:,[0-9]{3}){1,3}|[0-9]{1,9})\.[0-9]{2}(?=(?: CR)? ?(?:\||$))", re.MULTILINE
)
# A sign that touches the sum. After a word a hyphen may be a dash, and before a line of words it is a bullet.
_MINUS_BEFORE = re.compile(r"(?:[−▲△]|[ :(|] -|[:(|]-|(?P<bullet>(?<![^\n])-))\Z")
_CREDIT_AFTER = re.compile(rf" ?\(?(?:cr|in credit){END}", re.IGNORECASE)


@dataclass(frozen=True)
class Amount:
    value: Decimal
    currency: str  # an ISO code, or "$" or "kr" where the text does not say whose
    start: int
    end: int
    credit: bool = False  # it is marked as money in the reader's favour
    bare: bool = False  # its currency stands elsewhere in the text


def find_amounts(text: str) -> list[Amount]:
    amounts: list[Amount] = []
    for match in _AMOUNT.finditer(_grouped(text)):
        word = (match["code"] or match["sign"] or match["name"] or match["unit"]).lower()
        currency = _CURRENCIES.get(word) or _CURRENCIES[word.removesuffix("s")]
        number = match["after"] or match["before"]
        value = value_of(number, dot_groups=currency in _DOT_GROUPS and not set("万億km") & set(number))
        ends_a_range = bool(amounts) and match.start() - amounts[-1].end <= 2
        amounts.append(Amount(value, currency, *match.span(), _is_credit(match) and not ends_a_range))
    return amounts


def with_bare_numbers(text: str) -> list[Amount]:
    """`find_amounts`, and the figures with cents that end a table's cell, in the text's commonest currency."""
    amounts = find_amounts(text)
    named = [each.currency for each in amounts] or _CODE.findall(text)
    if not named:
        return amounts
    currency, taken = mode(named), {each.end for each in amounts}
    for match in _BARE.finditer(text):
        if match.end() not in taken:
            amounts.append(Amount(value_of(match[0]), currency, *match.span(), _is_credit(match), bare=True))
    return sorted(amounts, key=lambda each: each.start)


def _is_credit(amount: re.Match[str]) -> bool:
    text, (start, end) = amount.string, amount.span()
    minus = _MINUS_BEFORE.search(text, max(start - 3, 0), start)
    signed = minus and (not minus["bullet"] or text[end : end + 1] in ("", "\n"))
    return bool(signed or amount.groupdict().get("minus") or _CREDIT_AFTER.match(text, end))


def _grouped(text: str) -> str:
    """The folded text, with 1'250 for 1 250 where that is one number. In `$5 100 times` it is two."""
    folded = narrow(text)

    def join(number: re.Match[str]) -> str:
        start, end = number.span()
        evident = number["cents"] or " 0" in number[0] or not {" ", "\u3000"} & set(text[start:end])
        usual = _SPACING_BEFORE.search(folded, max(0, start - 5), start) or _SPACING_AFTER.match(folded, end)
        return "'".join(number[0].split()) if evident or usual else number[0]

    return _SPACED.sub(join, folded)
