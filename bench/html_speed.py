"""Visible text takes at most 4 times html5lib's bare parse, and ten times the size at most 15 times as long.

Processor time, best of several runs, each with the cache of parsed declarations emptied.
"""

import re
import sys
import time

import html5lib

from kotonia.text.html import declarations, visible_text
from testkit.factories import SHARED_MAIL

MAX_RATIO, MAX_GROWTH = 4, 15

_SHEET = "<style>body{margin:0;font:15px/1.4 serif} .item td{padding:8px;color:#333} .pre{display:none}</style>"
_ROW = (
    '<table width="600" align="center" class="item"><tr><td style="padding:12px 24px;font-size:14px">'
    '<p>Item {n}, as <a href="https://shop.example/{n}" style="color:#036">ordered</a> on Monday.</p></td>'
    '<td align="right" bgcolor="#f4f4f4">${n}.00<span class="pre">hidden</span></td></tr></table>\n'
)


def best_times(*jobs):
    """The jobs take turns, so that a busy moment slows them all."""
    best = [float("inf")] * len(jobs)
    for _ in range(9):
        for index, (function, html) in enumerate(jobs):
            declarations._parse_one.cache_clear()
            start = time.process_time()
            function(html)
            best[index] = min(best[index], time.process_time() - start)
    return best


def main():
    pages = {str(path.relative_to(SHARED_MAIL)): path.read_text() for path in sorted(SHARED_MAIL.rglob("*.html"))}
    if not pages:
        print("NOT RUN: the public templates are absent")
    pages["generated order"] = f"<!doctype html>{_SHEET}<body>{''.join(_ROW.format(n=n) for n in range(60))}"
    pages["generated letter"] = "<body>" + "<p>Thanks for <b>your</b> note.</p><div>See you.<br></div>" * 100
    times = {name: best_times((html5lib.parse, html), (visible_text, html)) for name, html in pages.items()}
    for name, (bare, ours) in times.items():
        print(f"{ours / bare:4.1f} x {bare * 1000:5.1f} ms  {name}")
    ratio = sum(ours for _, ours in times.values()) / sum(bare for bare, _ in times.values())
    worst = max(ours / bare for bare, ours in times.values())
    print(f"{len(pages)} pages: {ratio:.1f} x the bare parse in all, {worst:.1f} at worst (limit {MAX_RATIO})")

    growths = []
    for name in (max(pages, key=lambda name: len(pages[name])), "generated order"):
        head, body = re.split("(?=<body)", pages[name], maxsplit=1)
        large = head + body * 10
        assert not visible_text(large).problems, "a limit cut the large page short"
        once, tenfold = best_times((visible_text, pages[name]), (visible_text, large))
        growths.append(tenfold / once)
        print(f"ten times the body of {name}: {tenfold / once:.1f} times as long (limit {MAX_GROWTH})")
    sys.exit(worst > MAX_RATIO or max(growths) > MAX_GROWTH)


if __name__ == "__main__":
    main()
