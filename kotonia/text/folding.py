"""One spelling for text that reads alike: the width, case and accents of its letters."""

import unicodedata

_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_WIDE |= str.maketrans("\u3000\xa0\u202f\u2009￥￡￦’", "    ¥£₩'")
# NFKC makes plain digits of ① to ㊿, and so 11月 of ①1月.
_CIRCLED = [
    *range(ord("①"), ord("⑳") + 1),
    ord("⓪"),
    *range(ord("㉑"), ord("㉟") + 1),
    *range(ord("㊱"), ord("㊿") + 1),
]
_BEFORE_NFKC = {code: f"({chr(code)})" for code in _CIRCLED} | {ord("’"): "'"}
_ACCENTS = dict.fromkeys(range(0x0300, 0x0370))


def narrow(text: str) -> str:
    """Full-width letters, digits and spaces as plain ones. Offsets stay as they are."""
    return text.translate(_WIDE)


def standard(text: str) -> str:
    """Every variant form as the usual one: ｶﾞ is ガ, ﬁ is fi and ① is (1)."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_BEFORE_NFKC))


def fold(text: str) -> str:
    """For comparing: `standard`, without case, and with single spaces."""
    return " ".join(standard(text).casefold().split())


def unaccented(text: str) -> str:
    """É is E. The marks that tell ガ from カ stay."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).translate(_ACCENTS))
