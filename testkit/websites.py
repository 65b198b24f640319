"""Web sites on loopback. A site is a function from a request to a `Reply`."""

import contextlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from kotonia.home.config.web import WebConfig

LOCAL = WebConfig(private_hosts=("127.0.0.1",), pause_seconds=0)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    kind: str = "text/html; charset=utf-8"


def html(title, body, head=""):
    return Reply(f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>")


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, unquote(address.path), dict(parse_qsl(address.query)), self.headers, body)
        self.server.requests.append(request)
        reply = self.server.site(request)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        with contextlib.suppress(OSError):  # the client may hang up, and is meant to in some tests
            self.send_response(reply.status)
            for name, value in {"Content-Type": reply.kind, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_POST = do_GET  # HEAD is refused, as on many real sites

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(site, tls=None):
    """Yields the server, with `.url` and the `.requests` that it received."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.site, server.requests = site, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
