"""Who wrote a mail that a relay or a group has passed on under an address of its own."""

import re

from kotonia.mail.headers import Headers
from kotonia.text.authentication import passed_dmarc
from kotonia.text.domains import ADDRESS, organisation

# The field in which each names the writer.
_FIELDS = {
    "simplelogin.co": "x-simplelogin-original-from",
    "googlegroups.com": "x-original-from",
    "icloud.com": "x-icloud-hme",
}
_ICLOUD_WRITER = re.compile(rf"\bs=({ADDRESS.pattern})", re.ASCII)  # e.g. s=ann@a.example


def writer(headers: Headers, name: str, sender: str, authentication: str) -> tuple[str, str] | None:
    """Their name and address. Anyone can write such a field, so it counts only in mail that is proven the relay's."""
    local, _, host = sender.rpartition("@")
    field = _FIELDS.get(organisation(host))
    if not (field and len(headers.fields.get(field, ())) == 1 and passed_dmarc(authentication)):
        return None
    if field != "x-icloud-hme":
        found = headers.mailbox(field)
        return found if "@" in found[1] else None
    # iCloud's users pass its DMARC too, but their addresses cannot spell out another, as the relay's do.
    address = named[1].lower() if (named := _ICLOUD_WRITER.search(headers.raw(field))) else ""
    spelled = re.sub(r"\W", "_", address.replace("@", "_at_"))
    return (name, address) if address and re.sub(r"\W", "_", local).startswith(f"{spelled}_") else None
