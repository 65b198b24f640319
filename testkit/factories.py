"""Made-up mail, and the public test mail if it is there."""

import itertools
from datetime import UTC, datetime
from pathlib import Path

from kotonia.store import mail as mail_store
from kotonia.store import verdicts
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted

NOW = datetime(2026, 12, 1, 9, 0, tzinfo=UTC)
SHARED_MAIL = Path(__file__).parents[2] / "shared" / "mail"

_serial = itertools.count(1)


def eml(subject="Hello", body="Hello.", sender="Ada <ada@friend.example>", **headers):
    """A message as bytes. `List_Id="x"` becomes the header List-Id."""
    fields = {"From": sender, "To": "sam@home.example", "Subject": subject}
    fields |= {"Date": "Tue, 01 Dec 2026 09:00:00 +0000", "Message-ID": f"<{next(_serial)}@test.example>"}
    fields |= {"Content-Type": "text/plain; charset=utf-8"}
    fields |= {name.replace("_", "-"): value for name, value in headers.items()}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"{head}\r\n{body}\r\n".encode()


def make_mail(subject="Hello", text="Hello.", sender="ada@friend.example", date=NOW, **fields):
    """A `Mail`. Strings become `Untrusted`."""
    fields = {"message_id": f"<{next(_serial)}@test.example>"} | fields
    fields |= {"subject": subject, "text": text, "sender": sender}
    return Mail(date, **{name: Untrusted(v) if _is_text(name, v) else v for name, v in fields.items()})


def _is_text(name, value):
    return isinstance(value, str) and name != "response"


def store_mail(db, mail, verdict=None, **arrival):
    """Store a mail as read, and as judged if a verdict is given. Returns its id."""
    arrival = {"account": "personal", "folder": "INBOX", "arrived": mail.date} | arrival
    raw = b"%d" % next(_serial)
    mail_id, _ = mail_store.add(db, mail_store.Arrival(raw=raw, **arrival), judge=verdict is not None)
    mail_store.save_parsed(db, mail_id, mail)
    if verdict:
        verdicts.save(db, mail_id, mail, verdict)
    return mail_id
