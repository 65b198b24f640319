"""What an Authentication-Results header (RFC 8601) says."""

import re
from collections.abc import Iterable
from itertools import islice

from kotonia.text.domains import organisation

# A sender can write into comments and quoted strings, through the envelope address.
_ASIDE = re.compile(r'"(?:[^"\\]|\\.)*+"|\((?:[^()\\]|\\.|\([^()]*+\))*+\)')
_RESULT = re.compile(r"(?:^|;)\s*([a-z-]+)(?:/\d+)?\s*=\s*([a-z]+)([^;]*)")  # e.g. ; dkim=pass header.d=a.example
_DOMAIN = re.compile(r"(?:header\.[di]|smtp\.mailfrom)=(?:[^\s@]*@)?([\w.-]+)")  # e.g. header.d=a.example
_MOST_FIELDS = 50


def own_run(fields: Iterable[tuple[str, str]]) -> str:
    """The receiving server's results as one header, from the Received and Authentication-Results fields, in order.

    Some servers write a header for each method, and a sender's own lie below those. So the run ends at another
    organisation's, or at the Received line under its results, and only the first header to name a method counts for it.
    """
    run: list[str] = []
    methods: set[str] = set()
    added = ""
    for name, value in islice(fields, _MOST_FIELDS):
        if name == "received":
            if methods & {"dmarc", "spf", "dkim"}:
                break
            continue
        if run and not (server(value) and organisation(server(value)) == organisation(server(run[0]))):
            break
        results = [each for each in _RESULT.findall(_bare(value)) if each[0] not in methods]
        if run:
            added += "".join(f"; {method}={result}{rest}" for method, result, rest in results)
        run.append(value)
        methods |= {method for method, _, _ in results}
    return _bare(run[0]) + added if added else "".join(run[:1])


def server(header: str) -> str:
    """The name of the server that wrote it. Microsoft's leave it out."""
    first = _bare(header).partition(";")[0]
    return "" if "=" in first else "".join(first.split()[:1])


def failed(header: str) -> bool:
    """DMARC decides. Without it any pass will do, as forwarding breaks SPF and lists break DKIM."""
    results = {f"{method}={result}" for method, result, _ in _RESULT.findall(_bare(header))}
    if results & {"dmarc=fail", "compauth=fail"}:
        return True
    if results & {"dmarc=pass", "dmarc=bestguesspass", "dkim=pass", "spf=pass"}:
        return False
    return bool(results & {"spf=fail", "dkim=fail"})


def passed(header: str, address: str) -> bool:
    """Whether the server found the mail to be from that address's domain."""
    return passed_dmarc(header) or organisation(address.rpartition("@")[2]) in vouchers(header)


def passed_dmarc(header: str) -> bool:
    return any(each[:2] == ("dmarc", "pass") for each in _RESULT.findall(_bare(header)))


def vouchers(header: str) -> set[str]:
    """The organisations that passed SPF or DKIM."""
    passes = (rest for _, result, rest in _RESULT.findall(_bare(header)) if result == "pass")
    return {organisation(domain) for rest in passes for domain in _DOMAIN.findall(rest)}


def _bare(header: str) -> str:
    return _ASIDE.sub(" ", header.lower())
