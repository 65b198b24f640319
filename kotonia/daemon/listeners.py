"""The daemon's threads for the phone: one listens to each channel, and one starts the process that answers chat."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from kotonia.daemon import child
from kotonia.errors import KotoniaError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.phone.listen import Listener
from kotonia.store import phone
from kotonia.store.db import connect

RETRY = 5  # seconds after the first failure of the chat's process; they double

log = logging.getLogger(__name__)


class Listeners:
    def __init__(self, home: Home, config: Callable[[], Config], wake: Callable[[], None], chat: Sequence[str]) -> None:
        self._home, self._config, self._wake, self._chat = home, config, wake, chat
        self._message_waits, self._closed = threading.Event(), threading.Event()
        self._stops: dict[object, threading.Event] = {}
        threading.Thread(target=self._answer_messages, daemon=True).start()

    def follow_config(self) -> None:
        """A channel that has not changed keeps its listener: Telegram allows only one."""
        channels = [channel for channel in self._config().notify.channels if channel.listens]
        for gone in self._stops.keys() - channels:
            self._stops.pop(gone).set()
        for channel in channels:
            if channel not in self._stops:
                stop = self._stops[channel] = threading.Event()
                listener = Listener(self._home, self._config, channel, self._wake, self._message_waits, stop)
                threading.Thread(target=listener.listen, daemon=True).start()
        if any(channel.telegram_user for channel in channels):
            self._message_waits.set()  # one may be left from before a restart

    def close(self) -> None:
        for event in (self._closed, *self._stops.values()):
            event.set()

    def _answer_messages(self) -> None:
        failures = 0
        while self._message_waits.wait() and not self._closed.is_set():
            self._message_waits.clear()
            if self._answered():
                failures = 0
            else:
                log.warning("The chat on the phone was cut off. It is started again.")
                self._closed.wait(RETRY * 2 ** min(failures, 6))
                failures += 1
                self._message_waits.set()

    def _answered(self) -> bool:
        with suppress(KotoniaError, OSError):
            with connect(self._home.database) as db:
                waiting = phone.waiting(db)
            stall = self._config().daemon.stall_minutes * 60
            return not waiting or child.run(self._chat, stall, self._closed.is_set).status == 0
        return False
