"""An idle `kotonia tick` loads no model, spends no tokens, and takes under a second at any size of mailbox.

Each mailbox is read over IMAP from a real Dovecot, and as a Maildir. One mail in a hundred is recent, so it
is stored and its flags are refreshed at every run. An exact rule judges it, so no model is needed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kotonia.home import Home
from tests.dovecot import dovecot
from tests.factories import eml

SMALL, LARGE = 100, 100_000
ROUNDS = 9
MAX_SECONDS, MAX_RATIO = 1.0, 2.0


def fill(inbox: Path, count: int) -> None:
    now = time.time()
    for number in range(count):
        raw = eml(f"Mail {number}")
        file = inbox / "cur" / f"{number:09}.bench,S={len(raw)},W={len(raw)}:2,S"
        file.write_bytes(raw)
        arrived = now if number % 100 == 0 else now - 2 * 86400 - number * 600
        os.utime(file, (arrived, arrived))


def make_home(root: Path, account: str) -> Home:
    home = Home(root)
    home.create()
    home.config.write_text(f'{account}\n[model]\npath = "absent.gguf"\n')  # loading it would be an error
    home.checklist.write_text(home.checklist.read_text() + "\n- Never tell me about from:*@friend.example\n")
    return home


def tick(home: Home, new: int = 0, python: tuple[str, ...] = ()) -> tuple[float, str]:
    """The seconds that it took, and its standard error."""
    command = [sys.executable, *python, "-m", "kotonia", "tick", "--json", "--home", str(home.root)]
    start = time.perf_counter()
    run = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    report = json.loads(run.stdout or "{}")
    if run.returncode or (report["new"], report["model_tokens"]) != (new, 0):
        sys.exit(f"MISS: expected {new} new, no tokens and no error: {run.stdout}{run.stderr[-2000:]}")
    return seconds, run.stderr


def measure(source: str, homes: dict[int, Home]) -> bool:
    first = {count: tick(home, new=count // 100)[0] for count, home in homes.items()}
    loaded = "llama_cpp" in tick(homes[LARGE], python=("-X", "importtime"))[1]
    rounds = [{count: tick(home)[0] for count, home in homes.items()} for _ in range(ROUNDS)]  # in turn
    small, large = (min(times[count] for times in rounds) for count in (SMALL, LARGE))
    passed = not loaded and max(small, large) < MAX_SECONDS and large / small <= MAX_RATIO
    print(
        f"{'ok  ' if passed else 'MISS'} {source}: idle {small:.2f} s with {SMALL} messages,",
        f"{large:.2f} s with {LARGE:,} (ratio {large / small:.2f});",
        f"0 tokens; llama_cpp {'' if loaded else 'not '}imported;",
        f"first run {first[SMALL]:.1f} s and {first[LARGE]:.1f} s",
    )
    return passed


def main() -> int:
    with dovecot() as server, tempfile.TemporaryDirectory() as scratch:
        imap, maildir = {}, {}
        for count in (SMALL, LARGE):
            fill(inbox := server.folder("INBOX", f"user{count}"), count)
            imap[count] = make_home(Path(scratch, f"imap{count}"), server.account_toml(username=f"user{count}"))
            account = f'[[accounts]]\nname = "local"\nmaildir = "{inbox}"'
            maildir[count] = make_home(Path(scratch, f"maildir{count}"), account)
        results = [measure("IMAP", imap), measure("Maildir", maildir)]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
