"""Urgent mail is pushed within 15 s plus one model call, whatever the backlog.

Dovecot and the clock are real. A scripted model takes a second for each call, and has 200 mails to judge.
"""

import random
import sys
import tempfile
import threading
import time
from pathlib import Path

from kotonia.home import Home
from testkit.dovecot import dovecot
from testkit.factories import eml
from testkit.parts import wait_for
from testkit.push import recorder
from testkit.runs import tick
from testkit.scripted import KeywordModel

BACKLOG, URGENT, CALL, TARGET = 200, 5, 1, 15


class SlowModel(KeywordModel):
    def score_each(self, questions):
        time.sleep(CALL)
        return super().score_each(questions)


def main():
    with tempfile.TemporaryDirectory() as folder, dovecot() as server, recorder() as phone:
        (home := Home(Path(folder, "home"))).create()
        home.config.write_text(f'[[notify.channels]]\nurl = "{phone.url}"\n' + server.account_toml())
        home.checklist.write_text("- Tell me about bills.\n- Urgent: Always tell me about mail from:*@school.example\n")
        for number in range(BACKLOG):
            server.deliver(eml(f"Picnic {number}"))
        (run := threading.Thread(target=tick, args=(home, SlowModel()))).start()
        pauses, waits = random.Random(1), []
        for number in range(URGENT):
            time.sleep(pauses.uniform(0, 8))
            started = time.monotonic()
            server.deliver(eml("Fire drill", sender=f"office{number}@school.example"))
            wait_for(lambda: sum("Fire drill" in push["title"] for push in phone.taken) > len(waits))
            waits.append(time.monotonic() - started)
        assert run.is_alive(), "the backlog ended too soon"
        run.join()
    print("Seconds from Dovecot to the push:", *(f"{wait:.1f}" for wait in waits), f"(target: {TARGET + CALL})")
    return max(waits) > TARGET + CALL


if __name__ == "__main__":
    sys.exit(main())
