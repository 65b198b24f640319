"""The sentences of a text that bear on some words: for the model to read, and for quoting."""

from kotonia.agent.context import Context
from kotonia.store import terms
from kotonia.text.sentences import sentences
from kotonia.trust import Untrusted, inert

MAX_PASSAGE = 300  # characters
EMBEDDED = 60  # passages of one text; a longer one is first narrowed by words


def excerpt(ctx: Context, text: Untrusted, words: str, size: int) -> str:
    """At most `size` bytes, which no tokenizer makes into more tokens than that."""
    whole = inert(text).strip()
    return whole if len(whole.encode()) <= size else "\n".join(best(ctx, text, words, size)[1])


def best(ctx: Context, text: Untrusted, words: str, size: int, within: float = 9) -> tuple[float, list[str]]:
    """The highest score, and the passages that fit together and score `within` so much of it, in their order."""
    passages = _split(inert(text))
    scores = _scores(ctx, passages, words)
    top, chosen = max(scores, default=0), list[int]()
    for index in sorted(range(len(passages)), key=lambda index: -scores[index]):
        size -= len(passages[index].encode()) + 1
        if chosen and (size < 0 or scores[index] < top - within):
            break
        chosen.append(index)
    return top, [passages[index] for index in sorted(chosen)]


def _split(text: str) -> list[str]:
    flat = (" ".join(sentence.split()) for sentence in sentences(text))
    return [each[start : start + MAX_PASSAGE] for each in flat for start in range(0, len(each), MAX_PASSAGE)]


def _scores(ctx: Context, passages: list[str], words: str) -> list[float]:
    wanted, *stems = terms.stems([" ".join(terms.keywords(words)), *passages])
    # With nothing else to go by, the opening says most.
    scores = [0.3 * len(wanted & has) / (len(wanted) or 1) + 0.001 / (at + 1) for at, has in enumerate(stems)]
    if ctx.meaning:
        chosen = sorted(range(len(passages)), key=lambda at: -scores[at])[:EMBEDDED]
        vectors = ctx.meaning.embedder.embed([words, *(passages[at] for at in chosen)])
        for at, cosine in zip(chosen, vectors[1:] @ vectors[0], strict=True):
            scores[at] += float(cosine)
    return scores
