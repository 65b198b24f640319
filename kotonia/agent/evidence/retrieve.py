"""Which stored mail fits a question, by its words alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from kotonia.agent.context import Context, Source
from kotonia.agent.evidence.passages import holds
from kotonia.agent.evidence.question import Concept, Question
from kotonia.store import search, terms, verdicts
from kotonia.store.mail import StoredMail
from kotonia.trust import Untrusted, line

PER_CONCEPT = 500  # the newest matches that are counted; a word with more says little anyway
CANDIDATES = 40
READ = 20_000  # characters of a mail
LOOSE = 0.3  # the weight of a loose word
PRONOUN = 5  # "it" stands for a word that the mail last cited has, and weighs as a rare word does


@dataclass(frozen=True)
class Hit:
    stored: StoredMail
    score: float
    coverage: float  # the share of the question's weight that the mail has
    missing: tuple[Concept, ...]
    doubtful: bool  # it lacks a word, or the kind of value that is wanted
    by_sender_alone: bool  # the question names nothing but who wrote it


def retrieve(ctx: Context, question: Question, previous: StoredMail | None = None) -> list[Hit]:
    """The best first. `previous` is the mail that the last answer cited."""
    found = {concept: _matching(ctx, [concept], PER_CONCEPT) for concept in question.concepts}
    weights = {c: math.log(2 + PER_CONCEPT / max(len(ids), 3)) * (LOOSE if c.loose else 1) for c, ids in found.items()}
    sums: dict[int, float] = {}
    for concept, ids in found.items():
        for mail_id in ids:
            sums[mail_id] = sums.get(mail_id, 0) + weights[concept]
    # Mail that has every word may be too old to be among any one word's newest matches.
    whole = _matching(ctx, [concept for concept, ids in found.items() if ids and not concept.loose], 15)
    best = sorted(sums, key=lambda mail_id: -sums[mail_id])[:CANDIDATES]
    mails = search.load(ctx.db, dict.fromkeys([*whole, *best, *([previous.id] if previous else [])]))
    hits = [_weigh(ctx, question, weights, stored, previous) for stored in mails]
    hits = [hit for hit in hits if hit.coverage and not any(concept.name for concept in hit.missing)]
    return _in_order(hits, question)


def source_of(ctx: Context, stored: StoredMail) -> Source:
    mail, verdict = stored.mail, verdicts.get(ctx.db, stored.id)
    warnings = [f"    ! {line(warning)}" for warning in (verdict.warnings if verdict else ())]
    who = f"me, to {line(mail.recipients[0], 60)}" if stored.outgoing and mail.recipients else ""
    heading = f"From: {who or line(mail.sender_name or mail.sender, 60)}\nSubject: {line(mail.subject, 120)}"
    citation = Untrusted("\n".join([ctx.cite(stored), *warnings]))
    return Source(str(stored.id), citation, Untrusted(heading), Untrusted(mail.text.raw[:READ]), ctx.day(mail.date))


def _matching(ctx: Context, concepts: Sequence[Concept], limit: int) -> list[int]:
    groups = [search.any_of([wording.words for wording in concept.wordings]) for concept in concepts]
    return search.matching(ctx.db, " AND ".join(f"({group})" for group in groups), limit)


def _weigh(
    ctx: Context,
    question: Question,
    weights: dict[Concept, float],
    stored: StoredMail,
    previous: StoredMail | None,
) -> Hit:
    mail, day = stored.mail, ctx.day(stored.arrived)
    people = mail.recipients if stored.outgoing else (mail.from_line,)
    text = mail.text.raw[:READ]
    who, subject = terms.fold(" ".join(person.raw for person in people)), terms.fold(mail.subject.raw)
    whole = terms.fold("\n".join([who, subject, text, *(name.raw for name in mail.attachments)]))
    in_who, in_subject, in_whole = terms.stems([who, subject, whole])
    score, missing = 0.0, []
    for concept, weight in weights.items():
        strength = concept.strength(in_whole, whole) or 0.5 * (concept.word == f"{day:%B}".lower())
        by_sender = concept.strength(in_who, who) * (0.6 if question.about_sender else 0.3)
        place = max(by_sender, concept.strength(in_subject, subject) * 0.3)
        score += weight * (strength + place)
        if not strength and not concept.loose:
            missing.append(concept)
    firm = sum(weight for concept, weight in weights.items() if not concept.loose)
    coverage = 1 - sum(weights[concept] for concept in missing) / firm if firm else 0
    if previous and question.refers_back and mail.sender == previous.mail.sender:
        score += PRONOUN if (stored.id == previous.id) != question.about_earlier else PRONOUN / 2
        coverage = (coverage * firm + PRONOUN) / (firm + PRONOUN)
    lacking = sum(not holds(kind, f"{mail.subject.raw}\n{text}", day) for kind in question.wants)
    score *= 0.7**lacking * _likelihood(ctx, question, stored)
    named = [concept.strength(in_who) for concept in weights if not concept.loose]
    by_sender_alone = question.about_gist and bool(named) and all(named)
    return Hit(stored, score, coverage, tuple(missing), bool(lacking or missing), by_sender_alone)


def _likelihood(ctx: Context, question: Question, stored: StoredMail) -> float:
    """Whatever its words, the mail that is meant is seldom an advertisement or the owner's own, or old."""
    months = max(ctx.now - stored.arrived, timedelta()) / timedelta(days=30)
    return (
        (0.7 if stored.mail.bulk else 1)
        * (1 if stored.outgoing == question.about_own_mail else 0.6)
        * (1.3 if _in_named_period(ctx, question, stored) else 1)
        * (1 + 0.1 / (1 + months))
    )


def _in_named_period(ctx: Context, question: Question, stored: StoredMail) -> bool:
    today, day = ctx.now.date(), ctx.day(stored.arrived)
    age, months = (today - day).days, (today.year - day.year) * 12 + today.month - day.month
    periods = {
        "today|this morning|今日": age == 0,
        "yesterday|last night|昨日": age == 1,
        "this week|今週": age <= today.weekday(),
        "last week|先週": 0 < age - today.weekday() <= 7,
        "last month|先月": months == 1,
    }
    return any(fits and question.has(words) for words, fits in periods.items())


def _in_order(hits: list[Hit], question: Question) -> list[Hit]:
    """Of a sender's mails that fit about as well, the newest is first: this month's, or a correction."""
    hits.sort(key=lambda hit: -hit.score)
    if not hits:
        return hits
    top = hits[0]
    latest = question.has(r"\b(latest|newest|last(?! (week|month|year))|most recent)\b|最新")
    alike = [
        hit
        for hit in hits
        if (hit.stored.mail.sender == top.stored.mail.sender or latest)
        and hit.coverage >= top.coverage
        and hit.score >= (0.75 if latest else 0.88) * top.score
    ]
    alike.sort(key=lambda hit: hit.stored.arrived, reverse=True)
    rest = [hit for hit in hits if hit not in alike]
    if question.about_earlier and len(alike) > 1:
        return [replace(hit, score=top.score) for hit in alike[1:]] + rest
    return [replace(hit, score=top.score) for hit in alike] + rest
