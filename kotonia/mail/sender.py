"""Whether a mail is from whom it seems to be."""

import re
import string
from dataclasses import dataclass

from kotonia.home.config.accounts import Account
from kotonia.store import correspondents
from kotonia.store.db import Db
from kotonia.text import authentication
from kotonia.text.domains import brand, names_brand, organisation, party, skeleton
from kotonia.text.mail import Mail
from kotonia.text.words import CJK_RUN, terms
from kotonia.trust import Untrusted

# A sender becomes known with this many mails over this many days, or when the owner writes to it.
KNOWN_MAILS, KNOWN_DAYS = 3, 14

_STRANGER, _REGULAR, _WRITTEN_TO = range(3)
# The name that a provider signs with, by the domain of its IMAP host.
_SERVERS = {
    "gmail.com": r"mx\.google\.com",
    "googlemail.com": r"mx\.google\.com",
    "office365.com": r"|mx\.microsoft\.com.*",
    "outlook.com": r"|mx\.microsoft\.com.*",
    "fastmail.com": r".+\.messagingengine\.com",
    "me.com": r".+\.icloud\.com",
    "yahoo.com": r".+\.yahoo\.com",
}
# e.g. billing
_GENERIC = re.compile(
    r"the|your|my|no|not|do|(no|donot)?reply|support|help(desk)?|desk|info|admin(istrator)?|billing|sales|team"
    r"|accounts?|payable|receivable|customers?|services?|care|security|secure|notifications?|alerts?|news(letter)?"
    r"|office|orders?|pay(ments?)?|invoices?|e?mail(er)?|daemon|delivery|(sub)?system|postmaster|contact|hello|hr"
    r"|it|tech(nical)?|reception|bookings?|reservations|marketing|updates?|log[io]n|verify|online|portal|department"
    r"|(カスタマー)?サポート(センター)?|事務局|運営事務局|お知らせ|経理部?|総務部?|人事部?|管理者"
)
# The domain of ann@bank.example
_SHOWN_ADDRESS = re.compile(r"[\w.+-]@((?:[a-z0-9-]+\.)+[a-z]{2,})")
# bank.co.uk
_ENDS_AS_DOMAIN = re.compile(r"\.(com|net|org|example|co\.\w\w)$")


@dataclass(frozen=True)
class Sender:
    forged: bool = False  # it failed authentication
    warnings: tuple[Untrusted, ...] = ()


def check(db: Db | None, mail: Mail, account: Account | None, mail_id: int | None = None) -> Sender:
    """Without a database, only what the mail itself shows."""
    forged = is_forged(db, mail, account)
    warnings = ["The sender failed authentication, so the address may be forged." if forged else ""]
    if db and not forged and _is_less_proven(db, mail, mail_id):
        warnings.append("Earlier mail from this address was proven to be its sender's, and this mail is not.")
    if "@" in mail.sender.raw:
        warnings.append((db and (_look_alike(db, mail) or _borrowed_name(db, mail))) or _false_address(mail))
    elif "@" in mail.sender_name.raw:
        warnings.append("The mail has no sender's address; what looks like one is only a name.")
    if link := mail.false_link:
        warnings.append(f"A link that shows {link.named.raw} leads to {link.target.raw}.")
    return Sender(forged, tuple(Untrusted(warning) for warning in warnings if warning))


def is_known(db: Db | None, mail: Mail) -> bool:
    return bool(db and _standing(db, party(mail.sender.raw))[0])


def is_forged(db: Db | None, mail: Mail, account: Account | None) -> bool:
    header = mail.authentication.raw
    own = _own_server(account)
    # If the server's name is not known, a failure is still believed: a sender gains nothing by forging one.
    if not authentication.failed(header) or (own and not re.fullmatch(own, authentication.server(header))):
        return False
    # A list that edits its members' mail breaks their DMARC, and signs in their place.
    relay = organisation(mail.list_id.raw)
    return not (db and own and relay in authentication.vouchers(header) and _standing(db, relay)[0])


def is_proven(mail: Mail, account: Account | None) -> bool:
    """Whether the owner's server found it to be from its sender's domain. What a relay passes on proves the relay."""
    header, own = mail.authentication.raw, _own_server(account)
    by_own_server = not own or re.fullmatch(own, authentication.server(header))
    return bool(by_own_server) and not mail.relay and authentication.passed(header, mail.sender.raw)


def _is_less_proven(db: Db, mail: Mail, mail_id: int | None) -> bool:
    """A domain that has passed DMARC publishes a policy, so its own mail does not go without a result."""
    header = mail.authentication.raw
    if authentication.passed(header, mail.sender.raw) or authentication.failed(header):
        return False
    return any(map(authentication.passed_dmarc, correspondents.proofs(db, mail.sender.raw, mail_id)))


def _own_server(account: Account | None) -> str | None:
    if account and account.authserv_id:
        return re.escape(account.authserv_id.lower())
    return _SERVERS.get(organisation(account.host)) if account else None


def _standing(db: Db, who: str) -> tuple[int, float, float]:
    """Greater for one who is better known. Among equals, that is the one who wrote first."""
    history = correspondents.history(db, who)
    regular = history.mails >= KNOWN_MAILS and history.days >= KNOWN_DAYS
    level = _REGULAR if regular else _STRANGER
    if history.written_to:
        level = _WRITTEN_TO
    return level, -history.first[0], -history.first[1]


def _better_known(db: Db, who: str, rivals: list[str], enough: int = _REGULAR) -> str:
    """The best known of the rivals, unless `who` outranks it or is known well enough."""
    if not rivals or (own := _standing(db, who))[0] >= enough:
        return ""
    best, rival = max((_standing(db, rival), rival) for rival in rivals)
    return rival if best > own else ""


def _look_alike(db: Db, mail: Mail) -> str:
    host = mail.sender.raw.rpartition("@")[2]
    who = party(mail.sender.raw)
    if "@" in who:
        return ""
    rivals = [r for r in correspondents.with_brand(db, _resembled_brands(host)) if r != who]
    # Another spelling of the very same name is never innocent, however long it keeps writing.
    twins = [r for r in rivals if skeleton(r.rpartition("@")[2]) == skeleton(who)]
    rival = _better_known(db, who, twins, _WRITTEN_TO) or _better_known(db, who, rivals)
    return rival and f"The domain {host} looks like {rival.rpartition('@')[2]}, which you know, but is not."


def _resembled_brands(host: str) -> set[str]:
    own = brand(host)
    label, *_ = organisation(host).partition(".")
    core = skeleton("".join(word for word in label.split("-") if not _GENERIC.fullmatch(word)))
    # In maplecourt.example.evil.test a whole domain comes first.
    prefix = host.removesuffix(organisation(host)).rstrip(".")
    posed = brand(prefix) if _ENDS_AS_DOMAIN.search(prefix) else ""
    brands = {name for name in (own, core, posed) if len(name) > 3}
    if 6 <= len(own) <= 40:  # shorter names differ by one letter by chance
        for head, tail in ((own[:cut], own[cut:]) for cut in range(len(own) + 1)):
            brands |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
            brands |= {head + letter + rest for letter in string.ascii_lowercase for rest in (tail, tail[1:])}
    return brands


def _borrowed_name(db: Db, mail: Mail) -> str:
    name, who = mail.sender_name.raw, party(mail.sender.raw)
    words = terms(name.lower())
    if all(_GENERIC.fullmatch(word) for word in words):
        return ""
    relayed = organisation(mail.list_id.raw) == who
    full = len(words) > 1 or (len(name) > 2 and bool(CJK_RUN.search(name)))
    rivals = [
        rival
        for rival in correspondents.with_name(db, name)
        # Lists write under their members' names, and many people share a first name.
        if rival != who
        and (names_brand(name, rival) or (not relayed and (full or _standing(db, rival)[0] == _WRITTEN_TO)))
    ]
    rival = _better_known(db, who, rivals)
    return rival and f"This name has written from {rival} before. This mail is from {who}, which is new."


def _false_address(mail: Mail) -> str:
    shown = _SHOWN_ADDRESS.search(mail.sender_name.raw.lower())
    actual = organisation(mail.sender.raw.rpartition("@")[2])
    if not shown or organisation(shown[1]) == actual or " via " in mail.sender_name.raw:
        return ""
    return f"The sender's name shows an address at {shown[1]}, but the mail is from {actual}."
