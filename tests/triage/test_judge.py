from datetime import date

import pytest

from kotonia.checklist import parse_checklist
from kotonia.errors import ModelError
from kotonia.home.config import Config
from kotonia.store import feedback
from kotonia.store import mail as mail_store
from kotonia.triage import decide
from kotonia.triage.judge import Case, Judge
from kotonia.trust import QuietToken
from testkit.factories import make_mail, store_mail
from testkit.scripted import KeywordModel, asked, shown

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


def test_quiet_mail_gets_a_card_too(judge):
    verdict = judge().judge(make_mail("Picnic photos"))
    assert (verdict.alert, verdict.card.gist.raw, verdict.card.kind) == (False, "Picnic photos", "personal")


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
    assert (verdict.summary.raw, verdict.quoted) == ("Please pay £42.10 by 14 December. Thanks.", True)


def test_a_line_that_only_repeats_a_note_becomes_a_quote(judge, home):
    (home.root / "USER.md").write_text("- The water company is my supplier.\n")
    assert judge(model=saying("The water company is my supplier.")).judge(BILL).quoted


def test_the_sum_to_pay_is_added_to_a_line_without_it(judge):
    assert judge(model=saying(" your bill has come.")).judge(BILL).summary.raw == "Your bill has come. (£42.10)"


def test_an_ignore_line_counts_against_a_match(judge):
    offer = make_mail("Promotion: lower your bill")
    assert judge(BILLS + "- Ignore promotions.").judge(offer).score < judge().judge(offer).score
    elsewhere = judge(BILLS + "- Ignore promotions from:*@shop.example").judge(offer)
    assert elsewhere.score == judge().judge(offer).score


@pytest.mark.parametrize(
    "rule",
    [
        "Tell me about bills, unless on autopay",
        "Tell me about bills except for autopay",
        "Tell me about bills but not autopay.",
    ],
)
def test_an_exception_counts_against_its_own_rule_alone(judge, rule):
    automatic = make_mail("Water bill", "It is on autopay.")
    assert [judge(f"- {rule}").judge(mail).alert for mail in (BILL, automatic)] == [True, False]
    assert judge(f"- {rule}\n- Tell me about water.").judge(automatic).alert


def test_an_ignore_line_spares_its_own_exception(judge):
    rules = judge(BILLS + "- Ignore promotions unless they offer a refund.")
    assert [rules.judge(make_mail(f"Promotion: {what} on your bill")).alert for what in ("a gift", "a refund")] == [
        False,
        True,
    ]


def test_a_rules_amount_is_compared_in_code(judge):
    over = judge("- Tell me about invoices over $300.")
    assert [over.judge(make_mail("Invoice", f"Total: {sum}")).alert for sum in ("$299", "$1,301")] == [
        False,
        True,
    ]


def test_the_same_mail_makes_the_same_prompts(judge):
    judge().prepare()
    first, second = KeywordModel(), KeywordModel()
    assert judge(model=first).judge(BILL) == judge(model=second).judge(BILL)
    assert first.prompts == second.prompts


def test_a_batch_gives_each_mail_the_verdict_that_it_gets_alone(judge):
    mails = [make_mail(f"{word} {number}") for number in range(10) for word in ("Bill", "Picnic")]
    mails[3] = make_mail("Sealed", "", problems=("It is encrypted.",), unreadable=True)
    assert list(judge().judge_each([Case(mail) for mail in mails])) == [judge().judge(mail) for mail in mails]


def test_editing_one_rule_asks_about_that_rule_alone(judge, db):
    stored = mail_store.get(db, store_mail(db, BILL))
    next(judge(BILLS + "- Tell me about picnics.", db=db).judge_each([stored]))
    model = KeywordModel()
    assert next(judge(BILLS + "- Tell me about storms.", model, db=db).judge_each([stored])).alert
    assert [asked(prompt) for prompt in model.prompts if "Water" in shown(prompt)] == ['Wish: "storms". Match:']
    assert all("storms" in prompt[-2].content + prompt[-1].content for prompt in model.prompts)


class TestLongMail:
    filler = "The garden looks well at this time of year. "

    def test_an_ask_deep_inside_is_found(self, judge):
        text = self.filler * 300 + "Please settle the bill of £90 by 14 December. " + self.filler * 100
        verdict = judge(model=saying("")).judge(make_mail("News", text))
        assert (verdict.alert, verdict.due, verdict.warnings) == (True, date(2026, 12, 14), ())
        assert "£90" in verdict.summary.raw

    def test_what_lies_past_the_limit_is_reported_unless_it_is_bulk_mail(self, judge):
        verdict = judge().judge(make_mail("News", self.filler * 800))
        assert (verdict.alert, verdict.by) == (True, "unjudged")
        assert "past the limit" in verdict.warnings[0].raw
        assert not judge().judge(make_mail("News", self.filler * 800, bulk=True)).alert


def test_only_the_notes_that_bear_on_a_mail_are_shown(judge, home):
    notes = "".join(f"- Client{number} prefers the colour teal.\n" for number in range(3000))
    (home.root / "MEMORY.md").write_text(notes + "- Maple Court is my landlord.\n")
    model = KeywordModel()
    assert judge("- Tell me about my landlord.", model).judge(make_mail(sender_name="Maple Court")).alert
    assert "Maple Court is my landlord." in str(model.prompts[-1])
    assert str(model.prompts[-1]).count("teal") < 40


class TestQuietToken:
    quiet = QuietToken()

    def verdict(self, judge, answer):
        return judge(model=saying(answer), quiet=self.quiet).judge(BILL)

    @pytest.fixture
    def _borderline(self, monkeypatch):
        monkeypatch.setattr(decide, "BORDERLINE", 50)

    def test_it_is_not_offered_for_a_clear_match_and_cannot_silence_one(self, judge):
        model = saying(self.quiet.value)
        verdict = judge(model=model, quiet=self.quiet).judge(BILL)
        assert verdict.alert
        told = [message.content for prompt in model.prompts for message in prompt if message.role != "assistant"]
        assert self.quiet.value not in verdict.summary.raw + str(told)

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
        def fail(messages, _):
            if "QUIET" in messages[-1].content:
                raise ModelError("It failed.")
            return ""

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
    assert [judge().matches(Case(mail), "a payslip") for mail in (make_mail("Payslip"), BILL)] == [True, False]


def test_a_request_from_a_person_is_an_open_loop(judge):
    asking = {"subject": "The bill", "text": "Could you check it?"}
    assert judge().judge(make_mail(**asking)).asks_reply
    assert not judge().judge(make_mail(**asking, automatic=True)).asks_reply
