"""Over 100,000 stored mails, `kotonia agenda` and `brief` take under a second, and a search by meaning under 300 ms.

The mail is generated: 100 a day, each with a card, in threads of five, of which the bills and the newest requests
are still open. The commands are timed whole, start-up included. A search is timed after start-up, with the real model
for the query; the stored vectors are random, two for each mail, since their values do not change the time.
"""

import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from kotonia.agenda import follow, query
from kotonia.agenda.items import Items
from kotonia.agenda.meaning import open_meaning
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.model import download
from kotonia.notify import reminders
from kotonia.store import meanings
from kotonia.store.cards import Card, Fact, Sum
from kotonia.store.db import connect, transaction
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted
from testkit.factories import make_mail, store_mail

MAILS, A_DAY = 100_000, 100
SEARCHES = ("when does the plumber come", "電気料金の請求", "money I owe is:unread", "holiday after:2026-01-01")


def card(rng, date):
    draw, plain = rng.random(), ((), Untrusted("The gist."))
    if draw < 0.01:
        owed = Fact(
            "owed", plain[1], plain[1], date.date() + timedelta(14), amount=Sum(Decimal(40), "GBP", Untrusted("£40"))
        )
        return Card(*plain, "bill", True, (owed,))
    if draw < 0.06:
        return Card(*plain, "personal", True, ())
    return Card(
        *plain, "notice", False, (Fact("event", plain[1], plain[1], start=date + timedelta(5)),) if draw < 0.08 else ()
    )


def fill(db, now, size):
    rng = random.Random(0)
    with transaction(db):
        for number in range(MAILS):
            date, first = now - timedelta((MAILS - number) / A_DAY), number - number % 5
            thread = {
                "message_id": f"<{number}@bench.example>",
                "references": tuple(Untrusted(f"<{each}@bench.example>") for each in range(first, number)),
            }
            mail = make_mail(f"Subject {first}", "Some words. " * 60, f"p{first % 997}@mail.example", date, **thread)
            read, outgoing = card(rng, date), rng.random() < 0.05
            verdict = None if outgoing else Verdict(read.asks, 1 if read.asks else -1, due=read.due, card=read)
            meanings.save(db, store_mail(db, mail, verdict, outgoing=outgoing), rng.randbytes(2 * size))
            if number % A_DAY == 0:
                follow.catch_up(db, Config(), date)
                follow.pass_time(db, date)
    db.execute("UPDATE verdicts SET judged = (SELECT arrived FROM mail WHERE id = mail_id)")
    reminders.queue(db, Config(), now)  # as each run does, which closes what has lapsed


def median(work):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return sorted(once() for _ in range(5))[2]


def main():
    download.fetch(download.ENCODER)
    with tempfile.TemporaryDirectory() as folder:
        (home := Home(Path(folder))).create()
        with connect(home.database) as db:
            meaning, now = open_meaning(db), datetime.now(UTC)
            fill(db, now, meaning.embedder.size)
            items = Items(db, Config(), now)
            print(f"{len(items.open)} items are open.")

            def search(text):
                meaning.index()
                query.find(items, query.parse(text, items), 20, meaning)

            def command(name):
                subprocess.run(
                    [sys.executable, "-m", "kotonia", name, "--home", folder], check=True, capture_output=True
                )

            times = {name: (median(lambda name=name: command(name)), 1) for name in ("agenda", "brief")}
            times |= {text: (median(lambda text=text: search(text)), 0.3) for text in SEARCHES}
    for name, (seconds, limit) in times.items():
        print(f"{seconds:.2f} s (limit {limit})  {name}")
    return any(seconds >= limit for seconds, limit in times.values())


if __name__ == "__main__":
    sys.exit(main())
