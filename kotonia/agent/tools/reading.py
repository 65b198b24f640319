"""Tools that read mail for the owner, or only say something."""

import re
from collections.abc import Iterable, Iterator
from datetime import time
from itertools import islice

from kotonia.agenda.lines import Lines
from kotonia.agent import pace, sorting, target
from kotonia.agent.context import Context, Result, Source
from kotonia.agent.read import WORDS, answer
from kotonia.agent.retrieve import note, retrieve
from kotonia.agent.sources import READ, source_of, sources_of, thread_of
from kotonia.agent.tool import Line, tool
from kotonia.cards.trim import own_words
from kotonia.errors import ConfigError
from kotonia.model import Message
from kotonia.store import cards, correspondents, items, mail, search
from kotonia.store.mail import StoredMail
from kotonia.text.authentication import passed
from kotonia.text.dates import find_times
from kotonia.text.domains import party
from kotonia.text.links import unknown_contacts
from kotonia.text.sentences import JOINT, is_japanese, sentences
from kotonia.text.values import unsupported
from kotonia.text.words import key_stems, keywords, stem, stems, terms
from kotonia.trust import Untrusted, fence, inert, line

MOST, FOR_A_TASK = 60, 3  # mails that are offered to the reader, and threads that a task hears from
_MARGIN = 0.08  # by which a mail may fit worse than the best: what is beside the point misleads
_THREADS, _ROOM = 2, 1500  # that are read: one more for each topic, and for each so many tokens of room
_BESIDE = 3  # mails that a follow-up may add. Its words alone say little.
_TOPICS = 5  # of one request, for which mail is looked for
OF_ONE_THING = 10  # threads that are looked at for an overview
TRANSLATED, AT_ONCE = 3000, 500  # characters
_TAG = re.compile(r"[<‹]/?text \d+>")  # e.g. <text 1234>, which the model sometimes copies from the fence


@tool(
    "read",
    examples={
        "how much is the phone bill and when is it due": 'about="phone bill"',
        "why is the sofa late?": 'about="sofa"',
        "am I due any money back": 'about="money back"',
        "how much duty will I have to pay on the parcel": 'about="duty parcel"',
        "wen is the vet": 'about="vet"',
        "what does Ines want from me": 'about="Ines"',
        "I did renew the permit, didn't I?": 'about="permit"',
        "how much do I owe the roofer": 'about="roofer"',
        "has the refund for the lamp come through?": 'about="refund lamp"',
        "did Nils answer about the ladder": 'about="Nils ladder"',
        "do I need to do anything for the choir?": 'about="choir"',
        "remind me what the door code is": 'about="door code"',
        "who is coming to the workshop, and where is it": 'about="workshop"',
        "I'll settle the rent tomorrow": 'about="rent"',
        "when is the ferry\nand what does that cost?": 'about="it"',
        "how much is the gas bill\nwhat about water": 'about="water"',
        "新幹線は何時だっけ？": 'about="新幹線"',
        "部長から何を頼まれてる？": 'about="部長"',
        "保護者会はいつ？\nそれ、場所は？": 'about="it"',
        "what did the plumber say?": 'about="plumber"',
        "whats the booking ref for the ferry": 'about="ferry"',
        "is there parking at the clinic": 'about="clinic"',
        "is the school shut for the snow": 'about="school snow"',
        "火災保険の更新料はいくらと書いてありますか": 'about="火災保険の更新料"',
        "荷物はいつ届く？": 'about="荷物"',
        "how much did I get back for the coat": 'about="coat"',
        "what's the balance on the store card": 'about="store card"',
        "when does my contract end": 'about="contract"',
        "is the match still on?": 'about="match"',
        "冷蔵庫の配送、何日の何時ごろ？": 'about="冷蔵庫の配送"',
        "what quote did the roofer give": 'about="roofer"',
        "講習の持ち物なんだっけ": 'about="講習"',
        "佐藤さんは何て言ってた？": 'about="佐藤さん"',
        "what rate did the broker offer": 'about="broker"',
        "ガス代はいくら？": 'about="ガス代"',
        "whats the rent going up to": 'about="rent"',
        "what time is my train home": 'about="train"',
        "鈴木さんから返信あった？": 'about="鈴木さん"',
        "how much is the fine\nby when?": 'about="it"',
    },
)
def read(ctx: Context, about: Line = "") -> Iterator[Result]:
    """Answer a question from what the emails say: a fact, a reason or a comparison."""
    if ctx.subject:
        yield from answer(ctx, [ctx.subject], ctx.words)
    elif ctx.unattended:  # each thread alone, so that one mail's quiet token cannot hide another
        threads = list(islice(_threads(ctx, about), FOR_A_TASK))
        results = [result for each in threads for result in answer(ctx, sources_of(ctx, each), ctx.words)]
        nothing = ctx.said("no_answer")
        yield from [each for each in results if each != nothing] or [nothing]
    else:
        yield from answer(ctx, [*_noted(ctx), *_evidence(ctx, about)], ctx.words)


@tool(
    "read",
    "/about WORDS",
    examples={
        "tell me all about the Lisbon conference": 'about="Lisbon conference"',
        "all the details of our holiday in one place": 'about="holiday"',
        "everything you have on the move": 'about="move"',
        "full itinerary for the Oslo trip": 'about="Oslo trip"',
        "京都の出張のことを全部教えて": 'about="京都の出張"',
        "旅行の予約をまとめて": 'about="旅行"',
    },
)
def overview(ctx: Context, about: Line = "") -> Iterator[Result]:
    """Everything about one trip or project: its bookings, sums and requests."""
    if ctx.is_command and not about:
        raise ConfigError("Usage: /about WORDS")
    lines, found, text, about = ctx.lines(), dict[int, StoredMail](), [], about or ctx.words
    threads = list(islice(_threads(ctx, about), OF_ONE_THING))
    written = {word for thread in threads for word in terms(thread[0].mail.text.raw)}
    names = {stem(each) for each in keywords(about) if each.capitalize() in written and each not in written}
    for thread in threads:  # each booking names the town, but none says "trip"
        if (names or key_stems(about)) <= stems(thread[0].mail.text.raw) or sorting.is_about(ctx, thread[0], about):
            found |= {each.id: each for each in thread}
    for stored in sorted(found.values(), key=lambda each: each.arrived):
        text += [lines.mail(stored), *(f"    {each}" for each in _facts(ctx, lines, stored))]
    yield Result.of(lines, text) if text else ctx.said("no_answer")


@tool(
    "read",
    "/show ID",
    sentences=[
        "show it",
        "show {id}",
        "show me {id}",
        "show mail {id}",
        "show me mail {id}",
        "show me the {about} one",
    ],
    examples={
        "open Leon's mail, the whole text": 'about="Leon"',
        "そのメールの全文を見せて": 'about="it"',
        "lemme see the actual email": 'about="it"',
        "full text pls": "",
        "let me read the whole thing": "",
    },
    served=True,
)
def show(ctx: Context, about: Line = "") -> Iterator[Result]:
    """Display the whole of one mail."""
    source = source_of(ctx, _meant(ctx, about), whole=True)
    yield Result(Untrusted(f"{source.citation.raw}\n\n{inert(source.text).strip()}"), (source.key,))


@tool(
    "read",
    "/summary ID",
    sentences=["summarise it", "summarize it", "summarise the {about} thread", "summarize the {about} thread"],
    examples={
        "tldr of the roof thread": 'about="roof"',
        "林さんとのやりとりを要約して": 'about="林さん"',
        "give me the gist of that long one": 'about="it"',
        "sum up the thread about the kitchen": 'about="kitchen"',
    },
)
def summary(ctx: Context, about: Line = "") -> Iterator[Result]:
    """Sum up one mail's thread."""
    sources = [ctx.subject] if ctx.subject else sources_of(ctx, thread_of(ctx, _meant(ctx, about))[:MOST])
    yield from answer(ctx, sources, ctx.say("sum_up"), is_sure=True)


@tool(
    "read",
    "/translate ID",
    sentences=["translate it"],
    examples={
        "put the clinic's mail into English": 'about="clinic"',
        "それを日本語に訳して": 'about="it"',
        "the supplier wrote in german, cant read it": 'about="supplier"',
        "銀行からの英語のメールを日本語にして": 'about="銀行"',
    },
)
def translate(ctx: Context, about: Line = "") -> Iterator[Result]:
    """Read a mail in your language."""
    source = ctx.subject or source_of(ctx, _meant(ctx, about))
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
            if not (unknown_contacts(each, text) or _TAG.fullmatch(each.strip())):
                doubt = unsupported(each.lower(), text, source.day)
                yield Result(Untrusted(f"    | {each}{ctx.say('not_in_original', ', '.join(doubt)) if doubt else ''}"))
    if len(text) > TRANSLATED:
        yield ctx.said("not_translated")


@tool(
    "read",
    "/sender ID",
    examples={
        "that odd mail from the card company, is it real?": 'about="card company"',
        "is the parcel fee thing a scam": 'about="parcel fee"',
        "銀行からのメール、本物？": 'about="銀行"',
        "is that one phishing": 'about="it"',
        "is this password reset email legit": 'about="password reset"',
    },
)
def is_genuine(ctx: Context, about: Line = "") -> Iterator[Result]:
    """Whether a mail is genuine, or may be forged."""
    meant = target.mail(ctx, about)
    rivals = retrieve(ctx, about)[:3] if key_stems(about) and not meant.is_plain else []
    stored = next(filter(ctx.items.warnings, rivals), None) or mail.get(ctx.db, meant.number)
    if ctx.items.warnings(stored):
        said = ctx.say("forged")
    elif passed(stored.mail.authentication.raw, stored.mail.sender.raw):
        said = ctx.say("authentic", correspondents.history(ctx.db, party(stored.mail.sender.raw)).mails)
    else:
        said = ctx.say("no_proof")
    yield Result(Untrusted(f"{said}\n{ctx.lines().mail(stored)}"), (str(stored.id),))


@tool(
    "read",
    "/why ID",
    sentences=["why was {about} quiet", "why didn't you tell me about {about}", "why did {about} alert"],
    examples={
        "how come I got no alert for the gym mail": 'about="gym"',
        "なんでそれを通知したの？": 'about="it"',
        "why did you ping me about that": 'about="it"',
    },
)
def alert_reason(ctx: Context, about: Line = "") -> Iterator[Result]:
    """Why a mail alerted or stayed quiet."""
    from kotonia.triage.explain import explain

    number = target.mail(ctx, about).number
    yield Result(Untrusted(explain(ctx.items, number)), (str(number),))


@tool(
    "read",
    sentences=["delete that mail", "send it"],
    examples={
        "forward this to Bea": "",
        "archive all the newsletters": "",
        "そのメールを削除して": "",
        "unsubscribe me": "",
    },
)
def cannot(ctx: Context) -> Iterator[Result]:
    """For a request to send, forward, move or delete mail."""
    yield ctx.said("impossible")


@tool(
    "read",
    sentences=["hello", "hi", "help", "thanks", "thank you", "ok", "こんにちは", "ありがとう"],
    examples={"good morning!": "", "great, cheers": "", "what can you do?": "", "助かった、どうも": ""},
)
def hello(ctx: Context) -> Iterator[Result]:
    """For a greeting or thanks alone."""
    yield ctx.said("hello")


@tool("read")
def say(_: Context, text: str) -> Iterator[Result]:
    """Code's own words, such as a command's usage."""
    yield Result(Untrusted(text))


def _meant(ctx: Context, about: str) -> StoredMail:
    return mail.get(ctx.db, target.mail(ctx, about).number)


def _facts(ctx: Context, lines: Lines, stored: StoredMail) -> list[str]:
    """Or else its point. The mail's own sentence may give a place, or a local time."""
    card, item_of, words = cards.get(ctx.db, stored.id), items.by_fact(ctx.db, stored.id), own_words(stored.mail).text
    written, text = {time(), *(each for found in find_times(words.raw[:READ]) for each in found.times)}, []
    for at, fact in enumerate(card.facts or () if card else ()):
        is_converted = fact.start and fact.start.time() not in written
        text.append(lines.fact(fact, item_of.get(at)) + (ctx.say("in_your_zone") if is_converted else ""))
        text += [f"> {line(fact.quote, 200)}"] if fact.start and find_times(fact.quote.raw) else []
    return text or [line(card.gist if card else words, 100)]


def _evidence(ctx: Context, about: str) -> list[Source]:
    """The mail for the owner's words. One topic of several would crowd out the rest, so each has its best mail too."""
    named = [each for each in JOINT.split(ctx.words) if key_stems(each)][:_TOPICS]
    each_best = (stored for each in named for stored in retrieve(ctx, each)[:1]) if named[1:] else ()
    threads = islice(_threads(ctx, about, _MARGIN, each_best), _THREADS + len(named) + pace.room(ctx) // _ROOM)
    return list(islice((source for each in threads for source in sources_of(ctx, each[:MOST])), MOST))


def _threads(
    ctx: Context, about: str, margin: float = 1, also: Iterable[StoredMail] = ()
) -> Iterator[list[StoredMail]]:
    """The best first. A follow-up stays with the mail of the last answer."""
    if number := target.numbered(ctx, ctx.words):
        yield thread_of(ctx, mail.get(ctx.db, number))
        return
    shown = search.load(ctx.db, ctx.shown[:MOST])
    if shown and not key_stems(about or ctx.words):  # the model may take a new thing for "it"
        new = key_stems(ctx.words) - stems(" ".join(each.mail.text.raw[:READ] for each in shown))
        found = [shown[0], *(retrieve(ctx, " ".join(keywords(ctx.words)))[:1] if len(new) > 1 else ()), *shown]
    else:
        found = retrieve(ctx, f"{about} {ctx.words}".strip(), question=ctx.words, margin=margin)
        found = [*found[:1], *shown[:1], *also, *found[: _BESIDE if shown else None]]
    seen = set[int]()
    for stored in found:
        if stored.id not in seen:
            thread = [each for each in thread_of(ctx, stored) if each.id not in seen]
            seen.update(each.id for each in thread)
            yield thread


def _noted(ctx: Context) -> list[Source]:
    name, (_, known) = Untrusted(ctx.say("from_notes")), note(ctx, ctx.words)
    return [Source("memory", name, Untrusted("My notes"), Untrusted(known), ctx.now.date())] if known else []
