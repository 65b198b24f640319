"""A mail's schema.org markup (JSON-LD): reservations as events, and the sums of invoices and orders."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal, InvalidOperation
from typing import Any, TypeVar

from kotonia.mail.headers import MAX_NAME, one_line
from kotonia.text.mail import Charge, Event
from kotonia.trust import Untrusted

T = TypeVar("T")

_STARTS = ("checkinTime", "checkinDate", "pickupTime", "startTime", "departureTime", "startDate")
_ENDS = ("checkoutTime", "checkoutDate", "dropoffTime", "endDate")
_STOPS = ("Airport", "Station", "BusStop", "BoatTerminal")
# Whether the sum is owed. Any other status says nothing of the payment.
_OWED = dict.fromkeys(["PaymentDue", "PaymentPastDue", "PaymentDeclined", "OrderPaymentDue"], True)
_OWED |= dict.fromkeys(["PaymentComplete", "PaymentAutomaticallyApplied", "OrderDelivered"], False)
_MOST_CHARGES = 4


def events(scripts: Sequence[str]) -> list[Event]:
    return [event for script in scripts for event in _read(script, _event)]


def charges(scripts: Sequence[str]) -> tuple[Charge, ...]:
    return tuple(dict.fromkeys(charge for script in scripts for charge in _read(script, _charge)))[:_MOST_CHARGES]


def _read(script: str, make: Callable[[dict[str, Any]], T | None]) -> list[T]:
    """Damaged markup gives nothing: the mail's own text says the same."""
    with suppress(ValueError, RecursionError):
        return [made for thing in _things(json.loads(script, strict=False)) if (made := make(thing))]
    return []


def _things(value: Any) -> Iterator[dict[str, Any]]:
    """Each object, with those in a list, a graph or a package."""
    if isinstance(value, list):
        for each in value:
            yield from _things(each)
    elif isinstance(value, dict):
        yield value
        yield from _things([value.get("@graph"), value.get("subReservation")])


def _event(booking: dict[str, Any]) -> Event | None:
    """An event with no reservation is only an advertisement."""
    status, booked = _name(booking.get("reservationStatus")), next(_things(booking.get("reservationFor")), {})
    start, end = (_moment(booked | booking, names) for names in (_STARTS, _ENDS))
    if not (start and _name(booking.get("@type")).endswith("Reservation")) or status.endswith(("Pending", "Hold")):
        return None
    stops = [_name(booked.get(end + stop)) for stop in _STOPS for end in ("departure", "arrival")]
    what = " → ".join(filter(None, stops)) or _name(booked)
    number = _name(booking.get("reservationNumber") or booking.get("reservationId"))
    days = end.toordinal() - start.toordinal() if end else 0
    return Event(
        title=Untrusted(what),
        start=start,
        place=Untrusted(_name(booked.get("location"))),
        cancelled=status.endswith("Cancelled"),
        uid=Untrusted(number and f"{number} {what}"),  # one booking has the way out and the way back
        length=timedelta(days + (not isinstance(start, datetime))) if 0 < days <= 366 else timedelta(),
    )


def _charge(thing: dict[str, Any]) -> Charge | None:
    is_owed = _OWED.get(_name(thing.get("paymentStatus") or thing.get("orderStatus")).rpartition("/")[2])
    total = next(_things(thing.get("totalPaymentDue")), thing)
    due = _moment({"day": _name(thing.get("paymentDueDate") or thing.get("paymentDue"))[:10]}, ("day",))
    reference = _name(thing.get("confirmationNumber") or thing.get("orderNumber") or thing.get("accountId"))
    with suppress(InvalidOperation):
        value = Decimal(str(total.get("price") or total.get("value") or thing.get("totalPaymentDue"))[:30])
        if is_owed is not None and value.is_finite() and value > 0:
            return Charge(value, is_owed, due, Untrusted(reference))
    return None


def _name(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("iataCode") or value.get("@id")
    return one_line(str(value), MAX_NAME) if isinstance(value, str | int) else ""


def _moment(thing: dict[str, Any], names: tuple[str, ...]) -> date | None:
    for text in (_name(thing.get(name)) for name in names):
        with suppress(ValueError):
            if 1 < (moment := datetime.fromisoformat(text)).year < 9000:
                timed = moment.astimezone(UTC) if moment.tzinfo else moment
                return timed if ":" in text else moment.date()
    return None
