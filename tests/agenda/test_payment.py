"""The second reading of mail with a sum, and what it does to the bills."""

from datetime import date

import pytest

from kotonia import backlog
from kotonia.agenda.bills import owed
from kotonia.home.config import Config
from testkit.factories import NOW
from testkit.scripted import NO, YES, ScriptedModel, asked
from tests.items import WATER, bill, came, items, lines

OWED, PAID, OTHER = [0.0, -4.0, -4.0], [-4.0, 0.0, -4.0], [-1.0, -4.0, 0.0]
DUE = date(2026, 12, 10)


def read(db, state, said="none", day="none", over=False):
    answers = {"Sum:": said, "Pay by:": day}
    scores = {"It is:": state, "Same matter:": YES, "Closed by the later email:": YES if over else NO}
    model = ScriptedModel(lambda messages, _: answers[asked(messages)], lambda messages, _: scores[asked(messages)])
    backlog.read_sequels(db, Config(), model, NOW)
    return model


@pytest.mark.parametrize(
    ("kind", "asks", "state", "counted"),
    [
        ("notice", False, OWED, True),
        ("receipt", False, OWED, True),
        ("bill", False, PAID, False),
        ("personal", True, OTHER, False),
        ("bill", False, OTHER, True),
        ("bill", True, PAID, True),
    ],
)
def test_a_sum_counts_if_it_is_owed_and_a_plain_demand_always_does(db, kind, asks, state, counted):
    came(db, "About £40", kind=kind, asks=asks, amount="40 GBP", due=DUE)
    read(db, state)
    assert ("Total: 40.00 GBP" in owed(lines(db))) == counted
    assert read(db, state).prompts == []


def test_the_bill_in_a_mail_about_something_else_gives_the_sum_and_the_day(db):
    text = "Your share of the roof is £240, due on 18 December. Shall we raise the rent to £900 from 10 December?"
    came(db, "Two things", asks=True, amount="900 GBP", due=DUE, mail={"text": text})
    read(db, OWED, "240 GBP", "18 Dec")
    (item,) = items(db).open
    assert (item.amount.value, item.due, item.loop.due) == (240, date(2026, 12, 18), date(2026, 12, 18))


def test_a_sum_or_a_day_that_the_mail_lacks_is_not_taken(db):
    bill(db, "40 GBP", mail={"text": "Please pay £40. We read the meter on 10 December."})
    read(db, OWED, "£400", "18 December")
    (item,) = items(db).open
    assert (item.amount.value, item.due) == (40, None)


def test_a_correction_that_was_taken_for_a_receipt_replaces_its_bill(db):
    first = bill(db, "48 GBP", asks=True, due=DUE)
    came(db, "Please ignore our last bill", WATER, kind="receipt", amount="41 GBP", due=DUE, re=first)
    read(db, OWED, over=True)
    assert owed(lines(db))[-1] == "Total: 41.00 GBP"
