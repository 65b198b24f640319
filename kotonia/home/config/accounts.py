"""The `[[accounts]]` tables."""

import ipaddress
import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from kotonia.errors import ConfigError
from kotonia.home.config.base import HomePath, Table, is_loopback

_LOGINS = ("password_env", "password_file", "password_command", "password_credential", "oauth_client_id")
# imap.example.org
_HOST_NAME = re.compile(r"([\w-]{1,63}\.?)(?:(?<=\.)[\w-]{1,63}\.?)*")


class Account(Table):
    name: str = Field(description="Your name for the account, as in `account:work` rules.")
    host: str = Field("", description="The IMAP server.")
    port: int | None = Field(None, ge=1, le=65535, description="Default: 993 with TLS, else 143.")
    security: Literal["tls", "starttls", "none"] = Field("tls", description='"none" is for loopback only.')
    ca_file: HomePath | None = Field(
        None, description="A PEM certificate to trust for this server, in place of the system's."
    )
    username: str = Field("", description="The login name, usually the whole address.")
    password_env: str | None = Field(None, description="The environment variable with the password.")
    password_file: HomePath | None = Field(None, description="A file with the password.")
    password_command: str | None = Field(None, description="A shell command that prints the password.")
    password_credential: str | None = Field(None, description="The systemd credential with the password.")
    oauth_client_id: str | None = Field(
        None, description="Your Microsoft app registration, in place of a password. Then run `kotonia login`."
    )
    oauth_authority: str = Field(
        "https://login.microsoftonline.com/common", description="Where to sign in; may end in your tenant ID."
    )
    maildir: HomePath | None = Field(None, description="A local Maildir to read, in place of `host`.")
    folders: tuple[str, ...] = Field(("INBOX",), description="The folders whose new mail is judged.")
    sent_folder: str | None = Field(
        None, description='Where your replies are. Default: found by its mark or name; "" reads none.'
    )
    open_in: Literal["gmail", "fastmail", "apple", "thunderbird", "none"] | None = Field(
        None,
        description="Where a tap on a push opens its mail. Default: known for Gmail, Fastmail and iCloud.",
    )
    authserv_id: str | None = Field(
        None, description="The name that this account's server signs Authentication-Results with."
    )

    @property
    def imap_port(self) -> int:
        return self.port or (993 if self.security == "tls" else 143)

    @field_validator("name")
    @classmethod
    def _short_name(cls, name: str) -> str:
        if not name.strip() or not name.isprintable() or len(name) > 64:
            raise ValueError('use a name of 1 to 64 characters on one line, such as "personal"')
        return name

    @field_validator("host")
    @classmethod
    def _bare_host(cls, host: str) -> str:
        try:
            ipaddress.ip_address(host)
        except ValueError:
            if host and not _HOST_NAME.fullmatch(host):
                raise ValueError('write the name alone, as "imap.example.org"; a port goes in port') from None
        return host

    @field_validator("folders")
    @classmethod
    def _some_folders(cls, folders: tuple[str, ...]) -> tuple[str, ...]:
        if not folders or not all(folder.strip() for folder in folders):
            raise ValueError('name at least one folder and leave none blank, as in ["INBOX"]')
        return folders

    @field_validator("oauth_authority")
    @classmethod
    def _https_authority(cls, url: str) -> str:
        if not re.fullmatch(r"https://[^/\s]+/\S+", url):
            raise ValueError('write it as "https://login.microsoftonline.com/TENANT"')
        return url

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.host) == bool(self.maildir):
            raise ValueError("set either host (an IMAP server) or maildir (a local folder)")
        if self.maildir:
            return self
        if self.security == "none" and not is_loopback(self.host):
            raise ValueError('security = "none" is for loopback only; use "tls" or "starttls"')
        if not self.username or not self.username.isprintable():
            raise ValueError("username is missing or not on one line; it is usually your whole address")
        if len(logins := [key for key in _LOGINS if getattr(self, key)]) != 1:
            raise ValueError(f"set exactly one of {', '.join(logins or _LOGINS)}")
        return self


def choose(accounts: tuple[Account, ...], name: str | None) -> tuple[Account, ...]:
    """The account that a command names, or all of them."""
    if not accounts:
        raise ConfigError("There is no account. Run `kotonia init` in a terminal, or add one to config.toml.")
    chosen = tuple(each for each in accounts if name is None or name.casefold() == each.name.casefold())
    if not chosen:
        raise ConfigError(f"There is no account {name}. Use {' or '.join(each.name for each in accounts)}.")
    return chosen
