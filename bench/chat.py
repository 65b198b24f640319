"""Questions over 200 stored mails, typed into the real `kotonia chat` in a terminal, with the real model.

    python -m bench.chat [held_out | tuning]

Needs tmux. Passes if 80% are answered right with the right citation, and no unanswerable one gets an answer.
"""

import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from bench import chat_mail
from kotonia.home import Home
from tests.parts import wait_for


class Terminal:
    def __init__(self, folder, home):
        self.socket = str(Path(folder, "tmux"))
        command = shlex.join([sys.executable, "-m", "kotonia", "chat", "--home", str(home.root)])
        self.tmux("new-session", "-d", "-x", "400", "-y", "50", command)
        wait_for(lambda: self.screen().endswith("you>"))

    def tmux(self, *arguments):
        return subprocess.check_output(["tmux", "-S", self.socket, *arguments], text=True)

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-").rstrip()

    def ask(self, text):
        prompts = self.screen().count("you>")
        self.tmux("send-keys", "-l", text, ";", "send-keys", "Enter")
        while (screen := self.screen()).count("you>") == prompts or not screen.endswith("you>"):
            if screen.endswith("[N]o:"):
                self.tmux("send-keys", "n", "Enter")
            time.sleep(0.5)
        return screen.split("you>")[-2].partition("\n")[2].strip()


def main(name="held_out"):
    grades, seconds = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder, "home"))
        ids = chat_mail.fill(home, datetime.now(UTC))
        terminal = Terminal(folder, home)
        try:
            for question in chat_mail.questions(name):
                start = time.monotonic()
                answer = terminal.ask(question["ask"])  # all in one conversation, so topics change
                seconds.append(time.monotonic() - start)
                grades[grade := chat_mail.grade(question, answer, ids)] += 1
                print(f"{grade.upper()} ({seconds[-1]:.0f} s): {question['ask']}\n{answer}\n", flush=True)
        finally:
            terminal.tmux("kill-server")
    print(f"{dict(grades)}; median {sorted(seconds)[len(seconds) // 2]:.0f} s an answer")
    return grades["right"] < 4 * grades["wrong"] or grades["answered"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
