"""Visible text against headless Chromium: no visible word lost, and 99% of hidden words removed.

A speck is a word that changes a strip of at most three pixels, as one in `font-size: 1px` does. Nobody can
read it, so either answer is allowed, and it is counted apart.
"""

import argparse
import random
import sys
from collections import Counter
from pathlib import Path

from bench.browser import chromium
from kotonia.text.html import visible_text
from testkit import styled_pages

TEMPLATES = Path(__file__).parents[2] / "shared" / "mail"
BATCH = 40


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--templates", type=Path, default=TEMPLATES, help="a folder with .html files")
    options = parser.parse_args()
    with chromium() as browser:
        tallies = {
            "templates": _tally(_templates(browser, options.templates)),
            "generated": _tally(_generated(browser, options.seed, options.cases)),
        }
    tallies["all"] = total = sum(tallies.values(), Counter())
    for name, tally in tallies.items():
        counts = {kind: tally[kind, True] + tally[kind, False] for kind in ("visible", "hidden", "speck")}
        removed = ", ".join(f"{tally[kind, False]} of {count} {kind}" for kind, count in counts.items())
        print(f"{name}: removed {removed}" if tally else f"{name}: NOT RUN")
    share = total["hidden", False] / max(1, total["hidden", False] + total["hidden", True])
    print(f"visible words lost: {total['visible', False]}; hidden words removed: {share:.2%}")
    sys.exit(bool(total["visible", False]) or share < 0.99)


def _templates(browser, folder):
    for path in sorted(folder.rglob("*.html")):
        html, verdicts = browser.template(path.read_text(encoding="utf-8"))
        text = visible_text(html).text.raw
        yield from ((verdict, word in text, f"{word} in {path.name}") for word, verdict in verdicts.items())


def _generated(browser, seed, count):
    rng = random.Random(seed)
    for start in range(0, count, BATCH):
        words = [str(500000 + serial) for serial in range(start, min(count, start + BATCH))]
        pages = {word: styled_pages.page(rng, word) for word in words}
        for word, verdict in browser.cases(pages).items():
            yield verdict, word in visible_text(pages[word]).text.raw, pages[word]


def _tally(results):
    tally = Counter()
    for verdict, kept, case in results:
        tally[verdict, kept] += 1
        if (verdict, kept) in (("visible", False), ("hidden", True)):
            print("KEPT" if kept else "LOST", case, file=sys.stderr)
    return tally


if __name__ == "__main__":
    main()
