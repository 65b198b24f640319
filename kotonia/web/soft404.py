"""Whether a page that answered 200 is really there. In doubt it is unverifiable, never fabricated."""

import re
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from kotonia.text.folding import fold
from kotonia.text.passages import size
from kotonia.text.words import terms
from kotonia.web import error_pages
from kotonia.web.control import Address, Control
from kotonia.web.ledger import Verdict
from kotonia.web.outline import Outline
from kotonia.web.pair import Pair, Visit, same_spot
from kotonia.web.urls import canonical

Ruling = tuple[Verdict, str]
Probe = Callable[[Control], Visit | None]  # None if the control did not answer 200

SHORT = 400  # a wall or an error message says no more than this
SENTENCE = 100
_SEARCH = re.compile(r"(?i)search|/find|/results|[?&](?:q|s|query|term|keywords?)=")  # e.g. /?q=loom
_LIKE_MISSING = "it gives the same page as a made-up address"


def judge(target: Visit, probe: Probe) -> Ruling:
    if wall := _wall(target):
        return "unverifiable", wall
    # A site's root has no sibling, and is often the very page that unknown paths show.
    control = None if target.asked.is_root else probe(target.asked.sibling())
    return (control and _against_control(target, control, probe)) or _alone(target)


def _steadied(pair: Pair, probe: Probe) -> Pair:
    """Adverts and tips of the day change on each request, and a page's own text does not."""
    url = pair.target.asked.url
    for look in ("second", "third"):  # a tip can come twice in a row
        undecided = pair.may_be_noise and not (pair.same_error or pair.same_place)
        again = probe(Control(f"{look} look at {url}", url)) if undecided else None
        if again and (steady := pair.without_noise(again.page)).identical:
            return steady
    return pair


def _wall(target: Visit) -> str | None:
    page = target.page
    if not target.asked.is_gate:
        if Address(page.url).is_gate:
            return "it leads to a login or a check"
        if _asks_for_login(page):
            return "it asks for a login"
    if page.size < SHORT and page.says(error_pages.WALL) and not page.messages:
        return "the site shows a robot check or a notice in its place"
    text = size(*(line for line in page.prose if not error_pages.NEEDS_SCRIPT.search(line)))
    waiting = (page.has_empty_mount or text < page.size) and text < SENTENCE and not page.messages
    if page.has_script and (waiting or not (page.prose or page.link_lines or page.media)):
        return "the page is empty until its scripts run"
    return None


def _asks_for_login(page: Outline) -> bool:
    titled = any(error_pages.LOGIN_TITLE.fullmatch(head) for head in page.heads)
    if page.has_password and (titled or page.size < SENTENCE):
        return not page.messages
    return page.size < SHORT and (titled or page.says(error_pages.LOGIN))


def _against_control(target: Visit, control: Visit, probe: Probe) -> Ruling | None:
    """None if the control shows nothing against the page."""
    if not target.moved and same_spot(control.page.url, target.page.url):
        return None  # unknown addresses lead to this very page
    pair, asked = _steadied(Pair(target, control), probe), target.asked
    if pair.same_error:
        return "fabricated", "it shows the site's not-found page"
    if target.moved and control.moved and Address(target.page.url).path == Address(control.page.url).path:
        if pair.same_place or pair.alike:
            return _same_redirect(pair, probe)
        if _SEARCH.search(target.page.url) and not _SEARCH.search(asked.url) and pair.echoes:
            return "fabricated", "it leads to the site's search, as a made-up address does"
    if not pair.alike or pair.only_control_complains or _knows(control, asked) or asked.is_front_page:
        return None
    if (asked.id_keys or asked.follows_id or asked.is_deep) and not _cousin_agrees(target, probe):
        return _ignored_part(asked)
    if doubt := _doubt(pair):
        return "unverifiable", f"{_LIKE_MISSING}, but {doubt}"
    return "fabricated", _LIKE_MISSING


def _same_redirect(pair: Pair, probe: Probe) -> Ruling | None:
    page, asked = pair.target.page, pair.target.asked
    final = Address(page.url)
    if _knows(pair.control, asked):
        return None
    if asked.is_front_page:
        return None if final.is_front_page else ("unverifiable", _LIKE_MISSING)
    if _may_be_gate(pair):
        return "unverifiable", "the site sends every address through one page"
    if final.host != asked.host:  # as a captive portal does, or a site that has changed its name
        root = probe(Control(asked.origin, f"{asked.origin}/"))
        if not root or Address(root.page.url).host == final.host:
            return "unverifiable", "the whole site leads to another host"
    renamed = asked.id_keys or asked.follows_id or (asked.is_deep and final.folder == asked.folder)
    if renamed and final.path != "/" and not final.is_front_page and not _cousin_agrees(pair.target, probe):
        return _ignored_part(asked)
    return "fabricated", "it leads to the same page as a made-up address"


def _may_be_gate(pair: Pair) -> bool:
    """A gate has a form and little else, or keeps the address that was asked for, to go on to it."""
    page, final = pair.target.page, Address(pair.target.page.url)
    if page.messages or final.is_about_errors:
        return False
    keeps_address = pair.echoes and not _SEARCH.search(final.url) and ("#" in final.url or final.path != "/")
    asks = page.size < 3 * SHORT and page.says(error_pages.WALL)
    return keeps_address or asks or (page.has_form and page.size < 2 * SENTENCE and final.path != "/")


def _cousin_agrees(target: Visit, probe: Probe) -> bool:
    cousin = probe(target.asked.cousin())
    pair = _steadied(Pair(target, cousin), probe) if cousin else None
    return bool(pair and (pair.identical or pair.same_place))


def _ignored_part(asked: Address) -> Ruling | None:
    """The sibling matched only because the site ignores the part that it changed."""
    if asked.follows_id and not asked.stem.isdigit():
        return None
    return "unverifiable", f"{_LIKE_MISSING}, but the site may ignore that part of it"


def _doubt(pair: Pair) -> str | None:
    page = pair.target.page
    if page.says(error_pages.WALL) or page.says(error_pages.LOGIN) or page.has_password:
        return "that page may be a wall"
    if page.has_script and (page.has_empty_mount or not (page.size > SENTENCE or page.link_lines)):
        return "scripts may fill it in"
    if not page.prose or page.media - pair.control.page.media or pair.is_own_list:
        return "the text may not be all of it"
    if not pair.identical:
        return "some text differs"
    complains = page.size < 2 * SHORT and (page.says(error_pages.APOLOGY) or page.says(error_pages.DENIAL))
    if pair.echoes and not (page.messages or complains):
        return "the site may make a page for any name"
    return None


def _alone(target: Visit) -> Ruling:
    """With no control to match, only a page that is an error message and nothing else is condemned."""
    page, asked, final = target.page, target.asked, Address(target.page.url)
    if any(map(error_pages.is_only_not_found, (*page.heads, *page.prose[:2]))) and not asked.is_about_errors:
        rest = size(*(line for line in page.prose if not error_pages.is_only_not_found(line)))
        if rest < SENTENCE / 2 and not (page.media or page.has_empty_mount):
            return "fabricated", "the page says only that it was not found"
        if rest < 1.5 * SENTENCE:
            return "unverifiable", "the page seems to say that it was not found"
    if final.is_root and final.origin == asked.origin and not asked.is_front_page:
        return "unverifiable", "it leads to the site's front page"
    if not (page.prose or page.link_lines or page.media or page.title):
        return "unverifiable", "the page is empty"
    return "ok", ""


def _knows(control: Visit, asked: Address) -> bool:
    """The page that a made-up address gave links to this URL or bears its name, so it is this URL's page."""
    page = control.page
    if canonical(asked.url) in page.links:
        return True
    name = fold(" ".join((*page.heads, unquote(urlsplit(page.url).path) if control.moved else "")))
    ours, theirs = (set(terms(text)) for text in (asked.stem, name))
    known = [word for word in ours if word in theirs or (not word.isascii() and word in name)]
    return len(known) > 0.7 * len(ours) and not (asked.id_keys or page.messages)
