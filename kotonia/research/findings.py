"""Stage two: with no tools, notes become findings, and code checks each against its source."""

import hashlib
import json
import re
from datetime import date
from typing import Any

from kotonia.model import Model
from kotonia.model.form import Form
from kotonia.research.entries import calendar_dates
from kotonia.research.question import FORMS, Subject
from kotonia.research.record import Finding, Note, ToolLog, WebSource
from kotonia.text.dates import FoundDate
from kotonia.text.grounding import denies, is_borne_out
from kotonia.text.numbers import blank
from kotonia.text.words import key_stems, stems
from kotonia.trust import Untrusted, defuse, fence

_ANOTHERS = -1.0  # log-odds below which an event is taken to be someone else's


class _Unsupported(Exception):
    pass


def findings_in(note: Note, subject: Subject, model: Model, today: date, log: ToolLog) -> list[Finding]:
    prompt = Form.taught(**FORMS["findings"], text=fence(note.text, "notes")).turns
    limit = min(2 * model.count(note.text.raw) + 60, 800)
    findings = []
    schema = _schema(note.source, subject, today)
    for what, when in _items("".join(model.generate(prompt, max_tokens=limit, schema=schema))):
        try:
            findings.append(_checked(what, when, subject, note.source, model, today))
        except _Unsupported as reason:
            log.dropped_findings.append(str(reason))
    return findings


def _schema(source: WebSource, subject: Subject, today: date) -> dict[str, Any]:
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


def _checked(what: str, when: str, subject: Subject, source: WebSource, model: Model, today: date) -> Finding:
    claimed = next(iter(calendar_dates(when, today) or calendar_dates(what, today)), None)
    if not claimed and subject.upcoming:
        raise _Unsupported("it has no date")
    entry, day = _anchor(what, claimed, subject, source, today)
    if day and day < today and subject.upcoming:
        raise _Unsupported("its date has passed")
    if not is_borne_out(what, source.text.raw, today, known=subject.question):
        raise _Unsupported("it has a name, number or link that its source lacks")
    asked = f"{fence(Untrusted(entry), 'entry', steady=True)}\nPerson: {defuse(subject.name or 'anyone')}"
    form = Form.taught(**FORMS["entry"], text=asked).prepared(model)
    called_off = form.odds(model, "Called off") > 0
    form = form.written({"Called off": "Yes" if called_off else "No"})
    if subject.name and subject.upcoming and form.odds(model, "Theirs") < _ANOTHERS:
        raise _Unsupported("its source gives that date to something else")
    text = what if not called_off and _is_faithful(what, entry, subject, today) else entry
    identity = f"{subject.name or subject.question}\n{day if day and subject.upcoming else entry}"
    key = hashlib.sha256(identity.casefold().encode(errors="replace")).hexdigest()[:16]
    return Finding(key, subject.name, day, _without_leading_date(text, today), (source,))


def _is_faithful(what: str, entry: str, subject: Subject, today: date) -> bool:
    """The model's statement is shown only if it adds nothing to the entry, and keeps most of it."""
    ours, theirs = (_own_words(text, subject, today) for text in (what, entry))
    if denies(f"{entry} {what}") or not ours <= theirs or 3 * len(ours) < 2 * len(theirs):
        return False
    return is_borne_out(what, entry, today, known=subject.question)


def _own_words(text: str, subject: Subject, today: date) -> set[str]:
    spans = [(found.start, found.end) for found in calendar_dates(text, today)]
    return key_stems(blank(text, spans)) - stems(subject.question)


def _without_leading_date(text: str, today: date) -> Untrusted:
    """The report puts the date first itself."""
    dates = calendar_dates(text, today)
    leads = len(dates) == 1 and dates[0].start < 3 and re.match(r"\s?[:|,、\s]", text[dates[0].end :])
    return Untrusted((leads and text[dates[0].end :].lstrip(" :|,、")) or text)


def _anchor(
    what: str, claimed: FoundDate | None, subject: Subject, source: WebSource, today: date
) -> tuple[str, date | None]:
    """The entry that a finding rests on. Its date must be there, not just somewhere on the page."""
    own = _own_words(what, subject, today)
    entries = source.text.raw.splitlines()
    days = {each: claimed and _same_day(claimed, calendar_dates(each, today)) for each in entries}
    candidates = [each for each in entries if days[each] or not claimed]
    if not candidates:
        raise _Unsupported("its date is not in its source")
    best = max(candidates, key=lambda each: len(own & stems(each)))
    shared = len(own & stems(best))
    if any(len(own & stems(each)) > shared and calendar_dates(each, today) for each in entries):
        raise _Unsupported("its source gives that date to something else")
    if 2 * len(own & stems(source.text.raw)) < len(own) or not (shared or claimed):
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
