"""Whole mails, through a real run to the agenda and the phone. Today is Monday 4 January 2027, in London."""

import json
import os
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from kotonia import heartbeat
from kotonia.cli.app import app
from kotonia.mail.mime import parse_file
from kotonia.model import LazyModel
from testkit.clock import clock
from testkit.factories import eml
from testkit.scripted import NO, YES, FormModel, KeywordModel, asked
from testkit.websites import Reply, serve

CASES = Path(__file__).with_name("cases")
PROVEN = {"Authentication_Results": "mx.home.example; dmarc=pass"}


class Wary(KeywordModel):
    """Sees no event in any mail, so that all events are code's."""

    kind, event = " notice", NO

    def _by_keywords(self, messages, options):
        if asked(messages) == "Kind:":
            return [-(option != self.kind) for option in options]
        return super()._by_keywords(messages, options)

    def fact_scores(self, name, *rest):
        return self.event if name in ("plans", "booked") else super().fact_scores(name, *rest)

    def fact_line(self, name, *rest):
        return "1:30pm" if name == "time" else super().fact_line(name, *rest)


class Gullible(Wary):
    kind = " bill"


class Planner(Wary):
    event = YES


@pytest.fixture
def deliver(home):
    """Each mail of a case, or each that is given, with a run after it. Returns the pushes."""
    home.checklist.write_text("- Always tell me about mail from:*.example (urgent)\n")

    def deliver(*case, model=Wary):
        files = sorted(CASES.glob(f"{case[0]}/*.eml")) or [CASES / f"{case[0]}.eml"] if isinstance(case[0], str) else []
        for name, raw in [(file.name, file.read_bytes()) for file in files] or [("", raw) for raw in case]:
            folder = home.root / "mail" / (".Sent/cur" if "sent" in name else "new")
            (file := folder / str(count := len(list(home.root.glob("mail/**/*"))))).write_bytes(raw)
            os.utime(file, (time.time() - 100 + count,) * 2)
            assert heartbeat.run(home, LazyModel(model)).errors == []
        pushes = [json.loads(each.body) for each in ntfy.requests]
        return [push for push in pushes if "HEARTBEAT" not in push["title"]]

    with serve(lambda _: Reply("{}")) as ntfy, clock("2027-01-04T11:00Z"):
        for folder in ("new", ".Sent/cur"):
            (home.root / "mail" / folder).mkdir(parents=True)
        home.config.write_text(
            'timezone = "Europe/London"\n[[accounts]]\nname = "a"\nmaildir = "mail"\n'
            f'[notify]\nflood_minutes = 0\n[[notify.channels]]\nurl = "{ntfy.url}/topic"\n'
        )
        yield deliver


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False, env={"COLUMNS": "200"}).stdout


def agenda(days=60):
    def short(entry):
        when = f"{entry['day'][5:]} {entry['start'][11:16]}" if entry["start"] else f"{entry['day'][5:]} due"
        return when + " off" * entry["cancelled"]

    return ", ".join(short(json.loads(line)) for line in run("agenda", str(days), "--json").splitlines())


def invitation(lines, method="REQUEST", sender="nora@work.example"):
    body = f"BEGIN:VCALENDAR\nMETHOD:{method}\nBEGIN:VEVENT\nUID:1\nSUMMARY:Review\n{lines}\nEND:VEVENT\nEND:VCALENDAR"
    return eml("Review", body, sender, Content_Type="text/calendar", Date="Mon, 04 Jan 2027 09:00:00 +0000")


WEEKLY = "DTSTART:20270112T100000Z\nRRULE:FREQ=WEEKLY;COUNT=4"


@pytest.mark.parametrize(
    ("case", "expected", "pushed"),
    [
        (
            "occurrence-wipes-series",
            "01-12 10:00, 01-19 10:00, 01-26 10:00, 02-02 10:00 off, 02-09 10:00, 02-16 10:00",
            "2027-02-02 10:00",
        ),
        ("update-wipes-other-events", "01-15 08:30, 01-22 19:00", "2027-01-22 19:00"),
        ("zone-from-definition", "01-13 08:00, 01-14 13:00", "2027-01-14 13:00 GMT"),
        ("all-day-shifted", "01-20 00:00", "(2027-01-20)"),
        ("multi-day-missing", "01-04 00:00", "Trade fair"),
        ("declined-listed", "", "Vendor lunch"),
        ("cancel-without-start", "01-19 12:00 off", "It is off"),
        ("older-invitation-wins", "01-21 12:00", "Vendor lunch"),
        ("event-only-in-markup", "01-16 19:30", "2027-01-16 19:30"),
        ("date-short-year", "01-18 due, 02-19 due", "19.02.27"),
        ("date-month-dot", "01-25 due", "is due Jan. 25, 2027"),
        ("date-airline", "01-15 due", "15JAN27"),
        ("closing-date-as-due", "01-29 due", "Payment due date: January 29"),
        ("cents-in-superscript", "", "$18.75"),
        ("empty-html-hides-plain", "01-18 due", "Please pay $64.20"),
        ("digest-not-decoded", "01-18 due", "£12"),
        ("other-version-as-file", "", "Ivo Marsh reacted"),
        ("safe-links-hide-host", "", "photos[.]roofers[.]example"),
    ],
)
def test_the_agenda_and_the_last_push(deliver, case, expected, pushed):
    last = deliver(case)[-1]
    assert agenda() == expected
    assert pushed in f"{last['title']} {last['message']}"
    assert "⚠" not in last["title"]


def test_a_series_starts_from_its_next_meeting_as_that_now_stands(deliver):
    assert "2027-01-07 09:00" in deliver("series-never-listed")[0]["message"]
    review, club = deliver("occurrence-stale")[1:]
    assert "2027-01-12 15:00" in review["message"]
    assert "2027-01-21 18:00" in club["message"]
    assert agenda(12) == "01-07 09:00, 01-12 15:00, 01-14 09:00"


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (invitation("SEQUENCE:1", "CANCEL"), "01-12 10:00 off"),
        (invitation("SEQUENCE:9", "CANCEL", "x@evil.example"), "01-12 10:00, 01-19 10:00, 01-26 10:00, 02-02 10:00"),
        (invitation("RECURRENCE-ID;RANGE=THISANDFUTURE:20270119T100000Z", "CANCEL"), "01-12 10:00, 01-19 10:00 off"),
        (
            invitation("RECURRENCE-ID;RANGE=THISANDFUTURE:20270126T100000Z\nDTSTART:20270126T110000Z"),
            "01-12 10:00, 01-19 10:00, 01-26 11:00, 02-02 11:00",
        ),
        (invitation("DTSTART:20270113T100000Z\nRRULE:FREQ=WEEKLY;COUNT=2"), "01-13 10:00, 01-20 10:00"),
    ],
    ids=["cancelled", "by a stranger", "cancelled from then on", "moved from then on", "replaced"],
)
def test_what_a_later_mail_does_to_a_series(deliver, later, expected):
    deliver(invitation(WEEKLY), later)
    assert agenda() == expected


def test_each_meeting_of_a_series_gets_its_reminder(deliver, home):
    home.checklist.write_text(f"{home.checklist.read_text()}- Remind me 30 minutes before an event\n")
    deliver(invitation(WEEKLY))
    for moment in ("12T09:40", "12T09:50", "19T09:40"):
        with clock(f"2027-01-{moment}Z"):
            heartbeat.run(home, LazyModel(Wary))
    feed = map(json.loads, run("feed", "--json").splitlines())
    assert [each["subject"][:5] for each in feed if each["kind"] == "reminder"] == ["01/12", "01/19"]


def test_an_event_that_has_begun_says_when_it_ends(deliver):
    deliver("multi-day-missing")
    assert "Trade fair (until Wed 6 Jan)" in run("agenda")
    assert "Trade fair" in run("brief")


@pytest.mark.parametrize(("case", "expected"), [("zone-in-text", "01-12 18:30"), ("date-far-ahead", "10-11 09:50")])
def test_a_day_and_a_time_that_the_model_picks(deliver, case, expected):
    deliver(case, model=Planner)
    assert agenda(366) == expected


@pytest.mark.parametrize("case", ["parcel-false-due", "code-mail-line"])
def test_code_alone_guesses_no_deadline(deliver, case):
    assert not [push for push in deliver(case) if "due" in push["message"]]


def test_a_credit_is_no_debt_though_the_model_takes_it_for_one(deliver):
    pushes = deliver("credit-read-as-debt", model=Gullible)
    assert not [push for push in pushes if "· $" in push["message"] or "· due" in push["message"]]
    assert "[1]" not in (bills := run("chat", "-m", "/bills")) and "[2]" not in bills
    deliver("cents-in-superscript", model=Gullible)
    assert "18.75" in run("chat", "-m", "/bills")


def test_a_sum_on_direct_debit_is_never_overdue(deliver):
    class Reader(Gullible):
        def fact_scores(self, name, *rest):
            return [0, -12] if name == "automatic" else super().fact_scores(name, *rest)

    deliver("autopay-overdue", model=Reader)
    assert "overdue" not in run("agenda") + run("brief") and "no open bill" in run("chat", "-m", "/bills")
    assert [fact["type"] for fact in json.loads(run("feed", "--json").splitlines()[-1])["facts"]] == ["paid"]


def test_a_push_has_a_line_for_each_request(deliver, home):
    home.checklist.write_text("- Tell me about errands.\n")

    class Reader(FormModel):
        def fact_scores(self, name, *rest):
            return YES if name in ("asks", "deadline") else super().fact_scores(name, *rest)

    text = "Can you send the form by the 14th?\nThe dog is fed.\nCould you ring Mum by the 23rd?"
    (push,) = deliver(eml("Two errands", text, Date="Mon, 04 Jan 2027 09:00:00 +0000"), model=lambda: Reader({}))
    assert push["message"].splitlines()[:2] == [
        "Can you send the form by the 14th? · due Thu 14 Jan",
        "Could you ring Mum by the 23rd? · due Sat 23 Jan",
    ]


def test_a_sum_with_spaces_passes_a_rules_amount(deliver, home):
    home.checklist.write_text("- Always tell me about mail from:*.example over ¥50,000\n")
    assert len(deliver("ja-amount-spaces")) == 1


def test_a_version_for_another_client_is_not_read():
    amp, reaction = (parse_file(file).text.raw for file in sorted(CASES.glob("other-version-as-file/*")))
    assert (amp, reaction) == ("Ana left a comment on Budget.", "👍\n\nIvo Marsh reacted to your mail")


@pytest.mark.parametrize(
    ("sender", "proof", "shown", "target", "misleads"),
    [
        ("bills@fern.example", PROVEN, "www.fern.example", "u1.ct.tracker.example", False),
        ("bills@mail.fern.co.uk", PROVEN, "Fern.com", "www.fern.co.uk", False),
        ("bills@fern.example", {}, "www.fern.example", "evil.example", True),
        ("bills@evil.example", PROVEN, "www.fern.example", "evil.example", True),
        ("bills@fern.xyz", PROVEN, "fern.com", "fern.xyz", True),
    ],
)
def test_mail_with_a_misleading_link_is_a_claim_that_wakes_nobody_and_plans_nothing(
    deliver, home, sender, proof, shown, target, misleads
):
    home.checklist.write_text("- Always tell me about mail subject:locked (urgent)\n")
    html = f'Pay $90 by 20 January at <a href="https://{target}/a">{shown}</a>, and come on 21 January at 1:30pm.'
    (push,) = deliver(eml("Locked", html, sender, Content_Type="text/html", **proof), model=Planner)
    signs = ["sender claims" in push["message"], "⚠ A link that shows" in push["message"], not agenda()]
    assert [*signs, push.get("priority", 3) < 5] == [misleads] * 4
