"""Stage one with a local model: code searches, and the model reads each page alone, in free prose."""

from kotonia.home.config.web import WebConfig
from kotonia.model import Message, Model
from kotonia.research.excerpt import is_ahead
from kotonia.research.question import FORMS, Subject
from kotonia.research.record import Note, ToolLog, WebSource
from kotonia.research.sources import PageReader
from kotonia.trust import Untrusted, defuse, fence, line
from kotonia.web.search import search

_REPHRASE = "Write a few keywords for a web search on this question. Write nothing else."


def gather(subject: Subject, config: WebConfig, pages: PageReader, model: Model, log: ToolLog) -> list[Note]:
    """One try. A small model seldom chooses to search, so it is not asked whether to."""
    query = _query(subject, model, log)
    log.searches.append(Untrusted(query))
    results = search(config, query)
    log.answered += 1
    today = pages.now.date()
    return [
        _note(subject, source, model)
        for source in pages.read(results, subject, log)
        if not subject.upcoming or is_ahead(source.text.raw, today)
    ]


def _query(subject: Subject, model: Model, log: ToolLog) -> str:
    """The question until an engine answers, then the bare name, then the model's own keywords."""
    if not log.answered:
        return subject.question
    if log.answered == 1 and subject.name:
        return subject.name
    prompt = [Message("system", _REPHRASE), Message("user", defuse(subject.question))]
    keywords = "".join(model.generate(prompt, max_tokens=20, temperature=0.7)).strip().partition("\n")[0]
    return line(Untrusted(keywords), 100).strip('"') or subject.question


def _note(subject: Subject, source: WebSource, model: Model) -> Note:
    ask = FORMS["notes"]["events" if subject.upcoming else "facts"].format(defuse(subject.question))
    prompt = [Message("system", FORMS["notes"]["instruction"]), Message("user", f"{fence(source.text, 'page')}\n{ask}")]
    # Notes much longer than what they are taken from are padding or invention.
    limit = min(model.count(source.text.raw) * 3 // 2 + 40, 500)
    return Note(source, Untrusted("".join(model.generate(prompt, max_tokens=limit))))
