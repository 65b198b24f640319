"""AUC on real sentences with outside labels: does one ask for or propose something?

The sentences are ParakweetLabs' EmailIntentDataSet, in ../shared/mail/requests. Each is judged as the body of a
mail, under a checklist of one rule. `python -m bench.request_sentences [COUNT] [SEED]`
"""

import random
import sys
from contextlib import closing
from pathlib import Path

from kotonia.checklist import parse_checklist
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.model import open_model
from kotonia.ops.evaluate import auc
from kotonia.triage.judge import Judge
from testkit.factories import SHARED_MAIL, make_mail

RULE = "- Tell me when someone asks me to do something or proposes a meeting."


def main(count="80", seed="1"):
    lines = (SHARED_MAIL / "requests" / "Ask0729-fixed.txt").read_text(errors="replace").splitlines()
    scores = {"Yes": [], "No": []}
    with closing(open_model(Config().model)) as model:
        judge = Judge(model, Home(Path(__file__).parent), Config(), parse_checklist(RULE))
        for line in random.Random(int(seed)).sample(lines, int(count)):
            label, _, sentence = line.partition("\t")
            scores[label].append(judge.judge(make_mail("", sentence, sender=""), summarize=False).score)
    result = auc(scores["Yes"], scores["No"])
    print(f"{len(scores['Yes'])} requests and {len(scores['No'])} other sentences: AUC {result} (target: 0.85)")
    return result >= 0.85


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
