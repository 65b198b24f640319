"""Kotonia beside one JSON call a mail (summary, reason, verdict), for errors and for time.

`python -m bench.triage_speed [reporting|tuning][/INBOX]`, or a folder. Both use the same model, text, rules and notes,
and each has its fixed prefix cached. Errors are counted on every mail, from the answers that `kotonia eval` keeps.
Time is taken afresh on 16 mails of each inbox in turn: Kotonia alone and JSON take turns on each, then Kotonia has
them as a backlog.
"""

import json
import random
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from kotonia.cards import prompt
from kotonia.cards.trim import own_words
from kotonia.home import Home, bundled, cache_folder, memory
from kotonia.home.config import Config, load_config
from kotonia.mail.mime import parse_file
from kotonia.model import Message, open_model
from kotonia.model.cached import CachedModel, digest
from kotonia.ops.evaluate import evaluate, labelled_folders, read_checklist
from kotonia.triage.judge import Case, Judge

BACKLOG = 16
ANSWERS = cache_folder() / "answers" / "eval.jsonl"
FIELDS = {"summary": {"type": "string"}, "reason": {"type": "string"}, "alert": {"type": "boolean"}}
SCHEMA = {"type": "object", "properties": FIELDS, "required": list(FIELDS)}
ASK = (
    'Answer in JSON: {"summary": the email in one short sentence, "reason": in one short sentence, which rule it '
    'matches or why none does, "alert": true only if my rules say to tell me about it}.'
)


class JsonCall:
    def __init__(self, model, home):
        rules, notes = home.checklist.read_text(), "\n".join(memory.facts(home))
        self.model = model
        self.prefix = [Message("system", f"You sort my email.\nAbout me:\n{notes}\nMy rules:\n{rules}\n{ASK}")]

    def messages(self, mail):
        *start, shown = prompt.form(self.prefix, mail, own_words(mail).text).turns
        return [*start, Message("user", shown.content.removesuffix(prompt.WORDS["ask"]))]

    def alerts(self, mail):
        self.model.prepare(self.prefix)
        answer = "".join(self.model.generate(self.messages(mail), max_tokens=400, schema=SCHEMA))
        alert = json.loads(answer, strict=False)["alert"] if answer.rstrip().endswith("}") else True
        self.kept(mail).parent.mkdir(parents=True, exist_ok=True)
        self.kept(mail).write_text(json.dumps(alert))
        return alert

    def kept(self, mail):
        return cache_folder() / "answers" / "json" / digest(self.model.name, self.messages(mail), [])

    def remembered(self, mail):
        return json.loads(self.kept(mail).read_text()) if self.kept(mail).exists() else self.alerts(mail)


def errors(model, folders):
    counts, cached = Counter(), CachedModel(model, ANSWERS)
    for folder in folders:
        plain = JsonCall(model, Home(folder))
        for result in evaluate(folder, Home(folder), Config(), cached):
            for name, alert in (("kotonia", result.verdict.alert), ("json", plain.remembered(parse_file(result.file)))):
                counts[name, "missed" if result.wanted else "false"] += alert != result.wanted
    for name in ("kotonia", "json"):
        print(f"{name}: {counts[name, 'missed']} missed, {counts[name, 'false']} false alerts", flush=True)
    return [counts[name, "missed"] + counts[name, "false"] for name in ("kotonia", "json")]


def seconds(model, folder):
    home, spent = Home(folder), Counter()
    mails = [parse_file(file) for file in random.Random(1).sample(sorted(folder.glob("*/*.eml")), BACKLOG)]
    judge, plain = (
        Judge(model, home, load_config(home), read_checklist(home, load_config(home), CachedModel(model, ANSWERS))),
        JsonCall(model, home),
    )

    def timed(name, prepare, work, *given):
        model.close()  # as a run finds it: nothing of an earlier mail is cached
        prepare()
        started = time.perf_counter()
        result = work(*given)
        spent[name] += time.perf_counter() - started
        return result

    alone = []
    for mail in mails:
        alone.append(timed("alone", judge.prepare, judge.judge, mail).alert)
        timed("json", lambda: model.prepare(plain.prefix), plain.alerts, mail)
    together = timed("backlog", judge.prepare, list, judge.judge_each([Case(mail) for mail in mails]))
    differing = sum(one != other.alert for one, other in zip(alone, together, strict=True))
    times = ", ".join(f"{name} {value / BACKLOG:.1f} s" for name, value in spent.items())
    print(f"{folder.name}, a mail: {times}. Verdicts that differ between alone and backlog: {differing}", flush=True)
    return spent


def main(half="reporting"):
    folders = labelled_folders(Path(half) if Path(half).is_dir() else bundled("eval") / half)
    with closing(open_model(Config().model)) as model:
        spent = sum((seconds(model, folder) for folder in folders), Counter())
        ours, theirs = errors(model, folders)
    alone, backlog = spent["alone"] / spent["json"], spent["backlog"] / spent["json"]
    print(f"Errors: {ours} against {theirs} (target: at most half)")
    print(f"One mail: {alone:.2f} times as long (target: 1.5). A backlog: {backlog:.2f} times (target: 1.2)")
    return ours <= theirs / 2 and alone <= 1.5 and backlog <= 1.2


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
