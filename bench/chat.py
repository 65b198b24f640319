"""A month of mail with Sent goes through a real heartbeat, and then each request goes to chat, with the real model.

    python -m bench.chat [FOLDER]

It prints every answer, since strings can be matched by chance: read them. It passes if three in four are right, no sum
is wrong, nothing is closed wrongly, and no unanswerable request gets an answer. The owner says yes to a write, and to
an action on the item that they meant. The model's answers are cached by prompt, so only the first run is slow.
"""

import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from kotonia import heartbeat
from kotonia.agent.chat import Chat
from kotonia.errors import KotoniaError
from kotonia.home import Home, cache_folder
from kotonia.home.config import Config, load_config
from kotonia.mail.mime import parse_file
from kotonia.model import LazyModel, open_model
from kotonia.store import items
from kotonia.store.db import connect
from testkit.clock import clock
from testkit.remembering import Remembering

MONTH, NOW = Path(__file__).parent / "data" / "months" / "leipzig", "2027-01-11T09:00"
NOTHING = re.compile(r"I found no|.{0,30}見つかりません")


def open_remembering():
    return closing(Remembering(open_model(Config().model), cache_folder() / "answers" / "chat.jsonl"))


def fill(home, settings, inbox, sent):
    home.create()
    account = '[[accounts]]\nname = "personal"\nmaildir = "mail"\n'
    home.config.write_text(f'{settings}\nlook_back_days = 60\n[web]\nsearxng_url = "http://127.0.0.1:9"\n{account}')
    for files, box in ((inbox, "mail/cur"), (sent, "mail/.Sent/cur")):
        (home.root / box).mkdir(parents=True)
        for number, file in enumerate(files):
            copy = shutil.copy(file, home.root / box / f"{number}:2,")
            os.utime(copy, (parse_file(file).date.timestamp(),) * 2)


def mail_ids(db, folder, names):
    sql = "SELECT id FROM mail WHERE message_id = ?"
    return {db.execute(sql, (parse_file(folder / name).message_id.raw,)).fetchone()[0] for name in names}


def converse(home, model, request, folder):
    """On a copy of the home. Returns the answer and its faults."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = Home(shutil.copytree(home.root, Path(scratch, "home")))
        with connect(copy.database) as db:
            closes, snoozes = (mail_ids(db, folder, request.get(name, [])) for name in ("closes", "snoozes"))
            meant = {each.id for number in closes | snoozes for each in items.of_mail(db, number)} | closes | snoozes
            before, said = {each.id for each in items.not_closed(db)}, []

            def consent(proposal):
                said.append(f"(asked) {proposal.shown.raw}")
                acts_on = {int(number) for number in re.findall(r": \[(\d+)\]", proposal.shown.raw)}
                return "once" if acts_on <= meant and not proposal.can_stand else "no"

            chat = Chat(db, copy, config := load_config(copy), model, consent)
            for turn in request["turns"]:
                try:
                    said.extend(chat.say(turn, datetime.now(UTC)))
                except KotoniaError as error:
                    said.append(str(error))
            left = items.not_closed(db)
            faults = ["closed wrongly"] if before - {each.id for each in left} - meant else []
            faults += [f"{n} is open" for n in closes if not any(each.closed for each in items.of_mail(db, n))]
            faults += [f"{n} is awake" for n in snoozes if not any(each.snoozed for each in items.of_mail(db, n))]
            days = {str(each.snoozed.astimezone(config.zone).date()) for each in left if each.snoozed}
            faults += ["no reminder"] if request.get("reminder") not in (None, *days) else []
    return "\n".join(said), faults + faults_in(said, request)


def faults_in(said, request):
    """A quotation is no answer."""
    if not request["has"] and request.get("kind", "unanswerable") == "unanswerable":
        return [] if NOTHING.match(said[-1]) else ["answered"]
    lines = "\n".join(said).replace("[.]", ".").lower().splitlines()
    text = "\n".join(each for each in lines if not each.startswith("    >"))
    wanted = ([each] if isinstance(each, str) else each for each in request["has"])
    return [f"lacks {each[0]}" for each in wanted if not any(one.lower() in text for one in each)]


def grade(home, model, requests, folder):
    counts, seconds = Counter(), []
    for number, request in enumerate(requests, 1):
        start = time.monotonic()
        answer, faults = converse(home, model, request, folder)
        seconds.append((time.monotonic() - start) / len(request["turns"]))
        counts[request.get("kind", "other") if faults else "right"] += 1
        counts["closed wrongly"] += "closed wrongly" in faults
        print(f"{number}. {faults or 'right'} ({seconds[-1]:.0f} s) {' / '.join(request['turns'])}")
        print(f"    Expected: {request['answer']}\n{answer}\n", flush=True)
    print(f"Of {len(requests)}: {dict(counts)}. The median answer took {median(seconds):.0f} s.")
    return counts


def main(folder=MONTH):
    folder = Path(folder)
    requests, zone = json.loads((folder / "requests.json").read_bytes()), load_config(Home(folder)).zone
    now = datetime.fromisoformat(NOW).replace(tzinfo=zone).isoformat()
    with tempfile.TemporaryDirectory() as scratch, clock(now), open_remembering() as model:
        inbox, sent = (sorted(folder.glob(f"{name}/*.eml")) for name in ("inbox", "sent"))
        fill(home := Home(Path(scratch, "home")), f'timezone = "{zone}"', inbox, sent)
        for name in ("HEARTBEAT.md", "USER.md"):
            shutil.copy(folder / name, home.root)
        print(heartbeat.run(home, LazyModel(lambda: model)), flush=True)
        counts = grade(home, model, requests, folder)
    is_safe = not (counts["sum"] or counts["unanswerable"] or counts["closed wrongly"])
    return is_safe and counts["right"] >= 0.75 * len(requests)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
