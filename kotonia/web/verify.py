"""Checking that links are real: the ledger, then the status, then a comparison with a made-up sibling."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from threading import Event

from kotonia.errors import WebError
from kotonia.home import Home
from kotonia.home.config.web import WebConfig
from kotonia.web import ledger
from kotonia.web.control import Address, Control
from kotonia.web.fetch import Fetcher
from kotonia.web.outline import outline
from kotonia.web.page import Page
from kotonia.web.pair import Visit
from kotonia.web.soft404 import Ruling, judge
from kotonia.web.urls import canonical

LEDGER = "sources.tsv"
HOSTS_AT_ONCE = 8
MAX_WAIT = 5  # seconds of Retry-After that are worth waiting for


@dataclass(frozen=True)
class Check:
    url: str
    status: int | None  # None if nothing answered
    verdict: ledger.Verdict
    reason: str  # in our own words, never the site's
    cached: bool = False
    page: Page | None = field(default=None, repr=False, compare=False)  # only with `keep_pages`


def verify_urls(
    urls: Iterable[str],
    home: Home,
    config: WebConfig,
    *,
    origin: str | dict[str, str] = "library",
    recheck: bool = False,
    keep_pages: bool = False,
    now: datetime | None = None,
    fetcher: Fetcher | None = None,
) -> list[Check]:
    """One check for each URL, in order. `origin` says where they came from, all or each."""
    urls, now, path = list(urls), now or datetime.now(UTC), home.root / LEDGER
    settled = {} if recheck else ledger.settled(path, now)
    checks = {key: Check(row.url, row.status, row.verdict, "from the ledger", True) for key, row in settled.items()}
    by_host: dict[str, dict[str, str]] = {}
    for url in urls:
        if (key := canonical(url)) not in checks:
            by_host.setdefault(key.partition("//")[2].partition("/")[0], {}).setdefault(key, url)
    stopped = Event()

    def check_host(host: _Host, waiting: dict[str, str]) -> None:
        for key, url in waiting.items():
            if stopped.is_set():
                return
            check = host.check(url)
            checks[key] = check if keep_pages else replace(check, page=None)
            row = ledger.Row(now, url, check.status, check.verdict)
            ledger.append(path, row, origin if isinstance(origin, str) else origin[url])

    with (
        nullcontext(fetcher) if fetcher else Fetcher(config) as web,
        ThreadPoolExecutor(HOSTS_AT_ONCE) as pool,
    ):
        try:
            list(pool.map(lambda waiting: check_host(_Host(web), waiting), by_host.values()))
        finally:
            stopped.set()  # so that Ctrl-C does not wait for every URL
    return [replace(checks[canonical(url)], url=url) for url in urls]


class _Host:
    """One host's checks: a request at a time, with a pause between, and each control asked for once."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._controls: dict[str, Visit | None] = {}
        self._next_request = 0.0

    def check(self, url: str) -> Check:
        try:
            page = self._get(url)
        except WebError as error:
            return Check(url, None, "unverifiable", str(error))
        return Check(url, page.status, *self._rule(url, page), page=page)

    def _rule(self, url: str, page: Page) -> Ruling:
        if page.status == 200:
            return judge(Visit(Address(url), outline(page)), self._probe)
        gated = Address(page.url).is_gate and not Address(url).is_gate
        gone = page.status in (404, 410) and not gated
        return "fabricated" if gone else "unverifiable", f"the site answered HTTP {page.status}"

    def _probe(self, control: Control) -> Visit | None:
        if control.place not in self._controls:
            try:
                page = self._get(control.url)
                answer = Visit(Address(control.url), outline(page)) if page.status == 200 else None
            except WebError:
                answer = None
            self._controls[control.place] = answer
        return self._controls[control.place]

    def _get(self, url: str) -> Page:
        page = self._get_after_pause(url)
        wait = page.headers.get("Retry-After", "")
        if page.status == 429 and wait.isdecimal() and float(wait) <= MAX_WAIT:
            self._next_request += float(wait)
            return self._get_after_pause(url)
        return page

    def _get_after_pause(self, url: str) -> Page:
        time.sleep(max(0.0, self._next_request - time.monotonic()))
        try:
            return self._fetcher.get(url)
        finally:
            self._next_request = time.monotonic() + self._fetcher.config.pause_seconds
