"""The conversation in which a mail is read: a prefix that all mail shares, one fenced mail, and the card's lines.

A question is the next line of the model's own answer, so it costs a few tokens and no chat turn.
"""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from kotonia.model import Message, Model, Question
from kotonia.model.cached import digest
from kotonia.model.form import Form
from kotonia.store import cards
from kotonia.store.db import Db
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted, defuse, fence, line

WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


class MailForm(Form):
    """One mail, or one part of it, before the model, with the lines of its card that are written so far."""

    def about(self, name: str, words: str) -> Question:
        """One of the questions in prompt.toml."""
        return self.question(WORDS["questions"][name].format(defuse(words)))


def odds(model: Model, questions: Sequence[Question]) -> list[float]:
    """The log-odds of Yes for each."""
    return [yes - no for yes, no in model.score_each(questions)]


def kept_odds(
    model: Model, db: Db | None, questions: Sequence[tuple[int | None, Question]], start: Sequence[Message] = ()
) -> list[float]:
    """The same for questions with their mails' IDs. A stored mail keeps its answers. `start` is prepared if need be."""
    keys = [(mail_id, digest(model.name, *question)) for mail_id, question in questions]
    known: dict[tuple[int | None, str], float] = {}
    missing = {}
    for (mail_id, key), (_, question) in zip(keys, questions, strict=True):
        if db and mail_id and (kept := cards.answer(db, mail_id, key)) is not None:
            known[mail_id, key] = kept
        else:
            missing[mail_id, key] = question
    if missing and start:
        model.prepare(start)
    for (mail_id, key), answer in zip(missing, odds(model, list(missing.values())), strict=True):
        known[mail_id, key] = answer
        if db and mail_id:
            cards.save_answer(db, mail_id, key, answer)
    return [known[each] for each in keys]


def prefix(notes: Sequence[str]) -> list[Message]:
    messages = [Message("system", WORDS["instruction"])]
    for number, example in enumerate(WORDS["examples"], 1):
        messages.append(Message("user", f"<email {number}>\n{example['email']}\n</email {number}>\n{WORDS['ask']}"))
        messages.append(Message("assistant", example["card"]))
    if notes:
        messages += [Message("user", "\n- ".join([WORDS["notes"], *notes])), Message("assistant", WORDS["noted"])]
    return messages


def form(start: Sequence[Message], mail: Mail, body: Untrusted, notes: Sequence[str] = ()) -> MailForm:
    """All that a sender controls goes inside the fence."""
    fields = {
        "From": f"{line(mail.sender_name, 60)} {line(Untrusted(mail.sender.raw[-90:]))}".strip(),
        "Subject": line(mail.subject, 200),
        "Files": ", ".join(line(name, 60) for name in mail.attachments[:4]),
    }
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    return showing(start, Untrusted((head + body.raw).strip()), notes)


def showing(start: Sequence[Message], email: Untrusted, notes: Sequence[str] = ()) -> MailForm:
    lines = [fence(email, "email", steady=True), *(f"My note: {note}" for note in notes), WORDS["ask"]]
    return MailForm((*start, Message("user", "\n".join(lines))))
