"""What code knows of the owner, against which the checklist's people and conditions are checked."""

from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from kotonia.home import Home, memory
from kotonia.home.config import Config
from kotonia.store import correspondents
from kotonia.store.db import Db


@dataclass(frozen=True, eq=False)
class Owner:
    home: Home | None = None
    config: Config = field(default_factory=Config)
    db: Db | None = None

    @property
    def today(self) -> date:
        return datetime.now(self.config.zone).date()

    @cached_property
    def notes(self) -> list[str]:
        return memory.facts(self.home) if self.home else []

    @cached_property
    def accounts(self) -> list[str]:
        return [account.name.casefold() for account in self.config.accounts]

    @cached_property
    def written_to(self) -> dict[str, str]:
        """Each address that the owner has written to, with the first name that it gave itself."""
        return correspondents.written_to(self.db) if self.db else {}

    @cached_property
    def addresses(self) -> frozenset[str]:
        """The owner's own: those that they log in with, and those that they have sent from."""
        logins = [account.username.lower() for account in self.config.accounts if "@" in account.username]
        return frozenset([*logins, *(correspondents.sent_from(self.db) if self.db else ())])
