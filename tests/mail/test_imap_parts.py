"""Large messages, fetched by part from a real Dovecot."""

import re
from email.message import EmailMessage
from email.policy import SMTP

import pytest

from kotonia.mail import imap_parts
from kotonia.mail.imap import Imap
from kotonia.mail.mime import parse
from testkit.factories import NOW, SHARED_MAIL, eml
from tests.mail.mailboxes import Reply, fetch, quirky, subjects

INVITATION = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Roof inspection\nEND:VEVENT\nEND:VCALENDAR\n"


def with_video(subject, text):
    """The attachment comes first, where it would hide the text from a plain prefix."""
    message, words = EmailMessage(SMTP), EmailMessage(SMTP)
    message["From"], message["Subject"] = "ada@friend.example", subject
    message.add_attachment(b"<film>", "video", "mp4", filename="屋根.mp4")
    words.set_content("See the HTML.")
    words.add_alternative(f"<p>{text}</p>", subtype="html", charset="iso-2022-jp")
    message.attach(words)
    return message


def filmed(message, megabytes=2):
    """As bytes, with each video at its size. The email package would take seconds to write them."""
    return message.as_bytes().replace(b"PGZpbG0+", (b"A" * 76 + b"\r\n") * (megabytes * 10**6 // 57))


def test_a_30_mb_attachment_stays_on_the_server(db, home, server):
    message = with_video("roof", "修理代は3万円です")
    message.add_attachment(INVITATION.encode(), "application", "octet-stream", filename="visit.ics")
    message.add_attachment(with_video("earlier", "The gutter leaks too."))
    server.deliver(filmed(message, 30))
    received = []
    with quirky(server) as proxy:
        proxy.answer = lambda line: received.append(len(line)) or line
        mail = fetch(db, home, proxy.account)[0]["roof"].mail
    assert sum(received) < 20_000
    assert all(words in mail.text.raw for words in ("修理代は3万円です", "Roof inspection", "gutter leaks"))
    assert "屋根.mp4" in [name.raw for name in mail.attachments]
    assert not mail.unreadable


def test_a_passing_failure_of_one_part_costs_nothing_and_the_hash_is_stable(db, home, server):
    def refuse(line):
        if b"[2.2]" in line:
            raise Reply(b"TAG NO Busy\r\n")
        return line

    server.deliver(filmed(with_video("roof", "It is $300.")))
    with quirky(server) as proxy:
        proxy.command = refuse
        new, errors = fetch(db, home, proxy.account)
        assert errors and not new
        proxy.reset()
        assert "It is $300." in fetch(db, home, proxy.account)[0]["roof"].mail.text.raw
        server.new_uidvalidity()
        assert subjects(db, home, proxy.account) == []


def test_text_past_a_limit_is_reported(db, home, server):
    server.deliver(eml("long", "The start.\r\n" + "more words\r\n" * 300_000))
    many = with_video("many", "The start.")
    for number in range(imap_parts.MAX_PARTS):
        many.add_attachment(f"Part {number}", disposition="inline")
    server.deliver(filmed(many))
    new, errors = fetch(db, home, server.account())
    assert not errors and len(new) == 2
    assert all(each.mail.unreadable and "The start." in each.mail.text.raw for each in new.values())


def test_a_broken_boundary_does_not_hide_the_text(db, home, server):
    body = "--wrong\r\n\r\nThe start.\r\n" + "more words\r\n" * 100_000
    server.deliver(eml("broken", body, Content_Type='multipart/mixed; boundary="right"'))
    assert "The start." in fetch(db, home, server.account())[0]["broken"].mail.text.raw


def test_a_structure_that_makes_no_sense_gives_the_start_of_the_message():
    raw = imap_parts.rebuild((b"text",), imap_parts.PLAIN_BYTES + 7, lambda section, length: b"x" * length)
    assert raw == b"X-Kotonia-Omitted: 7\r\n" + b"x" * imap_parts.PLAIN_BYTES


@pytest.mark.skipif(not SHARED_MAIL.exists(), reason="the public mail is absent")
def test_public_mail_reads_the_same_by_part_as_whole(home, server, monkeypatch):
    files = sorted(SHARED_MAIL.glob("postalsys*/**/*.eml")) + sorted(SHARED_MAIL.glob("ikvk*/**/*.eml"))
    for file in files:
        server.deliver(file.read_bytes())

    def texts():
        with Imap(home, server.account()) as source:
            source.open(source.folders()[0])
            messages = source.read(list(source.survey()[1]))
            return [re.findall(r"\w+", parse(message.raw, NOW).text.raw) for _, message in messages]

    whole = texts()
    monkeypatch.setattr(imap_parts, "LARGE", 200)
    assert len(whole) == len(files) > 0 and texts() == whole
