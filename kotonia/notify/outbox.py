"""Delivery: which alerts go out now, in how many pushes, and what follows a failure."""

import fcntl
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from kotonia import progress
from kotonia.errors import DeliveryError
from kotonia.home.config import Config
from kotonia.home.config.notify import Channel
from kotonia.notify import message
from kotonia.notify.channels import Apprise, Ntfy, RefusedError, open_channel
from kotonia.notify.clock import quiet_until
from kotonia.store import mail, outbox
from kotonia.store.db import Db, file_of, retire_ids
from kotonia.store.outbox import Delivery

GATHER = timedelta(minutes=2)  # the longest that an alert waits for the rest of a backlog
FLOOD_PUSHES = 3
BACK_OFF = [timedelta(seconds=seconds) for seconds in (1, 4, 15, 60, 240, 900)]
PATIENCE = 2  # failures after which a push is suspected of being the cause


def deliver(db: Db, config: Config, now: datetime, *, gather: bool = False) -> list[str]:
    """Push what is due, and return the error of each channel that has failed alerts waiting.

    Between the batches of a backlog, `gather` lets alerts wait a little so that they become one push.
    """
    with _alone(db):
        retire_ids(db)
        outbox.address(db, [channel.name for channel in config.notify.channels], now)
        failing = outbox.errors(db)
        for channel in sorted(config.notify.channels, key=lambda channel: channel.name in failing):
            due = _due(outbox.deliveries(db, channel.name), config, now)
            if due and not (gather and mail.backlog(db) and _can_wait(due, now)):
                _serve(db, config, channel, due, now)
        return [f"channel {name}: {error}" for name, error in outbox.errors(db).items()]


def next_due(db: Db, config: Config, now: datetime) -> datetime | None:
    """When an alert that is held or has failed can next go out."""
    queues = (outbox.deliveries(db, channel.name) for channel in config.notify.channels)
    return min((when for queue in queues for _, when in _releases(queue, config, now)), default=None)


def _releases(queue: Sequence[Delivery], config: Config, now: datetime) -> list[tuple[Delivery, datetime]]:
    """Each waiting alert, with the time from which it may cause a push."""
    window, quiet = timedelta(minutes=config.notify.flood_minutes), _quiet(queue, config, now)
    pushes: dict[str, set[datetime]] = defaultdict(set)
    for item in queue:
        if item.sent and now - window < item.sent <= now:
            for source in item.sources:
                pushes[source].add(item.sent)
    releases = []
    for item in queue:
        if not item.sent:
            holds = [min(pushes[s]) + window for s in item.sources if len(pushes[s]) >= FLOOD_PUSHES]
            if item.retry and item.retry <= now + BACK_OFF[-1]:  # any later, and the clock was set back
                holds.append(item.retry)
            if (morning := quiet[item.account]) and not item.alert.urgent:
                holds.append(morning)
            releases.append((item, max([now, *holds])))
    return releases


def _due(queue: Sequence[Delivery], config: Config, now: datetime) -> list[Delivery]:
    """Once one alert is due, the others go along, unless quiet hours hold them."""
    releases, quiet = _releases(queue, config, now), _quiet(queue, config, now)
    if all(when > now for _, when in releases):
        return []
    return [item for item, _ in releases if item.alert.urgent or not quiet[item.account]]


def _quiet(queue: Sequence[Delivery], config: Config, now: datetime) -> dict[str | None, datetime | None]:
    return {account: quiet_until(config, now, account) for account in {item.account for item in queue}}


def _can_wait(due: Sequence[Delivery], now: datetime) -> bool:
    return all(abs(now - item.alert.created) < GATHER and not item.alert.urgent for item in due)


def _serve(db: Db, config: Config, channel: Channel, due: Sequence[Delivery], now: datetime) -> None:
    ids = [item.alert.id for item in due]
    outbox.count_attempt(db, channel.name, ids)
    batches: dict[object, list[Delivery]] = defaultdict(list)
    for item in sorted(due, key=lambda item: not item.alert.urgent):
        batches[item.alert.id if item.alert.kind == "task" else item.alert.kind].append(item)
    try:
        courier = _Courier(db, channel.name, open_channel(channel), config.notify.content, now)
        courier.send_all(list(batches.values()))
    except DeliveryError as error:
        wait = BACK_OFF[min(min(item.attempts for item in due), len(BACK_OFF) - 1)]
        outbox.mark_failed(db, channel.name, ids, str(error), now + wait)


@dataclass(frozen=True)
class _Courier:
    db: Db
    name: str
    channel: Ntfy | Apprise
    content: bool
    now: datetime

    def send_all(self, batches: Sequence[Sequence[Delivery]]) -> None:
        """A refused push does not stop the next. An unreachable channel stops them all."""
        refusal = None
        for batch in batches:
            try:
                self._send(batch)
            except RefusedError as error:
                refusal = error
        if refusal:
            raise refusal

    def _send(self, batch: Sequence[Delivery]) -> None:
        """Halve a push that keeps being refused. The alert at fault ends up alone, and goes without text."""
        links = frozenset() if self.channel.may_preview else outbox.vouched(self.db)
        push = message.compose(self.db, batch, self.channel.limit, links) if self.content else None
        try:
            self._push(batch, push or message.bare(batch))
        except RefusedError:
            if not push or max(item.attempts for item in batch) < PATIENCE:
                raise
            if half := len(batch) // 2:
                self._send(batch[:half])
                self._send(batch[half:])
            else:
                self._push(batch, message.bare(batch))

    def _push(self, batch: Sequence[Delivery], push: message.Push) -> None:
        progress.beat()
        self.channel.send(push)
        outbox.mark_sent(self.db, self.name, [item.alert.id for item in batch], self.now)


@contextmanager
def _alone(db: Db) -> Iterator[None]:
    """Two processes that delivered at once would both push the same alert."""
    path = file_of(db).with_name("outbox.lock")
    path.touch(mode=0o600)
    with path.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
