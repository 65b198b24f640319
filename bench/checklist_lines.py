"""How many lines of HEARTBEAT.md, written without the manual, are read as their owners meant.

`python -m bench.checklist_lines [reporting|tuning]`.
"""

import sys
from collections import Counter
from contextlib import closing

from kotonia.home import Home, cache_folder
from kotonia.home.config import Config, load_config
from kotonia.model import open_model
from kotonia.model.cached import CachedModel
from testkit.checklist_labels import DATA, outcomes


def main(half="reporting"):
    counts = Counter()
    with closing(open_model(Config().model)) as real:
        model = CachedModel(real, cache_folder() / "answers" / "eval.jsonl")
        for folder in sorted((DATA / half).iterdir()):
            language = load_config(Home(folder)).language
            for text, entries, result in outcomes(folder, model):
                counts[language, result] += 1
                counts["all", result] += 1
                if half == "tuning" and result != "right":
                    print(f"{result}: {text}\n    {entries}", flush=True)
    results = ("right", "flagged", "wrong", "inverted")
    for language in ("en", "ja", "all"):
        print(f"{language}: " + ", ".join(f"{counts[language, result]} {result}" for result in results))
    total = sum(counts["all", result] for result in results)
    print(f"Of {total} lines. Targets: 90% right, at most 3% wrong with no flag, none inverted.")
    return (
        counts["all", "right"] >= 0.9 * total
        and counts["all", "wrong"] <= 0.03 * total
        and not counts["all", "inverted"]
    )


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
