"""Which mail or item the owner's words mean. Code decides, so no mail can talk the model into another's."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kotonia.agent.context import Context
from kotonia.agent.retrieve import retrieve
from kotonia.agent.wording import say
from kotonia.errors import ConfigError
from kotonia.store import cards, items, search
from kotonia.store.items import Item
from kotonia.store.mail import StoredMail
from kotonia.text.words import key_stems, keywords, stems

_OPENING = 2000  # characters of a mail in which a name for it may stand

# "#12", "[12]" or "mail 12", but not "order #2280".
_NUMBERED = re.compile(
    r"(?i)(?:(?:^|\b(?:in|to|of|for|from|about|is|was|does|did|me|show|open|read|summari[sz]e) ) *#|\["
    r"|\b(?:e?mail|message|alert) #?|メール ?)(\d{1,12})(?![,.:]?\d|[月日件])"
)
_POINTER = re.compile(r"(?i)\b(?:it|that|this)'?s?\b|そ[のれ]")  # e.g. that's
_PLACES = (("first", "最初", "1番目", "1つ目"), ("second", "2番目", "2つ目"), ("third", "3番目", "3つ目"))


class Target(NamedTuple):
    number: int
    is_plain: bool = True  # nothing else fits


def numbered(ctx: Context, words: str) -> int | None:
    """The mail that "#12", "mail 12" or "the second one" means."""
    if match := _NUMBERED.search(words):
        return int(match[1])
    for mail_id, (english, *japanese) in zip(ctx.shown, _PLACES, strict=False):
        if re.search(
            rf"(?i)\b{english} (?:one|e?mail)\b|(?:^|the ){english}$|(?:{'|'.join(japanese)})(?:[のはをに]|$)", words
        ):
            return mail_id
    return None


def mail(ctx: Context, about: str) -> Target:
    """By number, by the words, or if they only point, the mail that was last shown."""
    if found := _by_number(ctx, about):
        return found
    if not key_stems(about) and ctx.shown:
        return Target(ctx.shown[0], len(ctx.shown) == 1)
    hits = retrieve(ctx, about if key_stems(about) else ctx.words)
    named = [each for each in hits if key_stems(about) <= _heading(each) and not each.outgoing]
    if ctx.shown and _POINTER.search(about) and not any(key_stems(about) & _heading(each) for each in hits[:1]):
        return Target(ctx.shown[0], is_plain=False)  # "before that's due"
    if not hits:
        raise ConfigError(ctx.say("not_found"))
    return Target((named or hits)[0].id, bool(key_stems(about)) and len(named) == 1)


def item(ctx: Context, about: str, among: Sequence[Item]) -> Target:
    """It is plain if just one has all the words in its name or its sender's."""
    if found := _by_number(ctx, about):  # "the first one" may count another list than the owner does
        return Target(found.number, found.is_plain and (ctx.is_command or str(found.number) in about))
    if not (key_stems(about) or ctx.shown or ctx.is_command) and key_stems(ctx.words):  # there is nothing to point to
        return Target(item(ctx, ctx.words, among).number, is_plain=False)
    if wanted := key_stems(about):
        fitting = [each for each in among if wanted <= _name(ctx, each) and not each.warnings]
    else:
        fitting = [each for number in ctx.shown for each in items.find(ctx.db, number) if each in among]
    if len({each.id for each in fitting}) == 1:
        return Target(fitting[0].number)
    if not wanted and ctx.shown and not fitting:
        return Target(ctx.shown[0], len(ctx.shown) == 1)
    unpaid = [each for each in fitting if not (each.perhaps_paid or each.claim)]  # this month's bill, not the last
    fitting = unpaid or fitting
    near = _nearest(ctx, about, fitting or among) if wanted else fitting
    if not near or (wanted and not wanted & _words(ctx, near[0]) and _is_a_sender(ctx, about)):
        raise ConfigError(ctx.say("no_such_item"))
    said = wanted | key_stems(ctx.words)
    siblings = sorted((each for each in near if each.mail_id == near[0].mail_id), key=lambda each: each.kind == "event")
    best = max(siblings, key=lambda each: len(said & _own_name(each)))
    are_all_meant = not (said & _own_name(best) or siblings[-1].kind == "event")  # a paid booking still takes place
    return Target((are_all_meant and best.mail_id) or best.number, is_plain=False)


def is_a_name(ctx: Context, about: str) -> bool:
    """Whether the words only point or name: all of them are in one item or its mail. "Half of the rent" is no name."""
    if not (wanted := key_stems(about)) or _by_number(ctx, about):
        return True
    return any(wanted <= _words(ctx, each) for each in [*ctx.items.settled(), *items.not_closed(ctx.db)])


def _by_number(ctx: Context, about: str) -> Target | None:
    """Outside a command, a bare number may as well be an invoice's."""
    if number := numbered(ctx, about):
        return Target(number)
    return Target(int(about), ctx.is_command) if about.isdecimal() and len(about) < 13 else None


def _nearest(ctx: Context, about: str, among: Sequence[Item]) -> list[Item]:
    """A reminder has no mail, and goes by its words. What a doubtful sender demands is seldom what was paid.

    The mail that was just shown comes first, unless another has more of the words.
    """
    hits = retrieve(ctx, about, items.mail_ids(ctx.db, *(each.id for each in among)), question=ctx.words)
    having = {each.id: len(key_stems(about) & _said(ctx, each)) for each in hits}
    most = max(having.values(), default=0)
    last = [number for number in ctx.shown[:1] if having.get(number, 0) == most]
    found = [each for each in among if not each.mail_id and key_stems(about) & _name(ctx, each)]
    numbers = [*last, *sorted(having, key=lambda number: having[number] < len(key_stems(about)))]
    found += [each for number in numbers for each in items.of_mail(ctx.db, number) if each in among]
    return sorted(found, key=lambda each: bool(each.warnings))


def _is_a_sender(ctx: Context, words: str) -> bool:
    """Then the nearest item of somebody else's is not meant."""
    return bool(search.find(ctx.db, " ".join(f'from:"{each}"' for each in keywords(words)), 1))


def _words(ctx: Context, item: Item) -> set[str]:
    stored = ctx.items.mail_of(item)
    return _name(ctx, item) | (_said(ctx, stored) if stored else set())


def _said(ctx: Context, stored: StoredMail) -> set[str]:
    """The gist may have the everyday word for its sender."""
    card = cards.get(ctx.db, stored.id)
    return _heading(stored) | stems(f"{stored.mail.text.raw[:_OPENING]} {card.gist.raw if card else ''}")


def _name(ctx: Context, item: Item) -> set[str]:
    stored = ctx.items.mail_of(item)
    return _own_name(item) | _heading(stored) if stored else _own_name(item)


def _own_name(item: Item) -> set[str]:
    return stems(" ".join([item.what.raw, item.reference.raw if item.reference else "", *say(f"kind_{item.kind}")]))


def _heading(stored: StoredMail) -> set[str]:
    return stems(f"{stored.mail.from_line.raw} {stored.mail.subject.raw}")
