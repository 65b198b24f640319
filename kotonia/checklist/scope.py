"""Which mail a line covers. The model names the sort of condition, and code finds its value."""

import re
from dataclasses import dataclass, field

from kotonia.checklist.answers import DOUBT, HINT, LIKELY, SURE, Answers, is_copied
from kotonia.checklist.conditions import Condition, Conditions
from kotonia.checklist.owner import Owner
from kotonia.checklist.people import addresses_in
from kotonia.checklist.recurrence import weekdays_in
from kotonia.checklist.selection import days_ahead
from kotonia.checklist.wording import say
from kotonia.text.dates import find_dates
from kotonia.text.dates.names import FLAGS, MONTH
from kotonia.text.folding import fold
from kotonia.text.numbers import blank
from kotonia.text.wording import Words
from kotonia.text.words import terms

_BEYOND_DOUBT = 0.9  # for one answer alone to narrow a rule
_DAYS = {(5, 6): "weekend", (0, 1, 2, 3, 4): "weekday"}


@dataclass
class Scope:
    """What the model and code together found in a line."""

    any_topic: float  # the chance that what the mail says does not matter
    urgent: bool
    addresses: tuple[str, ...] = ()  # of the sender, in the line itself
    names: list[str] = field(default_factory=list)  # of the sender
    conditions: Conditions = field(default_factory=Conditions)
    due_within: int | None = None
    problem: Words | None = None  # a condition that has no value

    def add(self, key: str, value: str) -> None:
        self.conditions = self.conditions.also((Condition(key, value),))


def wakes(words: str, answers: Answers) -> float:
    """Asked alone: among other questions, a small model takes any eager wording for urgency."""
    return answers.form("wake", words).choose("Wake")["Yes"]


def read_scope(words: str, owner: Owner, answers: Answers) -> Scope:
    form = answers.form("mail", words)
    senders, mailbox = form.write("From"), form.write("Mailbox")
    if not is_copied(mailbox, words):  # "personal account" will do for "Personal acct"
        mailbox = next((name for name in owner.accounts if name in mailbox and name in words.casefold()), "")
    no_topic = form.chance_of_none("About")
    form.write("About")
    direct, urgency = form.choose("Not Cc")["Yes"], form.choose("Wake")["Yes"]
    urgent = urgency >= LIKELY and (urgency + wakes(words, answers)) / 2 >= SURE

    decides = answers.form("scope", words).choose("Decides")
    if not _is_named(senders, words) and (senders or decides["contacts"] >= HINT):
        senders = "contacts" if _means_contacts(words, answers) else senders.replace("contacts", "")
    if not senders and no_topic < HINT and not (direct >= LIKELY and decides["To"] >= _BEYOND_DOUBT):
        decides = {"topic": 1.0}  # the first answers leave no room for another reading
    first = next(name for name, chance in [*decides.items(), ("topic", 1)] if chance >= LIKELY)
    scope = Scope(_any_topic(first, 1 - decides["topic"], no_topic, senders), urgent)
    if senders == "contacts":
        scope.add("is", "known")
    elif senders or first == "sender":
        _add_senders(scope, senders, words, mailbox)
        if scope.any_topic >= LIKELY > no_topic and not _means_every_mail(words, answers):
            scope.any_topic = 0
    elif first == "contacts":
        scope.any_topic, scope.problem = 0, say("which_senders")
    if direct >= _BEYOND_DOUBT or (first == "To" and (direct >= DOUBT or not senders)):
        scope.add("is", "direct")
    if mailbox and mailbox not in senders:
        _add_mailbox(scope, mailbox, owner, answers)
    _add_time(scope, words, owner, answers)
    return scope


def may_name_account(words: str, owner: Owner) -> bool:
    """An account's name is among them, or they are in another language than the names."""
    return bool(set(words.casefold().split()) & set(owner.accounts)) or not words.isascii()


def account_named(words: str, owner: Owner, answers: Answers) -> str | None:
    """The account that such words as "my work inbox" mean."""
    if named := [name for name in owner.accounts if re.search(rf"\b{re.escape(name)}\b", words, FLAGS)]:
        return named[0]
    if not owner.accounts:
        return None
    name = answers.form("account", f"Mailboxes: {', '.join(owner.accounts)}\nWords: {words}").write("Mailbox")
    return name.casefold() if name.casefold() in owner.accounts else None


def _is_named(senders: str, words: str) -> bool:
    """Whether the model took the senders from the line. Japanese has no spaces to rely on."""
    shared = set(terms(fold(senders))) & set(terms(fold(words)))
    return bool(shared) or (not senders.isascii() and senders in words)


def _means_contacts(words: str, answers: Answers) -> bool:
    """Asked alone: among other choices, "family" and "enquiries" pass for people whom the owner has written to."""
    return answers.form("known", words).choose("Known")["Yes"] >= _BEYOND_DOUBT


def _means_every_mail(words: str, answers: Answers) -> bool:
    """In "Dana, if it is about the accounts" the sender seems to decide, and yet there is a topic."""
    return answers.form("matters", words).choose("Counts")["every"] >= SURE


def _any_topic(decides: str, chance: float, no_topic: float, senders: str) -> float:
    """From two answers: what decides, and whether the line names no topic. Alone, the first must be sure."""
    if no_topic >= LIKELY and (decides != "topic" or addresses_in(senders)):
        return max(chance, no_topic)
    if decides in ("sender", "topic") and addresses_in(senders):
        return chance
    is_all = decides == "all" and no_topic >= DOUBT
    return chance if chance >= SURE and (is_all or decides in ("sender", "contacts")) else 0


def _add_senders(scope: Scope, senders: str, words: str, mailbox: str) -> None:
    scope.addresses = tuple(each for each in addresses_in(words) if each not in addresses_in(mailbox))
    if not scope.addresses:
        names = (name.strip() for name in re.split("[,、]| or | and ", senders))
        scope.names = [name for name in names if name and name.casefold() in words.casefold()]
    if not (scope.addresses or scope.names):
        scope.any_topic = 0  # some senders are meant, but which is not known


def _add_mailbox(scope: Scope, mailbox: str, owner: Owner, answers: Answers) -> None:
    """A small model finds a mailbox in many a topic, so it must be named, or be all that the line names."""
    everything = scope.any_topic >= LIKELY and not (scope.names or scope.addresses)
    if addresses := addresses_in(mailbox):
        scope.add("to", addresses[0])
    elif (everything or may_name_account(mailbox, owner)) and (account := account_named(mailbox, owner, answers)):
        scope.add("account", account)
    elif everything and not scope.conditions:
        scope.problem = say("no_account", mailbox)


def _add_time(scope: Scope, words: str, owner: Owner, answers: Answers) -> None:
    """The model is asked only if code finds a time for it to explain."""
    found = find_dates(words, owner.today)
    undated = blank(words, [(each.start, each.end) for each in found if each.kind in ("full", "no year")])
    ahead, days = days_ahead(undated), _DAYS.get(weekdays_in(words))
    if ahead is None and not days and not found and not re.search(MONTH, words):
        return
    form = answers.form("time", words)
    chances, dates = form.choose("Time"), find_dates(words, form.day)
    values = {"due": ahead is not None, "days": days, "until": dates, "none": True}
    if ahead is None and undated != words:  # mail that is due by a date counts up to that date
        chances = chances | {"until": chances["until"] + chances["due"], "due": 0}
        chances = dict(sorted(chances.items(), key=lambda pair: -pair[1]))
    role = next(role for role in chances if values[role] or chances[role] >= SURE)
    if role == "none" or chances[role] < DOUBT:
        return
    if not values[role]:
        scope.problem = say("no_limit")
    elif role == "due":
        scope.due_within = ahead
    elif role == "until" and ahead is not None and chances["due"] >= DOUBT:
        scope.problem = say("no_limit")  # "closing in the next 10 days" must not end the rule in 10 days
    elif role == "until":
        scope.add("until", str(min(dates[-1].days)))
    elif days:
        scope.add("is", days)
