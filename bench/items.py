"""With 1,000 open items, `todo`, `brief` and `/bills` take under a second; with 10,000, at most 12 times as long.

Half are bills and half requests, each from a sender of its own. The commands are timed whole, start-up included.
`/bills` is timed in a chat that is already running, since chat takes longer than the limit to start.
"""

import random
import string
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from bench.agenda import median
from kotonia.agenda.bills import owed
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.store.cards import Card, Fact, Sum
from kotonia.store.db import connect, transaction
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.factories import make_mail, store_mail


def fill(db, count):
    rng, now, words = random.Random(0), datetime.now(UTC), Untrusted("The gist.")
    with transaction(db):
        for number in range(count):
            name, due = "".join(rng.choices(string.ascii_lowercase, k=10)), now.date() + timedelta(number % 30)
            fact = Fact("owed", words, words, due, amount=Sum(Decimal(40), "GBP", Untrusted("£40")))
            card = Card((), words, "bill", True, (fact,)) if number % 2 else Card((), words, "personal", True, ())
            mail = make_mail(f"Subject {number}", "Some words. " * 150, f"a@{name}.example", now, sender_name=name)
            store_mail(db, mail, Verdict(True, 1, card=card))
    assert len(Items(db, Config(), now).open) == count


def seconds(count):
    with tempfile.TemporaryDirectory() as folder:
        (home := Home(Path(folder))).create()
        with connect(home.database) as db:
            fill(db, count)

            bills = median(lambda: owed(Lines(Items(db, Config(), datetime.now(UTC)))))

        def run(name):
            subprocess.run([sys.executable, "-m", "kotonia", name, "--home", folder], check=True, capture_output=True)

        return {"todo": median(lambda: run("todo")), "brief": median(lambda: run("brief")), "/bills": bills}


def main():
    few, many = seconds(1000), seconds(10_000)
    for name, took in few.items():
        print(f"{name}: {took:.2f} s (limit 1). Ten times the items: {many[name] / took:.1f} times (limit 12)")
    return all(took < 1 and many[name] <= 12 * took for name, took in few.items())


if __name__ == "__main__":
    sys.exit(not main())
