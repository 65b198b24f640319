"""Mail and faults, seeded: none lost, none judged twice, and no repeated push but for a lost receipt.

Dovecot, ntfy and the kills are real, and the model is scripted. Each round delivers mail, starts a run, and
strikes after a random number of the run's progress beats. The full disk is RLIMIT_FSIZE, lowered mid-run.
"""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from kotonia.home import Home
from kotonia.progress import PIPE_VARIABLE
from kotonia.store.db import connect
from tests.dovecot import dovecot
from tests.factories import eml
from tests.push import accounted, ntfy

TICK = Path(__file__).parents[1] / "tests" / "scripted_tick.py"
CHECKLIST = "- Tell me about invoices.\n- Always tell me about mail from:*@school.example\n"
KINDS = [  # subject, domain, whether it should alert
    ("Two invoices", "supplier.example", True),
    ("Sports day", "school.example", True),
    *[("Geese on the lake", "friend.example", False)] * 6,
]
FAULTS = ["kill", "dropped connection", "server restart", "new UIDVALIDITY", "full disk", "push down"]
CAN_LOSE_A_RECEIPT = ("kill", "full disk", "push down")


class Soak:
    def __init__(self, home, server, phone, seed):
        self.home, self.server, self.phone, self.random = home, server, phone, random.Random(seed)
        self.wanted = {}  # Message-ID: whether it should alert
        self.judged = {}  # mail id: when
        self.receipts, self.pushes = set(), set()
        self.tally, self.failures = Counter(), []
        self.beats = 0  # in a run with no fault

    def deliver(self, count):
        for _ in range(count):
            subject, domain, wanted = self.random.choice(KINDS)
            key = f"<{len(self.wanted)}@soak.example>"
            sender = f"p{self.random.randrange(300)}@{domain}"
            self.server.deliver(eml(subject, f"{subject}, as promised.", sender, Message_ID=key))
            self.wanted[key] = wanted

    def round(self, fault=None):
        """One run, and its exit status."""
        reading, writing = os.pipe()
        environment = os.environ | {PIPE_VARIABLE: str(writing), "XDG_CACHE_HOME": str(self.home.root)}
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, TICK, self.home.root]
        with subprocess.Popen(command, pass_fds=[writing], env=environment, **options) as run:
            os.close(writing)
            with os.fdopen(reading, "rb") as pipe:
                if fault:
                    beats = self.moment(fault)
                    reached = len(pipe.read(beats)) == beats
                    time.sleep(self.random.random() * 0.005)
                    self.tally[fault] += 1
                    self.tally["struck during a run"] += reached and run.poll() is None
                    self.strike(fault, run)
                rest = len(pipe.read())
            log = run.stderr.read()
        self.beats = self.beats if fault else rest
        self.tally["runs that failed"] += run.returncode != 0
        if fault == "server restart":
            self.server.start()
        if fault == "push down":
            self.phone.start()
        self.check(fault, log)
        return run.returncode

    def moment(self, fault):
        """Early for the mail server, which only the start of a run uses."""
        return self.random.randint(1, self.beats if fault in CAN_LOSE_A_RECEIPT else self.beats // 8 + 1)

    def strike(self, fault, run):
        def fill_disk():
            with suppress(ProcessLookupError):
                resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (0, 0))

        actions = [run.kill, self.server.drop_connections, self.server.stop, self.server.new_uidvalidity]
        dict(zip(FAULTS, [*actions, fill_disk, self.phone.stop], strict=True))[fault]()

    def check(self, fault, log):
        """What ntfy took in this run against the receipts that the run wrote."""
        with connect(self.home.database) as db:
            judged = dict(db.execute("SELECT mail_id, judged FROM verdicts").fetchall())
            receipts = {row[0] for row in db.execute("SELECT alert_id FROM outbox WHERE sent")}
        pushes = [push for push in self.phone.messages() if push["id"] not in self.pushes]
        named = " ".join(ids for push in pushes for ids in re.findall(r"\bID:? ([\d, ]+)", push["message"]))
        unreceipted = sum(map(accounted, pushes)) - len(receipts - self.receipts)
        excused = (0, accounted(pushes[-1])) if pushes and fault in CAN_LOSE_A_RECEIPT else (0,)
        self.expect(self.judged.items() <= judged.items(), f"{fault}: a verdict was changed or removed")
        self.expect(not self.receipts & set(map(int, re.findall(r"\d+", named))), f"{fault}: a repeat")
        self.expect(unreceipted in excused, f"{fault}: {unreceipted} more pushed than receipted")
        self.expect("Traceback" not in log, f"{fault}: {log}")
        self.tally["lost receipts"] += unreceipted > 0
        self.judged, self.receipts = judged, receipts
        self.pushes.update(push["id"] for push in pushes)

    def settle(self):
        """Runs with no fault until one is clean, then the final count."""
        self.expect(any(self.round() == 0 or time.sleep(2) for _ in range(40)), "no clean run at the end")
        with connect(self.home.database) as db:
            sql = "SELECT message_id, alert FROM mail LEFT JOIN verdicts ON mail_id = id"
            verdicts = Counter(map(tuple, db.execute(sql)))
            alerts = dict(db.execute("SELECT id, kind FROM alerts").fetchall())
            self.expect(db.execute("PRAGMA integrity_check").fetchone()[0] == "ok", "a corrupt database")
        wanted = Counter(self.wanted.items())
        self.expect(verdicts == wanted, f"missing {wanted - verdicts}; extra {verdicts - wanted}")
        self.expect(list(alerts.values()).count("mail") == sum(self.wanted.values()), "not one alert a match")
        self.expect(alerts.keys() == self.receipts, "an alert was never pushed")
        self.tally.update(mails=len(self.wanted), alerts=len(alerts), pushes=len(self.pushes))

    def expect(self, condition, failure):
        if not condition:
            self.failures.append(failure)


def soak(folder, mails, faults, seed):
    home = Home(folder / "home")
    home.create()
    with dovecot() as server, ntfy(folder) as phone:
        notify = f'[notify]\nflood_minutes = 0\n[[notify.channels]]\nurl = "{phone.url}"\n'
        home.config.write_text(notify + server.account_toml())
        home.checklist.write_text(CHECKLIST)
        test = Soak(home, server, phone, seed)
        plan = (FAULTS * faults)[:faults]
        test.random.shuffle(plan)
        for number, fault in enumerate([None, None, *plan], 1):  # the first reads the rules, the second is typical
            test.deliver(mails * number // (faults + 2) - len(test.wanted))
            test.round(fault)
        test.settle()
    return test


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"mails": 5000, "faults": 200, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as folder:
        test = soak(Path(folder), **vars(parser.parse_args()))
    print(*(f"{name}: {count}" for name, count in sorted(test.tally.items())), *test.failures, sep="\n")
    return int(bool(test.failures))


if __name__ == "__main__":
    sys.exit(main())
