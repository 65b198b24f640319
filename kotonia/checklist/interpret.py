"""The model's reading of a line that the table does not settle.

The model says what kind of line it is, and code cuts a line of two parts. Whatever would keep mail from the owner
needs a sure answer; a doubtful line is flagged.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeGuard

from kotonia.checklist import filters, timed
from kotonia.checklist.answers import DOUBT, LIKELY, SURE, Answers
from kotonia.checklist.documented import Documented, with_exception
from kotonia.checklist.entries import Entry, Exact, Flag, Note, Rule, Setting, Task, dropped
from kotonia.checklist.owner import Owner
from kotonia.checklist.phrasings import EDGES, Lead, is_one_of, plain, read_lead, take_exception, take_urgency
from kotonia.checklist.recurrence import weekdays_in
from kotonia.checklist.words import say
from kotonia.text.dates import find_times
from kotonia.text.sentences import sentences

_PAUSES = (". ", ";", " but ", " - ", " – ", "—", ", ", "、")  # where a sentence may part, the strongest first
_MOST_CUTS = 3
_TRACE = 0.05  # of a chance
_OTHER_AGENTS_SILENCE = "HEARTBEAT_OK"

Kinds = dict[str, float]  # the chance of each kind in questions.toml


@dataclass(frozen=True)
class Interpreter:
    owner: Owner
    answers: Answers

    def read(self, text: str, documented: Documented | None, heading: str) -> list[Entry]:
        """What the table made of the line stands, unless the model is sure of more."""
        words, urgent = take_urgency(plain(text))
        if heading == "ignore" and not read_lead(words):
            words = f"Ignore: {words}"
        kinds = self._kinds(words)
        if documented and isinstance(task := documented.entries[0], Task) and kinds["quiet"] + kinds["ignore"] < SURE:
            return timed.checked_task(task, words, self.answers) or documented.entries
        if heading in ("alert", "urgent") and kinds["alert"] >= DOUBT and kinds["ignore"] < SURE:
            kinds |= {"alert": kinds["alert"] + kinds["ignore"], "ignore": 0}
        entries = self._two_parts(words, kinds) or self._one_part(words, kinds)
        if not entries and documented and read_lead(words):
            return documented.entries
        if not entries:
            entries = [Rule(about=words), _doubt()] if _wanted(kinds) >= DOUBT else [_doubt()]
        return [urgently(entry) for entry in entries] if urgent else entries

    def _kinds(self, words: str) -> Kinds:
        """The chance of each. The model may find a time in a documented line, but cannot turn it round."""
        kinds = self.answers.form("kind", words).choose("Kind")
        if lead := read_lead(words):
            allowed = ("quiet",) if lead.ignore else ("task", "before")
            if not any(kinds[name] >= SURE for name in allowed):
                return dict.fromkeys(kinds, 0.0) | {"ignore" if lead.ignore else "alert": 1.0}
        return kinds

    def _stance(self, words: str, to_skip: float = SURE) -> str:
        """Of one part of a line: tell, skip or neither."""
        if lead := read_lead(words):
            return "skip" if lead.ignore else "tell"
        stance, chance = next(iter(self.answers.form("stance", words).choose("Stance").items()))
        return stance if chance >= (to_skip if stance == "skip" else LIKELY) else "neither"

    def _one_part(self, words: str, kinds: Kinds) -> list[Entry]:
        """Empty if it is in doubt."""
        kind = max(kinds.keys() - {"both"}, key=kinds.__getitem__)
        if kind == "note" or (kind == "task" and not (find_times(words) or weekdays_in(words))):
            # Either reading would drop a wish in silence, so it takes a second answer.
            names_mail = self.answers.form("sort", words).choose("Line")["email"]
            if names_mail >= LIKELY:
                return (
                    self._wish(words)
                    if names_mail >= SURE and kinds["ignore"] < DOUBT
                    else [Rule(about=words), _doubt()]
                )
        if kinds["both"] >= LIKELY and kinds["alert"] < DOUBT and self._leaves_out(words, kinds):
            return []  # it has two parts, which were not found
        if kind == "alert" and _wanted(kinds) >= LIKELY:
            may_be_timed = kinds["task"] >= DOUBT and (find_times(words) or weekdays_in(words))
            may_be_unwanted = kinds["ignore"] >= DOUBT and self._stance(words) != "tell"
            return [] if may_be_timed or may_be_unwanted else self._wish(words)
        if kind in ("task", "before") and kinds[kind] >= 2 * kinds["alert"]:
            return timed.task(words, self.answers) if kind == "task" else timed.before(words, self.answers)
        if kinds["alert"] >= DOUBT:
            return []
        if kinds["quiet"] >= DOUBT and kind != "note" and (entries := self._quiet(words)):
            return entries
        if kinds["ignore"] >= SURE:
            return self._ignore(words)
        if (kind in ("ignore", "quiet") or kinds["ignore"] >= DOUBT) and self._stance(words) == "skip":
            return self._ignore(words)
        if kinds["quiet"] + kinds["ignore"] >= SURE:  # it wants silence, and names some mail rather than a time
            return [entry for entry in self._ignore(words) if not isinstance(entry, Note)]
        return self._no_mail(words, kinds) if kind in ("chore", "note") and _wanted(kinds) < DOUBT else []

    def _is_left_out(self, first: str, second: str, kinds: Kinds, *, own_sentence: bool) -> bool:
        """Beside a clear wish, or in a line that looks like two parts, a weaker sign is enough."""
        if self._stance(second, LIKELY) == "skip" and self._stance(first) == "tell":
            return True
        return (own_sentence or kinds["both"] >= DOUBT) and self._kinds(second)["ignore"] >= SURE

    def _leaves_out(self, words: str, kinds: Kinds) -> bool:
        """Whether there is any sign of an unwanted part. A small model takes a long list for two parts."""
        parts = (part for cut in _cuts(words) for part in cut)
        return kinds["ignore"] >= _TRACE or any(self._stance(part, LIKELY) == "skip" for part in parts)

    def _turns_back(self, words: str) -> bool:
        """Whether an Ignore may go on to a wish. "…, whatever they claim" sounds like one when it is read alone."""
        return len(sentences(words)) > 1 or _wanted(self.answers.form("kind", words).choose("Kind")) >= _TRACE

    def _no_mail(self, words: str, kinds: Kinds) -> list[Entry]:
        chore = kinds["chore"] > kinds["note"]
        if min(kinds["chore"], kinds["note"]) >= DOUBT:
            chore = (
                _OTHER_AGENTS_SILENCE not in words and self.answers.form("chore", words).choose("Job")["Yes"] >= LIKELY
            )
        return [dropped(say("cannot"))] if chore else [Note()] if kinds["note"] + kinds["chore"] >= LIKELY else []

    def _two_parts(self, words: str, kinds: Kinds) -> list[Entry]:
        """A wish with its exception, or an Ignore with one. Empty if the line is neither."""
        if _wanted(kinds) + kinds["ignore"] < DOUBT and not (kinds["quiet"] >= LIKELY and not find_times(words)):
            return []
        head, tail = take_exception(words)
        if head and tail:  # the documented words part it, so the parts cannot change places
            of_head = self._kinds(head)
            if of_head["alert"] >= LIKELY and of_head["ignore"] < DOUBT:
                return self._wish(head, tail)
            if of_head["quiet"] >= LIKELY and (entries := self._quiet(words)):
                return entries
            if of_head["ignore"] >= SURE or (of_head["alert"] < DOUBT and self._stance(head) == "skip"):
                return self._ignore(head, tail)
            return []
        for first, second in _cuts(words):
            ending = self._stance(second)
            if ending == "neither" and self._is_left_out(first, second, kinds, own_sentence=f". {second}" in words):
                ending = "skip"
            if ending == "skip" and _wanted(kinds) >= DOUBT and self._stance(first) != "skip":
                if unwanted := self._unwanted(second):
                    return self._wish(first, unwanted)
            elif ending == "tell" and self._turns_back(words) and self._stance(first) == "skip":
                ignore = self._ignore(first, second)[:1]
                return [*ignore, *self._wish(second)] if ignore else []
        return []

    def _wish(self, words: str, exception: str = "") -> list[Entry]:
        lead = read_lead(words) or Lead(words)
        return filters.wish(lead, words, exception, self.owner, self.answers)

    def _ignore(self, words: str, exception: str = "") -> list[Entry]:
        lead = Lead(self._unwanted(words), ignore=True)
        entries = filters.ignore(lead, words, self.owner, self.answers, exact=not exception)
        if entries and exception:
            first = entries[0]
            return with_exception(first, exception) if isinstance(first, Rule) else [first, *self._wish(exception)]
        return entries

    def _unwanted(self, words: str) -> str:
        if lead := read_lead(words):
            return lead.about
        return self.answers.form("unwanted", words).copy("Unwanted", words).strip(EDGES)

    def _quiet(self, words: str) -> list[Entry]:
        """What may get through the quiet time is an urgent rule."""
        entries, exception = timed.quiet(words, self.owner, self.answers)
        if any(isinstance(entry, Setting) for entry in entries):
            for wish in filter(None, exception.split(" or ")):
                if not is_one_of(["urgent", "緊急"], wish.split()[-1]):  # those get through as it is
                    entries += map(urgently, self._wish(wish))
        return entries


def alerts(entry: Entry) -> TypeGuard[Rule | Exact]:
    return (isinstance(entry, Rule) and not entry.ignore) or (isinstance(entry, Exact) and entry.always)


def urgently(entry: Entry) -> Entry:
    return replace(entry, urgent=True) if alerts(entry) else entry


def _doubt() -> Flag:
    return Flag(reason=say("doubtful", say("either_way")))


def _wanted(kinds: Kinds) -> float:
    """The chance that the line asks for some alert."""
    return kinds["alert"] + kinds["both"]


def _cuts(words: str) -> Iterator[tuple[str, str]]:
    """The likeliest places where a line turns from one part to the other."""
    places = [words.rindex(sentence) for sentence in sentences(words)[1:]]
    places += [words.rindex(pause) for pause in _PAUSES if pause in words]
    places += [words.index(pause) for pause in _PAUSES if pause in words]
    for place in list(dict.fromkeys(places))[:_MOST_CUTS]:
        first, second = words[:place].strip(EDGES), words[place:].strip(EDGES)
        if first and second and first.count("(") == first.count(")"):
            yield first, second
