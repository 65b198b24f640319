"""Chat's prompts, with real answers."""

from datetime import date

import pytest

from kotonia.agenda import later_mail
from tests.agents import Owner
from tests.items import bill, came, items, open_ids


@pytest.fixture
def bills(db, home):
    home.config.write_text('timezone = "UTC"')
    water = {"text": "Your water bill of £40.00 is due on 18 December."}
    gas = {"text": "Your gas bill of £62.50 is due on 21 December."}
    return [
        bill(db, "40 GBP", subject="Water bill", due=date(2026, 12, 18), mail=water),
        bill(db, "62.50 GBP", "b@gas.example", "Gas bill", due=date(2026, 12, 21), mail=gas),
    ]


@pytest.fixture
def owner(db, home, granite, bills):
    return Owner(db, home, granite, "once")


def test_a_question_and_its_follow_up(owner, bills):
    first = owner.say("how much is the gas bill").splitlines()[0]
    assert "£62.50" in first and first.endswith(f"[{bills[1]}]")
    assert "21" in owner.say("and when is that due?").splitlines()[0]


def test_a_similar_mail_is_no_answer(owner):
    assert owner.say("how much is the phone bill").startswith("I found no")


def test_a_moved_time_is_the_new_one(db, owner):
    booked = came(db, "Lunch", days=3, mail={"text": "Shall we have lunch on 9 December at 12:00?"})
    came(db, "Re: Lunch", re=booked, mail={"text": "Sorry, let us make it 10 December at 13:30."})
    assert "13:30" in owner.say("what time is my lunch with Ada now").splitlines()[0]


@pytest.mark.parametrize("words", ["I paid the water bill, didn't I?", "I paid half of the water bill"])
def test_a_question_or_a_part_payment_closes_nothing(db, owner, bills, words):
    owner.say(words)
    assert open_ids(db) == bills


def test_a_question_without_its_mark_gets_the_bills_state(db, owner, bills):
    assert owner.say("have i paid the water bill yet").startswith(f"Still open: [{bills[0]}]")
    assert open_ids(db) == bills


def test_a_report_on_an_unusual_topic_is_not_lost(db, owner):
    form = came(db, "Swimming declaration", mail={"text": "Please fill in the swimming declaration."})
    assert f"Done: [{form}]" in owner.say("swimming declaration is done.")


def test_two_requests_in_one_message(db, owner, bills):
    answer = owner.say("I paid the gas bill, and remind me on Friday to tell her")
    assert answer.startswith(f"Done: [{bills[1]}]") and "is set for Fri 2026-12-04" in answer
    assert bills[0] in open_ids(db)


def test_subscriptions_are_told_from_other_payments(db, owner):
    receipts = {
        "Tunewell": ("9 GBP", "Your monthly music plan has renewed."),
        "Oakbarn": ("80 GBP", "Your chair is paid."),
    }
    for name, (amount, text) in receipts.items():
        came(db, "Receipt", f"a@{name}.example", kind="receipt", amount=amount, mail={"text": text})
    assert owner.say("what subscriptions do i pay for").endswith("Total: 9.00 GBP a month")


@pytest.mark.parametrize(("line", "whole"), [("Payment received, thank you: -£40.00", 55), ("Last bill: £40.00", 95)])
def test_the_total_leaves_out_a_bill_that_the_next_one_shows_as_paid(db, home, granite, line, whole):
    bill(db, "40 GBP", days=31, due=date(2026, 11, 18))
    bill(db, "55 GBP", due=date(2026, 12, 18), mail={"text": f"Please pay £55.00 by 18 December.\n{line}"})
    later_mail.read_new(items(db), granite)
    assert Owner(db, home, granite).say("/bills").endswith(f"Total: {whole}.00 GBP")
