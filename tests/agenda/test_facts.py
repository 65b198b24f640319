"""A mail's several facts in the lists, the pushes and the reminders."""

from datetime import UTC, date, datetime, timedelta

from kotonia.agenda import days, events
from kotonia.agenda.bills import owed
from kotonia.agenda.brief import gather, written
from kotonia.home.config import Config
from kotonia.notify import reminders
from kotonia.notify.message import describe
from kotonia.store import alerts, mail, verdicts
from testkit.factories import NOW
from tests.items import WATER, bill, came, fact, items, lines, read_on

FORM, CAR = date(2026, 12, 4), date(2026, 12, 12)
ASKS = [fact("ask", "Send the form", due=FORM), fact("ask", "Test the car", due=CAR)]


def flight(name, day, hour):
    return fact("event", name, start=datetime(2026, 12, day, hour, tzinfo=UTC))


def planned(db):
    return [f"{each.start:%d %H}" for each in events.between(items(db), NOW.date(), date.max)]


def test_two_asks_are_two_lines_with_their_own_days(db):
    number = came(db, "Before I forget", asks=True, facts=ASKS)
    both = ["Send the form (due Fri 4 Dec)", "Test the car (due Sat 12 Dec)"]
    for text in (days.agenda(lines(db), NOW.date(), CAR), written(lines(db), gather(items(db), NOW))):
        assert [each.partition(": ")[2] for each in text if each.startswith("[")] == both
    alert = describe(mail.get(db, number), verdicts.get(db, number))
    assert "To do: Send the form, due Fri 04 Dec 2026\nTo do: Test the car, due Sat 12 Dec 2026" in alert


def test_each_ask_gets_one_reminder(db):
    came(db, "Before I forget", facts=ASKS)
    items(db)  # it opens now
    for hours in range(0, 20 * 24, 6):
        reminders.queue(db, Config(timezone="UTC"), NOW + timedelta(hours=hours))
    sent = [(each.created.day, each.title.raw.partition(": ")[2]) for each in alerts.not_for_mail(db, None)]
    assert sorted(sent) == [(3, "Send the form"), (11, "Test the car")]


def test_a_sum_in_doubt_is_listed_with_its_sentence_and_is_no_debt(db):
    bill(db, "40 GBP", due=CAR)
    unsure = [fact("owed", "Your share", "215 GBP", due=FORM, doubtful=True)]
    came(db, "The cabin", alert=False, facts=unsure)
    assert owed(lines(db))[1:] == [
        "Total: 40.00 GBP",
        "Perhaps owed, and not in the total",
        "[2] ada@friend.example: The cabin (215.00 GBP, due Fri 4 Dec)\n    > It says: Your share.",
    ]
    assert "cabin" not in "".join(days.agenda(lines(db), NOW.date(), CAR))


def test_only_what_is_owed_is_in_the_total(db):
    others = [fact(kind, kind, "500 GBP", due=FORM) for kind in ("price", "paid", "credit")]
    came(db, "Two jobs", facts=[fact("owed", "Sink", "40 GBP"), fact("owed", "Roof", "60 GBP"), *others, ASKS[1]])
    assert owed(lines(db))[2:] == ["Total: 100.00 GBP"]
    assert list(days.by_day(items(db), NOW.date(), CAR)) == [CAR]


def test_a_change_to_one_flight_moves_that_flight_alone(db):
    came(db, "Your trip", WATER, kind="receipt", facts=[flight("Out", 10, 8), flight("Back", 14, 16)])
    assert planned(db) == ["10 08", "14 16"]
    for leg, after in [(("Back", 14, 12), ["10 08", "14 12"]), (("Out", 11, 9), ["11 09", "14 12"])]:
        came(db, "A change", WATER, kind="change", facts=[flight(*leg)])
        read_on(db)
        assert planned(db) == after


def test_an_update_to_one_ask_leaves_the_other(db):
    first = came(db, "Before I forget", asks=True, facts=ASKS)
    came(db, "Re: Before I forget", re=first, facts=[fact("ask", "Test the car", due=CAR + timedelta(2))])
    read_on(db)
    assert [each.due for each in items(db).open] == [FORM, CAR + timedelta(2)]
