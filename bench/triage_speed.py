"""Kotonia beside one JSON call a mail, and beside the floor: evaluating the mail's own tokens once.

All three use the same loaded model, threads, trimmed text and five rules, with their fixed prefix already cached.
A fifth of the mail is wanted. They take turns on each mail, so that a busy machine slows them alike.
"""

import itertools
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from kotonia.home import Home, bundled
from kotonia.home.checklist import load_checklist
from kotonia.home.config import Config
from kotonia.mail.mime import parse_file
from kotonia.model import Message, open_model
from kotonia.triage import prompt, scoring, trim
from kotonia.triage.judge import Judge
from kotonia.triage.reading import is_japanese, read
from kotonia.triage.trim import own_words
from kotonia.trust import Untrusted

SCHEMA = {
    "type": "object",
    "properties": {"alert": {"type": "boolean"}, "summary": {"type": "string"}},
    "required": ["alert", "summary"],
}
FILLER = (
    "Our office is on the second floor, above the old post room, and the entrance is at the side. "
    "The building dates from the last century and has been repainted twice since we moved in. "
    "There is a bicycle rack in the yard, and the number nine bus stops at the corner of the square. "
    "We have been part of this neighbourhood for many years, and our founders still live nearby. "
    "The photographs in the hall were taken by local students over the course of one long summer. "
    "Our paper comes from managed forests, and the roof has carried solar panels for some time. "
    "The small garden at the back is looked after by volunteers, who grow herbs and a few apples. "
    "Opening hours are the same in every season, and the front desk is staffed through lunch. "
    "A short history of the street hangs by the stairs, with a map drawn by a former resident. "
    "The lift is at the end of the corridor, and every room on the ground floor is step free. "
    "In spring the cherry trees along the avenue flower for a fortnight, and people come to look. "
    "The clock over the door was a gift from the town, and it is still wound by hand each week. "
    "Across the road are a bakery, a bookshop and a cobbler who has been there longer than we have. "
    "The river path starts behind the church and runs level for three miles towards the old mill. "
)


def sample(size, count, home, model):
    """Tuning mail that is near `size` tokens as the model reads it, or is padded to that with idle prose."""

    def length(mail):
        return model.count(read(mail, home, [], model.count).email.raw)

    for label, share in (("wanted", count // 5), ("unwanted", count - count // 5)):
        files = sorted((bundled("eval") / "tuning" / "household" / label).glob("*.eml"))
        mails = [mail for mail in map(parse_file, files) if not is_japanese(mail)]
        for mail in sorted(mails, key=lambda mail: abs(length(mail) - 60))[:share]:
            mail = replace(mail, text=own_words(mail))
            for word in itertools.takewhile(lambda _: size > 60, FILLER.split()):
                if length(mail) >= size:
                    break
                mail = replace(mail, text=Untrusted(f"{mail.text.raw} {word}"))
            yield mail


def main():
    scoring.SHORT_READ = trim.BUDGET  # or Kotonia would cut the long mail, and read less than the others
    with tempfile.TemporaryDirectory() as folder, closing(open_model(Config().model)) as model:
        (home := Home(Path(folder))).create()
        checklist = load_checklist(home)
        judge = Judge(model, home, Config(), checklist)
        judge.prepare()
        rules = "\n".join(f"- {rule.text}" for rule in checklist.rules)
        ask = 'Answer in JSON: {"alert": whether to tell me about the email, "summary": one short sentence}.'
        plain = [Message("system", f"My rules:\n{rules}\n{ask}")]
        ours = prompt.prefix([rule.about for rule in checklist.rules])

        def json_call(_, email):
            "".join(model.generate([*plain, prompt.showing(email, [])], max_tokens=80, schema=SCHEMA))

        def floor(_, email):
            model._model._engine.evaluate(model._model._engine.tokenize(email.raw))

        ways = {
            "kotonia": (ours, lambda mail, _: judge.judge(mail)),
            "json": (plain, json_call),
            "floor": (plain, floor),
        }
        seconds = {}
        for size, count in ((60, 10), (300, 5)):
            spent, own, alerts = Counter(), 0, 0
            for mail in sample(size, count, home, model):
                email = read(mail, home, [], model.count).email
                own += model.count(email.raw)
                for name, (prefix, work) in ways.items():
                    if name != ("floor" if size == 60 else "json"):
                        model.prepare(prefix)
                        started = time.perf_counter()
                        alerts += bool(getattr(work(mail, email), "alert", False))
                        spent[name] += (time.perf_counter() - started) / count
            times = ", ".join(f"{name} {value:.2f} s" for name, value in spent.items())
            print(f"{count} mails of {own / count:.0f} tokens, {alerts} alerts. A mail: {times}")
            seconds[size] = spent
    faster = seconds[60]["json"] / seconds[60]["kotonia"]
    over_floor = seconds[300]["kotonia"] / seconds[300]["floor"]
    print(f"Short mail: {faster:.2f} times as fast as one JSON call (target: at least 1.5)")
    print(f"Long mail: {over_floor:.2f} times the floor (target: at most 1.5)")
    return faster >= 1.5 and over_floor <= 1.5


if __name__ == "__main__":
    sys.exit(not main())
