"""What a push looks like on a lock screen."""

from datetime import date
from decimal import Decimal

import pytest

from kotonia.home.config import Config
from kotonia.notify import reminders
from kotonia.notify.outbox import deliver
from kotonia.store.cards import Card, Fact, Sum
from kotonia.store.verdicts import Verdict
from kotonia.triage import provisional
from kotonia.trust import Untrusted
from testkit.factories import NOW, make_mail, store_mail
from testkit.push import accounted, ntfy
from tests.items import items

DUE = date(2026, 12, 9)
SUM = Sum(Decimal("41.50"), "GBP", Untrusted("£41.50"))
BILL = Card((), Untrusted(), "bill", True, (Fact("owed", Untrusted(), Untrusted(), DUE, amount=SUM),))


def config_for(phone, content=True, **keys):
    channel = {"url": phone.url, "reply_url": phone.url + "-replies"}
    return Config.model_validate({"timezone": "UTC", "notify": {"channels": [channel], "content": content}} | keys)


def alert(db, subject="Hello", summary="", verdict=None, **fields):
    return store_mail(db, make_mail(subject, **fields), Verdict(True, 1, summary=Untrusted(summary), **verdict or {}))


@pytest.mark.parametrize(
    ("summary", "language", "point"),
    [
        ("Your water bill is ready.", "en", "Your water bill is ready. · £41.50 · due Wed 9 Dec"),
        ("Pay £41.5 by 9 December.", "en", "Pay £41.5 by 9 December."),
        ("Pay £41.50 by Wednesday.", "en", "Pay £41.50 by Wednesday. · due Wed 9 Dec"),
        ("December bill.", "en", "£41.50 · due Wed 9 Dec"),
        ("水道代の請求です。", "ja", "水道代の請求です。 · £41.50 · 期限 12月9日(水)"),
    ],
)
def test_the_first_line_has_the_sum_and_the_date_once(db, phone, summary, language, point):
    sender = {"sender": "pay@water.example", "sender_name": "City Water"}
    mail_id = alert(db, "December bill", summary, {"card": BILL, "due": DUE}, **sender)
    deliver(db, config_for(phone, language=language), NOW)
    [push] = phone.taken
    assert (push["title"], push["priority"]) == ("City Water: December bill", 4)
    assert push["message"].splitlines() == [point, f"pay@water[.]example · ID {mail_id}"]
    assert push["actions"][0]["label"] == {"en": "Done", "ja": "完了"}[language]


@pytest.mark.parametrize(("text", "point"), [("Fees: £12", "Trip. · £12"), ("It was £9, and is £12", "Trip.")])
def test_before_its_card_a_mail_shows_a_sum_only_if_it_has_just_one(db, phone, text, point):
    mail = make_mail(text=text)
    store_mail(db, mail, provisional.filled(Verdict(True, 1, summary=Untrusted("Trip.")), mail, DUE))
    deliver(db, config_for(phone), NOW)
    assert phone.taken[0]["message"].splitlines()[0] == point


def test_a_warning_stays_alone_in_a_batch_and_in_a_reminder(db, phone):
    warned = {"warnings": (Untrusted("Looks like bank.example"),), "due": DUE}
    alert(db, verdict=warned, sender="a@bnak.example", sender_name="Bank")
    deliver(db, config_for(phone), NOW)
    items(db)  # it opens now
    reminders.queue(db, config_for(phone), NOW.replace(day=8, hour=12))
    alert(db, verdict=warned, sender="a@bnak.example", sender_name="Bank"), alert(db)
    deliver(db, config_for(phone), NOW)
    assert len(phone.taken) == 3 and phone.taken[0]["title"].startswith("⚠ Bank")
    assert all("⚠ Looks like" in push["message"] and "a@bnak[.]example" in push["message"] for push in phone.taken)
    assert "kotonia done" not in str(phone.taken)


def test_urgent_goes_alone_and_a_batch_is_a_line_a_thread_most_pressing_first(db, phone):
    thread = {"references": (Untrusted("<root@x>"),)}
    talk = [alert(db, "Lunch", sender=f"p{number}@team.example", **thread) for number in range(3)]
    alert(db, "Dad is in hospital", verdict={"urgent": True}, sender_name="Mum")
    alert(db, "Server down", verdict={"urgent": True}, sender="ops@work.example", sender_name="Ops")
    bill = alert(
        db,
        "Bill",
        "Your bill is ready.",
        {"card": BILL, "due": DUE},
        sender="pay@water.example",
        sender_name="City Water",
    )
    deliver(db, config_for(phone), NOW)
    first, second, batch = phone.taken
    assert {first["title"], second["title"]} == {"Mum: Dad is in hospital", "Ops: Server down"}
    assert batch["message"].splitlines() == [
        f"• City Water: Your bill is ready. · £41.50 · due Wed 9 Dec · pay@water[.]example · ID {bill}",
        f"• p2@team[.]example: Lunch (+2) · ID {talk[2]}, {talk[1]}, {talk[0]}",
    ]
    assert [(each["label"], each["clear"]) for each in batch["actions"]] == [
        ("Done: City Water", False),
        ("Done: p2@team[.]example", False),
    ]


def test_a_batch_fits_a_screen_and_an_urgent_flood_is_bounded(db, phone):
    for number in range(30):
        alert(db, sender=f"p{number}@team.example"), alert(db, verdict={"urgent": True})
    deliver(db, config_for(phone), NOW)
    assert [accounted(push) for push in phone.taken] == [1, 1, 1, 27, 30]
    assert len(phone.taken[-1]["message"].splitlines()) == 7


@pytest.mark.parametrize(
    ("account", "message_id", "link"),
    [
        ({}, "<a+b/c@x.example>", "https://mail.google.com/mail/u/?authuser=s%40g.example#search/rfc822msgid:a%2Bb%2Fc%40x.example"),
        ({"open_in": "thunderbird"}, "<a@x.example>", "mid:a%40x.example"),
        ({}, "<a@x OR from:me>", None),
        ({"open_in": "none"}, "<a@x.example>", None),
        ({"host": "outlook.office365.com"}, "<a@x.example>", None),
    ],
)  # fmt: skip
def test_a_tap_opens_the_mail_unless_content_is_off(db, phone, account, message_id, link):
    account = {"name": "personal", "host": "imap.gmail.com", "username": "s@g.example", "password_env": "X"} | account
    for content in (True, False):
        alert(db, str(content), message_id=message_id)
        deliver(db, config_for(phone, content, accounts=[account]), NOW)
    assert [push.get("click") for push in phone.taken] == [link, None]


def test_real_ntfy_decodes_no_title_and_its_quota_is_named(db, tmp_path):
    with ntfy(tmp_path, **{"visitor-message-daily-limit": 1, "visitor-request-limit-exempt-hosts": ""}) as server:
        alert(db, "=?utf-8?q?https=3A//evil=2Eexample?=")
        assert deliver(db, config_for(server), NOW) == []
        assert "evil.example" not in server.messages()[0]["title"]
        alert(db)
        assert "day's quota" in deliver(db, config_for(server), NOW)[0]
