"""What the owner does to an item, from the command line, chat or the phone. Each is logged with where it came from."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from kotonia.agenda import follow, steps
from kotonia.agenda.items import Items
from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.store import agent_log, approvals, feedback, items, learned, mail, outbox, search
from kotonia.store.db import Db, transaction
from kotonia.store.items import Item, OwnersWord, Step
from kotonia.trust import Untrusted

COMMAND_LINE = "owner"  # as `kotonia log` names it
NO_SUCH_ID = "No mail or reminder has that ID. `kotonia todo` lists the open ones."


@dataclass(frozen=True)
class Actions:
    db: Db
    config: Config
    origin: str
    now: datetime  # in the owner's zone

    def meant(self, number: int) -> list[Item]:
        """An item's ID means that item, and a mail's all of its items. Any stored mail can be given one."""
        follow.catch_up(self.db, self.config, self.now)
        if found := items.find(self.db, number):
            return found
        if not (stored := search.load(self.db, [number])):
            raise ConfigError(NO_SUCH_ID)
        return follow.open_on_request(self.db, self.config, stored[0], self.now)

    def done(self, number: int) -> list[Item]:
        with transaction(self.db):
            self._log("done", number)
            return self._say("done", self.meant(number))

    def reopen(self, number: int) -> list[Item]:
        with transaction(self.db):
            self._log("reopen", number)
            return self._say("reopened", self.meant(number))

    def snooze(self, number: int, until: datetime) -> list[Item]:
        """Of a mail's items, those that are open. If none is, all open again."""
        with transaction(self.db):
            self._log("snooze", number, until=until.isoformat(timespec="minutes"))
            found = self.meant(number)
            return self._say("snoozed", [each for each in found if not each.closed] or found, until)

    def cancel_reminder(self, number: int) -> list[Item]:
        """A reminder of the owner's own is closed. A snoozed mail stays open."""
        with transaction(self.db):
            self._log("cancel", number)
            if not (snoozed := [each for each in self.meant(number) if each.snoozed]):
                raise ConfigError(f"No reminder is set for {number}. `kotonia todo` shows those that are.")
            return self._say("cancelled", snoozed)

    def remind(self, text: str, when: datetime) -> Item:
        new_item = Item(0, "reminder", Untrusted(text), self.now, self.now, alerted=True, snoozed=when)
        return steps.open_item(self.db, new_item, self.now)

    def pause(self, until: datetime | None) -> None:
        """Hold all but urgent alerts until then. None ends the pause."""
        with transaction(self.db):
            self._log("pause", None, until=until.isoformat(timespec="minutes") if until else "now")
            if until or outbox.paused_until(self.db, self.now):
                outbox.pause(self.db, until or self.now)

    def feedback(self, number: int, *, wanted: bool, reaches_items: bool = True) -> None:
        """In a review the owner speaks of a kind of mail, which opens and closes nothing."""
        with transaction(self.db):
            self._log("feedback", number, opinion="important" if wanted else "noise")
            follow.catch_up(self.db, self.config, self.now)
            feedback.give(self.db, mail_id := mail.get(self.db, number).id, wanted=wanted)
            if reaches_items:
                about = self.meant(mail_id) if wanted else items.of_mail(self.db, mail_id)
                self._say("wanted" if wanted else "noise", about)

    def undo_feedback(self, number: int) -> None:
        """The owner's own feedback, or else what their answer or star taught."""
        with transaction(self.db):
            self._log("feedback", number, opinion="undone")
            if learned.corrections(self.db, mail_id := mail.get(self.db, number).id):
                learned.unlearn(self.db, mail_id)
            else:
                feedback.undo(self.db, mail_id)
                self._say("unmarked", items.of_mail(self.db, mail_id))

    def unlearn_person(self, address: str) -> None:
        if not learned.writes_to(self.db, address):
            raise ConfigError("That address does not count for more. `kotonia why ID` shows one that does.")
        with transaction(self.db):
            self._log("unlearn", None, address=address)
            learned.unlearn(self.db, address)

    def settle(self, approval_id: int, state: approvals.State) -> Untrusted:
        """The answer to a task's request, or the end of an approval. Returns the call."""
        with transaction(self.db):
            approval = next((each for each in approvals.live(self.db, self.now) if each.id == approval_id), None)
            if approval is None:
                raise ConfigError(
                    f"There is no approval {approval_id}, or it has expired. `kotonia approvals` lists them."
                )
            approvals.set_state(self.db, approval_id, state, self.now)
            decision = f"approved {state}" if state in ("once", "always") else state
            agent_log.add(self.db, agent_log.LogEntry(self.now, self.origin, approval.call, decision, Untrusted()))
            return approval.call

    def moment(self, words: str) -> datetime:
        """The time that the owner's words name, for a snooze."""
        from kotonia.text.dates import parse_when

        if found := parse_when(words, self.now):
            return found
        raise ConfigError("That is not a time in the future. Try: tomorrow, Friday 15:00, 2h or 2027-01-15.")

    def _say(self, word: OwnersWord, about: Iterable[Item], until: datetime | None = None) -> list[Item]:
        step = Step(word, "owner", self.now, time=until and until.astimezone(self.config.zone))
        return [steps.take(self.db, item.id, step) for item in about]

    def _log(self, action: str, item: int | None, **details: str) -> None:
        call = Untrusted(json.dumps({"action": action, "id": item, **details}))
        agent_log.add(self.db, agent_log.LogEntry(self.now, self.origin, call, "by the owner", Untrusted()))


def chosen(current: Items, words: Iterable[str]) -> list[int]:
    """IDs as typed. A range means the open items in it, and `all` every open alert that is not snoozed."""
    ids: list[int] = []
    for word in " ".join(words).replace(",", " ").split():
        if word.lower() == "all":
            ids += [item.number for item in current.alerted if not item.snoozed]
        elif not (span := re.fullmatch(r"(\d{1,30})(?:-(\d{1,30}))?", word)):
            raise ConfigError("Write IDs, a range such as 3-7, or all. `kotonia todo` lists the open ones.")
        elif span[2]:
            within = range(int(span[1]), int(span[2]) + 1)
            ids += [item.number for item in current.open if item.number in within or (item.mail_id or 0) in within]
        else:
            ids.append(int(span[1]))
    if not ids:
        raise ConfigError("Nothing of that is open. `kotonia todo` lists what is.")
    return list(dict.fromkeys(ids))
