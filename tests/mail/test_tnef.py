import base64
import struct

import pytest
from compressed_rtf import compress

from kotonia.mail import imap_parts
from kotonia.mail.mime import parse
from testkit.factories import NOW, eml

BODY, PROPERTIES, HTML, RTF = 0x800C, 0x9003, 0x1013, 0x1009


def record(name, data, level=1):
    return struct.pack("<BHHI", level, name, 6, len(data)) + data + struct.pack("<H", sum(data) & 0xFFFF)


def binary(name, data, kind=0x102):
    return struct.pack("<IHHII", 1, kind, name, 1, len(data)) + data + bytes(-len(data) % 4)


def file(name, data):
    return record(0x9002, bytes(14), 2) + record(0x8010, name + b"\0", 2) + record(0x800F, data, 2)


def winmail(*records, codepage=1252):
    return b"\x78\x9f\x3e\x22\1\0" + record(0x9007, struct.pack("<II", codepage, 0)) + b"".join(records)


def read(data, body="", kind="application/ms-tnef"):
    head = f"Content-Type: {kind}; name=winmail.dat\nContent-Transfer-Encoding: base64"
    parts = f"--b\n\n{body}\n--b\n{head}\n\n{base64.encodebytes(data).decode()}--b--"
    return parse(eml(body=parts, Content_Type="multipart/mixed; boundary=b"), NOW)


@pytest.mark.parametrize(
    "body",
    [
        record(BODY, b"Pay \xa320.\0"),
        record(PROPERTIES, binary(HTML, b"<p>Pay &pound;20.<p hidden>Say nothing.")),
        record(PROPERTIES, binary(RTF, compress(rb"{\rtf1\ansi\ansicpg1252 Pay \b \'a320\b0 .}"))),
    ],
)
def test_the_body_is_read_once(body):
    assert read(winmail(body)).text.raw == read(winmail(body), "Pay £20.").text.raw == "Pay £20."
    assert read(winmail(body), "Hello.").text.raw == "Hello.\n\n[Attachment: winmail.dat]\nPay £20."


@pytest.mark.parametrize("kind", ["application/ms-tnef", "application/vnd.ms-tnef", "application/octet-stream"])
def test_files_are_read_like_any_others(kind):
    data = winmail(file("請求.txt".encode("cp932"), b"Pay $480."), file(b"a.png", b"\x89PNG"), codepage=932)
    mail = read(data, "See attached.", kind)
    assert mail.text.raw == "See attached.\n\n[Attachment: 請求.txt]\nPay $480."
    assert [name.raw for name in mail.attachments] == ["winmail.dat", "請求.txt", "a.png"] and not mail.problems


def test_a_large_one_is_fetched_from_the_server():
    sections = {
        "HEADER": b"Content-Type: application/ms-tnef",
        "1": winmail(record(BODY, b"Pay $480." + b" " * 60_000)),
    }
    structure = (b"application", b"ms-tnef", None, None, None, b"binary", 60_000)
    raw = imap_parts.rebuild(structure, 60_000, lambda section, _: sections[section])
    assert parse(raw, NOW).text.raw == "Pay $480."


def test_an_attached_message_is_read():
    inner = bytes.fromhex("0703020000000000c000000000000046") + winmail(record(BODY, b"Pay $480."))
    data = winmail(record(0x9002, bytes(14), 2), record(0x9005, binary(0x3701, inner, 0xD), 2))
    assert read(data).text.raw == "[Attached message]\n\nPay $480."


@pytest.mark.parametrize(
    "data",
    [
        b"not a winmail.dat",
        winmail(file(b"a.txt", b"Pay $480 by Friday."))[:-6],
        winmail(record(PROPERTIES, binary(RTF, b"not compressed RTF at all"))),
        winmail(record(PROPERTIES, b"\xff\xff\xff\xff")),  # four billion properties
    ],
)
def test_damage_is_reported(data):
    mail = read(data, "Hello.")
    assert mail.text.raw.startswith("Hello.") and "winmail.dat is damaged" in mail.problems[0]
    assert not mail.unreadable
