import pytest
from hypothesis import given
from hypothesis import strategies as st

from kotonia.web.urls import canonical, extract_urls

U = "https://a.example/page"
WIKI = "https://ja.example/wiki/"

AROUND = [
    *("**{}**", "__{}__", "*{}*", "_{}_", "***{}***", "~~{}~~", "`{}`", "``{}``", "**{}**: text", "*{}*and"),
    *(
        "({})",
        "[{}]",
        "<{}>",
        "{{{}}}",
        '"{}"',
        "'{}'",
        "“{}”",
        "'{}'s",
        "(see {}).",
        "((see {}))",
        "{}(note",
    ),
    *(
        "[x]({})",
        '[x]({} "title")',
        "![x]({})",
        "[x](<{}>)",
        "[**x**]({}),",
        "[1]: {}",
        "[{0}]({0})",
        "**[x]({})**",
    ),
    *(
        "{}.",
        "{},",
        "{};",
        "{}:",
        "{}!",
        "{}?",
        "{}...",
        "{}…",
        "{}—and",
        "{}[1]",
        "{}[^a]",
        "{}.[2]",
        "|{}|x|",
    ),
    *(
        '<a href="{}">x</a>',
        "<a href='{}'>x</a>",
        "{}<br>",
        "&lt;{}&gt;",
        "{}\\",
        "{}\\n",
        "{}\u200b",
        "{}\u3000次",
    ),
    *(
        "「{}」",
        "（{}）",
        "【{}】",
        "『{}』",
        "{}、",
        "{}。",
        "{}）",
        "{}」",
        "{}！",
        "{}・次",
        "{}→次",
        "{}🎉",
        "出典：{}",
    ),
    *(
        "{}を参照",
        "{}です。",
        "{}にあります",
        "{}から申し込む",
        "{}の記事",
        "{}と比較",
        "{}等",
        "{}（公式）",
        "{}(公式)",
    ),
    *(
        "詳細は{}をご覧ください",
        "**{}**を確認",
        "`{}`、",
        "{}参照",
        "{}※注",
        "{}，",
        "{}．",
        "{}という記事",
        "{}.次に",
    ),
    *("{}記事を参照", "{}あたりが詳しい", "{}みたいな", "{}【1†source】", "_see {}_."),
]
WHOLE = [
    "https://a.example",
    "http://localhost:8080/a",
    "http://127.0.0.1:8080/",
    "http://[::1]:8080/a",
    "HTTPS://A.example/B",
    "https://en.example/wiki/Mercury_(planet)",
    "https://en.example/wiki/Moore's_law",
    "https://a.example/a_b_c/__init__.py",
    "https://a.example/watch?v=ab-c_",
    "https://a.example/s?q=a+b&l[]=1&f[x]=2,3&copy=1&reg=2#top",
    "https://a.example/css?family=A|B:400",
    "https://a.example/~ada/@x/a%20b;c=d",
    "https://a.example/out?url=https://b.example/x",
    "https://web.archive.example/web/2020/https://b.example/x",
    "https://münchen.example/straße",
    "https://日本語.jp/",
    "https://a.example/s?q=織機&page=2",
    "https://a.example/資料/令和6年度の予算.pdf",
    "https://a.example/news/2024年度予算",
    "https://a.example/doc#使い方",
    "https://a.example/お知らせ/a1",
    *(WIKI + name for name in ("東京タワー", "となりのトトロ", "千と千尋の神隠し", "時をかける少女", "吾輩は猫である")),
    *(WIKI + name for name in ("ハリー・ポッター", "Python入門", "C言語", "2024年の日本", "水星_(惑星)", "はてな")),
]


@pytest.mark.parametrize("form", AROUND)
def test_marks_and_prose_are_left_out(form):
    assert extract_urls(form.format(U)) == [U]


@pytest.mark.parametrize("url", WHOLE)
def test_a_url_survives_whole(url):
    for form in ("{}", "See {}.", "[x]({})", "（{}）", "**{}**", "({})", "{}を参照してください。", "{} です"):
        assert extract_urls(form.format(url)) == [url], form


@pytest.mark.parametrize("glue", ["", ",", "、", "・", "と", "や", "|", ";", ")(", "**", "`", "および", "／"])
def test_joined_urls_come_apart(glue):
    for first in (U, "https://a.example", "https://a.example/", WIKI + "織機"):
        assert extract_urls(f"{first}{glue}http://b.example/x") == [first, "http://b.example/x"]


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("https://a.example/a\\_b?x=1&amp;y=2", ["https://a.example/a_b?x=1&y=2"]),
        ("[Inc.](https://en.example/wiki/Acme_Inc.)", ["https://en.example/wiki/Acme_Inc."]),
        ("https://a.exampleです", ["https://a.example"]),
        ("https://a.example/からどうぞ", ["https://a.example/"]),
        ("https://a.example/a.html内のQ/Aを見て", ["https://a.example/a.html"]),
        (f"{WIKI}織機にあります", [WIKI + "織機"]),
        (f"{WIKI}織機です", [WIKI + "織機"]),
        (f"{WIKI}織機の記事を読んだ", [WIKI + "織機"]),
        ("ｈｔｔｐｓ：／／ａ．ｅｘａｍｐｌｅ／ｘ", ["https://a.example/x"]),
        ("Links start with https:// or `http://`, as https://a.example/users/{id} does.", []),
    ],
)
def test_special_cases(text, urls):
    assert extract_urls(text) == urls


@given(st.lists(st.sampled_from([U, "http://", *"()[]*_`'.、をの織 |?=%\\"])).map("".join))
def test_any_text_gives_only_urls(text):
    for url in extract_urls(text):
        assert url.startswith("http")
        assert " " not in url
        assert canonical(canonical(url)) == canonical(url)


def test_spellings_of_one_request_are_one_url():
    assert canonical("HTTPS://A.example:443#top") == canonical("https://a.example/")
    assert canonical(WIKI + "織") == canonical(WIKI + "%e7%b9%94")
    assert canonical("https://a.example/a%2Fb") != canonical("https://a.example/a/b")


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("See [it](https://wiki.example/wiki/2025–26_League) now.", "https://wiki.example/wiki/2025–26_League"),
        ("In https://wiki.example/wiki/L’Aquila, it says", "https://wiki.example/wiki/L’Aquila"),
        ("‘https://wiki.example/a’ – so", "https://wiki.example/a"),
        ("https://wiki.example/a’s first line", "https://wiki.example/a"),
        ("https://wiki.example/wiki/Moore’s_law", "https://wiki.example/wiki/Moore’s_law"),
    ],
)
def test_a_dash_or_apostrophe_inside_a_name(text, url):
    assert extract_urls(text) == [url]
