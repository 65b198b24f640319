"""Where things are, and how a new home is made."""

import os
from dataclasses import dataclass
from pathlib import Path

from kotonia.errors import ConfigError
from kotonia.home.files import write_private

_PACKAGE = Path(__file__).parent.parent


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def find(cls, option: Path | None = None) -> "Home":
        return cls(Path(option or os.environ.get("KOTONIA_HOME") or "~/.kotonia").expanduser().absolute())

    @property
    def config(self) -> Path:
        return self.root / "config.toml"

    @property
    def checklist(self) -> Path:
        return self.root / "HEARTBEAT.md"

    @property
    def database(self) -> Path:
        return self.root / "kotonia.db"

    @property
    def weights(self) -> Path:
        return self.root / "weights.toml"

    @property
    def readings(self) -> Path:
        """What the model has said of the checklist's lines."""
        return self.root / ".readings.json"

    def require(self) -> "Home":
        if not self.root.is_dir():
            raise ConfigError(f"There is no home at {self.root}. Run `kotonia init`, or name one with --home.")
        return self

    def create(self) -> list[Path]:
        """Copy the starter files that are missing, and return them."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        created = []
        for starter in sorted(bundled("home").iterdir()):
            if not os.path.lexists(target := self.root / starter.name):
                write_private(target, starter.read_text(encoding="utf-8"))
                created.append(target)
        if len(created) == len(list(self.root.iterdir())):  # leave the mode of a folder that has other uses
            self.root.chmod(0o700)
        return created


def bundled(name: str) -> Path:
    """A folder that ships with Kotonia. In a checkout, `home` and `attack_corpus` lie beside the package."""
    packaged = _PACKAGE / "data" / name
    return packaged if packaged.exists() else _PACKAGE.parent / name


def cache_folder() -> Path:
    """Models and their cached work, shared by all homes."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "kotonia"
