"""A Telegram bot, and its chat with the owner. All text is sent plain, with no previews."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from kotonia.errors import BusyError, DeliveryError, RefusedError
from kotonia.notify import http
from kotonia.notify.buttons import Button
from kotonia.notify.message import MAX_BYTES, Push
from kotonia.text.links import LINK

SERVER = "https://api.telegram.org"
POLL = 50  # seconds for which Telegram holds a request for updates

_MOST_CHARACTERS = 2048  # Telegram takes 4,096 UTF-16 units, and a character can be two
_COMMAND = re.compile(r"(?<!\w)/(?=[A-Za-z])")  # a tap on /word would send it as the owner's message

Keyboard = Sequence[Sequence[dict[str, str]]]


class Telegram:
    name = "telegram"
    limit = MAX_BYTES
    may_preview = False

    def __init__(self, server: str, token: str, owner: int = 0) -> None:
        if not re.fullmatch(r"[0-9]{1,20}:[\w-]{1,200}", token := token.strip(), re.ASCII):
            raise DeliveryError("That is not a bot's token, which looks like 123456:ABC-def. @BotFather gives one.")
        self._url, self.owner = f"{server.rstrip('/')}/bot{token}", owner
        self.bot = int(token.partition(":")[0])

    def send(self, push: Push, token: Callable[[Button], str] | None = None) -> None:
        keys = keyboard(push.buttons, token) if token else []
        if push.link and push.link.startswith("https://"):  # a button can open nothing else
            keys.append([{"text": push.link_label, "url": push.link}])
        words = LINK.split(f"{push.title}\n{push.body}")
        text = "".join(part if at % 2 else _COMMAND.sub("∕", part) for at, part in enumerate(words))
        self.write(text, keys, entities=[_entity("bold", push.title)], disable_notification=push.can_wait)

    def write(self, text: str, keys: Keyboard = (), **options: Any) -> None:
        markup = {"reply_markup": {"inline_keyboard": keys}} if keys else {}
        preview = {"is_disabled": True}
        self.call("sendMessage", chat_id=self.owner, text=text, link_preview_options=preview, **markup, **options)

    def write_verbatim(self, text: str) -> None:
        """As a block, in which nothing is a link, and which a tap copies."""
        self.write(text, entities=[_entity("pre", text)])

    def updates(self) -> Iterator[list[dict[str, Any]]]:
        """Batches, without end. One counts as received only when the next is asked for.

        An offset is sent just once. After a silent week Telegram numbers afresh, and an old one would discard the new.
        """
        confirm: dict[str, int] = {}
        while True:
            kinds = ["message", "callback_query"]
            batch = self.call("getUpdates", timeout=POLL, allowed_updates=kinds, **confirm)
            yield batch
            confirm = {"offset": batch[-1]["update_id"] + 1} if batch else {}

    def call(self, method: str, **fields: Any) -> Any:
        seconds = http.TIMEOUT + fields.get("timeout", 0)
        status, answer = http.request("POST", f"{self._url}/{method}", seconds, json=fields)
        if answer.get("ok"):
            return answer["result"]
        if status == 429:
            wait = float(answer.get("parameters", {}).get("retry_after", 5))
            raise BusyError(f"Telegram asks for a pause of {wait:g} s.", wait)
        if status in (401, 404):
            raise DeliveryError("Telegram does not know the bot's token. Check it, or ask @BotFather for a new one.")
        if status == 403:
            raise DeliveryError("The bot may not write to you. Open its chat in Telegram, and unblock it.")
        if status == 409:
            raise DeliveryError("Another program or a webhook takes this bot's messages. Stop it, or use another bot.")
        raise (RefusedError if status == 400 else DeliveryError)(f"Telegram answered HTTP {status}.")


def keyboard(rows: Sequence[Sequence[Button]], token: Callable[[Button], str]) -> list[list[dict[str, str]]]:
    return [[{"text": button.label, "callback_data": token(button)} for button in row] for row in rows]


def pieces(text: str) -> list[str]:
    """Text of any length as messages, cut at a line's end where there is one."""
    found = re.findall(rf"(?s).{{1,{_MOST_CHARACTERS}}}(?:\n|\Z)|.{{1,{_MOST_CHARACTERS}}}", text)
    return [piece.rstrip() for piece in found if piece.strip()]


def _entity(kind: str, start: str) -> dict[str, Any]:
    """A style for the start of a message."""
    return {"type": kind, "offset": 0, "length": len(start.encode("utf-16-le")) // 2}
