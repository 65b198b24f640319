import pytest

from testkit.item_walk import Walk


@pytest.mark.parametrize("seed", [1, 2])
def test_no_item_ends_on_a_guess_no_bill_counts_twice_and_no_reminder_is_false(tmp_path, seed):
    assert Walk(tmp_path, seed).walk(250)["reminders"]


def test_the_walk_notices_when_anyone_may_speak_for_an_item(tmp_path, monkeypatch):
    monkeypatch.setattr("kotonia.agenda.senders.Senders.standing", lambda *_: "proven sender")
    with pytest.raises(AssertionError):
        Walk(tmp_path, 1).walk(250)
