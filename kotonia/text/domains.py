"""Which organisation a host name belongs to, and which names only look alike."""

import re
import unicodedata
from functools import cache

from publicsuffixlist import PublicSuffixList

from kotonia.text.words import terms

ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)  # e.g. ann@a.example

_TOWN = re.compile(
    r"(?:city|town|vill|pref|metro)\.[^.]+(?=.*\.jp$)"
)  # the form of Japanese local governments' domains
_LETTERS = str.maketrans("аеорсухіјѕԁһӏкмтԛԝαεοινρυκıɡ01i35", "aeopcyxljsdhlkmtqwaeolvpuklgolles", "-")
# Anyone can have an address here, so the domain says nothing of who writes.
_PUBLIC = re.compile(
    r"(?:gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|icloud|me|aol|protonmail|proton|pm|gmx|web|mail"
    r"|email|fastmail|zoho|yandex|qq|163|naver|docomo|ezweb|au|softbank)\.(?:com|net|me|(?:com?\.|ne\.)?\w\w)"
)
_PAIRS = {"rn": "m", "vv": "w", "cl": "d"}
_suffixes = cache(PublicSuffixList)


def organisation(host: str) -> str:
    """`mail.bank.co.jp` belongs to `bank.co.jp`, by the Public Suffix List."""
    host = host.lower().rstrip(".")
    return _suffixes().privatesuffix(host) or host


def is_country(ending: str) -> bool:
    return len(ending) == 2 and bool(_suffixes().publicsuffix(f"a.{ending}", accept_unknown=False))


def party(address: str) -> str:
    """Who is behind an address: its organisation, or at a public provider the address itself."""
    local, _, host = address.rpartition("@")
    domain = organisation(host)
    return f"{local.partition('+')[0]}@{domain}" if _PUBLIC.fullmatch(domain) else domain


def untagged(address: str) -> str:
    """sam+roof@a.example is sam@a.example."""
    local, at, host = address.rpartition("@")
    return local.partition("+")[0] + at + host


def brand(address: str) -> str:
    """The part of an address or domain that people recognise, as a skeleton."""
    domain = organisation(address.rpartition("@")[2])
    return skeleton(town[0].replace(".", "") if (town := _TOWN.match(domain)) else domain.partition(".")[0])


def name_key(name: str) -> str:
    return "".join(terms(skeleton(name)))


def names_brand(name: str, address: str) -> bool:
    """Whether a display name is the organisation's own, as "Maple Court Ltd" is at maplecourt.example."""
    shorter, longer = sorted((name_key(name), brand(address)), key=len)
    return len(shorter) > 2 and shorter in longer


def skeleton(name: str) -> str:
    """One spelling for all that read alike: `paypa1`, `pаypal` in Cyrillic and `pay-pal`."""
    letters = unicodedata.normalize("NFKD", ".".join(map(_from_punycode, name.lower().split("."))))
    name = "".join(char for char in letters if not unicodedata.combining(char)).translate(_LETTERS)
    for pair, letter in _PAIRS.items():
        name = name.replace(pair, letter)
    return name


def _from_punycode(label: str) -> str:
    try:
        return label[4:].encode().decode("punycode") if label.startswith("xn--") else label
    except UnicodeError:
        return label
