"""A backlog, its delivery and `feed --last 5` cost at most 12 times as much at ten times the size.

A scripted model judges a Maildir, and a loopback server takes the pushes. One mail in four alerts, and one in fifty
urgently. Delivery is the part of the run that is spent in the outbox. All times are processor time.
"""

import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from kotonia import heartbeat
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.model import LazyModel
from kotonia.notify import outbox
from kotonia.ops import feed
from kotonia.store.db import connect
from testkit.factories import eml
from testkit.push import accounted, recorder
from testkit.scripted import KeywordModel

SMALL, LARGE, MAX_RATIO = 200, 2000, 12


def timed(work, spent):
    def run(*given, **options):
        started = time.process_time()
        result = work(*given, **options)
        spent.append(time.process_time() - started)
        return result

    return run


def measure(count):
    spent = {"backlog": [], "delivery": [], "feed": []}
    with tempfile.TemporaryDirectory() as folder, recorder() as phone:
        (home := Home(Path(folder, "home"))).create()
        home.checklist.write_text("- Tell me about bills.\n- Urgent: Tell me about floods.\n")
        account = '[[accounts]]\nname = "a"\nmaildir = "mail"\n'
        home.config.write_text(f'{account}[notify]\ndigest = false\n[[notify.channels]]\nurl = "{phone.url}"\n')
        (new := home.root / "mail" / "new").mkdir(parents=True)
        for number in range(count):
            subject = "Flood" if number % 50 == 1 else "Picnic" if number % 4 else "Bill"
            (new / str(number)).write_bytes(eml(f"{subject} {number}", sender=f"a{number}@friend.example"))
        with patch.object(outbox, "deliver", timed(outbox.deliver, spent["delivery"])):
            report = timed(heartbeat.run, spent["backlog"])(home, LazyModel(KeywordModel))
        assert report.judged == count and sum(map(accounted, phone.taken)) == report.alerts >= count / 4
        with connect(home.database) as db:
            for _ in range(20):
                timed(feed.entries, spent["feed"])(db, Config(), everything=True, last=5)
    return {name: sum(times) for name, times in spent.items()}


def main():
    measure(10)  # imports and caches
    small, large = measure(SMALL), measure(LARGE)
    for name in small:
        print(f"{name}: {small[name]:.2f} s and {large[name]:.2f} s, ratio {large[name] / small[name]:.1f}")
    return all(large[name] <= MAX_RATIO * small[name] for name in small)


if __name__ == "__main__":
    sys.exit(not main())
