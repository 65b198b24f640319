"""The line that the owner gets: the gist in their language if the mail bears it out, else the mail's own sentence."""

from datetime import time, tzinfo
from decimal import Decimal
from pathlib import Path

from kotonia.cards import prompt
from kotonia.cards.occurrences import next_in
from kotonia.cards.reader import GIST_TOKENS, Part, Reader
from kotonia.checklist import Rule
from kotonia.errors import ModelError
from kotonia.model import Message, Model
from kotonia.store.cards import Card, Fact
from kotonia.store.verdicts import Verdict
from kotonia.text.amounts import find_amounts
from kotonia.text.dates import find_times
from kotonia.text.mail import Mail
from kotonia.text.sentences import is_japanese, sentences
from kotonia.text.wording import Wording
from kotonia.trust import QuietToken, Untrusted

say = Wording(Path(__file__).with_suffix(".toml"))


def write(model: Model, reader: Reader, part: Part, language: str) -> tuple[Untrusted, bool]:
    """The line about the part that matched, and whether it is a quote."""
    assert part.point
    if language != "ja":
        checked = reader.borne_out(part.point.gist, part)
    elif is_japanese(part.point.quote.raw):  # a small model's own Japanese changes who did what
        checked = None
    else:
        (translated,) = model.line_each([part.form.asking("日本語で")], max_tokens=2 * GIST_TOKENS)
        checked = reader.borne_out(Untrusted(translated), part)
    return checked or part.point.quote, not checked


def held_to_facts(line: Untrusted, card: Card, language: str, *, quoted: bool) -> tuple[Untrusted, bool]:
    """Code words the line if the model's is about a sum in the small print, or could mix up several duties."""
    text, quoted = _without_strays(line, card, language, quoted=quoted)
    perhaps = [say("perhaps", each.amount.words.raw) for each in card.of("owed") if each.doubtful and each.amount]
    return Untrusted(" ".join([text.raw, *(each.to(language) for each in perhaps)])), quoted


def _without_strays(line: Untrusted, card: Card, language: str, *, quoted: bool) -> tuple[Untrusted, bool]:
    facts = [each for each in card.of() if not each.doubtful]
    sums = {each.amount.value for each in card.of() if each.amount}
    if not facts:
        return line, quoted
    if card.duties[1:]:
        return Untrusted("; ".join(_worded(each, language) for each in card.duties)), False
    named = {sentence: _values(sentence) for sentence in sentences(line.raw)}
    kept = [sentence for sentence, values in named.items() if not values or values & sums]
    needs_no_paying = card.kind == "bill" and facts[0].type == "paid"
    if not kept or needs_no_paying or (quoted and language != "ja" and is_japanese(line.raw) and facts[0].amount):
        return Untrusted(_worded(facts[0], language)), False
    text = line.raw if len(kept) == len(named) else " ".join(kept)
    if card.amount and not any(card.amount.value in values for values in named.values()):
        text = f"{text} ({card.amount.words.raw})"
    return Untrusted(text), quoted


def _values(sentence: str) -> set[Decimal]:
    return {each.value for each in find_amounts(sentence)}


def _worded(fact: Fact, language: str) -> str:
    return say(fact.type, fact.amount.words.raw).to(language) if fact.amount else fact.what.raw


def with_time(verdict: Verdict, mail: Mail, zone: tzinfo) -> Untrusted:
    """The time of its next event. The mail's own words give it in the sender's zone, if at all."""
    events = [each.start for each in verdict.card.of("event")] if verdict.card and not mail.events else []
    said = {at for each in find_times(verdict.summary.raw) for at in each.times}
    events = [start for start in events[:1] if start and start.astimezone(zone).time() not in said]
    if not (start := coming.start if (coming := next_in(mail, zone)) else next(iter(events), None)):
        return verdict.summary
    when = start.date() if start.time() == time() else f"{start.astimezone(zone):%Y-%m-%d %H:%M %Z}"
    return Untrusted(f"{verdict.summary.raw} ({when})")


def for_bounce(sent: Mail, language: str) -> Untrusted:
    to = ", ".join(each.raw for each in (sent.to or sent.recipients)[:3])
    return Untrusted(say("bounced", to, sent.subject.raw).to(language))


def for_junk(folder: str, language: str) -> Untrusted:
    return Untrusted(say("in_junk", folder).to(language))


def for_phishing(language: str) -> Untrusted:
    return Untrusted(say("phishing").to(language))


def for_code(code: str, language: str, *, is_shown: bool) -> Untrusted:
    return Untrusted(say("code" if is_shown else "hidden_code", code).to(language))


def as_claim(verdict: Verdict, language: str) -> Untrusted:
    """Kotonia does not vouch for a doubtful sender."""
    return Untrusted(say("quoted_claim" if verdict.quoted else "claim", verdict.summary.raw).to(language))


def declines(model: Model, part: Part, rule: Rule, quiet: QuietToken) -> bool:
    """Offer the quiet token for a borderline match. Any other answer, or a failure, lets the alert stand."""
    offer = Message("user", prompt.WORDS["offer"].format(topic=rule.topic, token=quiet.value))
    messages = [*part.form.turns, Message("assistant", "\n".join(part.form.lines)), offer]
    try:
        return quiet.silences(Untrusted("".join(model.generate(messages, max_tokens=20))))
    except ModelError:
        return False
