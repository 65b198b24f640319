"""An idle `kotonia tick` loads no model, spends no tokens, and takes at most half as long as at the released commit.

Each mailbox is read over IMAP from a real Dovecot, and as a Maildir. One mail in a hundred is recent, so it
is stored and its flags are refreshed at every run. An exact rule judges it, so no model is needed.
The released code comes from git, and the two take turns.
"""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kotonia.home import Home
from testkit.dovecot import dovecot
from testkit.factories import eml

SMALL, LARGE = 100, 100_000
ROUNDS = 15
RELEASED = "bd81605"
MAX_OF_RELEASED, MAX_RATIO = 0.5, 2.0
CHECKOUT = Path(__file__).parents[1]


def fill(inbox: Path, count: int) -> None:
    now = time.time()
    for number in range(count):
        raw = eml(f"Mail {number}")
        file = inbox / "cur" / f"{number:09}.bench,S={len(raw)},W={len(raw)}:2,S"
        file.write_bytes(raw)
        arrived = now if number % 100 == 0 else now - 2 * 86400 - number * 600
        os.utime(file, (arrived, arrived))


def make_home(root: Path, settings: str) -> Home:
    home = Home(root)
    home.create()
    home.config.write_text(f'{settings}\n[model]\npath = "absent.gguf"\n')  # loading it would be an error
    home.checklist.write_text(home.checklist.read_text() + "\n- Never tell me about from:*@friend.example\n")
    return home


def tick(home: Home, new: int = 0, python: tuple[str, ...] = (), code: Path = CHECKOUT) -> tuple[float, str]:
    """The seconds that it took, and its standard error."""
    command = [sys.executable, *python, "-m", "kotonia", "tick", "--json", "--home", str(home.root)]
    start = time.perf_counter()
    run = subprocess.run(command, capture_output=True, text=True, cwd=code)
    seconds = time.perf_counter() - start
    report = json.loads(run.stdout or "{}")
    if run.returncode or (report["new"], report["model_tokens"]) != (new, 0):
        sys.exit(f"MISS: expected {new} new, no tokens and no error: {run.stdout}{run.stderr[-2000:]}")
    return seconds, run.stderr


def measure(source: str, homes: dict[int, Home], old_home: Home, old_code: Path) -> bool:
    tick(old_home, new=SMALL // 100, code=old_code)
    first = {count: tick(home, new=count // 100)[0] for count, home in homes.items()}
    loaded = "kotonia.model.worker" in tick(homes[LARGE], python=("-X", "importtime"))[1]
    rounds = [(tick(homes[SMALL])[0], tick(homes[LARGE])[0], tick(old_home, code=old_code)[0]) for _ in range(ROUNDS)]
    small, large, old = map(statistics.median, zip(*rounds, strict=True))
    passed = not loaded and small / old <= MAX_OF_RELEASED and large / small <= MAX_RATIO
    print(
        f"{'ok  ' if passed else 'MISS'} {source}: idle {small:.2f} s with {SMALL} messages",
        f"({small / old:.2f} of the release's {old:.2f} s),",
        f"{large:.2f} s with {LARGE:,} (ratio {large / small:.2f});",
        f"0 tokens; the model's code {'' if loaded else 'not '}imported;",
        f"first run {first[SMALL]:.1f} s and {first[LARGE]:.1f} s",
    )
    return passed


def main() -> int:
    with dovecot() as server, tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.check_output(["git", "archive", RELEASED, "kotonia"], cwd=CHECKOUT)
        subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
        for code in (CHECKOUT, Path(scratch)):
            compileall.compile_dir(code / "kotonia", quiet=1)
        accounts: dict[str, dict[int, str]] = {"IMAP": {}, "Maildir": {}}
        for count in (SMALL, LARGE):
            fill(inbox := server.folder("INBOX", f"user{count}"), count)
            accounts["IMAP"][count] = server.account_toml(username=f"user{count}")
            accounts["Maildir"][count] = f'[[accounts]]\nname = "local"\nmaildir = "{inbox}"'
        results = []
        for source, tables in accounts.items():
            idle = {count: f"catch_up_days = 0\n{table}" for count, table in tables.items()}
            homes = {count: make_home(Path(scratch, f"{source}{count}"), table) for count, table in idle.items()}
            results.append(measure(source, homes, make_home(Path(scratch, source), tables[SMALL]), Path(scratch)))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
