"""What is open, and what settles it."""

import json
from datetime import date, timedelta

import pytest

from kotonia.agenda import later_mail
from kotonia.agenda.actions import chosen
from kotonia.agenda.bills import owed
from kotonia.errors import ConfigError
from kotonia.store import mail
from testkit.factories import NOW, eml
from testkit.runs import tick
from testkit.scripted import ScriptedModel
from tests.items import ADA, FORGED, WATER, actions, bill, came, fact, items, lines, open_ids, read_on, sent

DUE = date(2026, 12, 10)


def test_a_thread_is_one_item_and_done_closes_all_of_it(db):
    first = came(db, "Dinner?", asks=True, due=DUE)
    second = came(db, "Re: Dinner?", re=first)
    (item,) = items(db).open
    assert (item.mail_id, item.due, item.asks_reply) == (second, DUE, True)
    actions(db).done(second)
    assert open_ids(db) == []


def test_the_providers_thread_id_joins_mail_without_references(db):
    came(db, "One", arrival={"thread": "77"})
    second = came(db, "Two", arrival={"thread": "77"})
    other = came(db, "Three", arrival={"thread": "78"})
    assert open_ids(db) == [second, other]


def test_a_stranger_who_cites_a_thread_hides_nothing_in_it(db):
    first = came(db, "Dinner?", asks=True)
    stranger = came(db, "Re: Dinner?", "x@evil.example", re=first)
    assert read_on(db, over=True).prompts == []
    assert open_ids(db) == [first, stranger]


def test_a_reply_and_noise_settle_and_reopening_outlasts_both(db):
    asked, noisy = came(db, "Dinner?", asks=True), came(db, "Survey", "s@shop.example")
    sent(db, "Re: Dinner?", re=asked)
    actions(db).feedback(noisy, wanted=False)
    assert [(item.mail_id, item.closed) for item in items(db).settled()] == [(noisy, "noise"), (asked, "replied")]
    for each in (asked, noisy):
        actions(db).reopen(each)
    assert open_ids(db) == [asked, noisy]


@pytest.mark.parametrize(
    ("sender", "proof", "closes"),
    [(WATER, None, True), (WATER, FORGED, False), (WATER, "", False), ("other@water.example", None, False)],
)
def test_only_the_same_proven_sender_settles_a_bill(db, sender, proof, closes):
    owing = bill(db, "40 GBP", due=DUE)
    mail = {} if proof is None else {"authentication": proof}
    came(db, "Payment received", sender, kind="receipt", alert=False, re=owing, mail=mail)
    read_on(db, over=True)
    assert open_ids(db) == ([] if closes else [owing])
    assert read_on(db).prompts == []


def test_a_receipt_for_something_else_settles_nothing(db):
    owing = bill(db, "40 GBP")
    came(db, "Payment received", WATER, kind="receipt", alert=False)
    read_on(db, same=False, over=True)
    assert open_ids(db) == [owing]


@pytest.mark.parametrize(("doubtful", "total"), [(True, "I found no open bill."), (False, "Total: 40.00 GBP")])
def test_a_receipt_that_was_perhaps_a_bill_still_ends_one_but_a_demand_does_not(db, doubtful, total):
    bill(db, "40 GBP", due=DUE)
    came(db, "Payment", WATER, kind="bill", facts=[fact("owed", "Payment", "40 GBP", due=DUE, doubtful=doubtful)])
    read_on(db, over=True)
    assert total in owed(lines(db))


def test_a_correction_replaces_the_sum_and_keeps_the_date_and_the_snooze(db):
    first = bill(db, "40 GBP", due=DUE)
    actions(db).snooze(first, NOW + timedelta(days=1))
    second = bill(db, "44 GBP", re=first, alert=False)
    read_on(db)
    (item,) = items(db).open
    assert (item.mail_id, item.amount.value, item.due, item.snoozed) == (second, 44, DUE, NOW + timedelta(days=1))


@pytest.mark.parametrize(("days", "total"), [(0, "40.00"), (30, "80.00")])
def test_a_reminder_counts_once_and_next_months_bill_twice(db, days, total):
    bill(db, "40 GBP", due=DUE)
    bill(db, "40 GBP", due=DUE + timedelta(days))
    read_on(db)
    assert f"Total: {total} GBP" in owed(lines(db))


def test_sums_are_by_currency_and_name_what_they_leave_out(db):
    bill(db, "40.10 GBP", due=DUE)
    bill(db, "0.20 GBP", "b@gas.example", alert=False)
    bill(db, "5000 JPY", "b@denki.example", due=DUE)
    late = bill(db, "9 GBP", "b@phone.example", due=date(2027, 1, 5))
    forged = bill(db, "900 GBP", "b@bank.example", mail={"authentication": FORGED})
    written = lines(db)
    text = owed(written, date(2026, 12, 31))
    assert text[3:5] == ["Total: 40.30 GBP + 5,000 JPY", "Not in the total"]
    assert text[5].startswith(f"[{late}]")
    assert text[6].startswith("Left out: 1")
    assert forged not in written.cited


def test_a_bare_dollar_sign_is_added_to_one_named_dollar_only_as_a_guess(db):
    bill(db, "420 USD")
    bill(db, "86.50 $", "b@storage.example")
    bill(db, "900 JPY", "b@denki.example")
    assert "Total: 420.00 USD + $86.50 + 900 JPY (506.50 USD together, if $ means that currency)" in owed(lines(db))
    bill(db, "5 CAD", "b@gas.example")
    assert "Total: 420.00 USD + $86.50 + 900 JPY + 5.00 CAD" in owed(lines(db))


def test_only_read_mail_with_nothing_pending_is_settled_by_filing(db, home):
    home.checklist.write_text("- Tell me about water.\n")
    home.config.write_text('[[accounts]]\nname = "personal"\nmaildir = "mail"\n')
    (box := home.root / "mail" / "cur").mkdir(parents=True)
    texts = {"read": "The water is back on.", "unread": "The water is off.", "owing": "Please pay $40.00 for water."}
    for name, text in texts.items():
        (box / f"{name}:2,").write_bytes(eml(name, text, f"{name}@water.example"))
    tick(home)
    for name in ("read", "owing"):
        (box / f"{name}:2,").rename(box / f"{name}:2,S")
    tick(home)
    assert len(set(open_ids(db))) == 3
    for file in box.iterdir():
        file.unlink()
    tick(home)
    assert {mail.get(db, each).mail.subject.raw for each in open_ids(db)} == {"owing", "unread"}


def test_the_owner_waits_only_on_mail_that_asks_and_has_no_answer(db):
    thanks = sent(db, "Thanks", "bo@friend.example")
    read_on(db, awaits=False)
    quote, answered = sent(db, "A price?", "r@roof.example"), sent(db, "Lunch?")
    came(db, "Re: Lunch?", ADA, re=answered, alert=False)
    came(db, "Out of office", "r@roof.example", re=quote, alert=False, mail={"automatic": True})
    read_on(db)
    assert [stored.id for stored in items(db).awaited()] == [quote] != [thanks]


def test_ranges_and_all(db):
    one, two, three = (came(db, "Hello", f"{name}@friend.example") for name in "abc")
    actions(db).snooze(three, NOW + timedelta(days=1))
    assert chosen(items(db), [f"{one}-{two}"]) == chosen(items(db), ["all"]) == [one, two]
    for words in ("9-3", "some", "900-999"):
        with pytest.raises(ConfigError, match="kotonia todo"):
            chosen(items(db), [words])


def test_done_settled_and_reopen_from_the_command_line(db, kotonia):
    one, two = came(db, "One"), came(db, "Two", "bo@friend.example")
    assert kotonia("done", "all").stdout.count("Done") == 2
    assert kotonia("reopen", two).stdout.startswith("Open again")
    settled = json.loads(kotonia("todo", "--settled", "--json").stdout)
    assert (settled["id"], settled["settled"], json.loads(kotonia("todo", "--json").stdout)["id"]) == (one, "done", two)


def test_a_question_mark_decides_when_the_model_doubts_that_the_owner_waits(db):
    question, _ = sent(db, "Will it go to committee?"), sent(db, "See https://a.example/?id=1", "bo@friend.example")
    later_mail.read_new(items(db), ScriptedModel(scores=lambda *_: [-0.6, 0.0]))
    assert [stored.id for stored in items(db).awaited()] == [question]


def test_a_bill_that_the_owner_queried_is_replaced_by_its_correction(db):
    first = bill(db, "483 GBP", due=DUE)
    corrected = bill(db, "414 GBP", due=DUE, asks=True, re=sent(db, "Is that right?", WATER, re=first))
    read_on(db)
    written = lines(db)
    assert (owed(written)[-1], written.cited) == ("Total: 414.00 GBP", [corrected])


@pytest.mark.parametrize("alert", [True, False])
def test_a_deadline_that_a_desk_only_states_is_open_but_owes_no_reply(db, alert):
    due = NOW.date() + timedelta(5)
    for what in ("Cancellation is free until then", "Could you confirm by then?"):
        came(db, what, f"{what[:3]}@hotel.example", kind="notice", alert=alert, facts=[fact("ask", what, due=due)])
    assert [(each.day, each.asks_reply) for each in items(db).open] == [(due, False), (due, True)]
