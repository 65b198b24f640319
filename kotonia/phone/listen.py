"""Listening to one channel. This runs inside the daemon, so it imports nothing heavy."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from kotonia.errors import BusyError, DeliveryError, KotoniaError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.home.config.notify import Channel
from kotonia.notify import outages
from kotonia.notify.buttons import ITEM_ACTIONS, Signer
from kotonia.notify.channels import open_channel
from kotonia.notify.ntfy import Ntfy
from kotonia.notify.telegram import Telegram
from kotonia.notify.wording import say
from kotonia.phone import presses, updates
from kotonia.store import outbox, phone
from kotonia.store.db import connect, moment

LONGEST_PAUSE = 30  # seconds between attempts to reconnect

log = logging.getLogger(__name__)


@dataclass
class Listener:
    home: Home
    config: Callable[[], Config]  # as it is now
    channel: Channel
    wake: Callable[[], None]  # asks for a run, which plans a snoozed reminder or resumes an approved task
    message_waits: threading.Event
    stop: threading.Event
    _since: str = "all"  # what is pressed twice counts once, so a new daemon reads the topic's whole cache

    def listen(self) -> None:
        """Until `stop` is set. Reconnects, and never raises. A lasting failure is an outage like any other."""
        failures, working = 0, False
        while not self.stop.is_set():
            try:
                for _ in self._steps():
                    if self.stop.is_set():
                        return
                    if not working:
                        self._report(None)
                    failures, working = 0, True
                raise DeliveryError("The server closed the connection.")
            except Exception as error:  # only our own errors are known to quote no secret
                if self.stop.is_set():  # its successor may have taken the connection
                    return
                cause = str(error) if isinstance(error, KotoniaError) else type(error).__name__
                if not failures:
                    log.info("Channel %s: not listening for the moment: %s", self.channel.name, cause)
                self._report(f"Buttons and messages from the phone are not received. {cause}")
                pause = error.seconds if isinstance(error, BusyError) else min(2**failures, LONGEST_PAUSE)
                failures, working = min(failures + 1, 10), False
                self.stop.wait(pause)

    def _steps(self) -> Iterator[None]:
        """One for each sign that the channel works."""
        service = open_channel(self.channel)
        with connect(self.home.database) as db:
            signer = Signer(phone.signing_key(db), service.name)
        if isinstance(service, Ntfy):
            return self._ntfy(service, signer)
        if isinstance(service, Telegram):
            return self._telegram(service, signer)
        raise DeliveryError("reply_url works only with an ntfy url. Remove it.")

    def _ntfy(self, service: Ntfy, signer: Signer) -> Iterator[None]:
        """Anyone may post here. All but a valid press costs one pattern and at most one hash."""
        for event in service.replies(self._since):
            yield
            if event.get("event") != "message":
                continue
            if (press := signer.read(event.get("message"))) and press.action in ITEM_ACTIONS:
                with connect(self.home.database) as db:
                    at = min(moment(event["time"]), datetime.now(UTC))
                    if presses.act(db, self.config(), self.channel.name, press, at):
                        self.wake()
            self._since = event["id"]

    def _telegram(self, service: Telegram, signer: Signer) -> Iterator[None]:
        for batch in service.updates():
            yield
            for update in batch:
                if query := updates.owners_press(update, service):
                    self._answer_press(service, signer, query["id"], query.get("data"))
                elif message := updates.owners_message(update, service, signer, self.channel.name):
                    with connect(self.home.database) as db:
                        phone.add(db, f"{service.bot}:{update['update_id']}", message, datetime.now(UTC))
                    self.message_waits.set()
            self.stop.wait(0 if batch else 0.2)  # a server that never holds a request must not make this spin

    def _answer_press(self, service: Telegram, signer: Signer, query_id: str, data: object) -> None:
        config, press = self.config(), signer.read(data)
        with connect(self.home.database) as db:
            if answer := press and presses.act(db, config, self.channel.name, press, datetime.now(UTC)):
                self.wake()
        text = (answer or say("stale")).to(config.language)
        with suppress(DeliveryError):  # Telegram refuses an answer to an old press
            service.call("answerCallbackQuery", callback_query_id=query_id, text=text)

    def _report(self, problem: str | None) -> None:
        part = f"replies {self.channel.name}"
        with suppress(KotoniaError, OSError), connect(self.home.database) as db:  # the daemon tells of a broken one
            before = outbox.outages(db).get(part)
            if problem or before:
                outages.review(db, self.config(), {part: problem}, datetime.now(UTC))
                if bool(before and before.told) != bool((after := outbox.outages(db).get(part)) and after.told):
                    self.wake()  # a run pushes the notice
