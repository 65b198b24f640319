"""What the owner does to an item, from the command line, chat or the phone. Each is logged with where it came from."""

import json
from dataclasses import dataclass
from datetime import datetime

from kotonia.errors import ConfigError
from kotonia.store import agent_log, approvals, feedback, loops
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
        with transaction(self.db):
            self._log("done", item)
            return loops.finish(self.db, item, self.now)

    def snooze(self, item: int, until: datetime) -> Loop:
        with transaction(self.db):
            self._log("snooze", item, until=until.isoformat(timespec="minutes"))
            return loops.snooze(self.db, item, until, self.now)

    def feedback(self, mail_id: int, *, wanted: bool) -> None:
        with transaction(self.db):
            self._log("feedback", mail_id, opinion="important" if wanted else "noise")
            feedback.give(self.db, mail_id, wanted=wanted)

    def undo_feedback(self, mail_id: int) -> None:
        with transaction(self.db):
            self._log("feedback", mail_id, opinion="undone")
            feedback.undo(self.db, mail_id)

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
            agent_log.add(self.db, agent_log.Entry(self.now, self.origin, approval.call, decision, Untrusted()))
            return approval.call

    def moment(self, words: str) -> datetime:
        """The time that the owner's words name, for a snooze."""
        from kotonia.text.dates import parse_when

        if found := parse_when(words, self.now):
            return found
        raise ConfigError("That is not a time in the future. Try: tomorrow, Friday 15:00, 2h or 2027-01-15.")

    def _log(self, action: str, item: int, **details: str) -> None:
        call = Untrusted(json.dumps({"action": action, "id": item, **details}))
        agent_log.add(self.db, agent_log.Entry(self.now, self.origin, call, "by the owner", Untrusted()))
