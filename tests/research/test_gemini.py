"""Against a mock with the request and response forms of Google's documentation."""

import json

import pytest

from kotonia.home.config import Config
from kotonia.research.run import research
from testkit.factories import NOW
from testkit.websites import LOCAL, Reply, redirect, serve
from tests.research.models import faithful

KEY = "secret-key-123"
EVENT = "Keynote at Loom Fair on 3 March 2027"


def answer(text, **metadata):
    candidate = {"content": {"role": "model", "parts": [{"text": text}]}}
    candidate |= {"groundingMetadata": metadata} if metadata else {}
    return Reply(json.dumps({"candidates": [candidate], "usageMetadata": {"totalTokenCount": 1000}}))


@pytest.fixture
def gemini(web, home, monkeypatch):
    def api(request):
        if request.method == "POST":
            return server.answers.pop(0)
        return redirect(f"{web.url}/ada") if request.path.endswith("/Real_1==") else Reply(status=404)

    def ask(*answers):
        server.answers = list(answers)
        settings = {"gemini_model": "gemini-test", "gemini_url": f"{server.url}/v1beta"}
        config = Config(web=LOCAL, research=settings)
        return research("upcoming talks by Ada Byron", home, config, faithful(), NOW)

    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    with serve(api) as server:
        server.ask = ask
        server.real, server.fake = (f"{server.url}/grounding-api-redirect/{n}" for n in ("Real_1==", "Fake"))
        yield server


def test_the_grounding_record_is_evidence(gemini, web):
    grounded = answer(
        f"{EVENT}. More at {web.url}/listings",
        webSearchQueries=["ada byron talks"],
        groundingChunks=[{"web": {"uri": gemini.real, "title": "ada.example"}}],
        groundingSupports=[{"segment": {"endIndex": 36, "text": EVENT}, "groundingChunkIndices": [0]}],
    )
    result = gemini.ask(grounded)
    assert result.links == (f"{web.url}/ada",)
    assert result.logs[0].dropped_sources == {f"{web.url}/listings": "the search did not return it"}
    assert "/listings" not in [request.path for request in web.requests]
    assert result.logs[0].tokens > 1000
    request = gemini.requests[0]
    assert (request.path, request.query) == ("/v1beta/models/gemini-test:generateContent", {})
    assert request.headers["x-goog-api-key"] == KEY
    assert json.loads(request.body).keys() == {"contents", "tools"}
    assert json.loads(request.body)["tools"] == [{"google_search": {}}]


def test_a_redirect_that_resolves_is_evidence_too(gemini, web):
    text = f"{EVENT} ([source]({gemini.real}))\nGala at Loom Fair on 4 March 2027 ({gemini.fake})"
    result = gemini.ask(answer(EVENT), answer(text))
    assert [(finding.day.day, finding.sources[0].url) for finding in result.findings] == [(3, f"{web.url}/ada")]
    assert result.logs[0].tries == 2
    assert result.logs[0].dropped_sources == {gemini.fake: "the redirect does not resolve"}


def test_a_model_that_never_searches_gets_nothing_through(gemini, web):
    invented = f"{web.url}/main/html/rd/p/000000000.000000000.html"
    result = gemini.ask(*(answer(f"{EVENT} {url}") for url in (invented, gemini.fake, f"{web.url}/ada")))
    assert result.report().raw == "Nothing could be retrieved for Ada Byron: Gemini made no search."
    assert result.logs[0].tries == 3
    assert not web.requests


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            Reply(f'{{"error": {{"message": "{KEY}", "details": [{{"reason": "API_KEY_INVALID"}}]}}}}', 400),
            "the key",
        ),
        (Reply(status=403), "refused the key"),
        (Reply(status=429), "quota"),
        (Reply("[1]"), "documented form"),
    ],
)
def test_the_cause_is_named_without_the_key(gemini, reply, cause):
    result = gemini.ask(reply, reply, reply)
    assert cause in result.report().raw
    assert KEY not in str(result.as_json())


def test_a_missing_key_is_named(gemini, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    assert "Cannot get Gemini's key" in gemini.ask().report().raw
