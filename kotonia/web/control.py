"""Control URLs: made up at random in the shape of a real one, to see what a site says of a missing page."""

import re
import secrets
from dataclasses import dataclass
from string import ascii_lowercase, digits
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_ID_KEY = re.compile(r"(?i).*id|p|v|no|num|article|item|post|story|slug")  # e.g. articleId
# e.g. utm_source
_PASSING_KEY = re.compile(r"(?i)utm_|fbclid|gclid|msclkid|mc_|.*sess|sid$|ref|lang|hl$|from$|source$")
_INDEX = re.compile(r"(?i)(?:/(?:index|default)\.\w+|/+)$")  # e.g. /index.html
_EXTENSION = re.compile(r"(?i)\.[a-z][a-z0-9]{1,4}$")  # e.g. .html
_SCRIPT = re.compile(r"(?i)^/$|\.(?:php|aspx?|jsp|cgi|do|cfm|pl)$")  # e.g. /view.php
_DATE_FOLDER = re.compile(r"/(?:19|20)\d\d(?:/?[01]?\d)?(?:/?[0-3]?\d)?$")  # e.g. /2026/11
_ID = re.compile(r"\d+|(?=(?:.*\d){2})(?=.*\d[A-Za-z])[\w-]{5,}")  # e.g. 4k2x9
# e.g. home
_FRONT_PAGE = re.compile(r"|index|home|top|main|start|welcome|about|profile|(?:en|ja|jp|de|fr|es|zh)(?:-\w\w)?")
# e.g. /wp-login.php
_GATE = re.compile(
    r"(?i)[/_](?:(?:wp-|service)?log[_-]?[io]n|sign[_-]?in|o?auth2?|authorize|authwall|sso|consent|captcha"
    r"|challenge|maintenance|age[_-]?check)(?:[/.]|$)"
)
# /404.html, /not-found
_ABOUT_ERRORS = re.compile(r"(?i)(?<!\d)404(?!\d)|not.?found|error|見つか|エラー")


@dataclass(frozen=True)
class Control:
    place: str  # the same for all URLs that can share this control
    url: str


class Address:
    """A URL, taken apart into the name that picks the page and the folder in which that name is looked up."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.url = url
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.host = (parts.hostname or "").removeprefix("www.")
        self.path = parts.path or "/"
        self.folder, _, self.name = _INDEX.sub("", self.path).rpartition("/")
        self.stem = unquote(_EXTENSION.sub("", self.name)).lower()
        self._query = parse_qsl(parts.query)
        keys = [key for key, _ in self._query if not _PASSING_KEY.match(key)]
        # The parameters that may pick the page, as in /view.php?id=7.
        self.id_keys = [*filter(_ID_KEY.fullmatch, keys)] or (keys if _SCRIPT.search(self.path) else [])

    @property
    def is_root(self) -> bool:
        return not (self.name or self.id_keys)

    @property
    def is_front_page(self) -> bool:
        return bool(_FRONT_PAGE.fullmatch(self.stem)) and not self.id_keys

    @property
    def is_gate(self) -> bool:
        return bool(_GATE.search(self.path))

    @property
    def is_about_errors(self) -> bool:
        return bool(_ABOUT_ERRORS.search(unquote(self.path)))

    @property
    def is_deep(self) -> bool:
        return self.folder.count("/") > 1

    @property
    def follows_id(self) -> bool:
        """As in /questions/123/any-slug, where the last part may be only for show."""
        return bool(_ID.fullmatch(self.folder.rpartition("/")[2])) and not _DATE_FOLDER.search(self.folder)

    def sibling(self) -> Control:
        if not self.id_keys:
            return self._in_folder(self.folder, self.folder)
        query = [(key, _made_up(value) if key in self.id_keys else value) for key, value in self._query]
        place = f"{self.origin}{self.path}?{'&'.join(sorted(self.id_keys))}"
        return Control(place, f"{self.origin}{self.path}?{urlencode(query)}")

    def cousin(self) -> Control:
        """One step further out, for when the part that `sibling` changed may not be what picks the page."""
        if self.id_keys:
            return self._in_folder(self.folder, self.folder)
        above, _, parent = self.folder.rpartition("/")
        return self._in_folder(f"{above}/*", f"{above}/{_made_up(parent)}")

    def _in_folder(self, place: str, folder: str) -> Control:
        ending = self.path[len(self.folder) + 1 + len(_EXTENSION.sub("", self.name)) :]
        name = _made_up(_EXTENSION.sub("", self.name))
        return Control(f"{self.origin}{place}/", f"{self.origin}{folder}/{name}{ending if self.name else ''}")


def _made_up(name: str) -> str:
    """Digits for digits and letters for letters, so that the same route answers; too long to be real."""
    made = re.sub("[A-Za-z0-9]+", _like, name) if re.fullmatch(r"[\w.@-]*", name, re.ASCII) else ""
    return made if len(made) >= 9 and made != name else made + _random(ascii_lowercase, 9)


def _like(word: re.Match[str]) -> str:
    if word[0].isdigit():
        return "9" + _random(digits, max(len(word[0]), 9) - 1)
    if word[0].isalpha():
        return _random(ascii_lowercase, len(word[0]))
    return re.sub(r"[\da-f]", lambda char: _random(digits if char[0].isdigit() else "abcdef", 1), word[0])


def _random(alphabet: str, length: int) -> str:
    return "".join(secrets.choice(alphabet) for _ in range(length))
