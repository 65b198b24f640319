"""The one kind of mail that is taken from the Junk folder: the proven mail of someone to whom the owner has written."""

from datetime import datetime

from kotonia.home.config.accounts import Account
from kotonia.mail.mime import parse_header
from kotonia.mail.sender import is_proven
from kotonia.mail.source import Fetched
from kotonia.store import correspondents, learned
from kotonia.store.db import Db


def is_misplaced(db: Db, account: Account, message: Fetched, now: datetime) -> bool:
    """By its header alone. The rest of spam is neither parsed nor stored."""
    mail = parse_header(message.raw, now)
    address = mail.sender.raw
    return is_proven(mail, account) and learned.writes_to(db, address) and not correspondents.is_owner(db, address)
