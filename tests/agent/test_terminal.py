import os
import pty
import select
import subprocess
import sys

from testkit.factories import make_mail, store_mail

READING = b"\x1b[?2004h"  # prompt_toolkit switches bracketed paste on while it reads a request


def until(keys, ending):
    seen = b""
    while ending not in seen:
        assert select.select([keys], [], [], 60)[0], seen
        seen += os.read(keys, 4096)
    return seen.decode()


def test_a_typed_conversation_goes_on_after_an_error_and_asks_before_it_writes(db, home):
    mail_id = store_mail(db, make_mail("Party", "Can you come?"))
    keys, screen = pty.openpty()
    command = [sys.executable, "-m", "kotonia", "chat", "--home", home.root]
    env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    chat = subprocess.Popen(command, stdin=screen, stdout=screen, stderr=screen, env=env)
    try:
        until(keys, READING)
        os.write(keys, b"/show 99\r")
        assert "There is no mail 99" in until(keys, READING)
        os.write(keys, f'/draft {mail_id} "Yes."\r'.encode())
        until(keys, b"[N]o: ")
        assert not list(home.root.glob("drafts/*"))
        os.write(keys, b"y\n")
        until(keys, READING)
        assert len(list(home.root.glob("drafts/*"))) == 1
        os.write(keys, b"\x04")
        assert chat.wait(60) == 0
    finally:
        chat.kill()
        chat.wait()
        os.close(keys), os.close(screen)
