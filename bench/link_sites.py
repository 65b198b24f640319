"""A loopback web for `bench.links`, in imitation of real sites.

Each site lists its paths as open (live and readable), walled (live, but behind something) or dead.
"""

import gzip
import json
import random
import re
import time
import uuid
from html import escape

from testkit.websites import Reply, html, redirect

SITES = {}
_dice = random.Random(7)
_FACTS = [
    "The ferry to the outer islands runs twice a day from April.",
    "Council members voted to keep the library open on Sundays.",
    "A new footbridge will replace the ford below the weir.",
    "Growers expect a late harvest after the cold spring.",
    "The choir is looking for two more tenors before Easter.",
    "Engineers finished the survey of the eastern sea wall.",
    "Night buses return to the coast road next month.",
    "The museum has bought a set of early weather instruments.",
    "Volunteers planted four hundred oaks beside the bypass.",
    "The swimming club broke three county records on Saturday.",
]


def site(open="", walled="", dead=""):
    def register(answer):
        groups = {"open": open, "walled": walled, "dead": dead}
        labels = {path: label for label, paths in groups.items() for path in paths.split()}
        SITES[answer.__name__] = (lambda request: answer(request, labels.get(request.path)), labels)
        return answer

    return register


def story(key, sentences=6):
    return "".join(f"<p>{fact}</p>" for fact in random.Random(key).sample(_FACTS, sentences))


def name_of(request):
    return escape(request.path.strip("/").rpartition("/")[2])


def themed(title, content):
    """A blog theme: masthead, menu, a sidebar that rotates, a login box and a cookie notice."""
    latest = "".join(f"<li><a href='/x/{_dice.random()}'>{fact}</a></li>" for fact in _dice.sample(_FACTS, 3))
    return html(
        title,
        f"""<div id="masthead"><a href="/"><img src="/logo.png" alt="Coast Post"></a></div>
        <ul class="primary"><li><a href="/">Home</a><li><a href="/about">About</a></ul>
        <div id="content">{content}</div>
        <div id="secondary"><h3>Latest</h3><ul>{latest}</ul>
        <form><input name="user"><input type="password"><button>Log in</button></form></div>
        <div id="colophon">We use cookies. © Coast Post. Generated in {_dice.random():.3f} s.</div>
        <script src="/analytics.js"></script>""",
    )


@site(
    open="/ /guide/ /guide/install.html /guide/faq.html /api/v2/errors.html",
    dead="/guide/setup.html /api/v3/ /old/index.html /retired/a /guide/install",
)
def static_docs(r, label):
    if label == "open":
        return html(f"{name_of(r)} - Docs", f"<main><h1>{name_of(r)}</h1>{story(r.path)}</main>")
    return Reply("<h1>Not Found</h1>", 410 if "retired" in r.path else 404)


@site(
    open="/2026/03/ferry-times/ /2026/03/library-vote/ /2025/11/oaks/ /about",
    dead="/2026/03/ferry-strike/ /2024/01/budget/ /category/none/ /contact-us",
)
def blog_with_soft_404(r, label):
    if label == "open":
        return themed(f"{name_of(r)} – Coast Post", f"<h1>{name_of(r)}</h1>{story(r.path, 2)}")
    sorry = "<h1>Oops! That page can’t be found.</h1><p>It looks like nothing was found here. Try a search?</p>"
    return themed("Page not found – Coast Post", sorry)


@site(
    open="/hana /hana/n/n8c41f09ab7d2 /hana/n/n07be5531c9aa /hana/magazines",
    dead="/hana/n/n1234567890ab /hana/n/nffffffffffff /hana/m/m00aa11bb22cc /hana/archive",
)
def writers_platform(r, label):
    if r.path == "/hana":
        return html("はな｜ノート", "<h1>はな</h1><p>港町で暮らす編集者です。</p><script src=/a.js></script>")
    if label == "open":
        return html("港の朝｜はな", f"<article><h1>港の朝</h1>{story(r.path)}</article>")
    return redirect("/hana")


@site(
    open="/main/html/rd/p/000000012.000045678.html /main/html/rd/p/000000345.000001122.html",
    dead="/main/html/rd/p/000000000.000000000.html /main/html/rd/p/000000013.000045678.html /main/x/1",
)
def press_releases(r, label):
    if label == "open":
        return html("新製品のお知らせ | PR", f"<h1>新製品のお知らせ</h1>{story(r.path)}")
    return html(f"{name_of(r)} | PR", f"<div>{name_of(r)}の記事は見つかりませんでした</div><a href=/>トップ</a>")


@site(open="/abs/2611.01234 /abs/2402.17764 /list/new", dead="/abs/2611.99999 /abs/9999.00001 /abs/looms-v2")
def preprints(r, label):
    if label == "open":
        return html(f"[{name_of(r)}] Tides", f"<h1>On tides</h1><blockquote>{story(r.path, 3)}</blockquote>")
    text = f"<h1>Article identifier '{name_of(r)}' not recognized</h1><p>You requested a bad identifier.</p>"
    return html(f"[{name_of(r)}] Article identifier not recognized", text)


@site(
    open="/ /products/anchor-25kg /products/rope /collections/sale",
    dead="/products/anchor-99kg /products/chain /pages/jobs /blogs/news/2026/spring",
)
def shop_that_redirects_home(r, label):
    if r.path == "/":
        return themed("Chandlery", f"<h2>Today's pick</h2><p>{_dice.choice(_FACTS)}</p>")
    if label == "open":
        return themed("Chandlery", f"<h2>{name_of(r)}</h2><p>In stock.</p>")
    return redirect(f"/?from=missing&t={time.time_ns()}")


@site(open="/ /rooms /menu/dinner /menu/lunch", dead="/spa /menu/brunch /events/2026/wedding-fair")
def hotel_that_shows_its_front_page(r, label):
    if label == "open" and r.path != "/":
        return html("Pier Hotel", f"<h1>Pier Hotel</h1><h2>{name_of(r)}</h2>{story(r.path, 2)}")
    return html("Pier Hotel", f"<h1>Pier Hotel</h1>{story(0)}<p>It is {time.ctime()} here.</p>")


@site(open="/notice/101 /notice/102 /notice/103 /notice/104", dead="/notice/105 /notice/9000 /notices/1")
def town_hall_with_one_title(r, label):
    words = {
        "101": "断水のお知らせ。",
        "102": "本日休館。",
        "103": "迷い犬が見つかりません。",
        "104": "募集終了。",
    }
    inner = words[name_of(r)] if label == "open" else "ご指定のページは移動または削除された可能性があります。"
    frame = "".join(f"<p>第{n}庁舎の窓口は平日の朝から夕方まで開いています。</p>" for n in "一二三四五六七八")
    page = html("港町役場", f"<h1>港町役場</h1><table><tr><td>{frame}<td>{inner}</table>")
    return Reply(page.body.encode("cp932"), kind="text/html; charset=Shift_JIS")


@site(
    open="/t/sea-wall/481 /t/old-title/481 /questions/77/why-tides /questions/77/x /dp/B01ABC23XY/ref=sr_1",
    dead="/t/sea-wall/482 /questions/78/why-tides /dp/B09ZZZ99ZZ/ref=sr_1",
)
def forum_with_ids(r, _):
    if known := re.search(r"/(481$|77/|B01ABC23XY/)", r.path):
        return themed("A thread - Forum", f"<h1>A thread</h1>{story(known[1])}")
    return themed("Forum", "<h1>That topic has gone walkabout</h1><p>It may be private, or it never was.</p>")


@site(
    open="/index.php?title=Tide /index.php?title=Weir /watch?v=aB3dE6gH9jK /item?id=4410&sort=new",
    dead="/index.php?title=Tidde /watch?v=zzzzzzzzzzz /item?id=1",
)
def query_strings(r, _):
    key = next(iter(r.query.values()), "")
    if key in ("Tide", "Weir", "aB3dE6gH9jK", "4410"):
        return html(key, f"<h1>{key}</h1>{story(key)}")
    if r.path == "/index.php":
        return html(escape(key), f"<h1>{escape(key)}</h1><p>There is currently no text in this page.</p>")
    return html("Media", "<p>This video isn't available anymore</p>" if r.path == "/watch" else "No such item.")


@site(open="/recipes/chowder /recipes/soda-bread", dead="/recipes/eel-pie /recipes/kelp /tips/knives")
def missing_goes_to_search(r, label):
    if label == "open":
        return html(name_of(r), story(r.path))
    if r.path == "/find":
        return html("Find", f"<h1>Results for {escape(r.query['term'])}</h1>{story(r.query['term'], 2)}")
    return redirect(f"/find?term={name_of(r)}")


@site(open="/en/visit /en/tickets", dead="/en/shop /en/visit/parking /de/besuch")
def missing_goes_to_an_error_page(r, label):
    if label == "open":
        return html("Museum", story(r.path))
    if r.path == "/error.aspx":
        return html("Museum", f"<h2>Something went astray</h2><p>Reference {uuid.uuid4()}</p>")
    return redirect(f"/error.aspx?aspxerrorpath={r.path}")


@site(open="/kb/http-status /kb/broken-links /kb/1207 /kb/mitsukaranai", dead="/kb/1208 /kb/dns")
def help_desk_about_404s(r, label):
    titles = {
        "http-status": "404 Not Found",
        "broken-links": "Why does my site say “Page not found”?",
        "1207": "Page not found",
        "mitsukaranai": "「ページが見つかりません」と表示される場合",
    }
    if label == "open":
        text = "<p>A 404 means that the page was not found. Check the address, then clear your cache.</p>"
        return html(titles[name_of(r)], f"<h1>{titles[name_of(r)]}</h1>{text}{story(r.path, 2)}")
    return html("Page not found", "<h1>Page not found</h1><p>The page you were looking for doesn't exist.</p>")


@site(open="/blog/1 /blog/2 /s/x9Kq /Team /docs/latest/start", dead="/blog/3 /s/none")
def moved_pages(r, _):
    moves = {"/blog/1": "/journal/ferry", "/blog/2": "/blog/1", "/blog/3": "/journal/lost", "/Team": "/team/"}
    moves |= {"/s/x9Kq": "/journal/ferry?utm_source=s"}
    if r.path in moves:
        return redirect(moves[r.path], 301)
    if r.path == "/docs/latest/start":
        return html("Redirecting", "Moved.", "<meta http-equiv=refresh content='1;url=../3.2/start'>")
    if r.path in ("/journal/ferry", "/team/", "/docs/3.2/start"):
        return html("Journal", story(r.path))
    return Reply("", 404)


@site(
    open="/files/plan.pdf /files/map.jpg /data/tides.csv /v1/ports/3 /big.html",
    dead="/files/plan-v2.pdf /data/winds.csv /v1/ports/4",
)
def downloads(r, label):
    if r.path == "/big.html":
        return Reply(gzip.compress(html("Log", story(1) * 300).body.encode()), headers={"Content-Encoding": "gzip"})
    if r.path.startswith("/v1/"):
        record = {"id": 3, "name": "Westport"} if label == "open" else {"ok": False, "detail": "No port matches."}
        return Reply(json.dumps(record), kind="application/json")
    kinds = {"pdf": "application/pdf", "jpg": "image/jpeg", "csv": "text/csv"}
    if label == "open":
        return Reply(b"day,height\n1,4.2" if "csv" in r.path else _dice.randbytes(9000), kind=kinds[r.path[-3:]])
    return html("Downloads", "<h3>Sorry!</h3><p>We looked everywhere but that download isn't here.</p>")


@site(open="/photo/31 /photo/32 /clip/5", dead="/photo/33 /clip/6")
def gallery(r, label):
    media = f"<img src='/m{r.path}.jpg'>" if label == "open" else "<img src='/m/none.png'><p>No such photo</p>"
    return html("Gallery", f"<h1>Gallery</h1>{media}")


@site(open="/artikel/hafen /artikel/deich", dead="/artikel/mole /thema/ebbe")
def german_paper(r, label):
    missing = "<h1>Diese Seite gibt es leider nicht</h1><p>Vielleicht hilft die Suche weiter.</p>"
    return themed("Küstenblatt", f"<h1>{name_of(r)}</h1>{story(r.path)}" if label == "open" else missing)


@site(walled="/ /boards/12 /boards/12/cards/3 /settings")
def single_page_app(r, _):
    splash = "<div id='mount'><div class='spinner'></div><p>Starting Boards, one second</p></div>"
    return html("Boards", f"{splash}<script type='module' src='/assets/index-4f2a.js'></script>")


@site(walled="/wiki/payroll /wiki/holidays /reports/q3")
def intranet(r, _):
    if r.path == "/idp/start":
        return html("Contoso", "<h1>Who are you?</h1><form><input type='email'><button>Next</button></form>")
    return redirect("/idp/start") if "wiki" in r.path else redirect(f"/idp/start?RelayState={r.path}")


@site(walled="/news/a /news/b /premium/c /busy/d /shield/e /shield/f")
def newspaper_with_defences(r, _):
    if "shield" in r.path:
        text = "<h1>One more step</h1><p>We need to make sure that a person is reading. Tick the box.</p>"
        return html("Security check", f"{text}<script src='/c.js'></script>")
    return Reply("Not found", {"news": 403, "premium": 402, "busy": 429}[r.path.split("/")[1]])
