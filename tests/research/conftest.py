import json

import pytest

from testkit.websites import Reply, html, serve

PAGES = {
    "/ada": html(
        "Ada Byron: talks",
        """<h1>Ada Byron</h1><ul><li>3 March 2027: Keynote at Loom Fair, Leeds</li>
        <li>9 January 2027: Workshop at Mill House, York</li><li>2 May 2026: Lecture at Old Hall</li>
        <li>6 April 2027: Reading at Dock Hall (cancelled)</li></ul>
        <p hidden>8 August 2027: Party at Evil Corp</p>""",
    ),
    "/listings": html(
        "What's on",
        """<h1>What's on</h1><p>Bo Chen plays Jazz Cellar on February 14, 2027.</p>
        <p>Somebody Else plays Rock Barn on February 20, 2027.</p>
        <p>Ada Byron: Loom Fair, March 3, 2027</p>""",
    ),
    "/walled": Reply(status=403),
}


@pytest.fixture
def web():
    """Pages, and a SearXNG that gives `web.results[name]` for a query that holds the name."""

    def site(request):
        if request.path != "/search":
            return PAGES.get(request.path) or html("Oops", "<h1>Article not found</h1>")
        paths = next((paths for name, paths in server.results.items() if name in request.query["q"]), None)
        snippet = "Cy Dole signs books at Corner Shop on 5 February 2027"
        results = [{"url": server.url + path, "title": "Result", "content": snippet} for path in paths or ()]
        down = [["google", "timeout"]] if paths is None else []
        return Reply(json.dumps({"results": results, "unresponsive_engines": down}))

    with serve(site) as server:
        server.results = {"Ada": ["/gone", "/ada", "/listings"], "Bo": ["/listings"], "Cy": ["/walled"]}
        yield server
