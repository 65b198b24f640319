"""What every table of config.toml shares: strict keys, paths, and secrets."""

import contextlib
import ipaddress
import os
import signal
import subprocess
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import SplitResult, urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, field_validator

from kotonia import progress
from kotonia.errors import ConfigError
from kotonia.home.files import read_text

COMMAND_SECONDS = 60


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @field_validator("*", mode="before")
    @classmethod
    def _no_nul(cls, value: object) -> object:
        if any(isinstance(each, str) and "\0" in each for each in (value if isinstance(value, list) else [value])):
            raise ValueError("it holds a NUL character; remove that")
        return value


def _from_home(path: Path, info: ValidationInfo) -> Path:
    try:
        path = Path((info.context or {}).get("home", "")) / path.expanduser()
    except RuntimeError:
        raise ValueError('there is no such user; a path in your own home starts with "~/"') from None
    if len(bytes(path)) >= 4096 or any(len(os.fsencode(part)) > 255 for part in path.parts):
        raise ValueError("it is too long for a path")
    return path


HomePath = Annotated[Path, AfterValidator(_from_home)]  # a relative path starts at the home


def web_address(url: str, example: str) -> SplitResult:
    """The parts of an http(s) URL that a client can connect to. `example` says how it should look."""
    with contextlib.suppress(ValueError):  # from a bad port or host
        address = urlsplit(url)
        host = (address.hostname or "").encode("idna")
        if address.scheme in ("http", "https") and host and address.port != 0 and url.isprintable():
            return address
    raise ValueError(f"must look like {example}, with any port from 1 to 65535")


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
        secret, problem = _output_of(command), "its command failed or printed nothing. Try the command in a shell"
    else:
        return None
    if not secret.strip():
        raise ConfigError(f"Cannot get {what}: {problem}.")
    return secret.strip("\r\n").splitlines()[0]


def _output_of(command: str) -> str:
    """One that hangs is killed with all that it started, for which it needs a process group of its own.

    It stays in ours at a terminal, so that it can ask there, and in a daemon's run, whose group the daemon kills.
    """
    group = None if os.isatty(0) or progress.has_daemon() else 0
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, shell=True, text=True, process_group=group, **pipes) as shell:
        try:
            output: str = shell.communicate(timeout=COMMAND_SECONDS)[0]
        except (subprocess.SubprocessError, UnicodeError):  # the exception could quote the secret
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.kill()
            return ""
    return "" if shell.returncode else output
