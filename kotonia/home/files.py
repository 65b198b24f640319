"""Reading files that people type, and writing files that only the owner may read."""

import codecs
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
    """The text of a file that the owner typed, in whatever encoding their editor chose, with `\\n` line ends."""
    try:
        return re.sub("\r+\n|\r", "\n", _decode(path.read_bytes(), path)).replace(_BOM, "").rstrip("\x1a")
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error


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
    codec = next((codec for codec in _WIDE if data.startswith(_BOM.encode(codec))), None)
    if not codec and b"\0" in data:  # UTF-16 with no mark: its ASCII characters show the byte order
        codec = "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    try:
        text = data.decode(codec or "utf-8")
    except UnicodeError:
        text = "\0" if codec or data.startswith(codecs.BOM_UTF8) else _guess(data)
    if "\x1b$" in text:
        text = _guess(data)
    if "\0" in text or (codec and not text.startswith(_BOM) and not re.search("[\n\r ]|^[!-~]+$", text)):
        raise ConfigError(f"{path} is not plain text in one encoding. Save it again as UTF-8.")
    return text


def _guess(data: bytes) -> str:
    from kotonia.text.charsets import decode

    return decode(data, None).replace("\ufffd", "\0")
