"""A conversation: turns with the owner present, kept so that they can be resumed."""

import re
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial

from kotonia.agenda.meaning import open_meaning
from kotonia.agent.context import Context, Proposal, Result, Source
from kotonia.agent.run import exchange_of, language_of, turn
from kotonia.agent.sources import source_of
from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.model import Model
from kotonia.notify.buttons import Consent
from kotonia.store import conversations, search
from kotonia.store.conversations import Exchange
from kotonia.store.db import Db
from kotonia.store.runs import Report
from kotonia.trust import QuietToken, Untrusted, defang, inert

IDLE_SECONDS = 300.0
RECALLED = 5  # exchanges shown on resuming, and searched for the mail that "it" means


@dataclass
class Chat:
    db: Db
    home: Home
    config: Config
    model: Model
    ask: Callable[[Proposal], Consent]
    number: int | None = None  # None until the first answer of a new conversation
    origin: str = "chat"
    check: Callable[[], Report] | None = None  # runs a heartbeat

    def __post_init__(self) -> None:
        self._meaning = cache(partial(open_meaning, self.db))

    def resume(self, number: int | None) -> list[Exchange]:
        """Go on with a conversation, or with the last one used. Returns its ending."""
        self.number = number or next((each[0] for each in conversations.recent(self.db, 1)), None)
        if number and not self._ending():
            raise ConfigError(f"There is no conversation {number}. `kotonia chat --list` lists them.")
        return self._ending()

    def say(self, request: str, now: datetime, about: Source | tuple[int, ...] = ()) -> Generator[str, None, None]:
        """The answer, piece by piece, safe to print. An answer that is cut off is kept too.

        `about` is what the request replies to: someone's text, or the IDs in an alert.
        """
        request = inert(Untrusted(request)).strip()
        now = now.astimezone(self.config.zone)
        ctx = Context(
            self.db,
            self.home,
            self.config,
            self.model,
            now,
            QuietToken(),
            language_of(self.config, request),
            unattended=False,
            ask=self.ask,
            origin=self.origin,
            check=self.check,
            kept_meaning=self._meaning,
        )
        if isinstance(about, Source):
            ctx = replace(ctx, subject=about)
        elif about:
            mails = search.load(self.db, about)
            subject = source_of(ctx, mails[0]) if len(mails) == 1 else None
            ctx = replace(ctx, past=[Exchange(now, "", Untrusted(), about)], subject=subject)
        else:
            ctx = replace(ctx, past=self._ending())
        results: list[Result] = []
        try:
            for result in turn(ctx, request):
                results.append(replace(result, text=Untrusted(text := shown(result))))
                yield text
        finally:
            if results:
                self.number = conversations.add(self.db, self.number, exchange_of(ctx, request, results))

    @contextmanager
    def idle(self) -> Iterator[None]:
        """While waiting for the owner: after a while the model is freed, for the daemon's runs to use."""
        timer = threading.Timer(IDLE_SECONDS, self.model.close)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()  # never answer with a model that is half closed

    def _ending(self) -> list[Exchange]:
        return conversations.ending(self.db, self.number, RECALLED) if self.number else []


def shown(result: Result) -> str:
    """Inert, and with no link but those that a tool vouched for. The names of the owner's files stay too."""
    kept = "|".join(map(re.escape, (*result.links, "HEARTBEAT.md", "MEMORY.md", "config.toml")))
    parts = re.split(rf"(?<!\S)({kept})(?=[.:]?(?:\s|$))", inert(result.text))
    return "".join(part if at % 2 else defang(part) for at, part in enumerate(parts))
