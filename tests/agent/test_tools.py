"""Summaries, translations, the sender check, who owes a reply, and reminders about a mail."""

from datetime import timedelta

import pytest

from kotonia.store import feedback
from testkit.factories import NOW, make_mail, store_mail
from tests.agents import Owner, model
from tests.items import FORGED, PROVEN, bill, came, items, sent

OFFSITE = "The offsite has moved to Leeds. Please book your train by 9 December."


def test_a_summary_stops_at_the_first_sentence_that_the_mail_does_not_bear_out(db, home):
    mail = store_mail(db, make_mail("Offsite", OFFSITE))
    answer = Owner(db, home, model("The offsite has moved to Leeds. It costs $900.")).say(f"/summary {mail}")
    assert answer.startswith(f"The offsite has moved to Leeds. [{mail}]\nI left out") and "900" not in answer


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
    assert f"[{question}]" in owner.say("Whom have I not answered?")  # a model may mix the two up
    assert f"[{question}]" not in owner.say("/unanswered")


def test_a_reminder_some_days_before_a_bill_is_due(db, home):
    due = NOW.date() + timedelta(10)
    bill(db, "40 GBP", subject="Your water bill", due=due)
    reader = model(plan='remind(text="water bill", when="2 days before")')
    Owner(db, home, reader, "once").say("nudge me 2 days before the water bill is due")
    (reminder,) = (item for item in items(db).alerted if item.snoozed)
    assert (reminder.snoozed.date(), "Your water bill" in reminder.what.raw) == (due - timedelta(2), True)


def test_a_translation_drops_the_tags_of_the_fence(db, home):
    mail = store_mail(db, make_mail("点検", "点検を行いますので、よろしくお願いします。"))
    answer = Owner(db, home, model("‹text 9412>\nThere will be a check.\n‹/text 9412>")).say(f"/translate {mail}")
    assert answer.splitlines()[1:] == ["| There will be a check."]


def test_a_draft_that_swaps_the_owners_day_for_the_mails_is_written_again(db, home):
    mail = store_mail(db, make_mail("Photos", "Please send the photos. I arrive on 14 December."))
    writer = model(
        lambda said: f"I will send them {'tomorrow' if 'my words' in said[-1].content else 'on 14 December'}."
    )
    owner = Owner(db, home, writer)
    owner.say(f"/draft {mail} photos tomorrow")
    assert owner.asked[0].draft.endswith("I will send them tomorrow.")


def test_a_name_with_a_hyphened_title_is_found_and_a_forged_demand_is_not_what_was_paid(db, home):
    fee = bill(db, "40 GBP", "mori@club.example", "Fee")
    bill(db, "900 GBP", "mori@c1ub.example", "Fee", mail={"authentication": FORGED})
    answer = Owner(db, home, model(plan='done(about="mori-san")'), "once").say("paid mori-san")
    assert answer.startswith(f"Done: [{fee}]")


def test_yesterdays_mail_is_meant_before_a_newer_one(db, home):
    meant = came(db, "Roof", days=1)
    came(db, "Roof", days=0)
    assert f"[{meant}]" in Owner(db, home, model(plan='done(about="roof")'), "once").say("did yesterday's roof thing")


def test_a_list_can_be_of_two_people_and_no_account_is_guessed_from_them(db, home):
    ada, bo, _ = (came(db, "Hello", f"{name}@friend.example") for name in ("ada", "bo", "cy"))
    home.config.write_text("".join(f'[[accounts]]\nname = "{name}"\nmaildir = "{name}"\n' for name in ("job", "flat")))
    answer = Owner(db, home, model(plan='list_mail(people=["Ada", "Bo"], account="flat")')).say(
        "anything by Ada or Bo?"
    )
    assert answer.startswith("Mails: 2 (from:Ada OR from:Bo)") and f"[{ada}]" in answer and f"[{bo}]" in answer


def test_the_rules_end_with_the_owners_feedback(db, home):
    owner, mail = Owner(db, home, model()), came(db, "Sale")
    feedback.give(db, mail, wanted=False)
    assert f"Mail like this counts as noise\n[{mail}]" in owner.say("/rules")
