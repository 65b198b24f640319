"""An idle run leaves the checklist unread. Whatever could make that wrong must end that."""

from datetime import UTC, datetime, timedelta

import pytest

from kotonia import heartbeat
from kotonia.checklist import load
from kotonia.heartbeat import idle_check
from kotonia.home.config import load_config
from kotonia.store import approvals
from testkit.factories import eml
from testkit.runs import tick

MORNING = datetime.now(UTC).replace(hour=6, minute=0) + timedelta(days=1)
CHECKLIST = """- Tell me about bills.
- Every day at 9:00, list unread mail.
- Quiet hours: 22:00-05:00
- Remind me 3 days before a due date.
"""


@pytest.fixture
def reads_at(home, monkeypatch):
    """Whether a run, so many hours after a first one, reads the checklist."""
    home.config.write_text('timezone = "UTC"\n[[accounts]]\nname = "personal"\nmaildir = "mail"\n')
    home.checklist.write_text(CHECKLIST)
    (home.root / "mail" / "new").mkdir(parents=True)
    read, good_text = [], load.good_text
    monkeypatch.setattr(load, "good_text", lambda home: read.append(home) or good_text(home))

    def run(hours):
        read.clear()
        monkeypatch.setattr(heartbeat, "_now", lambda: MORNING + timedelta(hours=hours))
        tick(home)
        return bool(read)

    assert run(0)
    return run


def test_the_rest_ends_at_a_task_at_midnight_and_when_the_clock_goes_back(reads_at):
    hours = {1: False, 2.9: False, 3.1: True, 17.9: False, 18.1: True, 19: False, 10: True}
    assert {hour: reads_at(hour) for hour in hours} == hours


@pytest.mark.parametrize("name", ["HEARTBEAT.md", "config.toml", "MEMORY.md", "memory/people.md", ".readings.json"])
def test_an_edit_ends_it(home, reads_at, name):
    (path := home.root / name).parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write("[notify]\ndigest = false\n" if name == "config.toml" else "- Tell me about parcels.\n")
    assert reads_at(1)


def test_mail_and_an_approval_end_it(home, reads_at, monkeypatch):
    (home.root / "mail" / "new" / "1").write_bytes(eml("Water bill"))
    assert reads_at(1)
    reads_at(1.2)  # the model has since read the rules
    assert not reads_at(1.5)
    monkeypatch.setattr(approvals, "granted_tasks", lambda *_: {"a task"})
    assert reads_at(2)


def test_there_is_none_while_the_checklist_has_a_mistake_or_after_a_crash(home, reads_at, monkeypatch):
    home.checklist.write_text("")
    assert [reads_at(1), reads_at(1.2)] == [True, True]
    home.checklist.write_text(CHECKLIST)
    assert [reads_at(1.4), reads_at(1.5)] == [True, False]
    (home.root / "mail" / "new" / "1").write_bytes(eml("Water bill"))
    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr("kotonia.tasks.due.run_due", lambda *_: {}["a fault"])
        reads_at(1.6)
    assert reads_at(2)


def test_the_checklists_settings_hold_during_it(home, db, reads_at):
    config = load_config(home)
    resting = idle_check.config_in_force(db, idle_check.inputs(home, config), config, MORNING)
    assert resting.model_dump() == load.config_in_force(home)[0].model_dump()
    assert resting.notify.days_before_due == 3 and resting.notify.quiet
