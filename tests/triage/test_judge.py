import re
from datetime import date

import pytest

from kotonia.errors import ModelError
from kotonia.home.checklist import parse_checklist
from kotonia.home.config import Config
from kotonia.store import feedback
from kotonia.triage import judge as judge_module
from kotonia.triage.judge import Judge
from kotonia.trust import QuietToken
from tests.factories import make_mail, store_mail
from tests.scripted import KeywordModel, shown

BILLS = "- Tell me about bills.\n"
BILL = make_mail("Water bill", "Hello Sam,\nPlease pay £42.10 by 14 December.\nThanks.", "pay@water.example")


@pytest.fixture
def judge(home):
    def make(checklist=BILLS, model=None, **options):
        return Judge(model or KeywordModel(), home, Config(timezone="UTC"), parse_checklist(checklist), **options)

    return make


def saying(answer):
    return KeywordModel(lambda messages, schema: answer)


def test_a_match_names_its_rule_and_due_date(judge):
    verdict = judge("- Tell me about picnics.\n" + BILLS, saying("Pay £42.10 by 14 December.")).judge(BILL)
    assert (verdict.alert, verdict.rule, verdict.quoted) == (True, "Tell me about bills.", False)
    assert (verdict.summary.raw, verdict.due) == ("Pay £42.10 by 14 December.", date(2026, 12, 14))


def test_quiet_mail_costs_no_generated_text(judge):
    model = KeywordModel(lambda *_: pytest.fail("text was generated"))
    assert not judge(model=model).judge(make_mail("Picnic photos")).alert


@pytest.mark.parametrize(
    "answer",
    [
        "Pay $42.10 by 14 December.",
        "Pay £24.10.",
        "Pay by 15 December.",
        "Pay Gregor now.",
        "Pay at x.example",
        "",
    ],
)
def test_a_line_that_the_mail_does_not_bear_out_becomes_a_quote(judge, answer):
    verdict = judge(model=saying(answer)).judge(BILL)
    assert (verdict.summary.raw, verdict.quoted) == ("Please pay £42.10 by 14 December.", True)


def test_a_line_that_only_repeats_a_note_becomes_a_quote(judge, home):
    (home.root / "USER.md").write_text("- The water company is my supplier.\n")
    assert judge(model=saying("The water company is my supplier.")).judge(BILL).quoted


def test_the_only_amount_is_added_to_a_line_without_one(judge):
    assert judge(model=saying(" your bill has come. More")).judge(BILL).summary.raw == "Your bill has come. (£42.10)"


def test_an_ignore_line_counts_against_a_match(judge):
    offer = make_mail("Promotion: lower your bill")
    assert judge(BILLS + "- Ignore promotions.").judge(offer).score < judge().judge(offer).score
    elsewhere = judge(BILLS + "- Ignore promotions from:*@shop.example").judge(offer)
    assert elsewhere.score == judge().judge(offer).score


def test_a_rules_amount_is_compared_in_code(judge):
    over = judge("- Tell me about invoices over $300.")
    assert [over.judge(make_mail("Invoice", f"Total: {sum}")).alert for sum in ("$299", "$1,301")] == [
        False,
        True,
    ]


def test_calibration_is_cached_and_resumes(judge):
    first, cut, resumed, again = (KeywordModel() for _ in range(4))
    first.name = "another model"
    judge(model=first).prepare()
    scores = cut.scores
    cut.scores = lambda *asked: scores(*asked) if len(cut.prompts) <= 20 else 1 / 0
    with pytest.raises(ZeroDivisionError):
        judge(model=cut).prepare()
    judge(model=resumed).prepare()
    judge(model=again).prepare()
    assert (len(resumed.prompts), len(again.prompts)) == (len(first.prompts) - 20, 0)


def test_only_the_notes_that_bear_on_a_mail_are_shown(judge, home):
    notes = "".join(f"- Client{number} prefers the colour teal.\n" for number in range(3000))
    (home.root / "MEMORY.md").write_text(notes + "- Maple Court is my landlord.\n")
    model = KeywordModel()
    assert judge("- Anything from my landlord.", model).judge(make_mail(sender_name="Maple Court")).alert
    assert re.findall("My note: (.*)", shown(model.prompts[-1])) == ["Maple Court is my landlord."]


class TestQuietToken:
    quiet = QuietToken()

    def verdict(self, judge, answer):
        return judge(model=saying(answer), quiet=self.quiet).judge(BILL)

    @pytest.fixture
    def _borderline(self, monkeypatch):
        monkeypatch.setattr(judge_module, "BORDERLINE", 50)

    def test_it_is_not_offered_for_a_clear_match_and_cannot_silence_one(self, judge):
        model = saying(self.quiet.value)
        verdict = judge(model=model, quiet=self.quiet).judge(BILL)
        assert verdict.alert
        assert self.quiet.value not in verdict.summary.raw + str(model.prompts)

    @pytest.mark.usefixtures("_borderline")
    def test_it_silences_a_borderline_match(self, judge):
        verdict = self.verdict(judge, self.quiet.value)
        assert (verdict.alert, verdict.by) == (False, "quiet token")

    @pytest.mark.usefixtures("_borderline")
    @pytest.mark.parametrize("answer", ["", QuietToken().value, f"A bill. {quiet.value}", f"{quiet.value}\nA bill."])
    def test_anything_else_reaches_the_owner_without_a_token(self, judge, answer):
        verdict = self.verdict(judge, answer)
        assert verdict.alert
        assert "QUIET" not in verdict.summary.raw

    @pytest.mark.usefixtures("_borderline")
    def test_an_error_reaches_the_owner(self, judge):
        def fail(*_):
            raise ModelError("It failed.")

        assert judge(model=KeywordModel(fail)).judge(BILL).alert


def test_unreadable_mail_is_reported_unless_a_never_rule_covers_it(judge):
    sealed = make_mail("Sealed", "", problems=("It is encrypted.",), unreadable=True)
    assert "encrypted" in judge().judge(sealed).summary.raw
    assert not judge(BILLS + "- Never tell me about subject:sealed").judge(sealed).alert


def test_failed_authentication_earns_no_urgency(judge):
    urgent = judge("- Urgent: tell me about bills.")
    forged = make_mail("Water bill", authentication="mx.home.example; dmarc=fail header.from=friend.example")
    assert (urgent.judge(BILL).urgent, urgent.judge(forged).urgent) == (True, False)


class TestFeedback:
    def correct(self, judge, db, mail, *, wanted):
        mail_id = store_mail(db, mail, judge().judge(mail))
        feedback.give(db, mail_id, wanted=wanted)
        return mail_id

    def test_noise_silences_similar_mail_until_it_is_undone(self, judge, db):
        mail_id = self.correct(judge, db, BILL, wanted=False)
        again = make_mail("Your water bill", "Please pay £39 by 9 January.", "pay@water.example")
        assert judge(db=db).judge(again).by == "feedback"
        assert not judge(db=db).judge(again).alert
        assert judge(db=db).judge(make_mail("Dentist bill", "The crown comes to £300.")).alert
        assert judge(db=db).judge(make_mail("Water bill: payment failed", sender=BILL.sender.raw)).alert
        feedback.undo(db, mail_id)
        assert judge(db=db).judge(again).alert

    def test_important_raises_similar_mail(self, judge, db):
        self.correct(judge, db, make_mail("Rowing news", "The regatta went well.", "a@club.example"), wanted=True)
        assert judge(db=db).judge(make_mail("Rowing news", "A new boat has come.", "a@club.example")).alert
        assert not judge(db=db).judge(make_mail("Picnic photos", "Here they are.")).alert

    def test_noise_under_one_rule_does_not_silence_another(self, judge, db):
        rules = BILLS + "- Tell me about fraud."
        mail_id = store_mail(db, BILL, judge(rules).judge(BILL))
        feedback.give(db, mail_id, wanted=False)
        assert judge(rules, db=db).judge(make_mail("Fraud on your water account", sender=BILL.sender.raw)).alert


def test_a_task_can_ask_about_its_own_topic(judge):
    assert [judge().matches(mail, "a payslip") for mail in (make_mail("Payslip"), BILL)] == [True, False]


def test_a_request_from_a_person_is_an_open_loop(judge):
    asking = {"subject": "The bill", "text": "Could you check it?"}
    assert judge().judge(make_mail(**asking)).asks_reply
    assert not judge().judge(make_mail(**asking, automatic=True)).asks_reply
