"""Cutting a line into its wanted and its unwanted part.

Code offers the places, and the model says what each side is. Asked to copy out the exception, a small model often
gives the wish.
"""

from collections.abc import Iterator
from typing import NamedTuple

from kotonia.checklist.answers import DOUBT, LIKELY, SURE, Answers
from kotonia.checklist.phrasings import EDGES, read_lead, take_exception
from kotonia.text.sentences import sentences
from kotonia.text.words import keywords

_PAUSES = (". ", ";", " but ", " - ", " – ", "—", ", ", "、")  # where a sentence may part, the strongest first
_MOST_CUTS = 3
_TRACE = 0.05  # of a chance

Kinds = dict[str, float]  # the chance of each kind in questions.toml


class Parts(NamedTuple):
    head: str
    exception: str
    ignore: bool  # the head is unwanted, and so the exception is wanted
    own_wish: bool = False  # the exception is a whole sentence of its own


def kinds_of(words: str, answers: Answers) -> Kinds:
    """The model may find a time in a documented line, but cannot turn it round."""
    kinds = answers.form("kind", words).choose("Kind")
    if lead := read_lead(words):
        allowed = ("quiet",) if lead.ignore else ("task", "before")
        if not any(kinds[name] >= SURE for name in allowed):
            return dict.fromkeys(kinds, 0.0) | {"ignore" if lead.ignore else "alert": 1.0}
    return kinds


def wanted(kinds: Kinds) -> float:
    """The chance that the line asks for some alert."""
    return kinds["alert"] + kinds["both"]


def stance(words: str, answers: Answers, to_skip: float = SURE) -> str:
    """Of one part of a line: tell, skip or neither."""
    if lead := read_lead(words):
        return "skip" if lead.ignore else "tell"
    choice, chance = next(iter(answers.form("stance", words).choose("Stance").items()))
    return choice if chance >= (to_skip if choice == "skip" else LIKELY) else "neither"


def names_mail(words: str, answers: Answers) -> float:
    """The chance that the words describe mail, and not a routine or a remark."""
    return answers.form("sort", words).choose("Line")["email"]


def unwanted(words: str, answers: Answers) -> str:
    """The words that name the mail, less those that say that it is unwanted."""
    if lead := read_lead(words):
        return lead.about
    return answers.form("unwanted", words).copy("Unwanted", words).strip(EDGES)


def find_parts(words: str, kinds: Kinds, answers: Answers) -> Parts | None:
    head, tail = take_exception(words)
    if head and tail:  # the documented words part it, so the parts cannot change places
        of_head = kinds_of(head, answers)
        if of_head["alert"] >= LIKELY and of_head["ignore"] < DOUBT:
            return Parts(head, tail, ignore=False)
        if max(kinds, key=kinds.__getitem__) in ("chore", "note"):  # "She does not write unless it matters"
            return None
        if of_head["ignore"] >= SURE or (of_head["alert"] < DOUBT and stance(head, answers) == "skip"):
            return Parts(head, tail, ignore=True)
        return None
    for first, second in _cuts(words):
        if _is_left_out(first, second, words, kinds, answers) and (exception := unwanted(second, answers)):
            if keywords(exception):
                return Parts(first, exception, ignore=False)
            *wishes, meant = sentences(first)  # "it" names no mail, and would rule out all
            if wishes:
                return Parts(" ".join(wishes).strip(EDGES), meant, ignore=False)
        wish = stance(second, answers) == "tell" and may_turn_back(words, answers)
        if wish and _is_skipped(first, kinds, answers):
            return Parts(first, second, ignore=True, own_wish=True)
    return None


def may_be_double_exception(words: str, answers: Answers) -> bool:
    """In "Bills. Debits are fine unless one fails", what follows "unless" is wanted: it binds its own sentence."""
    head, tail = take_exception(words)
    if not tail or len(said := sentences(head)) < 2:
        return False
    return not read_lead(words) or stance(said[-1], answers, LIKELY) == "skip"


def spared(words: str, answers: Answers) -> str:
    """An exception that no cut found. Every Ignore is asked, since to miss one would silence wanted mail."""
    exception = answers.form("spared", words).copy("Exception", words).strip(EDGES)
    after = words.partition(exception)[2] if exception else ""
    runs_on = after.startswith(" ") and stance(exception + after, answers) == "skip"  # "… free lunches can be skipped"
    return "" if runs_on else exception


def may_leave_out(words: str, kinds: Kinds, answers: Answers) -> bool:
    """Whether there is any sign of an unwanted part. A small model takes a long list for two parts."""
    parts = (part for cut in _cuts(words) for part in cut)
    signs = kinds["ignore"] >= _TRACE or kinds["both"] >= SURE
    return signs or any(stance(part, answers, LIKELY) == "skip" for part in parts)


def may_turn_back(words: str, answers: Answers) -> bool:
    """Whether an Ignore may hold a wish. "…, whatever they claim" sounds like one when it is read alone."""
    return len(sentences(words)) > 1 or wanted(answers.form("kind", words).choose("Kind")) >= _TRACE


def _is_skipped(first: str, kinds: Kinds, answers: Answers) -> bool:
    """One sure answer, or two that agree."""
    if stance(first, answers, LIKELY) != "skip":
        return False
    return stance(first, answers) == "skip" or kinds["both"] >= LIKELY or kinds_of(first, answers)["ignore"] >= SURE


def _is_left_out(first: str, second: str, words: str, kinds: Kinds, answers: Answers) -> bool:
    """Two answers must agree. Beside a clear wish, or in a line that looks like two parts, a weaker sign is enough."""
    ending = stance(second, answers)
    if wanted(kinds) < DOUBT or ending == "tell":
        return False
    two_things = any(second.startswith(each.strip(EDGES)) for each in sentences(words)[1:]) or kinds["both"] >= DOUBT
    skips = (
        ending == "skip"
        or (stance(second, answers, LIKELY) == "skip" and stance(first, answers) == "tell")
        or (two_things and kinds_of(second, answers)["ignore"] >= SURE)
    )
    return skips and stance(first, answers) != "skip" and wanted(kinds_of(second, answers)) < LIKELY


def _cuts(words: str) -> Iterator[tuple[str, str]]:
    """The likeliest places where a line turns from one part to the other."""
    places = [words.rindex(sentence) for sentence in sentences(words)[1:]]
    places += [words.rindex(pause) for pause in _PAUSES if pause in words]
    places += [words.index(pause) for pause in _PAUSES if pause in words]
    for place in list(dict.fromkeys(places))[:_MOST_CUTS]:
        first, second = words[:place].strip(EDGES), words[place:].strip(EDGES)
        if first and second and first.count("(") == first.count(")"):
            yield first, second
