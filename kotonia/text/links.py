"""Whatever a reader could take for a link, a host or a phone number. `urls.py` finds where a real URL ends."""

import re

from kotonia.text.folding import narrow, standard
from kotonia.trust.output import IP_ADDRESS

# A web link with whatever touches it: the whole of "https://a.example/b)."
LINK = re.compile(r"(https?://[^\s<>\"、。）」]+)")
# A web link, with its host as the group: "https://a.example/b?c=d"
_WITH_TAIL = re.compile(r"https?://([\w.@:-]{1,253})(?:[/?#](?:[!#-'*-;=?-Z_a-z~]*[\w/=#-])?)?", re.ASCII)
# "www.bank.example", "bank.example"
_HOST = re.compile(r"(?<![\w.-])(https?://|www\.)?((?:[a-z0-9-]{1,63}\.){1,8}([a-z]{2,24}))(?![a-z0-9@-])")
_ENDINGS = re.compile(
    r"com|net|org|edu|gov|info|biz|app|dev|bank|shop|store|online|site|xyz|top|example|test"
    r"|(?!js|py|md|sh|rs|ts|gz|pl|rb|cc|so|db|ps)[a-z]{2}"  # a country, unless more likely a file
)
_CONTACT = re.compile(
    rf"""[A-Za-z][A-Za-z0-9+]{{0,15}}://[^\s<>"、。）」]+     # ftp://a.example/b
       | (?:[A-Za-z0-9._+-]{{1,64}}@)?                        # ann@a.example
         (?: (?<![A-Za-z0-9.-])(?:[A-Za-z0-9-]{{1,63}}\.){{1,8}}[A-Za-z]{{2,24}}(?![A-Za-z0-9]) | {IP_ADDRESS} )
         (?:[/:?][!-~]+)?                                     # a.example/b
    """,
    re.VERBOSE,
)
_PHONE = re.compile(r"(?<![\d$£€¥,.])\+?\(?\d(?:[-. ()‐‑–ー]{0,2}\d){6,16}(?!\d)")  # +44 (20) 7946-0011
_DATE = re.compile(r"(?:\d{4}[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.]\d{4})(?: \d\d?)?")  # 2027-01-05 9


def without_tails(text: str) -> str:
    """With each web link cut to its host."""
    return _WITH_TAIL.sub(r"\1", text)


def named_hosts(text: str) -> list[str]:
    """The hosts that a reader would take the text to name."""
    folded = re.sub(r"[^\x00-\u052f]", " ", standard(text).lower())
    return [host for lead, host, ending in _HOST.findall(folded) if lead or _ENDINGS.fullmatch(ending)]


def unknown_contacts(claim: str, source: str) -> list[str]:
    """The URLs, addresses and phone numbers in `claim` that `source` lacks."""
    claim, source = narrow(claim), narrow(source)  # so that full-width letters cannot disguise one
    links = {_bare(link) for link in _CONTACT.findall(source)}
    links |= {re.split("[/:?]", link.rpartition("@")[2])[0] for link in links}
    phones = [_digits(phone) for phone in _PHONE.findall(source)]
    numbers = (number for number in _PHONE.findall(claim) if not _DATE.fullmatch(number))
    return [
        *(link for link in _CONTACT.findall(claim) if _bare(link) not in links),
        *(number for number in numbers if not any(_digits(number) in phone for phone in phones)),
    ]


def _bare(link: str) -> str:
    link = link.lower().removeprefix("https://").removeprefix("http://").removeprefix("www.")
    return link.rstrip("/.,;:!?)]'\"*`>")


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))
