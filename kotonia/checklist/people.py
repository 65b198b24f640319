"""From "Dana" or "my wife" to addresses: through the owner's notes, and the people whom they have written to."""

import re
from dataclasses import dataclass

from kotonia.checklist.answers import LIKELY, Answers
from kotonia.checklist.conditions import Condition
from kotonia.checklist.owner import Owner
from kotonia.home import memory
from kotonia.text.domains import ADDRESS
from kotonia.text.folding import fold
from kotonia.text.links import named_hosts
from kotonia.text.mail import Mail
from kotonia.text.words import terms

_NOTES, _NOTE_CHARACTERS = 4, 600  # shown to the model for one person


@dataclass(frozen=True)
class Person:
    name: str  # as in the line
    full_name: str = ""  # from the notes
    noted: tuple[str, ...] = ()  # addresses and domains in the notes
    written_to: tuple[str, ...] = ()  # other addresses of that name, to which the owner has written
    whole: bool = False  # all that they write is meant, on any topic

    @property
    def addresses(self) -> tuple[str, ...]:
        return self.noted + self.written_to

    def wrote(self, mail: Mail) -> bool | None:
        """With no address known, the line is flagged, and the From line is a hint that can win a sender an alert."""
        if self.addresses:
            return any(Condition("from", address).matches(mail, None) for address in self.addresses)
        shown = fold(f"{mail.sender_name.raw} {mail.sender.raw}")
        if _names(shown, self.full_name or self.name):
            return True
        words = terms(fold(f"{self.name} {self.full_name}"))
        comparable = bool(mail.sender_name) and shown.isascii() == self.full_name.isascii()
        return False if self.full_name and comparable and not any(word[:3] in shown for word in words) else None


def find_person(name: str, owner: Owner, answers: Answers, *, whole: bool) -> Person:
    """For all of a person's mail, a note need not use the line's word: "mother" will do for "Mum"."""
    full_name, noted = _in_notes(name, owner, answers, loosely=whole)
    if full_name and not noted and fold(full_name) != fold(name):  # "Yuki is my wife", and her address elsewhere
        noted = _in_notes(full_name, owner, answers, loosely=False)[1]
    named = [
        address
        for address, shown in sorted(owner.written_to.items())
        if address not in noted and _names(fold(f"{shown} {address.partition('@')[0]}"), full_name or name)
    ]
    return Person(name, full_name, noted, tuple(named), whole)


def addresses_in(text: str) -> tuple[str, ...]:
    """Addresses, and domains that stand alone."""
    text = fold(text)
    return tuple(dict.fromkeys([*ADDRESS.findall(text), *named_hosts(ADDRESS.sub(" ", text))]))


def _in_notes(name: str, owner: Owner, answers: Answers, *, loosely: bool) -> tuple[str, tuple[str, ...]]:
    """The model says who is meant. Only words and addresses that the notes hold are taken from it."""
    if not owner.home:
        return "", ()
    notes = memory.mentioning(owner.home, name)[:_NOTES]
    if guessed := loosely and not notes:
        notes = memory.relevant(owner.home, name, _NOTE_CHARACTERS, len)
    if not (noted := "\n".join(notes)):
        return "", ()
    form = answers.form("person", f"{noted}\nWho is {name}?")
    full_name = form.copy("Name", noted)
    if guessed and full_name:  # asked who "the organisers" are, a small model names whoever is in the notes
        same = answers.form("same", f"{noted}\nIs {full_name} the one whom I call {name}?")
        if same.choose("Same")["Yes"] < LIKELY:
            return "", ()
    addresses = addresses_in(form.write("Address")) if addresses_in(noted) else ()
    return full_name, tuple(each for each in addresses if each in addresses_in(noted))


def _names(shown: str, name: str) -> bool:
    """All the words of the name are there. Japanese has no spaces to rely on."""
    if not name.isascii():
        return fold(name).removesuffix("さん").replace(" ", "") in shown.replace(" ", "")
    words = set(terms(fold(name)))
    return bool(words) and words <= set(re.findall(r"[^\W\d_]+", shown))
