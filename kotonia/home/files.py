"""Reading files that people type, and writing files that only the owner may read."""

import os
import tempfile
from pathlib import Path

from kotonia.errors import ConfigError


def read_text(path: Path) -> str:
    """The text of a file that the owner typed, with `\\n` line ends."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ConfigError(f"Cannot read {path}: {error}") from error


def write_private(path: Path, text: str) -> None:
    """Replace the file in one step, with mode 0600, so that a crash leaves the old text or the new."""
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
