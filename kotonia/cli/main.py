"""The `kotonia` program."""

import atexit
import gc
import io
import logging
import os
import sys
from pathlib import Path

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
    try:
        sys.exit(_run(sys.argv[1:]))
    except (KotoniaError, OSError) as error:
        print(f"kotonia: {inert(Untrusted(str(error)))}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> int:
    """A plain `tick`, which runs all day, does not wait for the other commands to load."""
    words = [word for word in arguments if word != "--json"]
    if arguments[:1] == ["tick"] and (len(words) == 1 or (len(words) == 3 and words[1] == "--home")):
        from kotonia.cli.tick import tick

        return tick(Path(words[2]) if words[1:] else None, as_json="--json" in arguments)
    from kotonia.cli.app import app

    return int(app(prog_name="kotonia"))
