"""Whether a mail is from the person whom a rule names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from kotonia.cards.trim import ADDRESS
from kotonia.store.terms import fold
from kotonia.text.mail import Mail


@dataclass(frozen=True)
class Person:
    name: str  # as in the rule
    full_name: str  # from the memory files; empty if they do not say
    addresses: frozenset[str]  # those in the same notes

    @classmethod
    def of(cls, name: str, full_name: str, notes: Sequence[str]) -> Self:
        return cls(name, full_name, frozenset(ADDRESS.findall(fold(" ".join(notes)))))

    def wrote(self, mail: Mail) -> bool | None:
        """None if the From line does not settle it. A sender chooses their name, so it can only win them an alert."""
        shown = fold(f"{mail.sender_name.raw} {mail.sender.raw}")
        if mail.sender.raw in self.addresses or _names(shown, self.full_name or self.name):
            return True
        words = re.findall(r"\w+", fold(f"{self.name} {self.full_name}"))
        comparable = bool(mail.sender_name) and shown.isascii() == self.full_name.isascii()
        return False if self.full_name and comparable and not any(word[:3] in shown for word in words) else None


def _names(shown: str, name: str) -> bool:
    """All the words of the name are there. Japanese has no spaces to rely on."""
    if not name.isascii():
        return fold(name).removesuffix("さん").replace(" ", "") in shown.replace(" ", "")
    return set(re.findall(r"\w+", fold(name))) <= set(re.findall(r"[^\W\d_]+", shown))
