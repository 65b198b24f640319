"""Other servers' faults, played by a proxy in front of a real Dovecot."""

import re
import time
from datetime import UTC, datetime

import pytest
from imapclient import SocketTimeout

from kotonia.errors import MailError
from kotonia.mail import imap, imap_login, pull
from kotonia.mail.imap import Imap
from testkit.dovecot import dovecot
from testkit.factories import eml
from tests.mail.mailboxes import Reply, ago, fetch, quirky, subjects

FAILURES = {
    "refused": Reply(b"TAG NO [SERVERBUG] Internal error\r\n"),
    "hung up": Reply(),
    "silent": Reply(b""),
    "no body": Reply(b"* 2 FETCH (UID 2)\r\nTAG OK Done\r\n"),
    "nil": Reply(b"* 2 FETCH (UID 2 BODY[] NIL)\r\nTAG OK Done\r\n"),
    "empty": Reply(b'* 2 FETCH (UID 2 BODY[] "")\r\nTAG OK Done\r\n'),
    "garbled": Reply(b"* 2 FETCH (UID 2 BODY[] ((private\r\nTAG OK Done\r\n"),
}


@pytest.fixture
def proxy(server):
    with quirky(server) as quirks:
        yield quirks


def fail(proxy, items, failure=FAILURES["refused"], uid=rb"2"):
    def command(line):
        if re.search(rb"FETCH (\d+,)*%s(,\d+)* \(.*(%s)" % (uid, items), line):
            raise failure
        return line

    proxy.command = command


@pytest.fixture
def three(server):
    for subject in ("one", "two", "three"):
        server.deliver(eml(subject, f"Body {subject}"))


@pytest.mark.usefixtures("three")
@pytest.mark.parametrize("failure", FAILURES)
def test_a_passing_failure_blocks_nothing_and_costs_nothing(db, home, proxy, failure, monkeypatch):
    if failure == "silent":
        monkeypatch.setattr(imap_login, "TIMEOUT", SocketTimeout(connect=20, read=1))
    fail(proxy, b"BODY", FAILURES[failure])
    new, [error] = fetch(db, home, proxy.account)
    assert sorted(new) == ["one", "three"] and "cannot fetch 1 of the messages in INBOX" in error
    proxy.reset()
    new, errors = fetch(db, home, proxy.account)
    assert not errors and new["two"].mail.text.raw == "Body two" and not new["two"].mail.unreadable


@pytest.mark.usefixtures("three")
@pytest.mark.parametrize(
    ("items", "subject", "sender"),
    [
        (rb"BODY.PEEK\[\]", "two", "ada@friend.example"),
        (b"BODY", "two", "ada@friend.example"),  # from the ENVELOPE
        (b"", "Message 2 in INBOX of sam", ""),
    ],
)
def test_a_lasting_failure_is_reported_once_with_what_is_known(db, home, proxy, items, subject, sender):
    fail(proxy, items)
    for _ in range(pull.ATTEMPTS - 1):
        assert fetch(db, home, proxy.account)[1]
    new, errors = fetch(db, home, proxy.account)
    [mail] = [stored.mail for stored in new.values()]
    assert not errors and mail.unreadable
    assert mail.subject.raw.startswith(subject) and mail.sender.raw == sender
    assert subjects(db, home, proxy.account, ago(hours=-2)) == []
    proxy.reset()
    assert subjects(db, home, proxy.account, ago(hours=-9)) == []
    assert db.execute("SELECT 1 FROM mail WHERE parsed LIKE '%Body two%'").fetchone()


def test_many_failing_messages_do_not_block_the_one_behind_them(db, home, server, proxy, monkeypatch):
    monkeypatch.setattr(imap, "MOST_FAILURES", 5)
    monkeypatch.setattr(imap, "BODIES", 2)
    for number in range(7):
        server.deliver(eml(f"broken {number}"))
    server.deliver(eml("good"))
    fail(proxy, b"BODY", uid=rb"[1-7]")
    assert "keeps failing" in fetch(db, home, proxy.account)[1][0]
    assert list(fetch(db, home, proxy.account)[0]) == ["good"]


def test_an_old_message_that_gives_no_date_is_not_taken_for_new(db, home, server, proxy):
    for days in (9, 8, 7, 0):
        server.deliver(eml(f"{days} days"), date=ago(days=days))
    fail(proxy, b"")
    assert subjects(db, home, proxy.account) == ["0 days"]


def test_a_message_deleted_before_it_is_fetched_is_no_error(db, home, server, proxy):
    server.deliver(eml("one"))
    file = server.deliver(eml("two"))
    fail(proxy, b"BODY")
    assert fetch(db, home, proxy.account)[1]
    file.unlink()
    proxy.reset()
    assert subjects(db, home, proxy.account) == []


def test_a_server_that_never_answers_times_out(db, home, proxy, monkeypatch):
    monkeypatch.setattr(imap_login, "TIMEOUT", SocketTimeout(connect=0.2, read=0.2))
    proxy.answer = lambda line: b""
    assert "timed out" in fetch(db, home, proxy.account)[1][0]


def test_uidvalidity_zero(db, home, server, proxy):
    proxy.answer = lambda line: re.sub(rb"UIDVALIDITY \d+", b"UIDVALIDITY 0", line)
    files = [server.deliver(eml(subject)) for subject in ("one", "two")]
    assert subjects(db, home, proxy.account) == ["one", "two"]
    assert subjects(db, home, proxy.account) == []
    for file in files:
        file.unlink()
    server.deliver(eml("three"))
    server.new_uidvalidity()
    assert subjects(db, home, proxy.account) == ["three"]


def test_an_unescaped_ampersand_in_a_folder_name(db, home, server, proxy):
    proxy.answer = lambda line: line.replace(b"R&-D", b"R&D")
    proxy.command = lambda line: line.replace(b"R&-D", b"wrong").replace(b"R&D", b"R&-D")
    server.deliver(eml("one"), "R&D")
    server.deliver(eml("two"), "R&D-team")
    server.deliver(eml("three"), "2026")
    account = proxy.account.model_copy(update={"folders": ("R&D", "R&D-team", "2026")})
    assert subjects(db, home, account) == ["one", "three", "two"]


def test_id_comes_before_examine_as_163_wants(db, home, server):
    assert subjects(db, home, server.account()) == []
    assert [command.split()[0] for command in server.commands()[:3]] == ["ID", "LIST", "EXAMINE"]


def test_gmail_labels_are_one_message_and_all_mail_holds_the_owners_own(db, home, server, proxy):
    def answer(line):
        line = re.sub(rb'\(.*\)(?= "\." All)', rb"(\\All)", line.replace(b" IDLE ", b" IDLE X-GM-EXT-1 "))
        line = line.replace(b"(UID 1 RFC822", b"(UID 1 X-GM-MSGID 71 X-GM-THRID 7 X-GM-LABELS () RFC822")
        return line.replace(b"(UID 2 RFC822", rb'(UID 2 X-GM-MSGID 72 X-GM-THRID 7 X-GM-LABELS ("\\Sent") RFC822')

    proxy.answer, proxy.command = answer, lambda line: re.sub(rb" X-GM-\w+", b"", line)
    server.deliver(eml("bill"))
    server.deliver(eml("bill, in other bytes"), "All")
    server.deliver(eml("my reply"), "All")
    assert subjects(db, home, proxy.account.model_copy(update={"folders": ("INBOX", "All")})) == ["bill"]
    assert [row[0] for row in db.execute("SELECT subject FROM mail WHERE outgoing")] == ["my reply"]
    assert [row[0] for row in db.execute("SELECT thread FROM mail")] == ["sam:7", "sam:7"]


def test_in_all_mail_a_draft_is_not_kept_and_mail_to_oneself_is_judged(db, home, server, proxy):
    def answer(line):
        line = re.sub(rb'\(.*\)(?= "\." All)', rb"(\\All)", line.replace(b" IDLE ", b" IDLE X-GM-EXT-1 "))
        line = line.replace(b"(UID 1 RFC822", rb'(UID 1 X-GM-LABELS ("\\Draft") RFC822')
        return line.replace(b"(UID 2 RFC822", rb'(UID 2 X-GM-LABELS ("\\Inbox" "\\Sent") RFC822')

    proxy.answer, proxy.command = answer, lambda line: re.sub(rb" X-GM-\w+", b"", line)
    for subject in ("a draft", "Disk 2 has failed"):
        server.deliver(eml(subject, sender="sam@home.example"), "All")
    assert subjects(db, home, proxy.account.model_copy(update={"folders": ("All",)})) == ["Disk 2 has failed"]
    assert [row[0] for row in db.execute("SELECT subject FROM mail")] == ["Disk 2 has failed"]


def test_a_summer_date_is_exact_in_winter_and_a_winter_date_in_summer(home, server, monkeypatch):
    dates = [datetime(2026, month, 1, 12, tzinfo=UTC) for month in (1, 7)]
    for date in dates:
        server.deliver(eml(), date=date)
    with monkeypatch.context() as patch, Imap(home, server.account()) as source:
        patch.setenv("TZ", "Europe/London")
        time.tzset()
        source.open(source.folders()[0])
        arrivals = source.survey()[1]
    time.tzset()
    assert list(arrivals.values()) == [date.timestamp() for date in dates]


@pytest.mark.parametrize(("configured", "read"), [(None, ["Out", "Sent"]), ("Sent", ["Sent"]), ("", [])])
def test_sent_is_found_by_its_mark_and_its_name_unless_configured(db, home, configured, read):
    settings = "namespace inbox {\ninbox = yes\nmailbox Out {\nspecial_use = \\Sent\n}\n}\n"
    with dovecot(settings=settings) as server:
        for folder in ("Sent", "Out"):
            server.deliver(eml(), folder)
        assert subjects(db, home, server.account(sent_folder=configured)) == []
    assert [row[0] for row in db.execute("SELECT folder FROM mail WHERE outgoing ORDER BY 1")] == read


@pytest.mark.parametrize("name", [b"Who\tWhat\tWhen", b"Old bills", b'say "hi" (2', b"2026"])
def test_an_unquoted_folder_name_stops_no_fetching(db, home, server, proxy, name):
    server.deliver(eml("one"))
    odd = b'* LIST (\\HasNoChildren) "." %s\r\n' % name
    proxy.answer = lambda line: odd + line if line.startswith(b"* LIST") else line
    assert subjects(db, home, proxy.account) == ["one"]
    assert [each.split() for each in pull.unwatched_folders(db, proxy.account)] == [name.decode().split()]


@pytest.mark.parametrize(("drops", "found"), [(1, ["bill", "one"]), (99, ["bill"])])
def test_a_dropped_examine_fails_no_other_folder(db, home, server, proxy, drops, found):
    server.deliver(eml("one"))
    server.deliver(eml("bill"), "Bills")
    left = list(range(drops))

    def command(line):
        if b"EXAMINE" in line and b"INBOX" in line and left:
            left.pop()
            raise Reply
        return line

    proxy.command = command
    new, errors = fetch(db, home, proxy.account.model_copy(update={"folders": ("INBOX", "Bills")}))
    assert (sorted(new), len(errors)) == (found, 2 - len(found))


@pytest.mark.parametrize("words", [b"[ALERT] Too many simultaneous connections. (Failure)", b"[LIMIT] Slow down"])
def test_a_connection_limit_is_no_wrong_password(home, proxy, words):
    def command(line):
        if b"LOGIN" in line:
            raise Reply(b"TAG NO %s\r\n" % words)
        return line

    proxy.command = command
    with pytest.raises(MailError, match="too many connections") as raised:
        Imap(home, proxy.account)
    assert not isinstance(raised.value, imap_login.LoginRefused)
