"""The brief that a scheduled summary gives: what is still open, and how much else has come. Code writes it."""

from datetime import datetime

from kotonia.home.config import Config
from kotonia.store import loops, verdicts
from kotonia.store.db import Db
from kotonia.store.loops import Loop
from kotonia.trust import Untrusted, line

LISTED = 8  # open items, so that it fits a phone's screen
NEAREST = 3  # quiet mails

_WORDS = {
    "en": ("Needs you: {}", "and {} more in `kotonia todo`.", "Other mail: {}", "due", "may be forged"),
    "ja": ("要対応: {}件", "ほか{}件は `kotonia todo` で。", "その他のメール: {}通", "期限", "なりすましの疑い"),
}


def brief(db: Db, config: Config, since: datetime) -> Untrusted:
    needs, more, other, *_ = _WORDS[config.language]
    open_loops = [loop for loop in loops.open_loops(db) if not loop.remind]
    lines = [needs.format(len(open_loops)), *(_line(db, loop, config) for loop in open_loops[:LISTED])]
    if len(open_loops) > LISTED:
        lines.append(more.format(len(open_loops) - LISTED))

    judged = ((stored, verdicts.get(db, stored.id)) for stored in loops.arrived_since(db, since))
    quiet = [(stored, verdict) for stored, verdict in judged if verdict and not verdict.alert]
    lines.append(other.format(len(quiet)))
    for stored, verdict in sorted(quiet, key=lambda pair: -pair[1].score)[:NEAREST]:
        if verdict.by != "exact":
            lines.append(f"[{stored.id}] {line(stored.mail.sender, 60)}: {line(stored.mail.subject, 70)}")
    return Untrusted("\n".join(lines))


def _line(db: Db, loop: Loop, config: Config) -> str:
    *_, due, forged = _WORDS[config.language]
    verdict = verdicts.get(db, loop.id)
    who = f"{line(loop.mail.mail.sender, 60)}: " if loop.mail else ""
    text = f"[{loop.id}] {who}{line(verdict.summary if verdict and verdict.summary else loop.text, 120)}"
    if loop.forged:
        return f"{text} ({forged})"
    return f"{text} ({due} {loop.due})" if loop.due else text
