"""The kinds of site that soft-404 detection was developed on. The benchmark has others."""

import random
import re
from html import escape

from testkit.websites import Reply, html, redirect

KINDS = {}
_dice = random.Random(1)
_WORDS = [
    *("river", "garden", "copper", "lantern", "harbour", "meadow"),
    *("signal", "timber", "orchard", "compass", "winter", "fabric", "engine"),
]
MENU = "<div class=top>" + "".join(f"<div><a href=/s/{w}>{w}</a></div>" for w in _WORDS) + "</div>"
SMALL_PRINT = "<div>" + "".join(f"<p>Our {w} desk is open on weekdays and answers by post.</p>" for w in _WORDS)
PROFILE = html("Ada Byron", "<h1>Ada Byron</h1><p>Engineer in Leeds. I write about looms.</p><a href=/x>Log in</a>")
HOME = html("Loom Weekly", "<h1>Loom Weekly</h1><p>All about looms, every week since the old king died.</p>" * 2)
MISSING = Reply("Not Found", 404)


def kind(ok="", fabricated="", unverifiable=""):
    """Register a site with the verdict that each of its paths deserves."""

    def register(site):
        verdicts = {"ok": ok, "fabricated": fabricated, "unverifiable": unverifiable}
        KINDS[site.__name__] = site, {path: v for v, paths in verdicts.items() for path in paths.split()}
        return site

    return register


def prose(seed, sentences=8):
    dice = random.Random(seed)
    return "".join(f"<p>The {' '.join(dice.sample(_WORDS, 7))} holds.</p>" for _ in range(sentences))


def article(name, title=None):
    return html(title or f"Story of {name}", f"<h1>Story of {name}</h1>{prose(name)}")


def noise():
    tip = " ".join(_dice.sample(_WORDS, 5))
    return f"<p>Tip: {tip}</p><p>Request {_dice.getrandbits(64):x} at 10:{_dice.random()}</p>"


@kind(ok="/ /a/one /a/two.html", fabricated="/a/three /gone /b/c/d.html")
def hard(r):
    if r.path in ("/", "/a/one", "/a/two.html"):
        return article(r.path)
    return Reply("Gone", 410) if r.path == "/gone" else MISSING


@kind(ok="/ /ada /ada/ /ada/n/n1f2e3d4c5b6a", fabricated="/ada/n/n000000000000 /ada/n/looms /nope /x/y.html")
def to_profile(r):
    pages = {"/ada": PROFILE, "/ada/n/n1f2e3d4c5b6a": article("looms")}
    return pages.get(r.path) or redirect("/ada")


@kind(ok="/ /index.html /en /news/looms", fabricated="/news/spindles /2024/05/warp /news/2024/05/17/warp /p/77")
def to_home(r):
    return {"/": HOME, "/news/looms": article("looms")}.get(r.path) or redirect("/", 301)


@kind(ok="/news/looms", fabricated="/news/warp")
def to_home_by_refresh(r):
    refresh = html("", "", '<meta http-equiv="Refresh" content="0; URL=/">')
    return {"/": HOME, "/news/looms": article("looms")}.get(r.path, refresh)


@kind(ok="/ /home /news/looms /team", fabricated="/news/warp /a/b/c/d /report.pdf")
def home_in_place(r):
    page = Reply(HOME.body.replace("<body>", f"<body><a href=/team>Team</a><p>Visitor {_dice.randrange(10**6)}</p>"))
    return article("looms") if r.path == "/news/looms" else page


@kind(ok="/g/looms /search?q=looms", fabricated="/g/blue-warp")
def to_search(r):
    if r.path == "/search":
        return html("Search", f"<h1>Search: {escape(r.query['q'])}</h1>{prose(r.query['q'], 3)}")
    return article("looms") if r.path == "/g/looms" else redirect(f"/search?q={r.path.split('/')[-1]}")


@kind(
    ok="/articles/a1b2c3 /articles/404-pages",
    fabricated="/articles/zz99 /articles/404-tips /articles/織機 /q",
)
def echoing(r):
    name = escape(r.path.split("/")[-1])
    if name == "404-pages":
        return html("Article not found", f"<h1>Article not found</h1><p>Why a 404 is so rude.</p>{prose(4)}")
    return (
        article(name) if name == "a1b2c3" else html(f"[{name}] Article not found", f"<p>[{name}] Article not found</p>")
    )


@kind(ok="/p/1 /p/2", fabricated="/p/3 /p/warp")
def noisy(r):
    inner = prose(r.path, 2) if r.path in ("/p/1", "/p/2") else "<h2>Sorry, we couldn't find that page.</h2>"
    return html("Loom", f"{MENU}<h1>Loom</h1>{noise()}{inner}{noise()}")


@kind(ok="/n/1 /n/2 /n/3", fabricated="/n/4 /n/5")
def boilerplate(r):
    texts = {"/n/1": "Closed on Monday.", "/n/2": "The lost cat was not found.", "/n/3": "<img src=/cat.jpg>"}
    inner = texts.get(r.path, "No such notice.")
    return html("Town", f"{MENU}<div>{inner}</div>{SMALL_PRINT}<p>Page not found? Write to us.</p>")


@kind(ok="/n/1 /n/2")
def empty_template(r):
    inner = {"/n/1": "Closed on Monday.", "/n/2": "休館日は月曜です。"}.get(r.path, "")
    return html("Town", f"<div>{inner}</div>{SMALL_PRINT}<p>Related: 0 articles, nothing found.</p>")


@kind(
    ok="/q/123/warp-and-weft /q/123/anything /q/123 /r/456/old-name /p/123-x /2024/a-loom",
    fabricated="/q/999/warp /r/999/warp /p/999-warp",
    unverifiable="/t/abcdef/slug",
)
def id_and_any_slug(r):
    if r.path.startswith("/r/456/") and r.path != "/r/456/new":
        return redirect("/r/456/new", 301)
    if r.path.startswith("/2024/"):
        return article("a loom")
    found = re.match(r"/[pqr]/(123|456)\b|/t/abcdef/", r.path)
    return article("織機") if found else html("Oops", "<h1>Question not found</h1>")


@kind(
    ok="/view.php?id=1 /?p=1 /about?utm_source=x /about?lang=ja /view.php?id=1&ref=tw /old.php?id=1",
    fabricated="/view.php?id=7 /?p=7 /nope?utm_source=x",
    unverifiable="/page.php?id=7",
)
def query_ids(r):
    if r.path == "/old.php":
        return redirect(f"/view.php?id={r.query['id']}")
    if r.path in ("/about", "/page.php") or "1" in (r.query.get("id"), r.query.get("p")):
        return article(r.path)
    if r.path == "/":
        return redirect("/") if r.query else HOME
    return html("Error", "<p>The record does not exist.</p>")


@kind(ok="/d/1 /d/2", fabricated="/d/3")
def fixed_title(r):
    inner = prose(r.path, 1) if r.path in ("/d/1", "/d/2") else "<p>お探しのページは見つかりませんでした。</p>"
    return html("株式会社ルーム", f"<h1>株式会社ルーム</h1>{inner}")


@kind(ok="/http/404 /blog/errors /songs/7 /blog/sign-in", fabricated="/blog/withdrawn")
def about_errors(r):
    pages = {
        "/http/404": html("404 Not Found", "<h1>404 Not Found</h1><p>The server cannot find the resource.</p>"),
        "/blog/errors": html("How to fix Page Not Found", "<h1>How to fix Page Not Found</h1><p>Add a rule.</p>"),
        "/songs/7": html("Not Found | The Looms", f"<h1>Not Found</h1>{prose(7)}"),
        "/blog/sign-in": html("Just a moment of your time", f"<p>Please log in.</p>{prose(8, 12)}"),
        "/blog/withdrawn": html("Blog", "<h1>この記事は削除されました</h1><a href=/>トップへ</a>"),
    }
    return pages.get(r.path, MISSING)


@kind(ok="/old/looms /2019/looms.html /cookie", fabricated="/old/warp", unverifiable="/retired /loop")
def moved(r):
    if r.path == "/cookie" and "seen" not in r.headers.get("Cookie", ""):
        return Reply(status=302, headers={"Location": "/cookie", "Set-Cookie": "seen=1"})
    if r.path.startswith("/old/"):
        return redirect(r.path.replace("old", "new"), 301)
    moves = {"/2019/looms.html": "/new/looms", "/retired": "/", "/loop": "/loop"}
    if r.path in moves:
        return redirect(moves[r.path], 308)
    return article(r.path) if r.path in ("/", "/new/looms", "/cookie") else MISSING


@kind(ok="/login", unverifiable="/docs/a /docs/b /inline/a /gate/a")
def login_wall(r):
    form = html("Acme", "<h1>Welcome back</h1><form><input name=u><input type=password></form>")
    if r.path.startswith("/gate/"):
        return redirect(f"/enter?next={r.path}")
    if r.path == "/enter":
        return html("Acme", "<p>This shop sells wine, and is for grown-ups.</p><button>Go on</button>")
    return form if r.path.startswith(("/login", "/inline")) else redirect("/login")


@kind(unverifiable="/ /app/1 /app/2 /bare/1 /chrome/1 /hash/1")
def script_shell(r):
    script = "<script src=/main.js></script>"
    if r.path.startswith("/hash/"):
        return redirect(f"/#{r.path}")
    if r.path.startswith("/chrome/"):
        return html("App", f"{MENU}<div id=app></div>{SMALL_PRINT}{script}")
    hidden = "<style>.off{display:none}</style><div class=off><h1>Page not found</h1></div>"
    notice = "<noscript>You need to enable JavaScript.</noscript><div id=root>Loading…</div>"
    return html("App", (hidden if r.path.startswith("/bare") else notice) + script)


@kind(unverifiable="/403 /401 /429 /500 /503 /451 /robot/a /down/a")
def walls(r):
    if r.path.startswith("/robot"):
        return html("Just a moment...", "<h1>Checking your browser</h1>")
    if r.path.startswith("/down"):
        return html("お知らせ", "<p>ただいまメンテナンス中です。</p>")
    return Reply("Page not found", int(r.path[1:]))


@kind(ok="/f/a.pdf /f/b.png /api/1 /f/notes.txt", fabricated="/f/c.pdf /api/2")
def files(r):
    found = {
        "/f/a.pdf": Reply(b"%PDF-1.4 \0 not found", kind="application/pdf"),
        "/f/b.png": Reply(b"\x89PNG\0", kind="image/png"),
        "/f/notes.txt": Reply("Buy thread.", kind="text/plain"),
        "/api/1": Reply('{"name": "loom"}', kind="application/json"),
    }
    missing = Reply('{"error": "not found"}', kind="application/json")
    return found.get(r.path) or (missing if "api" in r.path else html("Files", "<p>File not found.</p>"))


@kind(ok="/記事/織機.html /news/1.html", fabricated="/記事/紡績.html /news/2.html")
def shift_jis(r):
    live = r.path in ("/記事/織機.html", "/news/1.html")
    text = "織機の展示会を三月に開きます。①入場は無料です。" if live else "指定されたページは存在しません。"
    return Reply(html("織物組合", f"<p>{text}</p>", "<meta charset=Shift_JIS>").body.encode("cp932"), kind="text/html")


@kind(ok="/tag/looms", unverifiable="/tag/warp")
def page_for_any_name(r):
    name = escape(r.path.split("/")[-1])
    return html(f"Tag {name}", f"<h1>Posts tagged {name}</h1>{MENU if name == 'looms' else ''}")


@kind(ok="/clock /news/looms", fabricated="/news/warp /spindle")
def noise_without_wording(r):
    inner = {
        "/clock": f"<p>The mill bell rings for {_dice.choice(_WORDS)} shifts</p>",
        "/news/looms": prose(1, 1),
    }
    return html("Loom", f"<h1>Loom</h1>{noise()}{inner.get(r.path, '<p>Welcome to the mill.</p>')}")


@kind(unverifiable="/n/1")
def never_closes_a_tag(r):
    return html("Town", SMALL_PRINT + "<div>" * 3000 + (prose(1) if r.path == "/n/1" else "Gone"))


@kind(ok="/k/1", fabricated="/k/2")
def unknown_language(r):
    return article("1", "Sivusto") if r.path == "/k/1" else html("Sivusto", "<h1>Sivua ei löytynyt</h1>")
