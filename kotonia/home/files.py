"""Reading files that people type, and writing files that only the owner may read."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from kotonia.errors import ConfigError

_BOM = "\ufeff"
# A few characters could be in any of a hundred encodings, so only those that the manual names are considered.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp932", "euc-jp", "iso-2022-jp", "cp1252"]


def read_text(path: Path) -> str:
    """A file that the owner typed, in whatever encoding their editor chose, with `\\n` line ends."""
    try:
        text = decode(path.read_bytes(), path)[0]
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    return re.sub("\r+\n|\r", "\n", re.sub(f"[\0\x1a{_BOM}]", "", text))


def rewrite(path: Path, text: str) -> None:
    """Replace a file that `read_text` read, in its own encoding and line ends. UTF-8 if the text needs it."""
    data = path.read_bytes() if path.exists() else b""
    old, encoding = decode(data, path)
    text = text.replace("\n", "\r\n") if "\r\n" in old else text
    try:
        write_private(path, text, encoding)
    except UnicodeError:
        write_private(path, text, "utf-8-sig")  # the mark tells the editor of the change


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


def decode(data: bytes, path: Path, among: list[str] = _ENCODINGS) -> tuple[str, str]:
    """The text, and its encoding."""
    if not re.search(b"[\0\x1b]|^\xef\xbb\xbf", data):  # UTF-16, ISO-2022-JP or a mark would pass for plain UTF-8
        with suppress(UnicodeError):
            return data.decode(), "utf-8"
    import chardet  # its models would add a third to an idle run, and 28 MB to the daemon

    encoding = chardet.detect(data, include_encodings=among, max_bytes=len(data) + 1)["encoding"] or "utf-8"
    try:
        return data.decode(encoding), encoding
    except UnicodeError:
        raise ConfigError(f"{path} is not plain text in a known encoding. Save it again as UTF-8.") from None
