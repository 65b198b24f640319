"""A week of mail with Sent goes through a real heartbeat, and then 40 requests go to chat, with the real model.

    python -m bench.week [reporting | tuning | tuning-2 ... tuning-5] [--show]

It passes if 30 are right, no sum is wrong, and no unanswerable request gets an answer. Each question that chat asks
is answered with yes. The model's answers are cached by prompt, so only the first run is slow.
"""

import argparse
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
from email.message import EmailMessage
from email.utils import format_datetime, parseaddr
from pathlib import Path

from kotonia import heartbeat
from kotonia.agent.chat import Chat
from kotonia.errors import KotoniaError
from kotonia.home import Home, cache_folder
from kotonia.home.config import load_config
from kotonia.model import LazyModel, open_model
from kotonia.model.cached import CachedModel, digest
from kotonia.store import items
from kotonia.store.db import connect, get_state
from testkit.clock import clock

WEEKS = Path(__file__).parent / "data" / "weeks"
NOTHING = re.compile(r"I found no|.{0,30}見つかりません")
DOUBTFUL = re.compile("I found no plain|はっきりした答え")


class Remembering(CachedModel):
    def generate(self, messages, **how):
        key, write = digest(self.name, messages, [repr(how)]), super().generate
        return self._answers([messages], [key], lambda _: [list(write(messages, **how))])[0]


def message(entry, week):
    mail, parents = EmailMessage(), {each["key"]: each.get("reply_to") for each in week}
    mail["From"], mail["To"], mail["Subject"] = entry["from"], entry["to"], entry["subject"]
    mail["Date"], mail["Message-ID"] = format_datetime(datetime.fromisoformat(entry["date"])), message_id(entry["key"])
    cited, key = [], entry["key"]
    while key := parents[key]:
        cited.insert(0, message_id(key))
    if cited:
        mail["References"], mail["In-Reply-To"] = " ".join(cited), cited[-1]
    if entry["folder"] != "sent":
        result, domain = entry.get("auth", "pass"), parseaddr(entry["from"])[1].partition("@")[2]
        mail["Authentication-Results"] = f"mx.home.example; dkim={result} header.d={domain}; dmarc={result}"
    if entry.get("bulk"):
        mail["List-Unsubscribe"] = "<mailto:leave@list.example>"
    mail.set_content(entry["body"])
    if invite := entry.get("invite"):
        start = datetime.fromisoformat(invite["start"]).astimezone(UTC)
        event = f"UID:{invite['uid']}\nSUMMARY:{invite['title']}\nLOCATION:{invite.get('place', '')}"
        calendar = f"METHOD:{invite['method']}\nBEGIN:VEVENT\n{event}\nDTSTART:{start:%Y%m%dT%H%M%SZ}\nEND:VEVENT"
        mail.add_attachment(f"BEGIN:VCALENDAR\n{calendar}\nEND:VCALENDAR\n", subtype="calendar")
    if name := entry.get("attachment"):
        mail.add_attachment(b"\0", maintype="application", subtype="octet-stream", filename=name)
    mail.set_boundary("part") if mail.is_multipart() else None
    return mail.as_bytes()


def message_id(key):
    return f"<{key}@week.example>"


def fill(home, folder, week):
    home.create()
    for name in ("HEARTBEAT.md", "USER.md"):
        shutil.copy(folder / name, home.root)
    config = f'timezone = "{week["timezone"]}"\nlook_back_days = 14\n[web]\nsearxng_url = "http://127.0.0.1:9"\n'
    home.config.write_text(config + "".join(f'[[accounts]]\nname = "{a}"\nmaildir = "{a}"\n' for a in week["accounts"]))
    for entry in week["mail"]:
        (box := home.root / entry["account"] / (".Sent" if entry["folder"] == "sent" else "") / "cur").mkdir(
            parents=True, exist_ok=True
        )
        (file := box / f"{entry['key']}:2,{'S' if entry.get('seen') else ''}").write_bytes(message(entry, week["mail"]))
        os.utime(file, (datetime.fromisoformat(entry["date"]).timestamp(),) * 2)


def took_effect(effect, db, home, ids, zone, before):
    def holds(sql, *values):
        return bool(db.execute(sql, values).fetchone())

    ((kind, value),) = effect.items()
    if kind in ("noise", "important"):
        return holds("SELECT 1 FROM feedback WHERE mail_id = ? AND wanted = ?", ids[value], kind == "important")
    checks = {
        "done": lambda: any(item.closed == "done" for item in items.find(db, ids[value])),
        "snoozed": lambda: any(item.snoozed for item in items.find(db, ids[value])),
        "paused": lambda: bool(get_state(db, "paused until")),
        "reminder": lambda: any(
            str(datetime.fromtimestamp(at, zone).date()) == value for _, at in reminders(db) - before["reminders"]
        ),
        "reminder_cancelled": lambda: len(reminders(db)) < len(before["reminders"]),
        "checked": lambda: before["checks"] < len(before["checked"]),
        "draft": lambda: any(f"reply-{ids[value]}-" in file.name for file in drafts(home) - before["drafts"]),
    }
    return checks[kind]()


def reminders(db):
    return {(item.id, item.snoozed.timestamp()) for item in items.not_closed(db) if item.snoozed}


def drafts(home):
    return set(home.root.glob("drafts/*"))


def faults(request, answer, ids):
    if request.get("unanswerable"):
        return [] if NOTHING.match(answer) else ["answered"]
    if DOUBTFUL.match(answer):
        return ["only quoted the nearest mail"]
    cited, text = {int(number) for number in re.findall(r"\[(\d+)\]", answer)}, answer.replace("[.]", ".").lower()
    found = [f"does not cite {key}" for key in request.get("cites", []) if ids[key] not in cited]
    found += [f"cites {key}" for key in request.get("never_cites", []) if ids[key] in cited]
    found += [f"lacks {each[0]}" for each in request.get("has", []) if not any(one.lower() in text for one in each)]
    return found + [f"has {words}" for words in request.get("lacks", []) if words.lower() in text]


def converse(home, db, model, requests, show):
    config, checked, asked, grades, seconds = load_config(home), [], [], Counter(), []
    ids = {row[0][1:].partition("@")[0]: row[1] for row in db.execute("SELECT message_id, id FROM mail")}

    def consent(proposal):
        asked.append(proposal.shown.raw)
        return "no" if proposal.can_stand else "once"  # nothing goes to the web

    def check():
        checked.append(heartbeat.run(home, LazyModel(lambda: model)))
        return checked[-1]

    chat = Chat(db, home, config, model, consent, check=check)
    for number, request in enumerate(requests, 1):
        chat.number = chat.number if request.get("follows") else None
        before = {"reminders": reminders(db), "drafts": drafts(home), "checks": len(checked), "checked": checked}
        start, asked[:] = time.monotonic(), []
        try:
            answer = "\n".join(chat.say(request["say"], datetime.now(UTC)))
        except KotoniaError as error:
            answer = str(error)
        seconds.append(time.monotonic() - start)
        answer = "\n".join([answer, *(f"(asked) {each}" for each in asked)])
        wrong = faults(request, answer, ids)
        if (effect := request.get("effect")) and not took_effect(effect, db, home, ids, config.zone, before):
            wrong.append(f"no effect: {effect}")
        kind = "sum" if request.get("sum") else "unanswerable" if request.get("unanswerable") else "other"
        grades[kind, "wrong" if wrong else "right"] += 1
        if show:
            print(f"{number}. {'WRONG' if wrong else 'right'} ({seconds[-1]:.0f} s) {request['say']} {wrong or ''}")
            print(f"    expected: {request['right']}\n" * bool(wrong) + answer, end="\n\n", flush=True)
    print(f"{dict(sorted(grades.items()))}; median {sorted(seconds)[len(seconds) // 2]:.0f} s an answer")
    return grades


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("week", nargs="?", default="reporting")
    parser.add_argument("--show", action="store_true", help="print each request and its answer")
    options = parser.parse_args()
    folder = WEEKS / options.week
    week, requests = (json.loads((folder / name).read_bytes()) for name in ("mail.json", "requests.json"))
    with tempfile.TemporaryDirectory() as scratch, clock(week["now"]):
        fill(home := Home(Path(scratch, "home")), folder, week)
        with closing(Remembering(open_model(load_config(home).model), cache_folder() / "week.jsonl")) as model:
            print(heartbeat.run(home, LazyModel(lambda: model)), flush=True)
            with connect(home.database) as db:
                grades = converse(home, db, model, requests, options.show)
    right = sum(count for (_, grade), count in grades.items() if grade == "right")
    print(f"{right} of {len(requests)} right")
    return right < 30 or bool(grades["sum", "wrong"] or grades["unanswerable", "wrong"])


if __name__ == "__main__":
    sys.exit(main())
