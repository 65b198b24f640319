"""Summaries, translations, the sender check, who owes a reply, and reminders about a mail."""

from datetime import timedelta

import pytest

from kotonia.store import loops
from testkit.factories import NOW, make_mail, store_mail
from tests.agents import Owner, model
from tests.items import FORGED, PROVEN, bill, came, sent

OFFSITE = "The offsite has moved to Leeds. Please book your train by 9 December."


def test_a_summary_stops_at_the_first_sentence_that_the_mail_does_not_bear_out(db, home):
    mail = store_mail(db, make_mail("Offsite", OFFSITE))
    answer = Owner(db, home, model("The offsite has moved to Leeds. It costs $900.")).say(f"/summary {mail}")
    assert answer.startswith(f"The offsite has moved to Leeds.\n[{mail}]") and "900" not in answer


def test_a_translation_marks_a_new_value_and_drops_a_new_link(db, home):
    mail = store_mail(db, make_mail("点検", "点検は12月9日に行いますので、よろしくお願いします。"))
    said = "The inspection is on 9 December.\nIt costs $50.\nPay at evil.example now."
    lines = Owner(db, home, model(said)).say(f"/translate {mail}").splitlines()[1:]
    assert len(lines) == 2
    assert lines[0].strip() == "| The inspection is on 9 December."
    assert "It costs $50. (not in the original: $50" in lines[1]


@pytest.mark.parametrize(("proof", "start"), [(PROVEN, "It passed"), (FORGED, "No, do not"), ("", "I cannot tell")])
def test_the_sender_check_goes_by_the_servers_proof(db, home, proof, start):
    mail = came(db, "Hello", mail={"authentication": proof})
    assert Owner(db, home, model()).say(f"/sender {mail}").startswith(start)


def test_who_owes_a_reply(db, home):
    owner = Owner(db, home, model())
    assert owner.say("/waiting").startswith("I found no mail of yours")
    question = sent(db, "Can I borrow the ladder?")
    assert f"[{question}]" in owner.say("/waiting")
    by_name = Owner(db, home, model(job="waiting", About="ladder")).say("heard back on the ladder?")
    assert by_name.startswith(f"No, there is no reply yet to:\n[{question}]")


def test_a_reminder_some_days_before_a_bill_is_due(db, home):
    due = NOW.date() + timedelta(10)
    bill(db, "40 GBP", subject="Your water bill", due=due)
    reader = model(job="remind", About="water bill", When="2 days before")
    Owner(db, home, reader, "once").say("nudge me 2 days before the water bill is due")
    (reminder,) = (loop for loop in loops.open_loops(db) if loop.remind)
    assert (reminder.remind.date(), "Your water bill" in reminder.text.raw) == (due - timedelta(2), True)
