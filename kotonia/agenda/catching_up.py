"""What the owner is told of catching up: how far it is, and the first brief when it ends."""

from datetime import timedelta

from kotonia.agenda import bills, brief, events
from kotonia.agenda.items import Items
from kotonia.agenda.lines import Lines
from kotonia.agenda.wording import say
from kotonia.store import old_mail
from kotonia.store.db import Db
from kotonia.text.wording import Words, day, listed

_AHEAD = timedelta(days=14)  # of the events in the first brief


def note(db: Db) -> Words | None:
    """For below a list or a sum, while it may lack something."""
    state, left = old_mail.state(db), old_mail.waiting(db)
    if not state.active or not (left or state.fetching):
        return None
    seconds = state.seconds_for(left)
    parts = [
        say("catching_up", left, state.read + left) if left else say("catching_up_soon"),
        state.fetching and left and say("more_to_fetch"),
        seconds is not None and not state.problem and say("time_left", max(round(seconds / 60), 1)),
        state.problem and say("held_up", state.problem),
    ]
    return listed(parts, (" ", ""))


def first_brief(items: Items, read: int) -> tuple[str, str]:
    """Its title and its text."""
    lines, left = Lines(items), old_mail.waiting(items.db)
    text = [lines.say("past_budget", old_mail.BUDGET // 3600, left)] if left else []
    text += brief.written(lines, brief.gather(items, items.now - timedelta(days=1)))
    coming = events.between(items, items.today + timedelta(1), items.today + _AHEAD)

    def dated(planned: events.Planned) -> str:
        return f"{day(planned.start.date()).to(lines.language)} {lines.event(planned)}"

    text += lines.section(lines.say("coming"), [each for each in coming if not each.called_off], dated, brief.OTHERS)
    return lines.say("caught_up", read), "\n".join([*text, lines.say("bills"), *bills.owed(lines)])
