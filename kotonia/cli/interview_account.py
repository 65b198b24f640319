"""The part of `kotonia init` that asks for an account, tests its login and picks its folders."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomlkit
import typer

from kotonia.errors import ConfigError, KotoniaError
from kotonia.home import Home
from kotonia.home.config import Config, parse_config
from kotonia.home.config.accounts import Account
from kotonia.home.config.base import is_loopback
from kotonia.home.files import write_private
from kotonia.mail import folders, oauth, providers, pull
from kotonia.mail.folders import Folder
from kotonia.mail.providers import PROVIDERS, Provider
from kotonia.trust import Untrusted, inert

Keys = dict[str, Any]  # one [[accounts]] table


def say(text: str) -> None:
    typer.echo(inert(Untrusted(text)))


def ask(question: str, default: str | None = None) -> str:
    return str(typer.prompt(question, default, show_default=bool(default))).strip()


@contextlib.contextmanager
def ask_account(home: Home, config: Config) -> Iterator[Keys | None]:
    """The account's keys, or None if the owner skips it. Its secrets are kept only if the block saves it."""
    address = ask("\nYour email address, or the path of a Maildir; blank to skip", "")
    if not address:
        yield None
        return
    name = _ask_name(home, config)
    files = (_password_file(home, name), oauth.token_file(home, name))
    saved = False
    try:
        yield (keys := _until_it_works(home, name, address))
        saved = bool(keys)
    finally:
        for file in () if saved else files:
            file.unlink(missing_ok=True)


def sign_in(home: Home, accounts: Sequence[Account], *, browser: bool = False) -> None:
    """`kotonia login`."""
    chosen = [account for account in accounts if account.oauth_client_id]
    if not chosen:
        raise ConfigError("Only an account with oauth_client_id signs in. `kotonia doctor` tests a password.")
    for account in chosen:
        _test_login(home, account, browser=browser)


def _password_file(home: Home, name: str) -> Path:
    return oauth.token_file(home, name).with_suffix(".password")


def _ask_name(home: Home, config: Config) -> str:
    def free(name: str) -> bool:
        taken = any(name.casefold() == account.name.casefold() for account in config.accounts)
        return not (taken or _password_file(home, name).exists() or oauth.token_file(home, name).exists())

    names = itertools.chain(("personal", "work"), (f"mail{number}" for number in itertools.count(3)))
    suggestion = next(filter(free, names))
    while not (re.fullmatch(r"[\w-]{1,20}", name := ask("A short name for it", suggestion)) and free(name)):
        say("Use one word of at most 20 letters that no other account, or file in secrets/, has.")
    return name


def _until_it_works(home: Home, name: str, address: str) -> Keys | None:
    keys: Keys = {"name": name}
    while True:
        if address.startswith(("/", "~", ".")):
            keys = {"name": name, "maildir": str(Path(address).expanduser().absolute())}
        else:
            keys = _ask_login(home, name, address, keys)
        account = None
        try:
            account = parse_config(tomlkit.dumps({"accounts": [keys]}), home).accounts[0]
            return keys | _ask_folders(account, _test_login(home, account))
        except KotoniaError as error:
            say(f"That did not work: {str(error).removeprefix(f'{home.config}: accounts[1]').lstrip('.: ')}")
        if not typer.confirm("Try again?", default=True):
            return keys if account and typer.confirm("Keep the account anyway?") else None
        if (again := ask("Address or Maildir", address)) != address:
            address, keys = again, {}


def _ask_login(home: Home, name: str, address: str, before: Keys) -> Keys:
    """`before` holds the last attempt's answers, which become the defaults."""
    provider = providers.for_address(address)
    server = provider or _ask_host(address, before)
    keys: Keys = {"name": name}
    if isinstance(server, Provider):
        provider = server
        say(f"{provider.name}, at {provider.host}. {provider.advice}")
        keys |= {"host": provider.host, "port": provider.port, "security": provider.security}
    else:
        port = typer.prompt("Port", before.get("port", 993), type=int)
        usual = before.get("security") if port == before.get("port") else None
        security = ask("Security (tls, starttls or none)", usual or ("tls" if port == 993 else "starttls"))
        keys |= {"host": server, "port": port, "security": security.lower()}
    doubtful = is_loopback(keys["host"]) or (before.get("host") and not provider)
    if keys["security"] != "none" and doubtful:
        question = "The server's own certificate file, if it has one"
        if certificate := ask(question, before.get("ca_file", "")):
            keys["ca_file"] = str(Path(certificate).expanduser().absolute())
    keys["username"] = ask("User name", before.get("username", address))
    if provider and provider.oauth:
        return keys | {"oauth_client_id": ask("Application (client) ID", before.get("oauth_client_id"))}
    file = _password_file(home, name)
    write_private(file, typer.prompt("Password (not shown)", hide_input=True) + "\n")
    return keys | {"password_file": str(file.relative_to(home.root))}


def _ask_host(address: str, before: Keys) -> Provider | str:
    """An address at a domain of one's own is often hosted by one of the known providers."""
    say("  ".join(f"{number} {provider.name}" for number, provider in enumerate(PROVIDERS, 1)))
    guess = before.get("host") or f"imap.{address.rpartition('@')[2]}"
    answer = ask("Who hosts it? A number, or the name of the IMAP server", guess)
    for number, provider in enumerate(PROVIDERS, 1):
        names = [str(number), provider.name.lower(), *([] if is_loopback(provider.host) else [provider.host])]
        if answer.lower() in names:
            return provider
    return answer


def _test_login(home: Home, account: Account, *, browser: bool = False) -> list[Folder]:
    if browser:
        oauth.sign_in_by_browser(home, account, ask)
    elif account.oauth_client_id:
        oauth.sign_in(home, account, say)
    with pull.open_source(home, account) as source:
        listing = source.folders()
        source.open(folders.find(listing, account.folders[0]))
    say("That works. Kotonia only reads: it cannot mark, move, delete or send.")
    return listing


def _ask_folders(account: Account, listing: list[Folder]) -> Keys:
    keys: Keys = {"folders": ["INBOX"]}
    others = folders.unwatched(listing, [folders.find(listing, "INBOX")])
    sent = folders.find_sent(listing, account)
    if sent:
        say(f"Your replies are found in {' and '.join(each.name for each in sent)}.")
    if not others:
        return keys
    say("INBOX is watched. If a filter delivers mail past it, watch those folders too:")
    say("\n".join(f"{number:4} {name}" for number, name in enumerate(others, 1)))
    keys["folders"] += _pick("Numbers of the folders to watch, or all; blank for none", others)
    if not sent and (picked := _pick("Number of the folder with your sent mail; blank for none", others)):
        keys["sent_folder"] = picked[0]
    return keys


def _pick(question: str, names: list[str]) -> list[str]:
    while True:
        words = ask(question, "").replace(",", " ").split()
        if words == ["all"]:
            return names
        if all(word.isdecimal() and 1 <= int(word) <= len(names) for word in words):
            return list(dict.fromkeys(names[int(word) - 1] for word in words))
        say(f"Give numbers from 1 to {len(names)}, with spaces between them.")
