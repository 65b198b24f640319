"""The words of a text. Japanese, Chinese and Korean have no spaces to split at, so they become bigrams."""

import re
from functools import lru_cache
from pathlib import Path

from kotonia.text.folding import standard, unaccented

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

_TERM = r"[^\W_]+"

# Words that do not say what a text is about.
STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text(encoding="utf-8").split())


def bigrams(text: str) -> str:
    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][at : at + 2] for at in range(max(len(run[0]) - 1, 1)))} "

    return CJK_RUN.sub(pairs, text)


def indexed(text: str) -> str:
    """What the search index holds. Each ideograph is also there alone, because many are words: 税, 鍵."""
    text = _lower(text)
    return " ".join([bigrams(text), *dict.fromkeys(re.findall(_IDEOGRAPH, text))])


def pieces(text: str) -> list[str]:
    """The words as typed. An address, a date or a reference such as INV-2041 stays in one piece."""
    return re.findall(_PIECE, _lower(text))


def keywords(text: str) -> list[str]:
    """The words of a sentence that say what it is about."""
    return [word for word in dict.fromkeys(re.findall(_KEYWORD, _lower(text))) if word not in STOP_WORDS]


def has(text: str, *parts: str) -> bool:
    """Whether any of the parts, which are in lower case, is in the text. It need not be a whole word."""
    return any(part in text.lower() for part in parts)


def terms(text: str) -> list[str]:
    """Each run of letters and digits."""
    return re.findall(_TERM, text)


def stems(text: str) -> set[str]:
    return set(map(stem, terms(indexed(text))))


def key_stems(text: str) -> set[str]:
    return stems(" ".join(keywords(text)))


@lru_cache(50_000)
def stem(word: str) -> str:
    """By Porter's rules, which the search index follows too."""
    from snowballstemmer import stemmer  # an idle run has no use for it

    word = unaccented(word.lower())
    return str(stemmer("porter").stemWord(word)) if word.isascii() and 2 < len(word) < 64 else word


def _lower(text: str) -> str:
    """Not `fold`: stored indexes have ß, which that spells ss."""
    return standard(text.encode(errors="replace").decode()).lower()
