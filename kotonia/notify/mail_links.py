"""The link that opens a mail in the owner's own mail program. Of the mail, only its Message-ID goes in."""

import re
from urllib.parse import quote

from kotonia.home.config import Config
from kotonia.store.mail import StoredMail

_FORMS = {
    "gmail": "https://mail.google.com/mail/u/?authuser={user}#search/rfc822msgid:{id}",
    "fastmail": "https://app.fastmail.com/mail/search:msgid%3A{id}",
    "apple": "message:%3C{id}%3E",
    "thunderbird": "mid:{id}",
}
_USUAL = {"imap.gmail.com": "gmail", "imap.fastmail.com": "fastmail", "imap.mail.me.com": "apple"}
_PLAIN_ID = re.compile(r"<([\w!#$%&*+/=?^|~.@-]{3,250})>", re.ASCII)  # a space or a quote could add search terms


def link_to(stored: StoredMail, config: Config) -> str | None:
    account = next((each for each in config.accounts if each.name == stored.account), None)
    form = account and _FORMS.get(account.open_in or _USUAL.get(account.host.lower(), ""))
    if not (account and form and (plain := _PLAIN_ID.fullmatch(stored.mail.message_id.raw))):
        return None
    return form.format(user=quote(account.username, safe=""), id=quote(plain[1], safe=""))
