"""From wanted or unwanted mail, and the scope of its line, to rules."""

from dataclasses import replace

from kotonia.checklist.answers import DOUBT, LIKELY, SURE, Answers
from kotonia.checklist.conditions import Condition, Conditions, take_conditions
from kotonia.checklist.documented import with_exception
from kotonia.checklist.entries import Entry, Exact, Flag, Note, Rule, Setting, dropped
from kotonia.checklist.limits import take_limit
from kotonia.checklist.owner import Owner
from kotonia.checklist.people import Person, addresses_in, find_person
from kotonia.checklist.phrasings import Lead, take_exception
from kotonia.checklist.scope import Scope, read_scope
from kotonia.checklist.wording import say
from kotonia.home.config.notify import DAYS, QuietTime
from kotonia.text.amounts import find_amounts
from kotonia.text.wording import listed
from kotonia.text.words import terms


def wants_all_mail(entry: Entry) -> bool:
    return isinstance(entry, Exact) and entry.always and entry.conditions.clauses == _everyone().clauses


def alerting(lead: Lead, words: str, exception: str, owner: Owner, answers: Answers) -> list[Entry]:
    scope = read_scope(words, owner, answers)
    rest, written, _ = take_conditions(lead.rest, bare=False)
    topic = rest or lead.rest
    rest, limit = take_limit(topic, silences=False, binds_all=lambda: _amount_binds_all(topic, answers))
    whole = scope.any_topic >= LIKELY and scope.due_within is None and not limit
    if _says_more(written):
        scope.addresses, scope.names = (), []
    conditions = scope.conditions if whole and scope.addresses else scope.conditions.also(*written.clauses)
    rule = Rule(topic=rest, conditions=conditions, limit=limit, urgent=lead.urgent or scope.urgent)
    flags: list[Entry] = [Flag(reason=scope.problem)] if scope.problem else []
    if whole and (scope.addresses or scope.names):
        return _from_people(rule, exception, scope, owner, answers) + flags
    if whole and not exception and not scope.problem and (conditions or scope.any_topic >= SURE):
        return [Exact(conditions=conditions or _everyone(), always=True, urgent=rule.urgent)]
    if scope.addresses and not written:
        rule = replace(rule, person=Person(", ".join(scope.addresses), noted=scope.addresses))
    elif len(scope.names) == 1 and (owner.written_to or _notes_hold_addresses(owner)):
        person = find_person(scope.names[0], owner, answers, whole=False)
        rule = replace(rule, person=person if person.addresses else None)
    return with_exception(replace(rule, due_within=scope.due_within), exception) + flags


def ignore(topic: str, words: str, owner: Owner, answers: Answers, *, exact: bool) -> list[Entry]:
    """Empty if it is in doubt. Without `exact`, it has an exception, which only the model can see."""
    scope = read_scope(words, owner, answers)
    rest, written, problems = take_conditions(topic, bare=False)
    rest, limit = take_limit(rest or topic, silences=True)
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
        if senders and not written:
            return [Rule(topic=rest, ignore=True, conditions=scope.conditions.also(_senders(senders)))]
        if not (scope.addresses or scope.names):
            return _ignore_all(scope.conditions, words, owner) if exact or not scope.conditions else []
    conditions = scope.conditions.also(*written.clauses)
    entries: list[Entry] = [Rule(topic=rest, ignore=True, conditions=conditions, limit=limit)] if rest else []
    if exact and scope.addresses and DOUBT <= scope.any_topic < SURE:  # perhaps all of that sender's mail is meant
        entries.append(Flag(reason=say("all_or_some", scope.addresses[0])))
    return entries


def _ignore_all(conditions: Conditions, words: str, owner: Owner) -> list[Entry]:
    """Mail that is unwanted at weekends is still wanted on Monday, so it is held.

    An account is silenced only if the line has its name, and the only account never for good.
    """
    if not conditions:
        return [Note(reason=say("not_needed"))]
    account = next(iter(conditions.accounts), None)
    if [each for each in conditions.all if each.key != "account"] == [Condition("is", "weekend")]:
        return [Setting(quiet=QuietTime(days=DAYS[5:], account=account))]
    if account:
        is_named = set(terms(account)) <= set(terms(words.casefold()))
        leaves_some = len(owner.accounts) > 1 or conditions.until
        return [Exact(conditions=conditions, always=False)] if is_named and leaves_some else []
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


def _amount_binds_all(topic: str, answers: Answers) -> bool:
    """The model must find one sort of mail, and keep the amount with it. Asked Yes or No, it guesses."""
    if take_exception(topic)[1]:
        return False
    sorts = answers.form("amount", topic).write("Sorts")
    return ";" not in sorts and bool(find_amounts(sorts))


def _says_more(written: Conditions) -> bool:
    """Whether the line's own conditions are more than a list of senders."""
    return any(each.key != "from" or each.negated for each in written.all)


def _everyone() -> Conditions:
    return Conditions().also(_senders(("*",)))


def _senders(addresses: tuple[str, ...]) -> tuple[Condition, ...]:
    return tuple(Condition("from", address) for address in addresses)


def _notes_hold_addresses(owner: Owner) -> bool:
    return any(map(addresses_in, owner.notes))
