"""Finding URLs in Markdown and plain text, English and Japanese."""

import html
import re

from kotonia.text.folding import narrow

MAX_LENGTH = 8000

_JA = "ぁ-ゖァ-ヺー々〆一-鿿㐀-䶿豈-﫿ｦ-ﾟ"
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_FULL_WIDTH = re.compile("ｈｔｔｐｓ?[：:][／/]{2}[！-～!-~]+")  # e.g. ｈｔｔｐｓ：／／ａ．ｊｐ
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")  # e.g. \_
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|nbsp|#\d{1,7}|#x[0-9a-fA-F]{1,6});")  # e.g. &amp;
# e.g. https://a.example:8080
_AUTHORITY = re.compile(
    r"https?://(?:[A-Za-z0-9%._~:-]{1,200}@)?"
    r"(?:\[[0-9a-f:.]+\]"
    r"|(?:[a-z0-9_-]{1,63}\.)+[a-z0-9-]{0,62}[a-z0-9](?![a-z0-9-]|[^\W\u3000-\u9fff]|\.[a-z0-9])"
    r"|localhost"
    r"|(?:[\w-]{1,63}\.)+(?:[a-z]{2,24}|[^\W\d_]{2,24})"
    r"|[a-z0-9][a-z0-9-]*)"
    r"(?::\d{1,5})?",
    re.IGNORECASE,
)
_REST = re.compile(
    rf"[/?#](?:(?!\*\*|~~|\]\(|\.\.\.\s)[\w!#$%&'()*+,./:;=?@\[\]~\u0300-\u036f\u0900-\u0eff\u3099\u309a-]"
    rf"|(?<=[{_JA}])[・＝〜～](?=[{_JA}])"
    r"|(?<=[^\W_])(?:–|’(?!s\b))(?=[^\W_]))*"  # inside a name: 2025–26, L’Aquila
)
_QUERY_BAR = re.compile(r"(?:\|[\w+:,;=&%@.-]*[\w=])+(?!\S*\|)")  # e.g. |b=1
# One URL carries another as a parameter, or as an archive's or reader's path.
_CARRIER = re.compile(r"(?:[?&#][^/]*=|\?|/web/[\d*]+[a-z_]*/|//archive\.\w+/\S*/|//r\.jina\.ai/)$")
_FOOTNOTE = re.compile(r"\[(?:\^|cite|\d+\](?![=\[]))")  # e.g. [^1]
_NOTE_IN_BRACKETS = re.compile(rf"(?<![_{_JA}])\([^()]*[{_JA}]")  # e.g. (公式)
_MARKUP = {"](": (")", ' "', " '"), "<": (">",), '="': ('"',), "`": ("`",)}

_PARTICLE = "(?:について|によ[るれ]|という|として|から|より|まで|など|にて|[にでと][はも]|[をはがにでともへや])"
# e.g. をご覧ください
_PROSE = re.compile(
    "(?P<after_name>(?:の|という)(?:記事|ページ|サイト|項目)|[にが]あ(?:る|り))"
    "|ご?参照|ご?参考|ご覧|ご?確認[しでく]|ください|下さい|掲載|記載|紹介[さし]|公開[さし中]|アクセス[しで]"
    "|詳し[いく]|どうぞ|見[てた]|読んで|載って|書いて|書かれ|され[てたる]|ま(?:す|した|せん)$"
)
# e.g. について
_TAIL = re.compile(rf"(?:です|でした|および|または|について|によ(?:ると|れば)|(?<![ぁ-ゖ])(?:{_PARTICLE}|の|だ|等))$")
_STARTS_PROSE = re.compile("[ぁ-ゖ]|等$|及び|内[のにで]|経由|参照|参考|記事|ページ|サイト")  # e.g. を参照
# e.g. .htmlを
_ASCII_END = re.compile(rf"(?:\.(?:html?|php|aspx?|pdf|md|txt)|[A-Za-z0-9](?=[.,:;!]))(?=[.,:;!]?[{_JA}])")


def extract_urls(text: str) -> list[str]:
    """Each http(s) URL once, in order, without the marks and prose around it."""
    text = _FULL_WIDTH.sub(lambda match: narrow(match[0]), text)
    text = _ENTITY.sub(lambda match: html.unescape(match[0]), _ESCAPED.sub(r"\1", text))
    urls, end = [], 0
    for scheme in _SCHEME.finditer(text):
        start = scheme.start()
        if start >= end:
            before = text[max(0, start - 200) : start].rpartition("\n")[2]
            if url := _url_at(text[start : start + MAX_LENGTH], before):
                urls.append(url)
                end = start + len(url)
    return list(dict.fromkeys(urls))


def _url_at(text: str, before: str) -> str | None:
    text = _before_next_url(text)
    if not (authority := _AUTHORITY.match(text)):
        return None
    rest = _REST.match(text, authority.end())
    url = _balanced(text[: rest.end()] if rest else authority[0])
    if "?" in url and "|" not in before and (bar := _QUERY_BAR.match(text, len(url))):
        url += bar[0]
    after = text[len(url) :]
    if re.match(r"\{\{?\w", after):  # a template such as /users/{id} is nobody's link
        return None
    if any(before.endswith(opener) and after.startswith(closers) for opener, closers in _MARKUP.items()):
        return url  # the markup says where it ends
    return authority[0] + _trimmed(url[authority.end() :], before)


def _before_next_url(text: str) -> str:
    for scheme in _SCHEME.finditer(text, 1):
        if not _CARRIER.search(text[max(0, scheme.start() - 80) : scheme.start()]):
            return text[: scheme.start()]
    return text


def _balanced(url: str) -> str:
    """Up to the first bracket that has no partner."""
    opened: list[int] = []
    for index, char in enumerate(url):
        if char in "([":
            opened.append(index)
        elif char in ")]" and (not opened or url[opened.pop()] + char not in ("()", "[]")):
            return _balanced(url[:index])
    return url[: opened[0]] if opened else url


def _trimmed(path: str, before: str) -> str:
    for pattern in (_FOOTNOTE, _NOTE_IN_BRACKETS):
        path = pattern.split(path, 1)[0]
    if before.endswith(("*", "'")):
        path = re.split(rf"{re.escape(before[-1])}(?!s_)", path, maxsplit=1)[0]
    # Ids can end in an underscore, so it is emphasis only if one was opened.
    marks = ".,:;!?*'~" + ("_" if re.search(r"(?<![A-Za-z0-9_])_", before) else "")
    return _without_prose(path.rstrip(marks)).rstrip(marks)


def _without_prose(path: str) -> str:
    """Japanese has no spaces, so the words after a URL touch it, and a path may be Japanese too."""
    if ended := _ASCII_END.search(path):
        path = path[: ended.end()]
    last = re.split(r"[/=#]", path)[-1]
    first = re.search(f"[{_JA}]", last)
    if not first or re.search(r"\.[a-z][a-z0-9]{1,4}$", last):  # an extension ends a Japanese file name
        return path
    stem, words = path[: len(path) - len(last) + first.start()], last[first.start() :]
    prose = _PROSE.search(words)
    name = words[: prose.start()] if prose else words
    if first.start() and "/wiki/" not in path and stem[-1] != "-" and _STARTS_PROSE.match(words):
        return stem
    if prose and words[0] in "をの" and not first.start():
        return stem
    if prose and (particles := list(re.finditer(_PARTICLE, name))) and len(name) - particles[-1].end() < 5:
        return stem + name[: particles[-1].start()]
    return stem + ("" if words == "参照" else _TAIL.sub("", name if prose and prose["after_name"] else words))
