"""Which lines code reads otherwise than commit bd81605 did, for the first run in a home of that release."""

from kotonia.checklist import Checklist
from kotonia.checklist.entries import Entry, Exact, Note, Rule, Setting, Task
from kotonia.checklist.lines import lines_in
from kotonia.checklist.phrasings import heading_kind, plain
from kotonia.checklist.schedule_words import has_schedule


def read_otherwise(text: str, checklist: Checklist) -> set[str]:
    """Their texts. That release passed over prose and headings, and knew no exceptions or settings."""
    lines = lines_in(text)
    prose = {line.number for line in lines if line.prose}
    headed = {line.number for line in lines if any(map(_governs, line.headings))}
    return {
        entry.text
        for entry in checklist.entries
        if entry.line in headed or (entry.line in prose and not isinstance(entry, Note)) or _is_new_form(entry)
    }


def _governs(heading: str) -> bool:
    return heading_kind(plain(heading)) not in (None, "group") or has_schedule(plain(heading), alone=True)


def _is_new_form(entry: Entry) -> bool:
    if isinstance(entry, Rule) and (entry.exception or entry.due_within is not None):
        return True
    if isinstance(entry, Rule | Exact):
        return any(each.key in ("is", "until") for each in entry.conditions.all)
    return isinstance(entry, Setting) or (isinstance(entry, Task) and entry.brief)
