"""Verdicts beside what the owner did with each mail, counted. It needs no model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from kotonia.store import feedback, replies
from kotonia.store.db import Db
from kotonia.store.mail import StoredMail
from kotonia.store.verdicts import Verdict

LEAST_MAILS, LEAST_SIGNS = 20, 5  # from which a rate is given: all mails, and those answered or starred
NEVER_OPENED = 3  # mails of one sender, from which it says something that none was opened
_OPENS_MAIL = 0.2  # the least share of opened mail at which the flag means anything
_Z = 1.96  # ranges are 95% intervals

Deed = Literal["answered", "starred", "opened", "unopened"]


@dataclass(frozen=True)
class Past:
    stored: StoredMail
    verdict: Verdict
    deed: Deed
    said: bool | None  # whether the owner's feedback calls it wanted

    @property
    def has_sign(self) -> bool:
        return self.deed in ("answered", "starred") and self.said is not False


@dataclass(frozen=True)
class Scorecard:
    mails: list[Past]  # oldest first

    @cached_property
    def alerts(self) -> list[Past]:
        return [each for each in self.mails if each.verdict.alert]

    @property
    def by_line(self) -> list[tuple[str | None, int]]:
        """The commonest first."""
        return Counter(each.verdict.rule for each in self.alerts).most_common()

    @cached_property
    def signs(self) -> list[Past]:
        return [each for each in self.mails if each.has_sign]

    @cached_property
    def misses(self) -> list[Past]:
        return [each for each in self.signs if not each.verdict.alert]

    @property
    def opens_mail(self) -> bool:
        """One who reads only the pushes opens nothing, wanted or not."""
        return sum(each.deed != "unopened" for each in self.mails) >= _OPENS_MAIL * len(self.mails)

    @cached_property
    def by_sender(self) -> dict[str, list[Past]]:
        found = defaultdict(list)
        for each in self.mails:
            found[each.stored.mail.sender.raw].append(each)
        return found

    @cached_property
    def noise(self) -> list[list[Past]]:
        """The alerts of each sender whose mail is never opened, the most first."""
        found = []
        for theirs in self.by_sender.values() if self.opens_mail else ():
            is_ignored = all(each.deed == "unopened" and not each.said for each in theirs)
            alerts = [each for each in theirs if each.verdict.alert]
            if is_ignored and alerts and len(theirs) >= NEVER_OPENED:
                found.append(alerts)
        return sorted(found, key=len, reverse=True)


def score(db: Db, judged: Iterable[tuple[StoredMail, Verdict]]) -> Scorecard:
    said = {each.stored.id: each.wanted for each in feedback.corrections(db)}
    mails = [Past(stored, verdict, _deed(db, stored), said.get(stored.id)) for stored, verdict in judged]
    return Scorecard(sorted(mails, key=lambda each: (each.stored.arrived, each.stored.id)))


def ids(mails: Sequence[Past]) -> list[int]:
    return [each.stored.id for each in mails]


def count_range(count: int) -> tuple[float, float]:
    """The score interval of a Poisson count."""
    middle, half = count + _Z**2 / 2, _Z * math.sqrt(count + _Z**2 / 4)
    return max(middle - half, 0), middle + half


def share_range(count: int, total: int) -> tuple[float, float]:
    """Wilson's interval."""
    middle, half = count + _Z**2 / 2, _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4)
    return max(middle - half, 0) / (total + _Z**2), (middle + half) / (total + _Z**2)


def _deed(db: Db, stored: StoredMail) -> Deed:
    if replies.replied(db, stored):
        return "answered"
    if stored.starred:
        return "starred"
    return "opened" if stored.seen else "unopened"
