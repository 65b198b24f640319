"""A loopback web for `bench.links` that crosses each way of answering for a missing page with each layout.

URL shapes, wording, titles and the length of live pages are drawn at random for each site.
"""

import itertools
import random
import uuid
from html import escape

from testkit.websites import Reply, html, redirect

_NOUNS = [
    *("bridge", "market", "tunnel", "violin", "glacier", "pottery"),
    *("lantern", "vineyard", "airship", "compass", "harvest", "quarry"),
]
_SHAPES = [
    lambda dice: f"/news/{dice.randrange(1, 900)}",
    lambda dice: f"/blog/{'-'.join(dice.sample(_NOUNS, 3))}/",
    lambda dice: f"/2026/{dice.randrange(1, 4):02}/{'_'.join(dice.sample(_NOUNS, 2))}.html",
    lambda dice: f"/u/kim/items/{dice.getrandbits(80):020x}",
    lambda dice: f"/{'-'.join(dice.sample(_NOUNS, 2))}",
    lambda dice: f"/detail.php?no={dice.randrange(1, 9000)}",
    lambda dice: f"/特集/{dice.choice('春夏秋冬')}の{dice.choice('山川海空森')}{dice.randrange(99)}",
    lambda dice: f"/docs/v2/guides/{'-'.join(dice.sample(_NOUNS, 2))}",
]
_SORRY = [
    ("404", "Well, this is embarrassing. We can't seem to locate what you're after."),
    ("Content unavailable", "The item {name} could not be retrieved because it does not exist."),
    ("Uh-oh!", "There's nothing at this address."),
    ("Lost at sea", "Head back to the harbour and start again."),
    (
        "エラー",
        "お探しのページは一時的にアクセスできない状況にあるか、移動もしくは削除された可能性があります。",
    ),
    ("記事がありません", "「{name}」に該当する記事は登録されていません。"),
    ("Pagina niet gevonden", "Deze pagina bestaat niet meer."),
    ("Whoops", "We don't have anything called {name}."),
]


def _sentence(dice):
    return "The {} by the {} will reopen once the {} and the {} are mended.".format(*dice.sample(_NOUNS, 4))


def _links(dice, count):
    return "".join(f"<li><a href=/z/{dice.random()}>{_sentence(dice)}</a></li>" for _ in range(count))


def _bare(content, _dice):
    return content


def _semantic(content, dice):
    top = "<header><a href=/>Gazette</a> <a href=/login>Sign in</a><form><input name=q></form></header>"
    return f"{top}<main>{content}</main><aside>{_links(dice, 4)}</aside><footer>Can't find it? Ask.</footer>"


def _portal(content, dice):
    terms = "".join(f"<p>Clause {noun}: members keep the {noun} in good order.</p>" for noun in _NOUNS * 2)
    return f"<h1>Gazette</h1><ul>{_links(dice, 6)}</ul><div>{content}</div><div>{terms}</div>"


def _noisy(content, dice):
    stamp = f"<small>Node {dice.choice(_NOUNS)}, trace {uuid.UUID(int=dice.getrandbits(128))}</small>"
    return f"<div class=banner>{_sentence(dice)}</div>{content}<div>{stamp}</div><script src=/t.js></script>"


def _tables(content, dice):
    side = "<br>".join(f"<a href=/c/{noun}>{noun}</a>" for noun in _NOUNS)
    return f"<table><tr><td>{side}<td>{content}<tr><td>あなたは{dice.randrange(10**6)}人目の訪問者です</table>"


class _Site:
    def __init__(self, layout, missing, dice):
        self.layout, self.missing, self.dice = layout, missing, dice
        self.one_title = dice.random() < 0.4
        self.sorry, shape = dice.choice(_SORRY), dice.choice(_SHAPES)
        paths = list(dict.fromkeys(shape(dice) for _ in range(12)))
        self.live = dict(zip(paths, (1, 3, 12), strict=False))  # sentences
        self.labels = dict.fromkeys([*self.live, "/"], "open") | dict.fromkeys(paths[3:6], "dead")

    def page(self, heading, body):
        title = "Gazette" if self.one_title else f"{heading} :: Gazette"
        return html(title, self.layout(f"<h2>{heading}</h2>{body}", self.dice))

    def front(self):
        return self.page("Front page", "<p>Local news, and notices from the valley, since 1902.</p>" * 3)

    def error(self, name):
        return self.page(self.sorry[0], f"<p>{self.sorry[1].format(name=escape(name))}</p>")

    def __call__(self, request):
        path = request.path + (f"?no={request.query['no']}" if "no" in request.query else "")
        if path in self.live:
            dice = random.Random(path)
            body = "".join(f"<p>{_sentence(dice)}</p>" for _ in range(self.live[path]))
            return self.page(f"Works at the {dice.choice(_NOUNS)}", body)
        if path == "/":
            return self.front()
        if path == "/people/kim":
            return self.page("Kim Osei", "<p>Reporter. Cyclist. 214 followers.</p><button>Follow</button>")
        if path == "/oops.html":
            return self.error("you asked for")
        return self.missing(self, path)


_MISSING = {
    "hard 404": lambda site, path: Reply(site.error(path).body, 404),
    "soft 404": lambda site, path: site.error(path.strip("/").rpartition("/")[2]),
    "soft 404 with the path": lambda site, path: site.error(path),
    "to the front page": lambda site, path: redirect("/"),
    "to a profile": lambda site, path: redirect("/people/kim", 301),
    "to an error page": lambda site, path: redirect("/oops.html"),
    "front page in place": lambda site, path: site.front(),
    "refresh": lambda site, path: html("", "", "<meta http-equiv=refresh content='2; url=/'>"),
}


def sites(seed):
    dice = random.Random(seed)
    mixed = {
        f"{how}, {layout.__name__[1:]}": _Site(layout, missing, random.Random(dice.random()))
        for (how, missing), layout in itertools.product(_MISSING.items(), (_bare, _semantic, _portal, _noisy, _tables))
    }
    return {name: (site, site.labels) for name, site in mixed.items()}
