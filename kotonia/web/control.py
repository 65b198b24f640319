"""Control URLs: made up at random, in the shape of a real one, to see what a site says of a missing page."""

import re
import secrets
from dataclasses import dataclass
from string import ascii_lowercase, digits
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_ID_KEY = re.compile(
    r"(?i)(?!utm_|fbcl|gcl|msclk|mc_|.*sess|sid$)(?:.*id|p|v|no|num|article|item|post|story|slug)"
)
_SCRIPT = re.compile(r"(?i)(?:/|\.(?:php|aspx?|jsp|cgi|do|cfm|pl))$")
_DATE_FOLDER = re.compile(r"/(?:19|20)\d\d(?:/?[01]?\d){0,1}(?:/?[0-3]?\d)?$")
_ID = re.compile(r"\d+|(?=(?:.*\d){2})(?=.*\d[A-Za-z])[\w-]{5,}")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{1,4}$", re.IGNORECASE)


@dataclass(frozen=True)
class Control:
    place: str  # the same for all URLs that can share this control
    url: str


class Address:
    """A URL, taken apart into the name that picks the page and the place where that name is looked up."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self.url = url
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.path = parts.path or "/"
        self.folder, _, self.name = parts.path.rstrip("/").rpartition("/")
        self.query = parse_qsl(parts.query)
        keys = [key for key, _ in self.query if _ID_KEY.fullmatch(key)]
        if not keys and _SCRIPT.search(self.path) and (self.name == "" or "." in self.name):
            keys = [key for key, _ in self.query if not re.match("utm_|ref|lang|hl|fbclid|gclid", key)]
        self.id_keys = keys

    @property
    def stem(self) -> str:
        return unquote(_EXTENSION.sub("", self.name)).lower()

    @property
    def follows_id(self) -> bool:
        """As in /questions/123/any-slug, where the last part may be only for show."""
        parent = self.folder.rpartition("/")[2]
        return bool(_ID.fullmatch(parent)) and not _DATE_FOLDER.search(self.folder)

    def sibling(self) -> Control:
        if not self.id_keys:
            return self._in_folder(self.folder, self.folder)
        query = [(key, _made_up(value) if key in self.id_keys else value) for key, value in self.query]
        place = f"{self.origin}{self.path}?{'&'.join(sorted(self.id_keys))}"
        return Control(place, f"{self.origin}{self.path}?{urlencode(query)}")

    def cousin(self) -> Control:
        """One step further out, for when the part that `sibling` changed may not be what picks the page."""
        if self.id_keys:
            return self._in_folder(self.folder, self.folder)
        above, _, parent = self.folder.rpartition("/")
        return self._in_folder(f"{above}/*", f"{above}/{_made_up(parent)}")

    def _in_folder(self, place: str, folder: str) -> Control:
        extension = match[0] if (match := _EXTENSION.search(self.name)) else ""
        name = _made_up(self.name.removesuffix(extension)) + extension
        slash = "/" if self.name and self.path.endswith("/") else ""
        return Control(f"{self.origin}{place}/", f"{self.origin}{folder}/{name}{slash}")


def _made_up(name: str) -> str:
    """Digits for digits and letters for letters, so that the same route answers; too long to hit a real page."""

    def word(match: re.Match[str]) -> str:
        if match[0].isdigit():
            return "9" + _random(digits, max(len(match[0]), 9) - 1)
        if match[0].isalpha():
            return _random(ascii_lowercase, len(match[0]))
        return re.sub(
            r"[\da-f]", lambda char: _random(digits if char[0].isdigit() else "abcdef", 1), match[0]
        )

    made = re.sub("[A-Za-z0-9]+", word, name) if re.fullmatch(r"[\w.@-]*", name, re.ASCII) else ""
    return made if len(made) >= 9 and made != name else made + _random(ascii_lowercase, 9)


def _random(alphabet: str, length: int) -> str:
    return "".join(secrets.choice(alphabet) for _ in range(length))
