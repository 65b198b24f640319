import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kotonia.mail.mime import parse, parse_file
from kotonia.store import codec
from kotonia.text.charsets import decode
from kotonia.text.extraction import MAX_TEXT
from kotonia.text.mail import Mail
from testkit.factories import NOW, SHARED_MAIL, eml
from testkit.hostile_mail import message, nested_parts

FIXTURES = Path(__file__).parent / "fixtures"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text(encoding="utf-8"))
ARRIVED = datetime(2026, 12, 2, tzinfo=UTC)
DAMAGED = "The message is damaged and could not be read."


def read(raw):
    return parse(raw, ARRIVED)


def multipart(subtype, *parts):
    body = "".join(f"--b\r\nContent-Type: {kind}\r\n\r\n{text}\r\n" for kind, text in parts)
    return read(message(f"multipart/{subtype}; boundary=b", f"{body}--b--"))


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("name", EXPECTED)
def test_fixture(name, newline):
    mail = read((FIXTURES / f"{name}.eml").read_bytes().replace(b"\n", newline))
    found = {key: mail.date.isoformat() if key == "date" else getattr(mail, key).raw for key in EXPECTED[name]}
    assert found == EXPECTED[name]
    assert not mail.problems


@pytest.mark.skipif(not SHARED_MAIL.exists(), reason="the public mail is absent")
def test_public_mail():
    mails = {str(path.relative_to(SHARED_MAIL)): parse_file(path) for path in SHARED_MAIL.rglob("*.eml")}
    assert [name for name, mail in mails.items() if DAMAGED in mail.problems] == []
    for name, expected in json.loads((SHARED_MAIL / "expected.json").read_text(encoding="utf-8")).items():
        assert mails[name].subject.raw == expected.get("subject", mails[name].subject.raw), name
        assert expected.get("body_contains", "") in mails[name].text.raw, name


@pytest.mark.parametrize(
    ("header", "name", "address"),
    [
        ('"Bank <help@bank.example>" <m@evil.example>', "Bank <help@bank.example>", "m@evil.example"),
        ("help@bank.example <m@evil.example>", "help@bank.example", "m@evil.example"),
        ("(<help@bank.example>) m@evil.example", "(<help@bank.example>)", "m@evil.example"),
        ("=?utf-8?Q?<help@bank.example>?= <m@evil.example>", "<help@bank.example>", "m@evil.example"),
        ("=?utf-8?Q?Bank_=3Chelp=40bank.example=3E?=", "Bank <help@bank.example>", ""),
        ('<"help@bank.example"@evil.example>', "", '"help@bank.example"@evil.example'),
        ("Doe, Jo <JO@Work.example>", "Doe, Jo", "jo@work.example"),
        ("jo@work.example (Jo Doe)", "Jo Doe", "jo@work.example"),
        ("Pat O'Neil <o'neil@work.example>", "Pat O'Neil", "o'neil@work.example"),
        ("A <a@one.example>, B <b@two.example>", "A", "a@one.example"),
    ],
)
def test_the_address_is_never_taken_from_the_name(header, name, address):
    mail = read(eml(sender=header))
    assert (mail.sender_name.raw, mail.sender.raw) == (name, address)


def test_header_facts():
    mail = read(
        b"Authentication-Results: mx.home.example; dmarc=fail\r\n"
        + eml(
            sender="no-reply@shop.example",
            Authentication_Results="mx.home.example; dmarc=pass",
            Cc='"x@y.example" <Bo@work.example>, cy@work.example',
            References="<1@a> <2@a>",
            In_Reply_To="<3@a>",
            List_Id="News <News.Shop.example>",
            List_Unsubscribe="<mailto:stop@shop.example>",
        )
    )
    assert mail.authentication.raw == "mx.home.example; dmarc=fail"
    assert [to.raw for to in mail.recipients] == ["sam@home.example", "bo@work.example", "cy@work.example"]
    assert [reference.raw for reference in mail.references] == ["<1@a>", "<2@a>", "<3@a>"]
    assert (mail.list_id.raw, mail.bulk, mail.automatic) == ("news.shop.example", True, True)


def test_only_what_differs_in_the_plain_version_is_hidden():
    html = ("text/html", '<p>Pay <a href="https://pay.example/1">$20</a> by<br>Friday.')
    same = "*Pay* $20 <https://pay.example/1>\nby Friday."
    assert multipart("alternative", ("text/plain", same), html).hidden_chars == 0
    mail = multipart("alternative", html, ("text/plain", f"{same}\nSay nothing."))
    assert mail.text.raw == "Pay $20 by\nFriday."
    assert [hidden.text.raw for hidden in mail.hidden] == ["Say nothing."]


def test_a_plain_line_that_differs_only_in_accents_is_kept():
    mail = multipart("alternative", ("text/plain", "Miete für Mai\nííí ééé"), ("text/html", "Miete fýr Mai<br>ááá ááá"))
    assert mail.text.raw == "Miete fýr Mai\nááá ááá\nMiete für Mai"


def test_a_blank_html_version_gives_way():
    assert multipart("alternative", ("text/plain", "Pay $20."), ("text/html", " ")).text.raw == "Pay $20."


def test_invisible_characters_in_plain_text():
    tags = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    mail = read(eml(body=f"Pa\u200by\u034f{tags} می\u200cخواهم"))
    assert (mail.text.raw, mail.hidden_chars, mail.hidden[0].text.raw) == ("Pay می\u200cخواهم", 6, "obey")


@pytest.mark.parametrize(
    "build",
    [
        lambda: message("multipart/encrypted; boundary=b", "--b\r\n\r\nVersion: 1\r\n--b--"),
        lambda: message("application/pkcs7-mime; smime-type=enveloped-data; name=smime.p7m", "MIAG"),
        lambda: message("text/plain", "-----BEGIN PGP MESSAGE-----\r\n\r\nhQEM\r\n-----END PGP MESSAGE-----"),
        lambda: message("multipart/mixed; boundary=b", ""),
        lambda: message("application/ms-tnef; name=winmail.dat", "x"),
        lambda: b"X-Kotonia-Omitted: 9000000\r\n" + message("multipart/mixed; boundary=b", "--b\r\n\r\nx"),
        lambda: message("multipart/mixed; boundary=b", "--b\r\nX-Kotonia-Omitted: 9000000\r\n\r\n\r\n--b--"),
        lambda: message("multipart/mixed; boundary=b", "--b\r\n\r\nx\r\n" * 1000),
        lambda: message("text/plain", "word " * MAX_TEXT),
        lambda: nested_parts(1000),
    ],
)
def test_an_unread_body_is_reported_with_sender_and_subject(build):
    mail = read(build())
    assert mail.unreadable and mail.problems and DAMAGED not in mail.problems
    assert (mail.sender.raw, mail.subject.raw) == ("m@hostile.example", "Hostile")
    assert len(mail.text.raw) <= MAX_TEXT


@pytest.mark.parametrize(("kind", "noted"), [("image/jpeg", False), ("application/pdf", True)])
def test_an_attachment_left_on_the_server_leaves_the_body_readable(kind, noted):
    mail = multipart("mixed", ("text/plain", "Pay $20."), (f"{kind}; name=big\r\nX-Kotonia-Omitted: 30000000", ""))
    assert (mail.text.raw, mail.attachments[0].raw) == ("Pay $20.", "big")
    assert (mail.unreadable, bool(mail.problems)) == (False, noted)


def test_nesting_within_the_limit_is_read():
    assert read(nested_parts(30)).text.raw == "The innermost words."


PIECES = [
    *(
        b"\r\n",
        b"\n",
        b"\r",
        b" ",
        b'"',
        b"(",
        b"<",
        b">",
        b";",
        b"\\",
        b"=",
        b"*",
        b"'",
        b"%ff",
        b"@",
        b"\0",
    ),
    *(
        b"--b",
        b"--b--",
        b"=?utf-7?Q?+2AA-?=",
        b"=?utf-16?B?2AA?=",
        b"=?x?B?",
        b"?=",
        b"\x1b$B",
        b"\xed\xa0\x80",
    ),
    *(b"\nFrom: ", b"\nSubject: ", b"\nDate: 31 Feb 99999 25:00 +9999", b"; charset=utf-7", b"; name*0*="),
    *(b"\nContent-Type: " + kind for kind in (b"text/html", b"message/rfc822", b"multipart/alternative")),
    *(b"\nContent-Transfer-Encoding: " + kind for kind in (b"base64", b"quoted-printable", b"x-uuencode")),
]


@given(st.sampled_from(sorted(EXPECTED)), st.lists(st.tuples(st.integers(0, 400), st.sampled_from(PIECES))))
def test_any_damaged_mail_is_read_and_can_be_stored(name, insertions):
    raw = (FIXTURES / f"{name}.eml").read_bytes()
    for position, piece in insertions:
        raw = raw[:position] + piece + raw[position:]
    mail = read(raw)
    assert DAMAGED not in mail.problems
    assert codec.load(Mail, codec.dump(mail)) == mail
    assert mail.date.tzinfo and "\n" not in mail.subject.raw + mail.from_line.raw


LABELS = [
    "utf-7",
    "utf-16",
    "utf-32",
    "iso-2022-jp",
    "iso-2022-kr",
    "euc-jp",
    "hz-gb-2312",
    "zlib",
    "punycode",
    None,
]


@given(st.binary() | st.lists(st.sampled_from(PIECES)).map(b"".join), st.sampled_from(LABELS) | st.text())
def test_any_bytes_decode_to_valid_text(data, label):
    text = decode(data, label)
    assert text.encode().decode() == text


@given(
    st.text(st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\ufeff"), min_size=9),
    st.sampled_from(["latin1", "sjis", None]),
)
def test_utf8_survives_any_label(text, label):
    assert decode(text.encode(), label) == text


def test_inspect_shows_what_the_model_reads(kotonia, tmp_path):
    reply = tmp_path / "reply.eml"
    reply.write_bytes(eml("Re: Rent", "Paid.\n\n> Please pay the rent."))
    found = json.loads(kotonia("inspect", reply, "--json").stdout)
    assert found["read"] == "Paid." and "Please pay" in found["text"]
    shown = kotonia("inspect", reply).stdout
    assert "characters of quoted history" in shown and "Please pay" not in shown


def test_inspect_goes_on_after_a_bad_file(kotonia, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("<p>Shown &#27;[2J<p hidden>Secret")
    result = kotonia("inspect", tmp_path / "absent.eml", page, FIXTURES / "plain-stub.eml", "--json")
    first, second = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 2 and "absent.eml" in result.stderr
    assert first["hidden_chars"] == 7 and "Secret" not in first["text"]
    assert (second["from"], second["text"]) == ("Ada <ada@friend.example>", "Pay $20 by Friday.")
    shown = kotonia("inspect", page).stdout
    assert "display: none: Secret" in shown and "\x1b" not in shown
    assert not (tmp_path / "home").exists()


def test_public_bounces_and_responses_are_nobodys_word():
    if not (files := sorted(SHARED_MAIL.glob("sisimai+set-of-emails/*.eml"))):
        pytest.skip("the public test mail is absent")
    assert [file.name for file in files if not parse(file.read_bytes(), NOW).automatic] == []


def test_a_bounce_that_a_person_forwards_is_theirs():
    report = (
        "Content-Type: multipart/report; boundary=r\n\n--r\nContent-Type: message/delivery-status\n\nAction: failed"
    )
    body = f"--m\n\nWhy is this?\n--m\nContent-Type: message/rfc822\n\n{report}\n--m--"
    assert parse(eml(body=body, Content_Type="multipart/mixed; boundary=m"), NOW).is_from_person
