"""Stage one by Gemini, which searches for itself and has to prove that it did."""

from kotonia.errors import WebError
from kotonia.home.config.web import ResearchConfig
from kotonia.research.question import Subject
from kotonia.research.record import Note, ToolLog
from kotonia.research.sources import PageReader
from kotonia.text.urls import extract_urls
from kotonia.trust import Untrusted
from kotonia.web import gemini
from kotonia.web.search import SearchResult, as_result

MAX_LINKS = 20
MAX_NOTE = 2000


def gather_with_gemini(subject: Subject, config: ResearchConfig, pages: PageReader, log: ToolLog) -> list[Note]:
    """One try. The prompt demands no format: told to answer in JSON, a model skips the search."""
    prompt = f"Today is {pages.now:%Y-%m-%d}. Search the web for: {subject.question}\n"
    answer = gemini.ask(config, prompt + "Say what you found, with dates, and where you found it.")
    log.tokens += answer.tokens
    said: dict[SearchResult, str] = {}
    # The record is often missing although it searched; then its redirect links in the text are the proof.
    for link in list(dict.fromkeys([*answer.record, *extract_urls(answer.text.raw)]))[:MAX_LINKS]:
        try:
            result = _resolve(link, answer, config, pages)
            said[result] = f"{said.get(result, '')}\n{_said_of(link, answer)}".strip()
        except WebError as error:
            log.dropped_sources[link] = str(error)
    if not (said or answer.record or answer.queries):
        raise WebError("Gemini made no search")
    log.searches += answer.queries or [Untrusted(subject.question)]
    for result in said:
        log.dropped_sources.pop(result.url, None)  # typed in the text, and now proven as well
    notes = {result.url: Untrusted(text[:MAX_NOTE]) for result, text in said.items()}
    return [Note(source, notes[source.url]) for source in pages.read(list(said), subject, log)]


def _resolve(link: str, answer: gemini.Grounded, config: ResearchConfig, pages: PageReader) -> SearchResult:
    url: str | None = link
    if gemini.is_redirect(link, config):
        url = pages.fetcher.redirect(link)
    elif link not in answer.record:
        raise WebError("the search did not return it")
    # No snippet: Gemini's sentences are not the page's, so they cannot vouch for a date.
    if not (result := as_result({"url": url})):
        raise WebError("the redirect does not resolve")
    return result


def _said_of(link: str, answer: gemini.Grounded) -> str:
    """The sentences that rest on a link, or the whole answer where it does not say which."""
    text = (answer.record.get(link) or answer.text).raw
    for url in sorted(extract_urls(text), key=len, reverse=True):
        text = text.replace(url, "")
    return text
