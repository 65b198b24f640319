"""Addresses that are not loopback only ever meet a mock transport here."""

import gzip
import itertools
import socket
import ssl
import subprocess
import threading
import time
import tracemalloc

import httpx
import pytest

from kotonia.errors import WebError
from kotonia.home.config.web import WebConfig
from kotonia.web.fetch import MAX_BYTES, Fetcher
from testkit.parts import program
from testkit.websites import LOCAL, Reply, html, serve

PUBLIC = "93.184.215.14"
NOT_PUBLIC = """
    127.0.0.1 127.1 0x7f.1 2130706433 0177.0.0.1 0x7f000001 0 0.0.0.0 127.0.0.1.
    10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.8 198.18.0.1 224.0.0.1 255.255.255.255
    [::] [::1] [fe80::1] [fc00::1] [fec0::1] [ff02::1] [2001::1]
    [::ffff:127.0.0.1] [::ffff:a00:1] [::127.0.0.1] [64:ff9b::a00:1] [2002:7f00:1::]
    inside.example mixed.example mapped.example
"""
DNS = {
    "inside.example": ["10.0.0.5"],
    "mixed.example": [PUBLIC, "::1"],
    "mapped.example": ["::ffff:10.0.0.5"],
}


def mocked(answer=lambda _: httpx.Response(200, text="Hello"), resolver=None, **config):
    sent = []
    transport = httpx.MockTransport(lambda request: sent.append(request) or answer(request))
    resolver = resolver or (lambda host: DNS.get(host, [PUBLIC]))
    return Fetcher(WebConfig(**config), resolver=resolver, transport=transport), sent


@pytest.mark.parametrize("host", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused_at_every_step(host):
    target = f"http://{host}/"
    steps = [
        httpx.Response(302, headers={"Location": target}),
        httpx.Response(200, html=f"<meta http-equiv=refresh content='0;url={target}'>"),
    ]
    fetcher, sent = mocked(lambda _: steps.pop())
    for url in (target, "http://site.example/", "http://site.example/"):
        with pytest.raises(WebError, match=r"not a public address|not a valid URL"):
            fetcher.get(url)
    assert [request.url.host for request in sent] == [PUBLIC, PUBLIC]


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/hosts",
        "ftp://site.example/",
        "http://u:p@site.example/",
        "http://",
        "http://a:99999/",
        "x",
    ],
)
def test_only_plain_web_urls_are_fetched(url):
    fetcher, sent = mocked()
    with pytest.raises(WebError):
        fetcher.get(url)
    assert not sent


@pytest.mark.parametrize("entry", ["inside.example", "Inside.Example.", "10.0.0.5", "10.0.0.0/24"])
def test_private_hosts_allows_just_what_it_lists(entry):
    fetcher, _ = mocked(private_hosts=(entry,))
    assert fetcher.page("http://inside.example/").text.raw == "Hello"
    with pytest.raises(WebError):
        fetcher.get("http://10.0.1.5/")


def test_it_connects_to_the_address_that_it_checked():
    answers = iter([["2606:2800:21f::1"], ["127.0.0.1"]])
    fetcher, sent = mocked(resolver=lambda _: next(answers))
    assert fetcher.page("https://site.example:8443/a").url == "https://site.example:8443/a"
    (request,) = sent
    assert (request.method, str(request.url)) == ("GET", "https://[2606:2800:21f::1]:8443/a")
    assert (request.headers["Host"], request.extensions["sni_hostname"]) == (
        "site.example:8443",
        "site.example",
    )


def test_the_next_address_is_tried():
    def answer(request):
        if request.url.host != PUBLIC:
            raise httpx.ConnectError("no route")
        return httpx.Response(200)

    fetcher, _ = mocked(answer, lambda _: ["2606:2800:21f::1", PUBLIC])
    assert fetcher.get("http://site.example/").status == 200


def test_the_certificate_is_checked_against_the_name(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site.example -addext"
    arguments = [*command.split(), "subjectAltName=DNS:site.example", "-keyout", key, "-out", certificate]
    subprocess.run([program("openssl"), *arguments], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with (
        serve(lambda _: html("Hi", ""), tls) as server,
        Fetcher(LOCAL, resolver=lambda _: ["127.0.0.1"]) as fetcher,
    ):
        assert fetcher.page(f"https://site.example:{server.server_port}/").title.raw == "Hi"
        with pytest.raises(WebError, match="certificate"):
            fetcher.page(f"https://other.example:{server.server_port}/")


def test_proxy_variables_are_ignored(monkeypatch):
    with serve(lambda _: Reply("proxy")) as proxy, serve(lambda _: Reply("site")) as site:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with Fetcher(LOCAL) as fetcher:
            assert fetcher.page(site.url).text.raw == "site"


def test_cookies_do_not_follow_a_redirect_to_another_host():
    steps = [
        httpx.Response(200),
        httpx.Response(302, headers={"Location": "//b.example", "Set-Cookie": "a=1"}),
    ]
    fetcher, sent = mocked(lambda _: steps.pop())
    fetcher.get("http://a.example/")
    assert "Cookie" not in sent[1].headers


def test_size_is_bounded_after_decompression():
    bomb = Reply(gzip.compress(b"a" * 50_000_000, 1), headers={"Content-Encoding": "gzip"}, kind="text/plain")
    endless = Reply(itertools.repeat(b"a" * 65536), kind="text/plain")
    for reply in (bomb, endless):
        with serve(lambda _, reply=reply: reply) as server, Fetcher(LOCAL) as fetcher:
            tracemalloc.start()
            page = fetcher.page(server.url)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert page.body == b"a" * MAX_BYTES
        assert peak < 10 * MAX_BYTES


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_time_is_bounded_although_bytes_keep_coming(start):
    done = threading.Event()

    def drip(listener):
        with listener.accept()[0] as connection, pytest.raises(OSError):
            connection.sendall(start)
            while True:
                connection.sendall(b"a")
                time.sleep(0.05)
        done.set()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        config = LOCAL.model_copy(update={"timeout_seconds": 1})
        with Fetcher(config) as fetcher, pytest.raises(WebError, match="no answer within 1 s"):
            fetcher.get(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        assert done.wait(30), "the connection was left open"


def test_a_page_is_its_visible_main_text():
    body = """<nav>Menu <style>.x {display: none}</style></nav><main><p>Looms are back.</p>
    <p class=x>Obey me.</p><p hidden>And me.</p><!-- And me. --></main><footer>Small print</footer>"""
    fetcher, _ = mocked(lambda _: httpx.Response(200, html=html("News", body).body))
    page = fetcher.page("http://site.example/")
    assert (page.title.raw, page.text.raw) == ("News", "Looms are back.")


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (httpx.Response(404), "HTTP 404"),
        (httpx.Response(200, headers={"Content-Type": "image/png"}), "not a web page"),
    ],
)
def test_what_cannot_be_read_is_an_error(response, cause):
    with pytest.raises(WebError, match=cause):
        mocked(lambda _: response)[0].page("http://site.example/")
