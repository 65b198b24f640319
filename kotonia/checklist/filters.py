"""Which mail a wish or an Ignore covers. The model names the sort of condition, and code finds its value."""

import re
from dataclasses import dataclass, field, replace

from kotonia.checklist.answers import DOUBT, LIKELY, SURE, Answers
from kotonia.checklist.conditions import Condition, Conditions, take_conditions
from kotonia.checklist.documented import with_exception
from kotonia.checklist.entries import Entry, Exact, Flag, Note, Rule, Setting, dropped
from kotonia.checklist.limits import take_limit
from kotonia.checklist.owner import Owner
from kotonia.checklist.people import Person, addresses_in, find_person
from kotonia.checklist.phrasings import Lead
from kotonia.checklist.recurrence import weekdays_in
from kotonia.checklist.selection import days_ahead
from kotonia.checklist.timed import account_named
from kotonia.checklist.words import Words, listed, say
from kotonia.home.config.notify import DAYS, QuietTime
from kotonia.text.dates import find_dates
from kotonia.text.dates.words import MONTH

_HINT = 0.02  # the least chance that is worth another question
_BEYOND_DOUBT = 0.95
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


def wish(lead: Lead, words: str, exception: str, owner: Owner, answers: Answers) -> list[Entry]:
    scope = _scope(words, owner, answers)
    about, written, _ = take_conditions(lead.about, bare=False)
    about, limit = take_limit(about or lead.about, silences=False)
    whole = scope.any_topic >= LIKELY and scope.due_within is None and not limit
    if _says_more(written):
        scope.addresses, scope.names = (), []
    conditions = scope.conditions if whole and scope.addresses else scope.conditions.also(*written.clauses)
    rule = Rule(about=about, conditions=conditions, limit=limit, urgent=lead.urgent or scope.urgent)
    flags: list[Entry] = [Flag(reason=scope.problem)] if scope.problem else []
    if whole and (scope.addresses or scope.names):
        return _from_people(rule, exception, scope, owner, answers) + flags
    if whole and not exception and not scope.problem and (conditions or scope.any_topic >= SURE):
        everyone = conditions or Conditions().also(_senders(("*",)))
        return [Exact(conditions=everyone, always=True, urgent=rule.urgent)]
    if len(scope.names) == 1 and (owner.written_to or _notes_hold_addresses(owner)):
        person = find_person(scope.names[0], owner, answers, whole=False)
        rule = replace(rule, person=person if person.addresses else None)
    return with_exception(replace(rule, due_within=scope.due_within), exception) + flags


def ignore(lead: Lead, words: str, owner: Owner, answers: Answers, *, exact: bool) -> list[Entry]:
    """Empty if it is in doubt. Without `exact`, it has an exception, which only the model can see."""
    scope = _scope(words, owner, answers)
    about, written, problems = take_conditions(lead.about, bare=False)
    about, limit = take_limit(about or lead.about, silences=True)
    if scope.problem or problems:
        return [dropped(listed([scope.problem, *problems]))]
    if scope.due_within is not None:
        return []
    if scope.any_topic >= SURE and not (limit or _says_more(take_conditions(words)[1])):
        senders = scope.addresses
        if not senders and scope.names and _notes_hold_addresses(owner):
            noted = [find_person(name, owner, answers, whole=False).noted for name in scope.names]
            senders = sum(noted, ()) if all(noted) else ()
        if senders and exact:
            return [Exact(conditions=scope.conditions.also(_senders(senders)), always=False)]
        if not (scope.addresses or scope.names):
            return _ignore_all(scope.conditions) if exact or not scope.conditions else []
    conditions = scope.conditions.also(*written.clauses)
    return [Rule(about=about, ignore=True, conditions=conditions, limit=limit)] if about else []


def _ignore_all(conditions: Conditions) -> list[Entry]:
    """Mail that is unwanted at weekends is still wanted on Monday, so it is held."""
    if not conditions:
        return [Note(reason=say("not_needed"))]
    account = next(iter(conditions.accounts), None)
    if Condition("is", "weekend") in conditions.all:
        return [Setting(quiet=QuietTime(days=DAYS[5:], account=account))]
    if account:
        return [Exact(conditions=conditions, always=False)]
    return [dropped(say("doubtful", say("quoted", f"Never tell me about {conditions}")))]


def _from_people(rule: Rule, exception: str, scope: Scope, owner: Owner, answers: Answers) -> list[Entry]:
    """An exact rule only for addresses that the owner wrote down, and only if there is no exception to judge."""
    if scope.addresses:
        people = [Person(", ".join(scope.addresses), noted=scope.addresses, whole=True)]
    else:
        people = [find_person(name, owner, answers, whole=True) for name in scope.names]
    entries: list[Entry] = []
    for person in people:
        if person.noted and not exception:
            exact = rule.conditions.also(_senders(person.noted))
            entries.append(Exact(conditions=exact, always=True, urgent=rule.urgent))
        if judged := person.addresses if exception else person.written_to:
            conditions = rule.conditions.also(_senders(judged))
            entries += with_exception(replace(rule, person=person, conditions=conditions), exception)
        if not person.addresses:
            entries += with_exception(replace(rule, person=person), exception)
            entries.append(Flag(reason=say("no_address", person.name)))
    return entries


def wakes(words: str, answers: Answers) -> float:
    """Asked alone: among other questions, a small model takes any eager wording for urgency."""
    return answers.form("wake", words).choose("Wake")["Yes"]


def _scope(words: str, owner: Owner, answers: Answers) -> Scope:
    form = answers.form("mail", words)
    senders, mailbox = form.write("From"), form.copy("Mailbox", words)
    no_topic = form.chance_of_none("About")
    form.write("About")
    direct, urgency = form.choose("Not Cc")["Yes"] >= SURE, form.choose("Wake")["Yes"]
    urgent = urgency >= LIKELY and (urgency + wakes(words, answers)) / 2 >= SURE

    # A second look, where the topic may not be what matters.
    decides = answers.form("scope", words).choose("Decides") if senders or no_topic >= _HINT else {"topic": 1.0}
    first = next(name for name, chance in [*decides.items(), ("topic", 1)] if chance >= LIKELY)
    scope = Scope(_any_topic(first, 1 - decides["topic"], no_topic, senders), urgent)
    if senders == "contacts" or (not senders and decides.get("contacts", 0) >= _BEYOND_DOUBT):
        scope.add("is", "known")
    elif senders or first == "sender":
        _add_senders(scope, senders, words, mailbox)
    elif first == "contacts":
        scope.any_topic, scope.problem = 0, say("which_senders")
    if direct or (first == "To" and not senders):
        scope.add("is", "direct")
    if mailbox and mailbox not in senders:
        _add_mailbox(scope, mailbox, owner, answers)
    _add_time(scope, words, owner, answers)
    return scope


def _any_topic(decides: str, chance: float, no_topic: float, senders: str) -> float:
    """From two answers: what decides, and whether the line names no topic. Alone, the first must be sure."""
    if no_topic >= LIKELY and (decides != "topic" or addresses_in(senders)):
        return max(chance, no_topic)
    return chance if chance >= SURE and decides not in ("topic", "all") else 0


def _add_senders(scope: Scope, senders: str, words: str, mailbox: str) -> None:
    scope.addresses = tuple(each for each in addresses_in(words) if each not in addresses_in(mailbox))
    if not scope.addresses:
        names = (name.strip() for name in re.split("[,、]", senders))
        scope.names = [name for name in names if name and name.casefold() in words.casefold()]
    if not (scope.addresses or scope.names):
        scope.any_topic = 0  # some senders are meant, but which is not known


def _add_mailbox(scope: Scope, mailbox: str, owner: Owner, answers: Answers) -> None:
    """A small model finds a mailbox in many a topic, so it must be named, or be all that the line names."""
    everything = scope.any_topic >= LIKELY and not (scope.names or scope.addresses)
    named = set(mailbox.casefold().split()) & set(owner.accounts) or not mailbox.isascii()
    if addresses := addresses_in(mailbox):
        scope.add("to", addresses[0])
    elif (named or everything) and (account := account_named(mailbox, owner, answers)):
        scope.add("account", account)
    elif everything and not scope.conditions:
        scope.problem = say("no_account", mailbox)


def _add_time(scope: Scope, words: str, owner: Owner, answers: Answers) -> None:
    """The model is asked only if code finds a time for it to explain."""
    ahead, days = days_ahead(words), _DAYS.get(weekdays_in(words))
    if ahead is None and not days and not find_dates(words, owner.today) and not re.search(MONTH, words):
        return
    form = answers.form("time", words)
    chances, dates = form.choose("Time"), find_dates(words, form.day)
    values = {"due": ahead is not None, "days": days, "until": dates, "none": True}
    role = next(role for role in chances if values[role] or chances[role] >= SURE)
    if role == "none" or chances[role] < DOUBT:
        return
    if not values[role]:
        scope.problem = say("no_limit")
    elif role == "due":
        scope.due_within = ahead
    elif role == "until":
        scope.add("until", str(min(dates[-1].days)))
    elif days:
        scope.add("is", days)


def _says_more(written: Conditions) -> bool:
    """Whether the line's own conditions are more than a list of senders."""
    return any(each.key != "from" or each.negated for each in written.all)


def _senders(addresses: tuple[str, ...]) -> tuple[Condition, ...]:
    return tuple(Condition("from", address) for address in addresses)


def _notes_hold_addresses(owner: Owner) -> bool:
    return any(map(addresses_in, owner.notes))
