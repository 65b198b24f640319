"""Acting on a button. It needs no model, and does not wait for a run."""

from datetime import datetime

from kotonia.agenda.actions import Actions
from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.notify.buttons import Press
from kotonia.notify.clock import local, next_at
from kotonia.notify.reminders import LEAST_SNOOZE, REMIND_AT, last_call
from kotonia.notify.wording import say
from kotonia.store import alerts, approvals, phone
from kotonia.store.db import Db, transaction
from kotonia.text.wording import Words
from kotonia.trust import Untrusted


def act(db: Db, config: Config, channel: str, press: Press, at: datetime) -> Words | None:
    """The answer, unless it is used up. `at` is when it was pressed, which may be before the box came back."""
    if at.timestamp() > press.expires:
        return None
    if press.mark and press.mark != phone.mark_of(db, press.item):
        return _refuse(db, config, press, at)
    actions = Actions(db, config, f"phone: {channel}", at.astimezone(config.zone))
    try:
        with transaction(db):
            return _carry_out(actions, press) if phone.note_press(db, press.action, press.item, press.expires) else None
    except ConfigError:  # the mail has since been forgotten
        return None


def _carry_out(actions: Actions, press: Press) -> Words | None:
    match press.action:
        case "done":
            actions.done(press.item)
        case "snooze":
            actions.snooze(press.item, until := _snooze_end(actions, press.item))
            return say("pressed_snooze", local(until, actions.config))
        case "noise":
            actions.feedback(press.item, wanted=False)
            actions.done(press.item)
        case "wanted":
            actions.feedback(press.item, wanted=True)
        case consent if press.item in (each.id for each in approvals.pending(actions.db, actions.now)):
            actions.settle(press.item, "denied" if consent == "no" else consent)
        case _ if not phone.is_asked(actions.db, press.item):  # a question in chat finds its answer among the presses
            return None
    return say(f"pressed_{press.action}")


def _snooze_end(actions: Actions, number: int) -> datetime:
    """The next morning, or sooner if that is too late."""
    config, now = actions.config, actions.now
    calls = [last_call(item.due, config, now) for item in actions.meant(number) if item.due and not item.closed]
    return min([next_at(REMIND_AT, config, now + LEAST_SNOOZE), *filter(None, calls)]).astimezone(config.zone)


def _refuse(db: Db, config: Config, press: Press, at: datetime) -> Words | None:
    """ntfy has no way to answer a press, so the reason is a notice too."""
    answer, key = say("not_that_item", press.item), f"refused:{press.item}:{press.mark}"
    title, body = (Untrusted(each.to(config.language)) for each in (say("press_refused"), answer))
    return answer if alerts.add(db, "notice", key, title, body, now=at) else None
