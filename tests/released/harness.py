"""The command line, a web site, and a copy of the released home."""

import json
import os
import sqlite3
from contextlib import closing
from email import message_from_bytes
from email.utils import parsedate_to_datetime
from pathlib import Path

from typer.testing import CliRunner

from kotonia.cli.app import app
from testkit.websites import Reply, html

DATA = Path(__file__).parent / "data"
NOW = "2026-12-07T09:30+09:00"  # a Monday


def recorded(name):
    return json.loads((DATA / name).read_text(encoding="utf-8"))


def run(*arguments, status=(0,)):
    """A command's output: its records with --json, else its text."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code in status, result.output
    return list(map(json.loads, result.stdout.splitlines())) if "--json" in arguments else result.stdout


def site(request):
    if request.path == "/search":
        base = f"http://{request.headers['Host']}"
        results = [{"url": base + path, "title": "Ada Byron", "content": "Concerts"} for path in ("/ada", "/gone")]
        return Reply(json.dumps({"results": results}))
    if request.path == "/ada":
        return html("Ada Byron: concerts", "<h1>Ada Byron</h1><p>3 March 2027: Concert at Loom Hall, Leeds</p>")
    return Reply("{}") if request.path in ("/", "/topic") else Reply(status=404)


def restore(root, url):
    """@HOME@ and @SITE@ stand for the folder and the loopback server with which the home was written."""

    def filled(path):
        return path.read_text(encoding="utf-8").replace("@HOME@", str(root.resolve())).replace("@SITE@", url)

    root.mkdir(mode=0o700)
    for source in filter(Path.is_file, (DATA / "home").rglob("*")):
        target = root / source.relative_to(DATA / "home")
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        target.touch(mode=0o600)
        target.write_text(filled(source), encoding="utf-8")
        if target.is_relative_to(root / "mail"):  # a Maildir file's time is its arrival
            arrived = parsedate_to_datetime(message_from_bytes(target.read_bytes())["Date"]).timestamp()
            os.utime(target, (arrived, arrived))
    (database := root / "kotonia.db").touch(mode=0o600)
    with closing(sqlite3.connect(database)) as db:
        db.executescript(filled(DATA / "kotonia.sql"))
    return root
