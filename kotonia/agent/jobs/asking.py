"""Jobs that read mail: a question, a summary, a translation, the sender check, and errands for the model's tools."""

import re
from collections.abc import Iterator, Sequence

from kotonia.agent import calls, tools
from kotonia.agent.context import Context, Result, Source
from kotonia.agent.evidence.answer import WORDS, Evidence
from kotonia.agent.evidence.retrieve import notes, retrieve
from kotonia.agent.evidence.sources import MATTERS, matter, matters, source_of
from kotonia.agent.intents import Request
from kotonia.agent.jobs.target import meant, numbered, which
from kotonia.agent.steps import take_steps
from kotonia.model import Message
from kotonia.store import correspondents, mail, search
from kotonia.store.conversations import Exchange
from kotonia.store.mail import StoredMail
from kotonia.text.authentication import passed
from kotonia.text.domains import party
from kotonia.text.links import unknown_contacts
from kotonia.text.sentences import is_japanese, sentences
from kotonia.text.values import unsupported
from kotonia.trust import Untrusted, fence, inert, line

ON_TOPIC = 0.5  # log-odds
TRANSLATED, AT_ONCE = 3000, 500  # characters
_TAG = re.compile(r"[<‹]/?text \d+>")  # e.g. <text 1234>, which the model sometimes copies from the fence


def question(request: Request) -> Iterator[Result]:
    ctx = request.ctx
    if number := numbered(request):
        yield from answer_from(request, source_of(ctx, mail.get(ctx.db, number)))
        return
    if request.last and request.follows and not request.about and request.which == "other":
        yield from _the_other(ctx, request.last)
        return
    yield from _answers(request, _candidates(request), request.whole, notes(ctx, request.text))


def answer_from(request: Request, source: Source) -> Iterator[Result]:
    evidence = Evidence(request.ctx, [source], request.text)
    if request.job == "summary":
        yield from evidence.summary()
    elif request.job == "translate":
        yield from _translation(request.ctx, source)
    elif request.ctx.unattended or request.job == "page" or evidence.states_it:
        yield from evidence.answer()
    else:
        yield request.ctx.said("no_answer")


def summary(request: Request) -> Iterator[Result]:
    ctx = request.ctx
    if not (target := meant(request)):
        yield which(request)
        return
    sources = [source_of(ctx, each) for each in matter(ctx, mail.get(ctx.db, target.id))]
    yield from Evidence(ctx, sources, request.text).summary()


def translate(request: Request) -> Iterator[Result]:
    ctx, target = request.ctx, meant(request)
    yield from _translation(ctx, source_of(ctx, mail.get(ctx.db, target.id))) if target else [which(request)]


def genuine(request: Request) -> Iterator[Result]:
    """The sender check, by code. Of a sender's recent mails, the doubtful one is the one meant."""
    ctx = request.ctx
    if not (target := meant(request)):
        yield which(request)
        return
    rivals = [hit.stored for hit in retrieve(ctx, request.about)[:MATTERS]] if not target.sure and request.about else []
    stored = next(filter(ctx.items.warnings, rivals), None) or mail.get(ctx.db, target.id)
    message = stored.mail
    if ctx.items.warnings(stored):
        said = ctx.say("forged")
    elif passed(message.authentication.raw, message.sender.raw):
        history = correspondents.history(ctx.db, party(message.sender.raw))
        said = ctx.say("authentic", history.mails)
    else:
        said = ctx.say("no_proof")
    yield Result(Untrusted(f"{said}\n{ctx.lines().mail(stored)}"), (str(stored.id),))


def why(request: Request) -> Iterator[Result]:
    target = meant(request)
    yield tools.perform(request.ctx, calls.Explain(id=target.id), "code") if target else which(request)


def errand(request: Request) -> Iterator[Result]:
    """The model chooses tools. If it only looks, the request is answered like a question."""
    ctx, found = request.ctx, _candidates(request)
    shown = "".join(f"{ctx.cite(stored)}\n{line(stored.mail.text)}" for stored in found[:1])
    outcome = take_steps(ctx, request.text, Untrusted(shown))
    if isinstance(outcome, Result):
        yield from answer_from(request, outcome.source) if outcome.source else [outcome]
    else:
        found += [hit.stored for hit in retrieve(ctx, outcome)[:MATTERS]] if outcome else []
        yield from _answers(request, found, request.text, ())


def _the_other(ctx: Context, last: Exchange) -> Iterator[Result]:
    """The next mail that the last question fits, quoted. The model would word it as if it were the first."""
    told = [each for stored in search.load(ctx.db, last.cited) for each in matter(ctx, stored)]
    if other := next((hit.stored for hit in retrieve(ctx, last.question) if hit.stored not in told), None):
        yield from Evidence(ctx, [source_of(ctx, each) for each in matter(ctx, other)], last.question).citations()
    else:
        yield ctx.said("no_answer")


def _candidates(request: Request) -> list[StoredMail]:
    ctx = request.ctx
    found = [hit.stored for hit in retrieve(ctx, request.text)]
    if not (request.last and request.follows):
        return found
    before = search.load(ctx.db, request.cited[:1])
    together = [hit.stored for hit in retrieve(ctx, request.whole)[:MATTERS]]
    return [*found[:1], *together, *before] if request.about else [*before, *together[:1], *found]


def _matters(request: Request, found: Sequence[StoredMail]) -> tuple[list[list[StoredMail]], bool]:
    """Those to read, and whether all of them are asked for. Only a sender's series of mails raises that question."""
    read = matters(request.ctx, found)
    series = [mails for mails in read if mails[0].mail.sender == read[0][0].mail.sender]
    if len(series) > 1 and request.which == "earlier":
        return sorted(series, key=lambda mails: mails[0].arrived, reverse=True)[1:], False
    return read, len(series) > 1 and request.which == "all"


def _answers(request: Request, found: Sequence[StoredMail], asked: str, known: Sequence[str]) -> Iterator[Result]:
    """From the first matter that states the answer. A task hears from each, so that one mail cannot hide another."""
    ctx, (read, each_one) = request.ctx, _matters(request, found)
    each_matter = [Evidence(ctx, [source_of(ctx, each) for each in mails], asked, known) for mails in read]
    topic = request.about if read and not (ctx.unattended or request.follows) else ""
    answered = False
    for evidence, mails in zip(each_matter, read, strict=True):
        on_topic = evidence.about(topic)
        if topic and on_topic.odds <= ON_TOPIC:  # with the whole question, it takes a gas bill for the water bill
            continue
        if evidence.states_it:
            yield from evidence.answer()
        elif topic and request.is_closed:  # asked if the mail answers that, the model gives the answer itself
            yield ctx.said("no_plain_yes")
            yield from on_topic.answer()
        else:
            continue
        answered = True
        if not ctx.unattended and not (each_one or ctx.items.warnings(mails[0])):
            return
    if not answered and known:
        name = Untrusted(ctx.say("from_notes"))
        noted = Evidence(ctx, [Source("memory", name, name, Untrusted("\n".join(known)), ctx.now.date())], asked)
        if answered := noted.states_it:
            yield from noted.answer()
    if answered:
        return
    nearest = max(each_matter, key=lambda evidence: evidence.odds, default=None)
    if nearest and nearest.is_near and not ctx.unattended:
        yield ctx.said("no_plain_answer")
        yield from nearest.citations()
    else:
        yield ctx.said("no_answer")


def _translation(ctx: Context, source: Source) -> Iterator[Result]:
    """Into the language of the request, or out of it if the mail is in that already."""
    text = inert(source.text).strip()
    language = "English" if is_japanese(text) or ctx.language == "en" else "Japanese"
    yield Result(source.citation, (source.key,))
    parts = [""]
    for sentence in sentences(text[:TRANSLATED]):
        parts[-1:] = [f"{parts[-1]}\n{sentence}"] if len(parts[-1]) < AT_ONCE else [parts[-1], sentence]
    for part in filter(None, parts):
        order = f"{fence(Untrusted(part.strip()[: 2 * AT_ONCE]), 'text', steady=True)}\nTranslate it into {language}."
        prompt = [Message("system", WORDS["translation"]), Message("user", order)]
        said = "".join(ctx.model.generate(prompt, max_tokens=2 * AT_ONCE))
        for each in filter(str.strip, inert(Untrusted(said)).splitlines()):
            if unknown_contacts(each, text) or _TAG.fullmatch(each.strip()):
                continue
            doubt = unsupported(each.lower(), text, source.day)
            warning = ctx.say("not_in_original", ", ".join(doubt))
            yield Result(Untrusted(f"    | {each}{warning if doubt else ''}"))
    if len(text) > TRANSLATED:
        yield ctx.said("not_translated")
