"""The long soak of `testkit/soak.py`: 5,000 mails and 1,000 faults. It takes about an hour."""

import argparse
import sys
import tempfile
from pathlib import Path

from testkit.soak import soak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"mails": 5000, "faults": 1000, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as folder:
        test = soak(Path(folder), **vars(parser.parse_args()))
    print(*(f"{name}: {count}" for name, count in sorted(test.tally.items())), *test.failures, sep="\n")
    return int(bool(test.failures))


if __name__ == "__main__":
    sys.exit(main())
