"""Delivery: which alerts go out now, and which wait."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from kotonia.home.config import Config
from kotonia.home.config.notify import Channel
from kotonia.home.lock import locked
from kotonia.notify.clock import quiet_until
from kotonia.store import mail, outbox
from kotonia.store.db import Db, connect, file_of, retire_ids
from kotonia.store.outbox import BACK_OFF, FLOOD_PUSHES, Delivery

GATHER = timedelta(minutes=2)  # the longest that an alert waits for the rest of a backlog


def deliver(db: Db, config: Config, now: datetime, *, gather: bool = False) -> list[str]:
    """Push what is due, and return the error of each channel that has failed alerts waiting.

    Between the batches of a backlog, `gather` lets alerts wait a little so that they become one push.
    """
    with locked(file_of(db).with_name("outbox.lock")):  # or two processes would both push the same alert
        retire_ids(db)
        outbox.address(db, [channel.name for channel in config.notify.channels], now)
        turns = []
        for channel in config.notify.channels:
            due = _due(db, outbox.deliveries(db, channel.name), config, now)
            if due and not (gather and mail.backlog(db) and _can_wait(due, now)):
                turns.append((channel, due))
        if turns:
            _serve_at_once(db, config, turns, now)
        return [f"channel {name}: {error}" for name, error in outbox.errors(db).items()]


def next_due(db: Db, config: Config, now: datetime) -> datetime | None:
    """When an alert that is held or has failed can next go out."""
    queues = (outbox.deliveries(db, channel.name) for channel in config.notify.channels)
    return min((when for queue in queues for _, when in _releases(db, queue, config, now)), default=None)


def _releases(db: Db, queue: Sequence[Delivery], config: Config, now: datetime) -> list[tuple[Delivery, datetime]]:
    """Each waiting alert, with the time from which it may cause a push."""
    window, quiet = timedelta(minutes=config.notify.flood_minutes), _quiet(db, queue, config, now)
    pushes: dict[str, set[datetime]] = defaultdict(set)
    for item in queue:
        if item.sent and now - window < item.sent <= now:
            for source in item.sources:
                pushes[source].add(item.sent)
    releases = []
    for item in queue:
        if not (item.sent or item.set_aside):
            holds = [min(pushes[s]) + window for s in item.sources if len(pushes[s]) >= FLOOD_PUSHES]
            if item.retry and item.retry <= now + BACK_OFF[-1]:  # any later, and the clock was set back
                holds.append(item.retry)
            if (morning := quiet[item.account]) and not item.alert.urgent:
                holds.append(morning)
            releases.append((item, max([now, *holds])))
    return releases


def _due(db: Db, queue: Sequence[Delivery], config: Config, now: datetime) -> list[Delivery]:
    """Once one alert is due, the others go along, unless quiet hours hold them or they may have arrived."""
    releases, quiet = _releases(db, queue, config, now), _quiet(db, queue, config, now)
    if all(when > now for _, when in releases):
        return []
    going = [item for item, when in releases if when <= now or not item.unanswered]
    return [item for item in going if item.alert.urgent or not quiet[item.account]]


def _quiet(db: Db, queue: Sequence[Delivery], config: Config, now: datetime) -> dict[str | None, datetime | None]:
    """A pause is a quiet time, and may run into the quiet hours."""
    paused = outbox.paused_until(db, now)
    return {
        account: quiet_until(config, paused or now, account) or paused for account in {item.account for item in queue}
    }


def _can_wait(due: Sequence[Delivery], now: datetime) -> bool:
    return all(abs(now - item.alert.created) < GATHER and not item.alert.urgent for item in due)


def _serve_at_once(db: Db, config: Config, turns: Sequence[tuple[Channel, list[Delivery]]], now: datetime) -> None:
    """Each channel after the first has a thread, so that a slow one delays no other."""
    from concurrent.futures import ThreadPoolExecutor

    from kotonia.notify import sending  # an idle run has nothing to send, and does not wait for it to load

    def serve(path: Path, channel: Channel, due: list[Delivery]) -> None:
        with connect(path) as own:
            sending.serve(own, config, channel, due, now)

    with ThreadPoolExecutor(len(turns)) as threads:
        others = [threads.submit(serve, file_of(db), *turn) for turn in turns[1:]]
        sending.serve(db, config, *turns[0], now)
    for other in others:
        other.result()
