"""10,000 steps of the walk that tests/agenda/test_walk.py takes briefly. `python -m bench.item_walk [WALKS]`."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from testkit.item_walk import Walk

STEPS = 400


def main(walks=25):
    tally = Counter()
    for seed in range(100, 100 + int(walks)):
        with tempfile.TemporaryDirectory() as folder:
            tally += Walk(Path(folder), seed).walk(STEPS)
    print(f"No fault in {int(walks) * STEPS:,} steps: {dict(tally.most_common())}")


if __name__ == "__main__":
    main(*sys.argv[1:])
