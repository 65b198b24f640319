"""The guarded fetcher: GET only, to public addresses only, within limits of time and size."""

import ssl
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Self, TypeVar

import httpx

from kotonia import progress
from kotonia.deadline import within
from kotonia.errors import WebError
from kotonia.home.config.web import WebConfig
from kotonia.web.guard import Resolver, allowed_addresses, system_resolver
from kotonia.web.page import Page

MAX_BYTES = 2_000_000  # after decompression; the rest of a page is left unread
MAX_REDIRECTS = 10
HEADERS = {
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip",
    "Accept-Language": "en,ja;q=0.9",
}
T = TypeVar("T")


class Fetcher:
    """Uses httpx's transport and no client, so no proxy variable, .netrc or redirect gets round the guard."""

    def __init__(
        self,
        config: WebConfig,
        *,
        resolver: Resolver = system_resolver,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self.config = config
        self._resolver = resolver
        # The pool knows only addresses, so a kept connection could serve a name that its certificate lacks.
        self._transport = transport or httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    def page(self, url: str) -> Page:
        """A page that can be read, or a WebError."""
        page = self.get(url)
        if page.status != 200:
            raise WebError(f"the page answered HTTP {page.status}")
        if not page.is_text:
            raise WebError("that is not a web page or a text file; open it in a browser")
        return page

    def get(self, url: str) -> Page:
        """The answer at the end of the redirects, whatever its status. Only a 200 has its body read."""
        return self._in_time(lambda deadline: self._follow(url, deadline))

    def redirect(self, url: str) -> str | None:
        """Where a URL redirects to, without going there."""
        return self._in_time(lambda deadline: self._ask(_parse(url), httpx.Cookies(), deadline)).location

    def _in_time(self, work: Callable[[float], T]) -> T:
        limit = self.config.timeout_seconds
        try:
            return within(limit, lambda: work(time.monotonic() + limit))
        except (TimeoutError, httpx.TimeoutException):
            raise WebError(f"no answer within {limit:g} s") from None
        except (httpx.InvalidURL, ValueError):
            raise WebError("not a valid URL") from None
        except (httpx.HTTPError, zlib.error, OSError) as error:
            raise WebError(_explain(error)) from None
        finally:
            progress.beat()

    def _follow(self, url: str, deadline: float) -> Page:
        cookies = httpx.Cookies()  # some sites redirect until they get their cookie back; it ends here
        for _ in range(MAX_REDIRECTS + 1):
            page = self._ask(_parse(url), cookies, deadline)
            if not page.location:
                return page
            url = page.location
        raise WebError(f"more than {MAX_REDIRECTS} redirects")

    def _ask(self, url: httpx.URL, cookies: httpx.Cookies, deadline: float) -> Page:
        request = httpx.Request("GET", url, headers=HEADERS, cookies=cookies)
        with closing(self._send(request, deadline)) as response:
            response.request = request
            cookies.extract_cookies(response)
            body = _read(response, deadline) if response.status_code == 200 else b""
            return Page(str(url), response.status_code, response.headers, body)

    def _send(self, request: httpx.Request, deadline: float) -> httpx.Response:
        """Connect to an address that was checked, so that a second DNS answer cannot change it."""
        host = request.url.raw_host.decode("ascii")
        addresses = allowed_addresses(host, self.config.private_hosts, self._resolver)
        while True:
            left = _time_left(deadline)
            timeout = httpx.Timeout(left, connect=left / min(len(addresses), 3))
            pinned = httpx.Request(
                "GET",
                request.url.copy_with(host=str(addresses.pop(0))),
                headers=request.headers,
                extensions={"sni_hostname": host.rstrip("."), "timeout": timeout.as_dict()},
            )
            try:
                return self._transport.handle_request(pinned)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if not addresses:
                    raise


def _parse(text: str) -> httpx.URL:
    url = httpx.URL(text.strip())
    if url.scheme not in ("http", "https") or not url.raw_host:
        raise WebError("only http:// and https:// URLs are fetched")
    if url.userinfo:
        raise WebError("a URL with a user name or password is not fetched")
    if not 0 < (url.port or 80) < 65536:
        raise httpx.InvalidURL("port")
    return url


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _read(response: httpx.Response, deadline: float) -> bytes:
    body = bytearray()
    for chunk in _decompressed(response):
        body += chunk
        _time_left(deadline)
        if len(body) >= MAX_BYTES:
            break
    return bytes(body[:MAX_BYTES])


def _decompressed(response: httpx.Response) -> Iterator[bytes]:
    """httpx would inflate each chunk whole, a thousandfold for each layer of compression."""
    assert isinstance(response.stream, httpx.SyncByteStream)
    encoding = response.headers.get("Content-Encoding", "").lower()
    if encoding in ("gzip", "x-gzip", "deflate"):
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        for chunk in response.stream:
            yield inflater.decompress(chunk, MAX_BYTES)
            if inflater.eof:
                return
    elif "," in encoding or encoding in ("br", "zstd", "compress"):
        raise WebError("the page is compressed in a way that was not asked for")
    else:
        yield from response.stream


def _explain(error: Exception) -> str:
    """In our own words, because the error's can quote the server."""
    if isinstance(error, ssl.SSLError) or "SSL" in str(error):
        return "the secure connection failed; the site's certificate may be wrong or out of date"
    if isinstance(error, httpx.ConnectError):
        return "cannot connect; the site or this machine may be offline"
    return "the server broke off or sent a malformed answer"
