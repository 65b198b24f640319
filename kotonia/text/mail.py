"""One message as its reader sees it. `mail/mime.py` makes it and `store/` keeps it."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from decimal import Decimal
from typing import Literal

from kotonia.trust import Untrusted

_EMPTY = Untrusted()

Day = date  # in a Mail, `date` is the field
Response = Literal["bounce", "automatic"]


@dataclass(frozen=True)
class Hidden:
    """Text that was removed because a reader could not see it."""

    reason: str
    text: Untrusted


@dataclass(frozen=True)
class FalseLink:
    """A link whose text names one host, and which leads to another."""

    named: Untrusted
    target: Untrusted


@dataclass(frozen=True)
class Event:
    """From a calendar or a booking. A moment is in UTC if its zone is known, else naive; or it is a whole day."""

    title: Untrusted
    start: datetime | date | None  # a cancellation or an answer need have none
    place: Untrusted
    cancelled: bool
    uid: Untrusted = _EMPTY  # the same in each update
    answer: bool = False  # a guest's acceptance, refusal or other proposal, which changes no plan
    declined_by: tuple[Untrusted, ...] = ()  # addresses, in lower case
    length: timedelta = timedelta()
    repeats: tuple[datetime | date, ...] = ()  # the later starts of a series
    goes_on: bool = False  # the series has more than are kept
    replaces: datetime | date | None = None  # the occurrence to which this is an exception
    onward: bool = False  # and all that follow it
    sequence: int | None = None  # with `stamp`, which of two versions is the newer
    stamp: float | None = None

    @property
    def starts(self) -> tuple[datetime | date, ...]:
        return (self.start, *self.repeats) if self.start else ()

    @property
    def days(self) -> tuple[date, date]:
        """The first and the last that it touches."""
        first, last = self.starts[0], self.starts[-1] + self.length
        return date.fromordinal(first.toordinal()), date.fromordinal(last.toordinal())


@dataclass(frozen=True)
class Charge:
    """From the markup of an invoice or an order."""

    value: Decimal
    is_owed: bool  # else it is paid
    due: date | None
    reference: Untrusted


@dataclass(frozen=True)
class Mail:
    date: datetime  # aware; the arrival time if the header is absent or unreadable
    message_id: Untrusted = _EMPTY  # as in the header, with its angle brackets
    subject: Untrusted = _EMPTY
    sender: Untrusted = _EMPTY  # the address alone, in lower case
    sender_name: Untrusted = _EMPTY
    reply_to: Untrusted = _EMPTY  # an address, in lower case
    recipients: tuple[Untrusted, ...] = ()  # To, Cc and Delivered-To addresses, in lower case
    references: tuple[Untrusted, ...] = ()  # References, oldest first, then In-Reply-To
    list_id: Untrusted = _EMPTY  # without its angle brackets, in lower case
    bulk: bool = False  # has List-Unsubscribe, or Precedence: bulk
    automatic: bool = False  # has Auto-Submitted, comes from a no-reply address, or is a `response`
    authentication: Untrusted = _EMPTY  # the receiving server's Authentication-Results, as one header
    text: Untrusted = _EMPTY  # visible text, with that of invitations, PDFs and attached mail
    attachments: tuple[Untrusted, ...] = ()  # file names
    hidden: tuple[Hidden, ...] = ()  # a bounded sample; `hidden_chars` counts it all
    hidden_chars: int = 0
    problems: tuple[str, ...] = ()  # our own words for what could not be read: encrypted, past a limit
    unreadable: bool = False  # the body itself was not read whole, so silence would be a guess
    events: tuple[Event, ...] = ()
    to: tuple[Untrusted, ...] | None = None  # the To addresses alone; None if an earlier release stored the mail
    false_link: FalseLink | None = None
    charges: tuple[Charge, ...] = ()
    response: Response | None = None  # a machine's answer to another mail, which is nobody's word
    relay: Untrusted = _EMPTY  # the address under which a relay or a group passed on the sender's mail

    def written_on(self, zone: tzinfo) -> Day:
        """The day from which its "tomorrow" counts."""
        return self.date.astimezone(zone).date()

    @property
    def is_from_person(self) -> bool:
        return not (self.bulk or self.automatic)

    @property
    def from_line(self) -> Untrusted:
        name, address = self.sender_name.raw, self.sender.raw
        return Untrusted(f"{name} <{address}>" if name and address else name or address)
