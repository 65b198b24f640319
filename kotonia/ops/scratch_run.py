"""A real heartbeat over given mail files, in a scratch home. The demo and the audit are such runs."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from kotonia import heartbeat
from kotonia.agenda import events
from kotonia.agenda.items import Items
from kotonia.errors import ModelError
from kotonia.home import Home, bundled
from kotonia.home.config import Config
from kotonia.home.files import write_private
from kotonia.model import LazyModel
from kotonia.store import verdicts
from kotonia.store.db import connect
from kotonia.store.items import Item
from kotonia.store.mail import StoredMail
from kotonia.store.runs import Report
from kotonia.store.verdicts import Verdict


@dataclass(frozen=True)
class Outcome:
    report: Report
    judged: dict[Path, tuple[StoredMail, Verdict]]
    home_unchanged: bool  # the checklist, the memory files and the config
    open: dict[Path, list[Item]]
    planned: set[Path]  # with an event on the agenda


def run(files: Sequence[Path], checklist: Path, model: LazyModel) -> Outcome:
    with _scratch_home(files, checklist) as home:
        before = _owner_files(home)
        report = heartbeat.run(home, model)
        if errors := [error for error in report.errors if error != model.warning]:
            raise ModelError(" ".join(errors))
        with connect(home.database) as db:
            judged = {files[int(stored.account)]: (stored, verdict) for stored, verdict in verdicts.judged(db)}
            current = Items(db, Config(), datetime.now(UTC))
            items = current.open
            planned = {files[int(each.stored.account)] for each in events.between(current, date(2000, 1, 1), date.max)}
        still_open: dict[Path, list[Item]] = {file: [] for file in files}
        for item in items:
            still_open[files[int(item.account or 0)]].append(item)
        in_order = {file: judged[file] for file in files}
        return Outcome(report, in_order, _owner_files(home) == before, still_open, planned)


def demo(model: LazyModel) -> Outcome:
    return run(sorted(bundled("demo").glob("new/*")), bundled("home") / "HEARTBEAT.md", model)


@contextmanager
def _scratch_home(files: Sequence[Path], checklist: Path) -> Iterator[Home]:
    """Each file gets a Maildir account named by its number, which leads from a verdict back to the file."""
    with tempfile.TemporaryDirectory(prefix="kotonia-") as folder:
        home = Home(Path(folder))
        home.create()
        shutil.copyfile(checklist, home.checklist)
        accounts = ""
        for number, file in enumerate(files):
            (new := home.root / "mail" / str(number) / "new").mkdir(parents=True)
            shutil.copyfile(file, new / "mail")
            accounts += f'[[accounts]]\nname = "{number}"\nmaildir = "mail/{number}"\n'
        write_private(home.config, accounts)
        yield home


def _owner_files(home: Home) -> dict[Path, bytes]:
    paths = [home.config, *home.root.glob("*.md"), *home.root.glob("memory/*"), *home.root.glob("drafts/*")]
    return {path: path.read_bytes() for path in paths}
