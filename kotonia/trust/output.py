"""The way to the owner: text that cannot steer a terminal, trigger a link preview or invent a contact."""

import re
import unicodedata

from kotonia.trust.unicode import strip_invisible
from kotonia.trust.untrusted import Untrusted

_ESCAPE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x9d])[^\x07\x1b\x9c\n]{0,2048}(?:\x07|\x1b\\|\x9c)"
)
_IMAGE_OR_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\(([^()\s]{0,2000})\)")
_TAG = re.compile(r"<(?=[A-Za-z/!@#?])")
_SCHEME = re.compile(r"(?<=[A-Za-z0-9]):(?=//)|(?:(?<=mailto)|(?<=\btel)|(?<=\bsms)):(?=\S)", re.IGNORECASE)
_HOST = r"(?<![A-Za-z0-9-])(?:(?:[^\W_]|-){1,63}\.){1,8}(?:[A-Za-z]{2,24}|рф)(?![A-Za-z0-9])"
_IP = r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\d)"
_DOTTED = re.compile(f"{_HOST}|{_IP}")
_ASCII_HOST = r"(?<![A-Za-z0-9.-])(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}(?![A-Za-z0-9])"
_URL = re.compile(
    rf"[A-Za-z][A-Za-z0-9+]{{0,15}}://[^\s<>\"、。）」]+"
    rf"|(?:[A-Za-z0-9._+-]{{1,64}}@)?(?:{_ASCII_HOST}|{_IP})(?:[/:?][!-~]+)?"
)
_PHONE = re.compile(r"(?<![\d$£€¥,.])\+?\(?\d(?:[-. ()‐‑–ー]{0,2}\d){6,16}(?!\d)")
_DATE = re.compile(r"\d{4}[-.]\d\d?[-.]\d\d?(?: \d\d?)?|\d\d?[-.]\d\d?[-.]\d{4}(?: \d\d?)?")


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


def grounded(answer: Untrusted, *sources: Untrusted) -> Untrusted:
    """What the model wrote, less each URL, address and phone number that the sources lack."""
    source = _fold("\n".join(source.raw for source in sources))
    links = {_bare(link) for link in _URL.findall(source)}
    hosts = {re.split("[/:?]", link.rpartition("@")[2])[0] for link in links}
    phones = [_digits(phone) for phone in _PHONE.findall(source)]

    def keep_link(match: re.Match[str]) -> str:
        known = _bare(match[0]) in links or _bare(match[0]) in hosts
        return match[0] if known else "(link removed)"

    def keep_phone(match: re.Match[str]) -> str:
        known = _DATE.fullmatch(match[0]) or any(_digits(match[0]) in phone for phone in phones)
        return match[0] if known else "(number removed)"

    return Untrusted(_PHONE.sub(keep_phone, _URL.sub(keep_link, _fold(answer.raw))))


def _fold(text: str) -> str:
    """Full-width letters, digits and URL punctuation as ASCII, so that they cannot disguise a link."""
    return re.sub("[＋－-：＠-Ｚａ-ｚ]", lambda m: unicodedata.normalize("NFKC", m[0]), inert(Untrusted(text)))


def _bare(link: str) -> str:
    return re.sub(r"^(https?://)?(www\.)?", "", link.lower()).rstrip("/.,;:!?)]'\"*`>")


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
