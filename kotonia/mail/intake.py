"""All accounts, for the length of one run. They take turns, so that a slow one holds up no other."""

import time
from contextlib import AbstractContextManager, ExitStack, nullcontext
from datetime import UTC, datetime, timedelta

from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.home.config.accounts import Account
from kotonia.mail.pull import Pulled, open_source, pull
from kotonia.mail.source import Mailbox
from kotonia.mail.unread import read_all
from kotonia.store.db import Db

TURN = 5  # seconds after which an account finishes the download in hand, and lets the next go
PAUSE = 10  # seconds between two looks for new mail


class Intake:
    def __init__(self, db: Db, home: Home, config: Config) -> None:
        self._db, self._home, self._config = db, home, config
        self._connections = ExitStack()
        self._sources: dict[str, Mailbox] = {}
        self._latest: dict[str, Pulled] = {}
        self._next_look = 0.0
        self.new = 0

    @property
    def unfinished(self) -> bool:
        """Whether an account's turn ended before it had handed over all of its new mail."""
        return any(pulled.unfinished for pulled in self._latest.values())

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_look

    @property
    def problems(self) -> dict[str, str | None]:
        return {f"account {name}": " ".join(pulled.errors) or None for name, pulled in self._latest.items()}

    def fetch(self) -> None:
        """One turn for each account. One that has failed waits for the next run: retries could lock it."""
        look_back = timedelta(days=self._config.look_back_days)
        for account in self._config.accounts:
            before = self._latest.get(account.name, Pulled())
            if before.unfinished or not before.errors:
                pulled = pull(self._db, self._home, account, look_back, datetime.now(UTC), TURN, self._kept_open)
                self._latest[account.name] = pulled
                self.new += pulled.new
        read_all(self._db)
        self._next_look = time.monotonic() + PAUSE

    def close(self) -> None:
        self._connections.close()

    def _kept_open(self, home: Home, account: Account) -> AbstractContextManager[Mailbox]:
        """One login serves the whole run."""
        if account.name not in self._sources:
            self._sources[account.name] = self._connections.enter_context(open_source(home, account))
        return nullcontext(self._sources[account.name])
