"""A button takes effect within 3 s, and Telegram's chat is answered by the real model. It prints what the phone gets.

Dovecot, ntfy, the daemon and the model are real. Telegram is the tests' stand-in.
"""

import sys
import tempfile
import time
from pathlib import Path

from kotonia.daemon import lock
from kotonia.home import Home
from kotonia.store import agent_log
from kotonia.store.db import connect
from testkit.daemons import daemon
from testkit.dovecot import dovecot
from testkit.factories import eml
from testkit.parts import wait_for
from testkit.push import ntfy, press
from testkit.telegram import telegram

TARGET = 3
BILL = """Dear Sam,

Your water bill for the quarter is ready. We hold no direct debit for your account, so please pay it yourself.

Amount due: £41.50
Due date: 15 January 2027
Account number: 7731-0042

Customer Accounts, City Water"""


def main():
    with tempfile.TemporaryDirectory() as folder, dovecot() as server, ntfy(Path(folder)) as app, telegram() as bot:
        (home := Home(Path(folder, "home"))).create()
        web = '[web]\nsearxng_url = "http://127.0.0.1:1"\n'
        home.config.write_text(web + app.toml() + bot.toml(home) + server.account_toml())
        home.checklist.write_text("- Tell me about bills I have to pay.\n")
        server.deliver(eml("Your December bill", BILL, "City Water <billing@water.example>"))
        with connect(home.database) as db, daemon(home):
            [push] = wait_for(app.messages, 900)
            print(push["title"], push["message"], *(f"[{each['label']}]" for each in push["actions"]), sep="\n")
            waits = []
            for label in ("Snooze", "Done", "Noise"):
                before, started = agent_log.latest(db, 99), time.monotonic()
                press(push, label)
                wait_for(lambda before=before: agent_log.latest(db, 99) != before)
                waits.append(time.monotonic() - started)
                print(f"{label}: {waits[-1]:.2f} s", flush=True)
            wait_for(lambda: lock.running(home).next_run, 900)
            started = time.monotonic()
            bot.write("Which account number is this for?", reply_to_message=bot.said("December bill"))
            answer = wait_for(lambda: bot.sent[1:], 900)[0]["text"]
            print(f"Telegram, after {time.monotonic() - started:.0f} s:\n{answer}")
    return max(waits) > TARGET or "7731-0042" not in answer


if __name__ == "__main__":
    sys.exit(main())
