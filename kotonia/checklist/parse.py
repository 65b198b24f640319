"""From the text of HEARTBEAT.md to its entries: the table first, then the model for what is left."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from kotonia.checklist.answers import DOUBT, LIKELY, SURE, Answers, Unanswered
from kotonia.checklist.conditions import Condition, Conditions
from kotonia.checklist.documented import Documented, is_starter, read_documented
from kotonia.checklist.entries import Entry, Exact, Flag, Note, Rule, Setting, Task, alerts, dropped, urgently
from kotonia.checklist.interpret import Interpreter
from kotonia.checklist.lines import Line, lines_in
from kotonia.checklist.owner import Owner
from kotonia.checklist.parts import names_a_time, names_mail, stance, two_requests
from kotonia.checklist.people import find_person
from kotonia.checklist.phrasings import heading_kind, plain, read_lead
from kotonia.checklist.recurrence import MORNING
from kotonia.checklist.schedule import Schedule
from kotonia.checklist.schedule_words import has_schedule
from kotonia.checklist.scope import wakes
from kotonia.checklist.selection import Selection
from kotonia.checklist.wording import say
from kotonia.home.markdown import joined, open_comment, open_fence
from kotonia.text.dates import find_times
from kotonia.text.sentences import sentences

_SURELY_WRAPPED = 0.9
_NUMBERING = re.compile(r"^\d+[.)] ")  # of a heading, which would pass for an hour
_ONE_THOUGHT = 2  # sentences of prose that are read together


class Heading(NamedTuple):
    text: str = ""
    kind: str = "group"  # one of the choices in questions.toml, or "doubtful" or "unread"


def read_entries(text: str, owner: Owner, answers: Answers) -> Iterator[Entry]:
    lines = list(_lines(text, answers))
    for done, (line, may_be_two) in enumerate(lines):
        answers.show("Reading HEARTBEAT.md", done, len(lines))
        if may_be_two:
            yield Flag(text=line.text, line=line.number, reason=say("maybe_two"), by="model")
        whole = not line.prose or len(sentences(line.text)) <= _ONE_THOUGHT or read_documented(line.text, "prose")
        for part in [line] if whole else [replace(line, text=each) for each in sentences(line.text)]:
            for entry in _read_line(part, owner, answers):
                entry = replace(entry, text=entry.text or part.text, line=line.number)
                yield from (replace(each, text=entry.text, line=entry.line) for each in _bound(entry, owner, answers))
    if number := open_comment(text):
        yield Flag(text="<!--", line=number, reason=say("open_comment"))
    if fence := open_fence(text):
        yield Flag(text=fence[1], line=fence[0], reason=say("open_fence", fence[1]))


def _lines(text: str, answers: Answers) -> Iterator[tuple[Line, bool]]:
    """Each line, and whether it may be two requests that were taken for one wrapped sentence."""
    doubtful = []

    def carries_on(above: str, below: str) -> bool:
        chance = 1.0
        with suppress(Unanswered):
            chance = 1 if is_starter(above) else answers.form("wrapped", f"{above} / {below}").choose("Count")["one"]
        if below[:1].isupper():  # a sentence seldom goes on with a capital
            return chance >= _SURELY_WRAPPED
        if DOUBT <= chance < _SURELY_WRAPPED:
            doubtful.append(joined(f"{above}\n{below}"))
        return chance >= DOUBT

    for line in lines_in(text, carries_on):
        yield line, line.text.startswith(tuple(doubtful))


def _read_line(line: Line, owner: Owner, answers: Answers) -> list[Entry]:
    if line.problem:
        return [dropped(line.problem)]
    heading, text, words = _governing(line, answers), line.text, plain(line.text)
    if heading.kind == "done":
        return [Note(reason=say("done", heading.text), by="code" if heading_kind(heading.text) else "model")]
    bare = not (read_lead(words) or has_schedule(words))
    if bare and line.prose:
        bare = heading.kind in ("ignore", "doubtful") and _names_mail(words, answers)
    if heading.kind == "schedule" and bare:
        has_hour = any(found.start == 0 for found in find_times(text)) and not find_times(heading.text)
        text = f"{heading.text} at {text}" if has_hour else f"{heading.text}: {text}"
    ungoverned = "prose" if line.prose else "group"
    entries = _read_words(text, owner, answers, heading.kind if bare else ungoverned)
    if heading.kind in ("urgent", "ignore") and not heading_kind(heading.text):
        entries = [replace(entry, by="model") for entry in entries] if bare or heading.kind == "urgent" else entries
    if heading.kind == "urgent":
        entries = [urgently(entry) for entry in entries]
    elif heading.kind == "schedule" and bare:  # a task is known by its text, and two headings may share a line
        entries = [replace(entry, text=text) for entry in entries]
    elif heading.kind == "unread":
        entries = [replace(entry, unread=True) for entry in entries]
    elif heading.kind == "doubtful" and bare and alerts(entries[0]):
        entries.append(Flag(reason=say("doubtful_heading", heading.text), by="model"))
    return entries


def _read_words(text: str, owner: Owner, answers: Answers, heading: str) -> list[Entry]:
    """`heading` is the kind of heading that governs the words, or "prose"."""
    documented = read_documented(text, heading)
    if documented and documented.settled:
        return documented.entries
    try:
        if parts := _parts(text, documented, heading, answers):
            return [entry for part in parts for entry in _read_part(part, owner, answers)]
        entries = Interpreter(owner, answers).read(text, documented, heading)
    except Unanswered:
        known = documented.entries if documented else [Flag(reason=say("waiting"))]
        return [replace(entry, unread=True) for entry in known]
    if documented and entries == documented.entries:
        return documented.entries
    return [replace(entry, by="model") for entry in entries]


def _parts(text: str, documented: Documented | None, heading: str, answers: Answers) -> Sequence[str]:
    """Those that are read each by itself. None if the line is one thing."""
    if documented and not isinstance(documented.entries[0], Task) and len(sentences(text)) > 1:
        return sentences(text)
    return () if heading == "ignore" else two_requests(plain(text), answers)


def _read_part(part: str, owner: Owner, answers: Answers) -> list[Entry]:
    return [replace(entry, text=part) for entry in _read_words(part, owner, answers, "group")]


def _names_mail(words: str, answers: Answers) -> bool:
    """Prose under a heading is one of its items, or a remark about them."""
    try:
        return names_mail(words, answers) >= LIKELY
    except Unanswered:
        return False


def _governing(line: Line, answers: Answers) -> Heading:
    """The innermost heading that says anything of its lines."""
    headings = (_heading(_NUMBERING.sub("", plain(text)), answers) for text in reversed(line.headings))
    return next((heading for heading in headings if heading.kind != "group"), Heading())


def _heading(text: str, answers: Answers) -> Heading:
    if kind := heading_kind(text) or (has_schedule(text, alone=True) and "schedule"):
        return Heading(text, kind)
    text = text.capitalize() if text.isupper() else text  # in capitals, any heading sounds like an emergency
    try:
        chances = answers.form("heading", text).choose("Heading")
        if chances["alert"] + chances["urgent"] >= LIKELY:
            urgent = wakes(text, answers) >= (LIKELY if chances["urgent"] >= SURE else SURE)
            return Heading(text, "urgent" if urgent else "alert")
        kind, silences = next(iter(chances)), chances["ignore"] + chances["done"]
        if kind == "done" and answers.form("finished", text).choose("Items")["past"] < SURE:
            return Heading(text)
        if silences >= LIKELY and (kind not in ("ignore", "done") or chances[kind] < SURE):
            return Heading(text, "alert" if stance(text, answers) == "tell" else "doubtful")
    except Unanswered:
        return Heading(text, "unread")
    return Heading(text, "group" if kind == "schedule" and not names_a_time(text) else kind)


def _bound(entry: Entry, owner: Owner, answers: Answers) -> Iterator[Entry]:
    """The entry as it holds today for this owner, and any flag or task that comes with it."""
    if isinstance(entry, Rule | Exact):
        if (end := entry.conditions.until) and end < owner.today:
            yield Note(reason=say("ended", end), by=entry.by)
            return
        conditions, flags = _checked(entry.conditions, owner, answers)
        yield from (replace(entry, conditions=conditions), *flags)
        if isinstance(entry, Rule) and entry.due_within is not None:
            near = Selection(entry.topic, due=timedelta(entry.due_within), conditions=conditions, limit=entry.limit)
            daily = Schedule((MORNING,))
            yield Task(schedule=daily, instruction=entry.topic, selection=near, once_each=True, for_rule=True)
    elif isinstance(entry, Task) and entry.selection:
        conditions, flags = _checked(entry.selection.conditions, owner, answers)
        yield from (replace(entry, selection=replace(entry.selection, conditions=conditions)), *flags)
    else:
        yield entry
        if isinstance(entry, Setting) and entry.quiet and entry.quiet.account:
            yield from _unknown({entry.quiet.account}, owner)


def _checked(conditions: Conditions, owner: Owner, answers: Answers) -> tuple[Conditions, list[Flag]]:
    direct = Condition("is", "direct") in conditions.all
    own = _own_addresses(owner, answers) if direct else frozenset()
    flags = [Flag(reason=say("no_own_address"))] if direct and not own else []
    return replace(conditions, owner=owner, own=own), flags + _unknown(conditions.accounts, owner)


def _unknown(accounts: set[str], owner: Owner) -> list[Flag]:
    unknown = accounts - set(owner.accounts) if owner.home else set()
    return [Flag(reason=say("no_account", name)) for name in sorted(unknown)]


def _own_addresses(owner: Owner, answers: Answers) -> frozenset[str]:
    try:
        return owner.addresses or frozenset(find_person("me", owner, answers, whole=True).noted)
    except Unanswered:
        return frozenset()
