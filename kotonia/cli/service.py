"""Commands for running unattended: daemon, status, push, deliver, backup and service install."""

from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit
from kotonia.cli.console import err, out
from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.store.db import connect
from kotonia.trust import Untrusted, inert, line

if TYPE_CHECKING:
    from kotonia.ops.status import Status

app = typer.Typer()
service_app = typer.Typer(no_args_is_help=True, help="Run the daemon under systemd.")
app.add_typer(service_app, name="service")

_NEXT_STEPS = """\
Start it, now and at every login:
  systemctl --user daemon-reload && systemctl --user enable --now kotonia
systemd stops your services when you log out. To run from boot and keep running, turn on lingering:
  loginctl enable-linger
Read its log with `journalctl --user -u kotonia`."""


@app.command()
def daemon(home: HomeOption = None) -> None:
    """Run now, when mail arrives, and every 30 minutes, until stopped."""
    from kotonia.daemon.loop import serve

    serve(Home.find(home).require())


@app.command(hidden=True)
def phone_chat(home: HomeOption = None) -> None:
    """Answer the messages that have come from Telegram. The daemon starts it."""
    from kotonia.phone.chat import answer_waiting

    answer_waiting(Home.find(home).require())


@app.command()
def status(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Show the last and next run, the backlog, errors, unwatched folders and pending approvals."""
    from kotonia.ops.status import gather

    found = gather(Home.find(home).require(), datetime.now(UTC))
    if as_json:
        emit(asdict(found))
    else:
        for label, value in _status_rows(found):
            out.print(f"{label + ':':<19}{line(Untrusted(value), 1000)}")


@app.command()
def push(
    text: Annotated[str | None, typer.Argument(help="Default: a test message.")] = None,
    name: Annotated[str | None, typer.Option("--channel", help="Only the channel of this name.")] = None,
    home: HomeOption = None,
) -> None:
    """Send a test push to every channel, at once."""
    from kotonia.home import last_good
    from kotonia.notify import channels, message

    place = Home.find(home).require()
    config, mistake = last_good.load_config(place)
    if mistake:
        err.print(line(Untrusted(mistake), 1000))
    if not (chosen := [channel for channel in config.notify.channels if name in (None, channel.name)]):
        raise ConfigError(f"There is no such channel. Add [[notify.channels]] with a url to {place.config}.")
    body = message.harmless(inert(Untrusted(text or channels.TEST)))
    _fail_on(channels.send_now(chosen, message.Push("Kotonia", body)))
    out.print("Sent to " + ", ".join(channel.name for channel in chosen) + ".")


@app.command()
def deliver(home: HomeOption = None) -> None:
    """Push the alerts that are due, without checking mail."""
    from kotonia.checklist.load import config_in_force
    from kotonia.notify import outbox

    place = Home.find(home).require()
    with connect(place.database) as db:
        _fail_on(outbox.deliver(db, config_in_force(place, db)[0], datetime.now(UTC)))


@app.command()
def backup(
    target: Annotated[
        Path | None, typer.Argument(help="A new file, or a folder. Default: backups/ in the home.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Copy the database. It is safe while the daemon runs."""
    from kotonia.store.backup import backup

    place = Home.find(home).require()
    if target is None or target.is_dir():
        target = (target or place.root / "backups") / f"kotonia-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.db"
    with connect(place.database) as db:
        backup(db, target)
    out.print(str(target))


@service_app.command()
def install(
    home: HomeOption = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a unit that differs.")] = False,
) -> None:
    """Write a systemd user unit for this home, and say how to start it."""
    from kotonia.ops import service

    place = Home.find(home).require()
    config = load_config(place)
    out.print(f"Wrote {service.install(place, config, force=force)}.")
    out.print(*service.missing_secrets(place, config), _NEXT_STEPS, sep="\n")


def _fail_on(errors: list[str]) -> None:
    for error in errors:
        err.print(line(Untrusted(error), 1000))
    if errors:
        raise typer.Exit(1)


def _status_rows(found: "Status") -> list[tuple[str, str]]:
    def when(moment: datetime | None, otherwise: str) -> str:
        return f"{moment:%a %Y-%m-%d %H:%M:%S %Z}" if moment else otherwise

    report = found.last_report
    result = f": {report.new} new, {report.alerts} alerts" if report else ": not finished"
    daemon = "running" if found.daemon else "not running; start `kotonia daemon` or `kotonia service install`"
    unsent = ", ".join(f"{count} for {name}" for name, count in found.unsent.items())
    held = f" (quiet until {found.quiet_until:%H:%M})" if found.quiet_until else ""
    folders = "; ".join(f"{name}: {', '.join(names)}" for name, names in found.unwatched_folders.items())
    left = f"{found.older_unread} left unread; `kotonia sync --since 30d --read` goes on"
    return [
        ("Daemon", daemon + (f" (systemd: {found.service})" if found.service else "")),
        ("Last run", when(found.last_run, "never") + (result if found.last_run else "")),
        ("Next run", when(found.next_run, "running now" if found.daemon else "none")),
        ("Backlog", f"{found.backlog} to judge"),
        ("Older mail", found.catching_up or (left if found.older_unread else "none waits")),
        ("Unsent pushes", unsent + held if unsent else "no channel is set; alerts stay in `kotonia feed`"),
        ("Unwatched folders", folders or "none"),
        ("Pending approvals", str(found.pending_approvals)),
        *(("Error", error) for error in found.errors or ["none"]),
    ]
