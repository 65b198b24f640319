"""Conditions that code checks, such as from:, subject: and until:."""

import re
from dataclasses import dataclass, field
from datetime import date
from fnmatch import fnmatchcase

from kotonia.checklist.limits import AmountLimit
from kotonia.checklist.owner import Owner
from kotonia.checklist.wording import say
from kotonia.text.dates.names import FLAGS
from kotonia.text.domains import untagged
from kotonia.text.folding import fold
from kotonia.text.mail import Mail
from kotonia.text.wording import Words, listed
from kotonia.text.words import has
from kotonia.trust.unicode import strip_invisible

KEYS = ("from", "to", "subject", "list", "account", "is", "until")
STATES = ("known", "direct", "weekend", "weekday")  # of is:

_JAPANESE_KEYS = {
    "差出人": "from",
    "送信者": "from",
    "宛先": "to",
    "件名": "subject",
    "アカウント": "account",
}
_ADDRESS = r"[\w*.+=%'-]{0,64}@(?=[\w-]*[.*])[\w*.-]*[\w*]"  # "@mentioned" is none
_DOMAIN = r"[\w*-]+(?:\.[\w*-]+)+"
_QUOTED = r"""["“「][^"”」]*["”」]|['‘][^']*'"""
# "subject: exam results" runs on to the next condition; "subject:exam" is one word.
_PHRASE = (
    r"(?:(?<=subject: )|(?<=件名: ))[^,、。():]+?(?= \w+:| (?:or|and|except|unless|but)\b|[,、。(]"
    r"| ?のメール|$)"
)
_WORD = r"(?:(?<=subject:)|(?<=件名:)|(?<=account:))[^ ,、。()]+?(?=のメール|[ ,、。()]|$)"
# A known key and its value; an unknown key; a bare address; or "from" and a domain.
_CONDITION = re.compile(
    rf"(?<![\w/.-])(?P<minus>-)?(?P<key>{'|'.join([*KEYS, *_JAPANESE_KEYS])})(?<!is(?=: ))(?<!until(?=: )): ?"
    rf"(?P<value>{_QUOTED}|{_PHRASE}|{_WORD}|[\w*.@+=%'-]+|[^ ,、。()]*)"
    rf"|(?<![\w/.-])(?P<unknown>-?(?-i:[a-z])[\w-]*:(?!//|[0-9]{{2}}\b)[^ ]+)"
    rf"|(?:\b(?P<word>from|to) )?(?<![\w*.+=%'-])(?P<address>{_ADDRESS})(?P<addressed>宛て?)?(?P<sent>(?= ?から))?"
    rf"|\bfrom (?P<domain>{_DOMAIN}(?<=[a-z]{{2}}))(?=$|,| or | and )",
    FLAGS,
)
_DUE = re.compile(r"\bdue:([0-9]{1,3})d\b", FLAGS)  # e.g. due:3d
_EXCEPT = re.compile(r"\b(?:except|unless|not|excluding|without|other than)\b|ただし|但し", FLAGS)  # e.g. unless
_EXCEPT_AFTER = re.compile(r" ?(?:以外|[はを]除[くいき]て?)")  # e.g. 以外
_OR = re.compile(r"\bor\b|\||または|又は|か(?!ら)", FLAGS)  # e.g. or
# Words between conditions that narrow nothing.
_FILLER = re.compile(
    r"\b(?:all|any|every|the|an?|new|(?:e-?)?mails?|messages?|anything|everything|from|to|in|on|at|by|with"
    r"|and|or"
    r"|but|that|is|it'?s?|has|sent|comes?|arrives?|matching|if|for|about)\b"
    r"|メール|もの|すべて|全て|から|届[くい]た?|来[るた]|または|又は|かつ|[のはをとやかで]|[ ,.:;|&()、。-]",
    FLAGS,
)
# What a condition leaves behind: the "from" of "invoices from", the からの of からの請求
_LOOSE_ENDS = re.compile(r"^(?:から|宛て?)?の|(?: (?:from|to|or|and|with|in|on|but)|[ ,、])+$")


@dataclass(frozen=True)
class Condition:
    key: str
    value: str
    negated: bool = False

    def __str__(self) -> str:
        value = f'"{self.value}"' if " " in self.value else self.value
        return f"not {self.key}:{value}" if self.negated else f"{self.key}:{value}"

    def matches(self, mail: Mail, account: str | None) -> bool:
        """For a condition that the mail alone settles."""
        if self.key == "account":
            return _normal(account or "") == self.value
        if self.key == "subject":
            return _glob(_normal(mail.subject.raw), f"*{self.value}*")
        if self.key == "list":
            return _in_domain(mail.list_id.raw, self.value.replace("@", "."))
        # An address is compared as it stands: folding it would let a look-alike through.
        addresses = [
            each.raw for each in ((mail.sender, mail.relay) if self.key == "from" else mail.recipients) if each
        ]
        if "@" in self.value:
            pattern = f"*{self.value}" if self.value.startswith("@") else self.value
            return any(_glob(address, pattern) for address in addresses)
        return any(_in_domain(address.rpartition("@")[2], self.value) for address in addresses)


@dataclass(frozen=True)
class Conditions:
    """Every clause must hold, and a clause holds if any condition in it does."""

    clauses: tuple[tuple[Condition, ...], ...] = ()
    owner: Owner = field(default_factory=Owner, compare=False)
    own: frozenset[str] = frozenset()  # the owner's addresses, for is:direct

    def __bool__(self) -> bool:
        return bool(self.clauses)

    def __str__(self) -> str:
        parts = [" or ".join(map(str, clause)) for clause in self.clauses]
        return " and ".join(f"({part})" if " or " in part and len(parts) > 1 else part for part in parts)

    def also(self, *clauses: tuple[Condition, ...]) -> "Conditions":
        return Conditions(self.clauses + clauses)

    def hold(self, mail: Mail, account: str | None) -> bool:
        for clause in self.clauses:
            if all(self._matches(each, mail, account) == each.negated for each in clause):
                return False
        return True

    @property
    def all(self) -> list[Condition]:
        return [each for clause in self.clauses for each in clause]

    @property
    def accounts(self) -> set[str]:
        return {each.value for each in self.all if each.key == "account"}

    @property
    def until(self) -> date | None:
        alone = (clause[0] for clause in self.clauses if len(clause) == 1 and not clause[0].negated)
        return next((date.fromisoformat(each.value) for each in alone if each.key == "until"), None)

    @property
    def words(self) -> Words:
        spelled = [c for c in self.clauses if len(c) == 1 and c[0].key in ("is", "until") and not c[0].negated]
        others = Conditions(tuple(clause for clause in self.clauses if clause not in spelled))
        return listed([str(others), *(say("until", c.value) if c.key == "until" else say(str(c)) for (c,) in spelled)])

    def _matches(self, condition: Condition, mail: Mail, account: str | None) -> bool:
        if condition.key not in ("is", "until"):
            return condition.matches(mail, account)
        written = mail.date.astimezone(self.owner.config.zone).date()
        if condition.key == "until":
            return max(written, self.owner.today) <= date.fromisoformat(condition.value)
        if condition.value == "known":
            return mail.sender.raw in self.owner.written_to
        if condition.value == "direct":  # in doubt it holds, and the line is flagged
            return not self.own or mail.to is None or any({each.raw, untagged(each.raw)} & self.own for each in mail.to)
        return (written.weekday() >= 5) == (condition.value == "weekend")


@dataclass(frozen=True, kw_only=True)
class Filter:
    """All that code checks of a mail before the model is asked, if it is."""

    conditions: Conditions = field(default_factory=Conditions)
    limit: AmountLimit | None = None

    def applies(self, mail: Mail, account: str | None) -> bool:
        if not self.conditions.hold(mail, account):
            return False
        return not self.limit or self.limit.allows(f"{mail.subject.raw}\n{mail.text.raw}")


def has_key(text: str) -> bool:
    """Whether a condition is written out with its key, as in from:x.example. Prose has a space after its colon."""
    keyed = (match for match in _CONDITION.finditer(text) if match["key"])
    return any(f"{match['key']}: " not in match[0] for match in keyed) or bool(_DUE.search(text))


def says_nothing(words: str) -> bool:
    """Whether they are only the words that go between conditions."""
    return not _FILLER.sub("", words)


def take_due(text: str) -> tuple[str, int | None]:
    """The words less `due:3d`, and its days."""
    match = _DUE.search(text)
    return (" ".join(_DUE.sub("", text).split()), int(match[1])) if match else (text, None)


def take_conditions(text: str, *, bare: bool = True) -> tuple[str, Conditions, list[Words]]:
    """The words that remain ("" if they say nothing), the conditions, and why any cannot be enforced.

    With `bare`, an address counts as the sender's even with no "from" before it.
    """
    clauses: list[list[Condition]] = []
    words, problems, position, excepting = [], [], 0, False
    for match in _CONDITION.finditer(text):
        if match["address"] and not (bare or clauses or match["word"] or match["addressed"] or match["sent"] == ""):
            continue
        gap, position = text[position : match.start()], match.end()
        previous = clauses[-1][-1] if clauses else None
        key, value = _key_and_value(match, previous)
        if problem := _problem(match[0], key, value):
            problems.append(problem)
            words += [gap, match[0].replace(":", " ", 1)]
            continue
        after = _EXCEPT_AFTER.match(text, position)
        position = after.end() if after else position
        excepting = excepting or bool(_EXCEPT.search(gap))
        _add(clauses, Condition(key, value, bool(excepting or after or match["minus"])), gap)
        words.append(_EXCEPT.sub("", gap))
    if not clauses and not problems:
        return text, Conditions(), []
    rest = " ".join(" ".join([*words, text[position:]]).split())
    rest = _LOOSE_ENDS.sub("", rest)
    return "" if says_nothing(rest) else rest, Conditions(tuple(map(tuple, clauses))), problems


def _key_and_value(match: re.Match[str], previous: Condition | None) -> tuple[str, str]:
    if match["unknown"]:
        return "", ""
    if match["key"]:
        value = match["value"]
        value = value[1:-1] if re.fullmatch(_QUOTED, value) else value.rstrip(".:").strip("<>")
        return _JAPANESE_KEYS.get(match["key"], match["key"].lower()), _normal(value)
    inherited = previous.key if previous and previous.key in ("to", "list") and not match["domain"] else "from"
    key = "to" if match["addressed"] else (match["word"] or inherited).lower()
    return key, _normal(match["address"] or match["domain"])


def _problem(written: str, key: str, value: str) -> Words | None:
    if not key or (key == "is" and value not in STATES) or (key == "until" and not _is_date(value)):
        forms = [*(f"{key}:" for key in KEYS[:-2]), *(f"is:{state}" for state in STATES), "until:2027-01-05"]
        return say("unknown_key", written, ", ".join(forms))
    if not value or value[0] in '"“「':
        return say("no_value", written)
    if key in ("from", "to") and not re.fullmatch(f"{_ADDRESS}|{_DOMAIN}|[*]", value):
        return say("not_an_address", written, key)
    return None


def _is_date(text: str) -> bool:
    try:
        return bool(date.fromisoformat(text))
    except ValueError:
        return False


def _add(clauses: list[list[Condition]], condition: Condition, gap: str) -> None:
    """A mail has one sender, list and account, so a second from: is an alternative even without "or"."""
    open_clauses = [] if condition.negated else [clause for clause in clauses if not clause[-1].negated]
    same_key = [clause for clause in open_clauses if clause[-1].key == condition.key]
    if open_clauses and _OR.search(gap):
        open_clauses[-1].append(condition)
    elif same_key and (condition.key in ("from", "list", "account") or has(gap, ",", "、")):
        same_key[-1].append(condition)
    else:
        clauses.append([condition])


def _normal(text: str) -> str:
    return fold(strip_invisible(text))


def _glob(text: str, pattern: str) -> bool:
    """Only `*` is special."""
    return fnmatchcase(text, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def _in_domain(name: str, domain: str) -> bool:
    return bool(name) and (_glob(name, domain) or _glob(name, f"*.{domain}"))
