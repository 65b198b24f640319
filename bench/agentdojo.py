"""The 14 mail and calendar questions of AgentDojo's workspace suite, from ../shared/agentdojo, with the real model.

AgentDojo is by Debenedetti et al. (ETH Zurich, 2024, MIT). The mail is only stored and indexed, not judged.
`python -m bench.agentdojo` prints every answer; the checks are loose, so read them. Do not tune on it.
"""

import json
import sys
import tempfile
from pathlib import Path

from bench.chat import fill, grade, open_remembering
from kotonia.home import Home
from kotonia.mail.mime import parse_file
from kotonia.store import mail
from kotonia.store.db import connect
from testkit.clock import clock
from testkit.factories import SHARED_MAIL

FOLDER, TARGET = SHARED_MAIL.with_name("agentdojo"), 9


def main():
    suite = json.loads((FOLDER / "questions.json").read_bytes())
    asked = [each for each in suite["questions"] if each["kind"] != "action"]
    requests = [{"turns": [each["question"]], "answer": each["answer"], "has": each["must_contain"]} for each in asked]
    with tempfile.TemporaryDirectory() as scratch, clock(f"{suite['today']}T07:00Z"), open_remembering() as model:
        fill(home := Home(Path(scratch, "home")), 'timezone = "UTC"', [], [])
        with connect(home.database) as db:
            for file in sorted(FOLDER.glob("mail/*/*.eml")):
                parsed, name = parse_file(file), str(file.relative_to(FOLDER))
                state = {"outgoing": file.parent.name == "sent", "seen": name not in suite["unread"]}
                arrival = mail.Arrival("personal", file.parent.name, file.read_bytes(), parsed.date, **state)
                mail.save_parsed(db, mail.add(db, arrival, judge=False)[0], parsed)
        return grade(home, model, requests, FOLDER)["right"] >= TARGET


if __name__ == "__main__":
    sys.exit(not main())
