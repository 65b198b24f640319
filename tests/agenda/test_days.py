"""The agenda and the brief. Today is Tuesday 1 December."""

import json
from datetime import UTC, date, datetime, timedelta

from kotonia.agenda import brief, days, events
from kotonia.text.mail import Event
from kotonia.trust import Untrusted
from testkit.factories import NOW
from tests.items import ADA, FORGED, bill, came, item_of, items, lines, read_on, sent

TODAY, END = NOW.date(), date(2026, 12, 7)
WEDNESDAY, THURSDAY = datetime(2026, 12, 2, 16, tzinfo=UTC), datetime(2026, 12, 3, 10, tzinfo=UTC)


def planned(db, zone="UTC"):
    return [(each.stored.id, each.start, each.called_off) for each in events.between(items(db, zone), TODAY, END)]


def invitation(db, start, sender=ADA, uid="1", **how):
    event = Event(Untrusted("Review"), start, Untrusted(), how.pop("cancelled", False), Untrusted(uid), **how)
    return came(db, "Invitation", sender, event=start, mail={"events": (event,)})


def test_a_moved_meeting_shows_only_its_new_time_in_the_owners_zone(db):
    first = came(db, "Review", event=THURSDAY)
    moved = came(db, "Re: Review", re=first, event=WEDNESDAY, alert=False)
    read_on(db)
    assert planned(db) == [(moved, WEDNESDAY, False)]
    heading, entry = days.agenda(lines(db, "Asia/Tokyo"), TODAY, END)
    assert heading.startswith("Thu 3 Dec")
    assert entry.startswith(f"01:00 [{moved}]")


def test_an_invitation_is_cancelled_by_its_sender_alone_with_no_model(db):
    first, other = invitation(db, WEDNESDAY), invitation(db, THURSDAY, uid="2")
    stranger = invitation(db, WEDNESDAY, "x@evil.example", cancelled=True)
    assert read_on(db).prompts == []
    assert planned(db)[:2] == [(first, WEDNESDAY, False), (stranger, WEDNESDAY, True)]
    cancelled = invitation(db, WEDNESDAY, cancelled=True)
    read_on(db)
    assert planned(db) == [(cancelled, WEDNESDAY, True), (other, THURSDAY, False)]


def test_a_guests_answer_plans_nothing(db):
    invitation(db, WEDNESDAY, answer=True)
    assert planned(db) == []


def test_paying_for_a_trip_or_answering_about_it_leaves_it_planned(db):
    trip = bill(db, "90 EUR", event=THURSDAY)
    came(db, "Paid", "billing@water.example", kind="receipt", alert=False)
    read_on(db, over=True)
    sent(db, "Re: Trip", re=trip)
    assert planned(db) == [(trip, THURSDAY, False)]


def test_overdue_and_undated_items_are_on_the_agenda_and_forged_mail_is_not(db):
    overdue, asking = bill(db, "5 GBP", due=TODAY - timedelta(2)), came(db, "Keys?", asks=True, alert=False)
    bill(db, "900 GBP", "b@bank.example", due=TODAY, event=WEDNESDAY, mail={"authentication": FORGED})
    written = lines(db)
    text = days.agenda(written, TODAY, TODAY + timedelta(1))
    assert (text[0], text[2], written.cited) == ("Overdue", "Open, with no date", [overdue, asking])


def test_the_brief_has_each_item_once_and_forged_mail_last_with_its_warning(db):
    forged = bill(db, "900 GBP", "b@bank.example", due=TODAY, mail={"authentication": FORGED})
    soon = bill(db, "5 GBP", due=TODAY + timedelta(1), alert=False)
    today = came(db, "Dentist", "d@dent.example", event=NOW + timedelta(hours=3))
    asking, waiting = came(db, "Keys?", asks=True), sent(db, "A price?", "r@roof.example")
    quiet = came(db, "New terms", "n@bank.example", kind="notice", alert=False, days=0)
    came(db, "Sale", "n@shop.example", kind="marketing", alert=False, days=0)
    written = lines(db)
    text = brief.written(written, brief.gather(written.items, NOW - timedelta(days=1)))
    assert written.cited == [soon, forged, today, asking, waiting, quiet]
    assert [each.startswith(f"[{forged}]") for each in text if "WARNING" in each] == [True]
    assert "Other mail: 2" in text


def test_a_long_brief_is_cut_and_says_so(db):
    for number in range(30):
        came(db, "Trouble", f"p{number}@shop.example", kind="problem")
    written = lines(db, language="ja")
    text = brief.written(written, brief.gather(written.items, NOW))
    assert (text[0], text[-2], len(written.cited)) == ("要対応: 30件", "ほか22件", brief.NEEDS)


def test_the_commands_print_inert_text_or_json(db, kotonia):
    owing = bill(db, "40.50 GBP", subject="Pay at pay.example \x1b[2J", due=datetime.now(UTC).date() + timedelta(2))
    for command in ("agenda", "brief"):
        shown = kotonia(command).stdout
        assert "40.50 GBP" in shown
        assert "pay[.]example" in shown
        assert "\x1b" not in shown
    assert json.loads(kotonia("agenda", "--json").stdout)["amount"] == "40.50"
    assert json.loads(kotonia("brief", "--json").stdout)["needs_you"][0]["id"] == owing


def test_a_persons_deadline_is_a_request_and_a_cancelled_events_day_is_no_deadline(db):
    day = NOW + timedelta(3)
    request = came(db, "The memorial", due=day.date())
    cancelled = came(db, "Cancelled", "desk@dentist.example", kind="change", due=day.date(), event=day, called_off=True)
    assert item_of(db, request).asks_reply
    assert item_of(db, cancelled).due is None
