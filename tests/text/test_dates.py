from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from kotonia.text.dates import due_date, find_dates, find_times, parse_when, plain_due_date
from kotonia.text.dates.times import zone_of
from kotonia.text.folding import narrow

TODAY = date(2026, 12, 1)  # a Tuesday
LONDON = ZoneInfo("Europe/London")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-12-15", "2026-12-15"),
        ("15 December 2026", "2026-12-15"),
        ("Tuesday,\nJanuary 5", "2027-01-05"),
        ("If you are able to take it on, please let me know about it by January\n5", "2027-01-05"),
        ("18-Jan-27", "2027-01-18"),
        ("XA 38 Y 20FEB2027 LHR", "2027-02-20"),
        ("18 Jan 10:30", "2027-01-18"),
        ("Mon 11 Oct", "2027-10-11"),
        ("Sun 11 Oct", "2026-10-11"),
        ("Tuesday, Dec. 15th, 2026 at 10:30", "2026-12-15"),
        ("the 3rd of January", "2027-01-03"),
        ("by the first of February", "2027-02-01"),
        ("Monday the twenty-first of June 2027", "2027-06-21"),
        ("by March third, please", "2027-03-03"),
        ("the fifteenth of next month", "2027-01-15"),
        ("15-Dec-2026", "2026-12-15"),
        ("on 20 November", "2026-11-20"),
        ("Dec 15 10:30", "2026-12-15"),
        ("Invoice 12 December 15", "2026-12-15"),
        ("15.12.2026", "2026-12-15"),
        ("12/15/26", "2026-12-15"),
        ("03/04/2027", "2027-03-04|2027-04-03"),
        ("£5 on 03/04/2027", "2027-04-03"),
        ("11/25/2026 and 03/04/2027", "2026-11-25 2027-03-04"),
        ("12/05/2026", "2026-12-05"),
        ("Friday", "2026-12-04"),
        ("next Friday", "2026-12-04|2026-12-11"),
        ("Friday next week", "2026-12-11"),
        ("last Friday", "2026-11-27"),
        ("Friday the 18th", "2026-12-18"),
        ("today, tomorrow or the day after tomorrow", "2026-12-01 2026-12-02 2026-12-03"),
        ("within 14 days", "2026-12-15"),
        ("within five business days", "2026-12-08"),
        ("in two weeks", "2026-12-15"),
        ("Net 30", "2026-12-31"),
        ("the end of next month", "2027-01-31"),
        ("end of February", "2027-02-28"),
        ("令和９年１月１０日（日）", "2027-01-10"),
        ("R9.1.10", "2027-01-10"),
        ("十二月二十五日", "2026-12-25"),
        ("12/10(木)", "2026-12-10"),
        ("月末", "2026-12-31"),
        ("1月末日", "2027-01-31"),
        ("来月5日", "2027-01-05"),
        ("来週の金曜日", "2026-12-11"),
        ("1月5日から8日まで", "2027-01-05 2027-01-08"),
        ("3営業日以内", "2026-12-04"),
        ("30 February, 12 may be late, version 1.2.3, open 24/7, 3日間, the 5th floor", ""),
    ],
)
def test_dates_resolve_against_the_day_of_writing(text, expected):
    assert " ".join("|".join(map(str, found.days)) for found in find_dates(text, TODAY)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3pm, 3:30 p.m., 12am, noon, 08:15", "15:00 15:30 00:00 12:00 08:15"),
        ("at 3:30", "03:30|15:30"),
        ("午後３時半、朝9時5分、18時", "15:30 09:05 18:00"),
        ("3時間, 25:61, 5 amps", ""),
    ],
)
def test_times(text, expected):
    assert " ".join("|".join(f"{at:%H:%M}" for at in found.times) for found in find_times(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Invoice date: 1 December 2026\nDue date: 15 December 2026", "2026-12-15"),
        ("Due date\n\n15 December 2026\n\nNext reading\n\n3 March 2027", "2026-12-15"),
        ("Your bill for 1 Nov to 30 Nov is £42.10. Please pay by 18 December.", "2026-12-18"),
        ("The party is on 19 December. Let me know by Friday.", "2026-12-04"),
        ("The party is on 19 December. RSVP by 5pm on Thursday.", "2026-12-03"),
        ("It was due on 20 November. Pay within 7 days to avoid a fee.", "2026-12-08"),
        ("It was due on 20 November.", "2026-11-20"),
        ("Payment is due next Friday, 11 December.", "2026-12-11"),
        ("We will collect £30 by Direct Debit on 10 December.", "2026-12-10"),
        ("Your certificate expires in 9 days.", "2026-12-10"),
        ("Can you send it by end of day Thursday?", "2026-12-03"),
        ("Your permit lapses on 31 December. Apply by 15 December.", "2026-12-15"),
        ("証明書は12月5日に有効期限を迎えます。", "2026-12-05"),
        ("Due 03/04/2027", "2027-03-04"),
        ("発行日：2026年12月1日\nお支払期限：2026年12月25日", "2026-12-25"),
        ("12月20日の発表会について、今週金曜日までにご返信ください。", "2026-12-04"),
        ("月末までにお振込みください。", "2026-12-31"),
        ("12月28日に口座から引き落とされます。", "2026-12-28"),
        ("Your appointment has moved to 10 December.", None),
        ("Closed on 10 December due to snow. Due to works, we open on 12 December.", None),
        ("Your parcel will arrive by Friday.", None),
        ("We will get back to you within 2 days.", None),
        ("Paid on 30 November. Thank you.", None),
        ("Please reply by this afternoon.", "2026-12-01"),
        ("FYI\n> Please pay by 18 December.", "2026-12-18"),  # a forward; history is set aside before
        ("12月29日から1月3日まで休業いたします。", None),
    ],
)
def test_the_due_date_is_the_deadline_and_no_other_date(text, expected):
    assert due_date(text, TODAY) == (expected and date.fromisoformat(expected))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tomorrow", "12-02 09:00"),
        ("fri", "12-04 09:00"),
        ("on Friday at 3", "12-04 15:00"),
        ("Tuesday", "12-08 09:00"),
        ("tonight", "12-01 21:00"),
        ("tomorrow evening at 7", "12-02 19:00"),
        ("9am", "12-02 09:00"),
        ("2h", "12-01 12:00"),
        ("3 days", "12-04 10:00"),
        ("in half an hour", "12-01 10:30"),
        ("next week", "12-07 09:00"),
        ("2026-12-24T18:30", "12-24 18:30"),
        ("明日の夕方", "12-02 18:00"),
        ("２時間後", "12-01 12:00"),
        ("3日後", "12-04 10:00"),
        ("3日間", "12-04 10:00"),
        ("20日", "12-20 09:00"),
        ("yesterday", None),
        ("whenever", None),
    ],
)
def test_when(text, expected):
    when = parse_when(text, datetime(2026, 12, 1, 10, tzinfo=LONDON))
    assert (when and f"{when:%m-%d %H:%M}") == expected


def test_hours_are_real_hours_across_a_clock_change():
    now = datetime(2027, 3, 28, 0, 30, tzinfo=LONDON)
    assert parse_when("in 2 hours", now).timestamp() - now.timestamp() == 7200


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The deadline of 10 December has been extended to 20 December.", 20),
        ("It was due on 10 December. We have pushed the deadline back until 20 December.", 20),
        ("Forms were due 10 December.\nNew deadline: 20 December", 20),
        ("提出期限を12月10日から12月20日に延長します。", 20),
        ("締切は12月10日としておりましたが、12月20日まで延長いたします。", 20),
        ("The party has moved to 20 December. The deadline for replies is 10 December.", 10),
        ("The fee is due 10 December. The trip has been moved to 20 December.", 10),
        ("Closing date: 10 December", 10),
        ("Send the form by 10 December, or the short one by 20 December.", None),
        ("You can return it within 14 days.", None),
        ("This link expires in 2 hours.", None),
        ("The sale ends on 10 December.", None),
    ],
)
def test_with_no_model_a_deadline_is_plain_or_there_is_none(text, expected):
    assert plain_due_date(text, TODAY) == (expected and TODAY.replace(day=expected))


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("1:30pm EST", -5),
        ("1:30-2:30 p.m. (Pacific Time)", -8),
        ("13:30 GMT+5:30", 5.5),
        ("13:30 UTC", 0),
        ("1:30pm for us here (Mountain)", -7),
        ("1:30pm at the Pacific", 8),
        ("13時30分（日本時間）", 9),
        ("1:30pm CST", 8),  # the reader is in China
        ("1:30pm, Pacific Hall", 8),
        ("1:30pm ETA", 8),
        ("1:30pm Melbourne time", 11),
        ("1:30pm (New York time)", -5),
        ("1:30pm to 2pm Melbourne time", 11),
        ("1:30pm, Story time", 8),
    ],
)
def test_the_zone_that_follows_a_time(text, hours):
    zone = zone_of(narrow(text), find_times(text)[0], ZoneInfo("Asia/Shanghai"), "CST")
    assert datetime(2026, 12, 1, tzinfo=zone).utcoffset().total_seconds() == hours * 3600
