"""The `[[accounts]]` tables."""

from typing import Literal

from kotonia.home.config.base import HomePath, Table


class Account(Table):
    name: str
    host: str = ""
    port: int | None = None
    security: Literal["tls", "starttls", "none"] = "tls"
    username: str = ""
    password_env: str | None = None
    password_file: HomePath | None = None
    password_command: str | None = None
    password_credential: str | None = None
    maildir: HomePath | None = None
    folders: tuple[str, ...] = ("INBOX",)
    sent_folder: str | None = None
    authserv_id: str | None = None  # the name that this account's server signs Authentication-Results with
