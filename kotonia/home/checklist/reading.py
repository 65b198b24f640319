"""From a list item to what it means."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kotonia.home.checklist.conditions import take_conditions
from kotonia.home.checklist.entries import Entry, Exact, Flag, Rule, Task
from kotonia.home.checklist.limits import take_limit
from kotonia.home.checklist.recurrence import Unreadable
from kotonia.home.checklist.selection import read_selection
from kotonia.home.checklist.timing import take_schedule
from kotonia.home.checklist.waiting import read_absence, read_elapsed
from kotonia.home.checklist.wording import EDGES, Wording, plain, read_wording, take_urgency
from kotonia.home.items import MAX_DEPTH, Item
from kotonia.home.schedule import Schedule
from kotonia.text.dates.words import FLAGS

MAX_ITEM = 1000  # characters

_EXCEPTION = re.compile(r"\b(?:except|unless|but|only|excluding|other than)\b|ただし|但し|以外|除[くい]", FLAGS)
_SENTENCE_END = re.compile(r"(?<=[.;!])\s+|(?<=。)|,? but (?=ignore|skip|don't|do |never|tell|let|always)", FLAGS)
_FULL_STOP = re.compile(r"(?<![A-Z][a-z])(?<!Mrs)[.!?] |。")
_SAY = re.compile(
    r"(?:please )?remind me (?:to|that) (.+)|(.+?)[をと]?(?:リマインドして|思い出させて)(?:ください)?", FLAGS
)
_NO_TOPIC = re.compile(r"(?:e-?)?mails?|anything|メール|(?P<urgent>(?:mail )?urgent)", FLAGS)
_MISTAKES = {
    r"^(?:ignore|skip) (?:\w+ else|the rest)\.?$|^(?:それ以外|その他)(?:のメール)?は(?:無視|不要)": (
        "it is not needed, as mail that matches no rule stays quiet"
    ),
    r"\b(?:from|to|subject|list|account):$": "its condition has no value",
    r"^(?:list (?:the|my|all)|summari[sz]e|look up|search the web) |(?:まとめて|調べて|一覧にして)。?$": (
        'a task needs a schedule; start it with one such as "Every Monday at 08:00,"'
    ),
}
_UNREADABLE = 'its schedule is not understood; write it like "Every Monday at 08:00, …" or 「毎朝8時に、…」'


def read_item(item: Item, parent: str = "", depth: int = 1) -> Iterator[Entry]:
    """A nested item with a lead-in of its own stands alone. Any other completes its parent."""
    if re.fullmatch("~~.*~~", item.text):
        return
    exceptions = [child for child in item.children if _EXCEPTION.match(child.text) and not _stance(child.text)]
    children = [child for child in item.children if child not in exceptions]
    text = " ".join([_joined(parent, item.text), *(child.text for child in exceptions)]).strip()
    if len(text) > MAX_ITEM:
        yield _dropped(f"{text[:60]}…", item.line, f"it is longer than {MAX_ITEM} characters; split it")
    elif depth > MAX_DEPTH:
        yield _dropped(text, item.line, f"it is nested more than {MAX_DEPTH} deep; move it out")
    else:
        if text and not (children and _is_opening(text)):
            yield from _under_heading(list(_read(text, item.line)), item.heading)
        for child in children:
            yield from read_item(child, text, depth + 1)


def _stance(text: str) -> str | None:
    return read_wording(plain(text[:MAX_ITEM])).stance


def _schedule(text: str) -> tuple[str, Schedule | None]:
    try:
        return take_schedule(plain(text[:MAX_ITEM]))
    except Unreadable:
        return "", Schedule(())


def _joined(parent: str, text: str) -> str:
    if not parent or not text or _schedule(text)[1]:
        return text or parent
    wording = read_wording(plain(parent))
    scheduled, conditions = _schedule(parent)[1], take_conditions(wording.about)[1]
    if _stance(text) and not scheduled:
        if conditions and not wording.stance:  # "account:work" over items that hold for it alone
            return f"{text.rstrip(EDGES)} {parent.rstrip(EDGES)}"
        return f"Urgent: {text}" if _is_urgent_label(parent) else text
    if wording.stance or scheduled or conditions:
        return f"{parent.rstrip(EDGES + '：')}: {text}"
    return f"Urgent: {text}" if _is_urgent_label(parent) else text


def _is_urgent_label(text: str) -> bool:
    return bool(re.fullmatch("urgent|緊急|至急", plain(text).strip(EDGES), FLAGS))


def _is_opening(text: str) -> bool:
    """Whether a parent only introduces its children. One with conditions does: alone it would match more."""
    wording = read_wording(plain(text))
    instruction, schedule = _schedule(text)
    if plain(text).endswith(":") or (schedule and not instruction):
        return True
    return not schedule and not (wording.stance and wording.about and not take_conditions(wording.about)[1])


def _under_heading(entries: list[Entry], heading: str) -> Iterator[Entry]:
    for entry in entries:
        yield entry
        if isinstance(entry, Rule | Exact) and not _stance(entry.text) and _stance(heading) == "ignore":
            reason = f'the heading "{heading}" does not count, so this alerts; start the item with "Ignore"'
            yield Flag(text=entry.text, line=entry.line, reason=reason)


def _read(text: str, line: int) -> Iterator[Entry]:
    wording = read_wording(plain(text))
    try:
        task = None if wording.stance == "ignore" else _task(text, wording)
    except Unreadable:
        yield _dropped(text, line, _UNREADABLE)
        return
    mistake = next((why for form, why in _MISTAKES.items() if re.search(form, plain(text), FLAGS)), None)
    if mistake and not task:
        yield _dropped(text, line, mistake)
    elif task and not task.instruction:
        yield _dropped(text, line, "it has a schedule and nothing to do; add the task after a comma")
    elif task and _stance(task.instruction) == "ignore":
        yield _dropped(text, line, "an Ignore cannot have a schedule; quiet_hours in config.toml holds alerts")
    elif task:
        yield replace(task, line=line)
        if task.selection:
            problems = take_conditions(task.instruction)[2]
            problems += ["only its first sentence counts"] * bool(_FULL_STOP.search(task.instruction))
            yield from (Flag(text=text, line=line, reason=problem) for problem in problems)
    else:
        for sentence in _sentences(text):
            yield from _filter(sentence, line)


def _sentences(text: str) -> list[str]:
    """The item "Tell me about bills. Ignore receipts." is two rules. An item with conditions stays whole."""
    parts = [part for part in _SENTENCE_END.split(text) if part.strip()]
    whole = [read_wording(plain(part)) for part in parts]
    if all(each.stance and each.about for each in whole) and not take_conditions(plain(text))[1]:
        return parts or [text]
    return [text]


def _task(text: str, wording: Wording) -> Task | None:
    words, urgent = take_urgency(plain(text))
    instruction, schedule = take_schedule(words)
    about = read_wording(instruction).about if schedule else wording.about
    if elapsed := read_elapsed(about):
        watch = Task(text=text, schedule=schedule or elapsed[0], instruction=instruction, selection=elapsed[1])
        return replace(watch, urgent=urgent, once_each=not schedule)
    if absence := read_absence(about, schedule):
        return Task(
            text=text,
            schedule=absence[0],
            instruction=instruction,
            urgent=urgent,
            selection=absence[1],
            absence=True,
        )
    if not schedule:
        return None
    task = Task(text=text, schedule=schedule, instruction=instruction, urgent=urgent)
    if say := _SAY.fullmatch(instruction):
        return replace(task, say=say[1] or say[2])
    return replace(task, selection=read_selection(_FULL_STOP.split(instruction)[0]))


def _wording(text: str) -> Wording:
    """An "ignore" at the end binds its own sentence. After a sentence that wants something, it is an exception."""
    whole = read_wording(plain(text))
    first, *others = [read_wording(plain(part)) for part in _SENTENCE_END.split(text) if part.strip()] or [whole]
    if whole.stance == "ignore" and first.stance != "ignore" and others and others[-1].about:
        about, urgent = take_urgency(plain(text))
        return Wording(about, "want", absolute=False, urgent=urgent)
    return whole


def _filter(text: str, line: int) -> Iterator[Entry]:
    wording = _wording(text)
    ignore = wording.stance == "ignore"
    about, conditions, problems = take_conditions(wording.about)
    about, limit = take_limit(about, silences=ignore)
    if conditions and (nothing := _NO_TOPIC.fullmatch(about)):
        about, wording = "", replace(wording, urgent=wording.urgent or bool(nothing["urgent"] and not ignore))
    if ignore and conditions and about and (wording.absolute or _EXCEPTION.search(about)):
        problems.append(f'"{about}" is no condition that code can check; quote a subject, or remove the words')
    if problems and (ignore or not (about or conditions)):
        yield _dropped(text, line, "; ".join(problems))  # without that part it would silence more
        return
    if conditions and (not about or wording.absolute):
        if about:
            problems.append(f'"{about}" is no condition, so all mail with {conditions} alerts')
        yield Exact(text=text, line=line, urgent=wording.urgent, conditions=conditions, limit=limit, always=not ignore)
    elif about or limit:
        about = about or "an amount of money"
        yield Rule(
            text=text,
            line=line,
            urgent=wording.urgent,
            conditions=conditions,
            limit=limit,
            about=about,
            ignore=ignore,
        )
    else:
        yield _dropped(text, line, "it does not say which mail; add a topic or a condition")
    if problems:
        yield Flag(text=text, line=line, reason="; ".join(problems))


def _dropped(text: str, line: int, reason: str) -> Flag:
    return Flag(text=text, line=line, reason=f"not in force: {reason}")
