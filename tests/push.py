"""Where pushes go in tests: a real ntfy server, and a web server that records. Both on loopback."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.parts import free_port, listening, program, wait_for

APPRISE_WARNS = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")


def accounted(push):
    """How many alerts a push spells out or counts."""
    more = re.search(r"^(\d+) more in", push["message"], re.MULTILINE)
    return len(re.findall(r"^ID: ", push["message"], re.MULTILINE)) + (int(more[1]) if more else 0)


class Ntfy:
    """Its messages outlive a restart."""

    def __init__(self, folder, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/secret-topic"
        self.config = folder / "ntfy.yml"
        settings |= {"listen-http": f"127.0.0.1:{self.port}", "cache-file": str(folder / "ntfy.db")}
        self.config.write_text(json.dumps(settings | {"visitor-request-limit-exempt-hosts": "127.0.0.1"}))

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
