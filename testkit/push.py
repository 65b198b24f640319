"""Where pushes go in tests: a real ntfy server, and a web server that records. Both on loopback."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from testkit.parts import free_port, listening, program, wait_for

APPRISE_WARNS = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")


def accounted(push):
    """How many alerts a push spells out or counts."""
    counted = re.findall(r"(?m)^(\d+) more: |\(\+(\d+)\) · ID ", push["message"])
    lines = re.findall(r"(?m)^(?!\d+ more: ).*\bID [\d, …]+$", push["message"])
    return len(lines) + sum(int(rest or in_thread) for rest, in_thread in counted)


def press(push, label):
    """As the ntfy app does."""
    [action] = [each for each in push["actions"] if each["label"] == label]
    assert action["url"].startswith("http://127.0.0.1:")
    httpx.request(action["method"], action["url"], content=action["body"], trust_env=False).raise_for_status()


def subject(push):
    """Of a push about one mail, whose title starts with the sender."""
    return push["title"].rpartition(": ")[2]


class Ntfy:
    """Its messages outlive a restart."""

    def __init__(self, folder, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/secret-topic"
        self.reply_url = f"http://127.0.0.1:{self.port}/replies"
        self.config = folder / "ntfy.yml"
        settings |= {"listen-http": f"127.0.0.1:{self.port}", "cache-file": str(folder / "ntfy.db")}
        self.config.write_text(json.dumps({"visitor-request-limit-exempt-hosts": "127.0.0.1"} | settings))

    def toml(self):
        return f'[[notify.channels]]\nurl = "{self.url}"\nreply_url = "{self.reply_url}"\n'

    def start(self):
        command = [program("ntfy"), "serve", "--config", self.config]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def messages(self, since="all", **headers):
        answer = httpx.get(f"{self.url}/json?poll=1&since={since}", headers=headers, trust_env=False)
        return [json.loads(line) for line in answer.raise_for_status().text.split("\n") if line]


@contextmanager
def ntfy(folder, **settings):
    server = Ntfy(folder, **settings)
    server.start()
    try:
        yield server
    finally:
        server.stop()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status = self.server.status(text)
        if status == 200:
            self.server.taken.append(json.loads(text) if text else self.path)
        with suppress(OSError):  # the client has given up
            self.send_response(status)
            self.send_header("Content-Length", "2")
            self.end_headers()
            self.wfile.write(b"ok")

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def recorder():
    """`.status` is a function of a request's body. `.taken` lists what was answered with 200."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.status, server.taken = lambda _: 200, []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/secret-topic"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
