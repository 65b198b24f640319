"""What the owner does to an item, from the command line, chat or the phone. Each is logged with where it came from."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from kotonia.agenda.items import Items
from kotonia.errors import ConfigError
from kotonia.home.config import Config
from kotonia.store import agent_log, approvals, feedback, learned, loops, mail, outbox, threads
from kotonia.store.db import Db, transaction
from kotonia.store.loops import Loop
from kotonia.trust import Untrusted

COMMAND_LINE = "owner"  # as `kotonia log` names it


@dataclass(frozen=True)
class Actions:
    db: Db
    origin: str
    now: datetime  # in the owner's zone

    def done(self, item: int) -> Loop:
        """The earlier mail for which the item stands is done with it."""
        with transaction(self.db):
            self._log("done", item)
            for each in self._stands_for(item):
                loops.finish(self.db, each, self.now)
            return loops.finish(self.db, item, self.now)

    def reopen(self, item: int) -> Loop:
        with transaction(self.db):
            self._log("reopen", item)
            return loops.reopen(self.db, item, self.now)

    def cancel_reminder(self, item: int) -> Loop:
        with transaction(self.db):
            self._log("cancel", item)
            return loops.cancel_reminder(self.db, item, self.now)

    def pause(self, until: datetime | None) -> None:
        """Hold all but urgent alerts until then. None ends the pause."""
        with transaction(self.db):
            self._log("pause", None, until=until.isoformat(timespec="minutes") if until else "now")
            outbox.pause(self.db, until)

    def snooze(self, item: int, until: datetime) -> Loop:
        with transaction(self.db):
            self._log("snooze", item, until=until.isoformat(timespec="minutes"))
            for each in self._stands_for(item):
                threads.relate(self.db, each, item, "updates")
            return loops.snooze(self.db, item, until, self.now)

    def feedback(self, mail_id: int, *, wanted: bool) -> None:
        with transaction(self.db):
            self._log("feedback", mail_id, opinion="important" if wanted else "noise")
            feedback.give(self.db, mail_id, wanted=wanted)
            loops.reconsider(self.db, mail_id)

    def undo_feedback(self, mail_id: int) -> None:
        """The owner's own feedback, or else what their answer or star taught."""
        with transaction(self.db):
            self._log("feedback", mail_id, opinion="undone")
            if learned.corrections(self.db, mail.get(self.db, mail_id).id):
                learned.unlearn(self.db, mail_id)
            else:
                feedback.undo(self.db, mail_id)
                loops.reconsider(self.db, mail_id)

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

    def _stands_for(self, item: int) -> list[int]:
        return [each.id for each in Items(self.db, Config(), self.now).with_thread(item).earlier]

    def _log(self, action: str, item: int | None, **details: str) -> None:
        call = Untrusted(json.dumps({"action": action, "id": item, **details}))
        agent_log.add(self.db, agent_log.LogEntry(self.now, self.origin, call, "by the owner", Untrusted()))


def chosen(items: Items, words: Iterable[str]) -> list[int]:
    """IDs as typed. A range means the open items in it, and `all` every open alert that is not snoozed."""
    ids: list[int] = []
    for word in " ".join(words).replace(",", " ").split():
        if word.lower() == "all":
            ids += [item.id for item in items.alerted if not item.remind]
        elif not (span := re.fullmatch(r"(\d{1,30})(?:-(\d{1,30}))?", word)):
            raise ConfigError("Write IDs, a range such as 3-7, or all. `kotonia todo` lists the open ones.")
        elif span[2]:
            ids += [item.id for item in items.open if int(span[1]) <= item.id <= int(span[2])]
        else:
            ids.append(int(span[1]))
    if not ids:
        raise ConfigError("Nothing of that is open. `kotonia todo` lists what is.")
    return list(dict.fromkeys(ids))
