"""Buttons, reminders and what reaches the phone, over several runs."""

import re
import shutil
from datetime import timedelta

import pytest

from kotonia.home.config import Config
from kotonia.notify import digest
from kotonia.notify.outbox import deliver
from kotonia.store.verdicts import Verdict
from testkit.factories import NOW, make_mail, store_mail
from testkit.push import accounted
from testkit.scripted import FormModel
from tests.released.harness import run
from tests.stories import ALL, NONE, PROVEN, Reader, no_model

ASKING = {"sender": "Ada <ada@friend.example>", "Message_ID": "<ask@story.example>"}
CODE = (
    "482913 is your sign-in code",
    "Enter 482913, or see lantern.example/reset/k9x7secret.",
    "no-reply@lantern.example",
)


def test_a_button_of_an_older_push_acts_on_the_item(story):
    story.bill()
    story.gets("Reminder", "Invoice INV-7001 of £41.50 is still open. Due date: 20 January 2027.", **PROVEN)
    story.press("Snooze", 0)
    (item,) = story.todo()
    assert (item["subject"], item["remind"][:16]) == ("Reminder", "2027-01-05 09:00")
    assert "Total: 41.50 GBP" in story.bills()


def test_after_the_whole_home_is_restored_an_old_button_is_refused(story, tmp_path):
    story.gets("First", "One.")
    shutil.copytree(story.home.root, tmp_path / "copy")
    story.gets("Lost", "Two.")
    shutil.rmtree(story.home.root)
    shutil.copytree(tmp_path / "copy", story.home.root)
    story.gets("Other", "Three.", "bo@friend.example")
    assert story.server.taken[1]["message"][-4:] == story.server.taken[2]["message"][-4:]  # the same ID
    assert "restored from a copy" in story.press("Done", 1)
    assert story.press("Done", 0) == "Done."
    assert [each["subject"] for each in story.todo()] == ["Other"]
    assert story.tick()[0].startswith("A button was refused")


def test_a_snooze_outlasts_a_reply(story):
    story.gets("Plans", "Can you look?", **ASKING)
    run("snooze", 1, "Thursday")
    story.replies("ask", "I'll look on Thursday.")
    assert [len(story.tick(day)) for day in ("01-06T12:00", "01-07T09:05")] == [0, 1]


def test_a_reminder_comes_before_quiet_hours_that_would_make_it_late(story):
    story.set(ALL + "- Quiet hours: weekends\n")
    story.bill("Amount due: £41.50. Due date: 10 January 2027.")
    assert story.tick("01-08T12:00") == []
    assert story.tick("01-08T23:05")[0].startswith("Due in 2 days")
    assert story.tick("01-09T09:05") == story.tick("01-11T09:05") == []


@pytest.mark.parametrize(("done", "titles"), [(False, ["Due today: Your bill"]), (True, [])])
def test_a_held_reminder_is_worded_when_it_is_sent_or_dropped(story, done, titles):
    story.bill()
    run("pause", "20 January 10:00")
    assert story.tick("01-19T09:05") == []
    if done:
        run("done", 1)
    assert [push.partition("\n")[0] for push in story.tick("01-20T10:05")] == titles


def test_a_receipt_that_comes_with_the_run_stops_its_reminder(story):
    story.bill()
    story.go_to("01-19T09:05")
    (push,) = story.gets("Thanks", "We have received your payment of £41.50 for INV-7001.", **PROVEN)
    assert push.startswith("City Water: Thanks")


@pytest.mark.parametrize("how", ["button", "command"])
def test_a_snoozed_bill_comes_back_in_time(story, how):
    story.go_to("01-20T15:00")
    story.bill()
    story.press("Snooze") if how == "button" else run("snooze", 1, "Friday")
    assert story.tick("01-20T17:00") == []
    assert story.tick("01-20T18:05")[0].startswith("Due today")


def test_a_snooze_ends_in_its_accounts_quiet_hours(story):
    story.set(ALL + "- Quiet hours: 18:00-09:00 account:mail\n")
    story.gets("Plans", "See above.", **ASKING)
    run("snooze", 1, "today 20:00")
    assert len(story.tick("01-04T20:05")) == 1


@pytest.mark.parametrize("other_bytes", [b"", b"Received: by work\r\n"])
def test_a_mail_in_two_accounts_is_pushed_once_and_now_if_either_is_awake(story, other_bytes):
    story.set(ALL + "- Quiet hours: 09:00-18:00 account:mail\n", accounts=("mail", "work"))
    raw = story.mail("Plans", "See above.", **ASKING).read_bytes()
    assert story.tick() == []
    story.put(other_bytes + raw, "work/cur")
    assert [len(story.tick()), len(story.tick("01-04T18:05"))] == [1, 0]


@pytest.mark.parametrize("model", [Reader, no_model])
def test_a_code_stays_on_the_box_in_alerts_reminders_and_the_brief(story, model):
    story.model = model
    story.set(ALL + "- Send me a summary every day at 12\n")
    story.gets(*CODE)
    story.press("Snooze")
    story.case("code-mail-line")
    story.gets("Door", "The PIN for the door is 7731. Reset it at https://lock.example/r/k9x7secret", **ASKING)
    story.tick("01-04T12:05"), story.tick("01-05T12:05")
    assert not [secret for secret in ("482913", "k7Tq2", "k9x7secret") if secret in story.pushed()]
    assert not re.search(r"\b7731\b", story.pushed())  # a port or a button's signature may hold those digits
    assert "Reminder: •••• is your sign-in code" in story.pushed() and "Needs you" in story.pushed()
    assert [each["message"].count("A sign-in code") for each in story.server.taken[:3]] == [1, 1, 1]


@pytest.mark.parametrize("line", ["- Tell me about sign-in codes.\n", "- Always tell me about mail subject:code\n"])
def test_a_code_is_pushed_if_the_checklist_asks_for_it(story, line):
    story.set(line)
    story.model = lambda: FormModel({})
    assert "482913" in story.gets(*CODE)[0]


def test_the_digest_names_only_near_misses_and_no_code(db, phone):
    config = Config.model_validate({"notify": {"channels": [{"url": phone.url}]}})
    for day, scores in enumerate([(), (-6,), (-6, -1)]):
        for score in scores:
            store_mail(db, make_mail(CODE[0] if score == -1 else "Biopsy"), Verdict(False, score))
        digest.queue(db, config, NOW + timedelta(day))
        deliver(db, config, NOW + timedelta(day))
    far, near = (each["message"] for each in phone.taken)
    assert "None of it" in far and "•••• is your sign-in code" in near and "Biopsy" not in far + near


def test_urgent_and_doubtful_mail_is_pushed_though_it_was_read(story):
    story.set(ALL + "- Always tell me about mail subject:fire (urgent)\n")
    story.mail("Plain", "One.", flags="S"), story.mail("Fire", "Two.", flags="S")
    story.mail("Fake", "Three.", flags="S", Authentication_Results="mx.home.example; dmarc=fail")
    assert sorted(push.partition("\n")[0][-4:] for push in story.tick()) == ["Fake", "Fire"]


@pytest.mark.parametrize(
    "sender", ["monitor+{}@ops.example", "host{}@ops.example", "a@{}.example"], ids=["plus", "one domain", "many"]
)
@pytest.mark.parametrize("urgent", [False, True])
def test_a_flood_neither_uses_up_the_day_nor_holds_back_other_mail(db, phone, monkeypatch, sender, urgent):
    config, pushes = Config.model_validate({"notify": {"channels": [{"url": phone.url}]}}), []
    monkeypatch.setattr("kotonia.notify.channels.send", lambda _, push, __: pushes.append(push))
    for step in range(360):
        store_mail(db, make_mail(sender=sender.format(step)), Verdict(True, 1, urgent=urgent))
        deliver(db, config, NOW + timedelta(minutes=4 * step))
    assert len(pushes) < (70 if "+" in sender else 190)
    if not urgent or "ops" in sender:
        store_mail(db, make_mail(sender="mum@home.example"), Verdict(True, 1, urgent=urgent or "ops" not in sender))
        deliver(db, config, NOW + timedelta(days=1))
        assert any("mum@" in each.title + each.body for each in pushes[-2:])
    deliver(db, config, NOW + timedelta(hours=26))
    assert sum(accounted({"message": each.body}) for each in pushes) >= 360


def test_an_always_push_quotes_the_news_and_no_small_print(story):
    story.model = no_model
    small_print = "Please note that a fee of £25.00 applies to changes made after 1 March 2027."
    text = f"Your parcel is waiting at the post office on Mill Lane.\n{'We value your custom. ' * 16}\n{small_print}"
    assert "“Your parcel is waiting" in story.gets("A parcel", text, "no-reply@post.example")[0]


def test_an_english_owner_gets_no_japanese_quote(story):
    story.model = no_model
    (push,) = story.gets("Invoice", "いつもありがとうございます。1月20日までに8,200円をお支払いください。")
    assert push.splitlines()[1] == "Written in Japanese · 8,200円 · due Wed 20 Jan"


def test_our_own_file_keeps_its_name_and_a_link_like_it_does_not(story):
    story.tick()
    story.set(NONE + "- Never tell me about from:Alice\n")
    assert story.tick()[0].startswith("Check HEARTBEAT.md\n")
    story.set(ALL)
    assert "HEARTBEAT.md" not in story.gets("See www.HEARTBEAT.md now", "Hello.")[-1].partition("\n")[0]
