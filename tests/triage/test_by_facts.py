"""How a mail's facts and its nature bear on a rule."""

import pytest

from kotonia.checklist import parse_checklist
from kotonia.home.config import Config
from kotonia.triage.judge import Judge
from testkit.factories import make_mail, store_mail
from testkit.scripted import KeywordModel, about_facts, asked, shown

DEMAND = "You owe £88.10 in tolls. Pay at once."


class Reading(KeywordModel):
    """Gives the mail set log-odds for every wish, and says Yes to the questions on facts that are named."""

    def __init__(self, about, match, *yes, action=-4, nature="Genuine"):
        super().__init__()
        self.name = repr(about)  # a rule's reading is cached by the model's name
        self.about, self.match, self.yes, self.action, self.nature = about, match, yes, action, nature

    def rule_line(self, topic):
        return self.about.get(topic, "other")

    def score(self, messages, options):
        if about_facts(messages) or "Subject: Notice" not in shown(messages):
            return [-2, 0] if asked(messages).startswith("Wish") else super().score(messages, options)
        if asked(messages) == "Kind:":
            return [-(each != " notice") for each in options]
        odds = {"Wish": self.match, "Acti": self.action}.get(asked(messages)[:4], -7)
        return [odds, 0]

    def fact_scores(self, name, value, mail):
        return [9 if name in self.yes else -9, 0]


@pytest.fixture
def judged(home):
    def verdict(model, text, lines="- Tell me about xyz", db=None, **mail):
        return Judge(model, home, Config(), parse_checklist(lines), db=db).judge(make_mail("Notice", text, **mail))

    return verdict


@pytest.mark.parametrize(("about", "alert"), [("price", True), ("refund, price", True), ("refund", False)])
def test_the_fact_that_a_rule_is_about_needs_no_action_and_may_come_in_bulk(judged, about, alert):
    model = Reading({"xyz": about}, 0, "has_new_price", "changed")
    assert judged(model, "Your plan will cost £30.", bulk=True).alert == alert


@pytest.mark.parametrize(("about", "alert"), [("booking", False), ("booking, other", True), ("nonsense", True)])
def test_a_weak_match_fails_without_the_fact_that_the_whole_rule_is_about(judged, about, alert):
    assert judged(Reading({"xyz": about}, 1, action=0), "We are closed.").alert == alert


def test_a_clear_match_stands_although_no_fact_was_found(judged):
    assert judged(Reading({"xyz": "booking"}, 5), "We are closed.").alert


@pytest.mark.parametrize(("yes", "alert"), [(["bill"], True), (["bill", "automatic"], False)])
def test_a_bill_that_pays_itself_is_not_one_that_the_owner_must_pay(judged, yes, alert):
    assert judged(Reading({"xyz": "bill"}, 4, *yes), "Your bill is £30.").alert == alert


@pytest.mark.parametrize(("about", "alert"), [("price", False), ("price, other", True)])
def test_a_mere_payment_is_no_match_for_a_rule_about_other_facts(judged, about, alert):
    assert judged(Reading({"xyz": about}, 5, "receipt"), "We took £30.").alert == alert


@pytest.mark.parametrize(
    ("about", "alert"),
    [
        ({"xyz": "bill", "crooks": "scam"}, False),
        ({"xyz": "bill"}, True),  # no line asks for silence
        ({"xyz": "scam, other", "crooks": "scam"}, True),  # the owner wants warnings of fraud
    ],
)
def test_what_reads_like_phishing_is_quiet_only_by_an_ignore_line(judged, about, alert):
    model = Reading(about, 8, "bill", action=3, nature="Phishing")
    verdict = judged(model, DEMAND, "- Tell me about xyz (urgent)\n- Ignore crooks")
    assert (verdict.alert, verdict.urgent, verdict.card.duties) == (alert, False, [])
    assert [each.doubtful for each in verdict.card.of("owed")] == [True]
    if alert:
        assert verdict.summary.raw.startswith("The sender claims") and "phishing" in verdict.warnings[0].raw


def test_a_known_senders_demand_is_not_taken_for_phishing(judged, db):
    store_mail(db, make_mail(recipients=(make_mail().sender,)), outgoing=True)
    model = Reading({"xyz": "bill", "crooks": "scam"}, 8, "bill", action=3, nature="Phishing")
    verdict = judged(model, DEMAND, "- Tell me about xyz (urgent)\n- Ignore crooks", db)
    assert (verdict.alert, verdict.urgent, verdict.warnings) == (True, True, ())
