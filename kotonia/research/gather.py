"""Stage one with a local model: code searches, and the model reads each page alone, in free prose."""

from kotonia.home.config.web import WebConfig
from kotonia.model import Message, Model
from kotonia.research.passages import is_ahead
from kotonia.research.question import Subject
from kotonia.research.record import Note, Source, ToolLog
from kotonia.research.sources import Library
from kotonia.trust import Untrusted, fence, line
from kotonia.web.search import search

_READ = "You take brief notes from a web page. Use only what the page says. Give each date as it is written."
_REPHRASE = "Write a few keywords for a web search on this question. Write nothing else."


def gather(subject: Subject, config: WebConfig, library: Library, model: Model, log: ToolLog) -> list[Note]:
    """One try. A small model seldom chooses to search, so it is not asked whether to."""
    query = _query(subject, model, log)
    log.searches.append(Untrusted(query))
    sources = library.read(search(config, query), subject, log)
    today = library.now.date()
    return [
        _note(subject, source, model)
        for source in sources
        if not subject.upcoming or is_ahead(source.text.raw, today)
    ]


def _query(subject: Subject, model: Model, log: ToolLog) -> str:
    """The question, then the bare name, then the model's own keywords."""
    if log.tries == 1:
        return subject.question
    if log.tries == 2:
        return subject.name or subject.question
    prompt = [Message("system", _REPHRASE), Message("user", fence(Untrusted(subject.question), "question"))]
    keywords = "".join(model.generate(prompt, max_tokens=20, temperature=0.7)).strip().partition("\n")[0]
    return line(Untrusted(keywords), 100).strip('"') or subject.question


def _note(subject: Subject, source: Source, model: Model) -> Note:
    question = fence(Untrusted(subject.question), "question")
    ask = "What does the page say on this question?"
    prompt = [Message("system", _READ), Message("user", f"{question}\n{fence(source.text, 'page')}\n{ask}")]
    # Notes are never longer than what they are taken from; the rest would be invention.
    limit = min(model.count(source.text.raw) + 40, 400)
    return Note(source, Untrusted("".join(model.generate(prompt, max_tokens=limit))))
