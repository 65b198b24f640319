"""All accounts, for the length of one run. They take turns, so that a slow one holds up no other."""

import math
import time
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from datetime import UTC, datetime, timedelta

from kotonia.errors import MailError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.home.config.accounts import Account
from kotonia.mail.fetched import parse_fetched
from kotonia.mail.pull import ATTEMPTS, Pulled, open_source, pull, targets
from kotonia.mail.source import Mailbox, TurnOver
from kotonia.store import cursors
from kotonia.store.db import Db

TURN = 5  # seconds after which an account finishes the download in hand, and lets the next go
PAUSE = 10  # seconds between two looks for new mail


class Intake:
    def __init__(self, db: Db, home: Home, config: Config) -> None:
        self._db, self._home, self._config = db, home, config
        self._connections = ExitStack()
        self._sources: dict[str, Mailbox] = {}
        self._latest: dict[str, Pulled] = {}
        self._looked = -math.inf
        self.new = 0
        self.older = 0  # messages that were fetched for catching up

    @property
    def unfinished(self) -> bool:
        """Whether an account's turn ended before it had handed over all of its new mail."""
        return any(pulled.unfinished for pulled in self._latest.values())

    def is_due(self, pause: float) -> bool:
        return time.monotonic() >= self._looked + min(pause, PAUSE)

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
        parse_fetched(self._db)
        self._looked = time.monotonic()

    def fetch_older(self, name: str, since: datetime) -> bool:
        """One turn at the mail that the account's first run passed over, Sent first. Returns whether that was all."""
        db, source, until = self._db, self._sources.get(name), time.monotonic() + TURN
        if not source or self._latest[name].errors:
            raise MailError(" ".join(self._latest[name].errors))
        account = next(each for each in self._config.accounts if each.name == name)
        with suppress(TurnOver):
            for target in reversed(targets(account, source.folders(), [])):
                cursor = cursors.get(db, name, target.folder.name, target.watched)
                if cursor and (keys := cursors.passed_over(db, cursor.id, since.timestamp(), ATTEMPTS)):
                    source.open(target.folder)
                    for batch in target.index(db, source, cursor.id, keys, datetime.now(UTC), until):
                        self.older += len(batch)
            return True
        return False

    def close(self) -> None:
        self._connections.close()

    def _kept_open(self, home: Home, account: Account) -> AbstractContextManager[Mailbox]:
        """One login serves the whole run."""
        if account.name not in self._sources:
            self._sources[account.name] = self._connections.enter_context(open_source(home, account))
        return nullcontext(self._sources[account.name])
