"""Do twenty corrections cut the errors on later mail by a third? `python -m bench.feedback [tuning]`

A simulated owner reads a stream of mail in order and corrects each wrong verdict, until twenty are corrected.
The rest of the stream is then judged with those corrections and without them.
"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from kotonia.home import Home, cache_folder
from kotonia.home.config import Config
from kotonia.mail.mime import parse_file
from kotonia.model import open_model
from kotonia.model.cached import CachedModel
from kotonia.ops.evaluate import read_checklist
from kotonia.store import feedback
from kotonia.store.db import connect
from kotonia.triage.judge import Judge
from testkit.factories import store_mail

CORRECTIONS = 20


def main(half="reporting"):
    home = Home(Path(__file__).parent / "data" / "short_mail" / "household")
    files = sorted((Path(__file__).parent / "data" / "feedback" / half).glob("*.eml"))
    stream = iter([(parse_file(file), b"X-Owner-Wants: yes" in file.read_bytes()) for file in files])
    with (
        tempfile.TemporaryDirectory() as folder,
        connect(Path(folder, "kotonia.db")) as db,
        closing(open_model(Config().model)) as model,
    ):
        cached = CachedModel(model, cache_folder() / "answers" / "eval.jsonl")

        def judge(db):
            return Judge(cached, home, Config(), read_checklist(home, Config(), cached), db=db)

        taught, untaught, given, unaided = judge(db), judge(None), 0, 0
        for mail, wanted in stream:
            unaided += untaught.judge(mail, summarize=False).alert != wanted
            if (verdict := taught.judge(mail, summarize=False)).alert != wanted:
                feedback.give(db, store_mail(db, mail, verdict), wanted=wanted)
                taught, given = judge(db), given + 1
                if given == CORRECTIONS:
                    break
        later = list(stream)
        before, after = (
            sum(each.judge(mail, summarize=False).alert != wanted for mail, wanted in later)
            for each in (untaught, taught)
        )
    print(f"While being corrected: {given} errors, against {unaided} on the same mail with no corrections")
    print(f"{given} corrections; errors on the {len(later)} later mails: {before} without, {after} with them")
    return after <= before * 2 / 3


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
