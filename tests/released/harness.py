"""The command line, a web site, a phone, and copies of the released homes."""

import json
import os
import sqlite3
import threading
import time
from contextlib import closing
from email import message_from_bytes
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple

from typer.testing import CliRunner

from kotonia.cli.app import app
from kotonia.home import Home
from kotonia.home.config import load_config
from kotonia.phone.listen import Listener
from testkit.clock import clock
from testkit.websites import Reply, html


class Release(NamedTuple):
    commit: str
    now: str  # when its outputs were recorded, soon after its home's last run

    @property
    def data(self):
        return Path(__file__).parent / "data" / self.commit

    def recorded(self, name, url="@SITE@"):
        return json.loads((self.data / name).read_text(encoding="utf-8").replace("@SITE@", url))


FIRST = Release("bd81605", "2026-12-07T09:30+09:00")  # a Monday
SECOND = Release("0683fc9", "2026-12-14T23:00-05:00")  # a Monday
RELEASES = (FIRST, SECOND)


def run(*arguments, status=(0,)):
    """A command's output: its records with --json, else its text."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code in status, result.output
    return list(map(json.loads, result.stdout.splitlines())) if "--json" in arguments else result.stdout


def within(now, then):
    """`now` less the keys that were added since."""
    if isinstance(now, dict) and isinstance(then, dict) and then:
        return {key: within(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


def tick_at(moment):
    """The feed's new entries after a run at that time."""
    with clock(moment):
        before = {entry["id"] for entry in run("feed", "--json")}
        run("tick")
        return [entry for entry in run("feed", "--json") if entry["id"] not in before]


def pushes(server):
    bodies = [each.body for each in server.requests if each.path == "/" and each.body]
    return [json.dumps(json.loads(body), ensure_ascii=False) for body in bodies]


def listen(root):
    """The daemon's listener reads the reply topic, until a press has changed something or for ten seconds."""
    config, stop = load_config(home := Home(root)), threading.Event()
    (timer := threading.Timer(10, stop.set)).start()
    Listener(home, lambda: config, config.notify.channels[0], stop.set, threading.Event(), stop).listen()
    timer.cancel()


def site(request, earlier):
    if request.path == "/replies/json":
        posts = [each.body.decode() for each in earlier if each.path == "/replies"]
        event = {"event": "message", "time": int(time.time())}
        return Reply(
            "".join(json.dumps(event | {"id": str(n), "message": post}) + "\n" for n, post in enumerate(posts))
        )
    if request.path == "/search":
        base = f"http://{request.headers['Host']}"
        results = [{"url": base + path, "title": "Ada Byron", "content": "Concerts"} for path in ("/ada", "/gone")]
        return Reply(json.dumps({"results": results}))
    if request.path == "/ada":
        return html("Ada Byron: concerts", "<h1>Ada Byron</h1><p>3 March 2027: Concert at Loom Hall, Leeds</p>")
    return Reply("{}") if request.path in ("/", "/topic", "/replies") else Reply(status=404)


def restore(release, root, url):
    """@HOME@ and @SITE@ stand for the folder and the loopback server with which the home was written."""

    def filled(path):
        return path.read_text(encoding="utf-8").replace("@HOME@", str(root.resolve())).replace("@SITE@", url)

    root.mkdir(mode=0o700)
    for source in filter(Path.is_file, (release.data / "home").rglob("*")):
        target = root / source.relative_to(release.data / "home")
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        target.touch(mode=0o600)
        target.write_text(filled(source), encoding="utf-8")
        if target.is_relative_to(root / "mail"):  # a Maildir file's time is its arrival
            arrived = parsedate_to_datetime(message_from_bytes(target.read_bytes())["Date"]).timestamp()
            os.utime(target, (arrived, arrived))
    (database := root / "kotonia.db").touch(mode=0o600)
    with closing(sqlite3.connect(database)) as db:
        db.executescript(filled(release.data / "kotonia.sql"))
    return root
