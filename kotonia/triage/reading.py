"""What the model reads of a mail: its trimmed text, and the owner's notes that bear on it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kotonia.home import Home, memory
from kotonia.store.terms import keywords, stems
from kotonia.text.mail import Mail
from kotonia.triage import prompt
from kotonia.triage.trim import BUDGET, Trimmed, trim
from kotonia.trust import Untrusted

MEMORY_BUDGET = 80  # tokens, whatever the size of the memory files
ASKING = re.compile(
    r"[?？]|\b(please|pls|(can|could|would|will) you|let (me|us) know|get back to|i need you|let's)\b"
    r"|ください|お願い(でき|したい|いたします)|でしょうか|[まで]すか",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Reading:
    email: Untrusted
    facts: list[str]
    body: Trimmed


def read(mail: Mail, home: Home, topics: Sequence[str], count: Callable[[str], int], budget: int = BUDGET) -> Reading:
    body = trim(mail, count, frozenset(word[:5] for topic in topics for word in keywords(topic)), budget)
    email = prompt.email(mail, body.text)
    return Reading(email, _bearing(memory.relevant(home, email.raw, MEMORY_BUDGET, count), email, mail), body)


def asks_owner(mail: Mail, own: Untrusted) -> bool:
    """A person, not a list or a machine, words a question or a request."""
    return not (mail.bulk or mail.automatic) and bool(ASKING.search(own.raw))


def is_japanese(mail: Mail) -> bool:
    return len(re.findall("[ぁ-ヿ]", f"{mail.subject.raw}{mail.text.raw[:2000]}")) >= 5


def _bearing(facts: list[str], email: Untrusted, mail: Mail) -> list[str]:
    """The facts that share a word with the mail. The owner's own name is in most mail, and does not count."""
    owner = " ".join(address.raw for address in mail.recipients[:1])
    said, own, *about = stems([email.raw, f"{owner} com org net", *(" ".join(keywords(fact)) for fact in facts)])
    return [fact for fact, words in zip(facts, about, strict=True) if words & (said - own)]
