"""Delivery: which alerts go out now, and which wait."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from kotonia.home.config import Config
from kotonia.home.config.notify import Channel
from kotonia.home.lock import locked
from kotonia.notify import reminders
from kotonia.notify.clock import quiet_until
from kotonia.notify.pacing import Pace
from kotonia.store import mail, outbox
from kotonia.store.db import Db, connect, file_of, retire_ids
from kotonia.store.outbox import BACK_OFF, Delivery

GATHER = timedelta(minutes=2)  # the longest that an alert waits for the rest of a backlog


def deliver(db: Db, config: Config, now: datetime, *, gather: bool = False) -> list[str]:
    """Push what is due, and return the error of each channel that has failed alerts waiting.

    Between the batches of a backlog, `gather` lets alerts wait a little so that they become one push.
    """
    with locked(file_of(db).with_name("outbox.lock")):  # or two processes would both push the same alert
        retire_ids(db)
        reminders.refresh(db, config, now)
        outbox.address(db, [channel.name for channel in config.notify.channels], now)
        turns = []
        for channel in config.notify.channels:
            due = _due(_releases(db, channel.name, config, now), now)
            if due and not (gather and mail.backlog(db) and _can_wait(due, now)):
                turns.append((channel, due))
        if turns:
            _serve_at_once(db, config, turns, now)
        return [f"channel {name}: {error}" for name, error in outbox.errors(db).items()]


def next_due(db: Db, config: Config, now: datetime) -> datetime | None:
    """When an alert that is held or has failed can next go out."""
    releases = (each for channel in config.notify.channels for each in _releases(db, channel.name, config, now))
    return min((each.time for each in releases), default=None)


class _Release(NamedTuple):
    delivery: Delivery
    time: datetime  # from which it may cause a push
    goes_along: bool  # with another's push before then


def _releases(db: Db, channel: str, config: Config, now: datetime) -> list[_Release]:
    if not (waiting := [each for each in outbox.deliveries(db, channel) if not each.set_aside]):
        return []
    pace, paused, releases = Pace(db, config, channel, now), outbox.paused_until(db, now), []
    accounts = {account for each in waiting for account in each.accounts}
    quiet = {account: quiet_until(config, paused or now, account) or paused or now for account in accounts}
    for each in waiting:
        alert, holds = each.alert, list(pace.holds(each))
        morning = now if alert.urgent else min(quiet[account] for account in each.accounts)
        if alert.reminder and alert.reminder.latest and morning > alert.reminder.latest:
            morning = min(morning, paused or now)
        goes_along = morning <= now and not (each.unanswered or (alert.urgent and max([now, *holds]) > now))
        if each.retry and each.retry <= now + BACK_OFF[-1]:  # any later, and the clock was set back
            holds.append(each.retry)
        releases.append(_Release(replace(each, folded=pace.folds(each)), max([morning, *holds]), goes_along))
    return releases


def _due(releases: Sequence[_Release], now: datetime) -> list[Delivery]:
    """Once one alert is due, the others go along, unless they are held for the night or may have arrived."""
    if all(each.time > now for each in releases):
        return []
    kinds = {(each.delivery.alert.kind, each.delivery.alert.urgent) for each in releases if each.time <= now}

    def costs_no_push(delivery: Delivery) -> bool:
        return (delivery.alert.kind, delivery.alert.urgent) in kinds

    going = [each for each in releases if each.time <= now or each.goes_along]
    return [each.delivery for each in going if not each.delivery.folded or costs_no_push(each.delivery)]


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
