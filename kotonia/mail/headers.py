"""Header fields as mailers really write them. The `email` package raises on some and garbles others."""

import binascii
import itertools
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta, timezone
from email.utils import parsedate_tz
from urllib.parse import unquote_to_bytes

from kotonia.text.charsets import decode
from kotonia.trust import Untrusted, inert

MAX_FIELD = 16_000  # bytes read of one field
MAX_LINE = 1_000  # characters kept of a subject
MAX_NAME = 320  # characters kept of a name, an address or an ID
_MAX_GUESSES = 30  # a wrong label takes milliseconds to put right, and a field can hold hundreds

_WORD = re.compile(r"=\?([^?\s]{1,60})\?([bq])\?([^?]*)\?=", re.IGNORECASE)  # e.g. =?utf-8?q?caf=C3=A9?=
_WORDS = re.compile(rf"{_WORD.pattern}(?:\s*{_WORD.pattern})*", re.IGNORECASE)  # e.g. =?utf-8?q?a?= =?utf-8?q?b?=
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
# e.g. ; name*0="a"
_PARAMETER = re.compile(rf"[;\s]([\w-]++)(?:\*(\d{{1,3}}))?(\*)?\s*=\s*({_QUOTED}|(?:(?!\s[\w-]+=)[^;])*)")
# e.g. (a comment)
_NOT_ADDRESS = re.compile(rf"{_QUOTED}(?!@)|\((?:[^()]|\([^()]*+\))*+\)|{_WORD.pattern}(?![^\s<>]*@)", re.I)
_ANGLE = re.compile(r"<\s*([^<>]*[^<>\s])\s*>")  # e.g. <ann@a.example>
# e.g. ann@a.example
_ADDRESS = re.compile(r"""(?<![^\s<>,;:()"'])(?:"[^"]{1,64}"|[^\s<>,;:()"@]++)@[^\s<>,;:()"'@]+""")
_NOT_BASE64 = bytes(byte for byte in range(256) if not re.match(rb"[A-Za-z0-9+/=]", bytes([byte])))
# `email.utils` knows only the American zones.
_ZONES = {"JST": 9, "KST": 9, "HKT": 8, "SGT": 8, "MSK": 3, "EEST": 3, "EET": 2, "CEST": 2, "MEST": 2}
_ZONES |= {"CET": 1, "MET": 1, "BST": 1, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
# The GMT of GMT+0900, and the colon of +09:00
_ODD_ZONE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=[+-]\d\d):(?=\d\d)")


class Headers:
    """Unfolded fields, by lower-case name."""

    def __init__(self, fields: dict[str, list[bytes]], charset: str | None = None, order: Sequence[str] = ()) -> None:
        self.fields = fields
        self._order = order  # every field's name, from the top
        self.charset = charset  # a hint for raw 8-bit text: what the body says that it uses

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def raw(self, name: str) -> str:
        """The topmost field of that name, with its encoded words as they are."""
        return self._decode(self.fields.get(name, [b""])[0])

    def in_order(self, *names: str) -> Iterator[tuple[str, str]]:
        """Each field of these names, from the top."""
        values = {name: iter(self.fields.get(name, ())) for name in names}
        return ((name, self._decode(next(values[name]))) for name in self._order if name in values)

    def text(self, name: str) -> str:
        return one_line(decode_words(self.raw(name)), MAX_LINE)

    def keyword(self, name: str) -> str:
        """The value before any parameter, such as `text/html`."""
        found = re.search(r"[\w.+-]+(?:\s*/\s*[\w.+-]+)?", self.raw(name).partition(";")[0])
        return "".join(found[0].lower().split()) if found else ""

    def parameter(self, name: str, key: str) -> str:
        """A parameter's value, with RFC 2231 sections joined and decoded."""
        matches = [m for m in _PARAMETER.finditer(self.raw(name)) if m[1].lower() == key]
        extended = [m for m in matches if m[2] or m[3]]
        if not extended:
            return _unquote(matches[0][4]) if matches else ""
        sections = sorted(extended, key=lambda match: int(match[2] or 0))
        value = "".join(_unquote(section[4]) for section in sections)
        if not any(section[3] for section in sections):
            return value
        charset, _, encoded = value.split("'", 2) if value.count("'") > 1 else ("", "", value)
        return decode(unquote_to_bytes(encoded), charset)

    def mailbox(self, name: str) -> tuple[str, str]:
        """The display name and the address. An address in quotes, a comment or an encoded word is a name."""
        value = self.raw(name)
        bare = _mask(value)
        angles = list(_ANGLE.finditer(bare))
        if found := next((m for m in angles if "@" in m[1]), None) or _ADDRESS.search(bare):
            inner = _ADDRESS.search(re.sub(r" *([@.]) *", r"\1", " ".join(found[0].split())))
            address = inner[0] if inner else found[0].strip("<>")
        elif found := next(iter(angles), None):
            address = found[1]  # such as <MAILER-DAEMON>
        else:
            return _display_name(value), ""
        shown = value[: found.start()].strip(" <") or value[found.end() :].partition(",")[0].strip(" >()")
        return _display_name(shown), one_line(address.lower(), MAX_NAME)

    def addresses(self, *names: str) -> list[str]:
        values = (self._decode(value) for name in names for value in self.fields.get(name, [])[:10])
        found = (address for value in values for address in _ADDRESS.findall(_mask(value)))
        return list(dict.fromkeys(one_line(address.lower(), MAX_NAME) for address in found))

    def ids(self, name: str) -> list[str]:
        """With their angle brackets, which some mailers leave out."""
        value = self.raw(name)
        found = re.findall("<[^<>]+>", value) or [f"<{word}>" for word in value.split() if "@" in word]
        return [one_line("".join(each.split()), MAX_NAME) for each in found]

    def date(self) -> datetime | None:
        """An aware time. One without a zone is taken as UTC."""
        value = re.sub(r"\s*:\s*", ":", self.raw("date")[:200].strip())
        try:
            if re.match(r"\d{4}-\d\d-\d\d", value):
                found = datetime.fromisoformat(value)
                found = found if found.tzinfo else found.replace(tzinfo=UTC)
            elif parts := parsedate_tz(_ODD_ZONE.sub("", value)):
                named = (_ZONES[word] for word in re.findall("[A-Z]+", value.upper()) if word in _ZONES)
                offset = parts[9] or (0 if "+00" in value else next(named, 0) * 3600)
                found = datetime(*parts[:5], min(parts[5], 59), tzinfo=timezone(timedelta(seconds=offset)))
            else:
                return None
        except (ValueError, OverflowError, IndexError):
            return None
        return found if 1900 < found.year < 2200 else None

    def _decode(self, value: bytes) -> str:
        return value.decode() if value.isascii() and b"\x1b" not in value else decode(value, self.charset)


def one_line(text: str, limit: int) -> str:
    """No control codes or line breaks. Ideographic and other spaces stay as they were written."""
    return re.sub(r"[ \t]*[\n\t][ \t\n]*", " ", inert(Untrusted(text[: 4 * limit]))).strip()[:limit]


def decode_words(value: str) -> str:
    """RFC 2047. Neighbouring words are joined as bytes, because mailers split them inside a character."""

    count = itertools.count()

    def decode_run(run: re.Match[str]) -> str:
        groups = itertools.groupby(_WORD.findall(run[0]), key=lambda word: word[0].lower())
        pieces = ((_word_bytes(list(words)), charset) for charset, words in groups)
        return "".join(
            decode(data, charset) if next(count) < _MAX_GUESSES else data.decode(errors="replace")
            for data, charset in pieces
        )

    return _WORDS.sub(decode_run, value)


def decode_base64(data: bytes) -> bytes:
    """Whatever can be decoded, despite stray characters and missing or repeated padding."""
    chunks = re.split(rb"=+", data.translate(None, _NOT_BASE64), maxsplit=100_000)[:100_000]
    return b"".join(binascii.a2b_base64(chunk[: len(chunk) - (len(chunk) % 4 == 1)] + b"==") for chunk in chunks)


def _word_bytes(words: list[tuple[str, str, str]]) -> bytes:
    return b"".join(
        decode_base64(text.encode()) if kind in "bB" else binascii.a2b_qp(text.encode(), header=True)
        for _, kind, text in words
    )


def _mask(value: str) -> str:
    return _NOT_ADDRESS.sub(lambda match: " " * len(match[0]), value)


def _unquote(value: str) -> str:
    value = value.strip()
    return re.sub(r'\\(["\\])', r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value.strip('"')


def _display_name(value: str) -> str:
    return one_line(decode_words(re.sub(_QUOTED, lambda match: _unquote(match[0]), value)), MAX_NAME)
