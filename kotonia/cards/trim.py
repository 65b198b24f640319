"""Setting aside what the format of a mail proves to be redundant. When in doubt, the text stays."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

from kotonia.text.domains import ADDRESS
from kotonia.text.links import without_tails
from kotonia.text.mail import Mail
from kotonia.text.words import has, terms
from kotonia.text.wrapping import unwrapped
from kotonia.trust import Untrusted

_BRIEF = 300  # characters; a shorter text above a quote may do no more than point at it
_HEAD_LINE = 1000  # characters; no client writes a longer line above a quote
_HEAD_LINES = 12
_SPILLED = 3  # words of a name and its verb on a line of their own; more, with no address, may be prose

# e.g. [Attachment: bill.pdf]
_ATTACHED = re.compile(
    r"^\[(?:Attachment: |Attached message"
    r"|Calendar invitation|Cancelled event|Reply to an invitation|New time proposed)",
    re.MULTILINE,
)
# e.g. [EXTERNAL] AW:
_PREFIXES = re.compile(r"(?:\s*+(?:[\[【][^\]】]{0,40}[\]】]|[^\W\d]{1,12}(?:\[\d+\])? ?[:：]))*")
_RE_OR_FWD = re.compile(r"[^:：]*?\b(re|fwd?)(?:\[\d+\])? ?[:：]", re.IGNORECASE)  # e.g. Fwd:
_QUOTE = re.compile(r" {0,3}[>＞][>＞ ]*")  # e.g. > >
_FIELD = re.compile(r"\*?([^\W\d][^\d:：]{0,24})[:：]\*?\s*(.*)")  # e.g. From: Ann
_CLOCK, _YEAR = re.compile(r"\d:\d\d"), re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_STAMP = re.compile(f"{_CLOCK.pattern}|{_YEAR.pattern}")  # e.g. 9:30
_SENTENCE_END = re.compile(r"(?<![ap]\.m)[.!?。！？]$")
_DAY_AND_NAME = re.compile(r"\d, [A-Z]")  # e.g. Dec 1, Ann
_CAPITALS = re.compile(r"\b[A-Z]{2,}+(?:,? [A-Z]{2,}+){2}\b|\?\s+[A-Z]{2,}+[,.!]")  # e.g. YES THAT WORKS
_SEPARATOR = re.compile(r"[-_]{2,}[^-_]{0,60}[-_]{2,}")  # e.g. --- Original Message ---
_RULER = re.compile(r"([-=_*~#.─━＝])\1{3,}")  # e.g. ======


@dataclass(frozen=True)
class Trimmed:
    text: Untrusted
    notes: tuple[str, ...]  # what was set aside


@dataclass(frozen=True)
class _Head:
    """The lines that a mail client writes above a quoted message."""

    start: int
    end: int
    author: str  # empty if it cannot be told from the other words
    certain: bool  # neither prose nor a form looks like this


@lru_cache(16)  # judging one mail asks for it many times
def own_words(mail: Mail) -> Trimmed:
    """The text without a reply's quoted history, link tails, rulers and wrapping. Nothing is cut for length."""
    text, notes = mail.text.raw, []
    for name, step in (
        ("quoted history", lambda text: _without_history(mail, text)),
        ("link tails", without_tails),
        ("rulers", _without_rulers),
    ):
        if (shorter := step(text)) != text and shorter.strip():
            notes.append(f"set aside {len(text) - len(shorter):,} characters of {name}")
            text = shorter
    # A wide gap stays wider than a space, as it may be all that parts two columns.
    text = "\n".join(re.sub(r"[ \t]{2,}", "  ", line.strip()) for line in text.split("\n"))
    return Trimmed(Untrusted(re.sub(r"\n{3,}", "\n\n", unwrapped(text)).strip()), tuple(notes))


def unquoted(mail: Mail) -> Untrusted:
    """Its own words less every quote, also one that may hold answers."""
    lines = own_words(mail).text.raw.split("\n")
    if head := _first_head(mail, lines, 0):
        del lines[head.start : head.end if any(map(_QUOTE.match, lines[head.end :])) else None]
    opening = {at for at, (one, other) in enumerate(pairwise(lines)) if one.endswith(":") and _QUOTE.match(other)}
    return Untrusted(
        "\n".join(each for at, each in enumerate(lines) if not (at in opening or _QUOTE.match(each))).strip()
    )


def before_files(text: str) -> str:
    """The body alone."""
    return text[: attached.start()] if (attached := _ATTACHED.search(text)) else text


def _without_rulers(text: str) -> str:
    lines = (line for line in text.split("\n") if not _RULER.fullmatch(line.strip()))
    return _RULER.sub(r"\1\1\1", "\n".join(lines))


def _without_history(mail: Mail, text: str) -> str:
    end = len(before_files(text))
    lines = text[:end].split("\n")
    if not (history := _history(mail, lines)):
        return text
    own = "\n".join(lines[: history.start] + lines[history.stop :])
    return f"{own}\n{text[end:]}" if text[end:] else own


def _history(mail: Mail, lines: list[str]) -> range | None:
    """The lines that repeat what the recipient wrote."""
    marked = [bool(_QUOTE.match(line)) for line in lines]
    bare = [line[mark.end() if (mark := _QUOTE.match(line)) else 0 :].strip() for line in lines]
    head = _first_head(mail, bare, 0)
    if head and any(marked[: head.start]):  # it belongs to an older message inside the quote
        head = None
    first = next((at for at in range(head.end if head else 0, len(lines)) if (bare if head else marked)[at]), None)
    if first is None:
        return None
    if marked[first]:
        span = _marked_history(mail, bare, marked, head, first)
    else:
        span = range(head.start, len(lines)) if head and head.certain and head.author else None
    if not span:
        return None
    below = lines[span.stop :] if marked[first] else []
    own = "\n".join(lines[: span.start] + below).strip()
    first = max(first, span.start)
    older = _first_head(mail, bare[: span.stop], first)
    newest = "\n".join(bare[first : older.start if older else span.stop])
    top = takewhile(lambda line: not _signs(mail, line), filter(None, bare[: span.start]))
    brief = sum(map(len, top)) < _BRIEF
    return span if own and _is_reply(mail, head, brief) and not _holds_answers(mail, newest, brief) else None


def _marked_history(mail: Mail, bare: list[str], marked: list[bool], head: _Head | None, first: int) -> range | None:
    """The last run of `>` lines. Those before it have answers below them, which mean little alone."""
    stop = len(marked) - marked[::-1].index(True)
    start = next((at + 1 for at in range(stop - 1, first, -1) if bare[at] and not marked[at]), first)
    below = next(filter(None, bare[stop:]), "--")
    if head and start == first:
        return range(head.start, stop) if head.certain or below == "--" else None
    above = next(filter(None, reversed(bare[:start])), ":")
    introduced = above.endswith((":", "：")) or (mail.automatic and not head)
    return range(start, stop) if (_signs(mail, above) or below == "--") and not introduced else None


def _signs(mail: Mail, line: str) -> bool:
    """Whether the line is the sender's name or its start, or has that name near its end.

    A Japanese mail opens with a sentence that names its sender.
    """
    name, line = mail.sender_name.raw.strip(), line.rstrip(".")
    if not (name and line) or line.endswith("。"):
        return False
    return name.startswith(line) or name.split()[-1] in line[-len(name) - 5 :]


def _first_head(mail: Mail, bare: list[str], start: int) -> _Head | None:
    subject = _topic(mail.subject.raw)
    short = [line if len(line) <= _HEAD_LINE else "" for line in bare]
    fields = [_FIELD.fullmatch(line) for line in short]
    for at in range(start, len(bare)):
        if fields[at] and not (at > start and fields[at - 1]):
            block = [field for field in takewhile(bool, fields[at : at + _HEAD_LINES]) if field]
            if author := _block_author(block, subject):
                above = next((row for row in (at - 1, at - 2) if row >= start and bare[row]), at)
                top = above if _SEPARATOR.fullmatch(short[above]) else at
                return _Head(top, at + len(block), author, any(_names_sender(mail, field[2]) for field in block))
        if short[at].endswith((":", "：")) and (head := _attribution(short, at)):
            return head
    return None


def _block_author(block: list[re.Match[str]], subject: str) -> str:
    """Who wrote the message below a block of `Label: value` lines, if that is the header of a message."""
    dated = [field for field in block if _STAMP.search(ADDRESS.sub("", field[2]))]
    echoes = [field for field in block if subject and _topic(field[2]) == subject]
    people = [field for field in block if field not in dated + echoes]
    if len(block) < 3 or not (people and dated and (echoes or any(ADDRESS.search(field[2]) for field in people))):
        return ""
    return next((field for field in people if field[1].strip().lower() == "from"), people[0])[2]


def _names_sender(mail: Mail, value: str) -> bool:
    return any(word in value.casefold() for word in f"{mail.sender.raw} {mail.sender_name.raw}".casefold().split()[:3])


def _attribution(lines: list[str], at: int) -> _Head | None:
    """A line such as `On 1 Dec 2026, Sam <sam@home.example> wrote:`, in any language. It may be wrapped twice."""
    above = takewhile(
        lambda row: lines[row] and not _SENTENCE_END.search(lines[row]), range(at - 1, max(at - 3, -1), -1)
    )
    rows = [at, *above]
    start = next((row for pattern in (_YEAR, _CLOCK) for row in rows if pattern.search(lines[row])), at)
    line = " ".join(lines[start : at + 1])
    if "<" in line and ADDRESS.search(line):
        return _Head(start, at + 1, line, certain=bool(_STAMP.search(line)))
    stamped = bool(_CLOCK.search(line) and _YEAR.search(line) and has(line, ",", "、"))
    if stamped and (start == at or len(lines[at].split()) <= _SPILLED):
        return _Head(start, at + 1, "", certain=True)
    return _Head(at, at + 1, "", certain=False) if _DAY_AND_NAME.search(lines[at]) else None


def _topic(subject: str) -> str:
    return _PREFIXES.sub("", subject, count=1).strip().casefold()


def _is_reply(mail: Mail, head: _Head | None, brief: bool) -> bool:
    """A forward has References too, and its prefix can be in any language. But it quotes someone else."""
    subject = mail.subject.raw
    prefixes = subject[: match.end()] if (match := _PREFIXES.match(subject)) else ""
    prefix = known[1].lower() if (known := _RE_OR_FWD.match(prefixes)) else ""
    recipients = {address.raw for address in mail.recipients} - {mail.sender.raw}
    if prefix.startswith("fw") or (mail.automatic and not prefix):  # a bounce quotes the mail that it is about
        return False
    if brief and len(recipients) > 1:  # one of them may have been added just now
        return False
    author = head.author.lower() if head else ""
    if addresses := set(ADDRESS.findall(author)):
        threaded = bool(mail.references) or prefixes.endswith((":", "："))
        return threaded and bool(addresses & recipients or (mail.list_id and prefix))
    mailboxes = {word for address in recipients for word in terms(address.partition("@")[0])}
    if mailboxes.intersection(terms(author)):
        return bool(prefix or mail.references)
    return bool(prefix) and not (author and brief)


def _holds_answers(mail: Mail, quoted: str, brief: bool) -> bool:
    """Whether the sender may have typed into the quote: in capitals, under their name, or after its questions."""
    if _CAPITALS.search(quoted):
        return True
    if names := mail.sender_name.raw.split():
        tag = f"(?:{re.escape(names[0])}|{re.escape(''.join(name[0] for name in names))})"
        if re.search(rf"[\[(<【]{tag}[\])>】:]|(?<=[\s\S]\s){tag}(?:[:：>]| -|$)", quoted, re.MULTILINE):
            return True
    parts = [part for piece in re.split(r"(?<=[?？])|(?<=か。)|\n", quoted) if (part := piece.strip())]
    asks = ("?", "？", "か。")
    after = [second for first, second in pairwise(parts) if first.endswith(asks) and not second.endswith(asks)]
    return brief and (len(after) > 1 or any(len(part.encode()) > 15 for part in after))
