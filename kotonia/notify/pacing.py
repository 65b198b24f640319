"""How often a channel is pushed to, so that a flood neither uses up its day nor crowds out other mail."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from kotonia.home.config import Config
from kotonia.store import outbox
from kotonia.store.db import Db
from kotonia.store.outbox import Delivery

FLOOD_PUSHES = 3  # that one sender or thread gets in `flood_minutes`
# Pushes in the last 24 hours from which the rest are folded. ntfy.sh takes 250 a day.
FOR_A_SENDER, FOR_THE_BUSY, FOR_ALL = 12, 90, 140
FOLDED, FOLDED_IF_URGENT = timedelta(hours=1), timedelta(minutes=30)  # between two pushes from then on

_ALL = "all"


class Pace:
    """Urgent mail is counted apart, so that a sender's other mail cannot hold it back."""

    def __init__(self, db: Db, config: Config, channel: str, now: datetime) -> None:
        self._window, self._now = timedelta(minutes=config.notify.flood_minutes), now
        self._pushes = outbox.pushes(db, channel, now)

    def holds(self, delivery: Delivery) -> Iterator[datetime]:
        """Each time until which it may cause no push."""
        for source in _sources(delivery)[0] if self._window else ():
            if len(recent := [at for at in self._pushes[source] if at > self._now - self._window]) >= FLOOD_PUSHES:
                yield recent[-FLOOD_PUSHES] + self._window
        for source in self._spent(delivery):
            yield self._pushes[source][-1] + (FOLDED_IF_URGENT if delivery.alert.urgent else FOLDED)

    def folds(self, delivery: Delivery) -> bool:
        return bool(self._spent(delivery))

    def _spent(self, delivery: Delivery) -> list[str]:
        """The sources whose day is used up. Reminders and reports are the owner's own, and never wait."""
        if not self._window or delivery.alert.kind != "mail":
            return []
        (own, organisation, alike), total = _sources(delivery), len(self._pushes[_ALL])
        counted = own + (organisation if total >= FOR_THE_BUSY else [])
        spent = [source for source in counted if len(self._pushes[source]) >= FOR_A_SENDER]
        return spent + ([alike] if total >= FOR_ALL and self._pushes[alike] else [])


def count(db: Db, channel: str, batch: Sequence[Delivery], now: datetime) -> None:
    sources = {_ALL}
    for own, organisation, alike in map(_sources, batch):
        sources.update(own, organisation, [alike])
    outbox.count_push(db, channel, sources, now)


def _sources(delivery: Delivery) -> tuple[list[str], list[str], str]:
    """Its sender and thread, its sender's domain, and all mail that is as urgent."""
    mark = "urgent" if delivery.alert.urgent else delivery.alert.kind
    domain = [f"{mark} @{each.rpartition('@')[2]}" for each in delivery.sources[:1]]
    return [f"{mark} {each}" for each in delivery.sources], domain, mark
