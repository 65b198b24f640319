"""Why a mail alerted or stayed quiet, in words."""

from kotonia.agenda import history
from kotonia.agenda.items import Items
from kotonia.cards.reader import split
from kotonia.store import items as item_store
from kotonia.store import learned, verdicts
from kotonia.store import mail as mail_store
from kotonia.store.cards import Card
from kotonia.store.verdicts import Verdict
from kotonia.text.mail import Mail
from kotonia.triage.decide import Signs
from kotonia.trust import Untrusted, defang, inert, line

_DECIDED = {
    "model": "the model's score",
    "exact": "an exact rule, without the model",
    "quiet token": "the quiet token: it was a borderline match, and the model declined it",
    "feedback": "your feedback on similar mail",
    "habit": "what you answer, star and write to",
    "unjudged": "nothing: it could not be judged, so you are told",
}
_SIGNS = {
    "match": "fits the rule",
    "near": "near it in meaning",
    "action": "needs action",
    "ruled_out": "fits an Ignore line or the rule's exception",
    "receipt": "only a receipt",
    "bulk": "bulk mail",
    "facts": "its facts",
}


def explain(items: Items, number: int) -> str:
    """For a mail or an item. Text that is safe for a terminal."""
    db, story = items.db, history.written(items.db, number, items.config.zone)
    if story and not any(item.mail_id for item in item_store.find(db, number)):
        return defang("\n".join(story))
    stored = mail_store.get(db, number)
    mail, mail_id, verdict = stored.mail, stored.id, verdicts.get(db, stored.id)
    lines = [f"Mail {mail_id} in {stored.account}/{stored.folder}", f"From: {line(mail.from_line)}"]
    lines += [f"Subject: {line(mail.subject)}"]
    lines += _verdict(verdict) if verdict else ["It has no verdict: it is waiting, or was only indexed."]
    if learned.corrections(db, mail_id):
        lines.append(f"You answered or starred it, which counts as important. Undo: kotonia feedback {mail_id} --undo")
    lines += [*story, f"Header facts: {', '.join(header_facts(mail)) or 'none'}"]
    lines += [f"Not read: {problem}" for problem in mail.problems]
    lines += [f"Hidden from a reader, and so from the model: {mail.hidden_chars} characters"]
    lines += [f"  {hidden.reason}: {line(hidden.text, 100)}" for hidden in mail.hidden[:10]]
    lines += _card(verdict.card, mail) if verdict and verdict.card else ["The model has not read it into a card."]
    return defang("\n".join(lines))


def header_facts(mail: Mail) -> list[str]:
    facts = {
        "bulk mail": mail.bulk,
        "sent by a machine": mail.automatic,
        "a bounce": mail.response == "bounce",
        f"passed on by {line(mail.relay, 80)}": bool(mail.relay),
        "a reply": bool(mail.references),
        f"list {line(mail.list_id, 80)}": bool(mail.list_id),
    }
    return [fact for fact, holds in facts.items() if holds]


def _verdict(verdict: Verdict) -> list[str]:
    outcome = "Alerted" if verdict.alert else "Quiet"
    if verdict.would_alert is not None:
        outcome = f"Read when catching up; it would have {'alerted' if verdict.would_alert else 'been quiet'}"
    lines = [f"{outcome}. Decided by {_DECIDED[verdict.by]}."]
    if verdict.rule:
        lines.append(f"Rule: {line(Untrusted(verdict.rule))}")
    if verdict.summary:
        lines.append(f"{'Quote' if verdict.quoted else 'Summary'}: {line(verdict.summary)}")
    if verdict.due:
        lines.append(f"Due: {verdict.due}")
    lines += [f"Warning: {line(warning)}" for warning in verdict.warnings]
    if verdict.scores:
        lines.append("Scores, each against a threshold of 0.00:")
        lines += [f"  {score:+6.2f}  {line(Untrusted(rule))}" for rule, score in verdict.scores]
    if verdict.signs:
        signs = Signs(*verdict.signs)._asdict()
        named = [f"{words} {signs[name]:+.1f}" for name, words in _SIGNS.items() if signs[name]]
        lines.append(f"Signs behind the highest, before their weights: {', '.join(named)}")
    return lines + [f"Note: {line(Untrusted(note))}" for note in verdict.notes]


def _card(card: Card, mail: Mail) -> list[str]:
    lines = [f"Card: {line(card.gist)}", f"  kind: {card.kind}; asks something of you: {'yes' if card.asks else 'no'}"]
    if card.nature != "genuine":
        lines.append(f"  It reads like {card.nature}.")
    for fact in card.of():
        values = [
            fact.amount and line(fact.amount.words),
            fact.due and f"due {fact.due}",
            fact.start and f"{fact.start:%Y-%m-%d %H:%M}".removesuffix(" 00:00"),
            fact.called_off and "cancelled",
        ]
        label = f"perhaps {fact.type}" if fact.doubtful else fact.type
        lines.append(f"  {label}: {', '.join([line(fact.what), *(each for each in values if each)])}")
    if card.incomplete:
        lines.append("  Not read: it has more sums, days or requests than are looked at.")
    parts, unread = split(mail)
    for number, part in enumerate(parts, 1):
        lines.append(f"The model read, below the sender and the subject (part {number} of {len(parts)}):")
        lines += [f"  | {text}" for text in inert(part).splitlines()]
    return lines + ([f"Not read: the last {unread} characters, which are past the limit."] if unread else [])
