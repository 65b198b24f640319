"""Chat changes an item only on the owner's word, and asks when the item is a guess."""

from dataclasses import replace
from datetime import timedelta

import pytest

from kotonia.errors import ConfigError
from kotonia.store import feedback, outbox
from kotonia.store.items import find
from kotonia.store.runs import Report
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.factories import NOW, make_mail, store_mail
from tests.agents import Owner, model, run_task
from tests.items import FORGED, bill, came, card_of, fact, item_of, items, open_ids


@pytest.fixture
def bills(db, home):
    home.config.write_text('timezone = "UTC"')
    return bill(db, "40 GBP", subject="Water bill"), bill(db, "2 GBP", "b@gas.example", "Gas bill")


def test_a_named_item_is_done_at_once_and_leaves_the_sum(db, home, bills):
    owner = Owner(db, home, model(plan='done(about="water")'))
    assert "Total: 42.00 GBP" in owner.say("How much do I owe?")
    assert owner.say("water is all paid up").startswith(f"Done: [{bills[0]}]")
    assert "Total: 2.00 GBP" in owner.say("/bills")
    owner.say(f"/reopen {bills[0]}")
    assert (open_ids(db), owner.asked) == (list(bills), [])


@pytest.mark.parametrize(("consent", "left"), [("no", 2), ("once", 1)])
def test_a_guess_is_asked_about(db, home, bills, consent, left):
    owner = Owner(db, home, model(plan='done(about="bill")'), consent)
    owner.say("that bill is paid")
    assert (len(owner.asked), len(open_ids(db))) == (1, left)


def test_a_senders_name_never_means_the_nearest_item_of_another(db, home, bills):
    store_mail(db, make_mail("Cabin", "Your share is due.", "r@friend.example", sender_name="Ragnhild"))
    owner = Owner(db, home, model(plan='done(about="ragnhild")'))
    owner.say(f"/show {bills[0]}")
    assert "Done" not in owner.say("paid ragnhild her bill") and not owner.asked


def test_snooze_and_cancel(db, home, bills):
    owner = Owner(db, home, model(plan='snooze(about="gas", when="Friday")'))
    owner.say("gas can wait till fridy")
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
    run_task(db, home, model(plan='done(about="water")'), words)
    assert (open_ids(db), outbox.paused_until(db, NOW), feedback.corrections(db)) == (list(bills), None, [])


def test_a_warning_follows_its_mail_into_each_answer(db, home):
    forged = bill(db, "900 GBP", "b@bank.example", "Bank fee", mail={"authentication": FORGED})
    asking = model("It is 900 GBP.")
    for request in ("How much is the bank fee?", "/search bank", "/mail 3", "/missed 3", "/brief", f"/sender {forged}"):
        assert "may be forged" in Owner(db, home, asking).say(request), request


def test_code_counts_by_the_models_search_and_drops_what_the_owner_did_not_say(db, home, bills):
    came(db, "Read", arrival={"seen": True})
    counting = model(plan='list_mail(unread=True, people=["Zed"], account="nowhere")')
    assert Owner(db, home, counting).say("how many unread?").startswith("Mails: 2 (is:unread)\n")


@pytest.mark.parametrize(
    "words", ["I paid the water bill, didn't I?", "I paid half of the water bill", "I paid the water bill?"]
)
def test_what_resembles_the_documented_sentence_closes_nothing(db, home, bills, words):
    owner = Owner(db, home, model(plan='done(about="water bill")', told=-3), "once")
    assert owner.say(words).startswith("I have changed nothing.")
    assert (open_ids(db), owner.asked) == (list(bills), [])


@pytest.mark.parametrize(("words", "told"), [("is water paid?", 9), ("water is paid", 1)])
def test_a_question_or_a_doubt_is_asked_about_however_sure_the_plan(db, home, bills, words, told):
    owner = Owner(db, home, model(plan='done(about="water")', told=told))
    owner.say(words)
    assert (open_ids(db), len(owner.asked)) == (list(bills), 1)


@pytest.mark.parametrize(
    ("words", "left"), [("I paid half of the water bill", "20.00"), ("paid £15 for water", "25.00")]
)
def test_a_part_payment_leaves_the_bill_open_and_says_what_is_left(db, home, bills, words, left):
    answer = Owner(db, home, model(plan='paid_part(about="water")')).say(words)
    assert answer.endswith(f"That leaves {left} GBP.") and open_ids(db) == list(bills)


@pytest.mark.parametrize(("words", "is_open"), [("paid £15 for water", True), ("paid £40 for water", False)])
def test_a_smaller_sum_closes_no_bill_whatever_the_plan(db, home, bills, words, is_open):
    Owner(db, home, model(plan='done(about="water")'), "once").say(words)
    assert (bills[0] in open_ids(db)) == is_open


def test_a_sum_without_its_currency_may_be_a_part_and_a_day_is_none(db, home, bills):
    assert Owner(db, home, model(plan='paid_part(about="water")')).say("on 30 Nov sent water 15").endswith("25.00 GBP.")
    owner = Owner(db, home, model(plan='done(about="water")'))
    owner.say("sent water 15")
    assert (len(owner.asked), open_ids(db)) == (1, list(bills))
    owner.say("settled water on 30 Nov at 9am")
    assert (len(owner.asked), open_ids(db)) == (1, [bills[1]])


def test_a_reminder_before_that_is_before_the_day_that_was_just_told(db, home):
    days = [fact("ask", "Chip in", due=NOW.date() + timedelta(3)), fact("event", "Dinner", start=NOW + timedelta(9))]
    came(db, "Dinner", facts=days, mail={"text": "Chip in by 4 December. Dinner is on 10 December."})
    came(db, "Logbooks", due=NOW.date() + timedelta(20), mail={"text": "Thats due in March."})
    owner = Owner(db, home, model("It is on 10 December.", {"nudge": 'remind(text="due")', "": "read()"}))
    owner.say("when is dinner")
    owner.say("nudge me 2 days before thats due")
    assert owner.asked[0].shown.raw.startswith("Reminder, Tue 2026-12-08")


def test_each_part_of_a_message_is_done_or_said_not_to_be(db, home, bills):
    planner = model(plan={"remind": 'remind(text="tell her")', "owe": "bills()"}, apart=5)
    answer = Owner(db, home, planner).say("I paid the gas bill, and remind me to tell her. What do I owe now?")
    assert answer.startswith(f"Done: [{bills[1]}]") and "When?" in answer and "Total: 40.00 GBP" in answer


def test_one_call_can_name_two_items_and_a_name_that_fits_none_changes_nothing(db, home, bills):
    owner = Owner(db, home, model(plan='done(about="piano"); done(about="gas")'), "once")
    assert "no such item" in owner.say("piano and gas are settled")
    assert open_ids(db) == [bills[0]]


def test_a_call_of_another_tool_on_the_line_is_not_made(db, home, bills):
    Owner(db, home, model(plan='done(about="water"); memo(about="gas")')).say("water is paid, gas is dear")
    assert open_ids(db) == [bills[1]]


def test_words_that_fit_no_bill_better_mean_the_one_just_shown(db, home, bills):
    owner = Owner(db, home, model(plan='done(about="bill transfer")'))
    for number in bills:
        owner.say(f"/show {number}")
        owner.say("sent the bill transfer")
        assert f"Done: [{number}]" in owner.asked[-1].shown.raw


def test_a_reminder_before_an_occasion_keeps_its_own_errand(db, home):
    came(db, "Dentist", event=NOW + timedelta(days=5))
    owner = Owner(db, home, model(plan='remind(when="the day before", text="floss")'))
    owner.say("nudge me the day before the dentist to floss")
    assert owner.asked[0].shown.raw == "Reminder, Sat 2026-12-05 09:00: floss"


def test_a_reminder_before_an_occasion_goes_by_the_sentence_that_names_it(db, home):
    came(db, "Flight", event=NOW + timedelta(20), mail={"text": "You fly on 21 December. Rebook free by 9 December."})
    owner = Owner(db, home, model(plan="remind()"))
    owner.say("nudge me 2 days before the last day for rebooking that flight free")
    assert owner.asked[0].shown.raw.startswith("Reminder, Mon 2026-12-07")


@pytest.mark.parametrize(
    ("words", "text", "proposed"),
    [
        ("nudge me on the final day for free rebooking of the flight", "flight", ["Reminder, Wed 2026-12-09 09:00"]),
        ("nudge me to ask Ada about free rebooking", "ask Ada about free rebooking", []),
    ],
)
def test_a_reminders_day_may_be_described_but_not_by_its_errand(db, home, words, text, proposed):
    came(db, "Flight", event=NOW + timedelta(20), mail={"text": "You fly on 21 December. Rebook free by 9 December."})
    (owner := Owner(db, home, model(plan=f'remind(text="{text}")'))).say(words)
    assert [each.shown.raw.partition(": ")[0] for each in owner.asked] == proposed


def test_an_item_is_found_by_the_word_that_only_its_gist_has(db, home):
    card = replace(card_of("Invoice", "bill", amount="90 GBP"), gist=Untrusted("The vet wants paying."))
    meant = store_mail(db, make_mail("Your visit", "Invoice 7.", "a@otters.example"), Verdict(True, 1, card=card))
    bill(db, "5 GBP", subject="Invoice", days=0)
    (owner := Owner(db, home, model(plan='done(about="vet invoice")'))).say("settled the vet invoice")
    assert f"Done: [{meant}]" in owner.asked[0].shown.raw


def test_a_snooze_until_before_a_due_date_counts_back_from_it(db, home):
    number = bill(db, "40 GBP", subject="Water bill", due=(NOW + timedelta(9)).date())
    owner = Owner(db, home, model(plan='snooze(about="water", when="2 days")'), "once")
    owner.say("hide water till 2 days before its due")
    assert (len(owner.asked), item_of(db, number).snoozed.date()) == (1, (NOW + timedelta(7)).date())


def test_a_weekday_before_something_is_not_the_day_before(db, home, bills):
    Owner(db, home, model(plan='snooze(about="water", when="Friday")')).say("hide water till Friday before work")
    assert f"{item_of(db, bills[0]).snoozed:%A}" == "Friday"


def test_a_snooze_until_before_no_known_day_is_not_made(db, home, bills):
    owner = Owner(db, home, model(plan='snooze(about="water", when="2 days")'), "once")
    assert owner.say("hide water till 2 days before its due").startswith("Failed")
    assert not item_of(db, bills[0]).snoozed


def test_a_word_that_makes_a_report_a_question_stays_with_it(db, home, bills):
    planner = model(plan={"?": "read()", "": 'done(about="water")'}, kind=lambda _: "report")
    (owner := Owner(db, home, planner)).say("paid the water, right?")
    assert (owner.asked, open_ids(db)) == ([], list(bills))


def test_the_evening_before_is_not_this_evening(db, home):
    came(db, "Roofers", event=NOW + timedelta(9))
    (owner := Owner(db, home, model(plan='remind(when="evening")'))).say("nudge me the evening before the roofers")
    assert owner.asked[0].shown.raw.startswith("Reminder, Wed 2026-12-09 18:00")


def test_a_plain_reminder_is_not_lost_to_a_guess_before_it(db, home):
    owner = Owner(db, home, model(plan="remind()", apart=5))
    owner.say("ping about Tess, and remind me on Friday to ask her")
    assert [each.shown.raw for each in owner.asked] == ["Reminder, Fri 2026-12-04 09:00: ask her"]


def test_a_name_with_a_word_that_the_model_added_is_found_but_asked_about(db, home, bills):
    owner = Owner(db, home, model(plan='done(about="gas utility")'))
    owner.say("gas is paid")
    assert f"Done: [{bills[1]}]" in owner.asked[0].shown.raw and open_ids(db) == list(bills)


def test_an_action_takes_no_name_from_the_question_before_it(db, home, bills):
    owner = Owner(db, home, model("It is 40 GBP.", {"close": 'done(about="gas")', "": "read()"}))
    owner.say(f"is mail {bills[0]} more than gas?")
    owner.say("close it")
    assert f"Done: [{bills[0]}]" in owner.asked[0].shown.raw and open_ids(db) == list(bills)


def test_a_place_in_a_list_is_asked_about_and_stays_the_subject(db, home, bills):
    owner = Owner(db, home, model(plan='done(about="second one")'))
    owner.say("/bills")
    owner.say("paid the second one")
    assert (len(owner.asked), open_ids(db)) == (1, list(bills))
    assert owner.say("/done").startswith(f"Done: [{bills[1]}]")


def test_with_nothing_to_point_to_the_whole_request_names_the_item(db, home, bills):
    (owner := Owner(db, home, model(plan='done(about="it")'))).say("rang the gas people, clear that")
    assert f"Done: [{bills[1]}]" in owner.asked[0].shown.raw and open_ids(db) == list(bills)


def test_a_second_item_of_one_call_is_asked_about(db, home, bills):
    (owner := Owner(db, home, model(plan='done(about="water"); done(about="gas")'))).say("paid water at the gas shop")
    assert (len(owner.asked), open_ids(db)) == (1, [bills[1]])


@pytest.mark.parametrize(("second", "left"), [("ask", 0), ("event", 1)])
def test_words_that_pick_no_item_of_a_mail_mean_all_but_an_event(db, home, second, left):
    other = fact("ask", "Clear the table") if second == "ask" else fact("event", "Class", start=NOW + timedelta(9))
    number = came(db, "Jobs", "tess@home.example", facts=[other, fact("ask", "Find the form")])
    Owner(db, home, model(plan='done(about="tess stuff")'), "once").say("did the tess stuff")
    assert [each.kind for each in find(db, number) if not each.closed] == ["event"] * left


def test_a_snooze_keeps_the_count_that_the_model_dropped(db, home, bills):
    Owner(db, home, model(plan='snooze(about="gas", when="week")')).say("push gas away for a week")
    assert item_of(db, bills[1]).snoozed == NOW + timedelta(days=7)


def test_nothing_is_subtracted_from_a_guess_among_several_sums(db, home):
    sums = [fact("owed", "Policy", "25000 GBP", doubtful=True), fact("price", "Premium", "440 GBP")]
    came(db, "Policy", kind="bill", facts=sums)
    answer = Owner(db, home, model(plan='paid_part(about="policy")')).say("paid £200 of the policy")
    assert "stays open" in answer and "leaves" not in answer


def test_two_reminders_in_one_message_are_both_set(db, home):
    plans = {"Friday": 'remind(when="Friday", text="row")', "Monday": 'remind(when="Monday", text="row")'}
    (owner := Owner(db, home, model(plan=plans, apart=5))).say("nudge me on Friday to row, and ping me Monday to row")
    assert len(owner.asked) == 2


def test_a_second_reminder_in_small_words_is_set_too(db, home):
    (owner := Owner(db, home, model(apart=5))).say(
        "remind me on Friday to ring Ada, and remind me on Monday to ask her"
    )
    assert [each.shown.raw.rpartition(": ")[2] for each in owner.asked] == ["ring Ada", "ask her"]


def test_too_many_requests_are_refused_whole(db, home, bills):
    with pytest.raises(ConfigError, match="none was done"):
        Owner(db, home, model(apart=5)).say("; ".join(f"done {number}" for number in range(1, 10)))
    assert open_ids(db) == list(bills)
