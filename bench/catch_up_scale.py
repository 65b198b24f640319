"""With 100,000 mails in Dovecot, 3,000 of them in the last month, a new home starts as quickly as with no catching up,
and no run needs more memory than with 300 such mails. The model is scripted.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kotonia.home import Home
from kotonia.store import alerts, old_mail
from kotonia.store.db import connect
from testkit.dovecot import dovecot
from testkit.factories import eml

ALL, RECENT, FEW = 100_000, 3000, 300
SLOWER, LARGER = 1.2, 1.2  # the most that the start and the memory may be
BODY = "Our autumn range is in the shops, and the cafe has new opening hours. " * 40


def fill(inbox, recent):
    """The first mail is new, and alerts."""
    now, day = time.time(), 86400
    for number in range(ALL if recent == RECENT else recent + 1):
        sender = f"news@shop{number % 200}.example" if number else "ada@friend.example"
        raw = eml(f"Mail {number}", BODY if number <= recent else "Hello.", sender, Precedence="bulk")
        (file := inbox / "cur" / f"{number:09}.bench,S={len(raw)},W={len(raw)}:2,S").write_bytes(raw)
        age = 2 * day + number * 27 * day / recent if number <= recent else 31 * day + number * 600
        os.utime(file, (now - age * bool(number),) * 2)


def runs(root, config):
    """The seconds to the first alert, the most megabytes of any run, and the mails read."""
    home, began, peak = Home(root), time.time(), 0
    home.create()
    home.config.write_text(config)
    home.checklist.write_text("- Always tell me about mail from:ada@friend.example\n")
    while True:
        run = subprocess.Popen([sys.executable, "-m", "testkit.scripted_tick", root], stdout=subprocess.DEVNULL)
        _, run.returncode, usage = os.wait4(run.pid, 0)
        assert not run.returncode
        peak = max(peak, usage.ru_maxrss / 1024)
        with connect(home.database) as db:
            if not (state := old_mail.state(db)).goes_on:
                return alerts.since(db)[0].created.timestamp() - began, peak, state.read


def main():
    with dovecot() as server, tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch  # no embedding model, whose process is not the run's
        for recent in (RECENT, FEW):
            fill(server.folder("INBOX", f"user{recent}"), recent)
        large, small = (server.account_toml(username=f"user{recent}") for recent in (RECENT, FEW))
        for name in ("warming the server", "without"):
            without, *_ = runs(Path(scratch, name), f"catch_up_days = 0\n{large}")
        start, memory, read = runs(Path(scratch, "large"), large)
        _, few_memory, few_read = runs(Path(scratch, "small"), small)
    print(f"First alert: {start:.1f} s, and {without:.1f} s with no catching up (target: {SLOWER} times).")
    print(
        f"Largest run: {memory:.0f} MB for {read} mails, {few_memory:.0f} MB for {few_read} (target: {LARGER} times)."
    )
    return start <= SLOWER * without and memory <= LARGER * few_memory and (read, few_read) == (RECENT, FEW)


if __name__ == "__main__":
    sys.exit(not main())
