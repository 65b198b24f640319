"""`kotonia init`, without a terminal and in one."""

import contextlib
import json
import os
import pty
import select
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from kotonia.home import Home
from kotonia.home.config import load_config
from testkit.dovecot import PASSWORD


def init(*dialogue):
    """Run it in a terminal, typing each answer after its question. Returns the exit code and the screen."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "kotonia", "init"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True) as run:
        os.close(theirs)
        screen, asked = b"", 0
        try:
            for question, answer in dialogue:
                while question.encode() not in screen[asked:] or not screen.endswith(b": "):
                    assert select.select([ours], [], [], 30)[0], f"no {question!r} in {screen.decode()}"
                    screen += os.read(ours, 4096)
                asked = len(screen)
                os.write(ours, f"{answer}\n".encode())
            with contextlib.suppress(OSError):  # the end of a terminal's output
                while select.select([ours], [], [], 30)[0]:
                    screen += os.read(ours, 4096)
            return run.wait(30), screen.decode()
        finally:
            run.kill()
            os.close(ours)


def login(server, password):
    hosting = [("Who hosts it", "127.0.0.1"), ("Port", server.port), ("Security", "none")]
    return [*hosting, ("User name", "sam"), ("Password", password)]


def test_without_a_terminal_it_asks_nothing_and_overwrites_nothing(kotonia):
    home = Home.find()
    assert kotonia("init").returncode == 0
    assert {path.stat().st_mode & 0o777 for path in home.root.iterdir()} == {0o600}
    assert home.root.stat().st_mode & 0o777 == 0o700
    home.checklist.write_text("- Mine.")
    home.config.unlink()
    assert "Created config.toml in" in kotonia("init").stdout
    assert home.checklist.read_text() == "- Mine."


def test_the_whole_interview_with_mistakes_on_the_way(home, server):
    pushes = []

    class Ntfy(BaseHTTPRequestHandler):
        def do_POST(self):
            pushes.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    server.folder("Sent"), server.folder("請求書")
    home.config.write_text(before := "# My own comment\n" + home.config.read_text())
    with HTTPServer(("127.0.0.1", 0), Ntfy) as ntfy:
        threading.Thread(target=ntfy.handle_request, daemon=True).start()
        code, screen = init(
            *[("email address", "sam@home.example"), ("short name", ""), *login(server, "mistyped")],
            *[("Try again", ""), ("Address", ""), *login(server, PASSWORD)],
            *[("Numbers of the folders", "7"), ("Numbers of the folders", "1"), ("another account", "")],
            *[("Time zone", "Mars/Olympus"), ("Time zone", "Asia/Tokyo"), ("Language", "ja")],
            *[("ntfy server", f"http://127.0.0.1:{ntfy.server_port}"), ("Press Enter", ""), ("arrive", "")],
            ("Fetch the language model", "n"),
        )
    assert code == 0 and "refused the login" in screen and "found in Sent" in screen
    config, text = load_config(home), home.config.read_text()
    [account], [channel] = config.accounts, config.notify.channels
    assert (config.timezone, config.language, account.folders) == ("Asia/Tokyo", "ja", ("INBOX", "請求書"))
    assert account.password_file.read_text() == f"{PASSWORD}\n" and PASSWORD not in text + screen
    assert account.password_file.stat().st_mode & 0o777 == 0o600
    assert channel.url.endswith(f"/{pushes[0]['topic']}") and pushes[0]["topic"] in screen
    assert channel.reply_url.startswith(f"http://127.0.0.1:{ntfy.server_port}/") and channel.reply_url != channel.url
    assert "▀" in screen  # the QR code
    lost = set(before.splitlines()) - set(text.splitlines())
    assert {line.split()[1] for line in lost} <= {"timezone", "language"}  # the examples that were filled in

    assert init(("another account", ""), ("Fetch the language model", "n"))[0] == 0
    assert home.config.read_text() == text


def test_an_account_that_is_given_up_leaves_no_password(home, server):
    home.config.write_text('timezone = "UTC"\n[model]\npath = "mine.gguf"\n')
    code, _ = init(
        *[("email address", "sam@home.example"), ("short name", ""), *login(server, "mistyped")],
        *[("Try again", "n"), ("Keep the account", "n"), ("Language", "en"), ("ntfy server", "")],
    )
    assert code == 0 and not list(home.root.glob("secrets/*"))
    assert home.config.read_text() == 'language = "en"\ntimezone = "UTC"\n[model]\npath = "mine.gguf"\n'


def test_a_known_provider_is_filled_in_and_explained(home):
    # The input ends before a password is given, so nothing is contacted.
    code, screen = init(("email address", "sam@gmail.com"), ("short name", ""), ("User name", "\x04"))
    assert code == 1 and "imap.gmail.com" in screen and "app password" in screen
