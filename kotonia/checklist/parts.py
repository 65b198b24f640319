"""Cutting a line into its wanted and its unwanted part.

Code offers the places, and the model says what each side is. Asked to copy out the exception, a small model often
gives the wanted part.
"""

from collections.abc import Iterator
from typing import NamedTuple

from kotonia.checklist.answers import DOUBT, LIKELY, SURE, Answers, is_copied
from kotonia.checklist.clocks import has_clock
from kotonia.checklist.phrasings import EDGES, is_short, read_lead, take_exception
from kotonia.checklist.recurrence import names_a_weekday
from kotonia.checklist.schedule_words import has_schedule
from kotonia.checklist.tasks import has_lead_time, lengths_in
from kotonia.text.dates.times import part_of_day
from kotonia.text.grounding import denies
from kotonia.text.sentences import is_japanese, sentences
from kotonia.text.words import has, keywords

_PAUSES = (". ", ";", " but ", " - ", " – ", "—", " (", ", ", "、")  # where a sentence may part, the strongest first
_MOST_CUTS = 3
_TRACE, _WEAK = 0.05, 0.1  # chances that count only beside another sign

Kinds = dict[str, float]  # the chance of each kind in questions.toml


class Parts(NamedTuple):
    head: str
    exception: str
    ignore: bool  # the head is unwanted, and so the exception is wanted
    own_rule: bool = False  # the exception is a whole sentence of its own


def kinds_of(words: str, answers: Answers) -> Kinds:
    """The model may find a time in a documented line, but cannot turn it round."""
    kinds = answers.form("kind", words).choose("Kind")
    if kinds["before"] >= _WEAK and has_lead_time(words):
        kinds |= {"before": kinds["before"] + kinds["alert"], "alert": 0.0}
    elif (has_clock(words) or names_a_weekday(words)) and not lengths_in(words):  # then it cannot say how long before
        left = (1 - kinds["before"]) or 1
        kinds = {name: chance / left for name, chance in kinds.items()} | {"before": 0.0}
    if lead := read_lead(words):
        allowed = ("quiet",) if lead.ignore else ("task", "before")
        if not any(kinds[name] >= SURE for name in allowed):
            return dict.fromkeys(kinds, 0.0) | {"ignore" if lead.ignore else "alert": 1.0}
    return kinds


def names_a_time(words: str) -> bool:
    """Of the day or the week, or says that something repeats."""
    repeats = has(words, "daily", "weekly", "monthly", "every day", "毎")
    return bool(has_clock(words) or names_a_weekday(words) or part_of_day(words) or repeats)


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
        return lead.rest
    form = answers.form("unwanted", words)
    found = form.write("Unwanted")
    if is_japanese(words) and not is_copied(found, words):  # it was translated; the mail is named before the verb
        found = answers.form("unwanted", words).write("Unwanted", words[0])
    return found.strip(EDGES) if is_copied(found, words) else ""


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
            *earlier, meant = sentences(first)  # "it" names no mail, and would rule out all
            if earlier:
                return Parts(" ".join(earlier).strip(EDGES), meant, ignore=False)
        is_wanted = stance(second, answers) == "tell" and may_turn_back(words, answers)
        if is_wanted and _is_skipped(first, kinds, answers):
            return Parts(first, second, ignore=True, own_rule=True)
    return None


def two_requests(words: str, answers: Answers) -> tuple[str, ...]:
    """A task or a reminder, and something else in the same line. Read as one, either would be lost."""
    if not names_a_time(words):
        return ()
    for cut in _cuts(words):
        if any(is_short(each) or has_schedule(each, alone=True) for each in cut):
            continue
        if answers.form("apart", " | ".join(cut)).choose("Requests")["two"] >= SURE:
            first, second = (kinds_of(each, answers) for each in cut)
            is_timed = any(each["task"] + each["before"] >= LIKELY for each in (first, second))
            if is_timed and all(each["note"] + each["both"] < LIKELY for each in (first, second)):
                return cut[0], cut[1].removeprefix("and ")
    return ()


def may_be_double_exception(words: str, answers: Answers) -> bool:
    """In "Bills. Debits are fine unless one fails", what follows "unless" is wanted: it binds its own sentence."""
    head, tail = take_exception(words)
    if not tail or len(said := sentences(head)) < 2:
        return False
    return not read_lead(words) or stance(said[-1], answers, LIKELY) == "skip"


def spared(words: str, answers: Answers) -> str:
    """An exception that no cut found. Every Ignore is asked, since to miss one would silence wanted mail."""
    exception = answers.form("spared", words).copy("Exception", words).strip(EDGES)
    if not exception or words.removeprefix("Ignore: ").casefold().startswith(exception.casefold()):
        return ""  # what comes first is the unwanted mail itself
    after = words.partition(exception)[2]
    runs_on = after.startswith(" ") and stance(exception + after, answers) == "skip"  # "… free lunches can be skipped"
    return "" if runs_on else exception


def may_be_unwanted_too(exception: str, words: str, answers: Answers) -> bool:
    """Asked for an exception, a small model may copy the unwanted mail itself, which would then alert."""
    return answers.form("wanted", f"{words}\nEmail: {exception}").choose("That email is")["unwanted"] >= SURE


def may_leave_out(words: str, kinds: Kinds, answers: Answers) -> bool:
    """Whether there is any sign of an unwanted part. A small model takes a long list for two parts."""
    parts = (part for cut in _cuts(words) for part in cut)
    signs = kinds["ignore"] >= _TRACE or kinds["both"] >= SURE
    return signs or any(stance(part, answers, LIKELY) == "skip" for part in parts)


def may_turn_back(words: str, answers: Answers) -> bool:
    """Whether an Ignore may hold a wanted part. "…, whatever they claim" sounds like one when it is read alone."""
    return len(sentences(words)) > 1 or wanted(answers.form("kind", words).choose("Kind")) >= _TRACE


def _is_skipped(first: str, kinds: Kinds, answers: Answers) -> bool:
    """One sure answer, or two that agree."""
    if stance(first, answers, LIKELY) != "skip":
        return False
    return stance(first, answers) == "skip" or kinds["both"] >= LIKELY or kinds_of(first, answers)["ignore"] >= SURE


def _is_left_out(first: str, second: str, words: str, kinds: Kinds, answers: Answers) -> bool:
    """Two answers must agree. Beside a wanted part, or in a line that looks like two, a weaker sign is enough."""
    ending = stance(second, answers)
    if wanted(kinds) < DOUBT or ending == "tell":
        return False
    two_things = any(second.startswith(each.strip(EDGES)) for each in sentences(words)[1:]) or kinds["both"] >= DOUBT
    skips = (
        ending == "skip"
        or (stance(second, answers, LIKELY) == "skip" and stance(first, answers) == "tell")
        or (denies(second) and not denies(first) and answers.form("stance", second).choose("Stance")["skip"] >= _WEAK)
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
        if second.startswith("("):  # an aside is a part only if it ends the line
            second = second[1:-1] if second.find(")") == len(second) - 1 else ""
        if first and second and first.count("(") == first.count(")"):
            yield first, second
