"""With 1,000 open items, `todo`, `brief` and `/bills` take under a second; with 10,000, at most 12 times as long.

Half are bills and half requests, each from a sender of its own. The commands are timed whole, start-up included.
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
from kotonia.agenda.items import Items
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.store.cards import Card, Fact, Sum
from kotonia.store.db import connect, transaction
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.factories import make_mail, store_mail

COMMANDS = {"todo": ["todo"], "brief": ["brief"], "/bills": ["chat", "-m", "/bills"]}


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

        def run(words):
            subprocess.run([sys.executable, "-m", "kotonia", *words, "--home", folder], check=True, capture_output=True)

        return {name: median(lambda words=words: run(words)) for name, words in COMMANDS.items()}


def main():
    few, many = seconds(1000), seconds(10_000)
    for name in COMMANDS:
        print(
            f"{name}: {few[name]:.2f} s (limit 1). Ten times the items: {many[name] / few[name]:.1f} times (limit 12)"
        )
    return all(few[name] < 1 and many[name] <= 12 * few[name] for name in COMMANDS)


if __name__ == "__main__":
    sys.exit(not main())
