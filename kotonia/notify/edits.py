"""After an edit of HEARTBEAT.md, one push that says how the changed lines were read."""

from collections import defaultdict
from datetime import datetime

from kotonia.checklist import Checklist
from kotonia.checklist.explain import Row, rows
from kotonia.checklist.upgrade import read_otherwise
from kotonia.checklist.wording import say
from kotonia.home.config import Config
from kotonia.store import alerts, runs
from kotonia.store.db import Db, get_state, next_id, set_state, transaction
from kotonia.trust import Untrusted, line

_TOLD = "checklist readings"  # each line's text, and its readings in English


def is_edited(db: Db, checklist: Checklist) -> bool:
    """Whether it has a line that the last run did not see. The first run has nothing to compare with."""
    told = get_state(db, _TOLD)
    return told is not None and any(entry.text not in told for entry in checklist.entries)


def queue(db: Db, text: str, checklist: Checklist, config: Config, now: datetime) -> None:
    """The first run tells only of problems, and of what the model read or an upgrade changed."""
    by_text: dict[str, list[Row]] = defaultdict(list)
    for row in rows(checklist, config):
        by_text[row.entry.text].append(row)
    readings = {each: [row.reading.en for row in found] for each, found in by_text.items()}
    with transaction(db):
        if (told := get_state(db, _TOLD)) == readings:
            return
        set_state(db, _TOLD, readings)
        if told is None:
            news = read_otherwise(text, checklist) if any(run.finished for run in runs.latest(db, 10)) else set()
            news |= {each for each, found in by_text.items() if _has_problem(found) or found[0].entry.by == "model"}
            changed = [found for each, found in by_text.items() if each in news]
        else:
            changed = [found for each, found in by_text.items() if told.get(each) != readings[each]]
        paragraphs = [_paragraph(found, config.language) for found in sorted(changed, key=_has_problem, reverse=True)]
        paragraphs += [say("removed", _short(each)).to(config.language) for each in told or () if each not in readings]
        if paragraphs:
            title = say("title_check" if any(map(_has_problem, changed)) else "title_read").to(config.language)
            alerts.add(db, "notice", f"edit:{next_id(db)}", Untrusted(title), Untrusted("\n".join(paragraphs)), now=now)


def _has_problem(found: list[Row]) -> bool:
    return any(row.kind == "problem" for row in found)


def _paragraph(found: list[Row], language: str) -> str:
    head = say("line", found[0].entry.line, _short(found[0].entry.text)).to(language)
    return "\n→ ".join([head, *(row.reading.to(language) for row in found)])


def _short(text: str) -> str:
    return line(Untrusted(text), 80)
