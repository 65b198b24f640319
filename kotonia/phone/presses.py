"""Acting on a button. It needs no model, and does not wait for a run."""

from datetime import datetime, timedelta

from kotonia.agenda.actions import Actions
from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.notify.buttons import Press
from kotonia.notify.clock import next_at
from kotonia.notify.reminders import REMIND_AT
from kotonia.store import approvals, phone
from kotonia.store.db import Db, transaction

_LEAST_SNOOZE = timedelta(hours=3)


def act(db: Db, config: Config, channel: str, press: Press, at: datetime) -> bool:
    """Whether it changed anything. `at` is when it was pressed, which may be before the box came back."""
    if at.timestamp() > press.expires:
        return False
    actions = Actions(db, f"phone: {channel}", at.astimezone(config.zone))
    try:
        with transaction(db):
            if not phone.note_press(db, *press):
                return False
            match press.action:
                case "done":
                    actions.done(press.item)
                case "snooze":
                    morning = next_at(REMIND_AT, config, at + _LEAST_SNOOZE)
                    actions.snooze(press.item, morning.astimezone(config.zone))
                case "noise":
                    actions.feedback(press.item, wanted=False)
                    actions.done(press.item)
                case "wanted":
                    actions.feedback(press.item, wanted=True)
                case consent if press.item in (each.id for each in approvals.pending(db, at)):
                    actions.settle(press.item, "denied" if consent == "no" else consent)
                case _:  # a question in chat, which finds its answer among the presses
                    return phone.is_asked(db, press.item)
    except ConfigError:  # the mail has since been forgotten
        return False
    return True
