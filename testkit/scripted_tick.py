"""`python -m testkit.scripted_tick HOME`: one heartbeat with the keyword model, in a process that can be killed."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from kotonia import heartbeat
from kotonia.errors import KotoniaError
from kotonia.home import Home
from kotonia.model import LazyModel
from testkit.scripted import KeywordModel

if __name__ == "__main__":
    try:
        report = heartbeat.run(Home(Path(sys.argv[1])), LazyModel(KeywordModel))
    except (KotoniaError, OSError) as error:
        print(f"kotonia: {error}", file=sys.stderr)
        sys.exit(2)
    print(json.dumps(asdict(report)))
    sys.exit(1 if report.errors else 0)
