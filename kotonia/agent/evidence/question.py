"""What a question asks about, as concepts that a mail can have or lack."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from kotonia.store import terms

MAX_CONCEPTS = 16
SYNONYM = 0.8  # what another word for the same thing is worth
STEM_ONLY = 0.7

# Words for the kind of answer, and loose verbs and adjectives. A mail that answers need not use them.
_LOOSE = """
    time date day week month year morning evening today tomorrow yesterday tonight when long soon far cost
    price amount total sum money fee charge owe worth number name address place kind type detail information
    news update status latest last recent recently newest new next previous earlier before after until early
    old first second current upcoming more less most back come came take took make made put set use bring
    think look check see happen mean suppose exactly actually really just right good like include offer plan
    keep summarise summarize summary list explain remind remember search read reply answer regard anyone
    thanks ever already both every schedule expect available able hold held meet stay go went give gave
    receive invite pay paid buy bought problem issue wrong change warning notice
    今月 先月 来月 今週 先週 来週 今日 明日 昨日 最近 最新 前回 次回 時間 場所 金額 値段 予定 必要
    要約 確認 番号
"""
_WANTS = {
    "amount": r"how much|\bcosts?\b|\bprice|\bowe\b|\bamount|\btotal\b|\bworth\b|expensive|いくら|金額|値段"
    r"|^what('s| is| was) .*(bill|invoice|rent|balance)\W*$",
    "date": r"\bwhen\b|(what|which) (date|day)|deadline|いつ|何日|期限|締め?切",
    "time": r"what time|何時",
    "number": r"\bnumber\b|\bcode\b|how many|番号",
}
_OPENERS = (
    r"wh\w+|how|is|are|was|were|am|do|does|did|has|have|will|any\w*|and|until|tell me|remind me|find|show"
    r"|give me|list|check|summari[sz]e|search|look|i need|i forg[eo]t|i wonder"
)
_NAME = re.compile(r"(?<![.?!:] )(?<!^)\b[A-ZÀ-Ý][a-zß-ÿ]+|[一-龥ァ-ー]{1,6}(?=さん|様)")
_NAMES = re.compile(r"\S+@\S+\w|(?:\b[A-ZÀ-Ý][\w&-]* ?)+")


@dataclass(frozen=True)
class Wording:
    words: str
    stems: frozenset[str]
    strength: float
    alias: bool = False


@dataclass(frozen=True)
class Concept:
    word: str
    wordings: tuple[Wording, ...]  # the word, its synonyms, and the names that memory has for it
    loose: bool
    name: bool  # a mail without it is about someone or somewhere else

    def strength(self, stems: set[str], text: str | None = None) -> float:
        """Given the folded text too, a match by stem alone counts less: an account is no accountant."""
        strengths = (
            wording.strength * (1 if text is None or wording.words.removesuffix("s") in text else STEM_ONLY)
            for wording in self.wordings
            if wording.stems <= stems
        )
        return max(strengths, default=0)

    def named_in(self, stems: set[str]) -> bool:
        """By the word or a synonym, not by a name from memory."""
        return any(wording.stems <= stems for wording in self.wordings if not wording.alias)


@dataclass(frozen=True)
class Question:
    text: str
    concepts: tuple[Concept, ...]
    wants: frozenset[str]  # keys of _WANTS
    earlier: str = ""  # the question before, if this one only changes its topic

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, terms.fold(self.text).replace("’", "'")))

    def reworded(self, other: "Question") -> "Question":
        """With the other's concepts, but no name of its own lost."""
        names = (concept for concept in self.concepts if concept.name)
        return replace(self, concepts=tuple({c.word: c for c in (*other.concepts, *names)}.values()))

    @property
    def asks(self) -> bool:
        """It wants to know something, rather than to have something done."""
        if self.has(r"(?<!教え)(?<!見せ)(?<!まとめ)(?<!探し)(?<!要約し)て(ください)?[。!]?$"):
            return False
        keywords_only = len(self.text.split()) <= max(2, len(self.concepts))
        return keywords_only or self.has(rf"^({_OPENERS})\b|\?$")

    @property
    def refers_back(self) -> bool:
        """It starts with "and", or has a pronoun before any "and" that could give the pronoun its meaning."""
        pronoun = r"\b(it|its|they|them|their|he|she|him|his|her|this (one|e?mail))\b|\bthere\W*$"
        pronoun += r"|\bthat\b(?! (i|is|are|was|were|has|have|came|need)\b)"
        return self.has(rf"^(and|so|what about|how about)\b|^((?! and |,).)*({pronoun})|それ|その|そこ|じゃあ")

    @property
    def about_own_mail(self) -> bool:
        verbs = "tell|told|say|said|write|wrote|send|sent|reply|replied|answer|promise|offer|ask|agree"
        return self.has(rf"\b(did|have|what) i ({verbs})|\bmy (reply|answer)\b|私[がは].*(返信|返事|送)")

    @property
    def about_sender(self) -> bool:
        verbs = "say|said|write|wrote|written|send|sent|want|ask|need|tell|told|reply|replied"
        return self.has(rf"\b({verbs})s?\b|\bfrom\b|から|言って|何て|なんて")

    @property
    def about_gist(self) -> bool:
        """What someone wrote, with no word such as "where" or "address" that asks for a part of it."""
        return self.about_sender and not self.has(r"\b(where|who|why|how|which|address|name)\b|どこ")

    @property
    def about_earlier(self) -> bool:
        return self.has(r"\b(previous|one before|before that|last month's|original)\b|前回|その前|先月")

    @property
    def about_several(self) -> bool:
        return self.has(r"\b(all|both|each|list|compare|last (two|three|few))\b|\b(mails|messages|bills)\b|全部|すべて")


def understand(text: str, memory: Sequence[str]) -> Question:
    plain = re.sub(r"(?i)\b(tele)?phone (?=number)", "", text)
    words = [part for word in terms.keywords(plain) for part in _split_compound(word)][:MAX_CONCEPTS]
    names = set() if text.istitle() else {terms.fold(name) for name in _NAME.findall(text)}
    concepts = []
    for word, stems in zip(words, terms.stems(words), strict=True):
        if not stems:
            continue
        loose = stems <= loose_stems() or len(word) == 1 < len(words)
        wordings = [Wording(word, frozenset(stems), 1), *_synonyms(word, stems, terms.fold(text))]
        mention = "|".join(re.escape(wording.words.removesuffix("s")) for wording in wordings)
        mentions = re.compile(rf"(?<![a-z])({mention})s?(?![a-z])").search
        facts = [] if loose else [fact for fact in memory if mentions(terms.fold(fact))][:3]
        aliases = [alias for fact in facts for alias in _names_in(fact) if word not in alias]
        wordings += [replace(w, alias=True) for w in _wordings(aliases, SYNONYM if word in names else 1)]
        concepts.append(Concept(word, tuple(wordings), loose, word in names and not loose))
    wants = frozenset(kind for kind, pattern in _WANTS.items() if re.search(pattern, text, re.IGNORECASE))
    return Question(text, tuple(concepts), wants)


def _split_compound(word: str) -> list[str]:
    """水道料金 and 水道代 share 水道: most Japanese compounds are made of two-kanji words."""
    return [word[i : i + 2] for i in range(0, len(word), 2)] if re.fullmatch("[一-龥]+", word) else [word]


def _names_in(fact: str) -> list[str]:
    """Who or what a line of memory names: "maple court" in "Maple Court is my landlord"."""
    names = [" ".join(terms.keywords(name)) for name in _NAMES.findall(fact)]
    clauses = re.split(r"\b(?:is|are)\b|は", fact)
    return [name for name in names if name] or [" ".join(terms.keywords(clause)) for clause in clauses]


def _wordings(phrases: list[str], strength: float) -> list[Wording]:
    stemmed = zip(phrases, terms.stems(phrases), strict=True)
    return [Wording(phrase, frozenset(stems), strength) for phrase, stems in stemmed if stems]


@cache
def loose_stems() -> set[str]:
    return terms.stems([_LOOSE])[0]


def _synonyms(word: str, stems: set[str], question: str) -> list[Wording]:
    def fits(entry: Wording) -> bool:
        if " " in entry.words:
            return stems <= entry.stems and entry.words in question
        return stems == entry.stems and len(entry.words) <= len(word) + 1  # "book" is not "booking"

    return [entry for group in _groups() if any(map(fits, group)) for entry in group]


@cache
def _groups() -> list[list[Wording]]:
    lines = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()
    return [_wordings(line.split(", "), SYNONYM) for line in lines if not line.startswith("#")]
