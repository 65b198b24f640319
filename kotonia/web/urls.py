"""One spelling for each URL. `extract_urls` is public under this name."""

import re
from urllib.parse import quote, unquote_to_bytes, urlsplit

from kotonia.text.urls import extract_urls

__all__ = ["canonical", "extract_urls"]
# %2F
_ESCAPED_DELIMITER = re.compile(r"(%(?:2[356BFbf]|3[DFdf]))")


def canonical(url: str) -> str:
    """One spelling for URLs that make the same request."""
    try:
        parts = urlsplit(url.strip())
        host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        # An escaped delimiter, such as %2F, is not the delimiter.
        pieces = _ESCAPED_DELIMITER.split(target)
        pieces[::2] = [quote(unquote_to_bytes(piece), "/?&=+") for piece in pieces[::2]]
        pieces[1::2] = map(str.upper, pieces[1::2])
        return f"{parts.scheme}://{host.encode('idna').decode()}{''.join(pieces)}"
    except ValueError:
        return url
