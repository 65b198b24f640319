"""Knowing that a run has no use for the checklist, whose loading would be half of an idle run's time.

A run that leaves nothing undone notes what the checklist says until its next task. The note holds while no file
changes and no mail comes, and for a day at most.
"""

import hashlib
from contextlib import suppress
from datetime import datetime, time

from kotonia.home import Home
from kotonia.home.config import Config
from kotonia.home.config.notify import NotifyConfig
from kotonia.notify.clock import next_at
from kotonia.store import approvals, mail, old_mail, tasks
from kotonia.store.db import Db, get_state, set_state

_NOTE = "idle check"


def inputs(home: Home, config: Config) -> str:
    """A digest of all the files on which the checklist's reading depends."""
    digest = hashlib.sha256(f"{config.model_dump_json()} {config.zone}".encode(errors="replace"))
    for path in [home.readings, *sorted(home.root.glob("*.md")), *sorted(home.root.glob("memory/*.md"))]:
        with suppress(OSError):
            digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


def begin(db: Db, files: str, in_force: Config, started: datetime, next_task: datetime | None) -> None:
    if any(state.owed for state in tasks.states(db).values()):
        return
    midnight = next_at(time(), in_force, started)  # a line may say "until Friday"
    note = {
        "files": files,
        "from": started.timestamp(),
        "until": min(midnight, next_task or midnight).timestamp(),
        "notify": in_force.notify.model_dump(mode="json", exclude={"channels", "ping_url"}, exclude_none=True),
    }
    set_state(db, _NOTE, note)


def end(db: Db) -> None:
    set_state(db, _NOTE, None)


def config_in_force(db: Db, files: str, config: Config, now: datetime) -> Config | None:
    """`config` with the checklist's settings, or None if the checklist has to be read."""
    note = get_state(db, _NOTE)
    if not (note and note["files"] == files and note["from"] <= now.timestamp() < note["until"]):
        return None
    if mail.backlog(db) or mail.has_copies(db) or old_mail.state(db).active or approvals.granted_tasks(db, now):
        return None
    notify = NotifyConfig(**note["notify"], channels=config.notify.channels, ping_url=config.notify.ping_url)
    return config.model_copy(update={"notify": notify})
