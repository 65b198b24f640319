"""A seeded walk through mail, forgeries, automatic replies, presses, pauses, clock jumps, restarts and restores.

The walk keeps its own account of each matter, and after every step holds the lists and the pushes against it. Its model
reads rightly, and believes every forgery.
"""

import copy
import random
import re
import shutil
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from unittest.mock import patch

from kotonia.agenda import follow, later_mail
from kotonia.agenda.actions import Actions
from kotonia.agenda.bills import owed
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.home.config import Config
from kotonia.notify import outbox, reminders
from kotonia.notify.buttons import Signer
from kotonia.phone import presses
from kotonia.store import items, phone, verdicts
from kotonia.store.cards import Card, Fact, Sum
from kotonia.store.db import connect
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.clock import clock
from testkit.factories import NOW, make_mail, store_mail
from testkit.scripted import NO, YES, ScriptedModel, asked

PROVEN, OWNER = "mx.home.example; dmarc=pass", "sam@home.example"
CONFIG = Config.model_validate(
    {"timezone": "UTC", "notify": {"quiet_hours": "22:00-07:00", "channels": [{"url": "http://127.0.0.1:1/topic"}]}}
)
_MATTER = re.compile(r"M(\d+)x")


@dataclass
class Matter:
    number: int
    kind: str  # bill, request or news
    sender: str
    proof: str
    due: date | None
    left: int
    mails: list[int] = field(default_factory=list)  # that stand for it
    seen: datetime | None = None  # its first push
    owner_spoke: bool = False  # done, noise or a reply to a request: it may have ended
    done: bool = False  # and no mail has come since
    replied: bool = False
    paid: bool = False


def _reads(messages, _):
    if asked(messages).startswith("I wait"):
        return NO
    earlier, later = messages[-2].content.split("<later")
    if asked(messages).startswith("Same"):
        return YES if _MATTER.search(earlier)[1] == _MATTER.search(later)[1] else NO
    return YES if "Paid in full" in later else NO


class Walk:
    def __init__(self, folder, seed):
        self.folder, self.random, self.now = folder, random.Random(seed), NOW
        self.matters, self.late, self.buttons, self.saved = {}, [], [], None
        self.made, self.tally, self.connection = 0, Counter(), ExitStack()
        (folder / "home").mkdir(parents=True)
        self.restart()

    def walk(self, count):
        weights = {"bill": 5, "request": 4, "news": 2, "biller_writes": 8, "forgery": 5, "responder": 3, "reply": 4}
        weights |= {"press": 10, "done": 6, "snooze": 3, "pause": 1, "wait": 10, "jump": 1, "run": 18, "killed_run": 4}
        weights |= {"restart": 1, "backup": 1, "restore": 0.5}
        with patch("kotonia.notify.channels.send", self.pushed), self.connection:
            for name in self.random.choices(list(weights), list(weights.values()), k=count):
                self.now += timedelta(minutes=1)
                with clock(self.now.isoformat()):
                    getattr(self, name)()
                    self.check()
                self.tally[name] += 1
        return self.tally

    def bill(self):
        matter = self.new("bill", f"pay@{self.random.choice(['water', 'power', 'phone', 'rent'])}.example", 20)
        matter.proof = "" if "rent" in matter.sender else PROVEN
        matter.mails.append(self.arrive(matter, "Bill", "bill", self.fact(matter, "owed", matter.left)))

    def request(self):
        matter = self.new("request", f"{self.random.choice(['ada', 'bo', 'cy'])}@friend.example", 5)
        matter.mails.append(self.arrive(matter, "Can you?", "personal", self.fact(matter, "ask")))

    def news(self):
        matter = self.new("news", "office@school.example")
        matter.mails.append(self.arrive(matter, "News", "notice"))

    def biller_writes(self):
        if not (matter := self.pick(lambda each: each.kind == "bill" and not (each.paid or each.owner_spoke))):
            return
        match self.random.choice(["reminder", "correction", "part", "receipt"]) if matter.proof else "reminder":
            case "part" if matter.left > 20:
                matter.left -= 10
                self.arrive(matter, "Part payment", "receipt", self.fact(matter, "paid", 10), alert=False)
            case "receipt":
                matter.paid = True
                self.arrive(matter, "Paid in full", "receipt", self.fact(matter, "paid", matter.left))
            case what:
                matter.left += 7 * (what == "correction")
                matter.mails.append(self.arrive(matter, what, "bill", self.fact(matter, "owed", matter.left)))

    def forgery(self):
        if not (matter := self.pick(lambda each: each.kind != "news" and not (each.paid or each.owner_spoke))):
            return
        forms = [{"authentication": "mx.home.example; dmarc=fail"}, {"authentication": ""}]
        posing = self.random.choice([*forms, {"sender": "x@evil.example", "references": self.thread(matter)}])
        if matter.kind == "bill" and "sender" not in posing and self.random.random() < 0.5:
            self.arrive(matter, "Forged sum", "bill", self.fact(matter, "owed", 999), alert=False, **posing)
        else:
            self.arrive(
                matter, "Paid in full", "receipt", self.fact(matter, "paid", matter.left), alert=False, **posing
            )

    def responder(self):
        if matter := self.pick():
            automatic = {"response": "automatic", "automatic": True, "references": self.thread(matter)}
            self.write_back(matter, **automatic)
            self.arrive(matter, "Paid in full", "notice", alert=False, **automatic)

    def reply(self):
        if matter := self.pick():
            self.write_back(matter, references=self.thread(matter))
            matter.replied = True
            matter.owner_spoke |= matter.kind != "bill"

    def press(self):
        if self.buttons:
            number, token = self.random.choice(self.buttons[-40:])
            press = Signer(phone.signing_key(self.db), "ntfy").read(token)
            answer = press and presses.act(self.db, CONFIG, "phone", press, self.now)
            self.tally["refused presses"] += bool(answer and "restored" in answer.en)
            if answer and (matter := self.matters.get(number)) and "restored" not in answer.en:
                matter.owner_spoke |= press.action != "snooze" or matter.paid
                matter.done, matter.paid = False, matter.paid and press.action != "snooze"

    def done(self):
        if matter := self.pick(lambda each: not each.done):
            for mail_id in matter.mails:
                self.actions.done(mail_id)
            matter.owner_spoke = matter.done = True

    def snooze(self):
        if matter := self.pick(lambda each: not (each.paid or each.owner_spoke)):
            self.actions.snooze(matter.mails[0], self.now + timedelta(hours=self.random.randint(1, 200)))

    def pause(self):
        self.actions.pause(self.now + timedelta(days=self.random.randint(1, 14)))

    def wait(self):
        self.now += timedelta(hours=self.random.randint(1, 30))

    def jump(self):
        """A long sleep, or a clock that is a year ahead for a moment."""
        if self.random.random() < 0.5:
            self.now += timedelta(days=self.random.randint(5, 50))
        else:
            follow.pass_time(self.db, self.now + timedelta(days=365))
            follow.pass_time(self.db, self.now)

    def run(self):
        for mail_id, verdict in reversed(self.late):
            verdicts.amend(self.db, mail_id, verdict)
        self.late = []
        later_mail.read_new(Items(self.db, CONFIG, self.now), ScriptedModel(scores=_reads))
        reminders.queue(self.db, CONFIG, self.now)
        outbox.deliver(self.db, CONFIG, self.now)
        self.check_sums()

    def killed_run(self):
        """It has read some cards, and compared nothing."""
        if self.late:
            verdicts.amend(self.db, *self.late.pop())

    def restart(self):
        self.connection.close()
        self.db = self.connection.enter_context(connect(self.folder / "home" / "kotonia.db"))
        self.db.execute("PRAGMA synchronous = OFF")
        phone.signing_key(self.db)

    def backup(self):
        self.connection.close()
        shutil.copytree(self.folder / "home", self.folder / "copy", dirs_exist_ok=True)
        self.saved = copy.deepcopy((self.matters, self.late))
        self.restart()

    def restore(self):
        if self.saved:
            self.connection.close()
            shutil.rmtree(self.folder / "home")
            shutil.copytree(self.folder / "copy", self.folder / "home")
            self.matters, self.late = copy.deepcopy(self.saved)
            self.restart()

    def check(self):
        current = Items(self.db, CONFIG, self.now)
        for matter in self.matters.values():
            if matter.owner_spoke or matter.paid:
                continue
            ends = {item.closed for mail_id in matter.mails for item in items.of_mail(self.db, mail_id)}
            could_see = matter.seen and self.now - matter.seen > timedelta(days=7)
            assert None in ends or (ends == {"lapsed"} and could_see and matter.kind != "bill"), (matter, ends)
            self.tally["lapses"] += None not in ends
            matter.owner_spoke = None not in ends
        counted = Counter(number for number, _ in self.counted(current))
        assert max(counted.values(), default=0) <= 1, f"a bill counts twice: {counted}"

    def check_sums(self):
        counted = dict(self.counted(Items(self.db, CONFIG, self.now)))
        for matter in self.matters.values():
            if matter.kind == "bill" and not matter.owner_spoke:
                assert counted.get(matter.number) == (None if matter.paid else matter.left), (matter, counted)

    def counted(self, current):
        for text in owed(Lines(current)):
            if not text.startswith("["):
                return
            yield int(_MATTER.search(text)[1]), Decimal(re.search(r"\((\d+\.00) GBP", text)[1])

    def pushed(self, service, push, token):
        for row in push.buttons:
            lines = push.body.splitlines() if push.body.startswith("•") else [push.title + push.body]
            shown = next(each for each in lines if re.search(rf"ID {row[0].item}\b", each))
            if (found := _MATTER.search(shown)) and "Paid in full" not in shown:  # a receipt is an alert of its own
                self.check_reminder(self.matters[int(found[1])], shown)
                self.buttons += [(int(found[1]), token(button)) for button in row]
        for mail_id in map(int, re.findall(r"\d+", " ".join(re.findall(r"\bID ([\d, ]+)", push.body)))):
            for matter in (each for each in self.matters.values() if mail_id in each.mails):
                matter.seen = matter.seen or self.now
        if "…" in push.body:  # more than it names
            for matter in self.matters.values():
                matter.seen = matter.seen or self.now

    def check_reminder(self, matter, shown):
        if not (
            said := re.search(r"(Due today|Due tomorrow|Due in \d+ days|Overdue|Still unanswered|Reminder):", shown)
        ):
            return
        self.tally["reminders"] += 1
        assert not matter.done and not (matter.paid and not matter.owner_spoke), (matter, shown)
        days = matter.due and (matter.due - self.now.date()).days
        true = {0: "Due today", 1: "Due tomorrow"}.get(days, "Overdue" if days and days < 0 else f"Due in {days} days")
        assert said[1] in (true, "Reminder", None if matter.replied else "Still unanswered"), (matter, shown, self.now)

    @property
    def actions(self):
        return Actions(self.db, CONFIG, "owner", self.now)

    def pick(self, fits=lambda _: True):
        found = [each for each in list(self.matters.values())[-25:] if fits(each)]
        return self.random.choice(found) if found else None

    def new(self, kind, sender, days=0):
        self.made += 1
        due = self.now.date() + timedelta(self.random.randint(0, days)) if days else None
        self.matters[self.made] = Matter(self.made, kind, sender, PROVEN, due, self.random.choice([40, 40, 75]))
        return self.matters[self.made]

    def fact(self, matter, kind, value=None):
        name, amount = Untrusted(f"M{matter.number}x"), value and Sum(Decimal(value), "GBP", Untrusted(f"£{value}"))
        return Fact(kind, name, name, None if kind == "paid" else matter.due, amount=amount, reference=name)

    def thread(self, matter):
        return (Untrusted(f"<{matter.number}@walk.example>"),)

    def arrive(self, matter, what, kind, *facts, alert=True, **fields):
        """Half of the alerts go before their card, as an Always rule's do."""
        subject = f"{what} M{matter.number}x"
        first = {} if matter.mails else {"message_id": self.thread(matter)[0]}
        fields = {"sender": matter.sender, "authentication": matter.proof, **first} | fields
        mail = make_mail(subject, f"{subject} {self.now}", date=self.now, recipients=(Untrusted(OWNER),), **fields)
        due = next((each.due for each in facts), None)
        verdict = Verdict(alert, 1 if alert else -9, due=due, card=Card((), Untrusted(subject), kind, False, facts))
        if not alert or self.random.random() < 0.5:
            return store_mail(self.db, mail, verdict)
        amount = next((each.amount for each in facts), None)
        self.late.append((mail_id := store_mail(self.db, mail, replace(verdict, card=None, amount=amount)), verdict))
        return mail_id

    def write_back(self, matter, **fields):
        mail = make_mail("Re: that", sender=OWNER, date=self.now, recipients=(Untrusted(matter.sender),), **fields)
        store_mail(self.db, mail, outgoing=True)
