"""A home with a Maildir, a phone and a clock, for what takes several runs. It starts on Monday 4 January 2027."""

import json
import os
import re
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

from kotonia import heartbeat
from kotonia.errors import ModelUnavailableError
from kotonia.home.config import load_config
from kotonia.model import LazyModel
from kotonia.notify.buttons import Signer
from kotonia.phone import presses
from kotonia.store import phone
from kotonia.store.db import connect
from testkit.clock import clock
from testkit.factories import eml
from testkit.push import recorder
from testkit.scripted import NO, YES, KeywordModel, asked, shown
from tests.released.harness import run

CASES = Path(__file__).parent / "cards" / "cases"
ALL, NONE = "- Always tell me about mail from:*.example\n", "- Always tell me about mail from:*@nobody.example\n"
PROVEN = {"Authentication_Results": "mx.home.example; dmarc=pass"}
WATER, OWNER = "City Water <bills@water.example>", "Sam <sam@home.example>"


class Reader(KeywordModel):
    """Reads these mails rightly, and takes any two that it is shown for one matter."""

    pairs = 0

    def _by_keywords(self, messages, options):
        question, text = asked(messages), messages[-2].content
        if question == "Kind:":
            kind = " receipt" if "received" in shown(messages) else " bill" if "£" in shown(messages) else " personal"
            return [-1.0 * (option != kind) for option in options]
        if question.startswith(("Same matter", "Closed by", "I wait")):
            self.pairs += question.startswith(("Same", "Closed"))
            return NO if question.startswith("Closed") and "received" not in text.partition("<later")[2] else YES
        if question.startswith("Records a payment"):
            return YES if "Paid" in text else NO
        return super()._by_keywords(messages, options)

    def fact_scores(self, name, value, mail):
        if name == "receipt" and "received" in mail:
            return YES
        if name == "asks":
            return YES if "?" in value else NO
        return super().fact_scores(name, value, mail)

    def fact_line(self, name, value, mail):
        if name in ("reference", "balance", "sum_paid"):
            return next(iter(re.findall(r"INV-\d+" if name == "reference" else r"£[\d.]*\d", mail)), "")
        return super().fact_line(name, value, mail)


def no_model():
    raise ModelUnavailableError("There is no model.")


class Story:
    def __init__(self, home, server, clocks):
        self.home, self.server, self.clocks, self.files, self.model = home, server, clocks, 0, Reader
        self.set(ALL)
        self.go_to("01-04T11:00")

    def set(self, checklist, notify="", accounts=("mail",)):
        self.home.checklist.write_text(checklist)
        text = 'timezone = "Europe/London"\n[web]\nsearxng_url = "http://127.0.0.1:1"\n'
        for name in accounts:
            text += f'[[accounts]]\nname = "{name}"\nmaildir = "{name}"\nauthserv_id = "mx.home.example"\n'
            for folder in ("cur", ".Sent/cur"):
                (self.home.root / name / folder).mkdir(parents=True, exist_ok=True)
        channel = f'[[notify.channels]]\nurl = "{self.server.url}"\nreply_url = "{self.server.url}-replies"\n'
        self.home.config.write_text(f"{text}[notify]\n{notify}\n{channel}")

    def go_to(self, moment, year=2027):
        self.clocks.close()
        self.clocks.enter_context(clock(f"{year}-{moment}Z"))

    def tick(self, moment=None):
        """Returns the new pushes, as text. The digest is left out."""
        if moment:
            self.go_to(moment)
        before = len(self.server.taken)
        assert heartbeat.run(self.home, LazyModel(self.model)).errors == []
        return [f"{each['title']}\n{each['message']}" for each in self.server.taken[before:] if each["priority"] > 3]

    def put(self, raw, folder="mail/cur", flags=""):
        self.files += 1
        (file := self.home.root / folder / f"{self.files:04}:2,{flags}").write_bytes(raw)
        os.utime(file, (time.time() + self.files,) * 2)
        return file

    def mail(self, subject, body, sender=WATER, folder="mail/cur", flags="", **headers):
        headers = {"Date": format_datetime(datetime.now(UTC)), "Message_ID": f"<{self.files}@story.example>"} | headers
        return self.put(eml(subject, body, sender, **headers), folder, flags)

    def gets(self, *fields, **headers):
        self.mail(*fields, **headers)
        return self.tick()

    def bill(self, text="Invoice INV-7001. Amount due: £41.50. Due date: 20 January 2027.", **headers):
        return self.gets("Your bill", text, **{"Message_ID": "<bill@story.example>"} | PROVEN | headers)

    def replies(self, to, body="Yes.", **headers):
        cited = {"In_Reply_To": f"<{to}@story.example>"}
        return self.gets("Re: that", body, OWNER, "mail/.Sent/cur", **cited | headers)

    def case(self, name, sent="mail/.Sent/cur"):
        for file in sorted(CASES.glob(f"{name}/*.eml")) or [CASES / f"{name}.eml"]:
            self.put(file.read_bytes(), sent if "sent" in file.name else "mail/cur")
            self.tick()

    def press(self, label, push=-1):
        (token,) = [each["body"] for each in self.server.taken[push]["actions"] if each["label"] == label]
        with connect(self.home.database) as db:
            press = Signer(phone.signing_key(db), "ntfy").read(token)
            return presses.act(db, load_config(self.home), "phone", press, datetime.now(UTC)).en

    def todo(self, *flags):
        return run("todo", *flags, "--json")

    def brief(self, part):
        return [each["subject"] for each in run("brief", "--json")[0][part]]

    def bills(self):
        return run("chat", "-m", "/bills")

    def pushed(self):
        return json.dumps(self.server.taken, ensure_ascii=False)


@contextmanager
def story_in(home):
    with recorder() as server, ExitStack() as clocks:
        yield Story(home, server, clocks)
