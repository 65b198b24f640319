"""The way into a prompt."""

import re
import secrets
import zlib
from itertools import count

from kotonia.trust.unicode import strip_invisible
from kotonia.trust.untrusted import Untrusted

_BRACKETED = re.compile(r"\[(/?[A-Za-z_|][\w|~.-]*)\]")  # e.g. [INST]


def defuse(text: str) -> str:
    """Respell whatever could be a chat-template token, such as `<|im_end|>` or `[INST]`.

    A model server tokenizes for itself, and llama.cpp matches user-defined tokens even when told not to.
    """
    return _BRACKETED.sub(r"(\1)", strip_invisible(text)).replace("<", "‹").replace("＜", "‹")


def fence(text: Untrusted, label: str = "data", *, steady: bool = False) -> str:
    """Wrap text in tags that it cannot close: it holds no `<`, and the id is fresh and absent from it.

    A `steady` id comes from the text, so that the same text makes the same prompt and gets the same answer.
    """
    content = defuse(text.raw)
    seed = zlib.crc32(content.encode(errors="replace")) if steady else secrets.randbits(32)
    mark = next(mark for mark in map(str, count(1000 + seed % 9000)) if mark not in content)
    return f"<{label} {mark}>\n{content}\n</{label} {mark}>"
