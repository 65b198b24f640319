"""A small MIME message in place of a large one: its text is fetched, and its attachments stay on the server.

The same message always gives the same bytes, so its hash still finds a duplicate.
"""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from kotonia.mail.source import omitted

LARGE = 1_000_000  # up to this size a message is fetched whole
HEADER_BYTES = 256_000
PLAIN_BYTES = 2_000_000  # of one plain text part, so that its HTML twin has room
TEXT_BYTES = 16_000_000  # of all text parts together; HTML can hold its images
DOCUMENT_BYTES = 15_000_000  # of all PDFs, invitations, winmail.dat files and attached messages together
SMALL_FILE = 50_000  # fetched whatever its name
MAX_PARTS = 200
MAX_DEPTH = 20

_CONTENT_HEADER = re.compile(rb"^content-(?:type|transfer-encoding)[ \t]*:.*\n(?:[ \t].*\n)*", re.I | re.M)
_DOCUMENT = re.compile(
    rb"(?:/|/x-|\.|=2E)(?:pdf|ics|eml)\b|ms-tnef|winmail|name\*|=\?", re.I
)  # an encoded name may be one

Section = Callable[[str, int], bytes | None]  # the first bytes of a section, or None if the fetch failed


class _FetchFailed(Exception):
    pass


def rebuild(structure: Any, size: int, fetch: Section) -> bytes | None:
    """From a BODYSTRUCTURE. None if a fetch failed: that may pass, and must not cost the mail its body."""
    builder = _Builder(fetch)
    try:
        raw = builder.message(structure, "", 0)
        if builder.skipped_text:
            return omitted(size - len(raw)) + raw
        if len(raw) + builder.left_out > size // 2:  # else the server found no parts: a broken boundary
            return raw
    except _FetchFailed:
        return None
    except (LookupError, TypeError, ValueError, AttributeError):
        pass  # a structure that makes no sense
    start = fetch("", PLAIN_BYTES)
    return omitted(size - len(start)) + start if start and len(start) == PLAIN_BYTES else start or None


def header_from(envelope: Any) -> bytes:
    """A server often has the ENVELOPE in its index when the message itself is damaged."""
    if not envelope:
        return b""
    fields = {b"Subject": envelope.subject, b"Message-ID": envelope.message_id}
    for sender in (envelope.from_ or ())[:1]:
        name = re.sub(rb'["\\]', b"", sender.name or b"")
        fields[b"From"] = b'"%s" <%s@%s>' % (name, sender.mailbox or b"", sender.host or b"")
    known = {name: value for name, value in fields.items() if isinstance(value, bytes)}
    header = b"".join(b"%s: %s\r\n" % (name, b" ".join(value.split())) for name, value in known.items())
    return header and header + b"\r\n"


class _Builder:
    def __init__(self, fetch: Section) -> None:
        self.skipped_text, self.left_out = False, 0
        self._fetch = fetch
        self._text, self._documents, self._parts = TEXT_BYTES, DOCUMENT_BYTES, MAX_PARTS

    def message(self, body: Any, prefix: str, depth: int) -> bytes:
        """The whole message, or one attached to it. A body that is not multipart is part 1."""
        return self._entity(body, f"{prefix}HEADER", prefix if _children(body) else f"{prefix}1.", depth)

    def _entity(self, body: Any, header_section: str, prefix: str, depth: int) -> bytes:
        self._parts -= 1
        if self._parts < 0 or depth > MAX_DEPTH:
            self.skipped_text |= bool(_children(body)) or _is_body_text(body)
            return b""
        header = self._section(header_section, HEADER_BYTES).rstrip(b"\r\n")
        header += b"\r\n" if header else b""
        if _children(body):
            return self._multipart(body, header, prefix, depth)
        if _kind(body) == b"message/rfc822" and int(body[6]) > LARGE:
            return header + b"\r\n" + self.message(body[8], prefix, depth + 1)
        return self._leaf(body, header, prefix.rstrip("."))

    def _multipart(self, body: Any, header: bytes, prefix: str, depth: int) -> bytes:
        children = _children(body)
        parts = [
            self._entity(child, f"{prefix}{number}.MIME", f"{prefix}{number}.", depth + 1)
            for number, child in enumerate(children, 1)
        ]
        boundary = hashlib.sha256(b"".join(parts)).hexdigest().encode()  # so that no part can hold it
        subtype = re.sub(rb"[^\w-]", b"", body[1 if isinstance(body[0], list) else len(children)].lower())
        header = _CONTENT_HEADER.sub(b"", header)
        header += b'Content-Type: multipart/%s; boundary="%s"\r\n\r\n' % (subtype, boundary)
        content = b"".join(b"--%s\r\n%s\r\n" % (boundary, part) for part in parts if part)
        return header + content + b"--%s--\r\n" % boundary

    def _leaf(self, body: Any, header: bytes, section: str) -> bytes:
        size, kind = int(body[6]), _kind(body)
        if not size:
            return header + b"\r\n"
        if _is_body_text(body):
            wanted = min(self._text, PLAIN_BYTES if kind == b"text/plain" else TEXT_BYTES)
            text = self._section(section, wanted) if wanted else b""
            self._text -= len(text)
            return (self._omit(size - wanted) if len(text) == wanted < size else b"") + header + b"\r\n" + text
        file = kind.startswith(b"application/") and (size <= SMALL_FILE or _DOCUMENT.search(header))
        document = file or kind.startswith((b"text/", b"message/"))
        if document and size <= self._documents:
            self._documents -= size
            return header + b"\r\n" + self._section(section, DOCUMENT_BYTES)
        return self._omit(size) + header + b"\r\n"

    def _omit(self, size: int) -> bytes:
        self.left_out += size
        return omitted(size)

    def _section(self, section: str, length: int) -> bytes:
        data = self._fetch(section, length)
        if data is None or not (data or section.endswith("MIME")):
            raise _FetchFailed
        return data


def _children(body: Any) -> list[Any]:
    """imapclient gathers a multipart's children in a list, except inside an attached message."""
    if isinstance(body[0], list):
        return body[0]
    return list(body[: next(at for at, item in enumerate([*body, None]) if not isinstance(item, tuple))])


def _kind(body: Any) -> bytes:
    return b"%s/%s" % (body[0].lower(), body[1].lower())


def _is_body_text(body: Any) -> bool:
    disposition = body[9] if len(body) > 9 else None
    attached = isinstance(disposition, tuple) and disposition[0].lower() == b"attachment"
    return _kind(body) in (b"text/plain", b"text/html") and not attached
