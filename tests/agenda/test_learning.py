"""What answering, starring and writing teach. None of it ever silences."""

import pytest

from kotonia.checklist.load import load_checklist
from kotonia.home.config import Config
from kotonia.triage.decide import WRITTEN_TO
from kotonia.triage.judge import Judge
from testkit.factories import make_mail
from testkit.scripted import KeywordModel
from tests.items import ADA, FORGED, actions, came, sent

CHOIR = "Choir practice has moved to the church hall"


@pytest.fixture
def judge(db, home):
    home.checklist.write_text("- Tell me about bills.\n")

    def verdict(subject=CHOIR, **fields):
        checklist = load_checklist(home, Config(), db)
        return Judge(KeywordModel(), home, Config(), checklist, db=db).judge(make_mail(subject, subject, **fields))

    return verdict


@pytest.mark.parametrize("use", ["starred", "answered"])
def test_use_of_a_quiet_mail_counts_as_important_until_it_is_undone(db, judge, use):
    came(db, CHOIR, alert=False)
    assert not judge().alert
    used = came(db, CHOIR, alert=False, arrival={use: True})
    verdict = judge()
    assert (verdict.alert, verdict.by) == (True, "habit")
    assert any(f"`kotonia feedback {used} --undo`" in note for note in verdict.notes)
    assert not judge(authentication=FORGED).alert
    actions(db).undo_feedback(used)
    assert not judge().alert


def test_the_owners_own_noise_outranks_their_habit(db, judge):
    actions(db).feedback(came(db, CHOIR, alert=False, arrival={"starred": True}), wanted=False)
    assert not judge().alert


def test_a_person_written_to_counts_for_more_until_that_is_undone(db, judge, kotonia):
    before = judge().score
    sent(db, "Hello", ADA)
    assert judge().score == pytest.approx(before + WRITTEN_TO)
    assert judge(sender="bo@friend.example").score == judge(authentication=FORGED).score == before
    assert kotonia("unlearn", ADA).returncode == 0
    assert judge().score == before
