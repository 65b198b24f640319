"""The ways out: ntfy, Telegram, Apprise and the ping URL. Their URLs are secrets, so no error quotes a library."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from kotonia.deadline import within
from kotonia.errors import ConfigError, DeliveryError, RefusedError, UnansweredError
from kotonia.home.config import Config
from kotonia.home.config.notify import Channel
from kotonia.notify import http, telegram
from kotonia.notify.buttons import Button
from kotonia.notify.message import MAX_BYTES, Push
from kotonia.notify.ntfy import TOPIC_URL, Ntfy
from kotonia.notify.telegram import Telegram

TEST = "This is a test. Alerts will arrive here."
DEADLINE = 15  # seconds for one push, however slowly the server's answer drips in

_NEVER_PREVIEW = {"NotifyNtfy", "NotifyDBus", "NotifyGLib", "NotifyGnome", "NotifyTelegram", "NotifyDiscord"}
_DISCORD_SUPPRESS_EMBEDS = 4


class Apprise:
    name = "apprise"

    def __init__(self, url: str) -> None:
        import apprise

        asset = apprise.AppriseAsset(app_id="Kotonia", async_mode=False, interpret_emojis=False)
        service: Any = apprise.Apprise.instantiate(url, asset=asset)
        if service is None:
            raise DeliveryError("Apprise does not understand its URL. Compare it with Apprise's manual.")
        if "bcc" in service.template_args:  # each of its mail services takes one, and no other does
            raise DeliveryError("Kotonia never sends mail, and would alert on its own. Use another URL.")
        if not service.enabled:
            raise DeliveryError(f"Apprise lacks a library for {service.service_name}. See Apprise's manual.")
        kind = type(service).__name__
        if kind == "NotifyTelegram":
            service.preview = False
        elif kind == "NotifyDiscord":
            service.flags = (service.flags or 0) | _DISCORD_SUPPRESS_EMBEDS
        self._service, self._client = str(service.service_name), apprise.Apprise(service, asset=asset)
        self.limit = max(min(service.body_maxlen - 100, MAX_BYTES), 140)  # the title may count too
        self.may_preview = kind not in _NEVER_PREVIEW

    def send(self, push: Push, token: Callable[[Button], str] | None = None) -> None:
        import apprise

        kind = "warning" if push.urgent else "info"
        # Only its log says why a push failed.
        with apprise.LogCapture(level=logging.DEBUG) as log:  # type: ignore[no-untyped-call]
            if self._client.notify(push.body, push.title, notify_type=kind, body_format="text"):
                return
            if "Read timed out" in log.getvalue():
                raise UnansweredError(f"{self._service} did not answer in time. Check the network.")
        raise RefusedError(f"{self._service} did not take the push. Check the network and the URL.")


Service = Ntfy | Telegram | Apprise


def open_channel(channel: Channel) -> Service:
    """A web address with a single path segment is an ntfy topic. Webhooks have more, and go to Apprise."""
    try:
        url, token = channel.read_url(), channel.read_token()
    except ConfigError as error:
        raise DeliveryError(str(error)) from None
    if channel.telegram_user:
        return Telegram(url or telegram.SERVER, token or "", channel.telegram_user)
    if match := TOPIC_URL.fullmatch(url):
        return Ntfy(match[1] + (match[3] or ""), match[2], token, channel.reply_url)
    return Apprise(url)


def send(service: Service, push: Push, token: Callable[[Button], str] | None = None) -> None:
    try:
        within(DEADLINE, lambda: service.send(push, token))
    except TimeoutError:
        raise UnansweredError(f"The server did not finish its answer in {DEADLINE} s. Check the network.") from None


def send_now(channels: Sequence[Channel], push: Push) -> list[str]:
    """Push past the outbox and the database. Returns the errors."""
    errors = []
    for channel in channels:
        try:
            send(open_channel(channel), push)
        except DeliveryError as error:
            errors.append(f"channel {channel.name}: {error}")
    return errors


def send_test(config: Config) -> list[str]:
    return send_now(config.notify.channels, Push("Kotonia", TEST))


def ping(url: str) -> None:
    with http.stream("GET", url, follow_redirects=True) as response:
        if response.status_code >= 300:
            raise DeliveryError(f"The server answered HTTP {response.status_code}. Check the URL.")
