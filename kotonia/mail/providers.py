"""The well-known providers: their servers, and how each wants to be logged in to."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from kotonia.home.config.accounts import Account


@dataclass(frozen=True)
class Provider:
    name: str
    domains: tuple[str, ...]
    host: str
    advice: str
    port: int = 993
    security: Literal["tls", "starttls"] = "tls"
    oauth: bool = False


PROVIDERS = (
    Provider(
        "Gmail",
        ("gmail.com", "googlemail.com"),
        "imap.gmail.com",
        "Gmail takes an app password, not your usual one. Turn on 2-Step Verification, then make one at "
        "https://myaccount.google.com/apppasswords",
    ),
    Provider(
        "iCloud",
        ("icloud.com", "me.com", "mac.com"),
        "imap.mail.me.com",
        "iCloud takes an app password, not your usual one. Make one at https://account.apple.com under "
        "Sign-In and Security, App-Specific Passwords.",
    ),
    Provider(
        "Fastmail",
        ("fastmail.*",),
        "imap.fastmail.com",
        "Fastmail takes an app password, not your usual one. Make one in Settings, Privacy & Security, "
        "with access to IMAP; read-only is enough.",
    ),
    Provider(
        "Yahoo! JAPAN",
        ("yahoo.co.jp", "ymail.ne.jp"),
        "imap.mail.yahoo.co.jp",
        "Yahoo! JAPAN refuses mail programs until you allow IMAP access in Yahoo!メール's settings. "
        "The user name is your Yahoo! JAPAN ID.",
    ),
    Provider(
        "Yahoo",
        ("yahoo.*", "ymail.com", "rocketmail.com"),
        "imap.mail.yahoo.com",
        "Yahoo takes an app password, not your usual one. Make one at https://login.yahoo.com/account/security",
    ),
    Provider(
        "Outlook",
        ("outlook.*", "hotmail.*", "live.*", "msn.com"),
        "outlook.office365.com",
        "Outlook takes no password, only a sign-in through an app registration of your own "
        "(oauth_client_id). At https://entra.microsoft.com open App registrations, New registration; "
        "allow any organization and personal accounts; under Authentication, allow public client flows; "
        "then copy the Application (client) ID. IMAP must be on in Outlook's settings.",
        oauth=True,
    ),
    Provider(
        "Proton Bridge",
        ("proton.me", "protonmail.*", "pm.me"),
        "127.0.0.1",
        "Proton Mail Bridge must be running on this machine. Use the password that Bridge shows, not your "
        "Proton one, and export its certificate (cert.pem) under Settings, Advanced settings.",
        port=1143,
        security="starttls",
    ),
)


def for_address(address: str) -> Provider | None:
    domain = address.rpartition("@")[2].lower()
    # The wildcard is a country's ending, as in yahoo.co.uk. live.example.org is somebody else.
    endings = ("*", "co.*", "com.*")
    for provider in PROVIDERS:
        patterns = (known.replace("*", ending) for known in provider.domains for ending in endings)
        if any(fnmatchcase(domain, each) and domain.count(".") == each.count(".") for each in patterns):
            return provider
    return None


def login_advice(account: Account) -> str:
    """What to do when the login is refused."""
    if account.oauth_client_id:
        return f"Check that IMAP is on for the mailbox, then run `kotonia login {account.name}`."
    server = (account.host.lower(), account.imap_port, account.security)
    known = (each.advice for each in PROVIDERS if server == (each.host, each.port, each.security))
    return f"Check username and the password. {next(known, 'Many providers want an app password.')}"
