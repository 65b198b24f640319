"""The way to the owner: text that cannot steer a terminal or trigger a link preview."""

import re

from kotonia.trust.unicode import strip_invisible
from kotonia.trust.untrusted import Untrusted

_ESCAPE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x9d])[^\x07\x1b\x9c\n]{0,2048}(?:\x07|\x1b\\|\x9c)"
)
_IMAGE_OR_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\(([^()\s]{0,2000})\)")  # e.g. ![a](https://a.example)
_TAG = re.compile(r"<(?=[A-Za-z/!@#?])")  # e.g. <img
# e.g. https://
_SCHEME = re.compile(r"(?<=[A-Za-z0-9]):(?=//)|(?:(?<=mailto)|(?<=\btel)|(?<=\bsms)):(?=\S)", re.IGNORECASE)
_HOST = r"(?<![A-Za-z0-9-])(?:(?:[^\W_]|-){1,63}\.){1,8}(?:[A-Za-z]{2,24}|рф)(?![A-Za-z0-9])"
IP_ADDRESS = r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\d)"
_DOTTED = re.compile(f"{_HOST}|{IP_ADDRESS}")  # e.g. a.example


def inert(text: Untrusted) -> str:
    """Text without escape, control or bidi codes. Line breaks stay. Print it with Rich markup off."""
    return strip_invisible(_ESCAPE.sub("", text.raw))


def line(text: Untrusted, limit: int = 300) -> str:
    """`inert`, on one line, cut to `limit` characters."""
    flat = " ".join(inert(text).split())
    return flat if len(flat) <= limit else flat[: limit - 1].rstrip() + "…"


def defang(text: str) -> str:
    """Inert text, respelled so that no terminal or chat app makes a link, image or mention of it."""
    text = _IMAGE_OR_LINK.sub(r"\1 (\2)", text).replace("](", "] (")
    text = _SCHEME.sub("[:]", _TAG.sub("‹", text))
    return _DOTTED.sub(lambda host: host[0].replace(".", "[.]"), text)
