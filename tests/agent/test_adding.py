"""Sums of things that the owner names, and of one account's bills."""

import re

from testkit.scripted import asked
from tests.agents import Owner, model
from tests.items import FORGED, bill, came, sent


def bought(db, thing, text, sender="till@shop.example", **more):
    mail = {"text": text} | more.pop("mail", {})
    return came(db, f"Your {thing}", sender, kind="receipt", alert=False, mail=mail, **more)


def last_sum(messages):
    """A model that believes the sum that it read last."""
    assert asked(messages).startswith("Answer:")
    return re.findall(r"[£¥][\d,.]*\d", messages[-2].content)[-1]


def adding(db, home, things, answer=last_sum):
    return Owner(db, home, model(answer, job="total", Things=things)).say(f"add up {things}")


def test_each_price_is_cited_and_currencies_are_kept_apart(db, home):
    ferry, lamp = bought(db, "ferry", "You paid £40.50."), bought(db, "lamp", "Net £10.00, with tax £12.00.")
    bought(db, "ryokan", "You paid ¥9,000.")
    answer = adding(db, home, "ferry; lamp; ryokan")
    assert f"ferry: 40.50 GBP\n    [{ferry}]" in answer and f"lamp: 12.00 GBP\n    [{lamp}]" in answer
    assert answer.endswith("Total: 52.50 GBP + 9,000 JPY")


def test_a_thing_with_no_price_is_named_and_no_mail_counts_twice(db, home):
    bought(db, "ferry", "You paid £40.50.")
    answer = adding(db, home, "ferry; ferry home; piano")
    assert answer.endswith("Total: 40.50 GBP\nNot in the total\nferry home: no price found\npiano: no price found")


def test_a_price_that_the_mail_lacks_is_not_added(db, home):
    bought(db, "ferry", "You paid £40.50.")
    assert adding(db, home, "ferry", "£405.00") == "I found nothing that answers that."


def test_only_the_mail_that_fits_best_has_the_benefit_of_the_doubt(db, home):
    bought(db, "lamp", "It goes by ferry. You paid £900.", "desk@lamps.example")
    doubting = model(last_sum, yes=-1.0, job="total", Things="ferry")
    assert Owner(db, home, doubting).say("add up the ferry").endswith("Total: 900.00 GBP")
    bought(db, "ferry", "The ferry's café takes ¥ and $5 notes.")
    doubting = model(lambda _: "£900", yes=-1.0, job="total", Things="ferry")
    assert Owner(db, home, doubting).say("add up the ferry") == "I found nothing that answers that."


def test_neither_forged_mail_nor_another_writer_in_the_thread_sets_a_price(db, home):
    ferry = bought(db, "ferry", "You paid £40.50.")
    bought(db, "ferry", "You paid £900.", mail={"authentication": FORGED})
    asked_ada = sent(db, "Was it £1?", re=ferry)
    came(db, "Re: that", re=asked_ada, mail={"text": "It was £700."})
    assert adding(db, home, "ferry").endswith("Total: 40.50 GBP")


def test_a_bill_that_the_owner_replied_to_is_still_in_the_total(db, home):
    bill(db, "40 GBP")
    sent(db, "Is the dyed paper in stock?", "desk@paper.example", re=bill(db, "900 GBP", "desk@paper.example"))
    answer = Owner(db, home, model()).say("/bills")
    assert answer.endswith("(900.00 GBP, you replied)\nTotal: 940.00 GBP")


def test_the_bills_of_one_account_say_that_there_are_others(db, home):
    home.config.write_text("".join(f'[[accounts]]\nname = "{name}"\nmaildir = "{name}"\n' for name in ("job", "flat")))
    bill(db, "40 GBP", arrival={"account": "flat"})
    bill(db, "900 GBP", "desk@printer.example", arrival={"account": "job"})
    reader = model(job="bills", Account="flat", Mailbox="private address")
    answer = Owner(db, home, reader).say("unpaid ones on my private address")
    assert answer.endswith("Total: 40.00 GBP\nThat is the account flat alone. Bills in your other accounts: 1.")
