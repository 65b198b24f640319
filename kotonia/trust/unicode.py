"""Characters that draw nothing, or that steer a terminal."""

import re
import unicodedata

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f"
    "\u202a-\u202e\u2060-\u206f\u2800\u3164\ud800-\udfff\ufe00-\ufe0d\ufeff\uffa0\ufff0-\ufffb\ufffe\uffff"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_JOINERS = re.compile("[\u200c\u200d]+")
_SELECTORS = re.compile("([\ufe0e\ufe0f])[\ufe0e\ufe0f]+")


def strip_invisible(text: str) -> str:
    """Drop control, bidi, tag and padding characters. Keep line breaks, tabs, and joiners that do a job."""
    text = _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))
    return _JOINERS.sub(_keep_if_joining, _SELECTORS.sub(r"\1", text))


def _keep_if_joining(match: re.Match[str]) -> str:
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    return match[0][0] if _joins(before) and _joins(after) else ""


def _joins(char: str) -> bool:
    """Emoji, and the Arabic and Indic scripts, change shape at a joiner."""
    return bool(char) and ("\u0600" <= char <= "\u109f" or unicodedata.category(char) in ("So", "Sk", "Mn"))
