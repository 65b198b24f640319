"""Stage two: with no tools, notes become findings, and code checks each against its source."""

import hashlib
import json
import re
from datetime import date
from typing import Any

from kotonia.model import Message, Model
from kotonia.research.passages import words
from kotonia.research.question import Subject
from kotonia.research.record import Finding, Note, Source, ToolLog
from kotonia.research.statements import calendar_dates
from kotonia.text.dates import FoundDate
from kotonia.text.numbers import blank
from kotonia.text.values import unsupported
from kotonia.trust import Untrusted, fence, grounded

_FORMAT = 'Put each event or fact in the notes into JSON: "what" in a few words, and its "date" as written, or "".'
_CALLED_OFF = re.compile(r"(?i)cancel|postpon|called off|resched|\bnot\b|\bno longer\b|n['’]t\b|中止|延期|ません")


class _Unsupported(Exception):
    pass


def findings_in(note: Note, subject: Subject, model: Model, today: date, log: ToolLog) -> list[Finding]:
    prompt = [Message("system", _FORMAT), Message("user", fence(note.text, "notes"))]
    limit = min(2 * model.count(note.text.raw) + 60, 800)
    findings = []
    schema = _schema(note.source, subject, today)
    for what, when in _items("".join(model.generate(prompt, max_tokens=limit, schema=schema))):
        try:
            findings.append(_checked(what, when, subject, note.source, today))
        except _Unsupported as reason:
            log.dropped_findings.append(str(reason))
    return findings


def _schema(source: Source, subject: Subject, today: date) -> dict[str, Any]:
    """A date is chosen from the source's, not typed. There is no field for the source: code knows it."""
    text = source.text.raw
    dates = list(dict.fromkeys(text[found.start : found.end] for found in calendar_dates(text, today)))
    choices = dates if dates and subject.upcoming else [*dates, ""]
    item = _object(what={"type": "string"}, date={"type": "string", "enum": choices})
    return _object(findings={"type": "array", "items": item})


def _object(**properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _items(answer: str) -> list[tuple[str, str]]:
    """Each whole item, even of an answer that ran out of tokens."""
    items = []
    for brace in re.finditer(r"\{", answer):
        try:
            item, _ = json.JSONDecoder().raw_decode(answer, brace.start())
            items.append((str(item["what"]), str(item.get("date") or "")))
        except (ValueError, KeyError):
            continue
    return list(dict.fromkeys(items))


def _checked(what: str, when: str, subject: Subject, source: Source, today: date) -> Finding:
    claimed = next(iter(calendar_dates(when, today) or calendar_dates(what, today)), None)
    if not claimed and subject.upcoming:
        raise _Unsupported("it has no date")
    statement, day = _anchor(what, claimed, subject, source, today)
    if day and day < today and subject.upcoming:
        raise _Unsupported("its date has passed")
    if unsupported(what, f"{subject.question}\n{source.text.raw}", today):
        raise _Unsupported("it has a name or number that its source lacks")
    text = what if _is_faithful(what, statement, subject, today) else statement
    identity = f"{subject.name or subject.question}\n{day if day and subject.upcoming else statement}"
    key = hashlib.sha256(identity.casefold().encode(errors="replace")).hexdigest()[:16]
    shown = grounded(_without_leading_date(text, today), source.text)
    return Finding(key, subject.name, day, shown, (source,))


def _is_faithful(what: str, statement: str, subject: Subject, today: date) -> bool:
    """The model's words are shown only if they add nothing, say enough, and can hide no "cancelled"."""
    ours, theirs = (_own_words(text, subject, today) for text in (what, statement))
    if _CALLED_OFF.search(f"{statement} {what}") or not ours <= theirs or 3 * len(ours) < 2 * len(theirs):
        return False
    return not unsupported(what, f"{subject.question}\n{statement}", today)


def _own_words(text: str, subject: Subject, today: date) -> set[str]:
    spans = [(found.start, found.end) for found in calendar_dates(text, today)]
    return words(blank(text, spans)) - words(subject.question)


def _without_leading_date(text: str, today: date) -> Untrusted:
    """The report puts the date first itself."""
    dates = calendar_dates(text, today)
    leads = len(dates) == 1 and dates[0].start < 3 and re.match(r"\s?[:|,、\s]", text[dates[0].end :])
    return Untrusted((leads and text[dates[0].end :].lstrip(" :|,、")) or text)


def _anchor(
    what: str, claimed: FoundDate | None, subject: Subject, source: Source, today: date
) -> tuple[str, date | None]:
    """The statement that a finding rests on. Its date must be there, not just somewhere on the page."""
    own = _own_words(what, subject, today)
    statements = source.text.raw.splitlines()
    days = {each: claimed and _same_day(claimed, calendar_dates(each, today)) for each in statements}
    candidates = [each for each in statements if days[each] or not claimed]
    if not candidates:
        raise _Unsupported("its date is not in its source")
    best = max(candidates, key=lambda each: len(own & words(each)))
    shared = len(own & words(best))
    if any(len(own & words(each)) > shared and calendar_dates(each, today) for each in statements):
        raise _Unsupported("its source gives that date to something else")
    if 2 * len(own & words(source.text.raw)) < len(own) or not (shared or claimed):
        raise _Unsupported("its source does not say that")
    return best, days[best] or None


def _same_day(claimed: FoundDate, stated: list[FoundDate]) -> date | None:
    """The source's day, if the claim names it. A source that leaves 03/04 open names none."""
    part = slice(1, 3) if claimed.kind == "no year" else slice(3)
    wanted = {day.timetuple()[part] for day in claimed.days}
    days = (
        found.days[0] for found in stated if not found.ambiguous and found.weekday in (None, found.days[0].weekday())
    )
    return next((day for day in days if day.timetuple()[part] in wanted), None)
