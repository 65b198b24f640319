"""The lists and prose of a Markdown file, however its bullets were typed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from kotonia.errors import ConfigError
from kotonia.trust import Untrusted, inert

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_DEPTH = 8

# The heading levels that stand for a line that introduces a list, a line of prose, and the rest of a wrapped one.
_LABEL, _PROSE, _WRAPPED = 4, 5, 6
_LONGEST_LABEL = 60  # characters
_HEADING_MARKS, _LONGEST_MARKED = tuple("■□◆◇●"), 20
_STOPS = (".", "!", "?", "。", "！", "？")

_COMMENT = re.compile(r"(?<!`)<!--.*?(-->|\Z)", re.DOTALL)  # e.g. <!-- off -->
_FRONT_MATTER = re.compile(r"\A---\n\w+:(?:.*\n){1,40}?---$", re.MULTILINE)
# e.g. - [x] …
_BULLET = re.compile(
    r"(?:[-*+＋–—―−－ー＊](?: +|$)|[・･•·●○◦▪■□◆◇‣▶☐☑✓✔①-⑳]\ufe0f? *|[-－−](?![-－−>\d])|[*＊]"
    r"(?![@.]|.*[*＊])"
    r"|[(（]?\d{1,3}(?:[)）、]|[.．](?!\d)) *)(?:[\[［][ xX✓ｘ]?[\]］](?!\() *|[☐☑] *)?|\[[ xX]\] +"
)
_RULER = re.compile(r"([-*_=＝－ー])(?: ?\1){2,}")  # e.g. * * *
_HEADING = re.compile(r"#+(?!\d)|＃|【[^】]*】$")  # e.g. ## Work
_CJK_BREAK = re.compile(r"(?<=[^\x00-\u2fff])\n *(?=[^\x00-\u2fff])")


@dataclass
class ListItem:
    line: int  # where it starts, from 1
    text: str = ""  # on one line, without its bullet
    headings: tuple[str, ...] = ()  # that it stands under, the outermost first
    prose: bool = False  # it has no bullet
    wrapped: bool = False  # by its layout, it may be the rest of the prose above
    children: list["ListItem"] = field(default_factory=list)


def lines_of(text: str) -> list[str]:
    """The file's lines, with comments and front matter blanked and spaces made plain.

    An address may be pasted as Kotonia prints it.
    """
    text = inert(Untrusted(text)).replace("\u3000", "  ").replace("\xa0", " ").replace("[.]", ".")
    for hidden in (_FRONT_MATTER, _COMMENT):
        text = hidden.sub(lambda match: "\n" * match[0].count("\n"), text)
    return [line.rstrip() for line in text.split("\n")]


def open_comment(text: str) -> int | None:
    """The line of a comment that is never closed, and so hides the rest of the file."""
    unclosed = next((match for match in _COMMENT.finditer(text) if not match[1]), None)
    return text.count("\n", 0, unclosed.start()) + 1 if unclosed else None


def without_bullet(line: str) -> str | None:
    """The rest of a stripped line that starts a list item."""
    bullet = None if _RULER.fullmatch(line) else _BULLET.match(line)
    return line[bullet.end() :] if bullet else None


def is_layout(line: str) -> bool:
    """Whether a stripped line is a heading or a ruler."""
    return bool(_HEADING.match(line) or _RULER.fullmatch(line))


def joined(lines: str) -> str:
    """Wrapped lines as one. Japanese wraps without a space."""
    return " ".join(_CJK_BREAK.sub("", lines).split())


def list_items(text: str, *, labels: bool = True) -> list[ListItem]:
    """The lines of prose and the outermost items, each with those nested in it.

    With `labels`, a line that introduces a list is its heading, and no line of prose.
    """
    deepest = _LABEL if labels else _LABEL - 1
    root = ListItem(0)
    open_items, headings, level = [root], dict[int, str](), 0
    for token in _tokens(text):
        number = token.map[0] + 1 if token.map else 0
        if token.type == "list_item_open":
            open_items[-1].children.append(item := ListItem(number, headings=tuple(headings.values())))
            open_items.append(item)
        elif token.type == "list_item_close":
            open_items.pop()
        elif token.type in ("heading_open", "paragraph_open"):
            level = len(token.markup)
        elif token.type == "inline" and 0 < level <= deepest:
            headings = {outer: words for outer, words in headings.items() if outer < level}
            headings[level] = joined(token.content)
        elif token.type == "inline" and len(open_items) > 1 and not open_items[-1].text:
            open_items[-1].text = joined(token.content)
        elif token.type == "inline" and any(map(str.isalnum, token.content)):
            words, wrapped = joined(token.content), level == _WRAPPED
            root.children.append(ListItem(number, words, tuple(headings.values()), prose=True, wrapped=wrapped))
        if token.type == "bullet_list_close" and len(open_items) == 1:
            headings.pop(_LABEL, None)
    return root.children


def open_fence(text: str) -> tuple[int, str] | None:
    """The line and the mark of a code fence that is never closed, and so hides the rest of the file."""
    for token in _tokens(text):
        if token.type == "fence" and token.map and token.map[1] - token.map[0] < token.content.count("\n") + 2:
            return token.map[0] + 1, token.markup
    return None


def with_item(text: str, item: str) -> str:
    """The file's text with one more item, which is one line whatever it holds."""
    item = joined(inert(Untrusted(item))).replace("<!--", "<!-")
    if not (item := without_bullet(item) or item).strip("- "):
        raise ConfigError("There is nothing to add. Give the words for the new line.")
    lines = text.replace("\r\n", "\n").rstrip("\n").split("\n") if text.strip() else []
    visible = lines_of("\n".join(lines))
    end = (open_comment(text) or len(lines) + 1) - 1
    filled = [at for at in range(end) if visible[at]]
    # Straight after a closing list, ahead of any comment that follows; elsewhere as a list of its own.
    if filled and without_bullet(visible[filled[-1]]) is not None and "<!--" not in lines[filled[-1]]:
        lines.insert(filled[-1] + 1, f"- {item}")
    else:
        lines[end:end] = ["", f"- {item}"] if end else [f"- {item}"]
    return "\n".join(lines) + "\n"


def _tokens(text: str) -> list["Token"]:
    return _parser().parse("\n".join(_as_commonmark(lines_of(text))) + "\n")


def _is_marked_heading(line: str, below: list[str]) -> bool:
    """In Japanese, a few words after ■ over items with another bullet."""
    if not line.startswith(_HEADING_MARKS) or len(line) > _LONGEST_MARKED:
        return False
    following = next(filter(None, below), "")
    return without_bullet(following) is not None and following[0] != line[0]


def _as_commonmark(lines: list[str]) -> Iterator[str]:
    """Bullets become "-". Prose becomes a low heading, so that it neither joins an item nor swallows one."""
    indents: list[int] = []  # of the open items
    in_item = False
    for at, line in enumerate(lines):
        words = line.lstrip()
        indent = len(line.removesuffix(words).expandtabs(4))
        if _is_marked_heading(line, lines[at + 1 : at + 3]):
            indents = []
            yield f"### {line[1:].strip()}"
        elif (rest := without_bullet(words)) is not None:
            indents = [*(outer for outer in indents if outer + 2 <= indent), indent]
            yield f"{'  ' * (len(indents) - 1)}- {rest}"
        elif not words or words.startswith(("```", "~~~")):
            yield line
        elif is_layout(words) or (not indent and (not in_item or words.endswith((":", "：")))):
            indents = []
            yield f"{'#' * _level(lines, at)} {words.lstrip('#＃> ')}"
        else:
            yield "  " * len(indents) + words
        in_item = bool(words and indents)


def _level(lines: list[str], at: int) -> int:
    """Of a line that is no item."""
    words = lines[at].strip()
    below = next((line.strip() for line in lines[at + 1 : at + 3] if line), "")
    above = lines[at - 1].strip() if at else ""
    if _HEADING.match(words):
        return min(len(words) - len(words.lstrip("#＃")), _LABEL - 1) or 2
    if _RULER.fullmatch(words):
        return _PROSE
    short = len(words) <= _LONGEST_LABEL and not words.endswith(_STOPS)
    if short and lines[at + 1 : at + 2] == [below] and _RULER.fullmatch(below):
        return 1 if below.startswith("=") else 2
    if without_bullet(below) is not None and (words.rstrip("*").endswith((":", "：")) or (short and _is_title(words))):
        return _LABEL
    carries_on = above and not above.endswith(_STOPS) and not is_layout(above) and without_bullet(above) is None
    return _WRAPPED if carries_on and len(above) > _LONGEST_LABEL else _PROSE


def _is_title(words: str) -> bool:
    return (words.startswith("**") and words.endswith("**")) or (len(words.split()) <= 3 and len(words.encode()) <= 30)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Blocks only: the stars of `from:*@a or from:*@b` are no emphasis.
    options = {"maxNesting": 2 * MAX_DEPTH + 4}
    return MarkdownIt("commonmark", options).disable(["code", "html_block", "lheading", "reference", "inline"])
