"""Outlook's winmail.dat as a MIME message, made by a child process that the kernel stops at a time or memory limit."""

import math
import subprocess
import sys
from pathlib import Path

from kotonia.mail.pdf import MAX_MEMORY
from kotonia.text.extraction import Extraction

_WORKER = Path(__file__).with_name("tnef_worker.py")
_DAMAGED = "An Outlook winmail.dat is damaged, or takes too much time or memory to read."


def as_mime(data: bytes, extraction: Extraction) -> tuple[bytes, str | None]:
    """What could be unpacked, and what kept the rest from being read."""
    seconds = max(1, math.floor(extraction.seconds_left))
    command = [sys.executable, "-P", str(_WORKER), str(seconds), str(MAX_MEMORY)]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=30, check=False)
    except (subprocess.TimeoutExpired, OSError):
        return b"", _DAMAGED
    return child.stdout, _DAMAGED if child.returncode else None
