"""Pairing a Telegram bot with its owner, by a code that is shown here and sent there."""

import hmac
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from kotonia.errors import ConfigError, DeliveryError
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.home.config.edit import with_table
from kotonia.home.files import write_private
from kotonia.notify.telegram import SERVER, Telegram
from kotonia.notify.wording import say
from kotonia.phone import updates
from kotonia.trust import Untrusted, line

MINUTES = 10  # for which a code is good
NAME = "telegram-chat"
PRIVACY = (
    "A bot's chat is not end-to-end encrypted. Telegram sees and keeps each alert, each question, and each answer "
    "with the mail that it quotes. With content = false under [notify] it gets only counts and IDs, and chat is off."
)


def pair(home: Home, token: Callable[[], str], server: str | None, show: Callable[[str], None]) -> None:
    """Wait for the code, and add the channel to config.toml."""
    config = load_config(home)
    if taken := [each.name for each in config.notify.channels if each.telegram_user or each.name == NAME]:
        raise ConfigError(f'The channel "{taken[0]}" is in the way. To pair again, remove it from {home.config}.')
    table: dict[str, object] = {"name": NAME, **({"url": server} if server else {}), "token_file": f"secrets/{NAME}"}
    with_table(home, {"notify": {"channels": [table | {"telegram_user": 1}]}})  # a mistake shows before the wait
    show(PRIVACY)
    bot, code = Telegram(server or SERVER, secret := token()), secrets.token_hex(6)
    name = line(Untrusted(bot.call("getMe")["username"]), 40)
    show(f"Within {MINUTES} minutes, open https://t.me/{name}?start={code} or send @{name} this code: {code}")
    bot.owner, update_id = _sender_of(code, bot)
    write_private(home.root / "secrets" / NAME, f"{secret.strip()}\n")
    with suppress(DeliveryError):
        bot.call("getUpdates", offset=update_id + 1, limit=1)  # so that the daemon does not answer the code
        bot.write(say("paired").to(config.language))
    write_private(home.config, with_table(home, {"notify": {"channels": [table | {"telegram_user": bot.owner}]}}))
    show(f"Paired with Telegram user {bot.owner}. The daemon answers there from now on.")


def _sender_of(code: str, bot: Telegram) -> tuple[int, int]:
    until = time.monotonic() + MINUTES * 60
    for batch in bot.updates():
        for update in batch:
            message = update.get("message", {})
            sent = message.get("text", "").removeprefix("/start").strip().lower().encode(errors="replace")
            user = updates.author(message)
            if user and not updates.is_others(message) and hmac.compare_digest(sent, code.encode()):
                return user, update["update_id"]
        if time.monotonic() > until:
            break
    raise ConfigError("The code did not arrive in time. Run `kotonia pair` again.")
