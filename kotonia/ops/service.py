"""The systemd user unit."""

import os
import re
import subprocess
import sys
from pathlib import Path

from kotonia.errors import ConfigError
from kotonia.home import Home, bundled, cache_folder
from kotonia.home.config import Config
from kotonia.home.files import write_private

UNIT = "kotonia.service"


def unit_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "systemd" / "user" / UNIT


def install(home: Home, config: Config, *, force: bool) -> Path:
    """Write the unit. Starting it is left to the owner."""
    path, text = unit_path(), _unit(home, config)
    if path.exists() and path.read_bytes() != text.encode() and not force:
        raise ConfigError(f"{path} exists and differs. Pass --force to replace it.")
    write_private(path, text)
    return path


def missing_secrets(home: Home, config: Config) -> list[str]:
    """What the service will lack, because it does not see the owner's shell."""
    variables = [
        f"The service will not see ${name}. Add {name}=… to {home.root / 'service.env'} (mode 0600)."
        for name in _named(config.model_dump(), "_env")
    ]
    files = [home.root / "credentials" / name for name in _named(config.model_dump(), "_credential")]
    return variables + [f"Put that secret in {file} (mode 0600)." for file in files if not file.exists()]


def state() -> str | None:
    """What systemd says, such as "active" or "failed". None if no unit is installed."""
    if unit_path().exists():
        scope = "--user"
    elif Path("/etc/systemd/system", UNIT).exists():
        scope = "--system"
    else:
        return None
    try:
        answer = subprocess.run(["systemctl", scope, "is-active", UNIT], capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return "unknown"
    return answer.stdout.strip() or "unknown"


def _unit(home: Home, config: Config) -> str:
    if re.search(r"[\x00-\x1f]", f"{home.root}{cache_folder()}"):
        raise ConfigError("systemd cannot use a path with a control character in it. Rename the folder.")
    root = str(home.root).replace("%", "%%")
    command = [sys.executable, "-m", "kotonia", "daemon", "--home", str(home.root).replace("$", "$$")]
    lines = [
        "ExecStart=" + " ".join(map(_quote, command)),
        "Environment=" + _quote(f"XDG_CACHE_HOME={cache_folder().parent}"),
        f"EnvironmentFile=-{root}/service.env",
        *(f"LoadCredential={name}:{root}/credentials/{name}" for name in _named(config.model_dump(), "_credential")),
    ]
    template = (bundled("systemd") / "kotonia-user.service").read_text(encoding="utf-8")
    return re.sub(r"(?m)^ExecStart=.*", lambda _: "\n".join(lines), template.partition("\n")[2])


def _quote(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _named(table: object, suffix: str) -> list[str]:
    """The values of all keys, at any depth, that end in the suffix."""
    if isinstance(table, tuple):
        table = dict(enumerate(table))
    names: set[str] = set()
    for key, value in table.items() if isinstance(table, dict) else ():
        names.update([value] if value and str(key).endswith(suffix) else _named(value, suffix))
    return sorted(names)
