import shutil
import subprocess
from datetime import UTC, date, datetime

import icalendar
import pytest

from kotonia import heartbeat
from kotonia.model import LazyModel
from testkit.parts import missing
from tests.released.harness import run
from tests.stories import PROVEN, Reader

ADA = "Ada <ada@friend.example>"


def invite(story, start, *more, title="Planning", method="REQUEST"):
    event = ["UID:plan@friend.example", f"SUMMARY:{title}", f"DTSTART:{start}", "DURATION:PT90M", *more]
    text = ["BEGIN:VCALENDAR", f"METHOD:{method}", "BEGIN:VEVENT", *event, "END:VEVENT", "END:VCALENDAR"]
    story.gets("Invitation", "\r\n".join(text), ADA, Content_Type="text/calendar; charset=utf-8", **PROVEN)


def entries():
    return icalendar.Calendar.from_ical(run("agenda", "--ics")).walk("VEVENT")


def with_file(story):
    story.home.config.write_text(f'calendar_file = "calendar/agenda.ics"\n{story.home.config.read_text()}')
    return story.home.root / "calendar/agenda.ics"


def test_an_event_keeps_its_uid_when_it_is_moved_and_cancelled(story):
    invite(story, "20270208T100000Z")
    (first,) = entries()
    assert (first.start, first.end) == tuple(datetime(2027, 2, 8, *at, tzinfo=UTC) for at in [(10,), (11, 30)])
    invite(story, "20270209T140000Z", "SEQUENCE:1")
    (moved,) = entries()
    invite(story, "20270209T140000Z", "SEQUENCE:2", "STATUS:CANCELLED", method="CANCEL")
    (off,) = entries()
    assert moved.start == datetime(2027, 2, 9, 14, tzinfo=UTC) and off["status"] == "CANCELLED"
    assert first["uid"] == moved["uid"] == off["uid"] and first["sequence"] < moved["sequence"] < off["sequence"]


def test_each_occurrence_has_its_own_uid_and_one_can_move(story):
    invite(story, "20270208T100000Z", "RRULE:FREQ=WEEKLY;COUNT=3")
    before = {each["uid"]: each.start.day for each in entries()}
    invite(story, "20270216T100000Z", "RECURRENCE-ID:20270215T100000Z", "SEQUENCE:1")
    after = {each["uid"]: each.start.day for each in entries()}
    assert [(before[uid], after[uid]) for uid in after] == [(8, 8), (15, 16), (22, 22)]


def test_a_bill_follows_its_correction_and_goes_when_it_is_paid(story):
    story.bill()
    (first,) = entries()
    assert (first.start, first["summary"]) == (date(2027, 1, 20), "Pay 41.50 GBP: Your bill")
    story.bill("Invoice INV-7001. Amount due: £41.50. Due date: 27 January 2027.")
    assert [(each["uid"], each.start) for each in entries()] == [(first["uid"], date(2027, 1, 27))]
    run("done", "all")
    assert entries() == []


def test_a_strangers_words_stay_text_with_no_link_alarm_or_code(story):
    title = r"Hi\nEND:VEVENT\nBEGIN:VALARM\, see https://evil.example/x\; your sign-in code is 482913"
    alarm = ["BEGIN:VALARM", "ACTION:AUDIO", "TRIGGER:-PT5M", "END:VALARM"]
    invite(story, "20270208T100000Z", "URL:https://evil.example", "ATTENDEE:mailto:a@evil.example", *alarm, title=title)
    (entry,) = entries()
    assert set(entry) == {"UID", "DTSTAMP", "SEQUENCE", "SUMMARY", "DESCRIPTION", "DTSTART", "DTEND", "STATUS"}
    text = entry["summary"] + entry["description"]
    assert not entry.subcomponents and "BEGIN:VALARM" in text and "://" not in text and "482913" not in text


def test_a_calendar_program_reads_the_file_that_runs_keep_and_sees_an_event_move(story, tmp_path):
    file, khal = with_file(story), shutil.which("khal") or missing("khal")
    (folder := tmp_path / "khal").mkdir()
    (config := tmp_path / "khal.conf").write_text(
        f"[calendars]\n[[k]]\npath = {folder}\n[sqlite]\npath = {tmp_path}/khal.db\n[locale]\n"
        "local_timezone = Asia/Tokyo\ndefault_timezone = Asia/Tokyo\ntimeformat = %H:%M\ndateformat = %Y-%m-%d\n"
        "longdateformat = %Y-%m-%d\ndatetimeformat = %Y-%m-%d %H:%M\nlongdatetimeformat = %Y-%m-%d %H:%M\n"
    )

    def shown():
        listing = ["list", "--day-format", "", "--format", "{start} {title}", "2027-01-01", "90d"]
        for arguments in (["import", "--batch", "-a", "k", file], listing):
            done = subprocess.run([khal, "-c", config, *arguments], capture_output=True, text=True, check=True)
        return [each for each in done.stdout.splitlines() if each]

    story.bill()
    invite(story, "20270208T100000Z", title="会議")
    assert shown() == ["2027-01-20 Pay 41.50 GBP: Your bill", "2027-02-08 19:00 会議"]
    invite(story, "20270209T010000Z", "SEQUENCE:1", title="会議")
    assert shown()[1:] == ["2027-02-09 10:00 会議"]


def test_the_file_is_written_only_when_it_changes_and_also_by_an_idle_run(story):
    file = with_file(story)
    story.bill()
    written = file.stat().st_ino
    story.tick("01-04T12:00")
    assert file.stat().st_ino == written and file.stat().st_mode & 0o077 == 0
    run("done", "all")
    story.tick()
    assert "VEVENT" not in file.read_text()


@pytest.mark.parametrize(("kind", "cause"), [("file", "not written by Kotonia"), ("folder", "Is a directory")])
def test_what_is_not_kotonias_is_not_overwritten(story, kind, cause):
    (file := with_file(story)).parent.mkdir()
    file.write_text("BEGIN:VCALENDAR") if kind == "file" else file.mkdir()
    (error,) = heartbeat.run(story.home, LazyModel(Reader)).errors
    assert cause in error and (file.is_dir() or file.read_text() == "BEGIN:VCALENDAR")
