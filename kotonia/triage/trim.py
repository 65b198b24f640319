"""Cutting a mail down to what its sender is saying now."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from kotonia.text.mail import Mail
from kotonia.trust import Untrusted

BUDGET = 320  # tokens of body that the model reads, at most
_SHORT_LINE = 400  # the patterns below look at no more of a line than this

_HISTORY = re.compile(
    r"-{2,} ?(Original Message|元のメッセージ) ?-{2,}|(From|差出人): .*\n(Sent|Date|送信日時): ",
    re.IGNORECASE,
)
_ATTRIBUTION = re.compile(r"On .*\d.*wrote:$|\d{4}[年/].*(>|のメール|書きました)[:：]$|.{0,80} wrote:$")
_ATTACHED = re.compile(r"(\n\[(?:Attachment: |Attached message|Calendar invitation))")
_FORWARD = re.compile(r"\s*(fwd?|転送)\s*[:：]", re.IGNORECASE)
_FOOTER = re.compile(
    r"unsubscribe|opt[- ]out|all rights reserved|privacy (policy|notice)|©|view (this email |it )?in (your |a )?browser"
    r"|(manage|update|change) (your )?(e-?mail |notification )?(preferences|subscriptions?)|^sent from my "
    r"|you('re| are)? (receiv(e|ed|ing)|get(ting)?|got) this|this (e-?mail|message) was sent to|intended recipient"
    r"|do not reply to this|registered (office|in england)|配信(停止|解除)|送信専用|無断転載",
    re.IGNORECASE,
)
_LINK = re.compile(r"<?https?://([^/\s>]{1,253})[!-=?-~]*>?")
_RULER = re.compile(r"([-=_*~#.─━＝])\1{3,}")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)[ \t]+|(?<=[。！？])|\n")
_WRAPPED = re.compile(r"(?<=[^\n]{55}[\w,])\n(?=[a-z])")
SALIENT = re.compile(
    r"[?？$£€¥円]|\b(please|could you|can you|let me know|due|deadline|must|need|by \w+day|failed|expires?)\b"
    r"|ください|お願い|期限|までに",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Trimmed:
    text: Untrusted  # what the model reads
    own: Untrusted  # the same before the cut for length
    notes: tuple[str, ...]


def sentences(text: str) -> list[str]:
    parts = (part.strip() for part in _SENTENCE_END.split(_WRAPPED.sub(" ", text)))
    return [part for part in parts if part]


def trim(
    mail: Mail, count: Callable[[str], int], keywords: frozenset[str] = frozenset(), budget: int = BUDGET
) -> Trimmed:
    """The sender's own words. If they are long: their start, their end, their asks, and what the rules name."""
    notes: list[str] = []
    own = own_words(mail, notes)
    text = own.raw
    if len(text) > budget * 8 or count(text) > budget:
        text = _shortened(text, count, keywords, budget)
        notes.append(f"trimmed {len(own.raw) - len(text)} characters for length")
    return Trimmed(Untrusted(text), own, tuple(notes))


def own_words(mail: Mail, notes: list[str] | None = None) -> Untrusted:
    """The text without quoted history, footers and link tails. What was dropped is added to `notes`."""
    text = mail.text.raw
    steps = ("quoted history", _without_history), ("footers and links", _without_clutter)
    for name, step in steps[bool(_FORWARD.match(mail.subject.raw)) :]:  # a forward's point is the quoted part
        if (shorter := step(text)).strip() and shorter != text:
            if notes is not None:
                notes.append(f"trimmed {len(text) - len(shorter)} characters of {name}")
            text = shorter
    return Untrusted("\n".join(" ".join(words) for line in text.split("\n") if (words := line.split())))


def _without_history(text: str) -> str:
    text, mark, attached = _ATTACHED.split(text, maxsplit=1) if _ATTACHED.search(text) else (text, "", "")
    lines, kept = text.split("\n"), []
    for number, line in enumerate(lines):
        start = line[:_SHORT_LINE].strip()
        if _HISTORY.match("\n".join(part[:_SHORT_LINE].strip() for part in lines[number : number + 2])):
            break
        if _ATTRIBUTION.match(start):
            following = next((later for later in lines[number + 1 : number + 4] if later.strip()), ">")
            if not following.startswith(">") and start.startswith("On "):  # history without quote marks
                break
        elif not start.startswith(">"):
            kept.append(line)
    return "\n".join(kept) + mark + attached


def _without_clutter(text: str) -> str:
    text = _RULER.sub("", _LINK.sub(r"\1", text))
    return "\n".join(
        " ".join(part for part in sentences(line) if len(part) > _SHORT_LINE or not _FOOTER.search(part))
        if _FOOTER.search(line)
        else line
        for line in text.split("\n")
    )


def _shortened(text: str, count: Callable[[str], int], keywords: frozenset[str], room: int) -> str:
    parts = [part[at : at + 200] for part in sentences(text) for at in range(0, len(part), 200)]

    def worth(index: int) -> float:
        words = {word[:5] for word in re.findall(r"\w+", parts[index].lower())}
        place = 4 / (1 + index) + 2 / math.sqrt(len(parts) - index)
        return place + 1.5 * bool(SALIENT.search(parts[index])) + min(2, len(words & keywords))

    kept: dict[int, str] = {}
    for index in sorted(range(len(parts)), key=worth, reverse=True)[:100]:
        if parts[index] not in kept.values() and (cost := count(parts[index]) + 1) <= room:
            kept[index] = parts[index]
            room -= cost
    return " ".join(kept[i] if i == 0 or i - 1 in kept else f"… {kept[i]}" for i in sorted(kept))
