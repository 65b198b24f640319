"""The sentences of a text that bear on some words, by meaning too: for the model to read, and for quoting."""

from kotonia.agent.context import Context
from kotonia.text import passages
from kotonia.text.sentences import is_frame
from kotonia.text.words import stems
from kotonia.trust import Untrusted, inert

MAX_PASSAGE = 300  # characters
EMBEDDED = 60  # passages of one text; a longer one is first narrowed by words


def excerpt(ctx: Context, text: Untrusted, words: str, size: int) -> str:
    """At most `size` bytes, which no tokenizer makes into more tokens than that."""
    whole = inert(text).strip()
    return whole if passages.size(whole) <= size else "\n".join(best(ctx, text, words, size)[1])


def best(ctx: Context, text: Untrusted, words: str, size: int, margin: float = 9) -> tuple[float, list[str]]:
    """The highest score, and the passages within that `margin` of it that fit. The best always does."""
    if not (found := passages.split(inert(text), MAX_PASSAGE)):
        return 0, []
    scores = _scores(ctx, found, words)
    top = max(scores)
    near = [at for at in passages.ranked(scores) if scores[at] >= top - margin]
    return top, passages.within(max(size, passages.size(found[near[0]]) + 1), found, near, passages.size)


def _scores(ctx: Context, found: list[str], words: str) -> list[float]:
    by_words = passages.relevance(words, [stems(each) for each in found])
    # With nothing else to go by, the opening says most.
    scores = [0.3 * score + 0.001 / (at + 1) for at, score in enumerate(by_words)]
    if ctx.meaning:
        chosen = passages.ranked(scores)[:EMBEDDED]
        vectors = ctx.meaning.embedder.embed([words, *(found[at] for at in chosen)])
        for at, cosine in zip(chosen, vectors[1:] @ vectors[0], strict=True):
            scores[at] += float(cosine) - 0.15 * is_frame(found[at])  # a bare name is near to any words that have it
    return scores
