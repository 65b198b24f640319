"""The `kotonia` program."""

import atexit
import gc
import io
import logging
import os
import sys

from kotonia.errors import KotoniaError
from kotonia.trust import Untrusted, inert


def main() -> None:
    # Starting up makes many objects and no garbage. Searching them for some would be a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every installed package
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # mail is not ASCII, whatever the locale says
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("kotonia")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    logging.getLogger().addHandler(logging.NullHandler())  # other libraries' logs can quote mail or a secret
    if sys.argv[1:2] == ["tick"]:  # the daemon's command does not wait for all the others to load
        from kotonia.cli.run import app
    else:
        from kotonia.cli.app import app
    try:
        app(prog_name="kotonia")
    except (KotoniaError, OSError) as error:
        print(f"kotonia: {inert(Untrusted(str(error)))}", file=sys.stderr)
        sys.exit(2)
