"""Which messages of a folder are new: at the first look, at later ones, and after a renumbering."""

import logging
from collections import Counter
from datetime import datetime, timedelta

from kotonia.mail.folders import Folder
from kotonia.mail.source import Mailbox
from kotonia.store import cursors
from kotonia.store.cursors import Cursor
from kotonia.store.db import Db, moment

DAY = 86400
FEW = 50  # messages; more than this with odd dates are a migration, and not the owner's filing

log = logging.getLogger(__name__)


def discover(
    db: Db, source: Mailbox, account: str, folder: Folder, watched: bool, look_back: timedelta, now: datetime
) -> int:
    """Open the folder and note its new messages as due. Returns the id of its cursor."""
    source.open(folder)
    old = cursors.get(db, account, folder.name, watched)
    if old and old.origin == source.origin and (changes := source.changes(old.position)):
        position, keys = changes
        cursors.advance(db, old.id, position, now.timestamp(), keys)
        return old.id
    position, arrivals = source.survey()
    horizon = old.horizon if old else (now - look_back).timestamp() // 1
    if old:
        new = _new_after_renumbering(source, old, cursors.dealt_with(db, old.id), arrivals)
        log.info("%s: %s was renumbered; %d messages are fetched again.", account, folder.name, len(new))
    else:
        new = {key for key, arrived in arrivals.items() if arrived >= horizon}
    cursor = Cursor(account, folder.name, watched, source.origin, position, horizon, now.timestamp())
    return cursors.start(db, cursor, arrivals, new)


def _new_after_renumbering(
    source: Mailbox, old: Cursor, before: list[tuple[float, bool]], arrivals: dict[str, float]
) -> set[str]:
    """The keys mean nothing now, so messages are recognised by the second in which they arrived.

    A cut-off date would not do: mail that was moved in meanwhile can be older than mail that was passed over.
    """
    recent = max(old.horizon, old.checked - DAY)
    # Recent mail that is still stored is left out, and so fetched again: its hash is surer than its date.
    expected = Counter(arrived for arrived, stored in before if arrived < recent or not stored)
    strangers = []
    for key, arrived in arrivals.items():
        if expected[arrived]:
            expected[arrived] -= 1
        else:
            strangers.append(key)
    vanished, recognised = expected.total(), len(arrivals) - len(strangers)

    fresh = [key for key in strangers if arrivals[key] >= recent]
    if vanished and not recognised:  # perhaps a copy that gave all mail today's date
        redated = source.written_before(fresh, moment(recent - DAY))
        if len(redated) > min(FEW, vanished // 2):
            fresh = [key for key in fresh if key not in redated]

    moved_in = [key for key in strangers if arrivals[key] < recent]
    dates = {arrived for arrived, _ in before}
    familiar = sum(arrived in dates for arrived in arrivals.values())
    replaced = source.origin != old.origin or min(vanished, len(moved_in)) > FEW
    if replaced and len(moved_in) > familiar:  # this is another mailbox, and that is its old mail
        return set(fresh)
    return {*fresh, *moved_in}
