"""Reading a line by the documented phrasings and formats alone, with no model."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from kotonia.checklist.absence import read_absence, read_elapsed
from kotonia.checklist.conditions import has_key, says_nothing, take_conditions, take_due
from kotonia.checklist.entries import Entry, Exact, Flag, Note, Rule, Task, dropped
from kotonia.checklist.limits import take_limit
from kotonia.checklist.lines import lines_in
from kotonia.checklist.phrasings import (
    EDGES,
    TABLE,
    Lead,
    blank_in,
    is_one_of,
    is_short,
    plain,
    read_lead,
    take_exception,
    take_urgency,
)
from kotonia.checklist.recurrence import Unreadable
from kotonia.checklist.schedule import Schedule
from kotonia.checklist.schedule_words import take_schedule
from kotonia.checklist.selection import read_selection
from kotonia.checklist.settings import read_setting
from kotonia.checklist.wording import say
from kotonia.home import bundled
from kotonia.text.sentences import sentences
from kotonia.text.wording import listed


class Documented(NamedTuple):
    entries: list[Entry]
    settled: bool  # no free words are left in which the model could find a person, a condition or an exception


def read_documented(text: str, heading: str) -> Documented | None:
    """None if it takes the model. `heading` is the kind of heading that governs the text, or "prose"."""
    words = plain(text)
    if is_one_of(_starter(prose=True), words):
        return Documented([Note()], True)
    if setting := read_setting(words):
        return Documented([setting], True)
    try:
        if task := _task(words):
            return task
    except Unreadable:
        return None
    parts = [text] if has_key(words) else sentences(text)
    leads = [read_lead(plain(part)) for part in parts]
    if len(parts) == 1 and not leads[0] and heading != "prose":
        leads = [_bare(words, under_ignore=heading == "ignore")]
    if not all(leads):
        return None
    entries = [
        replace(entry, text=part) if len(parts) > 1 else entry
        for part, lead in zip(parts, filter(None, leads), strict=True)
        for entry in _filter(lead)
    ]
    exact = all(isinstance(entry, Exact) for entry in entries)
    return Documented(entries, exact or has_key(words) or is_one_of(_starter(prose=False), words))


def is_starter(text: str) -> bool:
    """Whether the words begin a paragraph of a starter file."""
    return any(paragraph.startswith(text) for paragraph in _starter(prose=True))


def _scheduled(schedule: Schedule, instruction: str) -> Task:
    """What a documented instruction asks for. Any other is for the agent."""
    task = Task(schedule=schedule, instruction=instruction)
    rest = lead.rest if (lead := read_lead(instruction)) else instruction
    if elapsed := read_elapsed(rest):
        return replace(task, selection=elapsed[1])
    if (lead or not rest.isascii()) and (absence := read_absence(rest, schedule)):
        return replace(task, schedule=absence[0], selection=absence[1], absence=True)
    if is_one_of(TABLE["summaries"], instruction):
        return replace(task, brief=True)
    if is_one_of(TABLE["scorecards"], instruction):
        return replace(task, scorecard=True)
    if reminder := blank_in(TABLE["reminders"], instruction):
        return replace(task, say=reminder)
    return replace(task, selection=read_selection(sentences(instruction)[0].strip(EDGES)))


@cache
def _starter(*, prose: bool) -> list[str]:
    lines = lines_in((bundled("home") / "HEARTBEAT.md").read_text(encoding="utf-8"))
    return [line.text for line in lines if line.prose == prose] + (TABLE["notes"] if prose else [])


def _task(words: str) -> Documented | None:
    lead = read_lead(words)
    words, urgent = take_urgency(words)
    instruction, schedule = take_schedule(words)
    if lead and lead.ignore:
        return None
    if not schedule:
        return _watch(lead or Lead(blank_in(TABLE["watches"], words) or "", urgent=urgent), words)
    if not instruction:
        return Documented([dropped(say("no_task"))], True)
    if (inner := read_lead(instruction)) and inner.ignore:
        raise Unreadable  # "On weekends, ignore work mail" is no task
    task = replace(_scheduled(schedule, instruction), urgent=urgent)
    problems = []
    if task.selection:
        problems = take_conditions(instruction)[2]
        if len(sentences(instruction)) > 1:
            problems.append(say("first_sentence"))
    wanted = task.selection
    narrow = wanted and (wanted.state or wanted.due or wanted.arrived) and is_short(wanted.topic)
    plain_list = wanted and (task.absence or narrow or not wanted.topic)
    settled = task.say or task.brief or task.scorecard or plain_list or blank_in(TABLE["look_ups"], instruction)
    return Documented([task, *(Flag(reason=problem) for problem in problems)], bool(settled))


def _watch(lead: Lead, words: str) -> Documented | None:
    """A task with no schedule of its own: a late reply, or mail that has not come."""
    if elapsed := read_elapsed(lead.rest):
        task = Task(schedule=elapsed[0], instruction=words, selection=elapsed[1], once_each=True)
    elif absence := read_absence(lead.rest, None):
        task = Task(schedule=absence[0], instruction=words, selection=absence[1], absence=True)
    else:
        return None
    return Documented([replace(task, urgent=lead.urgent)], True)


def _bare(words: str, *, under_ignore: bool) -> Lead | None:
    """With no lead-in, code can be sure only of conditions, and of a topic too short to hold an instruction."""
    words, urgent = take_urgency(words)
    topic = take_limit(take_conditions(words)[0], silences=under_ignore)[0]
    if not topic or (is_short(topic) and not take_conditions(words)[1]):
        return Lead(words, ignore=under_ignore, urgent=urgent and not under_ignore)
    return None


def _filter(lead: Lead) -> Iterator[Entry]:
    rest, due_within = take_due(lead.rest) if not lead.ignore else (lead.rest, None)
    rest, conditions, problems = take_conditions(rest, bare=lead.absolute or not take_conditions(rest)[0])
    rest, limit = take_limit(rest, silences=lead.ignore)
    rest = "" if conditions and says_nothing(rest) else rest
    topic, exception = take_exception(rest)
    if lead.ignore and conditions and rest and (lead.absolute or not topic):
        problems.append(say("uncheckable", rest))
    if problems and (lead.ignore or not (rest or conditions)):
        yield dropped(listed(problems))  # without that part it would silence more
        return
    if conditions and due_within is None and (not topic or lead.absolute):
        if rest:
            problems.append(say("alerts_on_more", rest, conditions))
        yield Exact(conditions=conditions, limit=limit, always=not lead.ignore, urgent=lead.urgent)
    elif topic or limit or due_within is not None:
        rule = Rule(
            topic=topic or ("an amount of money" if limit else "something is due"),
            conditions=conditions,
            limit=limit,
            ignore=lead.ignore,
            urgent=lead.urgent,
            due_within=due_within,
        )
        yield from with_exception(rule, exception)
    else:
        yield dropped(say("no_topic"))
    if problems:
        yield Flag(reason=listed(problems))


def with_exception(rule: Rule, exception: str) -> list[Entry]:
    """What an Ignore leaves out is wanted. After a rule, words past a comma may be a second rule, and stay in it."""
    if not exception:
        return [rule]
    if rule.ignore:
        return [
            replace(rule, exception=exception),
            Rule(topic=f"{rule.topic}: {exception}", conditions=rule.conditions),
        ]
    if ", and " in exception:
        return [replace(rule, topic=f"{rule.topic}, except {exception}")]
    return [replace(rule, exception=exception)]
