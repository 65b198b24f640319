"""`kotonia chat` over Telegram. It is a process of its own, which ends when the owner stops, and so frees the model."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from kotonia import heartbeat, progress
from kotonia.agent.chat import Chat
from kotonia.agent.context import Proposal, Source
from kotonia.agent.policy import EXPOSED
from kotonia.errors import BusyError, DeliveryError, KotoniaError
from kotonia.home import Home, last_good
from kotonia.home.config import Config
from kotonia.model import LazyModel, Model, open_model
from kotonia.notify import telegram
from kotonia.notify.buttons import CONSENTS, Button, Consent, Signer
from kotonia.notify.channels import open_channel
from kotonia.notify.message import flat
from kotonia.notify.telegram import Telegram
from kotonia.notify.wording import say
from kotonia.store import phone
from kotonia.store.db import Db, connect, get_state, next_id, set_state
from kotonia.trust import Untrusted, inert

LINGER = 120  # seconds for which the model stays loaded for a next message
ASKING = 600  # seconds after which a question with no answer counts as refused
_LOOK = 0.2
_PAUSES = (1, 4, 15, 30)  # seconds between the attempts to send one message


def answer_waiting(home: Home, model: LazyModel | None = None) -> None:
    config, _ = last_good.load_config(home)
    with connect(home.database) as db, closing(model or open_model(config.model)) as model:
        until = 0.0
        while (waiting := phone.waiting(db)) or (model.tokens and time.monotonic() < until):
            if not waiting:
                _pause(_LOOK)
                continue
            message, attempts = phone.begin(db, waiting[0])
            config, _ = last_good.load_config(home)
            channel = next((each for each in config.notify.channels if each.name == message.channel), None)
            if channel and isinstance(service := open_channel(channel), Telegram):
                _Reply(db, home, config, service, message).give(model, interrupted=bool(attempts))
            phone.finish(db, waiting[0])
            until = time.monotonic() + LINGER


@dataclass(frozen=True)
class _Reply:
    db: Db
    home: Home
    config: Config
    service: Telegram
    message: phone.PhoneMessage

    def give(self, model: Model, *, interrupted: bool) -> None:
        """A request that was cut off is not run again: it may have been carried out, or have been the cause."""
        text, conversation = self.message.text.strip(), f"conversation:{self.message.channel}"
        if not self.config.notify.content:
            self._say("no_content")
        elif self.message.forwarded or not text:
            self._say("forwarded" if self.message.forwarded else "only_text")
        elif interrupted:
            self._say("interrupted", flat(Untrusted(text), 200))
        elif text.lower() in ("/new", "/quit", "/start"):
            set_state(self.db, conversation, None)
            self._say("new_conversation")
        else:
            number = get_state(self.db, conversation)
            chat = Chat(self.db, self.home, self.config, model, self._ask, number, f"phone: {self.message.channel}")
            chat.check = partial(heartbeat.run_beside, self.home, model)
            answer = self._answer(chat, text)
            set_state(self.db, conversation, chat.number)
            self._write(answer)

    def _answer(self, chat: Chat, request: str) -> str:
        with suppress(DeliveryError):
            self.service.call("sendChatAction", chat_id=self.service.owner, action="typing")
        now, pieces, forwarded = datetime.now(self.config.zone), [], None
        if self.message.about_text is not None:
            name = Untrusted(self._words("forwarded_source"))
            forwarded = Source("forwarded", name, name, self.message.about_text, now.date())
        try:
            for piece in chat.say(request, now, forwarded or self.message.about_mail):
                pieces.append(piece)
        except KotoniaError as error:
            pieces.append(flat(Untrusted(str(error)), 1000))
        return "\n".join(pieces)

    def _ask(self, proposal: Proposal) -> Consent:
        """The whole call, and then the buttons. A new message from the owner means no."""
        shown = inert(proposal.shown)
        for block in (shown.removesuffix(proposal.draft), proposal.draft):  # a draft alone, so that a tap copies it
            for piece in telegram.pieces(block):
                self._patiently(partial(self.service.write_verbatim, piece))
        question, earlier = next_id(self.db), phone.waiting(self.db)
        offered = [each for each in CONSENTS if each != "always" or proposal.can_stand]
        row = [Button(self._words(f"button_{each}"), each, question) for each in offered]
        token = partial(Signer(phone.signing_key(self.db), self.service.name).token, now=datetime.now(UTC))
        text = f"{EXPOSED}\n{self._words('allow')}" if proposal.exposed else self._words("allow")
        with phone.asking(self.db, question):
            self._patiently(partial(self.service.write, text, telegram.keyboard([row], token)))
            until = time.monotonic() + ASKING
            while not (pressed := phone.presses_on(self.db, question)):
                if time.monotonic() > until or phone.waiting(self.db) != earlier:
                    break
                _pause(_LOOK)
        return next((each for each in offered if pressed == {each}), "no")

    def _say(self, name: str, *values: object) -> None:
        self._write(self._words(name, *values))

    def _words(self, name: str, *values: object) -> str:
        return say(name, *values).to(self.config.language)

    def _write(self, text: str) -> None:
        for piece in telegram.pieces(text):
            self._patiently(partial(self.service.write, piece))

    def _patiently(self, send: Callable[[], None]) -> None:
        for seconds in _PAUSES:
            try:
                return send()
            except DeliveryError as error:
                _pause(error.seconds if isinstance(error, BusyError) else seconds)
        return send()


def _pause(seconds: float) -> None:
    """Waiting for the owner or for Telegram is no stall."""
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        progress.beat()
        time.sleep(min(left, 5))
