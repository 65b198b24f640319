"""The text of HTML that a reader can see."""

from dataclasses import dataclass

import html5lib

from kotonia.text.mail import Hidden
from kotonia.text.reading import Reading
from kotonia.trust import Untrusted


@dataclass(frozen=True)
class Visible:
    text: Untrusted
    hidden: tuple[Hidden, ...]
    hidden_chars: int
    problems: tuple[str, ...]


def visible_text(html: str) -> Visible:
    reading = Reading()
    text = read_html(html, reading)
    return Visible(Untrusted(text), tuple(reading.hidden), reading.hidden_chars, tuple(reading.problems))


def read_html(html: str, reading: Reading) -> str:
    root = html5lib.parse(html, namespaceHTMLElements=False)
    for element in root.iter():
        if element.tag in ("style", "script", "title") or not isinstance(element.tag, str):
            element.text = ""
    return reading.clean(" ".join(" ".join(root.itertext()).split()))
