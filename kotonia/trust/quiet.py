"""The only way in which generated text can mean "say nothing"."""

import re
import secrets
from dataclasses import dataclass, field

from kotonia.trust.untrusted import Untrusted

_ANY_TOKEN = re.compile(r"QUIET[-_ ]?[0-9a-f]{8}", re.IGNORECASE)  # e.g. QUIET-0a1b2c3d


@dataclass(frozen=True)
class QuietToken:
    """Minted for each run, so that no mail can know it."""

    value: str = field(default_factory=lambda: f"QUIET-{secrets.token_hex(4)}")

    def silences(self, answer: Untrusted) -> bool:
        return answer.raw.strip() == self.value

    def remove(self, answer: Untrusted) -> Untrusted:
        """The answer without this run's token or any other's."""
        text, found = answer.raw, 1
        while found:  # removing one token can join the halves of another
            text, found = _ANY_TOKEN.subn("", text)
        return Untrusted(text.replace(self.value.removeprefix("QUIET-"), "").strip())
