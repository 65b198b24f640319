"""The words of a push. Whatever a stranger or a model wrote is defanged here."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kotonia.store import mail, verdicts
from kotonia.store.alerts import Alert
from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.store.outbox import Delivery
from kotonia.store.verdicts import Verdict
from kotonia.trust import Untrusted, defang, inert, line

PER_SOURCE = 3  # mails from one sender or thread that a merged push spells out

_MENTION = re.compile(r"(?<!\w)@(?=\w)|@(?=everyone|here)")
_LINK = re.compile(r"(https?://[^\s<>\"、。）」]+)")
_NOUNS = {"mail": "mail", "task": "task report", "approval": "approval request"}


@dataclass(frozen=True)
class Push:
    title: str
    body: str
    urgent: bool = False


def describe(stored: StoredMail, verdict: Verdict) -> str:
    """One alert about a mail, safe for a terminal or a chat app. Each field keeps to its own line."""
    message = stored.mail
    name = f' "{_flat(message.sender_name, 60)}"' if message.sender_name else ""
    summary = _flat(verdict.summary)
    # The address comes first and is never cut at the domain, because a name can say anything.
    address = _flat(Untrusted(message.sender.raw[-150:]))
    fields = [
        ("From", (address or "(no address)") + name),
        *(("Warning", _flat(warning, 200)) for warning in verdict.warnings[:5]),
        ("Subject", _flat(message.subject, 150) or "(none)"),
        ("Quote" if verdict.quoted else "Summary", summary),
        ("Due", verdict.due and f"{verdict.due:%a %d %b %Y}"),
        ("Rule", _flat(Untrusted(verdict.rule or ""), 200)),
        ("ID", stored.id),
    ]
    return "\n".join(f"{label}: {value}" for label, value in fields if value)


def report_text(alert: Alert, links: frozenset[str]) -> str:
    """The body of any other alert, as safe. In a task's report, the URLs among `links` stay whole."""
    text = inert(alert.body).strip()
    return _keep_links(text, links) if alert.kind == "task" else harmless(text)


def compose(db: Db, batch: Sequence[Delivery], limit: int, links: frozenset[str]) -> Push:
    """One push of at most `limit` bytes for alerts of one kind. Those that do not fit are counted."""
    first, urgent = batch[0].alert, any(item.alert.urgent for item in batch)
    if len(batch) == 1:
        title, body = _flat(first.title, 80) or _count(batch), _entry(db, first, links)
        return Push(title, _cut(body, limit, first.id), urgent)
    entries: dict[int, str] = {}
    room = limit - 150  # kept for the count of the rest
    for alert in _in_turn(batch):
        heading = "" if alert.kind == "mail" else _flat(alert.title, 150) + "\n"
        entry = _cut(heading + _entry(db, alert, links), max(limit // 2, 80), alert.id)
        room -= len(entry.encode()) + 2
        if room < 0:
            break
        entries[alert.id] = entry
    rest = [item.alert.id for item in batch if item.alert.id not in entries]
    more = [f"{len(rest)} more in `kotonia feed`: {_ids(rest)}"] if rest else []
    return Push(_count(batch), "\n\n".join([*entries.values(), *more]), urgent)


def bare(batch: Sequence[Delivery]) -> Push:
    """A push with no content at all."""
    body = f"{_count(batch)} in `kotonia feed`: {_ids([item.alert.id for item in batch])}"
    return Push("Kotonia", body, any(item.alert.urgent for item in batch))


def harmless(text: str) -> str:
    """Inert text with no link, image or mention left in it."""
    return _MENTION.sub("＠", defang(text)).replace("config[.]toml", "config.toml")  # no such domain


def _in_turn(batch: Sequence[Delivery]) -> list[Alert]:
    """Urgent first, then one from each sender and thread in turn, so that a flood crowds out nobody."""
    seen: Counter[str] = Counter()
    turns = []
    for item in sorted(batch, key=lambda item: not item.alert.urgent):
        turn = max((seen[source] for source in item.sources), default=0)
        seen.update(item.sources)
        if turn < PER_SOURCE:
            turns.append((turn, item.alert))
    return [alert for _, alert in sorted(turns, key=lambda pair: (not pair[1].urgent, pair[0]))]


def _entry(db: Db, alert: Alert, links: frozenset[str]) -> str:
    if alert.kind == "mail" and (verdict := verdicts.get(db, alert.id)):
        return describe(mail.get(db, alert.id), verdict)
    return f"{report_text(alert, links)}\nID: {alert.mail_id or alert.id}".lstrip()


def _keep_links(text: str, links: frozenset[str]) -> str:
    """`harmless`, but for whole URLs among `links`. Spaces keep the text around one from joining it."""
    result, start = "", 0
    for match in _LINK.finditer(text):
        readings = match[0], match[0].rstrip(".,;:!?"), match[0].rstrip(".,;:!?)")
        if url := next((url for url in readings if url in links), None):
            before, start = harmless(text[start : match.start()]), match.start() + len(url)
            result += before + (" " if before[-1:].strip() else "") + url
            result += " " if text[start : start + 1].strip() else ""
    return result + harmless(text[start:])


def _cut(text: str, limit: int, alert_id: int) -> str:
    if len(text.encode()) <= limit:
        return text
    note = f" …\nThe rest is in `kotonia feed`: ID {alert_id}"
    kept = text.encode()[: limit - len(note.encode())].decode(errors="ignore")
    return re.sub(r"https?://\S*$", "", kept) + note  # half a link leads somewhere else


def _flat(text: Untrusted, limit: int = 300) -> str:
    return harmless(line(text, limit))


def _count(batch: Sequence[Delivery]) -> str:
    kind = batch[0].alert.kind
    return f"{len(batch)} {_NOUNS.get(kind, kind)}{'s' * (len(batch) > 1)}"


def _ids(ids: Sequence[int]) -> str:
    return "ID " + ", ".join(map(str, ids[:10])) + (", …" if len(ids) > 10 else "")
