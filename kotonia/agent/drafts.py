"""A reply as a local .eml file. Nothing in Kotonia can send it."""

import itertools
import re
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from kotonia.agent.context import Context
from kotonia.home.files import write_private
from kotonia.store.mail import StoredMail
from kotonia.trust import line

_ATOM = r"[\w!#$%&'*+/=^`{|}~.-]"
_ADDRESS = re.compile(rf"{_ATOM}{{1,64}}@[\w.-]{{1,255}}", re.ASCII)  # e.g. ann@a.example
_MESSAGE_ID = re.compile(rf"<{_ATOM}{{1,200}}@{_ATOM}{{1,200}}>", re.ASCII)  # e.g. <1@a.example>


def reply(ctx: Context, stored: StoredMail, text: str) -> EmailMessage:
    """A header takes a sender's value only if it is one plain address or id."""
    mail, draft = stored.mail, EmailMessage()
    own = [account.username for account in ctx.config.accounts if account.name == stored.account]
    others = [each.raw for each in (mail.recipients if stored.outgoing else (mail.reply_to, mail.sender))]
    for header, addresses in (("From", own), ("To", others)):
        if address := next(filter(_ADDRESS.fullmatch, addresses), None):
            draft[header] = address
    # An encoded word would be decoded again, line breaks and all.
    subject = line(mail.subject, 200).replace("=?", "= ?")
    draft["Subject"] = subject if subject.lower().startswith("re:") else f"Re: {subject}"
    draft["Date"] = format_datetime(ctx.now)
    if _MESSAGE_ID.fullmatch(mail.message_id.raw):
        thread = [each.raw for each in (*mail.references[-10:], mail.message_id)]
        draft["In-Reply-To"] = mail.message_id.raw
        draft["References"] = " ".join(filter(_MESSAGE_ID.fullmatch, thread))
    draft["X-Unsent"] = "1"  # mail programs then open it for editing
    draft.set_content(text, cte="quoted-printable")
    return draft


def save(ctx: Context, stored: StoredMail, text: str) -> Path:
    paths = (ctx.home.root / "drafts" / f"reply-{stored.id}-{number}.eml" for number in itertools.count(1))
    path = next(path for path in paths if not path.exists())
    draft = reply(ctx, stored, text)
    write_private(path, draft.as_string(policy=draft.policy.clone(linesep="\r\n", max_line_length=998)))
    return path
