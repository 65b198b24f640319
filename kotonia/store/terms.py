"""Text as search terms. Japanese, Chinese and Korean have no spaces to split at, so they become bigrams."""

import re
import sqlite3
import unicodedata
from contextlib import closing

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_HANGUL = "\uac00-\ud7a3"
_CJK = f"{_HAN}\u3041-\u3096{_KATAKANA}{_HANGUL}"

CJK_RUN = re.compile(f"[{_CJK}]+")
# These are compiled at their first use, since ranges of ideographs are slow to compile.
_IDEOGRAPH = f"[{_HAN}]"
_WORD = rf"[^\W_{_CJK}]+"
_PIECE = rf"[{_CJK}]+|{_WORD}(?:[-.,:/@_+'’]{_WORD})*"
# Hiragana is mostly grammar, so what is left of a sentence without it is its nouns and verb stems.
_KEYWORD = rf"[{_HAN}]+|[{_KATAKANA}]+|[{_HANGUL}]+|{_WORD}(?:[-.,:/@_+]{_WORD})*"

_FILLER = frozenset(
    re.findall(
        r"\S+",
        """a about again all also am an and any anybody anyone anything are aren as at be been being but by
        can could d did didn do does doesn doing don for from get gets getting give go going got had has have
        haven having he her here him his how i if in into is isn it its just know let like ll m many may me
        might mine much must my no not now of off on one or our out please re s shall she should show so some
        somebody someone something still t tell than that the their them then there these they thing this
        those to told too up us ve very was wasn we were what whats when where whether which who whom
        whose why will with would yet you your
        email emails e-mail mail mails message messages find say says said saying ask asked want wants wanted
        write wrote written send sends sent hear heard mention mentioned need needs
        何 私 僕 俺 教 言 来 件 誰 方 時 日 何時 何日 内容 連絡 メール""",
    )
)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text.encode(errors="replace").decode()).lower()


def bigrams(text: str) -> str:
    return CJK_RUN.sub(lambda run: f" {' '.join(pairs(run[0]))} ", text)


def pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(max(len(run) - 1, 1))]


def indexed(text: str) -> str:
    """What the index holds. Each ideograph is also there alone, because many are words: 税, 鍵."""
    text = fold(text)
    return " ".join([bigrams(text), *dict.fromkeys(re.findall(_IDEOGRAPH, text))])


def pieces(text: str) -> list[str]:
    """The words as typed. An address, a date or a reference such as INV-2041 stays in one piece."""
    return re.findall(_PIECE, fold(text))


def keywords(text: str) -> list[str]:
    """The words of a sentence that say what it is about."""
    return [word for word in dict.fromkeys(re.findall(_KEYWORD, fold(text))) if word not in _FILLER]


def stems(texts: list[str]) -> list[set[str]]:
    """The terms of each text, from the index's own tokenizer, so that code and index agree on a match."""
    found: list[set[str]] = [set() for _ in texts]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize = 'porter unicode61 remove_diacritics 2')")
        db.execute("CREATE VIRTUAL TABLE v USING fts5vocab(t, instance)")
        db.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", enumerate(map(indexed, texts)))
        for number, term in db.execute("SELECT doc, term FROM v"):
            found[number].add(term)
    return found
