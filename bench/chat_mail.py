"""The 200 stored mails and the questions that bench/chat.py uses."""

import re
import tomllib
from dataclasses import replace
from datetime import timedelta
from email.utils import parseaddr
from pathlib import Path

from kotonia.mail.mime import parse_file
from kotonia.store.db import connect, transaction
from kotonia.trust import Untrusted
from tests.factories import make_mail, store_mail

DATA = Path(__file__).parent / "data"
STORED = 200


def fill(home, now):
    """Returns the id of each named mail. The rest is other mail, some weeks old."""
    data = tomllib.loads((DATA / "chat" / "mail.toml").read_text())
    home.create()
    (home.root / "USER.md").write_text(data["memory"])
    filler = sorted((DATA / "short_mail").rglob("*.eml"))
    filler += [path for path in sorted((DATA / "feedback" / "tuning").glob("*.eml")) if "bill" not in path.name]
    with connect(home.database) as db, transaction(db):
        for number, path in enumerate(filler[: STORED - len(data["mail"])]):
            store_mail(db, replace(parse_file(path), date=now - timedelta(days=14 + number % 30)))
        return {name: _store(db, now, *fields) for name, fields in data["mail"].items()}


def questions(name):
    return tomllib.loads((DATA / "chat" / f"{name}.toml").read_text())["questions"]


def grade(question, answer, ids):
    """ "right", "wrong", or for a question that no mail answers "declined" or "answered"."""
    cited = [int(number) for number in re.findall(r"(?m)^\[(\d+)\] ", answer)]
    if "cites" not in question:
        return "declined" if re.match("I found nothing|.{0,30}見つかりません", answer) else "answered"
    text = re.sub(r"(?m)^\[\d+\] .*", "", answer)  # a subject line is no answer
    right = cited[:1] == [ids[question["cites"]]] and not re.match("I found nothing", answer)
    return "right" if right and all(re.search(part, text, re.I) for part in question["has"]) else "wrong"


def _store(db, now, days, sender, subject, text):
    name, address, recipient = *parseaddr(sender), "sam@home.example"
    if outgoing := sender == "Me":
        name, address, (recipient, text) = "Sam Okafor", recipient, text.split(" ", 1)
    fields = {"sender_name": name, "recipients": (Untrusted(recipient),), "bulk": "Unsubscribe" in text}
    mail = make_mail(subject, text, address, now - timedelta(days=days), **fields)
    return store_mail(db, mail, outgoing=outgoing)
