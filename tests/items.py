"""Judged mail with cards, for tests of what is open."""

import itertools
from datetime import timedelta
from decimal import Decimal

from kotonia.agenda import later_mail
from kotonia.agenda.actions import Actions
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.home.config import Config
from kotonia.store import mail as mail_store
from kotonia.store.cards import ROUTINE, Card, Fact, Sum
from kotonia.store.items import find
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.factories import NOW, make_mail, store_mail
from testkit.scripted import NO, YES, ScriptedModel, asked

ADA, WATER, OWNER = "ada@friend.example", "billing@water.example", "sam@home.example"
PROVEN, FORGED = "mx.home.example; dmarc=pass", "mx.home.example; dmarc=fail"

_later = itertools.count()


def came(db, subject, sender=ADA, *, kind="personal", alert=True, re=None, days=1, mail=None, arrival=None, **facts):
    """A mail of so many days ago, later than any before it on that day. `re` is the ID of the mail that it answers."""
    card = card_of(subject, kind, **facts)
    message = _mail(db, subject, sender, OWNER, re, days, {"authentication": PROVEN} | (mail or {}))
    verdict = Verdict(alert, 1 if alert else -1, due=next((each.due for each in card.duties if alert), None), card=card)
    return store_mail(db, message, verdict, **arrival or {})


def card_of(subject, kind, *, asks=False, amount=None, due=None, event=None, called_off=False, facts=None):
    """Without `facts`, a bill's sum is owed, as is one that is asked for."""
    if facts is None:
        owed = (kind not in ROUTINE and (amount and asks)) or (kind == "bill" and (amount or due))
        facts = [fact("owed", subject, amount, due=due)] if owed else []
        facts += [fact("ask", subject, due=due)] if due and not owed else []
        facts += [fact("paid", subject, amount)] if amount and not owed else []
        facts += [fact("event", subject, start=event, called_off=called_off)] if event else []
    return Card((), Untrusted(subject), kind, asks, tuple(facts))


def fact(kind, what, amount=None, **values):
    amount = amount and Sum(Decimal(amount.split()[0]), amount.split()[1], Untrusted(amount))
    return Fact(kind, Untrusted(what), Untrusted(f"It says: {what}."), amount=amount, **values)


def bill(db, amount, sender=WATER, subject="Your bill", **more):
    return came(db, subject, sender, kind="bill", amount=amount, **more)


def sent(db, subject, to=ADA, *, re=None, days=1, **mail):
    return store_mail(db, _mail(db, subject, OWNER, to, re, days, mail), outgoing=True, folder="Sent")


def items(db, zone="UTC"):
    return Items(db, Config(timezone=zone), NOW)


def lines(db, zone="UTC", language=None):
    return Lines(items(db, zone), language)


def open_ids(db):
    return [item.mail_id or item.id for item in items(db).open]


def item_of(db, number):
    items(db)
    (item,) = find(db, number)
    return item


def actions(db, now=NOW):
    return Actions(db, Config(timezone="UTC"), "owner", now)


def read_on(db, *, same=True, over=False, awaits=True):
    """Read the later mail, with a model that gives these answers. Returns the model."""
    answers = {"Same matter:": same, "Closed by the later email:": over, "I wait for an answer:": awaits}
    model = ScriptedModel(scores=lambda messages, _: YES if answers[asked(messages)] else NO)
    later_mail.read_new(items(db), model)
    return model


def _mail(db, subject, sender, to, re, days, fields):
    parent = re and mail_store.get(db, re).mail
    references = (*parent.references, parent.message_id) if parent else ()
    date = NOW - timedelta(days=days) + timedelta(seconds=next(_later))
    fields = {"text": subject, "recipients": (Untrusted(to),), "references": references} | fields
    return make_mail(subject, sender=sender, date=date, **fields)
