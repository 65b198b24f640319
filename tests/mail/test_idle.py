import contextlib
import subprocess
import sys
import threading

import pytest

from kotonia.errors import MailError
from kotonia.home.config.accounts import Account
from kotonia.mail import idle
from kotonia.mail.oauth import TokenExpired
from testkit.factories import eml
from testkit.parts import wait_for
from tests.mail.mailboxes import quirky


@contextlib.contextmanager
def watching(home, account):
    """Gives an event that is set at each wake-up after the first."""
    woken, stop = threading.Event(), threading.Event()
    thread = threading.Thread(target=idle.watch, args=(home, account, woken.set, stop), daemon=True)
    thread.start()
    try:
        assert woken.wait(30)
        woken.clear()
        yield woken
    finally:
        stop.set()
        thread.join(30)
    assert not thread.is_alive()


@pytest.fixture
def short_cycles(monkeypatch):
    monkeypatch.setattr(idle, "CYCLE", 0.05)
    monkeypatch.setattr(idle, "MAILDIR_CYCLE", 0.05)


def test_idle_wakes_at_new_mail_and_outlives_a_dropped_connection(home, server, monkeypatch):
    monkeypatch.setattr(idle, "CYCLE", 3600)  # so only the server's word can wake it
    with watching(home, server.account()) as woken:
        wait_for(lambda: server.commands().count("IDLE") == 1)
        server.drop_connections()
        wait_for(lambda: server.commands().count("IDLE") == 2)
        assert not woken.is_set()
        server.deliver(eml())
        assert woken.wait(30)


def test_mail_that_came_while_the_server_was_down_wakes(home, server):
    with watching(home, server.account()) as woken:
        server.stop()
        server.deliver(eml())
        server.start()
        assert woken.wait(30)


@pytest.mark.usefixtures("short_cycles")
@pytest.mark.parametrize("quirk", ["says nothing", "has no IDLE"])
def test_a_server_that_does_not_announce_mail(home, server, quirk):
    with quirky(server) as proxy:
        if quirk == "has no IDLE":
            proxy.answer = lambda line: line.replace(b" IDLE", b"")
        else:
            proxy.answer = lambda line: b"" if line.endswith((b"EXISTS\r\n", b"RECENT\r\n")) else line
        with watching(home, proxy.account) as woken:
            server.deliver(eml())
            assert woken.wait(30)


@pytest.mark.usefixtures("short_cycles")
@pytest.mark.parametrize("local", [False, True])
def test_a_second_folder_wakes_too(home, server, local):
    server.folder("Bills")
    folders = ("Bills", "Missing", "INBOX")
    maildir = Account(name="a", maildir=server.folder("INBOX"), folders=folders)
    with watching(home, maildir if local else server.account(folders=folders)) as woken:
        server.deliver(eml(), "Bills")
        assert woken.wait(30)


def test_a_wrong_password_is_not_tried_again_soon(home, server):
    (server.root / "password").write_text("wrong")
    stop, pauses = threading.Event(), []
    stop.wait = lambda seconds: pauses.append(seconds) or stop.set()
    idle.watch(home, server.account(), pytest.fail, stop)
    assert pauses == [idle.LOGIN_PAUSE]


def test_watching_and_fetching_import_nothing_heavy():
    code = "import sys, kotonia.mail.idle, kotonia.mail.pull; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"msal", "requests", "httpx", "html5lib", "numpy", "pypdf"} & set(modules)


@pytest.mark.usefixtures("short_cycles")
def test_a_folder_with_mail_is_opened_once(home, server):
    server.deliver(eml())
    with watching(home, server.account()) as woken:
        wait_for(lambda: server.commands().count("IDLE") > 2)
        assert not woken.is_set()
        server.deliver(eml())
        assert woken.wait(30)
    assert sum("EXAMINE" in command for command in server.commands()) == 1


def test_a_token_that_expires_with_its_session_asks_for_one_run(home, monkeypatch):
    errors, wakes, stop = [MailError("hung up"), TokenExpired(), TokenExpired()], [], threading.Event()

    def looks(*_):
        raise errors.pop(0)

    monkeypatch.setattr(idle, "_looks", looks)
    stop.wait = lambda _: errors or stop.set()
    idle.watch(home, Account(name="a", maildir="mail"), lambda: wakes.append(len(errors)), stop)
    assert wakes == [1]
