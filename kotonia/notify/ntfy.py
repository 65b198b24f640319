"""An ntfy topic, and the second topic to which its buttons post."""

import re
import secrets
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from kotonia.errors import DeliveryError, RefusedError
from kotonia.notify import http
from kotonia.notify.buttons import ITEM_ACTIONS, Button
from kotonia.notify.message import MAX_BYTES, Push

TOPIC_URL = re.compile(r"(https?://[^/?#]+/)([^/?#]*)/?(\?[^#]*)?", re.IGNORECASE)  # e.g. https://ntfy.sh/topic
SILENCE = 120  # seconds after which a subscription counts as dead; the server speaks every 45

_MOST_BUTTONS = 3
_DAILY_QUOTA = 42908  # ntfy's own error code


class Ntfy:
    name = "ntfy"
    limit = MAX_BYTES
    may_preview = False

    def __init__(self, root: str, topic: str, token: str | None, reply_url: str | None = None) -> None:
        if not re.fullmatch(r"[\w-]{1,64}", topic, re.ASCII):
            raise DeliveryError("Its URL must end in a topic of at most 64 letters, digits, - and _.")
        self._root, self._topic, self._reply_url = root, topic, reply_url and reply_url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        same_server = urlsplit(reply_url or "")[:2] == urlsplit(root)[:2]
        self._reply_headers = self._headers if same_server else {}
        if same_server and urlsplit(reply_url or "").path.strip("/") == topic:
            raise DeliveryError("Its reply_url must be another topic than its URL.")

    def send(self, push: Push, token: Callable[[Button], str] | None = None) -> None:
        priority = 3 if push.can_wait else 4  # below 4, a dozing Android is hours late
        if push.urgent:
            priority = 5
        body: dict[str, Any] = {"topic": self._topic, "title": push.title, "message": push.body, "priority": priority}
        if push.link:
            body["click"] = push.link
        if self._reply_url and token and (buttons := _offered(push)):
            # The access token stays out of a button, which all who read the topic can see.
            post = {"action": "http", "url": self._reply_url, "method": "POST", "clear": len(push.buttons) == 1}
            body["actions"] = [post | {"label": button.label, "body": token(button)} for button in buttons]
        _check(*http.request("POST", self._root, json=body, headers=self._headers))

    def replies(self, since: str, *, poll: bool = False) -> Iterator[dict[str, Any]]:
        """The reply topic's events, from its cache after `since` and then as they come."""
        query = {"since": since, "poll": int(poll)}
        with http.stream("GET", f"{self._reply_url}/json", SILENCE, params=query, headers=self._reply_headers) as feed:
            _check(feed.status_code, {})
            yield from map(http.json_object, _lines(feed.iter_bytes()))

    def try_replies(self) -> None:
        """Post as a button does, with no access token, and read it back as the daemon does after a night off."""
        mark = f"kotonia doctor {secrets.token_hex(4)}"
        status, answer = http.request("POST", self._reply_url or "", content=mark)
        if status in (401, 403):
            raise DeliveryError("A button cannot post to reply_url. Run: ntfy access everyone TOPIC write-only")
        _check(status, answer)
        if mark not in (event.get("message") for event in self.replies("1m", poll=True)):
            raise DeliveryError("What is posted to reply_url does not come back. Check that the server has a cache.")


def _offered(push: Push) -> list[Button]:
    """Those of the one item, or the first of each of several. Whoever reads the topic can press, so none approves."""
    buttons = push.buttons[0] if len(push.buttons) == 1 else [row[0] for row in push.buttons]
    return [button for button in buttons if button.action in ITEM_ACTIONS][:_MOST_BUTTONS]


def _lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Not httpx's own, which also breaks at U+0085 and would keep a line of any length."""
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest[-65536:] + chunk).split(b"\n")
        yield from whole


def _check(status: int, answer: dict[str, Any]) -> None:
    if status in (401, 403):
        raise DeliveryError(f"ntfy refused access (HTTP {status}). Check the topic and the token.")
    if answer.get("code") == _DAILY_QUOTA:
        raise DeliveryError(
            "The day's quota of ntfy messages is used up, so alerts wait until the server resets it. "
            "Add a second channel, or use a paid plan or your own server."
        )
    if status in (429, 502, 503, 504):
        raise DeliveryError(f"ntfy is busy or down, or its rate limit is reached (HTTP {status}).")
    if status >= 300:
        raise RefusedError(f"The server answered HTTP {status}. Check that the URL is an ntfy topic.")
