"""The mail that some words are about, by the words themselves, by meaning, and by the names in memory."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import timedelta

from kotonia.agenda.query import open_ids
from kotonia.agent.context import Context
from kotonia.agent.sources import PASSAGE
from kotonia.cards.trim import own_words
from kotonia.home import memory
from kotonia.store import cards, events, items, search
from kotonia.store.mail import StoredMail
from kotonia.store.search import MAX_TERMS, Query
from kotonia.text.dates.periods import find_period
from kotonia.text.passages import ranked, relevance, split
from kotonia.text.sentences import JOINT, is_japanese, sentences
from kotonia.text.words import keywords, stems
from kotonia.trust import inert

FOUND = 40  # mails for each word, and by meaning
# What is added to a mail's cosine: for having all the words, for having them in the subject or sender, for coming from
# someone whom a fitting note names, for being open, for being new, and for being in another script, which lowers it.
WORDS, HEADED, NOTED, OPEN, NEW, FOREIGN = 0.08, 0.07, 0.1, 0.015, 0.01, 0.045
DATED = 0.1  # and for having come, or for an event, on the one day that the words name; less for a longer period
LEAST = 0.5  # cosine
REREAD, OPENING, SENTENCE = 8, 2000, 0.6  # mails, characters of each, and what its fittest sentence counts for
NOTE_FITS, NOTE_WORDS = 0.72, 0.4  # the least cosine of a note, and what is added to it for having all the words
_NOTES = 3  # lines of memory whose parts are compared


def retrieve(
    ctx: Context, words: str, among: Collection[int] | None = None, *, question: str = "", margin: float = 1
) -> list[StoredMail]:
    """The best first, down to `margin` below it. A `question` about those words helps to rank the first few."""
    size = search.size(ctx.db)
    near = ctx.meaning.nearest(words, FOUND, Query(among=among), LEAST) if ctx.meaning else {}
    scores = Counter[int]()
    having = {word: search.with_word(ctx.db, word, FOUND) for word in keywords(words)[:MAX_TERMS]}
    for word in [word for word, ids in having.items() if "-" in word and not ids]:  # mori-san, gas-bill
        having |= {part: search.with_word(ctx.db, part, FOUND) for part in keywords(word.replace("-", " "))[:3]}
    rarity = {word: math.log(1 + size / len(ids)) for word, ids in having.items() if ids}
    whole = sum(rarity.values()) * (len(having) / (len(rarity) or 1)) ** 0.5
    for word, weight in rarity.items():
        headed = search.with_word(ctx.db, word, FOUND, headed=True)
        headed += search.ids(ctx.db, Query(recipient=word, outgoing=True, among=having[word]))
        scores.update(dict.fromkeys({*having[word], *headed}, WORDS * weight / whole))
        scores.update(dict.fromkeys(headed, HEADED * weight / whole))
    scores.update({stored.id: NOTED for stored in noted_senders(ctx, words)})
    dated = _dated(ctx, question or words)

    still_open, floor, found = set(open_ids(ctx.items)), min(near.values(), default=0), {}
    mails = search.load(ctx.db, [each for each in {*scores, *near, *dated} if among is None or each in among])
    for stored in mails:
        age = max((ctx.now - stored.arrived).total_seconds() / 86400, 0)
        score = near.get(stored.id, floor) + scores[stored.id] + OPEN * (stored.id in still_open) + NEW / (1 + age / 14)
        foreign = stored.id in near and is_japanese(words) != is_japanese(stored.mail.text.raw[:OPENING])
        score += dated.get(stored.id, 0) + FOREIGN * foreign - 0.03 * (stored.outgoing or stored.mail.bulk)
        found[stored.id] = score
    mails.sort(key=lambda each: (-found[each.id], -each.id))
    for stored, behind in zip(mails, _behind(ctx, question or words, mails), strict=True):
        found[stored.id] -= SENTENCE * behind
    least = max(found.values(), default=0) - margin
    return sorted((each for each in mails if found[each.id] >= least), key=lambda each: -found[each.id])


def _dated(ctx: Context, words: str) -> dict[int, float]:
    """A period that is over is when a mail came. Any other is when something takes place."""
    today = ctx.now.date()
    if not (period := find_period(words, today, back=False)):
        return {}
    first, last = period
    if last < today:
        since, until = ctx.midnight(first), ctx.midnight(last + timedelta(1))
        ids = search.ids(ctx.db, Query(since=since, until=until), 10 * FOUND)
    else:
        ids = items.mail_ids(ctx.db, *(each.id for each in items.events(ctx.db, first, last)))
        ids += events.touching(ctx.db, first, last)
    return dict.fromkeys(ids, DATED / ((last - first).days + 1))


def _behind(ctx: Context, words: str, mails: Sequence[StoredMail]) -> list[float]:
    """A passage's vector blurs what one sentence says, so the first few are compared again by sentence and by gist."""
    if not (ctx.meaning and mails):
        return [0.0] * len(mails)
    fits = []
    for stored in mails[:REREAD]:
        card, text = cards.get(ctx.db, stored.id), inert(own_words(stored.mail).text)[:OPENING]
        said = [inert(card.gist if card else stored.mail.subject), *split(text, PASSAGE)[:20]]
        vectors = ctx.meaning.embedder.embed([words, *said])
        fits.append(float(max(vectors[1:] @ vectors[0])))
    return [max(fits) - fit for fit in fits + [min(fits)] * (len(mails) - len(fits))]


def note(ctx: Context, words: str) -> tuple[str, str]:
    """The clause of memory that bears most on the words, if any, and its sentence. A line may speak of many people."""
    lines = list(_fits(ctx, words, memory.facts(ctx.home)[-200:]))[:_NOTES]
    said = [each for line in lines for each in (line, *sentences(line))]
    parts = {part: each for each in said for part in (each, *filter(None, JOINT.split(each)))}
    fits = _fits(ctx, words, sorted(parts, key=len))
    return next(((part, parts[part]) for part, fit in fits.items() if fit > 0), ("", ""))


def _fits(ctx: Context, words: str, texts: Sequence[str]) -> dict[str, float]:
    scores = [NOTE_WORDS * score for score in relevance(words, list(map(stems, texts)))]
    if ctx.meaning and texts:
        vectors = ctx.meaning.embedder.embed([words, *texts])
        scores = [score + cosine - NOTE_FITS for score, cosine in zip(scores, vectors[1:] @ vectors[0], strict=True)]
    return {texts[at]: scores[at] for at in ranked(scores)}


def noted_senders(ctx: Context, words: str) -> list[StoredMail]:
    """The mail of the sender whose name and address have most of the words of the best note: "my landlord"."""
    counts = Counter[int]()
    for word in keywords(note(ctx, words)[0])[:MAX_TERMS]:
        counts.update(search.ids(ctx.db, Query(f'from:"{word}"', outgoing=False), FOUND))
    return search.load(ctx.db, [mail_id for mail_id, count in counts.items() if count == max(counts.values())])
