"""The sentences of a text that bear on a question: for the model to read, and for quoting."""

import re
from datetime import date

from kotonia.agent.context import Source
from kotonia.agent.evidence.question import Question
from kotonia.store import terms
from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_dates, find_times
from kotonia.trust import Untrusted, inert

MAX_PASSAGE = 300  # characters

SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No)\.)(?<!\bMrs\.) +(?=[A-Z\"“])"
    r"|(?<=[。！？])(?![」）])|\n"
)
# A line that was wrapped, and a table's label with its value on the next line.
_BROKEN = re.compile(r"(?m)^((?!>).{55,}[^.!?。:\n])\n(?=[^\n>•*-])|^([^\d\n]{2,30}[^\d\n,.!?。様ん])\n+(?=[$£€¥\d])")
_COURTESY = re.compile(r"(?i)(hi|hello|dear|hey)\b.{0,30}[,!]|\D{0,20}[,様]|\D{0,8}さん|.*unsubscribe.*|\W*")
_SIGNATURE = re.compile(r"[^\d.!?:。]{0,30}")


def holds(kind: str, text: str, day: date) -> bool:
    """Whether the text has the kind of value that a question wants."""
    if kind == "amount":
        return bool(find_amounts(text))
    if kind == "number":
        return bool(re.search(r"\d", text))
    return bool(find_times(text) or (kind == "date" and find_dates(text, day)))


def excerpt(source: Source, question: Question, size: int) -> Untrusted:
    """At most `size` bytes, which no tokenizer makes into more tokens than that."""
    text = inert(source.text).strip()
    if len(text.encode()) > size:
        text = "\n".join(_within(_split(text), _scores(source, question, ""), size))
    return Untrusted(f"{source.heading.raw}\n\n{text}")


def quotation(source: Source, question: Question, answer: Untrusted, size: int) -> list[Untrusted]:
    """The passages that best fit the question, and the answer that the model gave to it."""
    scores = _scores(source, question, answer.raw)
    best = max(scores, default=0)
    chosen = _within(_split(inert(source.text)), scores, size, least=0.45 * best if best > 1 else 0)
    return [Untrusted(passage) for passage in chosen]


def _split(text: str) -> list[str]:
    text = _BROKEN.sub(lambda match: f"{match[1] or match[2]} ", text)
    sentences = [" ".join(sentence.split()) for sentence in SENTENCE_END.split(text.strip())]
    if len(sentences) > 2 and _SIGNATURE.fullmatch(sentences[-1]):
        sentences.pop()
    return [
        sentence[start : start + MAX_PASSAGE]
        for sentence in sentences
        if not _COURTESY.fullmatch(sentence)
        for start in range(0, len(sentence), MAX_PASSAGE)
    ]


def _scores(source: Source, question: Question, answer: str) -> list[float]:
    passages = _split(inert(source.text))
    heading, said, *stems = terms.stems([source.heading.raw, " ".join(terms.keywords(answer)), *passages])
    own = []
    for passage, has in zip(passages, stems, strict=True):
        # A word from the subject line says which mail is meant, not which sentence.
        score = sum(c.strength(has) * (0.4 if c.loose or c.strength(heading) else 1) for c in question.concepts)
        score += sum(holds(kind, passage, source.day) for kind in question.wants)
        score += 3 * len(said & has) / (len(said) or 1)
        own.append(score * (0.3 if passage.startswith(">") else 1))
    # A sentence often goes on from the one before. With nothing else to go by, the opening says most.
    return [score + 0.3 * (own[i - 1] if i else 0) + 0.2 / (i + 1) for i, score in enumerate(own)]


def _within(passages: list[str], scores: list[float], size: int, least: float = 0) -> list[str]:
    """The best passages that fit together, and always the very best, in the order of the text."""
    chosen: list[int] = []
    for index in sorted(range(len(passages)), key=lambda index: -scores[index]):
        size -= len(passages[index].encode()) + 1
        if chosen and (size < 0 or scores[index] < least):
            break
        chosen.append(index)
    return [passages[index] for index in sorted(chosen)]
