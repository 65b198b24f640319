"""A button's token: one action on one item, through one service, until a date. Only this home can make one."""

import hmac
import re
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, cast, get_args

LIFETIME = timedelta(days=14)

ItemAction = Literal["done", "snooze", "noise", "wanted"]
Consent = Literal["once", "always", "no"]
Action = ItemAction | Consent
ITEM_ACTIONS: tuple[ItemAction, ...] = get_args(ItemAction)
CONSENTS: tuple[Consent, ...] = get_args(Consent)

# done.14.1798000000.3fa9.<128 bits>: within the 64 bytes of Telegram's callback data
_TOKEN = re.compile(r"([a-z]{2,6})\.([0-9]{1,12})\.([0-9]{1,11})(?:\.([0-9a-f]{4}))?\.[0-9a-f]{32}")


class Button(NamedTuple):
    label: str
    action: Action
    item: int


class Press(NamedTuple):
    action: Action
    item: int
    expires: int
    mark: str | None = None  # of what the ID meant when the button was made


class Signer(NamedTuple):
    key: bytes
    service: str  # a token that leaks from ntfy is of no use on Telegram

    def token(self, button: Button, now: datetime, mark: str | None = None) -> str:
        return self._signed(Press(button.action, button.item, int((now + LIFETIME).timestamp()), mark))

    def read(self, token: object) -> Press | None:
        """None for anything that `token` did not make. It may have expired."""
        if not (isinstance(token, str) and (match := _TOKEN.fullmatch(token))):
            return None
        press = Press(cast(Action, match[1]), int(match[2]), int(match[3]), match[4])
        return press if hmac.compare_digest(token, self._signed(press)) else None

    def _signed(self, press: Press) -> str:
        claim = ".".join(str(part) for part in press if part is not None)
        return f"{claim}.{hmac.digest(self.key, f'{self.service} {claim}'.encode(), 'sha256').hex()[:32]}"
