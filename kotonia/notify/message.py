"""The words of an alert. Whatever a stranger or a model wrote is defanged here."""

import re
from dataclasses import dataclass

from kotonia.notify.buttons import Button
from kotonia.store.alerts import Alert
from kotonia.store.cards import Fact
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict
from kotonia.text.links import LINK
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted, defang, inert, line

MAX_BYTES = 3500  # ntfy makes an attachment of more than 4,096, and Telegram refuses as many characters

_MENTION = re.compile(r"(?<!\w)@(?=\w)|@(?=everyone|here)")  # e.g. @everyone
# Our own files' names, as `defang` leaves them, with nothing around them that would make a link
_OWN_FILE = re.compile(
    r"(?<![\w\]@/-])(?:config\[\.\]toml|(?:HEARTBEAT|USER|MEMORY)\[\.\]md)(?![\w/?#\[-]|:\S)", re.ASCII
)


@dataclass(frozen=True)
class Push:
    title: str
    body: str
    urgent: bool = False
    can_wait: bool = False
    link: str | None = None  # what a tap opens
    link_label: str = ""
    buttons: tuple[tuple[Button, ...], ...] = ()  # a row for each item


def describe(stored: StoredMail, verdict: Verdict) -> str:
    """One alert about a mail, for a terminal. Each field keeps to its own line."""
    message = stored.mail
    name = f' "{flat(message.sender_name, 60)}"' if message.sender_name else ""
    summary, duties = flat(verdict.summary), verdict.card.duties if verdict.card else []
    fields = [
        ("From", (address(message) or "(no address)") + name),  # first, because a name can say anything
        *(("Warning", flat(warning, 200)) for warning in verdict.warnings[:5]),
        ("Subject", flat(message.subject, 150) or "(none)"),
        ("Quote" if verdict.quoted else "Summary", summary),
        *(map(_duty, duties) if duties[1:] else [("Due", verdict.due and f"{verdict.due:%a %d %b %Y}")]),
        ("Rule", flat(Untrusted(verdict.rule or ""), 200)),
        ("ID", stored.id),
    ]
    return "\n".join(f"{label}: {value}" for label, value in fields if value)


def _duty(fact: Fact) -> tuple[str, str]:
    values = [flat(fact.what), fact.amount and flat(fact.amount.words), fact.due and f"due {fact.due:%a %d %b %Y}"]
    return "To pay" if fact.type == "owed" else "To do", ", ".join(each for each in values if each)


def report_text(alert: Alert, links: frozenset[str]) -> str:
    """The body of any other alert, as safe. In a task's report, the URLs among `links` stay whole."""
    text = inert(alert.body).strip()
    return _keep_links(text, links) if alert.kind == "task" else harmless(text)


def address(mail: Mail) -> str:
    """Never cut at the domain."""
    return flat(Untrusted(mail.sender.raw[-150:]))


def flat(text: Untrusted, limit: int = 300) -> str:
    """Cut between two words, where there are any."""
    cut = line(text, limit)
    if cut != line(text, limit + 1) and " " in cut[limit // 2 :]:
        cut = cut.rpartition(" ")[0].rstrip(",;:") + "…"
    return harmless(cut)


def harmless(text: str) -> str:
    """Inert text with no link, image or mention left in it."""
    return _OWN_FILE.sub(lambda name: name[0].replace("[.]", "."), _MENTION.sub("＠", defang(text)))


def _keep_links(text: str, links: frozenset[str]) -> str:
    """`harmless`, but for whole URLs among `links`. Spaces keep the text around one from joining it."""
    result, start = "", 0
    for match in LINK.finditer(text):
        readings = match[0], match[0].rstrip(".,;:!?"), match[0].rstrip(".,;:!?)")
        if url := next((url for url in readings if url in links), None):
            before, start = harmless(text[start : match.start()]), match.start() + len(url)
            result += before + (" " if before[-1:].strip() else "") + url
            result += " " if text[start : start + 1].strip() else ""
    return result + harmless(text[start:])
