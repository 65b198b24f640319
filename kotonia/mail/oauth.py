"""Microsoft's sign-in for XOAUTH2: a device code or a browser's redirect once, then refresh tokens.

msal is slow to import and calls the network as it starts, so it is used only once the saved token expires.
"""

import contextlib
import json
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from kotonia.errors import MailError
from kotonia.home import Home
from kotonia.home.config.accounts import Account
from kotonia.home.files import write_private
from kotonia.trust import Untrusted, line

SCOPES = ["https://outlook.office.com/IMAP.AccessAsUser.All"]
REDIRECT = "http://localhost"  # nothing listens there: the box may have no browser
MARGIN = 120  # seconds before its end at which a token counts as expired


class TokenExpired(MailError):
    """The access token needs renewing, and the caller asked not to."""


def token_file(home: Home, account_name: str) -> Path:
    return home.root / "secrets" / f"{quote(account_name, safe='')}.oauth"


def saved_token(home: Home, account: Account) -> str | None:
    saved = _load(home, account)
    return saved.get("access_token") if saved.get("expires", 0) - MARGIN > time.time() else None


def expire(home: Home, account: Account) -> None:
    write_private(token_file(home, account.name), json.dumps(_load(home, account) | {"expires": 0}))


def renew(home: Home, account: Account) -> str:
    """A new access token, by the refresh token."""
    again = f"Run `kotonia login {account.name}`."
    if not (cache := _load(home, account).get("cache")):
        raise MailError(f"not signed in to Microsoft. {again}")
    with _application(account, cache) as app:
        user = next(iter(app.get_accounts()), None)
        answer = app.acquire_token_silent_with_error(SCOPES, user, force_refresh=True) or {}
    if "access_token" not in answer:
        raise MailError(f"Microsoft did not renew the sign-in ({_reason(answer)}). {again}")
    return _save(home, account, app, answer)


def sign_in(home: Home, account: Account, show: Callable[[str], None]) -> None:
    """Show the owner a code to enter in a browser, and wait until they have."""
    with _application(account, None) as app:
        flow = app.initiate_device_flow(SCOPES)
        if "user_code" not in flow:
            raise MailError(
                f"Microsoft refused to start the sign-in ({_reason(flow)}). "
                "Check oauth_client_id, and that the app registration allows public client flows. "
                f"If your organization blocks device codes, run `kotonia login {account.name} --browser`."
            )
        page, code = (line(Untrusted(flow[name])) for name in ("verification_uri", "user_code"))
        show(f"Open {page} on any device, enter the code {code}, and sign in as {account.username}.")
        answer = app.acquire_token_by_device_flow(flow)
    if "access_token" not in answer:
        raise MailError(f"The sign-in was not completed ({_reason(answer)}). Try again, or add --browser.")
    _save(home, account, app, answer)


def sign_in_by_browser(home: Home, account: Account, ask: Callable[[str], str]) -> None:
    """The authorization code flow with PKCE. The owner pastes the address at which their browser ends up."""
    with _application(account, None) as app, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "response_mode")  # msal prefers a POST, which could not be pasted
        flow = app.initiate_auth_code_flow(SCOPES, redirect_uri=REDIRECT, login_hint=account.username)
        pasted = ask(
            f"Open this on any device and sign in:\n{line(Untrusted(flow['auth_uri']), 4000)}\n"
            f"The browser then fails to load a page at {REDIRECT}. Paste that page's whole address"
        )
        redirect = dict(parse_qsl(urlsplit(pasted).query))
        if redirect.get("state") != flow["state"] or not {"code", "error"} & redirect.keys():
            raise MailError(f"That is not this sign-in's address. It starts with {REDIRECT}/?code=. Try again.")
        answer = app.acquire_token_by_auth_code_flow(flow, redirect)
    if "access_token" not in answer:
        raise MailError(f"The sign-in was not completed ({_reason(answer)}). Try again.")
    _save(home, account, app, answer)


@contextlib.contextmanager
def _application(account: Account, saved_cache: str | None) -> Iterator[Any]:
    import msal

    try:
        cache = msal.SerializableTokenCache()
        cache.deserialize(saved_cache)
        yield msal.PublicClientApplication(
            account.oauth_client_id,
            authority=account.oauth_authority,
            instance_discovery=False,  # talk to the configured authority and to nobody else
            token_cache=cache,
            timeout=30,
        )
    except (OSError, ValueError, RuntimeError, msal.exceptions.MsalError) as error:  # it could quote a token
        raise MailError(
            f"cannot sign in at {account.oauth_authority} ({type(error).__name__}). "
            "Check the network and oauth_authority."
        ) from None


def _load(home: Home, account: Account) -> dict[str, Any]:
    """Nothing, if the file is damaged or was saved for another user or app."""
    try:
        saved = dict(json.loads(token_file(home, account.name).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    return saved if saved.get("for") == [account.username, account.oauth_client_id] else {}


def _save(home: Home, account: Account, app: Any, answer: dict[str, Any]) -> str:
    saved = {
        "for": [account.username, account.oauth_client_id],
        "access_token": answer["access_token"],
        "expires": time.time() + int(answer.get("expires_in", 0)),
        "cache": app.token_cache.serialize(),
    }
    write_private(token_file(home, account.name), json.dumps(saved))
    return str(answer["access_token"])


def _reason(answer: dict[str, Any]) -> str:
    words = str(answer.get("error_description") or answer.get("error") or "no refresh token")
    return line(Untrusted(words.partition("Trace ID")[0]), 200).rstrip(".")
