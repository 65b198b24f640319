"""One channel's turn: its due alerts as pushes, and what follows a failure."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from kotonia import progress
from kotonia.agenda import follow
from kotonia.errors import BusyError, DeliveryError, RefusedError, UnansweredError
from kotonia.home.config import Config
from kotonia.home.config.notify import Channel
from kotonia.notify import channels, pacing
from kotonia.notify.buttons import Signer
from kotonia.notify.compose import Composer
from kotonia.notify.message import Push
from kotonia.store import outbox, phone
from kotonia.store.db import Db, transaction
from kotonia.store.outbox import BACK_OFF, Delivery

TURN = 30  # seconds after which a channel starts no further push; the rest go at the next turn
SUSPECT_AFTER = 2  # failures after which a push is suspected of being the cause
_URGENT_ALONE = 10  # in one turn
_AFTER_NO_ANSWER = (timedelta(minutes=1), timedelta(minutes=15))


def serve(db: Db, config: Config, channel: Channel, due: Sequence[Delivery], now: datetime) -> None:
    ids = [item.alert.id for item in due]
    outbox.count_attempt(db, channel.name, ids)
    try:
        _ChannelSender(db, config, channel, now).send_all(_batches(due))
    except DeliveryError as error:
        wait = BACK_OFF[min(min(item.attempts for item in due), len(BACK_OFF) - 1)]
        if isinstance(error, BusyError):
            wait = min(max(wait, timedelta(seconds=error.seconds)), BACK_OFF[-1])
        if isinstance(error, UnansweredError):
            wait = _AFTER_NO_ANSWER[any(item.unanswered for item in due)]
        outbox.mark_failed(db, channel.name, ids, str(error), now + wait)


def _batches(due: Sequence[Delivery]) -> list[list[Delivery]]:
    """One of each kind, after the urgent alerts, which go alone. Only the rest of a flood are merged."""
    batches: dict[object, list[Delivery]] = defaultdict(list)
    urgent: Counter[object] = Counter()
    for item in sorted(due, key=lambda item: not item.alert.urgent):
        key: object = item.alert.id if item.alert.kind in ("task", "approval", "digest") else item.alert.kind
        if item.alert.urgent:
            urgent[sender := item.sources[:1] or item.alert.id] += 1
            key = item.alert.id if urgent[sender] <= pacing.FLOOD_PUSHES else sender
            key = "folded" if item.folded or len(batches) >= _URGENT_ALONE else key
        batches[key].append(item)
    return list(batches.values())


class _ChannelSender:
    def __init__(self, db: Db, config: Config, channel: Channel, now: datetime) -> None:
        self._db, self._name, self._content, self._now = db, channel.name, config.notify.content, now
        self._service = channels.open_channel(channel)
        links = frozenset() if self._service.may_preview else outbox.vouched(db)
        self._composer = Composer(db, config, self._service.limit, links)
        self._config, self._signer = config, Signer(phone.signing_key(db), self._service.name)

    def send_all(self, batches: Sequence[Sequence[Delivery]]) -> None:
        """A refused push does not stop the next. An unreachable channel stops them all."""
        refusal, until = None, time.monotonic() + TURN
        for batch in batches:
            try:
                self._send(batch)
            except RefusedError as error:
                refusal = error
            if time.monotonic() > until:
                break
        if refusal:
            raise refusal

    def _send(self, batch: Sequence[Delivery]) -> None:
        """Halve a push that keeps being refused. The alert at fault ends up alone, and goes without text."""
        try:
            self._push(batch, self._composer.push(batch) if self._content else self._composer.bare(batch))
        except RefusedError:
            if not self._content or max(item.attempts for item in batch) < SUSPECT_AFTER:
                raise
            if half := len(batch) // 2:
                self._send(batch[:half])
                self._send(batch[half:])
            else:
                self._push(batch, self._composer.bare(batch))

    def _push(self, batch: Sequence[Delivery], push: Push) -> None:
        ids = [item.alert.id for item in batch]
        buttons = (button for row in push.buttons for button in row)
        tokens = {each: self._signer.token(each, self._now, phone.mark_of(self._db, each.item)) for each in buttons}
        progress.beat()
        try:
            channels.send(self._service, push, tokens.__getitem__)
        except UnansweredError:
            outbox.count_unanswered(self._db, self._name, ids, self._now)
            raise
        with transaction(self._db):
            outbox.mark_sent(self._db, self._name, ids, self._now)
            pacing.count(self._db, self._name, batch, self._now)
            follow.note_pushed(self._db, self._config, [item.alert for item in batch], self._now)
