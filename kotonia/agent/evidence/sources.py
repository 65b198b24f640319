"""Mail as something to answer from: one mail, or its whole matter with the newest word first."""

from collections.abc import Iterable

from kotonia.agent.context import Context, Source
from kotonia.cards.occurrences import invited_at
from kotonia.cards.trim import own_words
from kotonia.store import cards, search, threads
from kotonia.store.mail import StoredMail
from kotonia.text.sentences import is_japanese
from kotonia.trust import Untrusted, line

READ = 30_000  # characters of a mail
MATTER, MATTERS = 6, 3  # mails in a matter, and matters that the model reads for one question


def source_of(ctx: Context, stored: StoredMail, *, whole: bool = False) -> Source:
    """Without `whole`, quoted history and footers are left out."""
    mail = stored.mail
    who = f"me, to {line(mail.recipients[0], 60)}" if stored.outgoing and mail.recipients else ""
    who = who or f"{line(mail.sender_name, 60)} {line(Untrusted(mail.sender.raw[-60:]))}".strip()
    heading = f"From: {who}\nSubject: {line(mail.subject, 120)}"
    if start := invited_at(mail, ctx.config.zone):  # the model cannot convert a zone
        heading += f"\nStarts, in my time zone: {start:%A %d %B %Y, %H:%M}"
    text = Untrusted((mail.text if whole else own_words(mail).text).raw[:READ])
    citation = Untrusted(ctx.lines().cited_with_facts(stored))
    card = cards.get(ctx.db, stored.id) if is_japanese(text.raw) else None  # the model reads English far better
    gist = card.points[0].gist if card and card.points else None
    day = ctx.day(mail.date)
    return Source(str(stored.id), citation, Untrusted(heading), text, day, own=stored.outgoing, gist=gist)


def matters(ctx: Context, found: Iterable[StoredMail]) -> list[list[StoredMail]]:
    """The first few that the mails belong to."""
    read: list[list[StoredMail]] = []
    for stored in found:
        if len(read) < MATTERS and not any(stored in mails for mails in read):
            read.append(matter(ctx, stored))
    return read


def matter(ctx: Context, stored: StoredMail) -> list[StoredMail]:
    """The mail with its thread and what followed it, newest first. A stranger who cites the thread is no part of it."""
    db, items = ctx.db, ctx.items
    ids = {stored.id}
    for other in search.load(db, threads.members(db, stored)):
        earlier, later = sorted((stored, other), key=lambda each: each.arrived)
        if later.outgoing or items.senders.takes_part(earlier, later):
            ids.add(other.id)
    unfollowed = list(ids)
    while unfollowed:
        new = set(threads.same_matter(db, unfollowed.pop())) - ids
        ids |= new
        unfollowed += new
    found = sorted(search.load(db, ids), key=lambda each: (each.arrived, each.id), reverse=True)
    return found[:MATTER] if stored in found[:MATTER] else [*found[: MATTER - 1], stored]
