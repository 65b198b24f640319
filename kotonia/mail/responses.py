"""Mail that a machine sends in answer to another: bounces, responders, read receipts and reactions."""

import re

from kotonia.mail.headers import Headers
from kotonia.mail.parts import Part
from kotonia.text.mail import Response

_SEARCHED = 100_000  # bytes of the body
_DAEMONS = ("mailer-daemon", "mailer_daemon", "mail-daemon", "postmaster", "post_master")
_RESPONDER_FIELDS = ("x-autoreply", "x-autorespond", "x-autoresponder", "x-autoreply-from")
# The type of a part, such as "Content-Type: message/delivery-status"
_REPORT = re.compile(
    rb"^content-type:\s*(?:message/(?:global-)?(delivery-status|disposition-notification|feedback-report)"
    rb"|text/vnd\.google\.email-(reaction))",
    re.IGNORECASE | re.MULTILINE,
)
_ATTACHED = re.compile(rb"^content-type:\s*message/rfc822", re.IGNORECASE | re.MULTILINE)
_ACTION = re.compile(rb"^action:[ \t]*([a-z]+)", re.IGNORECASE | re.MULTILINE)  # e.g. Action: failed
_RETURNED_ID = re.compile(rb"^[> \t]*message-id:\s*(<[!-;=?-~]{1,300}>)", re.IGNORECASE | re.MULTILINE)
# What Outlook and its kind put before the subject, as they put "Re:"
_RESPONDER_SUBJECT = re.compile(
    r"(?:auto(?:matic)?[ -]?(?:reply|response)|out of (?:the )?office|自動(?:応答|返信))\s*[:：]"
)


def kind(message: Part, sender: str) -> Response | None:
    """A notice that delivery is only late, or has worked, is no bounce."""
    headers, body = message.headers, message.body[:_SEARCHED]
    report = message.kind.startswith("multipart/") and _report(body)
    no_return = headers.raw("return-path").replace(" ", "").lower() in ("<>", "<mailer-daemon>")
    is_daemon = (sender or headers.raw("from").lower().strip('<" ')).startswith(_DAEMONS)
    if (report and (report[1] or b"").lower() == b"delivery-status") or is_daemon or "x-failed-recipients" in headers:
        actions = {each.lower() for each in _ACTION.findall(body)}
        return "automatic" if actions and b"failed" not in actions else "bounce"
    if no_return and _RETURNED_ID.search(body):
        return "bounce"
    return "automatic" if report or no_return or message.kind == "multipart/report" or _responds(headers) else None


def returned_ids(message: Part) -> list[str]:
    """Of the mail that a bounce brings back."""
    return [each.decode() for each in _RETURNED_ID.findall(message.body[:_SEARCHED])[:3]]


def _report(body: memoryview) -> re.Match[bytes] | None:
    """One inside an attached mail is somebody's forward."""
    attached = _ATTACHED.search(body)
    return _REPORT.search(body[: attached.start() if attached else None])


def _responds(headers: Headers) -> bool:
    return (
        headers.keyword("auto-submitted") == "auto-replied"
        or headers.keyword("precedence") == "auto_reply"
        or headers.keyword("x-apple-action") == "vacation"
        or any(name in headers for name in _RESPONDER_FIELDS)
        or bool(_RESPONDER_SUBJECT.match(headers.text("subject").lower()))
    )
