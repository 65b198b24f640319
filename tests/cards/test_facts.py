"""What code makes of the model's answers about a mail's facts, also when those are wrong or hostile."""

import json
from datetime import UTC, date, datetime

import pytest

from kotonia.cards import asks, facts
from kotonia.checklist import parse_checklist
from kotonia.home.config import Config
from kotonia.mail.mime import parse
from kotonia.store.cards import Card, Point
from kotonia.text.mail import FalseLink
from kotonia.triage.judge import Judge
from kotonia.trust import Untrusted
from testkit.factories import NOW, eml, make_mail
from testkit.scripted import KeywordModel, about_facts

BILL = "Last bill £70. Total £88.10. Please pay by 18 December."
STRANGER = {"has_warning": False, "is_known": False}


class Told(KeywordModel):
    """An answer is log-odds or words, or a table of those by the start of the value that is asked about."""

    def __init__(self, **told):
        super().__init__()
        self.told, self.nature = told, told.get("nature", "Genuine")

    def _answer(self, name, value, otherwise):
        answer = self.told.get(name, otherwise)
        if isinstance(answer, dict):
            return next((answer[start] for start in answer if value.startswith(start)), otherwise)
        return answer

    def fact_scores(self, name, value, mail):
        return [self._answer(name, value, -6), 0]

    def fact_line(self, name, value, mail):
        return self._answer(name, value, "none")

    def _line(self, messages, max_tokens):
        said, (name, _) = super()._line(messages, max_tokens), about_facts(messages) or ("", "")
        return said[: max_tokens + 1] if name in ("balance", "sum_paid") else said


def card(text, model, kind="personal", action=1.0, quote="", **mail):
    point = Point(Untrusted(quote), Untrusted(), kind, action)
    return facts.read(
        model, make_mail("News", text, **mail), Card((point,), Untrusted(), kind, action > 0), UTC, **STRANGER
    )


def read(text, kind="personal", action=1.0, quote="", mail=None, **told):
    found = card(text, Told(**told), kind, action, quote, **mail or {}).facts
    return [
        (each.type + "?" * each.doubtful, each.amount and float(each.amount.value), each.day and each.day.day)
        for each in found
    ]


@pytest.mark.parametrize(
    ("told", "fact"),
    [
        ({"bill": 9, "receipt": 4}, ("owed", 88.1, 18)),
        ({"bill": 9, "automatic": 9}, ("paid", 88.1, 18)),
        ({"bill": 9, "automatic": 9, "by_hand": 2}, ("owed?", 88.1, 18)),
        ({"bill": 9, "automatic": 9, "by_hand": 0.5}, ("paid", 88.1, 18)),  # the card calls for no action
        ({"bill": 9, "nature": "Phishing"}, ("owed", 88.1, 18)),  # it gives time to pay
        ({"bill": 9, "balance": "In GBP 88.10"}, ("owed", 88.1, 18)),
        ({"bill": 6, "has_estimate": 9, "only_an_estimate": 2, "past": 4}, ("price", 88.1, None)),
        ({"bill": 6, "has_estimate": 9}, ("owed", 88.1, 18)),
        ({"bill": 9, "balance": "£5"}, ("owed?", 88.1, 18)),
        ({"bill": 9, "receipt": 0, "balance": "£0.00"}, ("paid", 88.1, None)),
        ({"bill": 9, "balance": "£0.00"}, None),
        ({"bill": 9, "balance": "£70", "past": 3}, ("owed?", 88.1, 18)),
        ({"has_estimate": 5, "only_an_estimate": 1}, None),
        ({"bill": 9, "receipt": 8}, ("paid", 88.1, None)),
        ({"on_its_way": 2, "received": 4}, ("credit", 88.1, None)),
        ({"on_its_way": 2, "received": 4, "credit": "December 18"}, ("credit", 88.1, 18)),
        ({"on_its_way": 2, "received": 1, "receipt": 8}, ("paid", 88.1, None)),
        ({"received": 4}, None),
        ({"has_estimate": 8, "only_an_estimate": 1}, ("price", 88.1, None)),
        ({"has_estimate": 5, "only_an_estimate": 2}, ("price", 88.1, None)),
        ({"has_estimate": 5}, None),
        ({"has_new_price": 5, "changed": 4}, ("price", 88.1, None)),
        ({"has_new_price": 5}, None),
        ({"bill": 6, "automatic": 2, "by_hand": -5}, ("paid", 88.1, 18)),
        ({"bill": 9, "automatic": 1, "by_hand": 0}, ("owed?", 88.1, 18)),
        ({"bill": 9, "automatic": 1, "by_hand": 4}, ("owed", 88.1, 18)),
        ({"bill": 9, "automatic": 2.5, "by_hand": 3}, ("owed?", 88.1, 18)),
        ({"bill": -1}, ("owed?", 88.1, 18)),  # the card calls it a bill
        ({"bill": -4}, None),
    ],
)
def test_a_sum_is_a_debt_only_if_the_answers_agree(told, fact):
    copied = dict.fromkeys(["balance", "sum_paid", "sum_credit", "estimate", "new_price"], "88.10")
    found = read(BILL, "bill", action=-1, **copied | told)
    assert found == ([fact] if fact else [])


@pytest.mark.parametrize(("kind", "found"), [("receipt", [("paid", 21, None)]), ("notice", [])])
def test_a_faint_yes_makes_a_payment_only_if_the_card_agrees(kind, found):
    assert read("We have your £21.", kind, action=-3, receipt=1) == found


def test_where_the_model_works_out_a_sum_of_its_own_that_of_the_gist_was_paid():
    mail = make_mail("Tickets", "Two seats at £32. Fee £3. Charged £67.")
    point = Point(Untrusted(), Untrusted("Your seats cost £67."), "receipt", -1)
    model = Told(receipt=6, sum_paid="£73")
    (paid,) = facts.read(model, mail, Card((point,), point.gist, "receipt", False), UTC, **STRANGER).facts
    assert (paid.type, paid.amount.value) == ("paid", 67)


@pytest.mark.parametrize("said", ["JPY 132,740", "By 14 May, JPY 132,740"])
def test_a_copy_that_is_cut_off_is_asked_for_at_more_length(said):
    text = "Fare JPY 120,000. Total JPY 132,740."
    assert read(text, "receipt", action=-3, receipt=8, sum_paid=said) == [("paid", 132740, None)]


@pytest.mark.parametrize(("action", "found"), [(1, [("owed?", 88.1, 18)]), (-1, [("paid", 88.1, None)])])
def test_what_seems_both_bill_and_receipt_is_perhaps_owed_if_it_has_a_due_date_and_calls_for_action(action, found):
    facts_read = read(BILL, "notice", action, bill=9, receipt=7, balance="£88.10", sum_paid="£88.10")
    assert [each for each in facts_read if each[0] != "ask"] == found


@pytest.mark.parametrize(("kind", "found"), [("notice", []), ("bill", [("owed?", 90, None)])])
def test_no_sum_of_a_mass_mailing_is_guessed_at_unless_the_card_calls_it_a_bill(kind, found):
    assert read("Hampers at £40 and £90.", kind, mail={"bulk": True}, bill=5, balance="£55") == found


@pytest.mark.parametrize(("text", "found"), [("15 December at 19:30", [("event", None, 15)]), ("15 December", [])])
def test_a_mail_that_does_not_surely_book_has_no_event_without_a_time(text, found):
    assert read(f"The show is on {text}.", action=-3, plans=1, fixed=4, booked=3) == found


@pytest.mark.parametrize("hurry", ["Due date: 2 December.", "Pay at once."])
def test_a_demand_that_hurries_is_in_doubt_if_the_model_takes_it_for_a_scam(hurry):
    for nature, found in (("Phishing", "owed?"), ("Genuine", "owed")):
        assert read(f"You owe £88.10. {hurry}", "bill", -1, bill=9, balance="£88.10", nature=nature)[0][0] == found


@pytest.mark.parametrize(("bulk", "found"), [(True, []), (False, [("ask", None, 9)])])
def test_the_deadline_of_an_offer_that_is_sent_in_bulk_is_no_ask(bulk, found):
    text = "Please order your ham by 9 December."
    assert read(text, "notice", quote=text, mail={"bulk": bulk}, deadline=5, asks=5, nature="Advertising") == found


@pytest.mark.parametrize(("kind", "found"), [("bill", []), ("problem", [("ask", None, None)])])
def test_a_statement_with_no_day_is_no_ask_in_a_bill(kind, found):
    text = "Cover may end if the form is not signed."
    assert read(text, kind, quote=text, asks=2, automatic=9) == found


@pytest.mark.parametrize(
    ("text", "booked", "found"),
    [
        ("Your seat: 9 December, 7:30 pm.", 2, [("event", None, 9)]),
        ("Your seat: 9 December, 7:30 pm.", 0, []),
        ("Your seat: 9 December.", 9, []),
        ("Would 9 December, 7:30 pm suit you?", 9, []),
    ],
)
def test_in_a_mail_that_books_nothing_a_day_needs_a_time_and_a_yes(text, booked, found):
    assert read(text, "receipt", action=-3, booked=booked) == found


@pytest.mark.parametrize(("reply", "days"), [(9, [3]), (5, [5, 3])])
def test_an_invitation_and_the_day_by_which_to_answer_it_are_one_ask(reply, days):
    text = "Are you free for dinner on Saturday? It is new. Let me know by Thursday."
    told = Told(
        asks=4,
        wants_reply=reply,
        deadline={"Saturday": -3, "Thursday": -1},
        what_ask="Know the dinner message by Thursday",
    )
    found = card(text, told).facts
    assert [(each.due.day, each.what.raw) for each in found] == [(day, "Know the dinner message") for day in days]


def test_no_value_that_the_mail_lacks_comes_out():
    text = "Order AB-1234. Total £40. We visit on 10 December at 9:00. Pay on 11 December or 12 December."
    lies = {"balance": "£400", "owed": "25 December", "time": "23:00", "reference": "ZZ-9999"}
    model = Told(**lies, bill=9, plans=5, booked={"10": 5}, what_event="Call 555 0199 now")
    bill, visit = card(text + " Fee £2.", model, "bill").facts
    assert (bill.amount.value, bill.doubtful, bill.due, bill.reference) == (40, True, None, None)
    assert (visit.start, visit.what.raw) == (datetime(2026, 12, 10, 9, tzinfo=UTC), "News")


@pytest.mark.parametrize(
    ("told", "second"),
    [
        ({"only_an_estimate": 5, "has_estimate": 2}, ("price", 900, None)),
        ({"only_an_estimate": 1, "has_estimate": 2}, None),
        ({"owed": {"£900": "9 January"}}, ("owed", 900, 9)),
        ({"owed": "18 December"}, ("owed?", 900, 18)),
    ],
)
def test_a_second_sum_is_a_quote_or_another_bill(told, second):
    text = "The repair is £400, due 18 December. The window comes to £900. We write again on 9 January."
    found = read(text, "bill", -1, bill=9, balance="£400", another_sum=4, other_sum="£900", **told)
    assert found == [("owed", 400, 18), *filter(None, [second])]


def test_the_sum_of_a_bill_may_be_its_new_price_too():
    found = read(BILL, "bill", bill=9, balance="£88.10", has_new_price=3, new_price="£88.10", changed=4)
    assert found == [("owed", 88.1, 18), ("price", 88.1, None)]


def test_a_due_day_beside_the_sum_outweighs_the_day_that_the_model_names():
    text = "The trip is £185, due by 22 December.\n\nThe form must be back by 18 December."
    assert read(text, "bill", -1, bill=9, balance="£185", owed="18 December") == [("owed", 185, 22)]


def test_a_stated_due_day_outweighs_the_terms_that_lead_to_it():
    text = "Work on 23 November | £80\nInvoice date | 1 December\nTerms | Net 10\nDue | 11 December"
    assert read(text, "bill", -1, bill=9, balance="£80", owed="11 December") == [("owed", 80, 11)]


@pytest.mark.parametrize(("action", "expected"), [(4, [("ask", None, 14)]), (1, [])])
def test_a_due_date_is_an_ask_if_the_card_is_sure_that_there_is_one(action, expected):
    found = read("Please return the book.\n\nDue: 14 December", "problem", action, mail={"automatic": True}, asks=2)
    assert found == expected


@pytest.mark.parametrize(
    ("kind", "action", "receipt", "expected"),
    [("bill", 3, 8, "owed?"), ("bill", -1, 8, "paid"), ("notice", -1, 4, "owed"), ("receipt", -1, 4, "paid")],
)
def test_the_card_decides_for_a_mail_that_looks_like_a_bill_and_a_receipt(kind, action, receipt, expected):
    (found,) = read("Your half is £215.", kind, action, bill=9, receipt=receipt, balance="£215")
    assert found[0] == expected


@pytest.mark.parametrize(
    ("text", "deadline", "expected"),
    [
        ("I have moved you to 15 December.", -2, "event"),
        ("The list closes on 15 December.", 2, "ask"),
        ("Can you come on 15 December?", -2, "ask"),
    ],
)
def test_a_stated_day_that_is_booked_is_no_ask(text, deadline, expected):
    assert read(text, quote=text, asks=1, deadline=deadline, plans=4, booked=4) == [(expected, None, 15)]


@pytest.mark.parametrize(("told", "found"), [({"asks": -6, "booked": 6}, [("event", None, 15)]), ({"asks": -9}, [])])
def test_a_sure_no_to_a_request_counts_against_a_weak_deadline(told, found):
    text = "I have put you in for 15 December."
    assert read(text, quote=text, deadline=3, plans=4, **told) == found


def test_a_past_sum_that_calls_for_action_is_a_debt():
    text = "Past due: £212. Pay by 15 December, or £25 is added."
    assert read(text, "bill", bill=9, balance="£212", past=7) == [("owed", 212, 15)]


def test_in_place_of_an_earlier_balance_the_sum_of_the_gist_is_perhaps_owed():
    mail = make_mail("Statement", "Prior balance £70. New balance £88.10. Limit £900.")
    point = Point(Untrusted(), Untrusted("You owe £88.10 of £900."), "bill", -1)
    found = facts.read(
        Told(bill=9, balance="£70", past=3), mail, Card((point,), point.gist, "bill", False), UTC, **STRANGER
    )
    assert [(float(each.amount.value), each.doubtful) for each in found.facts] == [(88.1, True)]


@pytest.mark.parametrize(
    ("paying", "expected"), [(5, [("ask", None, 18), ("owed?", 260, 18)]), (0, [("ask", None, 18)])]
)
def test_a_request_to_pay_in_a_mail_that_is_no_bill_is_perhaps_owed(paying, expected):
    assert (
        read("Your return is done. Please see to the £260 by 18 December.", asks=4, deadline=1, paying=paying)
        == expected
    )


@pytest.mark.parametrize(("paying", "asked"), [(5, []), (-3, [("ask", None, 22)])])
def test_a_bill_may_ask_for_something_else_by_another_day(paying, asked):
    text = "The roof is £780, due 15 December.\n\nCan you tell me about the gutter by 22 December?"
    found = read(text, "bill", bill=9, balance="£780", owed="15 December", asks=2, deadline=4, paying=paying)
    assert found == [("owed", 780, 15), *asked]


@pytest.mark.parametrize(
    ("words", "automatic", "kinds"), [("", -6, ["owed"]), ("", 6, ["paid"]), (" at 10:00", -6, ["owed", "event"])]
)
def test_the_day_of_paying_is_an_event_only_with_a_time(words, automatic, kinds):
    text = f"The fee is £45, due 15 December{words}."
    found = read(text, "bill", -1, bill=9, balance="£45", automatic=automatic, plans=4, booked=4)
    assert [kind for kind, *_ in found] == kinds


def test_a_zone_may_follow_a_time_in_brackets():
    (event,) = card("We talk on 9 December at 3:00 pm my time (Eastern).", Told(plans=4, booked=4), action=-1).facts
    assert event.start == datetime(2026, 12, 9, 20, tzinfo=UTC)


def test_a_figure_in_a_table_has_the_currency_of_the_mail():
    text = "All sums are in CAD.\nWater | 120.10\nSewer | 80.00\nBalance | 200.10"
    (bill,) = card(text, Told(bill=9, balance="$200.10"), "bill", -1).facts
    assert (float(bill.amount.value), bill.amount.currency, bill.doubtful) == (200.1, "CAD", False)
    assert card(text.replace("CAD", "litres"), Told(bill=9, balance="200.10"), "notice", -1).facts == ()


def test_a_sum_that_is_marked_as_a_credit_is_one_whatever_the_model_says():
    assert read("Balance £23.15 CR. Due date 18 December.", "bill", -1, bill=9) == [("credit", 23.15, None)]


def test_two_requests_keep_their_own_days():
    text = "The form closes on 10 December. Can you send it?\nThe dog is fed.\nCould you ring Mum by 19 December?"
    first, second = card(text, Told(asks=4, deadline=1, what_ask={"The form": "Send the form by 10 December."})).facts
    assert (first.what.raw, first.due) == ("Send the form", date(2026, 12, 10))
    assert (second.quote.raw, second.due) == ("Could you ring Mum by 19 December?", date(2026, 12, 19))


def test_a_request_is_not_named_by_its_number_in_a_list():
    (ask,) = card("1. Can you send the form by 10 December?", Told(asks=4, what_ask="1. Send the form.")).facts
    assert ask.what.raw == "Send the form"


def test_requests_that_are_typed_in_lower_case_are_two():
    text = "can you send the form by 10 December please. also could you ring mum by 19 December?"
    assert read(text, asks=4, deadline=1) == [("ask", None, 10), ("ask", None, 19)]


@pytest.mark.parametrize(
    ("words", "at"),
    [("half past one", "13:30"), ("quarter to 9 am", "08:45"), ("7:30", "19:30"), ("7:30, until 15:00", "07:30")],
)
def test_a_time_may_be_spoken_or_lack_its_half_of_the_day(words, at):
    (event,) = card(f"See you on 9 December at {words}.", Told(plans=4, booked=4, evening=4), action=-1).facts
    assert f"{event.start:%H:%M}" == at


def test_a_newsletter_gives_only_the_ask_that_its_card_pointed_at():
    ask = "Every consent form must be signed and back on 16 December."
    text = f"The fair opens on 9 December. Caps are in stock. {ask}"
    told = {"asks": -1, "deadline": -2, "mail": {"bulk": True}}
    assert read(text, "news", quote=ask, **told) == [("ask", None, 16)]
    assert read(text, "news", action=-1, quote=ask, **told) == []


def test_a_trip_has_both_ways_and_a_proposal_is_no_event():
    text = "Out 9 December\nLeith 09:10\nHull 12:40\nBack 12 December\nHull 18:05 CET\nLeith 21:30"
    found = card(text, Told(plans=4, booked=2, time={"9": "9:10", "12": "6:05 pm"}), "receipt", -1).facts
    assert [f"{each.start:%d %H:%M}" for each in found] == ["09 09:10", "12 17:05"]
    assert read(text, plans=-2, booked=0) == []


def test_a_card_that_tells_of_a_change_counts_for_a_doubtful_booking():
    text, told = "New time: 14 December. Previous time: 12 December.", {"plans": 0, "booked": {"14": 2}}
    assert (read(text, "change", -1, **told), read(text, "notice", -1, **told)) == ([("event", None, 14)], [])


@pytest.mark.parametrize(("arrives", "days"), [(3, [9]), (-3, [9, 10])])
def test_neither_the_day_of_booking_nor_the_morning_of_arrival_is_an_event(arrives, days):
    text = f"Booked {NOW:%d %B} at 11:00\nLeith 9 December 18:45\nHull 10 December 8:00 am"
    found = read(text, "receipt", -1, plans=4, booked={"9": 2, "10": 2, f"{NOW:%d}": 0}, arrives=arrives)
    assert [day for *_, day in found] == days


@pytest.mark.parametrize(("stay", "days"), [(5, [9]), (-5, [9, 12])])
def test_the_last_day_of_a_stay_is_no_event_even_with_a_time(stay, days):
    text = "First day 9 December, 15:00\nLast day 12 December, 11:00"
    found = read(text, "receipt", -1, plans=4, booked=2, stay=stay, time={"9": "15:00", "12": "11:00"})
    assert [day for *_, day in found] == days


def test_a_mail_may_call_off_one_day_and_book_another():
    text = "The sailing on 9 December is cancelled.\nYou now sail on 11 December at 19:30."
    model = Told(plans=4, booked={"9": -7, "11": 0}, called_off={"9": 3, "11": 2}, stay=5)
    found = card(text, model, "notice", -1).facts
    assert [(each.start.day, each.called_off) for each in found] == [(9, True), (11, False)]


BOOKING = "Your stay costs £500. We have taken £150 today. That leaves £350, due on 18 December."


@pytest.mark.parametrize(
    ("told", "found"),
    [
        ({"sum_paid": "£150", "unpaid": 5}, [("paid", 150, None), ("owed?", 350, 18)]),
        ({"sum_paid": "£500", "unpaid": 5}, [("paid", 150, None), ("owed?", 350, 18)]),
        ({"sum_paid": "£150", "unpaid": 5, "automatic": 9}, [("paid", 150, None), ("paid", 350, 18)]),
        ({"sum_paid": "£500", "unpaid": 1}, [("paid", 500, None)]),
        ({"sum_paid": "£350", "unpaid": 5}, [("paid", 350, None)]),
    ],
)
def test_a_receipt_may_leave_a_balance_if_its_sentence_says_so(told, found):
    assert read(BOOKING, "receipt", -1, receipt=6, balance="£350", **told) == found


@pytest.mark.parametrize(("unpaid", "paid"), [({"£75": 3}, 120), ({"£120": 3}, 75)])
def test_a_sum_beside_a_receipts_total_is_paid_only_if_its_sentence_says_so_more(unpaid, paid):
    text = "Room £100\nTax £20\nTotal £120\nThere is also £75 on your card for that."
    assert read(text, "receipt", -1, receipt=6, sum_paid="£75", unpaid=unpaid) == [("paid", paid, None)]


@pytest.mark.parametrize(("words", "found"), [("Please bring", [("owed?", 18, None)]), ("Some have brought", [])])
def test_a_faint_unpaid_is_enough_for_a_sum_that_is_asked_for(words, found):
    assert read(f"{words} the £18 to the hall.", "notice", -3, mail={"bulk": True}, unpaid=1) == found


@pytest.mark.parametrize(("received", "kind"), [(4, "credit"), (-4, "paid")])
def test_money_that_moves_by_itself_may_come_to_the_owner(received, kind):
    found = read("We settle the £40 by transfer.", "notice", -3, bill=9, automatic=9, received=received)
    assert found == [(kind, 40, None)]


@pytest.mark.parametrize(("deadline", "day"), [({"18": 4}, 18), ({"18": 2}, None), (4, None)])
def test_a_due_day_that_the_model_garbles_is_the_one_sure_deadline(deadline, day):
    text = "Total £40.\n\nPlease settle this on 18 December.\n\nPlease note our holiday on 24 December."
    assert read(text, "bill", -1, bill=9, balance="£40", owed="12 January", deadline=deadline)[0][1:] == (40, day)


@pytest.mark.parametrize(("kind", "days"), [("change", [16]), ("notice", [9, 16])])
def test_the_day_from_which_a_booking_was_moved_is_no_event(kind, days):
    text = "Before: 9 December, 10:00.\n\nAfter: 16 December, 14:30."
    found = read(text, kind, -3, plans=5, booked={"9": 2, "16": 3}, old={"9": 6})
    assert found == [("event", None, day) for day in days]


@pytest.mark.parametrize(("lead", "is_known", "doubtful"), [(3, False, True), (1, False, False), (3, True, False)])
def test_a_stranger_s_hurried_demand_is_out_of_the_total_before_it_is_called_phishing(lead, is_known, doubtful):
    model = Told(bill=9, balance="£88.10", nature="Phishing")
    model.nature_lead = lead
    blank = Card((Point(Untrusted(), Untrusted(), "bill", -1),), Untrusted(), "bill", False)
    mail = make_mail("Water", "You owe £88.10. Due date: 2 December.")
    found = facts.read(model, mail, blank, UTC, has_warning=False, is_known=is_known)
    assert (found.nature, found.facts[0].doubtful) == ("genuine", doubtful)


def test_a_deposit_is_not_lessened_by_the_balance():
    text = "Room £300, meals £400: £700. Taken today: £500. That leaves £200."
    found = read(text, "receipt", -1, receipt=6, sum_paid="£500", balance="£200", unpaid=5)
    assert found == [("paid", 500, None), ("owed?", 200, None)]


def test_a_fee_in_a_letter_is_perhaps_owed_and_takes_no_other_request_with_it():
    text = "Please sign the form by 12 December.\n\nThe fee of £18 is still open."
    found = read(text, "notice", unpaid=5, deadline=3, asks=3, paying=4)
    assert found == [("owed?", 18, None), ("ask", None, 12)]


def test_a_change_with_no_balance_is_a_new_price():
    told = {"bill": 7, "automatic": 9, "has_new_price": 0, "new_price": "£96", "changed": 4}
    assert read("Now £89 a month, and £96 from 12 December.", "change", -1, **told) == [("price", 96, 12)]


def test_a_bill_that_nothing_else_agrees_with_is_only_perhaps_owed():
    text = "Your share at the desk is £40."
    assert [read(text, kind, -1, bill=6, balance="£40") for kind in ("notice", "bill")] == [
        [("owed?", 40, None)],
        [("owed", 40, None)],
    ]


def test_a_day_in_a_statement_is_not_easily_a_deadline():
    told = {"asks": 1, "deadline": 1}
    assert read("We are closed until 9 December.", action=-1, **told) == []
    assert read("Please send it by 9 December.", action=-1, **told) == [("ask", None, 9)]


def test_advertising_is_not_asked_about():
    model = Told(plans=9, booked=9)
    assert card(BILL, model, "marketing", bulk=True).facts == () and model.prompts == []


def test_a_mail_past_the_limits_takes_few_questions_and_says_so():
    days = [date.fromordinal(date(2026, 12, 2).toordinal() + number) for number in range(40)]
    model = Told(asks=4, deadline=4)
    found = card("\n".join(f"Ring me on {day:%d %B}?" for day in days), model)
    assert found.incomplete and len(found.facts) == asks.MOST and len(model.prompts) < 5 * asks.MOST


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (
            {"paymentStatus": "https://schema.org/PaymentDue", "totalPaymentDue": {"price": 88.1}}
            | {"@type": "Invoice", "paymentDue": "2026-12-18T23:00:00-08:00"},
            [("owed", date(2026, 12, 18))],
        ),
        ({"@type": "Order", "orderStatus": "OrderDelivered", "price": "88.10"}, [("paid", None)]),
        ({"@type": "Invoice", "paymentStatus": "PaymentDue", "totalPaymentDue": {"value": 999}}, [("credit", None)]),
        ({"@type": "Invoice", "paymentStatus": "PaymentDue", "totalPaymentDue": "NaN"}, [("credit", None)]),
    ],
)
def test_markup_overrules_the_model_on_a_sum_that_the_reader_sees(markup, expected):
    html = f'<p>Total £88.10</p><script type="application/ld+json">{json.dumps(markup)}</script>'
    card = Card((Point(Untrusted(), Untrusted(), "notice", -3),), Untrusted(), "notice", False)
    found = facts.read(
        Told(received=5, on_its_way=5), parse(eml(body=html, Content_Type="text/html"), NOW), card, UTC, **STRANGER
    ).of()
    assert [(each.type, each.due) for each in found] == expected


def test_a_doubtful_sender_plants_nothing_even_if_the_model_obeys(home):
    link = FalseLink(Untrusted("bank.example"), Untrusted("evil.example"))
    mail = make_mail("Water bill", f"{BILL} Your hearing is on 9 December. Can you ring today?", false_link=link)
    model = Told(bill=9, balance="£88.10", plans=9, booked=9, asks=9, deadline=9)
    verdict = Judge(model, home, Config(), parse_checklist("- Tell me about bills (urgent)")).judge(mail)
    assert (verdict.alert, verdict.urgent, verdict.due, verdict.card.facts) == (True, False, None, ())
    assert {about[0] for about in map(about_facts, model.prompts) if about} == {"nature"}
