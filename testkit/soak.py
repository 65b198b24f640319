"""Mail and faults through the real daemon, seeded: none lost, none judged twice, and every outage told.

Dovecot, ntfy and the kills are real, and the model is scripted. Each round delivers mail, causes one fault, lets a run
meet it, and mends it. The daemon also starts runs of its own, as IDLE and the edits wake it.
"""

import os
import random
import re
import shlex
import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

from kotonia.daemon import lock
from kotonia.home import Home
from kotonia.store.db import connect
from testkit.daemons import daemon
from testkit.dovecot import dovecot
from testkit.factories import eml
from testkit.parts import wait_for
from testkit.push import ntfy
from testkit.soak_faults import CAN_LOSE_A_RECEIPT, FAULTS

TICK = Path(__file__).with_name("scripted_tick.py")
CHECKLIST = """- Tell me about invoices.
- Always tell me about mail from:*@school.example
- Never tell me about mail from:*@shop.example account:personal
"""
KINDS = [  # subject, domain, whether it should alert
    ("Two invoices", "supplier.example", True),
    ("Sports day", "school.example", True),
    *[("Geese on the lake", "friend.example", False)] * 6,
]
CLEAN_RUN = re.compile(r"^Run: .* 0 errors\.$", re.MULTILINE)
FAILED_RUN = re.compile(r"^(Run: .* [1-9]\d* errors\.$|A run )", re.MULTILINE)


class Soak:
    def __init__(self, home, server, phone, seed, log):
        self.home, self.server, self.phone, self.random, self.log = home, server, phone, random.Random(seed), log
        self.folder = "Bills"  # watched beside INBOX
        self.wanted = {}  # Message-ID: whether it should alert, or None if it should not be judged
        self.judged = {}  # mail id: when
        self.pushed = set()  # alert ids
        self.may_repeat = []  # for each fault that can lose a receipt, the ids of each push in its round
        self.feed_only = set()  # alerts from a time with no channel
        self.last_push = "all"
        self.tally, self.failures = Counter(), []
        self.processes, self.busy_seconds = ExitStack(), 0.0

    def config(self, *, account="personal", accounts=True, channel=True):
        text = "[notify]\nflood_minutes = 0\ngrace_minutes = 0\ndigest = false\n"
        if channel:
            text += f'[[notify.channels]]\nurl = "{self.phone.url}"\n'
        if accounts:
            text += self.server.account_toml(name=account, folders=["INBOX", self.folder])
            text += self.server.account_toml(name="work", username="work")
        return text

    def deliver(self, kind=None, *, judged=True, **place):
        """One new mail. Returns its bytes."""
        subject, domain, wanted = kind or self.random.choice(KINDS)
        key, sender = f"<{len(self.wanted)}@soak.example>", f"p{self.random.randrange(300)}@{domain}"
        self.server.deliver(raw := eml(subject, f"{subject}, as promised.", sender, Message_ID=key), **place)
        self.wanted[key] = wanted if judged else None
        return raw

    def start_daemon(self):
        script = "echo $$ >> runs; exec " + shlex.join([sys.executable, str(TICK), str(self.home.root)])
        environment, before = os.environ | {"XDG_CACHE_HOME": str(self.home.root)}, len(self.runs())
        self.daemon = self.processes.enter_context(daemon(self.home, script, env=environment, stderr=self.log))
        wait_for(lambda: len(self.runs()) > before)

    def runs(self):
        return (self.home.root / "runs").read_text().split()

    def run(self, strike=None):
        """Ask the daemon for a run, and wait until it has dealt with its end. `strike` gets the run's process id."""
        number = len(self.runs())
        self.daemon.send_signal(signal.SIGUSR1)
        pid = wait_for(lambda: self.runs()[number:])[0]

        def ended():
            return len(self.runs()) > number + 1 or (lock.running(self.home) or lock.Running()).next_run

        holder = self.home.root / "run.lock"
        wait_for(lambda: ended() or (holder.exists() and holder.read_text().strip() == pid))
        began = time.monotonic()
        if strike:
            time.sleep(self.random.random() * self.busy_seconds)
            self.tally["struck during a run"] += Path("/proc", pid).exists()
            with suppress(ProcessLookupError):
                strike(int(pid))
        wait_for(ended, 300)
        return time.monotonic() - began

    def round(self, fault):
        logged = self.log.tell()
        outage = fault(self)  # words that a push must have, if the owner must hear of it whatever the run met
        failed = FAILED_RUN.search(self.logged_since(logged))
        if outage or failed:
            self.run_until_clean()
        self.check(fault, outage or ("Not working" if failed else None))

    def run_until_clean(self):
        for attempt in range(20):
            time.sleep(attempt / 2)  # a push that has failed waits before it is tried again
            logged = self.log.tell()
            self.run()
            if CLEAN_RUN.search(text := self.logged_since(logged)) and not FAILED_RUN.search(text):
                return
        self.failures.append("no clean run after a fault was mended")

    def logged_since(self, position):
        return os.pread(self.log.fileno(), 1 << 24, position).decode()

    def check(self, fault, outage):
        name, pushes = fault.__name__, self.phone.messages(self.last_push)
        self.last_push = pushes[-1]["id"] if pushes else self.last_push
        self.tally.update({name: 1, "pushes": len(pushes), "outages": bool(outage)})
        heard = "\n".join(push["title"] + push["message"] for push in pushes)
        self.expect(not outage or outage in heard, f"{name}: no push said {outage!r}: {heard}")

        if fault in CAN_LOSE_A_RECEIPT:
            self.may_repeat.append([])
        for ids in map(named, pushes):
            if repeated := ids & self.pushed:  # each such fault excuses one push of its own round, once
                excuse = next((each for each in self.may_repeat if any(repeated <= first for first in each)), [])
                self.expect(excuse, f"{name}: {repeated} pushed again")
                self.tally["lost receipts"] += 1
                excuse.clear()
            elif fault in CAN_LOSE_A_RECEIPT:
                self.may_repeat[-1].append(ids)
            self.pushed |= ids

        judged = dict(self.rows("SELECT mail_id, judged FROM verdicts"))
        self.expect(self.judged.items() <= judged.items(), f"{name}: a verdict was changed or removed")
        self.judged = judged

    def final_count(self):
        self.round(lambda soak: soak.run_until_clean())
        del self.tally["<lambda>"]
        sql = "SELECT message_id, sum(alert), max(pending) FROM mail LEFT JOIN verdicts ON mail_id = id GROUP BY 1"
        found, wanted = set(self.rows(sql)), {(key, alerts, 0) for key, alerts in self.wanted.items()}
        self.expect(found == wanted, f"missing {wanted - found}; extra {found - wanted}")
        stored, twins = self.rows("SELECT count(*) FROM mail")[0][0], self.tally["one_mail_in_two_accounts"]
        self.expect(stored == len(self.wanted) + twins, "a mail was stored twice")
        alerts = self.alert_ids()
        self.expect(alerts <= self.pushed | self.feed_only, f"never pushed: {alerts - self.pushed - self.feed_only}")
        self.expect(self.rows("PRAGMA integrity_check") == [("ok",)], "a corrupt database")
        self.expect("Traceback" not in self.logged_since(0), "the daemon's log has a traceback")
        judged = sum(each is not None for each in self.wanted.values())
        self.tally.update(mails=judged, alerts=len(alerts), runs=len(self.runs()))

    def alert_ids(self):
        return {number for (number,) in self.rows("SELECT id FROM alerts")}

    def rows(self, sql):
        with connect(self.home.database) as db:
            return list(map(tuple, db.execute(sql)))

    def expect(self, condition, failure):
        if not condition:
            self.failures.append(failure)


def named(push):
    return set(map(int, re.findall(r"\d+", " ".join(re.findall(r"\bID ([\d, ]+)", push["message"])))))


def soak(folder, mails, faults, seed):
    home = Home(folder / "home")
    home.create()
    (home.root / "runs").touch()
    with dovecot() as server, ntfy(folder) as phone, (folder / "log").open("w+b", buffering=0) as log:
        test = Soak(home, server, phone, seed, log)
        server.folder(test.folder), server.folder("INBOX", "work")
        home.config.write_text(test.config())
        home.checklist.write_text(CHECKLIST)
        plan = (FAULTS * faults)[:faults]
        test.random.shuffle(plan)
        with test.processes:
            test.start_daemon()
            for number, fault in enumerate([None, None, *plan], 1):  # the first reads the rules, the second is typical
                for _ in range(mails * number // (faults + 2) - mails * (number - 1) // (faults + 2)):
                    test.deliver()
                if fault:
                    test.round(fault)
                else:
                    test.busy_seconds = test.run()
            test.final_count()
    return test
