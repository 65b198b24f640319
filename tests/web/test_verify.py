import json
import threading
from datetime import timedelta

import httpx
import pytest

from kotonia.home.config.web import WebConfig
from kotonia.web.fetch import Fetcher
from kotonia.web.verify import verify_urls
from testkit.factories import NOW
from testkit.parts import free_port
from testkit.websites import LOCAL, Reply, redirect, serve
from tests.web.kinds import HOME, KINDS, MISSING, article


def verdicts(urls, home, config=LOCAL, **options):
    return [check.verdict for check in verify_urls(urls, home, config, **options)]


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_site(name, home):
    site, expected = KINDS[name]
    with serve(site) as server:
        checks = verify_urls([server.url + path for path in expected], home, LOCAL)
    assert {path: check.verdict for path, check in zip(expected, checks, strict=True)} == expected, checks


def test_one_control_a_directory_and_none_after_a_404(home):
    with serve(lambda r: article(r.path) if len(r.path) == 4 else MISSING) as server:
        paths = ["/a/1", "/a/2", "/a/2#top", "/a/3", "/b/1", "/c/none"]
        verdicts([server.url + path for path in paths], home)
    controls = [r.path[:3] for r in server.requests if r.path not in paths]
    assert controls == ["/a/", "/b/"]
    assert len(server.requests) == 7


def test_settled_urls_cost_no_request_until_they_expire(home):
    with serve(lambda r: Reply("<p>Here.</p>", int(r.path[1:])) if len(r.path) == 4 else MISSING) as server:
        urls = [f"{server.url}/{status}" for status in (200, 403, 404, 503)]

        def asked(days, **options):
            server.requests.clear()
            found = verdicts(urls, home, now=NOW + timedelta(days), **options)
            assert found == ["ok", "unverifiable", "fabricated", "unverifiable"]
            return [r.path for r in server.requests if len(r.path) == 4]

        assert asked(0) == ["/200", "/403", "/404", "/503"]
        assert asked(29) == ["/503"]
        assert asked(3000) == ["/200", "/403", "/503"]
        assert asked(3000, recheck=True) == ["/200", "/403", "/404", "/503"]
    assert len((home.root / "sources.tsv").read_text().splitlines()) == 1 + 4 + 1 + 3 + 4


def test_hosts_are_checked_at_the_same_time(home):
    both = threading.Barrier(2, timeout=15)

    def site(_):
        both.wait()
        return HOME

    with serve(site) as one, serve(site) as other:
        assert verdicts([one.url, other.url], home) == ["ok", "ok"]


def test_a_short_retry_after_is_waited_for(home):
    replies = [Reply(status=429, headers={"Retry-After": "0"}), HOME]
    with serve(lambda _: replies.pop(0)) as server:
        assert verdicts([server.url], home) == ["ok"]


def test_being_offline_condemns_nothing(home):
    def no_dns(_):
        raise OSError

    with Fetcher(LOCAL, resolver=no_dns) as fetcher:
        urls = ["https://site.example/a", f"http://127.0.0.1:{free_port()}/a", "http://[bad/a"]
        assert set(verdicts(urls, home, fetcher=fetcher)) == {"unverifiable"}


@pytest.mark.parametrize(("root_too", "verdict"), [(True, "unverifiable"), (False, "fabricated")])
def test_a_redirect_to_another_host_is_firm_only_if_the_root_stays(home, root_too, verdict):
    def web(request):
        stays = request.headers["Host"] == "portal.example" or (request.url.path == "/" and not root_too)
        reply = HOME if stays else redirect("http://portal.example/hotel")
        return httpx.Response(reply.status, headers=reply.headers, html=reply.body)

    config = WebConfig(pause_seconds=0)
    with Fetcher(config, resolver=lambda _: ["93.184.215.14"], transport=httpx.MockTransport(web)) as fetcher:
        assert verdicts(["http://site.example/news/looms"], home, config, fetcher=fetcher) == [verdict]


def test_the_command(kotonia, home, tmp_path):
    home.config.write_text('[web]\nprivate_hosts = ["127.0.0.1"]\npause_seconds = 0')
    with serve(KINDS["echoing"][0]) as server:
        notes = tmp_path / "notes.md"
        notes.write_text(f"**{server.url}/articles/a1b2c3**、`{server.url}/articles/zz`を参照。")
        run = kotonia("verify-urls", notes, "--json")
    rows = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(row["status"], row["verdict"]) for row in rows] == [(200, "ok"), (200, "fabricated")]
    assert run.returncode == 1
    assert (home.root / "sources.tsv").read_text().endswith(f"\t200\tfabricated\t{notes}\n")


def test_the_command_needs_no_init(kotonia, tmp_path):
    listed = kotonia("verify-urls", "--list", stdin="See <http://127.0.0.1:9/a>.")
    assert listed.stdout == "http://127.0.0.1:9/a\n"
    assert not (tmp_path / "home").exists()
    with serve(lambda _: HOME) as server:
        checked = kotonia("verify-urls", stdin=server.url)
    assert checked.returncode == 0
    assert "private_hosts" in checked.stdout
    assert not server.requests
    assert "Cannot read" in kotonia("verify-urls", tmp_path / "absent.md").stderr
