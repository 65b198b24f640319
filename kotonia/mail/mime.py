"""From the bytes of a message to the `Mail` that its reader sees."""

import logging
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from kotonia.errors import ConfigError
from kotonia.mail import markup, relays, responses
from kotonia.mail.body import Body
from kotonia.mail.headers import MAX_LINE, MAX_NAME, Headers, one_line
from kotonia.mail.invitations import MAX_EVENTS
from kotonia.mail.parts import MAX_HEADER, Part, split
from kotonia.text.authentication import own_run, passed
from kotonia.text.domains import organisation
from kotonia.text.extraction import Extraction
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted

MAX_FILE = 100_000_000  # bytes read of a file
MAX_LISTED = 100  # recipients, references or file names
_HEADER_BYTES = 32_768

log = logging.getLogger(__name__)

_NO_REPLY = re.compile(r"(?:^|[-_.+])(?:no[-_.]?reply|do[-_.]?not[-_.]?reply)")  # e.g. do-not-reply
_ANY_CHARSET = re.compile(rb"charset\s*=\s*\"?([\w-]+)", re.IGNORECASE)  # e.g. charset="utf-8"


def parse(raw: bytes, arrived: datetime) -> Mail:
    """Never raises: what cannot be read is named in `problems`."""
    if b"\n" not in raw[:MAX_HEADER]:
        raw = raw.replace(b"\r", b"\n")
    start = re.match(rb"(?:\xef\xbb\xbf)?\s*", raw[:1000])
    return _read(split(memoryview(raw)[start.end() if start else 0 :]), arrived)


def parse_header(raw: bytes, arrived: datetime) -> Mail:
    """With no body."""
    return parse(raw[:_HEADER_BYTES].replace(b"\r\n", b"\n").partition(b"\n\n")[0], arrived)


def parse_file(path: Path) -> Mail:
    """An .eml file, or an .html file as the body of a mail. It arrived when the file was last changed."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE)
        arrived = datetime.fromtimestamp(int(path.stat().st_mtime), UTC)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Name an .eml or .html file.") from error
    if path.suffix.lower() in (".html", ".htm"):
        return _read(Part(Headers({}), memoryview(raw), "text/html"), arrived)
    return parse(raw, arrived)


def _read(message: Part, arrived: datetime) -> Mail:
    extraction = Extraction()
    body = Body(extraction, arrived)
    mail = Mail(arrived)
    if not message.headers.charset and (found := _ANY_CHARSET.search(message.body[:20_000])):
        message.headers.charset = found[1].decode()
    if message.omitted:
        extraction.fail("The text is too large to read whole.")
    try:
        mail = _envelope(message, arrived)
        body.written = mail.date
        if not mail.relay and passed(mail.authentication.raw, mail.sender.raw):
            extraction.proven = organisation(mail.sender.raw.rpartition("@")[2])
        mail = replace(mail, text=Untrusted(body.read(message)))
        body.events = body.events or markup.events(extraction.markup)
        mail = replace(mail, charges=markup.charges(extraction.markup))
    except Exception as error:  # a fault in a parser must cost one mail's text, and be told
        log.warning("A message could not be read: %s", type(error).__name__)
        extraction.fail("The message is damaged and could not be read.")
    if not (message.headers.fields or mail.text or extraction.hidden):
        extraction.fail("The message is empty.")
    if len(events := tuple(dict.fromkeys(body.events))) > MAX_EVENTS:
        extraction.note(f"Only the first {MAX_EVENTS} of its {len(events)} events were read.")
    return replace(
        mail,
        attachments=_listed(body.names),
        hidden=tuple(extraction.hidden),
        hidden_chars=extraction.hidden_chars,
        problems=tuple(extraction.problems),
        unreadable=extraction.incomplete,
        false_link=extraction.false_link,
        events=events[:MAX_EVENTS],
    )


def _envelope(message: Part, arrived: datetime) -> Mail:
    headers = message.headers
    authentication = one_line(own_run(headers.in_order("authentication-results", "received")), 4 * MAX_LINE)
    name, sender = headers.mailbox("from" if "from" in headers else "sender")
    writer = relays.writer(headers, name, sender, authentication)
    relay, (name, sender) = sender if writer else "", writer or (name, sender)
    response = responses.kind(message, sender)
    returned = responses.returned_ids(message) if response == "bounce" else []
    message_id = next(iter(headers.ids("message-id")), one_line(headers.raw("message-id"), MAX_NAME))
    references = list(dict.fromkeys(headers.ids("references") + headers.ids("in-reply-to") + returned))
    list_id = next(reversed(headers.ids("list-id")), headers.text("list-id")[:MAX_NAME])
    return Mail(
        date=headers.date() or arrived,
        message_id=Untrusted(message_id),
        subject=Untrusted(headers.text("subject")),
        sender=Untrusted(sender),
        sender_name=Untrusted(name),
        reply_to=Untrusted(headers.mailbox("reply-to")[1] or relay),
        recipients=_listed(headers.addresses("to", "cc", "delivered-to")),
        to=_listed(headers.addresses("to")),
        references=_listed(references[-MAX_LISTED:]),
        list_id=Untrusted(list_id.strip("<>").lower()),
        bulk="list-unsubscribe" in headers or headers.keyword("precedence") in ("bulk", "junk"),
        automatic=headers.keyword("auto-submitted") not in ("", "no")
        or bool(response or _NO_REPLY.search(sender.partition("@")[0])),
        authentication=Untrusted(authentication),
        response=response,
        relay=Untrusted(relay),
    )


def _listed(values: list[str]) -> tuple[Untrusted, ...]:
    return tuple(Untrusted(value) for value in values[:MAX_LISTED])
