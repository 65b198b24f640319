"""The ways out: ntfy, Apprise and the ping URL. Their URLs are secrets, so no error quotes a library."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from kotonia.errors import ConfigError, DeliveryError
from kotonia.home.config import Config
from kotonia.home.config.base import is_loopback
from kotonia.home.config.notify import Channel
from kotonia.notify.message import Push

TEST = "This is a test. Alerts will arrive here."
TIMEOUT = 10
MAX_BYTES = 3500  # ntfy makes an attachment of more than 4,096, and Telegram refuses as many characters

_NTFY = re.compile(r"(https?://[^/?#]+/)([^/?#]*)/?(\?[^#]*)?", re.IGNORECASE)
_NEVER_PREVIEW = {"NotifyNtfy", "NotifyDBus", "NotifyGLib", "NotifyGnome", "NotifyTelegram", "NotifyDiscord"}
_DISCORD_SUPPRESS_EMBEDS = 4


class RefusedError(DeliveryError):
    """The fault may lie in this push, not in the channel."""


class Ntfy:
    limit = MAX_BYTES
    may_preview = False

    def __init__(self, root: str, topic: str, token: str | None) -> None:
        if not re.fullmatch(r"[\w-]{1,64}", topic, re.ASCII):
            raise DeliveryError("Its URL must end in a topic of at most 64 letters, digits, - and _.")
        self._root, self._topic = root, topic
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}

    def send(self, push: Push) -> None:
        body = {"topic": self._topic, "title": push.title, "message": push.body}
        priority = {"priority": 5 if push.urgent else 3}
        status = _request("POST", self._root, json=body | priority, headers=self._headers)
        if status in (401, 403):
            raise DeliveryError(f"ntfy refused access (HTTP {status}). Check the topic and the token.")
        if status in (429, 502, 503, 504):
            raise DeliveryError(f"ntfy is busy or down, or its rate limit is reached (HTTP {status}).")
        if status >= 300:
            raise RefusedError(f"The server answered HTTP {status}. Check that the URL is an ntfy topic.")


class Apprise:
    def __init__(self, url: str) -> None:
        import apprise

        asset = apprise.AppriseAsset(app_id="Kotonia", async_mode=False, interpret_emojis=False)
        service: Any = apprise.Apprise.instantiate(url, asset=asset)
        if service is None:
            raise DeliveryError("Apprise does not understand its URL. Compare it with Apprise's manual.")
        if not service.enabled:
            raise DeliveryError(f"Apprise lacks a library for {service.service_name}. See Apprise's manual.")
        kind = type(service).__name__
        if kind == "NotifyEmail":
            raise DeliveryError("Kotonia never sends mail, and would alert on its own. Use another URL.")
        if kind == "NotifyTelegram":
            service.preview = False
        elif kind == "NotifyDiscord":
            service.flags = (service.flags or 0) | _DISCORD_SUPPRESS_EMBEDS
        self._name, self._client = str(service.service_name), apprise.Apprise(service, asset=asset)
        self.limit = max(min(service.body_maxlen - 100, MAX_BYTES), 140)  # the title may count too
        self.may_preview = kind not in _NEVER_PREVIEW

    def send(self, push: Push) -> None:
        kind = "warning" if push.urgent else "info"
        if not self._client.notify(push.body, push.title, notify_type=kind, body_format="text"):
            raise RefusedError(f"{self._name} did not take the push. Check the network and the URL.")


def open_channel(channel: Channel) -> Ntfy | Apprise:
    """A web address with a single path segment is an ntfy topic. Webhooks have more, and go to Apprise."""
    try:
        url, token = channel.read_url(), channel.read_token()
    except ConfigError as error:
        raise DeliveryError(str(error)) from None
    if match := _NTFY.fullmatch(url):
        return Ntfy(match[1] + (match[3] or ""), match[2], token)
    return Apprise(url)


def send_now(channels: Sequence[Channel], push: Push) -> list[str]:
    """Push past the outbox and the database. Returns the errors."""
    errors = []
    for channel in channels:
        try:
            open_channel(channel).send(push)
        except DeliveryError as error:
            errors.append(f"channel {channel.name}: {error}")
    return errors


def send_test(config: Config) -> list[str]:
    return send_now(config.notify.channels, Push("Kotonia", TEST))


def ping(url: str) -> None:
    if (status := _request("GET", url, follow_redirects=True)) >= 300:
        raise DeliveryError(f"The server answered HTTP {status}. Check the URL.")


def _request(method: str, url: str, **options: Any) -> int:
    import httpx

    try:
        # A proxy from the environment has no way to a server on this machine.
        local = is_loopback(urlsplit(url).hostname or "")
        with httpx.stream(method, url, timeout=TIMEOUT, trust_env=not local, **options) as response:
            return response.status_code
    except httpx.TimeoutException:
        raise DeliveryError(f"The server did not answer in {TIMEOUT} s. Check the network.") from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else type(error).__name__
        raise DeliveryError(f"Cannot reach the server ({cause}). Check the network and the URL.") from None
