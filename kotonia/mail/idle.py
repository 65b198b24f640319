"""Waking the daemon when mail arrives. This runs inside the daemon, so it imports nothing heavy."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator

from kotonia.errors import KotoniaError, MailError
from kotonia.home import Home
from kotonia.home.config.accounts import Account
from kotonia.mail import folders
from kotonia.mail.folders import Folder
from kotonia.mail.imap import Imap
from kotonia.mail.imap_login import LoginRefused
from kotonia.mail.maildir import Maildir
from kotonia.mail.oauth import TokenExpired

CYCLE = 15  # seconds; short, because news that comes with the server's "+" is seen only at the end
MAILDIR_CYCLE = 2
LONGEST_PAUSE = 60  # between attempts to reconnect
LOGIN_PAUSE = 900  # after a refused login, so that a wrong password does not lock the account

log = logging.getLogger(__name__)


def watch(home: Home, account: Account, wake: Callable[[], None], stop: threading.Event) -> None:
    """Call `wake` whenever there may be new mail, until `stop` is set. Reconnects, and never raises."""
    last: list[object] | None = None  # so the first look wakes too: mail may have come since the last run
    failures, renewing = 0, False
    while not stop.is_set():
        try:
            for newest in _looks(home, account, stop):
                if newest != last:
                    wake()
                last, failures, renewing = newest, 0, False
        except Exception as error:  # the schedule is the net, and runs report what is wrong
            if isinstance(error, TokenExpired) and not renewing:  # often after a first failure: Exchange hangs up
                wake()  # a run renews the token, which keeps msal out of the daemon
                renewing = True
            elif not failures:
                cause = error if isinstance(error, KotoniaError) else type(error).__name__
                log.info("Account %s: not watching for the moment: %s", account.name, cause)
            failures += 1
            pause = min(2 ** min(failures - 1, 10), LONGEST_PAUSE)
            stop.wait(LOGIN_PAUSE if isinstance(error, LoginRefused) else pause)


def _looks(home: Home, account: Account, stop: threading.Event) -> Iterator[list[object]]:
    """The state of the watched folders: now, and again whenever it may have changed."""
    if account.maildir:
        maildir = Maildir(account.maildir)
        watched = _watched(account, maildir.folders())
        while not stop.is_set():
            yield [maildir.newest(folder) for folder in watched]
            stop.wait(MAILDIR_CYCLE)
        return
    with Imap(home, account, refresh=False) as imap:
        watched = _watched(account, imap.folders())
        imap.open(watched[0])  # IDLE covers one folder; the others are looked at after each cycle
        while not stop.is_set():
            yield [imap.newest(folder) for folder in watched]
            imap.wait(CYCLE, stop)
            stop.wait(0.2)  # a server that chatters must not make this loop spin


def _watched(account: Account, listing: list[Folder]) -> list[Folder]:
    found = []
    for name in account.folders:
        with contextlib.suppress(MailError):
            found.append(folders.find(listing, name))
    return sorted(found, key=lambda folder: folder.name != "INBOX") or listing[:1]
