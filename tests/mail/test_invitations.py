from datetime import UTC, date, datetime

import pytest

from kotonia.mail.mime import parse
from kotonia.store import codec
from kotonia.text.mail import Event, Mail
from kotonia.trust import Untrusted
from testkit.factories import NOW, eml


def events(lines, method="REQUEST"):
    calendar = f"BEGIN:VCALENDAR\nMETHOD:{method}\nBEGIN:VEVENT\n{lines}\nEND:VEVENT\nEND:VCALENDAR"
    mail = parse(eml(body=calendar, Content_Type="text/calendar"), NOW)
    assert codec.load(Mail, codec.dump(mail)) == mail and not mail.problems
    return mail.events


@pytest.mark.parametrize(
    ("written", "start"),
    [
        (":20261210T010000Z", datetime(2026, 12, 10, 1, tzinfo=UTC)),
        (";TZID=Asia/Tokyo:20261210T090000", datetime(2026, 12, 10, tzinfo=UTC)),
        (";TZID=Pacific Standard Time:20260709T170000", datetime(2026, 7, 10, tzinfo=UTC)),
        (";TZID=America/New_York:20261101T013000", datetime(2026, 11, 1, 5, 30, tzinfo=UTC)),
        (";TZID=Our office:20261210T090000", datetime.fromisoformat("2026-12-10 09:00")),
        (":20261210T000000", datetime.fromisoformat("2026-12-10 00:00")),
        (";VALUE=DATE:20261210", date(2026, 12, 10)),
    ],
)
def test_the_start_keeps_its_kind_through_the_store(written, start):
    found = events(f"SUMMARY:Dentist\nLOCATION:Mill Lane\nDTSTART{written}")
    assert found == (Event(Untrusted("Dentist"), start, Untrusted("Mill Lane"), cancelled=False),)


@pytest.mark.parametrize(("method", "status"), [("CANCEL", "CONFIRMED"), ("REQUEST", "CANCELLED")])
def test_a_cancelled_event(method, status):
    assert events(f"DTSTART:20261210T010000Z\nSTATUS:{status}", method)[0].cancelled


@pytest.mark.parametrize("start", ["", "DTSTART:soon", "DTSTART:00010101T000000Z", "DTSTART:99991231T230000Z"])
def test_no_usable_start_gives_no_event(start):
    assert events(f"SUMMARY:Dentist\n{start}") == ()
