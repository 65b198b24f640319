"""From URLs that a search gave to sources that may be cited."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from kotonia.errors import WebError
from kotonia.home import Home
from kotonia.research.entries import marked_text
from kotonia.research.excerpt import excerpt
from kotonia.research.question import Subject
from kotonia.research.record import ToolLog, WebSource
from kotonia.web.fetch import Fetcher
from kotonia.web.search import SearchResult
from kotonia.web.verify import Check, verify_urls


@dataclass(frozen=True)
class PageReader:
    home: Home
    fetcher: Fetcher
    wanted: int  # pages for each subject
    now: datetime

    def read(self, results: Sequence[SearchResult], subject: Subject, log: ToolLog) -> list[WebSource]:
        """The first results that are not fabricated and concern the subject."""
        waiting = [result for result in results if result.url not in (*log.read, *log.dropped_sources)]
        sources: list[WebSource] = []
        while waiting and (wanted := self.wanted - len(sources)):
            batch, waiting = waiting[:wanted], waiting[wanted:]
            checks = verify_urls(
                [result.url for result in batch],
                self.home,
                self.fetcher.config,
                origin="research",
                keep_pages=True,
                now=self.now,
                fetcher=self.fetcher,
            )
            for result, check in zip(batch, checks, strict=True):
                try:
                    sources.append(self._source(result, check, subject))
                    log.read.append(result.url)
                except WebError as error:
                    log.dropped_sources[result.url] = str(error)
        return sources

    def _source(self, result: SearchResult, check: Check, subject: Subject) -> WebSource:
        if check.verdict == "fabricated":
            raise WebError(f"fabricated: {check.reason}")
        title, text = result.title, result.snippet  # all there is of a page behind a wall
        if check.verdict == "ok":
            page = check.page or self.fetcher.page(result.url)
            if page.is_text:
                title, text = page.title, marked_text(page)
        if not text:
            raise WebError(f"it cannot be read: {check.reason or 'it is not text'}")
        about = excerpt(subject, title, text, self.now.date())
        if not about:
            raise WebError("it says nothing on the subject")
        return WebSource(result.url, check.verdict == "ok", about)
