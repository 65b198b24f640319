"""The idle daemon holds at most 80 MB and no GPU memory, and does not grow over 1,000 runs.

The daemon is real and listens to a real Dovecot, a real ntfy and the stand-in for Telegram. Each run is a shell
command that prints a report: a run's own memory goes with its process.
"""

import re
import signal
import sys
import tempfile
import time
from pathlib import Path

from kotonia.home import Home
from testkit.daemons import REPORT, daemon
from testkit.dovecot import dovecot
from testkit.parts import wait_for
from testkit.push import ntfy
from testkit.telegram import telegram

RUNS, WARM_UP = 1000, 100
MOST, GROWTH = 80, 1.02


def megabytes(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def main():
    with tempfile.TemporaryDirectory() as folder, dovecot() as server, ntfy(Path(folder)) as app, telegram() as bot:
        home = Home(Path(folder, "home"))
        home.create()
        home.config.write_text(app.toml() + bot.toml(home) + server.account_toml())
        (tally := home.root / "runs").touch()
        with daemon(home, f"printf . >> runs; {REPORT}") as process:
            wait_for(lambda: "IDLE" in server.commands() and bot.calls)
            sizes = []
            for count in (WARM_UP, RUNS):
                goal = tally.stat().st_size + count
                while tally.stat().st_size < goal:
                    assert process.poll() is None, "the daemon died"
                    process.send_signal(signal.SIGUSR1)
                    time.sleep(0.02)
                time.sleep(3)
                sizes.append(megabytes(process.pid))
            gpu = re.search("cuda|nvidia|llama|ggml", Path(f"/proc/{process.pid}/maps").read_text())
    before, after = sizes
    print(f"{before:.1f} MB after {WARM_UP} runs, {after:.1f} MB after {RUNS} more: x{after / before:.3f}")
    print("model or GPU library loaded:", gpu[0] if gpu else "none")
    return int(after > MOST or after > before * GROWTH or bool(gpu))


if __name__ == "__main__":
    sys.exit(main())
