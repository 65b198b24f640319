"""What every table of config.toml shares: strict keys, paths, and secrets."""

import ipaddress
import os
import subprocess
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

from kotonia.errors import ConfigError
from kotonia.home.files import read_text


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def _from_home(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("home", "")) / path.expanduser()


HomePath = Annotated[Path, AfterValidator(_from_home)]  # a relative path starts at the home


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def read_secret(
    what: str,
    *,
    env: str | None = None,
    file: Path | None = None,
    command: str | None = None,
    credential: str | None = None,
) -> str | None:
    """Fetch a secret from the first source that is set, at the moment of use. None if no source is set."""
    if env:
        secret = os.environ.get(env, "")
        problem = "the environment variable that config.toml names for it is not set. Export it"
    elif file:
        secret, problem = read_text(file), f"{file} is empty. Put it there"
    elif credential:
        folder = os.environ.get("CREDENTIALS_DIRECTORY")
        secret = read_text(Path(folder, credential)) if folder else ""
        problem = f"systemd passed no credential. Add LoadCredential={credential}:FILE to the unit"
    elif command:
        secret, problem = (
            _output_of(command),
            "its command failed or printed nothing. Try the command in a shell",
        )
    else:
        return None
    if not secret.strip():
        raise ConfigError(f"Cannot get {what}: {problem}.")
    return secret.strip("\r\n").splitlines()[0]


def _output_of(command: str) -> str:
    try:
        return subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
            check=True,
        ).stdout
    except (subprocess.SubprocessError, UnicodeError):  # the exception could quote the secret
        return ""
