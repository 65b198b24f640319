"""Whether a mail is from whom it seems to be."""

import re
from dataclasses import dataclass

from kotonia.home.config.accounts import Account
from kotonia.store.db import Db
from kotonia.text.mail import Mail
from kotonia.trust import Untrusted


@dataclass(frozen=True)
class Sender:
    forged: bool = False
    warnings: tuple[Untrusted, ...] = ()


def check(db: Db | None, mail: Mail, account: Account | None) -> Sender:
    server, _, results = mail.authentication.raw.lower().partition(";")
    if account and server.strip() == account.authserv_id and re.search(r"\bdmarc=fail", results):
        return Sender(True, (Untrusted("The sender failed authentication; the address may be forged."),))
    return Sender()
