"""Commands that use the web. Typing one is its approval."""

import sys
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from kotonia.cli.common import HomeOption, JsonOption, emit
from kotonia.cli.console import err, out
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.trust import inert

app = typer.Typer()


@app.command("verify-urls")
def verify_urls(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Markdown or text files. Default, or `-`: standard input.")
    ] = None,
    list_only: Annotated[bool, typer.Option("--list", help="Only list the URLs; send no request.")] = False,
    recheck: Annotated[bool, typer.Option("--recheck", help="Ask again, whatever the ledger says.")] = False,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Check that the links in a text are real. Exits with 1 if any is fabricated."""
    from kotonia.web.inputs import urls_in_files

    if not files and sys.stdin.isatty():
        raise typer.BadParameter("name a file, or pipe text in")
    origins = urls_in_files(files or [Path("-")])
    if list_only:
        for url, origin in origins.items():
            if json:
                emit({"url": url, "origin": origin})
            else:
                out.print(url)
        return

    from kotonia.web import verify

    place = Home.find(home)
    checks = verify.verify_urls(origins, place, load_config(place).web, origin=origins, recheck=recheck)
    for check in checks:
        if json:
            fields = ("url", "status", "verdict", "reason", "cached")
            emit({name: getattr(check, name) for name in fields} | {"origin": origins[check.url]})
        else:
            reason = f"  ({check.reason})" if check.reason else ""
            out.print(f"{check.verdict:12} {check.status or '-':>3}  {check.url}{reason}")
    counts = Counter(check.verdict for check in checks)
    if not json:
        err.print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "No URL found.")
    raise typer.Exit(1 if counts["fabricated"] else 0)


@app.command()
def research(
    question: Annotated[list[str], typer.Argument(help='For example "upcoming talks by X, Y and Z".')],
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Search the web and report findings with checked sources. Exits with 1 if a subject got no answer."""
    from kotonia.model import open_model
    from kotonia.research import run

    place = Home.find(home)
    config = load_config(place)
    with closing(open_model(config.model)) as model:
        result = run.research(" ".join(question), place, config, model, datetime.now(UTC))
    if json:
        emit(result.as_json())
    else:
        out.print(inert(result.report()))
    raise typer.Exit(1 if result.failures else 0)
