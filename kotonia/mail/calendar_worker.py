"""The child process of `invitations.py`: iCalendar on standard input, one JSON line an event on standard output.

A rule for repeats or for a time zone can take for ever to expand, and the library remembers each zone that it reads.
"""

import json
import re
import sys
from datetime import UTC, date, datetime, timedelta
from typing import Any

import recurring_ical_events
from icalendar import Calendar

_GUESTS = 30  # who are named
_HEADINGS = {"CANCEL": "Cancelled event", "REPLY": "Reply to an invitation", "COUNTER": "New time proposed"}
_SPANS = (1, 60, 1200, 3653)  # days of a series; a dense one is full before the long ones


class Entry:
    """One VEVENT or VTODO."""

    def __init__(self, part: Any, method: str) -> None:
        self.part, self.method = part, method
        self.all_day = str(part.get("X-MICROSOFT-CDO-ALLDAYEVENT")).upper() == "TRUE"  # from midnight in some zone
        self.cancelled = method == "CANCEL" or str(part.get("STATUS")).upper() == "CANCELLED"
        self.uid, self.replaces = self.text("UID"), self.moment("RECURRENCE-ID")
        self.is_series = not self.replaces and ("RRULE" in part or "RDATE" in part)
        self.starts = [start] if (start := self.moment("DTSTART") or self.replaces) else []
        self.goes_on = False

    def first(self, name: str) -> Any:
        value = self.part.get(name)
        return value[0] if isinstance(value, list) else value

    def text(self, name: str) -> str:
        return str(self.first(name) or "")

    def moment(self, name: str) -> date | None:
        try:
            moment = self.first(name).dt
        except (AttributeError, ValueError):  # absent or damaged
            return None
        return moment if isinstance(moment, date) and 1 < moment.year < 9000 else None  # others overflow

    @property
    def length(self) -> timedelta:
        try:
            return max(timedelta(), min(self.part.duration, timedelta(366)))
        except (AttributeError, ValueError, TypeError, OverflowError):
            return timedelta()

    def expand(self, since: datetime, most: int, replaced: set[date]) -> None:
        """The starts that are not over by then, less those that other entries of the file replace."""
        alone = Calendar()
        alone.add_component(self.part)
        series = recurring_ical_events.of(alone)
        for days in _SPANS:
            if len(found := sorted(each["DTSTART"].dt for each in series.between(since, timedelta(days)))) > most:
                break
        self.starts = [start for start in found[:most] if start not in replaced] or self.starts
        rule = self.first("RRULE")
        self.goes_on = len(found) > most or bool(rule and "COUNT" not in rule and "UNTIL" not in rule)

    def event(self) -> dict[str, object] | None:
        """In the form of `text.mail.Event`."""
        if self.part.name != "VEVENT" or not (self.starts or (self.uid and (self.cancelled or self.declined_by))):
            return None
        starts, stamp = [self._stored(start) for start in self.starts], self.moment("DTSTAMP")
        sequence = self.first("SEQUENCE")
        return {
            "title": self.text("SUMMARY"),
            "place": self.text("LOCATION"),
            "uid": self.uid,
            "start": starts[0] if starts else None,
            "repeats": starts[1:],
            "goes_on": self.goes_on,
            "length": self.length.total_seconds(),
            "cancelled": self.cancelled,
            "answer": self.method in ("REPLY", "COUNTER"),
            "declined_by": self.declined_by,
            "replaces": self.replaces and self._stored(self.replaces),
            "onward": bool(self.replaces) and self.first("RECURRENCE-ID").params.get("RANGE") == "THISANDFUTURE",
            "sequence": sequence if isinstance(sequence, int) else None,
            "stamp": stamp.timestamp() if isinstance(stamp, datetime) else None,
        }

    @property
    def declined_by(self) -> list[str]:
        declined = (each for each in self.guests if str(each.params.get("PARTSTAT")).upper() == "DECLINED")
        return [_address(each).lower() for each in declined]

    @property
    def guests(self) -> list[Any]:
        guests = self.part.get("ATTENDEE", [])
        return guests if isinstance(guests, list) else [guests]

    def lines(self) -> str:
        """As a mail client shows it. Times are in the sender's zone."""
        heading = _HEADINGS.get("CANCEL" if self.cancelled else self.method, "Calendar invitation")
        rule, guest, start = self.first("RRULE"), self.first("ATTENDEE"), next(iter(self.starts), None)
        end = start + self.length if start and self.length else None
        if end and (self.all_day or not isinstance(end, datetime)):  # it is written as the day after
            end = end - timedelta(1) if self.length.days > 1 else None
        fields = {
            "Event": self.text("SUMMARY"),
            "Starts": self._written(start, "DTSTART"),
            "Until": self._written(end, "DTSTART"),
            "Due": self._written(self.moment("DUE"), "DUE"),
            "Repeats": self.is_series and rule and rule.to_ical().decode(),
            "Where": self.text("LOCATION"),
            "Organizer": _person(self.first("ORGANIZER")),
            "Answer": self.method == "REPLY" and guest and f"{_person(guest)} {guest.params.get('PARTSTAT', '')}",
            "Details": self.text("DESCRIPTION"),
            "Guests": self.method != "REPLY" and ", ".join(map(_person, self.guests[:_GUESTS])),
        }
        return "\n".join([f"[{heading}]", *(f"{name}: {value}".strip() for name, value in fields.items() if value)])

    def _stored(self, moment: date) -> str:
        if isinstance(moment, datetime) and self.all_day:
            return moment.date().isoformat()
        return (moment.astimezone(UTC) if isinstance(moment, datetime) and moment.tzinfo else moment).isoformat()

    def _written(self, moment: date | None, field: str) -> str:
        if isinstance(moment, datetime) and not self.all_day:
            named = field in self.part and self.first(field).params.get("TZID")
            return f"{moment:%Y-%m-%d %H:%M} {named or moment.tzname() or ''}"
        return f"{moment:%Y-%m-%d}" if moment else ""


def _address(person: Any) -> str:
    return re.sub("(?i)^mailto:", "", person)


def _person(person: Any) -> str:
    return f"{person.params.get('CN', '')} {_address(person)}".strip() if person else ""


def main() -> None:
    since, (most_events, most_repeats, room) = datetime.fromisoformat(sys.argv[1]), map(int, sys.argv[2:])
    entries = []
    for calendar in Calendar.from_ical(sys.stdin.buffer.read(), multiple=True):
        method = str(calendar.get("METHOD", "")).upper()
        entries += [Entry(part, method) for part in calendar.walk() if part.name in ("VEVENT", "VTODO")]
    # Single events first, so that a series that is stopped at the time limit loses no other.
    for entry in sorted(entries[:most_events], key=lambda entry: entry.is_series):
        damaged = False
        if entry.is_series and entry.starts:
            replaced = {each.replaces for each in entries if each.replaces and each.uid == entry.uid}
            try:
                entry.expand(since, max(min(most_repeats, room), 1), replaced)
            except Exception:  # the libraries raise many kinds on a damaged rule
                damaged = True
            room -= len(entry.starts)
        print(json.dumps({"text": entry.lines(), "event": entry.event(), "damaged": damaged}), flush=True)
    print(json.dumps({"entries": len(entries)}))


if __name__ == "__main__":
    main()
