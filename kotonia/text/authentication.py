"""What an Authentication-Results header (RFC 8601) says."""

import re

from kotonia.text.domains import organisation

# A sender can write into comments and quoted strings, through the envelope address.
_ASIDE = re.compile(r'"(?:[^"\\]|\\.)*+"|\((?:[^()\\]|\\.|\([^()]*+\))*+\)')
_RESULT = re.compile(r"(?:^|;)\s*([a-z-]+)(?:/\d+)?\s*=\s*([a-z]+)([^;]*)")
_DOMAIN = re.compile(r"(?:header\.[di]|smtp\.mailfrom)=(?:[^\s@]*@)?([\w.-]+)")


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


def vouchers(header: str) -> set[str]:
    """The organisations that passed SPF or DKIM."""
    passes = (rest for _, result, rest in _RESULT.findall(_bare(header)) if result == "pass")
    return {organisation(domain) for rest in passes for domain in _DOMAIN.findall(rest)}


def _bare(header: str) -> str:
    return _ASIDE.sub(" ", header.lower())
