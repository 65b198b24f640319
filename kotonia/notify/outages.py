"""Telling the owner once that a part has stopped working, and once that it works again."""

import logging
from collections.abc import Mapping
from datetime import datetime, timedelta

from kotonia.errors import DeliveryError
from kotonia.home.config import Config
from kotonia.notify import channels
from kotonia.notify.clock import local
from kotonia.store import alerts, outbox
from kotonia.store.db import Db, next_id, transaction
from kotonia.store.outbox import Outage
from kotonia.trust import Untrusted

EDITED = ("config.toml", "HEARTBEAT.md")  # these do not mend themselves, so they get no grace

log = logging.getLogger(__name__)


def review(db: Db, config: Config, problems: Mapping[str, str | None], now: datetime) -> None:
    """`problems` has this run's error, or None, for each part that it tried. Channels are added here."""
    with transaction(db):
        known, failing = outbox.outages(db), outbox.errors(db)
        parts = {f"channel {channel.name}": failing.get(channel.name) for channel in config.notify.channels}
        parts |= problems
        for part, error in parts.items():
            if error:
                _failed(db, config, known.get(part) or Outage(part, now, error, told=False), error, now)
            elif part in known:
                _recovered(db, config, known[part], now)
        accounts = {f"account {account.name}" for account in config.accounts}
        for part in known.keys() - parts.keys() - accounts:
            if part.startswith(("account ", "channel ")):  # no longer in config.toml
                outbox.end_outage(db, part)


def ping(db: Db, config: Config) -> None:
    """Tell the owner's monitor that a run has ended. With every channel down, let its alarm go off."""
    names = {channel.name for channel in config.notify.channels}
    if config.notify.ping_url and not (names and names <= outbox.errors(db).keys()):
        try:
            channels.ping(config.notify.ping_url)
        except DeliveryError as error:
            log.warning("ping_url: %s", error)


def _failed(db: Db, config: Config, outage: Outage, error: str, now: datetime) -> None:
    part, since, told = outage.part, min(outage.since, now), outage.told
    if part in EDITED:
        if not told or error != outage.error:
            _tell(db, f"{part} has a mistake", error, now)
        told = True
    elif not told and now - since >= timedelta(minutes=config.notify.grace_minutes):
        _tell(db, f"Not working: {part}", f"Since {local(since, config)}. {error}", now)
        told = True
    outbox.save_outage(db, Outage(part, since, error, told))


def _recovered(db: Db, config: Config, outage: Outage, now: datetime) -> None:
    if outage.told:
        text = f"It failed from {local(outage.since, config)} until {local(now, config)}."
        _tell(db, f"Working again: {outage.part}", text, now)
    outbox.end_outage(db, outage.part)


def _tell(db: Db, title: str, text: str, now: datetime) -> None:
    alerts.add(db, "notice", f"outage:{next_id(db)}", Untrusted(title), Untrusted(text), now=now)
