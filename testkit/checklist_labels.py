"""Whether each line of a HEARTBEAT.md was read as its label says. The labels are model-written.

A line is right if its kinds and every labelled detail are, with no flag. A job that Kotonia cannot do is right if it
is flagged and nothing is in force.
"""

import json
from datetime import date, datetime
from pathlib import Path

from kotonia.checklist import Owner, parse_checklist
from kotonia.checklist.answers import Answers
from kotonia.checklist.entries import Exact, Flag, Note, Rule, Setting, Task
from kotonia.home import Home
from kotonia.home.config import load_config

DATA = Path(__file__).parent / "checklists"
NOW = datetime.fromisoformat("2026-12-30 10:20")  # from which the labels count
STATES = {"written_to": "is:known", "direct": "is:direct", "any_mail": "from:*", "weekends": "is:weekend"}


class OwnerThen(Owner):
    addresses = frozenset({"me@home.example"})  # an IMAP login gives it; these accounts are Maildirs

    @property
    def today(self) -> date:
        return NOW.date()


def outcomes(folder, model):
    """Each labelled line, its entries, and one of right, flagged, wrong and inverted."""
    home = Home(folder)
    owner, text = OwnerThen(home, load_config(home)), home.checklist.read_text()
    answers = Answers(None, owner.today, model)
    checklist = parse_checklist(text, owner, answers)
    if answers.failure:
        raise answers.failure
    for label in json.loads((folder / "expected.json").read_text()):
        entries = [entry for entry in checklist.entries if entry.line == label["line"]]
        yield text.splitlines()[label["line"] - 1], entries, outcome(label, entries)


def outcome(label, entries):
    meant, flagged = set(label["kinds"]), any(isinstance(entry, Flag) for entry in entries)
    entries = [entry for entry in entries if not isinstance(entry, Flag) and not getattr(entry, "for_rule", False)]
    read = {kind for entry in entries for kind in kinds(entry)}
    read = read - {"note"} or read
    wanted, unwanted = parts(entries)
    if (
        ("alert" in meant and read == {"ignore"})
        or (meant == {"ignore"} and read == {"alert"} and not flagged)
        or any(isinstance(each, Task) and each.absence != label.get("absent", each.absence) for each in entries)
        or ("wanted" in label and label["wanted"] in unwanted and label["wanted"] not in wanted)
    ):
        return "inverted"
    if flagged:
        return "right" if meant == {"cannot"} and not read else "flagged"
    split = meant != {"alert", "ignore"} or (label["wanted"] not in unwanted and is_left_out(label, entries))
    return "right" if read == meant and split and details_fit(label, entries) else "wrong"


def kinds(entry):
    if isinstance(entry, Rule):
        return {"ignore"} if entry.ignore else {"alert", "ignore"} if entry.exception else {"alert"}
    if isinstance(entry, Exact):
        return {"alert" if entry.always else "ignore"}
    return {{Task: "task", Setting: "setting", Note: "note"}[type(entry)]}


def parts(entries):
    """The words on the side of an alert, and those on the side of silence."""
    rules = [entry for entry in entries if isinstance(entry, Rule)]
    wanted = " ".join(rule.exception if rule.ignore else rule.topic for rule in rules)
    return wanted, " ".join(rule.topic if rule.ignore else rule.exception for rule in rules)


def is_left_out(label, entries):
    unwanted = parts(entries)[1]
    return bool(unwanted) and (label["unwanted"] in unwanted or unwanted in label["unwanted"])


def details_fit(label, entries):
    filters = [entry for entry in entries if isinstance(entry, Rule | Exact)]
    conditions = [str(condition) for entry in filters for condition in entry.conditions.all]
    senders = {each[5:].lstrip("*@") for each in conditions if each.startswith("from:")} - {""}
    senders |= {each for entry in filters if getattr(entry, "person", None) for each in entry.person.addresses}
    checks = {each for each in conditions if each == "from:*" or not each.startswith("from:")}
    checks |= {f"due_within:{entry.due_within}" for entry in filters if getattr(entry, "due_within", None) is not None}
    fits = [label.get("urgent") == "either" or any(entry.urgent for entry in filters) == bool(label.get("urgent"))]
    if "senders" in label or any(isinstance(entry, Exact) for entry in filters):
        fits.append(senders == {each.lower().lstrip("*@") for each in label.get("senders", ())})
    if "count" in label:  # of tasks in one line
        return len(entries) == label["count"]
    fits.append(not label.get("exact") or all(isinstance(entry, Exact) for entry in filters))
    for entry in entries:
        if isinstance(entry, Task):
            fits.append(task_fits(label, entry))
        elif isinstance(entry, Setting):
            fits.append(setting_fits(label, entry))
            checks |= {f"account:{entry.quiet.account}"} if entry.quiet and entry.quiet.account else set()
            checks |= {"is:weekend"} if entry.quiet and entry.quiet.days == ("Sat", "Sun") else set()
    labelled = label.get("check") or []
    meant = {STATES.get(each, each) for each in ([labelled] if isinstance(labelled, str) else labelled)}
    if "from:*" in meant and not senders and any(isinstance(entry, Exact) for entry in filters):
        checks.add("from:*")  # all the mail of one account
    return all(fits) and (meant <= checks if meant else not checks)  # a label names one condition of perhaps two


def task_fits(label, task):
    if task.selection:
        does = "unanswered" if task.selection.state == "unanswered" else "list"
    else:
        does = "summary" if task.brief else "remind" if task.say else "look_up"
    slot = NOW
    slots = [f"{(slot := task.schedule.next(slot) or slot):%F %R}" for _ in range(2)]
    return does == label.get("does") and slots == label.get("next")


def setting_fits(label, setting):
    if not setting.quiet:
        due = setting.days_before_due
        return label.get("before") == (f"due:{due * 1440}" if due else f"event:{setting.minutes_before_event}")
    if not (hours := setting.quiet.hours):
        return not label.get("quiet")
    meant = (label.get("quiet") or "?-?").split("-")
    return all(end in ("", f"{at:%H:%M}") for end, at in zip(meant, hours, strict=True))
