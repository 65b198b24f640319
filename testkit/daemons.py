"""The real daemon in a process of its own, for tests and benchmarks."""

import subprocess
import sys
from contextlib import contextmanager

_SERVE = """
import logging, sys
import kotonia.cli.app  # so that it holds all that `kotonia daemon` does
from kotonia.daemon.loop import serve
from kotonia.home import Home
logging.getLogger("kotonia").addHandler(logging.StreamHandler())
logging.getLogger("kotonia").setLevel(logging.INFO)
serve(Home.find(sys.argv[1]), sys.argv[2:])
"""
REPORT = """echo '{"new": 0, "alerts": 0, "errors": []}'"""


@contextmanager
def daemon(home, script=None, **options):
    """With `script`, each run is those shell commands, in the home. Without, this is `kotonia daemon`."""
    command = ["-m", "kotonia", "daemon", "--home", home.root]
    if script:
        command = ["-c", _SERVE, home.root, "sh", "-c", f'cd "$0"; {script}', home.root]
    with subprocess.Popen([sys.executable, *command], **options) as process:
        try:
            yield process
        finally:
            process.kill()
