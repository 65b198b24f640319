"""The model's reading of a line that the table does not settle.

Whatever would keep mail from the owner needs a sure answer, or two that agree. A doubtful line is flagged.
"""

from dataclasses import dataclass

from kotonia.checklist import filters, tasks
from kotonia.checklist.answers import DOUBT, LIKELY, SURE, Answers
from kotonia.checklist.clocks import has_clock
from kotonia.checklist.documented import Documented, with_exception
from kotonia.checklist.entries import Entry, Exact, Flag, Note, Rule, Setting, Task, dropped, urgently
from kotonia.checklist.owner import Owner
from kotonia.checklist.parts import (
    Kinds,
    find_parts,
    kinds_of,
    may_be_double_exception,
    may_be_unwanted_too,
    may_leave_out,
    may_turn_back,
    names_mail,
    spared,
    stance,
    unwanted,
    wanted,
)
from kotonia.checklist.phrasings import EDGES, Lead, is_one_of, is_short, plain, read_lead, take_exception, take_urgency
from kotonia.checklist.quiet import read_quiet
from kotonia.checklist.recurrence import names_a_weekday
from kotonia.checklist.wording import say
from kotonia.text.dates import find_times

_OTHER_AGENTS_SILENCE = "HEARTBEAT_OK"
DOUBTFUL = Flag(reason=say("doubtful", say("either_way")))


@dataclass(frozen=True)
class Interpreter:
    """Each private method gives no entry if the line is not of its sort, or if that is in doubt."""

    owner: Owner
    answers: Answers

    def read(self, text: str, documented: Documented | None, heading: str) -> list[Entry]:
        """What the table made of the line stands, unless the model is sure of more."""
        own, urgent = take_urgency(plain(text))
        words = f"Ignore: {own}" if heading == "ignore" else own
        kinds = kinds_of(words, self.answers)
        if documented and isinstance(task := documented.entries[0], Task) and kinds["quiet"] + kinds["ignore"] < SURE:
            return tasks.checked_task(task, words, self.answers) or documented.entries
        if heading in ("alert", "urgent") and kinds["alert"] >= DOUBT and kinds["ignore"] < SURE:
            kinds |= {"alert": kinds["alert"] + kinds["ignore"], "ignore": 0}
        entries = self._two_parts(words, kinds)
        if not entries and words != own and may_turn_back(words, self.answers) and stance(own, self.answers) == "tell":
            return [Rule(topic=own), DOUBTFUL]  # it speaks against its heading
        if not entries:
            entries = self._one_part(words, kinds)
            if all(take_exception(words)) and all(isinstance(entry, Rule | Exact) for entry in entries):
                entries = []  # it has an exception, and which side is wanted is not certain
        if not entries and documented and read_lead(words):
            return documented.entries
        if not entries:
            entries = [Rule(topic=words), DOUBTFUL] if wanted(kinds) >= DOUBT else [DOUBTFUL]
        return [urgently(entry) for entry in entries] if urgent else entries

    def _two_parts(self, words: str, kinds: Kinds) -> list[Entry]:
        if wanted(kinds) + kinds["ignore"] < DOUBT and not (kinds["quiet"] >= LIKELY and not find_times(words)):
            return []
        head, tail = take_exception(words)
        if head and tail and kinds_of(head, self.answers)["quiet"] >= LIKELY and (entries := self._quiet(words)):
            return entries
        if wanted(kinds) >= DOUBT and may_be_double_exception(words, self.answers):
            return [Rule(topic=words), DOUBTFUL]
        if not (parts := find_parts(words, kinds, self.answers)):
            return []
        if not parts.ignore:
            return self._alerting(parts.head, parts.exception)
        if not (ignored := self._ignore(parts.head, exact=False)):
            return []
        if not isinstance(rule := ignored[0], Rule):  # "Ignore everything, except …"
            return [rule, *self._alerting(parts.exception)]
        ignore, spared_rule = with_exception(rule, parts.exception)
        own = self._alerting(parts.exception) if parts.own_rule else [spared_rule]
        if any(map(filters.wants_all_mail, own)) and not read_lead(parts.exception):
            return [DOUBTFUL]  # a remark that names no mail would undo every Ignore line
        return [ignore, *own]

    def _one_part(self, words: str, kinds: Kinds) -> list[Entry]:
        kind = max(kinds.keys() - {"both"}, key=kinds.__getitem__)
        has_hour = has_clock(words)
        may_alert = kind == "note" or (kind == "task" and not has_hour)
        if may_alert and (entries := self._alerting_after_all(words, kinds)):
            return entries
        if kinds["both"] >= LIKELY and kinds["alert"] < DOUBT and may_leave_out(words, kinds, self.answers):
            return []  # it has two parts, which were not found
        if kind == "alert" and wanted(kinds) >= LIKELY:
            may_be_task = kinds["task"] >= DOUBT and (has_hour or names_a_weekday(words))
            may_be_unwanted = kinds["ignore"] >= DOUBT and stance(words, self.answers) != "tell"
            return [] if may_be_task or may_be_unwanted else self._alerting(words) + self._outside_mail(words)
        rival = wanted(kinds) if may_alert else kinds["alert"]
        if kind in ("task", "before") and kinds[kind] >= (rival if has_hour else 2 * rival):
            return tasks.read_task(words, self.answers) if kind == "task" else tasks.read_reminder(words, self.answers)
        if kinds["alert"] >= DOUBT:
            return []
        return self._silence(words, kind, kinds) or self._no_mail(words, kind, kinds)

    def _outside_mail(self, words: str) -> list[Entry]:
        """A job such as "Check the chat for mentions" is worded just like a rule, so the rule stands, flagged."""
        outside = not read_lead(words) and self.answers.form("where", words).choose("Look")["outside"] >= SURE
        return [Flag(reason=say("mail_only"))] if outside and self._is_job(words) else []

    def _is_job(self, words: str) -> bool:
        return self.answers.form("chore", words).choose("Job")["Yes"] >= LIKELY

    def _alerting_after_all(self, words: str, kinds: Kinds) -> list[Entry]:
        """To take a rule for a note or a task would drop it in silence, so that takes a second answer."""
        chance = names_mail(words, self.answers)
        if kinds["task"] >= SURE and (chance < SURE or names_a_weekday(words)):
            return []
        if chance >= SURE and kinds["ignore"] < DOUBT and kinds["note"] + kinds["task"] < SURE:
            return self._alerting(words)
        return [Rule(topic=words), DOUBTFUL] if chance >= LIKELY else []

    def _silence(self, words: str, kind: str, kinds: Kinds) -> list[Entry]:
        if kinds["quiet"] >= DOUBT and kind != "note" and (entries := self._quiet(words)):
            return entries
        leans = kind in ("ignore", "quiet") or kinds["ignore"] >= DOUBT
        if kinds["ignore"] >= SURE or (leans and stance(words, self.answers) == "skip"):
            return self._ignore(words)
        if kinds["quiet"] + kinds["ignore"] >= SURE:  # it names some mail rather than a time
            return [entry for entry in self._ignore(words) if not isinstance(entry, Note)]
        return []

    def _no_mail(self, words: str, kind: str, kinds: Kinds) -> list[Entry]:
        if kind not in ("chore", "note") or kinds["note"] + kinds["chore"] < LIKELY:
            return []
        if kind == "chore" and wanted(kinds) >= DOUBT:
            return []
        if kinds["chore"] < DOUBT or (kinds["note"] >= DOUBT and _OTHER_AGENTS_SILENCE in words):
            return [Note()]
        if self._is_job(words):
            return [dropped(say("cannot"))]
        return [Note()] if kind == "note" else self._alerting_after_all(words, kinds) or [dropped(say("cannot"))]

    def _alerting(self, words: str, exception: str = "") -> list[Entry]:
        return filters.alerting(read_lead(words) or Lead(words), words, exception, self.owner, self.answers)

    def _ignore(self, words: str, *, exact: bool = True) -> list[Entry]:
        topic = unwanted(words, self.answers)
        exception = spared(words, self.answers) if exact and not is_short(topic if read_lead(words) else words) else ""
        if not exception or topic in exception or topic.startswith(exception):
            return filters.ignore(topic, words, self.owner, self.answers, exact=exact)
        if may_be_unwanted_too(exception, words, self.answers):
            return []
        before, _, after = topic.partition(exception)
        if not after.strip(EDGES) and before.rstrip().endswith((",", "、")):
            return []  # nothing but a comma sets it apart, so it may be the last of a list
        entries = filters.ignore(before.strip(EDGES), words, self.owner, self.answers, exact=False)
        return with_exception(entries[0], exception) if entries and isinstance(entries[0], Rule) else []

    def _quiet(self, words: str) -> list[Entry]:
        """What may get through the quiet time is an urgent rule."""
        entries, exception = read_quiet(words, self.owner, self.answers)
        if any(isinstance(entry, Setting) for entry in entries):
            for allowed in filter(str.strip, exception.split(" or ")):
                if not is_one_of(["urgent", "緊急"], allowed.split()[-1]):  # those get through as it is
                    entries += map(urgently, self._alerting(allowed))
        return entries
