"""One message as its reader sees it. `mail/mime.py` makes it and `store/` keeps it."""

from dataclasses import dataclass
from datetime import date, datetime

from kotonia.trust import Untrusted

_EMPTY = Untrusted()


@dataclass(frozen=True)
class Hidden:
    """Text that was removed because a reader could not see it."""

    reason: str
    text: Untrusted


@dataclass(frozen=True)
class Event:
    """An event in a calendar invitation."""

    title: Untrusted
    start: datetime | date  # in UTC if the calendar's zone is known, else naive; a date if it lasts all day
    place: Untrusted
    cancelled: bool
    uid: Untrusted = _EMPTY  # the same in each update
    answer: bool = False  # a guest's acceptance, refusal or other proposal, which changes no plan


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
    automatic: bool = False  # has Auto-Submitted, or comes from a no-reply address
    authentication: Untrusted = _EMPTY  # the receiving server's Authentication-Results, as one header
    text: Untrusted = _EMPTY  # visible text, with that of invitations, PDFs and attached mail
    attachments: tuple[Untrusted, ...] = ()  # file names
    hidden: tuple[Hidden, ...] = ()  # a bounded sample; `hidden_chars` counts it all
    hidden_chars: int = 0
    problems: tuple[str, ...] = ()  # our own words for what could not be read: encrypted, past a limit
    unreadable: bool = False  # the body itself was not read whole, so silence would be a guess
    events: tuple[Event, ...] = ()
    to: tuple[Untrusted, ...] | None = None  # the To addresses alone; None if an earlier release stored the mail

    @property
    def is_from_person(self) -> bool:
        return not (self.bulk or self.automatic)

    @property
    def from_line(self) -> Untrusted:
        name, address = self.sender_name.raw, self.sender.raw
        return Untrusted(f"{name} <{address}>" if name and address else name or address)
