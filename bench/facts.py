"""How many of the facts in labelled mail are found, how many listed ones are false, and how right the verdicts are.

`python -m bench.facts [FOLDER...]`, by default each of bench/data/households. A sum counts by its type and value, and
an ask or an event by its day; an event's time must be right too. Answers are kept, so a run can be resumed.
"""

import json
import sys
from collections import Counter
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from kotonia.home import Home, cache_folder
from kotonia.home.config import Config, load_config
from kotonia.mail.mime import parse_file
from kotonia.model import open_model
from kotonia.model.cached import CachedModel
from kotonia.ops.evaluate import read_checklist
from kotonia.triage.judge import Case, Judge

FOUND, FALSE = 0.8, 0.15  # the targets for the floor model


def is_same(fact, label):
    if fact.type != label["type"]:
        return False
    if "amount" in label:
        return bool(fact.amount) and fact.amount.value == Decimal(label["amount"])
    if fact.type == "event":
        return f"{fact.start:%Y-%m-%dT%H:%M}".startswith(label["start"])
    return str(fact.due) == label.get("due", "None")


def tally(facts, labels):
    """A "perhaps" that is no bill is a false fact, but no false debt."""
    counts, left = Counter(listed=len(facts)), list(labels)
    for fact in facts:
        if label := next((each for each in left if is_same(fact, each)), None):
            left.remove(label)
            counts["found"] += not label.get("optional")
            counts["bills with a wrong day"] += fact.type == "owed" and str(fact.due) not in ("None", label.get("due"))
        else:
            counts["false"] += 1
            counts["false debts"] += fact.type == "owed" and not fact.doubtful
    counts["facts"] = sum(not each.get("optional") for each in labels)
    counts["bills missed"] = sum(each["type"] == "owed" and not each.get("optional") for each in left)
    return counts


def household(folder, model):
    home, expected = Home(folder), json.loads((folder / "expected.json").read_text())
    config = load_config(home)
    judge = Judge(model, home, config, read_checklist(home, config, model))
    files = sorted(folder.glob("inbox/*.eml"))
    cases, counts = [Case(parse_file(file)) for file in files], Counter()
    for file, case, verdict in zip(files, cases, list(judge.judge_each(cases)), strict=True):
        right, card = expected[f"inbox/{file.name}"], judge.completed(case, verdict).card
        counts.update(tally([each for each in card.of() if not each.called_off], right["facts"]))
        group = "wanted" if right["wanted"] else "unwanted"
        counts.update({group: 1, f"{group} alerted": int(verdict.alert)})
    return counts


def main(*folders):
    total = Counter()
    with closing(open_model(Config().model)) as source:
        model = CachedModel(source, cache_folder() / "answers" / "eval.jsonl")
        for folder in list(map(Path, folders)) or sorted((Path(__file__).parent / "data" / "households").glob("*/")):
            total.update(counts := household(folder, model))
            print(folder.name, dict(sorted(counts.items())), flush=True)
    found, false = total["found"] / total["facts"], total["false"] / max(total["listed"], 1)
    print(f"Found {found:.0%} (target: {FOUND:.0%}). Of those listed, {false:.0%} are false (target: {FALSE:.0%}).")
    print(f"False debts: {total['false debts']}. Bills missed: {total['bills missed']}. Target: none of either.")
    print(f"Bills with a wrong due day: {total['bills with a wrong day']}.")
    told, needless = (total[f"{group} alerted"] / total[group] for group in ("wanted", "unwanted"))
    print(f"Verdicts: {told:.0%} of wanted mail alerted (target: 90%), and {needless:.0%} of the rest (target: 10%).")
    has_facts = found >= FOUND and false <= FALSE and not (total["false debts"] or total["bills missed"])
    return has_facts and told >= 0.9 and needless <= 0.1


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
