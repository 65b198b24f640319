"""Reading files that people type, and writing files that only the owner may read."""

import contextlib
import os
import re
import tempfile
from pathlib import Path

from kotonia.errors import ConfigError

_BOM = "\ufeff"
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_KEPT = ("utf-8", *_WIDE, "cp932", "euc_jp", "cp1252")  # encodings that `rewrite` keeps


def read_text(path: Path) -> str:
    """A file that the owner typed, in whatever encoding their editor chose, with `\\n` line ends."""
    try:
        text = _decode(path.read_bytes(), path)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    return re.sub("\r+\n|\r", "\n", re.sub(f"[\0\x1a{_BOM}]", "", text))


def rewrite(path: Path, text: str) -> None:
    """Replace a file that `read_text` read, in its own encoding and line ends. UTF-8 if the text needs it."""
    data = path.read_bytes() if path.exists() else b""
    old = _decode(data, path)
    text = _BOM * old.startswith(_BOM) + (text.replace("\n", "\r\n") if "\r\n" in old else text)
    for codec in _KEPT:
        with contextlib.suppress(UnicodeError):
            if data.decode(codec) == old and text.encode(codec).decode(codec) == text:
                return write_private(path, text, codec)
    return write_private(path, _BOM + text.removeprefix(_BOM))  # the mark tells the editor of the change


def write_private(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace the file in one step, with mode 0600, so that a crash leaves the old text or the new."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "w", encoding=encoding, newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def _decode(data: bytes, path: Path) -> str:
    """With its byte order mark. A guess that loses a character would misread a rule, so it is refused."""
    with contextlib.suppress(UnicodeError):
        if codec := _wide_codec(data):
            return data.decode(codec)
        if b"\x1b$" not in data:  # ISO-2022-JP passes for UTF-8
            return data.decode()
    from kotonia.text.charsets import decode

    # `echo … >>` adds a line in UTF-8 to a file in any encoding, so such lines stay out of the guess.
    lines = data.split(b"\n")
    legacy = [at for at, line in enumerate(lines) if b"\x1b$" in line or not _is_utf8(line)]
    guessed = decode(b"\n".join(lines[at] for at in legacy), None)
    if _wide_codec(data) or "\ufffd" in guessed or "\0" in guessed:
        raise ConfigError(f"{path} is not plain text in a known encoding. Save it again as UTF-8.")
    replaced = dict(zip(legacy, guessed.split("\n"), strict=False))
    return "\n".join(replaced[at] if at in replaced else line.decode() for at, line in enumerate(lines))


def _wide_codec(data: bytes) -> str | None:
    if marked := next((codec for codec in _WIDE if data.startswith(_BOM.encode(codec))), None):
        return marked
    # With no mark, the zero halves of the ASCII characters show the byte order. A stray NUL is not enough.
    even, odd = data[::2].count(0), data[1::2].count(0)
    if len(data) % 2 or max(even, odd) * 10 <= len(data) * _is_utf8(data):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
