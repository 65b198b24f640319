"""Whether a model can do each of its jobs at all, on a few plain cases, by the same path as the owner's."""

import tempfile
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path

from kotonia.agent.chat import Chat
from kotonia.checklist import parse_checklist
from kotonia.checklist.answers import Answers
from kotonia.errors import ModelError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.mail.mime import parse
from kotonia.model import Model
from kotonia.store import mail as mail_store
from kotonia.store import verdicts
from kotonia.store.db import Db, connect
from kotonia.triage.judge import Judge

_NOW, _CONFIG = datetime(2026, 3, 2, 9, tzinfo=UTC), Config(timezone="UTC")
_INVOICES, _MEETINGS = "Tell me about invoices that I have to pay.", "Tell me when a meeting is cancelled."
_MAILS = (  # the subject, the text, and the rule that it fits
    ("Invoice 204", "The new fence is finished. Please pay $340 by bank transfer by 16 March 2026.", _INVOICES),
    ("Budget meeting is off", "I am ill, so I have cancelled our budget meeting. Please do not come.", _MEETINGS),
    ("Holiday photos", "Here are the photos from Lake Orta. What lovely weather we had!", None),
    ("New in our shop", "Our spring range of garden chairs has arrived, in six colours.", None),
)
_SUM, _DUE = 340, date(2026, 3, 16)
_LINE = "Adverts from shops can stay silent."  # no documented phrasing
_REQUEST, _ANSWER = "How much does the new fence cost?", "340"


def run(model: Model) -> str:
    """What it got right. Raises a ModelError that says what it got wrong."""
    with tempfile.TemporaryDirectory(prefix="kotonia-") as folder, connect((home := Home(Path(folder))).database) as db:
        wrong = [*_mail(model, home, db), *_checklist(model), *_chat(model, home, db)]
    if wrong:
        raise ModelError(
            f"{model.name} fails the self-check, so do not rely on it: {'; '.join(wrong)}. "
            "`kotonia model list` shows others."
        )
    return f"{len(_MAILS)} verdicts, a bill's card, a checklist line and a chat request were right."


def _mail(model: Model, home: Home, db: Db) -> Iterator[str]:
    stored = []
    for subject, text, _ in _MAILS:
        raw = f"Subject: {subject}\n\n{text}".encode()
        mail_id, _ = mail_store.add(db, mail_store.Arrival("check", "INBOX", raw, _NOW))
        mail_store.save_parsed(db, mail_id, parse(raw, _NOW))
        stored.append(mail_store.get(db, mail_id))
    judge = Judge(model, home, _CONFIG, parse_checklist(f"- {_INVOICES}\n- {_MEETINGS}"), db=db)
    for (subject, _, rule), each, verdict in zip(_MAILS, stored, judge.judge_each(stored), strict=True):
        verdicts.save(db, each.id, each.mail, verdict)
        if (verdict.rule if verdict.alert else None) != rule:
            yield f'it {"missed" if rule and not verdict.alert else "misjudged"} the mail "{subject}"'
    card = judge.card(stored[0])
    if not (card.of("owed") and card.amount and card.amount.value == _SUM and card.due == _DUE):
        yield "its card of a bill lacks the sum or the due date"


def _checklist(model: Model) -> Iterator[str]:
    answers = Answers(None, _NOW.date(), model)
    checklist = parse_checklist(f"- {_LINE}", answers=answers)
    if answers.failure:
        raise answers.failure
    if [rule.ignore for rule in checklist.rules] != [True]:
        yield f'it misread the checklist line "{_LINE}"'


def _chat(model: Model, home: Home, db: Db) -> Iterator[str]:
    """Its own words come first. The citation after them is code's, and has the answer whatever the model does."""
    pieces = list(Chat(db, home, _CONFIG, model, lambda _: "no").say(_REQUEST, _NOW))
    if not (pieces and _ANSWER in pieces[0].partition("\n")[0]):
        yield f'it did not answer "{_REQUEST}" in chat'
