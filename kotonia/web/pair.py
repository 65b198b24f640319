"""A page beside its control, compared without echoes of their URLs, times or counters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import unquote, urlsplit

from kotonia.text.folding import fold
from kotonia.text.passages import size
from kotonia.text.words import terms
from kotonia.web import error_pages
from kotonia.web.control import Address
from kotonia.web.outline import Outline
from kotonia.web.urls import canonical

Lines = tuple[str, ...]
# =1798000000
_TIME_STAMP = re.compile(r"=[\w.-]*\d{9}[\w.-]*")


@dataclass(frozen=True)
class Visit:
    asked: Address
    page: Outline

    @property
    def moved(self) -> bool:
        return not same_spot(self.page.url, self.asked.url)


def same_spot(one: str, other: str) -> bool:
    """A change of scheme, `www.` or final slash does not make another page."""
    return _spot(one) == _spot(other)


def _spot(url: str) -> tuple[str, str, str]:
    parts = urlsplit(canonical(url))
    return parts.netloc.removeprefix("www."), parts.path.rstrip("/"), parts.query


class Pair:
    def __init__(self, target: Visit, control: Visit) -> None:
        self.target, self.control = target, control
        self._ours, self._theirs = target.page, control.page
        urls = f"{target.asked.url} {control.asked.url}"
        self._echo = set(terms(fold(f"{urls} {unquote(urls)}")))
        self._japanese_echo = sorted((word for word in self._echo if not word.isascii()), key=len)[::-1]

    @property
    def same_place(self) -> bool:
        """They ended at one URL, give or take a time stamp in it."""
        ours, theirs = (_TIME_STAMP.sub("", page.url) for page in (self._ours, self._theirs))
        return self._ours.url == self._theirs.url or (ours == theirs and self._same_heads and not self.echoes)

    @property
    def alike(self) -> bool:
        """The same but for what could be rotating noise: links or a minor part, and as much on both sides."""
        ours, theirs = (self._masked(page.prose + page.link_lines) for page in (self._ours, self._theirs))
        if not self._same_heads or (not ours and self._ours.media != self._theirs.media):
            return False
        own_prose = size(*self._masked(self._ours.prose) - theirs)
        return size(*ours - theirs) <= 3 * size(*theirs - ours) and own_prose <= size(*ours & theirs)

    @property
    def identical(self) -> bool:
        """Alike, and only in their links do they differ at all. Text that a script may reveal counts too."""
        return self.alike and self._masked(self._ours.all_text) == self._masked(self._theirs.all_text)

    @property
    def is_own_list(self) -> bool:
        """Mostly links that the control lacks, under no heading but the site's: it may be an index page."""
        page = self._ours
        own = size(*self._masked(page.link_lines) - self._masked(self._theirs.link_lines))
        return own > page.size / 2 and all(heading in page.title for heading in page.headings)

    @property
    def may_be_noise(self) -> bool:
        """They match line for line but for a few lines, which a second look at the page could explain."""
        ours, theirs = self._masked(self._ours.prose), self._masked(self._theirs.prose)
        matched = self._same_heads and len(self._ours.prose) == len(self._theirs.prose)
        return matched and bool(ours & theirs) and ours != theirs and not self.only_control_complains

    def without_noise(self, again: Outline) -> "Pair":
        """Both pages less the lines that changed when the page was fetched again."""
        ours, theirs = self._ours, self._theirs
        prose = self._steady(ours.prose, again.prose, theirs.prose)
        text = self._steady(ours.all_text, again.all_text, theirs.all_text)
        return Pair(
            replace(self.target, page=replace(ours, prose=prose[0], all_text=text[0])),
            replace(self.control, page=replace(theirs, prose=prose[1], all_text=text[1])),
        )

    @property
    def only_control_complains(self) -> bool:
        ours = self._masked(self._ours.prose)
        extra = [line for line in self._theirs.prose if self._masked([line]) - ours]
        return any(error_pages.says_not_found(line) or error_pages.APOLOGY.search(line) for line in extra)

    @property
    def same_error(self) -> bool:
        """The control says "not found", and the page says the same with little beside it."""
        ours, theirs = self._ours, self._theirs
        if not (ours.messages and theirs.messages):
            return False
        plain = any(map(error_pages.is_only_not_found, ours.messages))
        headlined = any(map(error_pages.says_not_found, ours.heads))
        if self.identical and (plain or headlined):
            return True
        our_lines, their_lines = self._masked(ours.prose), self._masked(theirs.prose)
        if self.target.asked.is_about_errors:
            return False
        if size(*our_lines - their_lines) > 3 * size(*their_lines - our_lines) + 20:
            return False
        shares_all = self._masked(theirs.messages) <= self._masked(ours.messages)
        return shares_all and (headlined or (self._same_heads and plain))

    @property
    def echoes(self) -> bool:
        """Whether the control repeats its made-up name, in its text or in the URL that it led to."""
        ours, theirs = (set(re.findall(r"\w{4,}", a.asked.url.lower())) for a in (self.target, self.control))
        page = self._theirs
        shown = " ".join((page.title, *page.prose, page.url if self.control.moved else ""))
        return any(word in shown for word in theirs - ours)

    @property
    def _same_heads(self) -> bool:
        return self._heads(self._ours) == self._heads(self._theirs)

    def _heads(self, page: Outline) -> list[str]:
        return [self._mask(head) for head in (page.title, *page.headings)]

    def _steady(self, ours: Lines, again: Lines, theirs: Lines) -> tuple[Lines, Lines]:
        if not len(ours) == len(again) == len(theirs):
            return ours, theirs
        kept = [at for at, row in enumerate(zip(ours, again, theirs, strict=True)) if not self._rotates(*row)]
        return tuple(ours[at] for at in kept), tuple(theirs[at] for at in kept)

    def _rotates(self, *lines: str) -> bool:
        """A line that changed is still the page's own if what stayed of it is foreign to the control."""
        ours, again, theirs = ("".join(self._masked([line])).split() for line in lines)
        stayed = set(ours) & set(again)
        return ours != again and len(stayed - set(theirs)) <= len(ours) / 3

    def _masked(self, lines: Iterable[str]) -> set[str]:
        masked = set()
        for line in lines:
            masked.add(" ".join(word for word in self._mask(line).split() if not any(map(str.isdecimal, word))))
        return masked - {""}

    def _mask(self, line: str) -> str:
        for word in self._japanese_echo:
            line = line.replace(word, " ")
        return " ".join(word for word in re.findall(r"[a-z0-9]+|[^\W_]", line) if word not in self._echo)
