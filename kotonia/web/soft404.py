"""Whether a page that answered 200 is really there. In doubt it is unverifiable, never fabricated."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from kotonia.web import wording
from kotonia.web.control import Address, Control
from kotonia.web.ledger import Verdict
from kotonia.web.outline import Outline, fold, weight
from kotonia.web.urls import canonical

Ruling = tuple[Verdict, str]

SHORT = 400  # a wall or an error message says no more than this
OK: Ruling = ("ok", "")
GATE_PATH = re.compile(
    r"(?i)\b(?:log[_-]?[io]n|sign[_-]?in|auth\w*|oauth2?|sso|consent|captcha|challenge|maintenance|age[_-]?check)\b"
    r"(?![_-]\w)"
)
_RETURN_TICKET = re.compile(r"(?i)[?&](?:next|continue|return|redirect|back|dest|goto|target|callback)\w*=")
_SEARCH = re.compile(r"(?i)search|[?&](?:q|s|query)=")
_FRONT_PAGE = re.compile(
    r"|index|default|home|top|main|start|welcome|about|profile|[a-z]{2}(?:[-_][a-z]{2})?"
)
_LIKE_MISSING = "it gives the same page as a made-up address"


@dataclass(frozen=True)
class Answer:
    asked: Address
    page: Outline

    @property
    def moved(self) -> bool:
        """Led to another page; a change of scheme, `www.` or final slash does not count."""
        return _spot(self.page.url) != _spot(self.asked.url)


Probe = Callable[[Control], Answer | None]  # None if the control did not answer 200


def judge(target: Answer, probe: Probe) -> Ruling:
    if wall := _wall(target):
        return "unverifiable", wall
    if not (target.asked.name or target.asked.id_keys):
        return OK  # a site's root has no sibling, and is often what unknown paths show
    control = probe(target.asked.sibling())
    if control and (ruling := _against_control(target, control, probe)):
        return ruling
    return _alone(target)


def _wall(target: Answer) -> str | None:
    page = target.page
    if not GATE_PATH.search(target.asked.path):
        if target.moved and GATE_PATH.search(urlsplit(page.url).path):
            return "it leads to a login or a check"
        titled = any(wording.LOGIN_TITLE.fullmatch(head) for head in page.heads)
        asks = page.size < SHORT and _says(page, wording.LOGIN)
        if (
            asks
            or (titled and (page.has_password or page.size < SHORT))
            or (page.has_password and page.size < 60)
        ):
            return "it asks for a login"
    if page.size < SHORT and _says(page, wording.WALL) and not _messages(page):
        return "the site shows a robot check or a notice in its place"
    text = weight(*(line for line in page.prose if not wording.NEEDS_SCRIPT.search(line)))
    waiting = page.has_empty_mount or text < page.size
    empty = not (page.prose or page.link_lines or page.media)
    if page.has_script and (empty or (waiting and text < 100 and not _messages(page))):
        return "the page is empty until its scripts run"
    return None


def _against_control(target: Answer, control: Answer, probe: Probe) -> Ruling | None:
    pair = _Pair(target, control)
    if not target.moved and _spot(control.page.url) == _spot(target.page.url):
        return None  # it is the very page that unknown addresses lead to
    if pair.same_error:
        return "fabricated", "it shows the site's not-found page"
    if target.moved and control.moved and urlsplit(target.page.url).path == urlsplit(control.page.url).path:
        if pair.same_place or pair.alike:
            return _same_redirect(target, control, probe)
        if _SEARCH.search(target.page.url) and not _SEARCH.search(target.asked.url) and pair.echoes:
            return "fabricated", "it leads to the site's search, as a made-up address does"
    if not pair.alike or _messages(control.page) != _messages(target.page) == []:
        return None
    if _knows(control, target.asked) or _is_front_page(target.asked):
        return None
    if doubt := _doubt(pair):
        return "unverifiable", f"{_LIKE_MISSING}, but {doubt}"
    if target.asked.id_keys or target.asked.follows_id or target.asked.folder.count("/") > 1:
        return _confirm(target, probe)
    return "fabricated", _LIKE_MISSING


def _same_redirect(target: Answer, control: Answer, probe: Probe) -> Ruling | None:
    asked, final = target.asked, target.page.url
    if _knows(control, asked):
        return None
    if _is_front_page(asked):
        return None if _is_front_page(Address(final)) else ("unverifiable", _LIKE_MISSING)
    if (
        _RETURN_TICKET.search(final)
        or urlsplit(final).fragment
        or _says(target.page, wording.WALL, wording.LOGIN)
    ):
        return "unverifiable", "the site sends every address through one page"
    if _host(final) != _host(asked.url):  # as a captive portal does, or a site that has changed its name
        root = probe(Control(asked.origin, f"{asked.origin}/"))
        if not root or _host(root.page.url) == _host(final):
            return "unverifiable", "the whole site leads to another host"
    elif not _is_front_page(Address(final)):
        renamed = Address(final).folder == asked.folder and asked.folder.count("/") > 1
        if asked.id_keys or asked.follows_id or renamed:
            return _confirm(target, probe)
    return "fabricated", "it leads to the same page as a made-up address"


def _confirm(target: Answer, probe: Probe) -> Ruling | None:
    """The sibling may have matched because the site ignores the part that it changed."""
    cousin = probe(target.asked.cousin())
    if cousin and ((pair := _Pair(target, cousin)).alike or pair.same_place):
        return "fabricated", _LIKE_MISSING
    if target.asked.follows_id and not target.asked.stem.isdigit():
        return None
    return "unverifiable", f"{_LIKE_MISSING}, but the site may ignore that part of it"


def _doubt(pair: "_Pair") -> str | None:
    page = pair.target.page
    if _says(page, wording.WALL, wording.LOGIN) or page.has_password:
        return "that page may be a wall"
    if page.has_script and (page.has_empty_mount or page.size < 100):
        return "scripts may fill it in"
    if not page.prose or (page.size < 200 and page.media != pair.control.page.media):
        return "there is no text to compare"
    if not pair.identical:
        return "some text differs"
    if pair.echoes and not _says(page, wording.APOLOGY):
        return "the site may make a page for any name"
    return None


def _alone(target: Answer) -> Ruling:
    """With no control to match, only a page that is an error message and nothing else is condemned."""
    page, asked = target.page, target.asked
    headline = any(wording.is_only_not_found(line) for line in (*page.heads, *page.prose[:2]))
    rest = weight(*(line for line in page.prose if not wording.says_not_found(line)))
    if headline and rest < SHORT / 2 and not _is_about_errors(asked):
        if rest < 80 and not page.media:
            return "fabricated", "the page says only that it was not found"
        return "unverifiable", "the page seems to say that it was not found"
    if target.moved and _host(page.url) == _host(asked.url) and not _is_front_page(asked):
        final = Address(page.url)
        if not (final.name or final.id_keys) and urlsplit(page.url).port == urlsplit(asked.url).port:
            return "unverifiable", "it leads to the site's front page"
    if not (page.prose or page.link_lines or page.media or page.title):
        return "unverifiable", "the page is empty"
    return OK


class _Pair:
    """A page beside a control, compared without what either echoes of its URL, and without times and counters."""

    def __init__(self, target: Answer, control: Answer) -> None:
        self.target, self.control = target, control
        urls = f"{target.asked.url} {control.asked.url}"
        self._echo = set(re.findall(r"[^\W_]+", fold(f"{urls} {unquote(urls)}")))
        ours, theirs = target.page, control.page
        self._ours = self._masked(ours.prose + ours.link_lines)
        self._theirs = self._masked(theirs.prose + theirs.link_lines)
        self._same_title = self._mask(ours.title) == self._mask(theirs.title)
        self._same_heads = self._same_title and [*map(self._mask, ours.headings)] == [
            *map(self._mask, theirs.headings)
        ]

    @property
    def same_place(self) -> bool:
        return self.target.page.url == self.control.page.url

    @property
    def identical(self) -> bool:
        return self._same_heads and self._ours == self._theirs

    @property
    def alike(self) -> bool:
        """The same but for a part that could be rotating noise: both sides have one, of similar length."""
        ours, theirs = weight(*self._ours - self._theirs), weight(*self._theirs - self._ours)
        noise = ours <= 3 * theirs and ours <= weight(*self._ours & self._theirs)
        return (
            self._same_heads
            and noise
            and (bool(self._ours) or self.target.page.media == self.control.page.media)
        )

    @property
    def same_error(self) -> bool:
        ours, theirs = self.target.page, self.control.page
        messages = self._masked(_messages(theirs))
        if not (messages and self._same_title and _messages(ours)):
            return False
        if self.identical and (theirs.size < SHORT or any(map(wording.is_only_not_found, _messages(theirs)))):
            return True
        extra = weight(*self._masked(ours.prose) - self._theirs)
        if extra > 2 * weight(*self._masked(theirs.prose) - self._ours) + 20 or _is_about_errors(
            self.target.asked
        ):
            return False
        if any(map(wording.is_only_not_found, ours.heads)):
            return True
        return (
            self._same_heads
            and messages <= self._masked(_messages(ours))
            and (
                any(map(wording.says_not_found, ours.heads))
                or any(map(wording.is_only_not_found, ours.prose))
            )
        )

    @property
    def echoes(self) -> bool:
        made_up = set(re.findall(r"[a-z0-9]{4,}", self.control.asked.url.lower()))
        made_up -= set(re.findall(r"[a-z0-9]{4,}", self.target.asked.url.lower()))
        page = self.control.page
        shown = " ".join((page.title, *page.prose, page.url if self.control.moved else ""))
        return any(word in shown for word in made_up)

    def _masked(self, lines: Iterable[str]) -> set[str]:
        return {
            masked
            for line in lines
            if (masked := re.sub(r"[a-z]*\d[a-z\d]* ?", "", self._mask(line)).strip())
        }

    def _mask(self, line: str) -> str:
        for word in sorted((word for word in self._echo if not word.isascii()), key=len, reverse=True):
            line = line.replace(word, " ")
        return " ".join(
            word for word in re.findall(r"[a-z0-9]+|[^\W_a-z0-9]", line) if word not in self._echo
        )


def _messages(page: Outline) -> list[str]:
    return [line for line in (*page.heads, *page.prose) if wording.says_not_found(line)]


def _says(page: Outline, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.search(line) for pattern in patterns for line in (page.title, *page.prose))


def _knows(control: Answer, asked: Address) -> bool:
    """The page that a made-up address gave links to this URL or bears its name, so it is this URL's page."""
    if canonical(asked.url) in control.page.links:
        return True
    page = control.page
    name = fold(
        " ".join((page.title, *page.headings, unquote(urlsplit(page.url).path) if control.moved else ""))
    )
    words = set() if asked.id_keys else set(re.findall(r"[^\W_]+", asked.stem))
    known = [
        word
        for word in words
        if word in re.findall(r"[^\W_]+", name) or (not word.isascii() and word in name)
    ]
    return len(known) > 0.7 * len(words) and not _messages(page)


def _is_front_page(address: Address) -> bool:
    return bool(_FRONT_PAGE.fullmatch(address.stem)) and not address.id_keys


def _is_about_errors(address: Address) -> bool:
    return bool(re.search(r"(?<!\d)404(?!\d)|not.?found|見つか", unquote(address.path).lower()))


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _spot(url: str) -> tuple[str, str, str]:
    parts = urlsplit(canonical(url))
    return parts.netloc.removeprefix("www."), parts.path.rstrip("/"), parts.query
