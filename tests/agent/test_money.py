"""Lists and sums of the facts about money."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from kotonia.trust import Untrusted
from testkit.factories import NOW
from tests.agents import Owner, model
from tests.items import FORGED, WATER, bill, came, fact, read_on, sent


def paid(db, amount, subject, sender="till@shop.example", **more):
    return came(db, subject, sender, kind="receipt", alert=False, amount=amount, **more)


def by_words(label, mail):
    """A model for which a mail is for whatever it names."""
    wanted = label.partition('"')[2].partition('"')[0] or label.split()[4].rstrip("?")
    return wanted.replace("a subscription or membership", "plan") in mail


def asks(db, home, request, plan="read()"):
    return Owner(db, home, model(plan=plan, sorts=by_words)).say(request)


def test_named_things_are_added_by_currency_and_no_mail_counts_twice(db, home):
    ferry, _ = paid(db, "40.50 GBP", "Your ferry"), paid(db, "9000 JPY", "Your ryokan")
    paid(db, "900 GBP", "Your ferry", mail={"authentication": FORGED})
    answer = asks(db, home, "ferry, ferry, ryokan, piano", 'add_up(things=["ferry", "ferry", "ryokan", "piano"])')
    assert answer.startswith(f"ferry: [{ferry}]")
    assert answer.endswith(
        "Total: 40.50 GBP + 9,000 JPY\nNot in the total\nferry: no price found\npiano: no price found"
    )


def test_things_in_one_bill_have_their_own_lines(db, home):
    text = "Visit £48.00\nTablets £23.70\nBandage £17.40\nTotal £89.10"
    bill(db, "89.10 GBP", "a@vet.example", "Your vet bill", mail={"text": text})
    paid(db, "10 GBP", "Your taxi")
    assert asks(db, home, "tablets + bandage", 'add_up(things=["tablets", "bandage"])').endswith("Total: 41.10 GBP")
    assert asks(db, home, "tablets + taxi", 'add_up(things=["tablets fee", "taxi"])').endswith("Total: 33.70 GBP")
    assert asks(db, home, "vet + taxi", 'add_up(things=["vet", "taxi"])').endswith("Total: 99.10 GBP")


def test_of_one_senders_bills_the_last_counts_unless_the_words_name_another(db, home):
    bill(db, "40 GBP", subject="October water", days=40, mail={"text": "Water for October, and a new meter"})
    bill(db, "50 GBP", subject="Your bill", days=5, mail={"text": "Water for November"})
    paid(db, "1 GBP", "Your taxi")
    for thing, whole in (("water", 51), ("October water", 41), ("meter", 41)):
        assert asks(db, home, f"{thing} + taxi", f'add_up(things=["{thing}", "taxi"])').endswith(f"{whole}.00 GBP")


def test_what_was_spent_goes_by_the_day_on_which_the_money_moved(db, home):
    paid(db, "10 GBP", "Your taxi", days=20)
    paid(db, "20 GBP", "Your lamp", days=10)
    paid(db, "40 GBP", "Your taxi", days=40)
    came(db, "Gas", "a@gas.example", days=5, facts=[fact("paid", "Gas", "80 GBP", due=date(2026, 12, 9))])
    bill(db, "160 GBP", days=10)
    assert asks(db, home, "spending in November", "spent()").endswith("Total: 30.00 GBP")
    assert asks(db, home, "spending this month", "spent()").endswith("Total: 80.00 GBP")
    assert asks(db, home, "taxi costs", 'spent(on="taxi")').endswith("Total: 50.00 GBP")
    assert asks(db, home, "piano costs", 'spent(on="piano")').startswith("I found nothing")


def test_a_second_mail_about_one_payment_is_listed_apart(db, home):
    _, shipped = paid(db, "20 GBP", "Your order", days=4), paid(db, "20 GBP", "It has shipped", days=2)
    assert f"Total: 20.00 GBP\nNot in the total, as each seems a second mail about one of those\n[{shipped}]" in asks(
        db, home, "/spent"
    )


def test_subscriptions_count_once_each_by_the_month_until_they_stop(db, home):
    for days, amount in ((35, "9 GBP"), (5, "10 GBP")):
        paid(db, amount, "Your month plan", "a@tunes.example", days=days)
    paid(db, "120 GBP", "Your year plan", "a@cloud.example", days=200)
    paid(db, "7 GBP", "Your month plan", "a@gone.example", days=90)
    paid(db, "500 GBP", "Your sofa")
    assert asks(db, home, "/subscriptions").endswith("Total: 20.00 GBP a month")
    came(db, "Your month plan", "a@box.example", facts=[fact("price", "Plan", "8 GBP")])
    assert "a month\nNot in the total, as I found no payment" in asks(db, home, "/subscriptions")
    assert asks(db, home, "/prices").startswith("Up by 1.00 GBP")


def test_subscriptions_are_added_again_at_their_new_prices(db, home):
    paid(db, "10 GBP", "Your month plan", "a@tunes.example", days=5)
    paid(db, "120 GBP", "Your year plan", "a@cloud.example", days=9)
    came(db, "Dearer", "a@tunes.example", facts=[fact("price", "Plan", "12 GBP")])
    assert asks(db, home, "/subscriptions").endswith("At the new prices. Total: 22.00 GBP a month")


def test_a_household_bill_is_listed_apart_from_the_subscriptions(db, home):
    paid(db, "10 GBP", "Your month plan", "a@tunes.example")
    fibre = paid(db, "40 GBP", "Your month plan for gas, power, water, phone or internet", "a@fibre.example")
    apart = f"Total: 10.00 GBP a month\nNot in the total, as each seems a household bill\n[{fibre}]"
    assert apart in asks(db, home, "/subscriptions")
    bill(db, "60 GBP", "a@gas.example", "Your month plan for gas, power, water, phone or internet")
    assert "60.00" not in asks(db, home, "/subscriptions")


def test_a_guess_among_a_sentences_sums_is_in_no_total(db, home):
    paid(db, "10 GBP", "Your taxi"), paid(db, "20 GBP", "Your ferry")
    quote = Untrusted("Camp is £310, less your credit of £84.")
    came(db, "Your camp", facts=[replace(fact("owed", "Camp", "310 GBP"), doubtful=True, quote=quote)])
    answer = asks(db, home, "taxi + ferry + camp", 'add_up(things=["taxi", "ferry", "camp"])')
    assert "Total: 30.00 GBP\nNot in the total\ncamp:" in answer and answer.endswith(quote.raw)


@pytest.mark.parametrize(("kind", "whole"), [("personal", 310), ("bill", 210)])
def test_a_thing_with_a_deposit_costs_its_whole_price_but_a_bill_does_not_grow(db, home, kind, whole):
    paid(db, "10 GBP", "Your taxi")
    text = "Total £300.00\nDeposit £100.00\nAt check-out £200.00"
    came(db, "Your hotel", kind=kind, facts=[fact("owed", "Hotel", "200 GBP", doubtful=True)], mail={"text": text})
    assert asks(db, home, "taxi + hotel", 'add_up(things=["taxi", "hotel"])').endswith(f"Total: {whole}.00 GBP")


def test_no_bills_are_compared_if_the_plan_names_nothing(db, home):
    bill(db, "40 GBP", subject="Water", days=31), bill(db, "67 GBP", subject="Water")
    assert "Up by" not in asks(db, home, "is water dearer than the other firm", "compare()")


def test_a_named_thing_is_never_dropped_from_a_sum_in_silence(db, home):
    paid(db, "10 GBP", "Your taxi"), paid(db, "20 GBP", "Your ferry"), paid(db, "5 GBP", "Your map app")
    words = "taxi + ferry + map app"
    assert asks(db, home, words, 'add_up(things=["taxi", "ferry", "map_app"])').endswith("Total: 35.00 GBP")
    assert "Total" not in asks(db, home, words, 'add_up(things=["taxi", "ferry", "atlas"])')


def test_a_thing_costs_what_was_paid_until_its_new_price_starts(db, home):
    paid(db, "10 GBP", "Your taxi")
    dearer = replace(fact("price", "Gym", "35 GBP"), start=NOW + timedelta(30))
    came(db, "Your gym", "a@gym.example", facts=[dearer, fact("paid", "Gym", "30 GBP")])
    assert asks(db, home, "taxi + gym", 'add_up(things=["taxi", "gym"])').endswith("Total: 40.00 GBP")


def test_the_bills_start_with_a_payee_that_the_words_name(db, home):
    unpaid, debit = bill(db, "40 GBP"), [fact("paid", "Fibre", "30 GBP", due=date(2026, 12, 9))]
    fibre = came(db, "Invoice", "a@polar.example", facts=debit, mail={"sender_name": "Polar Invoices"})
    first, second, third, _ = asks(db, home, "must I pay the polar invoice", "bills()").splitlines()
    assert first.startswith(f"Taken automatically: [{fibre}]")
    assert (second, third.split()[0]) == ("All your open bills:", f"[{unpaid}]")
    assert asks(db, home, "my open invoices", "bills()").startswith(f"[{unpaid}]")


def test_crowns_are_added_on_condition_and_may_stand_for_their_code(db, home):
    paid(db, "10 kr", "Your taxi"), paid(db, "20 NOK", "Your ferry", mail={"text": "It was NOK 20."})
    answer = asks(db, home, "taxi + ferry", 'add_up(things=["taxi", "ferry"])')
    assert answer.endswith("Total: 10.00 kr + 20.00 NOK (30.00 NOK together, if kr means that currency)")
    for said, is_shown in (("It was kr 20.", True), ("It was SEK 20.", False)):
        assert Owner(db, home, model(said)).say("what was the ferry").startswith(said) == is_shown


def test_nothing_is_worked_out_from_a_bill_that_a_later_mail_changes(db, home):
    unproven = {"authentication": "", "text": "Your bill is £85."}
    first = bill(db, "85 GBP", subject="Heating", days=9, mail=unproven)
    bill(db, "67 GBP", subject="Re: Heating", re=first, mail=unproven | {"text": "Sorry, it is £67."})
    read_on(db)
    answer = asks(db, home, "sent £30 for the heating", 'paid_part(about="heating")')
    assert "unconfirmed" in answer and "leaves" not in answer
    Owner(db, home, reader := model()).say("what do I owe for the heating")
    assert "a later email says" in reader.prompts[-1][1].content and "I owe 85" not in reader.prompts[-1][1].content


def test_a_higher_bill_is_explained_by_the_lines_that_changed(db, home):
    lines = "Standing charge £10.00\nWater, {} m3 £{}\n{}Total £{}"
    bill(db, "40 GBP", days=31, mail={"text": lines.format(15, "30.00", "", "40.00")})
    bill(db, "67 GBP", mail={"text": lines.format(16, "32.00", "New meter £25.00\n", "67.00\nHome visits from £49")})
    first, _, _, *reasons = asks(db, home, "why is water dearer", 'compare(about="water")').splitlines()
    assert first == "Up by 27.00 GBP"
    assert [each.strip(" |") for each in reasons] == [
        *("In one item: Up by 25.00 GBP", "New meter £25.00"),
        *("In one item: Up by 2.00 GBP", "Water, 15 m3 £30.00", "Water, 16 m3 £32.00"),
    ]


def test_a_new_price_is_explained_by_its_own_sentence(db, home):
    dearer = replace(fact("price", "Gym", "35 GBP"), quote=Untrusted("Our rent is up, so it is £35 from May."))
    came(db, "Your gym", "a@gym.example", facts=[dearer, fact("paid", "Gym", "30 GBP")])
    answer = asks(db, home, "is the gym dearer", 'compare(about="gym")')
    assert answer.startswith("Up by 5.00 GBP") and answer.endswith(f"> {dearer.quote.raw}")


def test_the_nearest_bills_are_not_compared_for_another_thing(db, home):
    bill(db, "40 GBP", subject="Cost of water", days=31), bill(db, "67 GBP", subject="Cost of water")
    assert "Up by" not in asks(db, home, "why is the cost of climbing up", 'compare(about="cost of climbing")')


def test_a_word_that_the_plan_lost_still_finds_the_bills(db, home):
    bill(db, "40 GBP", subject="Your leccy bill", days=31), bill(db, "67 GBP", subject="Your leccy bill", days=2)
    bill(db, "5 GBP", "a@gas.example", "Your bill")
    answer = asks(db, home, "why is the leccy bill up", 'compare(about="electricity bill")')
    assert answer.startswith("Up by 27.00 GBP")


def test_a_bill_that_the_owner_replied_to_is_still_in_the_total(db, home):
    bill(db, "40 GBP")
    sent(db, "Is the dyed paper in stock?", "desk@paper.example", re=bill(db, "900 GBP", "desk@paper.example"))
    assert asks(db, home, "/bills").endswith("(900.00 GBP, you replied)\nTotal: 940.00 GBP")


def test_the_bills_of_one_account_say_that_there_are_others(db, home):
    home.config.write_text("".join(f'[[accounts]]\nname = "{name}"\nmaildir = "{name}"\n' for name in ("job", "flat")))
    bill(db, "40 GBP", arrival={"account": "flat"})
    bill(db, "900 GBP", "desk@printer.example", arrival={"account": "job"})
    answer = asks(db, home, "unpaid ones for the flat", 'bills(account="flat")')
    assert answer.endswith("Total: 40.00 GBP\nThat is the account flat alone. Bills in your other accounts: 1.")


def test_which_of_two_things_is_dearer_is_said_within_one_currency(db, home):
    for amount, subject in (("40.50 GBP", "Your ferry"), ("90 GBP", "Your hotel"), ("9000 JPY", "Your ryokan")):
        paid(db, amount, subject)
    answer = asks(db, home, "ferry or hotel", 'compare(things=["ferry", "hotel"])')
    assert answer.endswith("hotel costs 49.50 GBP more than ferry.")
    assert "more than" not in asks(db, home, "ferry or ryokan", 'compare(things=["ferry", "ryokan"])')


def test_whether_a_bill_was_paid_shows_its_payment_and_what_is_still_open(db, home):
    receipt = paid(db, "40 GBP", "Water payment", WATER, days=30)
    unpaid, _ = bill(db, "50 GBP", subject="Water bill"), bill(db, "9 GBP", "a@gas.example", "Gas")
    first, second = asks(db, home, "did I pay for water", 'was_paid(about="water")').splitlines()
    assert first.startswith(f"Paid: [{receipt}]") and second.startswith(f"Still open: [{unpaid}]")
    assert "Paid:" not in asks(db, home, "did I pay the water rates", 'was_paid(about="water rates")')
    answer = Owner(db, home, reader := model("You paid 40 GBP.")).say(f"what does mail {receipt} say?")
    assert "another bill of theirs, for 50.00 GBP, is still unpaid" in reader.prompts[-1][1].content
    assert f"Still open: [{unpaid}]" in answer and "Gas" not in answer
