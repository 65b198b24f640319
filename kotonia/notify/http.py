"""Requests to a push service. Its URL is a secret, so no error quotes a library."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from kotonia.errors import DeliveryError, UnansweredError
from kotonia.home.config.base import is_loopback

if TYPE_CHECKING:
    from ssl import SSLContext

    from httpx import Response

TIMEOUT = 10
_MOST_BYTES = 4_000_000  # of an answer; a hundred of Telegram's longest updates fit


@contextmanager
def stream(method: str, url: str, seconds: float | None = None, **options: Any) -> Iterator["Response"]:
    """`seconds` is how long the server may stay silent."""
    import httpx

    timeout = httpx.Timeout(TIMEOUT, read=seconds or TIMEOUT)
    try:
        # A proxy from the environment has no way to a server on this machine.
        local = is_loopback(urlsplit(url).hostname or "")
        tls = _tls(trust_env=not local)
        with httpx.stream(method, url, timeout=timeout, trust_env=not local, verify=tls, **options) as response:
            yield response
    except httpx.TimeoutException as error:
        kind = UnansweredError if isinstance(error, httpx.ReadTimeout) else DeliveryError
        raise kind(f"The server did not answer in {seconds or TIMEOUT} s. Check the network.") from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else type(error).__name__
        raise DeliveryError(f"Cannot reach the server ({cause}). Check the network and the URL.") from None


@cache
def _tls(*, trust_env: bool) -> "SSLContext":
    """Made once: each holds every trusted certificate, and the daemon polls all day."""
    import httpx

    return httpx.create_ssl_context(trust_env=trust_env)


def request(method: str, url: str, seconds: float | None = None, **options: Any) -> tuple[int, dict[str, Any]]:
    """The status, and the answer if it is a JSON object."""
    with stream(method, url, seconds, **options) as response:
        body = b""
        for chunk in response.iter_bytes():
            if len(body := body + chunk) > _MOST_BYTES:
                break
        return response.status_code, json_object(body)


def json_object(text: str | bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    return {}
