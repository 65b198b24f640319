"""The agenda as iCalendar. A stranger's words go in as text alone: no link, alarm, guest or attachment."""

import hashlib
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import icalendar

from kotonia.agenda import days
from kotonia.agenda.events import Planned
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.errors import ConfigError
from kotonia.home.files import write_private
from kotonia.store.items import Item
from kotonia.store.mail import StoredMail
from kotonia.text.codes import codes_of, masked
from kotonia.text.links import without_paths
from kotonia.text.wording import money
from kotonia.trust import Untrusted, defang, line

BACK, AHEAD = timedelta(days=30), timedelta(days=365)  # of the file that runs keep

_PRODUCT = "-//Kotonia//Agenda//EN"
_USUAL_LENGTH = timedelta(hours=1)  # of an event whose mail gives only its start
_EPOCH = datetime(2020, 1, 1, tzinfo=UTC)


def written(items: Items, first: date, last: date) -> str:
    """The same items give the same text."""
    calendar, lines = icalendar.Calendar(), Lines(items)
    for name, value in {"prodid": _PRODUCT, "version": "2.0", "x-wr-calname": "Kotonia"}.items():
        calendar.add(name, value)
    for day, entries in days.by_day(items, first, last).items():
        for each in entries:
            calendar.add_component(_event(lines, each) if isinstance(each, Planned) else _deadline(lines, each, day))
    return str(calendar.to_ical().decode())


def keep(items: Items, file: Path) -> None:
    """It is written only when it changes, and never over a file of anyone else's."""
    text = written(items, items.today - BACK, items.today + AHEAD)
    try:
        old = file.read_bytes() if file.exists() else b""
        if old and _PRODUCT.encode() not in old:
            raise ConfigError(f"{file} was not written by Kotonia, so it is left alone. Correct calendar_file.")
        if old != text.encode():
            write_private(file, text)
    except OSError as error:
        raise ConfigError(f"Cannot write {file}: {error.strerror}. Correct calendar_file.") from error


def _event(lines: Lines, planned: Planned) -> icalendar.Event:
    stored, start = planned.stored, planned.start
    entry = _entry(
        planned.key, stored, stored.arrived, line(planned.title or stored.mail.subject), lines.event(planned)
    )
    if start.time() == time():
        entry.add("dtstart", start.date())
        entry.add("dtend", planned.last_day + timedelta(1))
    else:
        entry.add("dtstart", start.astimezone(UTC))
        entry.add("dtend", start.astimezone(UTC) + (planned.length or _USUAL_LENGTH))
    entry.add("status", "CANCELLED" if planned.called_off else "CONFIRMED")
    return entry


def _deadline(lines: Lines, item: Item, day: date) -> icalendar.Event:
    """A whole day, which leaves the owner free."""
    name, stored = line(lines.items.name(item)), lines.items.mail_of(item)
    if item.is_bill:
        name = lines.say("to_pay", money(item.amount.value, item.amount.currency) if item.amount else "?", name)
    elif stored:
        name = lines.say("to_do", name)
    entry = _entry(f"item {item.id}", stored, item.arrived if stored else item.since, name, lines.item(item))
    entry.add("dtstart", day)
    entry.add("dtend", day + timedelta(1))
    entry.add("transp", "TRANSPARENT")
    return entry


def _entry(key: str, stored: StoredMail | None, changed: datetime, title: str, details: str) -> icalendar.Event:
    """A later word on it has a higher SEQUENCE. A calendar leaves the box, so codes are masked as in a push."""
    entry, codes = icalendar.Event(), codes_of(stored.mail) if stored else []
    entry.add("uid", f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}@kotonia")
    entry.add("dtstamp", changed.astimezone(UTC))
    entry.add("sequence", min(max(int((changed - _EPOCH).total_seconds()), 0), 2**31 - 1))
    for name, text in {"summary": title, "description": details}.items():
        entry.add(name, defang(line(Untrusted(without_paths(masked(text, codes))), 500)))
    return entry
