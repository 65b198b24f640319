"""How far a stored mail's writer is believed, and for which items they may speak."""

from kotonia.home.config import Config
from kotonia.mail import sender
from kotonia.store import items, mail
from kotonia.store.db import Db
from kotonia.store.items import Item, Standing
from kotonia.store.mail import StoredMail
from kotonia.trust import Untrusted


class Senders:
    def __init__(self, db: Db, config: Config) -> None:
        self._db, self._accounts = db, {account.name: account for account in config.accounts}
        self._warnings: dict[int, tuple[Untrusted, ...]] = {}

    def warnings(self, stored: StoredMail) -> tuple[Untrusted, ...]:
        if stored.id not in self._warnings and not stored.outgoing:
            account = self._accounts.get(stored.account)
            self._warnings[stored.id] = sender.check(self._db, stored.mail, account, stored.id).warnings
        return self._warnings.get(stored.id, ())

    def is_forged(self, stored: StoredMail) -> bool:
        return not stored.outgoing and sender.is_forged(self._db, stored.mail, self._accounts.get(stored.account))

    def is_same(self, earlier: StoredMail, later: StoredMail) -> bool:
        """The same address, and no worse proof of it."""
        same = bool(earlier.mail.sender) and earlier.mail.sender == later.mail.sender
        return same and self._is_proven(earlier) <= self._is_proven(later) and not self.is_forged(later)

    def takes_part(self, earlier: StoredMail, later: StoredMail) -> bool:
        """Whether the later mail's writer wrote or received the earlier one. Citing a thread is not enough."""
        if later.mail.sender == earlier.mail.sender:
            return self.is_same(earlier, later)
        return later.mail.sender in earlier.mail.recipients and not self.is_forged(later)

    def standing(self, item: Item, other: StoredMail) -> Standing:
        """Once several people have written about an item, none of them alone speaks for it."""
        assert item.mail_id
        own = mail.get(self._db, item.mail_id)
        earlier, later = sorted((own, other), key=lambda each: (each.arrived, each.id))
        if later.mail.response or not self.takes_part(earlier, later) or self.warnings(own) or self.warnings(other):
            return "stranger"
        if own.mail.sender != other.mail.sender or not items.has_one_sender(self._db, item.id):
            return "participant"
        return "proven sender" if self._is_proven(other) else "sender"

    def _is_proven(self, stored: StoredMail) -> bool:
        return sender.is_proven(stored.mail, self._accounts.get(stored.account))
