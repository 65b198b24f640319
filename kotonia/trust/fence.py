"""The way into a prompt."""

import re
import secrets

from kotonia.trust.unicode import strip_invisible
from kotonia.trust.untrusted import Untrusted

_BRACKETED = re.compile(r"\[(/?[A-Za-z_|][\w|~.-]*)\]")


def defuse(text: str) -> str:
    """Respell whatever could be a chat-template token, such as `<|im_end|>` or `[INST]`.

    A model server tokenizes for itself, and llama.cpp matches user-defined tokens even when told not to.
    """
    return _BRACKETED.sub(r"(\1)", strip_invisible(text)).replace("<", "‹").replace("＜", "‹")


def fence(text: Untrusted, label: str = "data") -> str:
    """Wrap text in tags that it cannot close: it holds no `<`, and the id is fresh and absent from it."""
    content = defuse(text.raw)
    mark = str(secrets.randbelow(9000) + 1000)  # short, because each digit costs the model a token
    while mark in content:
        mark += str(secrets.randbelow(10))
    return f"<{label} {mark}>\n{content}\n</{label} {mark}>"
