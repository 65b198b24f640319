"""The mailbox never changes, by the server's own account."""

import re
import threading
from datetime import UTC, datetime

from kotonia.home.config import load_config
from kotonia.mail.imap import Imap
from kotonia.ops.sync import Sync
from testkit.factories import eml
from tests.mail.mailboxes import ago, subjects

_ITEM = r"FLAGS|INTERNALDATE|RFC822\.SIZE|BODYSTRUCTURE|ENVELOPE|BODY\.PEEK\[[\w.]*\](<0\.\d+>)?"
_READS = re.compile(rf"(ID|LIST|EXAMINE|STATUS|UID SEARCH) .*|IDLE|DONE|LOGOUT|UID FETCH [\d,]+ \((({_ITEM}) ?)+\)")


def test_only_read_commands_are_sent_and_no_flag_changes(db, home, server):
    flags = [(), ["\\Seen"], ["\\Answered", "\\Flagged"], ["\\Deleted"]]
    files = [server.deliver(eml(f"mail {number}"), flags=each) for number, each in enumerate(flags)]
    files.append(server.deliver(eml("large", "word\r\n" * 200_000)))
    files.append(server.deliver(eml("old"), date=ago(days=9)))
    files.append(server.deliver(eml("reply"), "Sent"))
    before = {file: file.read_bytes() for file in files}

    account = server.account()
    assert len(subjects(db, home, account)) == 5
    server.new_uidvalidity()
    assert subjects(db, home, account) == []
    sync = Sync(db, home, load_config(home), ago(days=30), lambda *_: None, datetime.now(UTC))
    sync.index(account, ())
    assert sync.indexed == 1
    with Imap(home, account) as imap:
        inbox, sent = imap.folders()
        imap.open(inbox)
        imap.salvage("1")
        imap.newest(sent)
        imap.wait(0, threading.Event())

    commands = server.commands()
    assert [command for command in commands if not _READS.fullmatch(command)] == []
    assert all(word in " ".join(commands) for word in ("BODY.PEEK[]", "BODYSTRUCTURE", "STATUS", "IDLE"))
    # A Maildir keeps a message's flags in its file name, and \Recent in its place.
    now = [*server.root.glob("mail/**/new/*"), *server.root.glob("mail/**/cur/*")]
    assert {file: file.read_bytes() for file in now} == before


def test_the_class_offers_only_reading():
    offered = {name for name in dir(Imap) if not name.startswith("_")}
    listing = {"folders", "open", "survey", "changes", "written_before", "newest", "wait"}
    assert offered == listing | {"read", "salvage", "flags"}
