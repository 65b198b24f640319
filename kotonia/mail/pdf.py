"""The text of a PDF, read by a child process that the kernel stops at a time or memory limit."""

import json
import math
import subprocess
import sys
from pathlib import Path

from kotonia.text.extraction import Extraction

MAX_PAGES = 20
MAX_MEMORY = 350_000_000  # bytes of address space

_WORKER = Path(__file__).with_name("pdf_worker.py")
_PAST_A_LIMIT = "A PDF is damaged, or takes too much time or memory to read."


def read(data: bytes, extraction: Extraction) -> tuple[str, str | None]:
    """The visible text, and what kept the rest from being read."""
    limits = (MAX_PAGES, math.ceil(extraction.seconds_left), MAX_MEMORY)
    command = [sys.executable, "-P", str(_WORKER), *map(str, limits)]
    try:
        # The time-out is a last resort: the limit that counts is on processor time.
        child = subprocess.run(command, input=data, capture_output=True, timeout=30, check=False)
    except (subprocess.TimeoutExpired, OSError):
        return "", _PAST_A_LIMIT
    # One line a page, so that the pages before a bad one are kept.
    records = [json.loads(line) for line in child.stdout.split(b"\n")[:-1]]
    for record in records:
        extraction.hide("invisible in a PDF", record.get("hidden", ""))
    text = extraction.clean("\n".join(record.get("text", "") for record in records)).strip()
    if child.returncode:
        return text, _PAST_A_LIMIT
    if records[-1].get("locked"):
        return text, "A PDF needs a password."
    if records[-1]["pages"] > MAX_PAGES:
        return text, f"Only the first {MAX_PAGES} pages of a PDF were read."
    return text, None if text else "A PDF holds no text; it may be a scan."
