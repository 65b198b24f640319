"""A calendar invitation as the lines that a mail client shows for it, and as events."""

import re
import warnings
from datetime import UTC, date, datetime
from typing import Any

from kotonia.mail.headers import MAX_NAME, one_line
from kotonia.text.mail import Event
from kotonia.trust import Untrusted

MAX_BYTES = 300_000
MAX_EVENTS = 20

_HEADINGS = {"CANCEL": "Cancelled event", "REPLY": "Reply to an invitation", "COUNTER": "New time proposed"}
_ZONE_DEFINITION = re.compile(r"^BEGIN:VTIMEZONE.*?(?:^END:VTIMEZONE\s*|\Z)", re.I | re.M | re.S)


def read(source: str) -> tuple[str, list[Event]]:
    """Empty if the calendar cannot be read."""
    from icalendar import Calendar

    try:
        with warnings.catch_warnings(action="ignore"):
            # Times are shown as written. A zone's own rules could take for ever to expand, and the library
            # would remember them for the next mail.
            source = _ZONE_DEFINITION.sub("", source[: source.upper().rfind("END:VCALENDAR") + 13])
            calendar, *_ = Calendar.from_ical(source.encode(), multiple=True)
            events = [part for part in calendar.walk() if part.name in ("VEVENT", "VTODO")][:MAX_EVENTS]
            method = str(calendar.get("METHOD", "")).upper()
            text = "\n\n".join(_lines(event, method) for event in events)
            return text, [event for part in events if (event := _event(part, method))]
    except Exception:  # the library raises many kinds on a damaged file
        return "", []


def _event(event: Any, method: str) -> Event | None:
    start = _moment(_first(event, "DTSTART"))
    if event.name != "VEVENT" or not start or not 1 < start.year < 9999:  # these overflow in another zone
        return None
    if isinstance(start, datetime) and start.tzinfo:
        start = start.astimezone(UTC)
    title, place, uid = (
        Untrusted(one_line(str(_first(event, name) or ""), MAX_NAME)) for name in ("SUMMARY", "LOCATION", "UID")
    )
    return Event(title, start, place, _cancelled(event, method), uid, answer=method in ("REPLY", "COUNTER"))


def _cancelled(event: Any, method: str) -> bool:
    return method == "CANCEL" or str(event.get("STATUS", "")).upper() == "CANCELLED"


def _lines(event: Any, method: str) -> str:
    heading = _HEADINGS.get("CANCEL" if _cancelled(event, method) else method, "Calendar invitation")
    rule, attendee = _first(event, "RRULE"), _first(event, "ATTENDEE")
    fields = {
        "Event": _first(event, "SUMMARY"),
        "Starts": _time(_first(event, "DTSTART")),
        "Ends": _time(_first(event, "DTEND"), only_with_hour=True),  # an all-day event ends the day after
        "Due": _time(_first(event, "DUE")),
        "Repeats": rule and rule.to_ical().decode(),
        "Where": _first(event, "LOCATION"),
        "Organizer": _person(_first(event, "ORGANIZER")),
        "Answer": method == "REPLY" and attendee and f"{_person(attendee)} {attendee.params.get('PARTSTAT', '')}",
        "Details": _first(event, "DESCRIPTION"),
    }
    return "\n".join([f"[{heading}]", *(f"{name}: {value}".strip() for name, value in fields.items() if value)])


def _first(event: Any, name: str) -> Any:
    value = event.get(name)
    return value[0] if isinstance(value, list) else value


def _moment(value: Any) -> date | None:
    try:
        moment = value.dt
    except (AttributeError, ValueError):  # absent or damaged
        return None
    return moment if isinstance(moment, date) else None


def _time(value: Any, *, only_with_hour: bool = False) -> str:
    moment = _moment(value)
    if isinstance(moment, datetime):
        return f"{moment:%Y-%m-%d %H:%M} {value.params.get('TZID') or moment.tzname() or ''}"
    return moment.isoformat() if moment and not only_with_hour else ""


def _person(value: Any) -> str:
    return f"{value.params.get('CN', '')} {re.sub('(?i)^mailto:', '', value)}".strip() if value else ""
