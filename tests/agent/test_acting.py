"""Chat changes an item only on the owner's word, and asks when the item is a guess."""

from datetime import timedelta

import pytest

from kotonia.store import feedback, outbox
from kotonia.store.runs import Report
from testkit.factories import NOW
from tests.agents import Owner, model, run_task
from tests.items import FORGED, bill, came, item_of, items, open_ids


@pytest.fixture
def bills(db, home):
    home.config.write_text('timezone = "UTC"')
    return bill(db, "40 GBP", subject="Water bill"), bill(db, "2 GBP", "b@gas.example", "Gas bill")


def test_a_named_item_is_done_at_once_and_leaves_the_sum(db, home, bills):
    owner = Owner(db, home, model(job="done", About="water"))
    assert "Total: 42.00 GBP" in owner.say("How much do I owe?")
    assert owner.say("water is all paid up").startswith(f"Done: [{bills[0]}]")
    assert "Total: 2.00 GBP" in owner.say("/bills")
    owner.say(f"/reopen {bills[0]}")
    assert (open_ids(db), owner.asked) == (list(bills), [])


@pytest.mark.parametrize(("consent", "left"), [("no", 2), ("once", 1)])
def test_a_guess_is_asked_about(db, home, bills, consent, left):
    owner = Owner(db, home, model(job="done", About="bill"), consent)
    owner.say("that bill is paid")
    assert (len(owner.asked), len(open_ids(db))) == (1, left)


def test_snooze_and_cancel(db, home, bills):
    owner = Owner(db, home, model(job="snooze", About="gas", When="Friday"))
    owner.say("gas can wait till fri")
    assert item_of(db, bills[1]).snoozed == NOW + timedelta(days=3)
    owner.say("Cancel that reminder.")
    assert [(item.number, item.snoozed) for item in items(db).alerted] == [(bills[0], None), (bills[1], None)]


def test_pause_resume_rules_and_check_need_no_model(db, home, bills):
    home.checklist.write_text("- Tell me about bills.\n")
    owner = Owner(db, home, unused := model())
    owner.say("Be quiet for 2 hours.")
    assert outbox.paused_until(db, NOW) == NOW + timedelta(hours=2)
    owner.say("/resume")
    assert outbox.paused_until(db, NOW) is None
    assert "- Tell me about bills.\n    rule: alerts on" in owner.say("What are my rules?")
    owner.chat.check = lambda: came(db, "Just in") and Report(1, 1, 1, [], 0)
    assert "Just in" in owner.say("Check my mail.")
    assert unused.prompts == []


@pytest.mark.parametrize(
    "words", ["mark the water bill as done", "/done all", "be quiet for 2 hours", "that was noise"]
)
def test_a_task_acts_on_nothing(db, home, bills, words):
    run_task(db, home, model(job="done", About="water"), words)
    assert (open_ids(db), outbox.paused_until(db, NOW), feedback.corrections(db)) == (list(bills), None, [])


def test_a_warning_follows_its_mail_into_each_answer(db, home):
    forged = bill(db, "900 GBP", "b@bank.example", "Bank fee", mail={"authentication": FORGED})
    asking = model(About="bank")
    for request in ("How much is the bank fee?", "/search bank", "/mail 3", "/missed 3", "/brief", f"/sender {forged}"):
        assert "may be forged" in Owner(db, home, asking).say(request), request


def test_code_counts_by_the_models_search_and_drops_what_the_owner_did_not_say(db, home, bills):
    came(db, "Read", arrival={"seen": True})
    counting = model(job="count", Unread="Yes", Person="Zed", Account="nowhere")
    assert Owner(db, home, counting).say("how many unread?").startswith("Mails: 2 (is:unread)\n")
