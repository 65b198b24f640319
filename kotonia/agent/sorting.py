"""Closed questions about one mail, for a list or a sum. Each is asked alone, so a mail can sway no line but its own."""

import tomllib
from pathlib import Path

from kotonia.agent.context import Context
from kotonia.cards.prompt import kept_odds
from kotonia.cards.trim import own_words
from kotonia.model.form import Form
from kotonia.store.mail import StoredMail
from kotonia.trust import Untrusted, defuse, fence, line

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

_SHOWN = 300  # characters of a mail
_SURE = 4.0  # log-odds of a subscription. A ticket or a card statement gets some too, and would swamp the sum.
_DOUBT = -6.5  # log-odds of a utility from which the model is not sure that it is none
_LIKELY = {"month": 1.5, "year": 0.0, "week": 0.0}  # log-odds that a rhythm starts with


def is_about(ctx: Context, stored: StoredMail, words: str) -> bool:
    return _odds(ctx, stored, WORDS["is_for"].format(defuse(words))) > 0


def rhythm(ctx: Context, stored: StoredMail) -> str | None:
    """Every "week", "month" or "year", if it is a subscription."""
    if _odds(ctx, stored, WORDS["is_for"].format(WORDS["subscription"])) <= _SURE:
        return None
    return max(_LIKELY, key=lambda each: _LIKELY[each] + _odds(ctx, stored, WORDS["every"].format(each)))


def may_be_a_utility(ctx: Context, stored: StoredMail) -> bool:
    return _odds(ctx, stored, WORDS["is_for"].format(WORDS["utility"])) > _DOUBT


def _odds(ctx: Context, stored: StoredMail, label: str) -> float:
    """The answer is kept with the mail."""
    mail = stored.mail
    head = f"From: {line(mail.sender_name or mail.sender, 60)}\nSubject: {line(mail.subject, 100)}"
    shown = fence(Untrusted(f"{head}\n{line(own_words(mail).text, _SHOWN)}"), "email", steady=True)
    form = Form.taught(WORDS["instruction"], WORDS["examples"], shown)
    return kept_odds(ctx.model, ctx.db, [(stored.id, form.question(label))], form.turns[:-1])[0]
