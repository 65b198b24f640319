"""Whether a model can judge mail at all: a few plain mails under two plain rules."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

from kotonia.checklist import parse_checklist
from kotonia.errors import ModelError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.mail.mime import parse
from kotonia.model import Model
from kotonia.model.download import DEFAULT
from kotonia.triage.judge import Case, Judge

_INVOICES, _MEETINGS = "Tell me about invoices that I have to pay.", "Tell me when a meeting is cancelled."
_MAILS = (  # the subject, the text, and the rule that it fits
    ("Invoice 204", "Your invoice for the new fence is attached. Please pay it by bank transfer.", _INVOICES),
    ("Budget meeting is off", "I am ill, so I have cancelled our budget meeting. Please do not come.", _MEETINGS),
    ("Holiday photos", "Here are the photos from the lake. What lovely weather we had!", None),
    ("New in our shop", "Our spring range of garden chairs has arrived, in six colours.", None),
)


def run(model: Model) -> str:
    """What it got right. Raises a ModelError that says what it got wrong."""
    mails = [parse(f"Subject: {subject}\n\n{text}".encode(), datetime.now(UTC)) for subject, text, _ in _MAILS]
    with tempfile.TemporaryDirectory(prefix="kotonia-") as folder:
        judge = Judge(model, Home(Path(folder)), Config(), parse_checklist(f"- {_INVOICES}\n- {_MEETINGS}"))
        verdicts = list(judge.judge_each([Case(mail) for mail in mails]))
    wrong = [
        f'it {"missed" if rule and not verdict.alert else "misjudged"} "{subject}"'
        for (subject, _, rule), verdict in zip(_MAILS, verdicts, strict=True)
        if (verdict.rule if verdict.alert else None) != rule
    ]
    if wrong:
        raise ModelError(
            f"{model.name} fails the self-check, so do not rely on its verdicts: {', '.join(wrong)}. "
            f"Run `kotonia model pull` to get {DEFAULT}, or choose a larger model."
        )
    return f"{len(_MAILS)} plain mails were judged rightly."
