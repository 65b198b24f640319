"""Which earlier item a later mail is about, and whether the owner's own mail awaits an answer.

Code finds the likeliest items. The model only reads whether two mails are about one matter, and whether that is over.
"""

import tomllib
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

from kotonia.agenda import follow, steps
from kotonia.agenda.items import Items
from kotonia.agenda.likeness import Likeness
from kotonia.cards.trim import own_words
from kotonia.errors import ModelUnavailableError
from kotonia.model import Model
from kotonia.model.form import Form
from kotonia.store import following, mail, threads
from kotonia.store import items as item_store
from kotonia.store.db import transaction
from kotonia.store.items import Item, Standing, Step
from kotonia.store.mail import StoredMail
from kotonia.store.threads import Relation
from kotonia.text.words import has
from kotonia.trust import Untrusted, fence, line

PER_RUN = 32  # mails that the model compares, and as many sent mails; the rest wait for the next run
PER_MAIL = 2  # earlier mails that the model reads beside one mail
SAME, OVER = 0.0, 1.0  # the least log-odds. To close an item wrongly costs more than to leave it open.
_QUESTION_MARK = 1.5  # log-odds in favour of awaiting an answer, where the owner wrote one
_SHOWN, _LINE = 600, 200  # characters of each mail, and of a line

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def read_new(items: Items, model: Model) -> None:
    _compare_all(items, model)
    follow.catch_up(items.db, items.config, items.now)
    unread = (stored for stored in items.awaited()[::-1] if threads.awaits(items.db, stored.id) is None)
    for stored in islice(unread, PER_RUN):
        if mail.backlog(items.db):
            return
        odds = _form(model, "sent", email=_opening(stored)).odds(model, _WORDS["sent"]["awaits"])
        marked = has(f"{line(own_words(stored.mail).text, 10 * _SHOWN)} ", "? ", "？")  # not the one in a link
        threads.save_awaits(items.db, stored.id, awaits=odds + _QUESTION_MARK * marked > 0)


def _compare_all(items: Items, model: Model) -> None:
    """In the order of arrival. A mail waits while an earlier one of its sender's is unread."""
    db, unread, read = items.db, following.senders_unread(items.db), 0
    for mail_id, tries in following.uncompared(db).items():
        stored, tokens = mail.get(db, mail_id), model.tokens
        if stored.arrived.timestamp() > unread.get(stored.mail.sender.raw, float("inf")):
            continue
        following.set_tries(db, mail_id, tries - 1)
        try:
            _Later(items, model, stored).compare()
        except ModelUnavailableError:
            following.set_tries(db, mail_id, tries)
            raise
        following.set_tries(db, mail_id, 0)
        read += model.tokens > tokens
        if read == PER_RUN or (read and mail.backlog(db)):
            return


class _Later:
    def __init__(self, items: Items, model: Model, stored: StoredMail) -> None:
        self.items, self.model, self.stored = items, model, stored
        self._db, self._new_items = items.db, follow.new_items_of(items.db, items.senders, stored, items.now)
        taken = [
            number for number, each in item_store.by_fact(self._db, self.stored.id).items() if not self._owns(each)
        ]
        self._left = {number: each for number, each in self._new_items.all.items() if number not in taken}

    def compare(self) -> None:
        """It speaks of one earlier mail's items, and of any other only if that is evident."""
        about, likenesses = None, self._likenesses()
        for likeness in [each for each in likenesses if each.is_possible]:
            item = likeness.item
            if about in (None, item.mail_id) or likeness.is_evident:
                standing = self.items.senders.standing(item, self.stored)
                if (relation := self._relation(likeness, standing)) != "separate":
                    about = item.mail_id
                    with transaction(self._db):
                        self._speak(likeness, standing, relation)
        sums = Counter(each.item.amount.value for each in likenesses if each.item.is_bill and each.item.amount)
        for likeness in likenesses:
            if likeness.item.amount and sums[likeness.item.amount.value] == 1:  # else it may be another's payment
                self._note_if_paid(likeness.item, likeness.restatements)

    def _note_if_paid(self, bill: Item, lines: list[str]) -> None:
        """Many a firm sends no receipt, and only shows the payment on its next bill."""
        if not lines or any(each.what == "paid" for each in item_store.history(self._db, bill.id)):
            return  # the line may be about that payment
        forms = (_form(self.model, "line", line=line(Untrusted(each), _LINE)) for each in lines)
        if any(each.odds(self.model, _WORDS["line"]["paid"]) > OVER for each in forms):
            standing, news = self.items.senders.standing(bill, self.stored), self._new_items.plain
            step = Step("paid", standing, self.items.now, replace(news, amount=bill.amount), certain=True, over=True)
            steps.take(self._db, bill.id, step)

    def _likenesses(self) -> list[Likeness]:
        stored, card = self.stored, self._new_items.verdict.card
        if not card or card.kind in ("marketing", "news") or any(each.answer for each in stored.mail.events):
            return []
        thread = {each.id: each for each in item_store.in_thread(self._db, stored)}
        known = {each.id: each for each in item_store.from_sender(self._db, stored)} | thread
        earlier = [each for each in known.values() if (each.arrived, each.mail_id or 0) < (stored.arrived, stored.id)]
        one_bill = sum(each.kind == "owed" and not each.closed for each in earlier) == 1
        found = []
        for item in earlier:
            if own := self.items.mail_of(item):
                found.append(Likeness(item, own.mail, stored.mail, card, self._left, item.id in thread, one_bill))
        return sorted(found, key=lambda each: each.rank)

    def _relation(self, likeness: Likeness, standing: Standing) -> Relation:
        """Another who takes part may propose a new time, and no more."""
        item, own = likeness.item, self.items.mail_of(likeness.item)
        if not own or standing == "stranger" or (standing == "participant" and not (item.start and likeness.news)):
            return "separate"
        known = threads.relations(self._db, self.stored.id)
        if own.id not in known and (likeness.is_evident or len(known) < PER_MAIL):
            known[own.id] = "updates" if likeness.is_evident else self._read(own)
            threads.relate(self._db, own.id, self.stored.id, known[own.id])
        return known.get(own.id, "separate")

    def _read(self, earlier: StoredMail) -> Relation:
        form = _form(self.model, "pair", earlier=_opening(earlier), later=_opening(self.stored))
        same, over = _WORDS["pair"]["same"], _WORDS["pair"]["over"]
        if form.odds(self.model, same) <= SAME:
            return "separate"
        if any(each.is_bill or each.called_off for each in self._new_items.all.values()):
            return "updates"
        return "ends" if form.written({same: "Yes"}).odds(self.model, over) > OVER else "updates"

    def _speak(self, likeness: Likeness, standing: Standing, relation: Relation) -> None:
        item, number, over = likeness.item, likeness.number, relation == "ends"
        step = Step("ended", standing, self.items.now, self._new_items.plain, certain=likeness.is_certain, over=over)
        is_receipt = likeness.payment or likeness.card.kind == "receipt"
        if number is not None and (not over or item.kind == "event"):
            self._stand_for(item, replace(step, what="changed", news=self._left.pop(number)), number)
        elif item.kind == "owed":
            if (over or likeness.is_part_paid) and not item_store.has_paid(self._db, self.stored.id):
                news = replace(self._new_items.plain, amount=likeness.payment)
                steps.take(self._db, item.id, replace(step, what="paid", news=news))
                self._disown(number)  # a receipt that was perhaps a bill
        elif over and "owed" not in item.siblings and not (item.kind == "event" and is_receipt):
            steps.take(self._db, item.id, step)
        elif not (over or self._new_items.all or item.siblings):
            self._stand_for(item, replace(step, what="joined"), None)

    def _stand_for(self, item: Item, step: Step, number: int | None) -> None:
        """The mail's own item becomes one with the earlier, unless its word is only a claim."""
        own, after = self._own(number), steps.take(self._db, item.id, step)
        if after.mail_id != self.stored.id:
            self._disown(number if after.claim else None)
        elif own:
            steps.repeat(self._db, own, item.id, senders_too=step.by != "participant")
            steps.merge(self._db, own, item.id, self.items.now)
        else:
            item_store.attach(self._db, item.id, self.stored.id, number)
        following.mark_stale(self._db, self.stored.id)  # the owner may have answered it

    def _disown(self, number: int | None) -> None:
        """That fact is no second bill. If the mail has alerted, that alert stays."""
        if number is not None and (own := self._own(number)):
            steps.take(self._db, own.id, Step("read", "kotonia", self.items.now, self._new_items.plain))
            if not own.alerted:
                steps.take(self._db, own.id, Step("merged", "kotonia", self.items.now))

    def _own(self, number: int | None) -> Item | None:
        """The item that this mail opened for that fact, or as a plain alert."""
        found = item_store.of_mail(self._db, self.stored.id)
        if number is not None:
            found = [each for fact, each in item_store.by_fact(self._db, self.stored.id).items() if fact == number]
        return next(filter(self._owns, found), None)

    def _owns(self, item: Item) -> bool:
        return item_store.mail_ids(self._db, item.id)[:1] == [self.stored.id]


def _form(model: Model, name: str, **shown: str) -> Form:
    words = _WORDS[name]

    def asking(texts: dict[str, str]) -> str:
        fenced = [fence(Untrusted(text), label, steady=True) for label, text in texts.items()]
        return "\n".join([*fenced, words["ask"]])

    examples = []
    for example in words["examples"]:
        examples.append((asking({label: example[label] for label in shown}), example["answer"]))
    return Form.taught(words["instruction"], examples, asking(shown)).prepared(model)


def _opening(stored: StoredMail) -> str:
    return f"Subject: {line(stored.mail.subject, 150)}\n{line(own_words(stored.mail).text, _SHOWN)}"
