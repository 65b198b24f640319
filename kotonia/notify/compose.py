"""A push for a lock screen. The title is who and what, the first line is the point, and nothing is said twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from kotonia.agenda.lines import claimed
from kotonia.home.config import Config
from kotonia.notify.buttons import CONSENTS, Action, Button
from kotonia.notify.mail_links import link_to
from kotonia.notify.message import Push, address, flat, report_text
from kotonia.notify.wording import counted, say
from kotonia.store import items, mail, search, verdicts
from kotonia.store.alerts import Alert
from kotonia.store.cards import Fact, Sum
from kotonia.store.db import Db
from kotonia.store.items import Item
from kotonia.store.mail import StoredMail
from kotonia.store.outbox import Delivery
from kotonia.store.verdicts import Verdict
from kotonia.text.amounts import find_amounts
from kotonia.text.codes import codes_in, codes_of, masked
from kotonia.text.dates import find_dates
from kotonia.text.links import LINK, without_paths
from kotonia.text.sentences import is_japanese
from kotonia.text.wording import day
from kotonia.trust import Untrusted

LINES = 6  # threads that a batch spells out
_IDS = 10  # that one line lists
_CITED = re.compile(r"\[([0-9]{1,12})\]")  # e.g. [12]
_WARNING = "⚠"


@dataclass(frozen=True)
class _Told:
    delivery: Delivery
    judged: tuple[StoredMail, Verdict] | None  # the mail that an alert or a reminder is about
    item: Item | None  # of a reminder
    codes: list[str]  # that stay on the box

    @property
    def alert(self) -> Alert:
        return self.delivery.alert

    @property
    def number(self) -> int:
        return self.item.number if self.item else self.alert.mail_id or self.alert.id

    @property
    def who(self) -> str:
        message = self.judged[0].mail if self.judged else None
        return (self.flat(message.sender_name, 40) or address(message)) if message else ""

    def flat(self, text: Untrusted, limit: int) -> str:
        return flat(Untrusted(without_paths(masked(text.raw, self.codes))), limit)

    def report(self, links: frozenset[str]) -> str:
        return report_text(replace(self.alert, body=Untrusted(masked(self.alert.body.raw, self.codes))), links)

    @property
    def rank(self) -> tuple[bool, date, bool, float, int]:
        """The most pressing is least. A date or a request in forged mail counts for nothing."""
        verdict = self.judged[1] if self.judged else Verdict(True, 0)
        return verdict.forged, verdict.due or date.max, not verdict.asks_reply, -verdict.score, -self.number


@dataclass(frozen=True)
class Composer:
    db: Db
    config: Config
    limit: int  # bytes
    links: frozenset[str]  # that stay whole in a task's report

    def push(self, deliveries: Sequence[Delivery]) -> Push:
        """For alerts of one kind."""
        batch = [self._told(delivery) for delivery in deliveries]
        push = self._alone(batch[0]) if len(batch) == 1 else self._together(batch)
        # ntfy decodes =?utf-8?…?= in a title, which would bring back a link that was respelled.
        return _paced(replace(push, title=push.title.replace("=?", "= ?")), deliveries)

    def bare(self, deliveries: Sequence[Delivery]) -> Push:
        """With no content at all. An approval has no buttons, since its call is not shown."""
        batch = [self._told(delivery) for delivery in deliveries]
        body = self._say("bare", counted(len(batch), batch[0].alert.kind), _ids(batch))
        if batch[0].alert.kind not in ("mail", "reminder"):
            return _paced(Push("Kotonia", body), deliveries)
        rows = tuple(self._buttons(told, f"ID {told.number}" if batch[1:] else "")[0] for told in batch[:LINES])
        return _paced(Push("Kotonia", body, buttons=rows), deliveries)

    def _alone(self, told: _Told) -> Push:
        alert, last = told.alert, f"ID {told.number}"
        if not told.judged:
            text = told.report(self.links)
            body = self._cut(text, self.limit - len(last) - 1)
            buttons = self._buttons(told) if body == text or alert.kind != "approval" else ()  # never unread
            title = flat(alert.title, 100) or self._count([told])
            if alert.kind == "reminder" and title.endswith(text):
                body = ""
            return Push(title, f"{body}\n{last}".lstrip(), buttons=buttons)
        stored, verdict = told.judged
        sender = address(stored.mail) or self._say("no_address")
        subject = told.flat(stored.mail.subject, 80) or self._say("no_subject")
        title = f"{told.who or sender}: {subject}" if alert.kind == "mail" else told.flat(alert.title, 100)
        if not title.startswith(f"{sender}: "):  # a name can say anything
            last = f"{sender} · {last}"
        warnings = [f"{_WARNING} {flat(warning, 200)}" for warning in verdict.warnings[:5]]
        text = "\n".join(filter(None, [self._point(told, 300, title), *warnings]))
        body = f"{self._cut(text, self.limit - len(last.encode()) - 1)}\n{last}".lstrip()
        link = None if verdict.forged else link_to(stored, self.config)
        push = Push(f"{_WARNING} {title}" if warnings else title, body, buttons=self._buttons(told))
        return replace(push, link=link, link_label=self._say("button_open"))

    def _together(self, batch: Sequence[_Told]) -> Push:
        lines: list[str] = []
        shown: list[_Told] = []
        rest: list[_Told] = []
        room = self.limit - 100  # kept for the count of the rest
        for thread in _threads(batch):
            text = self._line(thread)
            if len(lines) < LINES and len(text.encode()) < room:
                lines.append(text)
                shown.append(thread[0])
                room -= len(text.encode()) + 1
            else:
                rest += thread
        if rest:
            lines.append(self._say("more", len(rest), _ids(rest)))
        names = Counter(told.who for told in shown if told.who)
        title = ": ".join(
            filter(None, [self._count(batch), ", ".join(flat(Untrusted(e), 24) for e in list(names)[:3])])
        )
        rows = tuple(row for told in shown for row in self._buttons(told, _label(told, is_only=names[told.who] == 1)))
        return Push(title, "\n".join(lines), buttons=rows)

    def _line(self, thread: Sequence[_Told]) -> str:
        """For the most pressing of the thread. A warning about any of its mails shows."""
        lead, others = thread[0], f" (+{len(thread) - 1})" if len(thread) > 1 else ""
        if not lead.judged:
            title, text = flat(lead.alert.title, 100), lead.report(self.links)
            text = title if title.endswith(text) else f"{title}: {self._cut(text, self.limit // 3)}"
            return f"• {text} · {_ids(thread)}"
        message = lead.judged[0].mail
        point = self._point(lead, 160, "").replace("\n", "; ") or lead.flat(message.subject, 80)
        if lead.alert.kind == "reminder":
            point = lead.flat(lead.alert.title, 110)
        warnings = [warning for told in thread if told.judged for warning in told.judged[1].warnings]
        warning = f" {_WARNING} {flat(warnings[0], 120)}" if warnings else ""
        sender = f" · {address(message)}" if message.sender_name else ""  # a name can say anything
        return f"• {lead.who}: {point}{warning}{sender}{others} · {_ids(thread)}"

    def _point(self, told: _Told, most: int, title: str) -> str:
        """The summary, with the sum and the due date unless it or the title has them. Or a line for each duty."""
        assert told.judged
        (stored, verdict), item = told.judged, told.item
        summary = told.flat(verdict.summary, most)
        if summary.rstrip(".。") in title or (item and (item.siblings or item.is_bill)):  # it may be about another
            summary = ""
        first = self._say("quote", summary) if summary and verdict.quoted else summary
        if verdict.quoted and is_japanese(summary) and self.config.language != "ja":
            summary, first = "", self._say("in_japanese")
        said, card = f"{title}\n{summary}", verdict.card
        if item:
            claim = claimed(item.claim).to(self.config.language) if item.claim else ""
            return " · ".join(filter(None, [first, *self._unsaid(stored, said, item.amount, item.due), claim]))
        if not (card and card.duties[1:]):
            amount = card.amount if card else verdict.amount
            return " · ".join(filter(None, [first, *self._unsaid(stored, said, amount, verdict.due)]))
        return "\n".join(self._duty(told, stored, each) for each in card.duties[:LINES])

    def _duty(self, told: _Told, stored: StoredMail, fact: Fact) -> str:
        what = told.flat(fact.what, 80) if fact.type == "ask" else self._say("to_pay")
        return " · ".join([what, *self._unsaid(stored, what, fact.amount, fact.due)])

    def _unsaid(self, stored: StoredMail, said: str, amount: Sum | None, due: date | None) -> list[str]:
        parts = []
        if amount and amount.value not in [each.value for each in find_amounts(said)]:
            parts.append(flat(amount.words, 40))
        # "Tomorrow" does not count as said: a push may be read days later.
        dates = find_dates(said, stored.mail.written_on(self.config.zone))
        if due and not any(each.days == (due,) for each in dates if each.kind in ("full", "no year")):
            parts.append(self._say("due", day(due)))
        return parts

    def _buttons(self, told: _Told, about: str = "") -> tuple[tuple[Button, ...], ...]:
        """A row for each thing that the alert lets the owner act on. `about` tells the rows of a batch apart."""
        rows: list[tuple[int, Sequence[Action], str]] = []
        match told.alert.kind:
            case "mail":
                rows = [(told.number, ("done", "snooze", "noise"), about)]
            case "reminder":
                rows = [(told.number, ("done", "snooze"), about)]
            case "approval" if (number := told.alert.key.removeprefix("approval:")).isdecimal():
                rows = [(int(number), CONSENTS, "")]
            case "digest":  # each near miss is a line that starts with its ID
                starts = (line.partition("  ")[0] for line in told.alert.body.raw.split("\n"))
                rows = [(int(start), ("wanted",), f"ID {start}") for start in starts if start.isdecimal()]

        return tuple(self._row(*each) for each in rows)

    def _row(self, number: int, actions: Sequence[Action], about: str) -> tuple[Button, ...]:
        ending = f": {about}" if about else ""
        return tuple(Button(self._say(f"button_{action}") + ending, action, number) for action in actions)

    def _told(self, delivery: Delivery) -> _Told:
        alert = delivery.alert
        item = items.get(self.db, alert.reminder.item_id or 0) if alert.reminder else None
        if alert.kind in ("mail", "reminder") and alert.mail_id:
            judged = mail.get(self.db, alert.mail_id), verdicts.get(self.db, alert.mail_id) or Verdict(False, 0)
            return _Told(delivery, judged, item, self._codes(judged[0]))
        cited = [int(each) for each in _CITED.findall(alert.body.raw)]
        cited += items.mail_ids(self.db, *cited)
        return _Told(delivery, None, item, [code for each in search.load(self.db, cited) for code in self._codes(each)])

    def _codes(self, stored: StoredMail) -> list[str]:
        verdict = verdicts.get(self.db, stored.id)
        if verdict and verdict.shows_codes:
            return []
        bookings = [each.reference for each in verdict.card.of("event")] if verdict and verdict.card else []
        found = codes_of(stored.mail) + (codes_in(verdict.summary.raw) if verdict else [])
        return [code for code in found if Untrusted(code) not in bookings]

    def _cut(self, text: str, limit: int) -> str:
        if len(text.encode()) <= limit:
            return text
        note = f" …\n{self._say('cut')}"
        kept = text.encode()[: max(limit - len(note.encode()), 0)].decode(errors="ignore")
        *before, after = LINK.split(kept)
        return ("".join(before[:-1]) if before and not after else kept) + note  # half a link leads somewhere else

    def _count(self, batch: Sequence[_Told]) -> str:
        return counted(len(batch), batch[0].alert.kind).to(self.config.language)

    def _say(self, name: str, *values: object) -> str:
        return say(name, *values).to(self.config.language)


def _threads(batch: Sequence[_Told]) -> list[list[_Told]]:
    """The most pressing first, but each sender in turn, so that a flood crowds out nobody."""
    threads: dict[object, list[_Told]] = defaultdict(list)
    for told in sorted(batch, key=lambda told: told.rank if told.judged else (False, date.min, False, 0, told.number)):
        threads[told.delivery.thread or told.alert.id].append(told)
    turns: Counter[str] = Counter()

    def turn(thread: list[_Told]) -> int:
        turns.update(sender := thread[0].delivery.sources[:1])
        return turns[sender[0]] if sender else 1

    return sorted(threads.values(), key=turn)


def _label(told: _Told, *, is_only: bool) -> str:
    """Who wrote, or the owner's own words. With the ID, if that fits several."""
    name = flat(Untrusted(told.who) if told.who or not told.item else told.item.what, 20)
    return name if is_only else f"{name} (ID {told.number})".strip()


def _paced(push: Push, batch: Sequence[Delivery]) -> Push:
    return replace(push, urgent=any(told.alert.urgent for told in batch), can_wait=batch[0].alert.kind == "digest")


def _ids(batch: Sequence[_Told]) -> str:
    return "ID " + ", ".join(str(told.number) for told in batch[:_IDS]) + (", …" if len(batch) > _IDS else "")
