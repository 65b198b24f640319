from datetime import timedelta

import pytest

from kotonia.home.config.accounts import Account
from kotonia.mail.mime import parse
from kotonia.mail.sender import check
from kotonia.store import correspondents
from kotonia.store import db as database
from kotonia.store.db import connect
from kotonia.trust import Untrusted
from testkit.factories import NOW, eml, make_mail, store_mail

FAILED = "mx.home.example; spf=pass smtp.mailfrom=evil.example; dmarc=fail header.from=bank.example"


def account(host="imap.home.example", **fields):
    return Account(name="personal", host=host, username="sam", password_env="PASSWORD", **fields)


OWN = account(authserv_id="mx.home.example")


def receive(db, name, address, days_ago=0, **fields):
    """Stored first, as in a heartbeat. Returns the warnings."""
    mail = make_mail(sender=address, sender_name=name, date=NOW - timedelta(days=days_ago), **fields)
    store_mail(db, mail)
    return " ".join(warning.raw for warning in check(db, mail, OWN).warnings)


def write_to(db, address):
    store_mail(db, make_mail(sender="sam@home.example", recipients=(Untrusted(address),)), outgoing=True)


@pytest.mark.parametrize(
    ("header", "owner", "forged"),
    [
        (FAILED, OWN, True),
        ("mx.home.example 1; SPF=Fail smtp.mailfrom=bank.example; dkim=none", OWN, True),
        ("mx.home.example; spf=fail; dkim=pass; dmarc=pass", OWN, False),
        ("mx.home.example; spf=softfail; dkim=none", OWN, False),
        ('mx.home.example; spf=fail (x; dmarc=pass) smtp.mailfrom="a;dkim=pass"@evil.example', OWN, True),
        ("mx.home.example; arc=pass (i=1; dmarc=fail); dmarc=pass", OWN, False),
        ("mx.other.example; dmarc=fail", OWN, False),
        ("mx.google.com; dmarc=fail", account("imap.gmail.com"), True),
        (FAILED, account("imap.gmail.com"), False),
        ("spf=pass (sender IP is 192.0.2.1); dmarc=fail action=none", account("outlook.office365.com"), True),
        (FAILED, account(), True),
        (FAILED, None, True),
        ("", OWN, False),
    ],
)
def test_authentication(header, owner, forged):
    sender = check(None, make_mail(authentication=header), owner)
    assert (sender.forged, bool(sender.warnings)) == (forged, forged)


@pytest.mark.parametrize(
    "domain",
    [
        *("maple-court.example", "map1ecourt.example", "rnaplecourt.example", "mаplecourt.example"),
        *("maplecuort.example", "maplecourts.example", "maplecourt.test", "maplecourt-billing.example"),
        *("maplecourt.example.evil.test", "mаplecourt.example".encode("idna").decode()),
    ],
)
def test_a_look_alike_stays_suspect_after_its_first_mail(db, domain):
    assert not receive(db, "Office", "office@maplecourt.example", 9)
    for days_ago in (2, 1, 0):
        assert "looks like maplecourt.example" in receive(db, "Rent", f"rent@{domain}", days_ago)
    assert not receive(db, "Office", "office@maplecourt.example")


def test_whom_the_owner_wrote_to_outranks_who_came_first(db):
    receive(db, "Maple Court", "rent@maplecourt.test", 5)
    write_to(db, "office@maplecourt.example")
    assert not receive(db, "Maple Court", "office@maplecourt.example")
    assert "looks like" in receive(db, "Maple Court", "rent@maplecourt.test")


def test_forged_mail_makes_nobody_known(db):
    receive(db, "Maple Court", "rent@evil.example", 5, authentication=FAILED)
    assert not receive(db, "Maple Court", "office@maplecourt.example")


@pytest.mark.parametrize(
    ("name", "known", "borrowed"),
    [
        ("Ada Byron", "ada@friend.example", "ADA  BYRON"),
        ("Ada Byron", "ada@gmail.com", "Аda Byron"),
        ("Corvid", "bills@corvid.example", "Corvid"),
        ("山田太郎", "taro@shop.example", "山田 太郎"),
    ],
)
def test_a_familiar_name_from_a_new_address(db, name, known, borrowed):
    receive(db, name, known, 5)
    assert "which is new" in receive(db, borrowed, "someone@gmail.com")
    write_to(db, "someone@gmail.com")
    assert not receive(db, borrowed, "someone@gmail.com")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("Customer Support", "help@one.example"), ("Customer Support", "help@two.example")),
        (("Priya", "priya@one.example"), ("Priya", "priya@two.example")),
        (("Corvid Bank", "a@corvid.co.uk"), ("Corvid Bank", "b@mail.corvid.co.uk")),
        (("Acme", "a@acme.example"), ("Acne", "a@acne.example")),
        (("Ada Byron", "ada@gmail.com"), ("Bo Chen", "bo@ymail.com")),
        (("", "a@one.example"), ("", "b@two.example")),
    ],
)
def test_ordinary_mail_gets_no_warning(db, first, second):
    assert not receive(db, *first, 5) + receive(db, *second)


def test_a_second_address_becomes_known_with_time(db):
    receive(db, "Ada Byron", "ada@friend.example", 90)
    warned = [bool(receive(db, "Ada Byron", "ada@work.example", days_ago)) for days_ago in (30, 20, 10)]
    assert warned == [True, True, False]


def test_lists(db):
    receive(db, "Ada Byron", "ada@friend.example", 9)
    receive(db, "Corvid Bank", "bills@corvid.example", 9)
    assert not receive(db, "Ada Byron", "posts@lists.example", list_id="club.lists.example")
    assert "which is new" in receive(db, "Corvid Bank", "x@evil.example", list_id="news.evil.example")
    relayed = "mx.home.example; dkim=pass header.d={}; dmarc=fail"
    write_to(db, "club@lists.example")
    for domain, warned in (("lists.example", False), ("evil.example", True)):
        fields = {"list_id": f"club.{domain}", "authentication": relayed.format(domain)}
        assert bool(receive(db, "Ada Byron", "ada@friend.example", **fields)) == warned


def test_an_address_as_the_name():
    mail = make_mail(sender="m@evil.example", sender_name="help@bank.example")
    assert "is from evil.example" in check(None, mail, None).warnings[0].raw


def test_no_query_scans_a_table(db):
    receive(db, "Ada Byron", "ada@friend.example", 5)
    queries = []
    db.set_trace_callback(queries.append)
    assert check(db, make_mail(sender="x@stranger.example", sender_name="Ada Byron"), OWN).warnings
    db.set_trace_callback(None)
    steps = [row["detail"] for query in queries for row in db.execute(f"EXPLAIN QUERY PLAN {query}")]
    scanned = {step.split()[1] for step in steps if step.startswith("SCAN")}
    assert steps and scanned <= {"json_each", "found"}  # the values passed in, and a query's own results


RECEIVED = "Received: from out.example by mx.example"
FASTMAIL = [f"mx3.messagingengine.com; {each}" for each in ("x-ptr=pass", "arc=none", "dkim=none; dmarc=fail")]
ICLOUD = [
    "bimi.icloud.com; bimi=skipped",
    "X-ARC-Info: none",
    "dmarc.icloud.com; dmarc=fail",
    "spf.icloud.com; spf=pass",
]
PROTON = [f"mail.protonmail.ch; {each}" for each in ("dkim=fail (bad)", "dmarc=pass", "spf=pass", "arc=none")]


@pytest.mark.parametrize(
    ("host", "lines", "forged"),
    [
        ("imap.fastmail.com", FASTMAIL, True),
        ("imap.mail.me.com", ICLOUD, True),
        ("127.0.0.1", PROTON, False),
        ("127.0.0.1", [RECEIVED, *PROTON, "mail.protonmail.ch; dmarc=fail"], False),
        ("imap.fastmail.com", [*FASTMAIL, RECEIVED, "mx3.messagingengine.com; dmarc=pass"], True),
        ("127.0.0.1", ["mx.home.example; spf=fail", RECEIVED, "mx.home.example; dmarc=pass"], True),
        ("127.0.0.1", ["mx.home.example; spf=fail", "mx.other.example; dmarc=pass"], True),
        ("127.0.0.1", ["mx.home.example; spf=fail; dkim=none; dmarc=none", "mx.home.example; dkim=pass"], True),
        ("outlook.office365.com", ["spf=fail", "dmarc=pass"], True),
    ],
)
def test_the_servers_own_run_of_headers_counts_and_no_other(host, lines, forged):
    head = "".join(f"{each if ': ' in each else f'Authentication-Results: {each}'}\r\n" for each in lines)
    assert check(None, parse(head.encode() + eml(), NOW), account(host)).forged == forged


def test_two_wards_are_two_senders_and_neither_imitates_the_other(db):
    write_to(db, "tax@city.shibuya.tokyo.jp")
    assert not receive(db, "港区", "tax@city.minato.tokyo.jp")
    assert not correspondents.history(db, "city.minato.tokyo.jp").written_to
    assert "looks like" in receive(db, "税務課", "tax@city-shibuya.example")


def test_stored_correspondents_are_regrouped_by_the_public_suffix_list(home, monkeypatch):
    with connect(home.database) as db:
        write_to(db, "tax@city.shibuya.tokyo.jp")
        receive(db, "Minato", "tax@city.minato.tokyo.jp", list_id="news.town.example")
        receive(db, "Ada Byron", "ada+x@gmail.com")
        receive(db, "Bank", "a@mail.bank.co.uk")
        right = sorted(map(tuple, db.execute("SELECT * FROM correspondents")))
        db.execute("UPDATE correspondents SET party = 'tokyo.jp', brand = 'tokyo' WHERE party LIKE '%.tokyo.jp'")
        db.execute("PRAGMA user_version = 8")
    monkeypatch.setattr(database, "_MIGRATIONS", database._MIGRATIONS[:9])  # the ninth is run again
    with connect(home.database) as db:
        assert sorted(map(tuple, db.execute("SELECT * FROM correspondents"))) == right
