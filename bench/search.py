"""Search over 100,000 stored mails answers in under 100 ms, for common words too.

The mail is generated: words drawn by Zipf's law, a fifth of it Japanese, stored out of date order.
"""

import itertools
import random
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from kotonia.store import search
from kotonia.store.db import connect, transaction
from testkit.factories import NOW, make_mail, store_mail

MAILS = 100_000
LIMIT_MS = 100
COMMON = "the to your and of you for is order account please payment invoice meeting bill water due"
JAPANESE = "ます の を お知らせ ください です ご確認 請求 料金 支払い 期限 水道 予約 会議 配送 税"
QUERIES = (
    *("the", "invoice", "water bill", "the to your and of you for is", '"the order"', '"water bill due"'),
    *("from:example the", "subject:example", "w19000", "the w19000", "when is my water bill due?"),
    *(
        "the zzzz",
        "example the to your zzzz",
        "請求",
        "税",
        "ます",
        "お知らせ",
        "水道料金",
        "水道料金の請求はいつですか",
    ),
)


def fill(db):
    rng = random.Random(0)
    kanji = ["".join(chr(0x4E00 + rng.randrange(2000)) for _ in range(2)) for _ in range(5000)]
    english = [*COMMON.split(), *(f"w{number}" for number in range(20_000))]
    languages = [(english, " ")] * 4 + [([*JAPANESE.split(), *kanji], "")]
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(english) + 1)))
    for batch in range(MAILS // 1000):
        with transaction(db):
            for _ in range(1000):
                words, space = rng.choice(languages)
                drawn = rng.choices(words, cum_weights=zipf[: len(words)], k=126)
                sender = f"person{rng.randrange(2000)}@mail{batch}.example"
                date = NOW - timedelta(days=rng.uniform(0, 3650))
                store_mail(db, make_mail(space.join(drawn[:6]), space.join(drawn[6:]), sender, date))


def milliseconds(db, query):
    start = time.perf_counter()
    search.find(db, query, 20)
    return (time.perf_counter() - start) * 1000


def main():
    with tempfile.TemporaryDirectory() as folder, connect(Path(folder, "kotonia.db")) as db:
        fill(db)
        times = {query: min(milliseconds(db, query) for _ in range(5)) for query in QUERIES}
        for query, taken in times.items():
            print(f"{taken:6.1f} ms  {len(search.find(db, query, 20)):2} shown  {query}")
    print(f"Slowest: {max(times.values()):.1f} ms, best of 5 (limit {LIMIT_MS})")
    return max(times.values()) >= LIMIT_MS


if __name__ == "__main__":
    sys.exit(main())
