"""Questions over 200 stored mails, typed into the real `kotonia chat` in a terminal, with the real model.

    python -m bench.chat [held_out | tuning]

It passes if 80% are answered right with the right citation and no unanswerable one gets an answer.
"""

import os
import pty
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from bench import chat_mail
from kotonia.home import Home
from kotonia.trust import Untrusted, inert

# prompt_toolkit switches bracketed paste on while it reads a request.
READING, READ = b"\x1b[?2004h", b"\x1b[?2004l"


class Terminal:
    def __init__(self, home):
        self.keys, screen = pty.openpty()
        command = [sys.executable, "-m", "kotonia", "chat", "--home", home.root]
        env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.chat = subprocess.Popen(command, stdin=screen, stdout=screen, stderr=screen, env=env)
        os.close(screen)
        self.until_prompt()

    def until_prompt(self):
        seen = b""
        while READING not in seen:
            seen += os.read(self.keys, 4096)
            if seen.endswith(b"[N]o: "):
                os.write(self.keys, b"n\n")
        return seen.partition(READING)[0]

    def ask(self, text):
        os.write(self.keys, f"{text}\r".encode())
        shown = inert(Untrusted(self.until_prompt().partition(READ)[2].decode()))
        return "\n".join(filter(str.strip, re.sub(". Ctrl-C stops this answer", "", shown).splitlines()))


def main(name="held_out"):
    grades, seconds = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, "home"))
        ids = chat_mail.fill(home, datetime.now(UTC))
        terminal = Terminal(home)
        try:
            for question in chat_mail.questions(name):
                start = time.monotonic()
                answer = terminal.ask(question["ask"])  # all in one conversation, so topics change
                seconds.append(time.monotonic() - start)
                grades[grade := chat_mail.grade(question, answer, ids)] += 1
                print(f"{grade.upper()} ({seconds[-1]:.0f} s): {question['ask']}\n{answer}\n", flush=True)
        finally:
            terminal.chat.kill()
    print(f"{dict(grades)}; median {sorted(seconds)[len(seconds) // 2]:.0f} s an answer")
    return grades["right"] < 4 * grades["wrong"] or grades["answered"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
