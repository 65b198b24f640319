"""The text of HTML that a reader can see.

`tree` parses, `cascade` and `style` give each element its computed style, and `nodes` drops what is never
laid out. `writer` then walks the rest, asking `ink` whether text leaves a mark, and `geometry` and `flow`
whether it is in sight.
"""

from dataclasses import dataclass

from kotonia.text.extraction import Extraction
from kotonia.text.mail import Hidden
from kotonia.trust import Untrusted


@dataclass(frozen=True)
class Visible:
    text: Untrusted
    hidden: tuple[Hidden, ...]
    hidden_chars: int
    problems: tuple[str, ...]


def visible_text(html: str) -> Visible:
    extraction = Extraction()
    text = extraction.limit(read_html(html, extraction))
    return Visible(Untrusted(text), tuple(extraction.hidden), extraction.hidden_chars, tuple(extraction.problems))


def read_html(html: str, extraction: Extraction) -> str:
    """For HTML that is one part of something larger, with which it shares its notes and its time."""
    # Imported here, so that plain-text mail does not wait for html5lib.
    from kotonia.text.html import tree
    from kotonia.text.html.cascade import Cascade
    from kotonia.text.html.nodes import Document
    from kotonia.text.html.writer import Writer

    root, quirks = tree.parse(html, extraction)
    scripts = (each for each in root.iter() if each.get("type", "").strip().lower() == "application/ld+json")
    extraction.markup += [script.text or "" for script in scripts]
    return Writer(Document(Cascade(root, quirks, extraction))).text()
