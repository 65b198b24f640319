"""A new home catches up on a month of mail in real Dovecot with the real model, and is then reviewed.

`python -m bench.month [FOLDER TO KEEP THE HOME IN]`. The mail is bench/data/month, and the clock is set to its end.
The second run is killed. A bill comes during the third, and its push is timed beside that of one that comes later.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

from bench.push_latency import BILL
from kotonia.agenda import events
from kotonia.agenda.items import Items
from kotonia.cli.main import main as kotonia
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.mail.mime import parse_file
from kotonia.store import old_mail
from kotonia.store.db import connect
from testkit.clock import clock
from testkit.dovecot import dovecot
from testkit.factories import eml
from testkit.push import recorder

MONTH = Path(__file__).parent / "data" / "month"
END = "2026-12-31T12:00Z"
INTO_A_RUN = 50  # seconds
FLAGS = {"seen": "\\Seen", "starred": "\\Flagged", "answered": "\\Answered"}


def start(home, *arguments):
    """`kotonia`, at the time that this process has."""
    command = [sys.executable, "-m", "bench.month", "--at", datetime.now(UTC).isoformat(), *arguments]
    return subprocess.Popen(
        [*command, "--home", home.root], stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True
    )


def output(home, *arguments):
    return start(home, *arguments).communicate()[0]


def state(home):
    with connect(home.database) as db:
        return old_mail.state(db)


def timed_push(home, server, phone, company, run=None):
    """The seconds from a new bill's delivery to its push."""
    began, now, subject = time.monotonic(), datetime.now(UTC), f"Your {company} Water bill"
    server.deliver(eml(subject, BILL.format(company), f"bills@{company}.example", Date=format_datetime(now)), date=now)
    run = run or start(home, "tick")
    while not any(subject in each["title"] for each in phone.taken) and run.poll() is None:
        time.sleep(0.2)
    seconds = time.monotonic() - began
    run.communicate()
    return seconds


def catch_up(home, server, phone, expected):
    print(output(home, "tick"), end="", flush=True)
    run = start(home, "tick")
    time.sleep(INTO_A_RUN)
    run.kill()
    run = start(home, "tick")
    time.sleep(INTO_A_RUN)
    meanwhile = timed_push(home, server, phone, "Harbour", run)
    while state(home).goes_on:
        print(output(home, "tick"), end="", flush=True)
    reading, count = state(home).seconds / state(home).read, state(home).read
    idle = timed_push(home, server, phone, "Ashgrove")
    for push in phone.taken:
        print(f"--- {push['title']}\n{push['message']}")

    with connect(home.database) as db:
        items = Items(db, load_config(home), datetime.now(UTC))
        bills = [each for each in items.open if each.is_bill and old_mail.has(db, each.mail_id)]
        owed = sorted((str(each.amount and each.amount.value), str(each.due)) for each in bills)
        coming = events.between(items, items.today, items.today + timedelta(366))
    starts = [f"{each.start:%Y-%m-%dT%H:%M}" for each in coming if not each.called_off]
    alerts = [each for each in output(home, "feed", "--json").splitlines() if json.loads(each)["kind"] == "mail"]
    print(f"Read {count} of {len(expected['mail'])}. Alerts, with the 2 new bills: {len(alerts)}.")
    print(f"Owed: {owed}, of {expected['owed']}. Coming: {starts}, of {expected['events']}.")
    print(f"A push meanwhile: {meanwhile:.0f} s. With nothing else to do: {idle:.0f} s. One reading: {reading:.0f} s.")
    is_right = owed == sorted((each["amount"], each["due"]) for each in expected["owed"])
    is_whole = count == len(expected["mail"]) and len(alerts) == 2
    return is_right and starts == sorted(expected["events"]) and is_whole and meanwhile <= idle + reading


def review(home, expected):
    """With the first line that it suggests, the checklist is to find most of the mail that it left out."""
    left_out = {parse_file(MONTH / name).subject.raw for name, each in expected["mail"].items() if each["left_out"]}

    def missed():
        records = map(json.loads, output(home, "review", "--json").splitlines())
        return sum(each["subject"] in left_out and not each["would_alert"] for each in records)

    print(screen := output(home, "review"), flush=True)
    before, suggested = missed(), screen.partition("Suggested lines\n")[2].partition("\n")[0]
    home.checklist.write_text(f"{home.checklist.read_text()}\n{suggested.replace('[.]', '.')}\n")
    after = missed()
    print(f"Of {len(left_out)} mails on {expected['left_out_kind']}, {before} are missed, and with that line {after}.")
    return after < before / 2


def main(kept=None):
    expected = json.loads((MONTH / "expected.json").read_text())
    with tempfile.TemporaryDirectory() as folder, dovecot() as server, recorder() as phone, clock(END):
        home = Home(Path(kept or folder, "home"))
        home.create()
        for name in ("HEARTBEAT.md", "USER.md"):
            shutil.copyfile(MONTH / name, home.root / name)
        channel = f'\n[[notify.channels]]\nurl = "{phone.url}"\n'
        home.config.write_text((MONTH / "config.toml").read_text() + channel + server.account_toml())
        for name, labels in expected["mail"].items():
            flags = [flag for label, flag in FLAGS.items() if labels[label]]
            server.deliver((MONTH / name).read_bytes(), "INBOX", flags, parse_file(MONTH / name).date)
        for file in sorted(MONTH.glob("sent/*.eml")):
            server.deliver(file.read_bytes(), "Sent", ["\\Seen"], parse_file(file).date)
        return all([catch_up(home, server, phone, expected), review(home, expected)])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--at"]:
        with clock(sys.argv[2]):
            del sys.argv[1:3]
            kotonia()
    sys.exit(not main(*sys.argv[1:]))
