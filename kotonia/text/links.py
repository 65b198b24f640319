"""Whatever a reader could take for a link, a host or a phone number. `urls.py` finds where a real URL ends."""

import re
from urllib.parse import unquote

from kotonia.text.domains import is_country, organisation
from kotonia.text.folding import narrow, standard
from kotonia.trust.output import IP_ADDRESS

# A web link with whatever touches it: the whole of "https://a.example/b)."
LINK = re.compile(r"(https?://[^\s<>\"、。）」]+)")
# A web link, with its host as the group: "https://a.example/b?c=d"
_WITH_TAIL = re.compile(r"https?://([\w.@:-]{1,253})(?:[/?#](?:[!#-'*-;=?-Z_a-z~]*[\w/=#-])?)?", re.ASCII)
# "www.bank.example", "bank.example"
_HOST = re.compile(r"(?<![\w.-])(https?://|www\.)?((?:[a-z0-9-]{1,63}\.){1,8}([a-z]{2,24}))(?![a-z0-9@-])")
_ENDINGS = "com net org edu gov info biz app dev bank shop store online site xyz top example test".split()  # noqa: SIM905
_FILES = ("py", "md", "sh", "rs", "pl", "cc", "so", "ps")  # countries' endings that are more likely a file's
_RUN_ON = re.compile(r"(?<=[a-z]\.)(?=[A-Z][a-z]\b)")  # a missing space, as in "ready.Go"
# Redirectors that lead where their link says. On any other host, such a parameter proves nothing.
_WRAPPED = re.compile(
    r"""https?://(?: (?:[a-z0-9]+\.)?safelinks\.protection\.(?:outlook\.com|office365\.us)/[\w/.-]*\?(?:[^\#]*?&)??url=
                   | (?:www\.)?google\.com/url\?(?:[^\#]*?&)??(?:q|url)=
                   | urldefense\.proofpoint\.com/v(?:1|(?P<respelled>2))/url\?u=
                   | urldefense\.(?:com|us)/v3/__(?=https?://[\w.:-]+(?:/|__;))  # a * there can be any sign
        )(?P<inner>http[^&\#]*)""",
    re.VERBOSE,
)
_TARGET = re.compile(r"(?:https?:[/\\]*|[/\\]{2}|mailto:)(?:[^/\\?#]*@)?([^/\\?#:@]{1,253})", re.IGNORECASE)
_CONTACT = re.compile(
    rf"""[A-Za-z][A-Za-z0-9+]{{0,15}}://[^\s<>"、。）」]+     # ftp://a.example/b
       | (?:[A-Za-z0-9._+-]{{1,64}}@)?                        # ann@a.example
         (?: (?<![A-Za-z0-9.-])(?:[A-Za-z0-9-]{{1,63}}\.){{1,8}}[A-Za-z]{{2,24}}(?![A-Za-z0-9]) | {IP_ADDRESS} )
         (?:[/:?][!-~]+)?                                     # a.example/b
    """,
    re.VERBOSE,
)
_PATH = re.compile(r"(?<![:/])[/?#].*")  # the /b of https://a.example/b
_PHONE = re.compile(r"(?<![\d$£€¥,.])\+?\(?\d(?:[-. ()‐‑–ー]{0,2}\d){6,16}(?!\d)")  # +44 (20) 7946-0011
_DATE = re.compile(r"(?:\d{4}[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.]\d{4})(?: \d\d?)?")  # 2027-01-05 9


def without_tails(text: str) -> str:
    """With each web link cut to its host."""
    return _WITH_TAIL.sub(lambda link: host_of(link[0]) if _WRAPPED.match(link[0]) else link[1], text)


def without_paths(text: str) -> str:
    """With nothing after a link's host, however it is written. A reset link's secret is there."""
    return _CONTACT.sub(lambda link: _PATH.sub("", link[0]), text)


def host_of(link: str) -> str:
    """Where a link leads, behind the wrappers that mail filters put around it."""
    link = re.sub(r"[\x00-\x20]", "", link[:4000])
    while link.count("=http") < 2 and (wrapped := _WRAPPED.match(link)):  # of two targets, either may be taken
        inner = wrapped["inner"].partition("__;")[0]
        link = unquote(inner.replace("-", "%").replace("_", "/") if wrapped["respelled"] else inner)
    target = _TARGET.match(link)
    return re.sub(r"[^\w.-]", "", unquote(target[1]).lower()) if target else ""


def falsely_named(text: str, host: str, proven: str) -> str | None:
    """A host that a link's text names, if it is neither the target's nor that of the `proven` sender."""
    target = organisation(host)

    def is_honest(named: str) -> bool:
        abroad = named == f"{target.partition('.')[0]}.com" and is_country(target.rpartition(".")[2])
        return named in (target, proven) or (abroad and target == proven)

    return next((named for named in named_hosts(text) if not is_honest(organisation(named))), None)


def named_hosts(text: str) -> list[str]:
    """The hosts that a reader would take the text to name."""
    folded = re.sub(r"[^\x00-\u052f]", " ", _RUN_ON.sub(" ", standard(text)).lower())
    found = _HOST.findall(folded)
    return [host for lead, host, end in found if lead or end in _ENDINGS or (is_country(end) and end not in _FILES)]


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
