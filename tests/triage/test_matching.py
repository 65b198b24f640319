import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kotonia.checklist import parse_checklist
from kotonia.home.config import Config
from kotonia.model import download
from kotonia.store.cards import Point
from kotonia.triage import decide
from kotonia.triage.decide import DEFAULT, Signs
from kotonia.triage.judge import Judge
from kotonia.triage.topics import read_topics
from kotonia.triage.weights import load_weights
from kotonia.trust import Untrusted
from testkit.factories import make_mail
from testkit.scripted import KeywordModel, asked, shown

RULE = "orders for eggs, or cancellations"
ORDER = make_mail("Two dozen eggs for Saturday")


class Listing(KeywordModel):
    """Lists a rule's cases, and gives the mail set log-odds for each wish."""

    def __init__(self, cases="", odds=(), action=0):
        super().__init__(
            lambda messages, schema: cases if asked(messages) == "Cases:" else self._subject(messages, schema)
        )
        self.name = cases  # a rule's reading is cached by the model's name
        self.odds = {f'Wish: "{words}". Match:': value for words, value in dict(odds).items()} | {
            "Action needed:": action
        }

    def score(self, messages, options):
        usual = super().score(messages, options)
        known = "Two dozen" in shown(messages) and asked(messages) in self.odds
        return [self.odds[asked(messages)], 0] if known else usual

    def wishes(self):
        questions = (asked(prompt) for prompt in self.prompts if "Two dozen" in shown(prompt))
        return [each.split('"')[1] for each in questions if each.startswith("Wish") and "Saturday" not in each]


@pytest.fixture
def judged(home):
    def verdict(model, mail=ORDER, rule=RULE):
        return Judge(model, home, Config(), parse_checklist(f"- Tell me about {rule}")).judge(mail)

    return verdict


def test_a_doubtful_rule_is_decided_by_its_best_case(judged):
    odds = {RULE: -3, "An order": 6, "A cancellation": -6}
    assert not judged(Listing("", odds)).alert
    assert judged(Listing("An order; A cancellation.", odds)).alert


def test_cases_that_leave_the_mail_out_cannot_silence_a_fair_match(judged):
    model = Listing("A leak; A fire", {RULE: 0, "A leak": -30, "A fire": -30})
    assert judged(model).alert
    assert model.wishes() == [RULE, "A leak", "A fire"]


@pytest.mark.parametrize("odds", [-8, 8])
def test_a_clear_answer_needs_no_cases(judged, odds):
    model = Listing("An order; A cancellation", {RULE: odds})
    assert judged(model).alert == (odds > 0)
    assert model.wishes() == [RULE]


def test_only_the_first_sentence_is_cut_into_cases_and_japanese_is_not():
    model = Listing()
    read_topics(["orders or refunds. Samples are fine", "注文や返品の連絡"], model, [])
    assert [prompt[-2].content for prompt in model.prompts if asked(prompt) == "Cases:"] == ["orders or refunds."]


@pytest.mark.model
@pytest.mark.usefixtures("encoder")
class TestNearness:
    @pytest.mark.parametrize("rule", ["someone buying eggs", "卵の注文"])
    def test_a_gist_is_nearer_to_its_own_topic_in_any_language(self, judged, rule):
        gists = "A customer orders two dozen eggs.", "Your flight to Oslo is delayed."
        own, other = (Signs(*judged(KeywordModel(), make_mail(gist), rule).signs).near for gist in gists)
        assert own > 0 > other

    @pytest.mark.parametrize(
        ("bulk", "action", "kind", "asks"),
        [(True, -4, " notice", False), (True, 1, " notice", True), (False, -4, " receipt", True)],
    )
    def test_a_far_rule_is_skipped_only_for_a_machines_mail_that_asks_nothing(self, judged, bulk, action, kind, asks):
        model = Listing(action=action)
        usual = model.scores
        model.scores = lambda *question: (
            [-(each != kind) for each in question[1]] if asked(question[0]) == "Kind:" else usual(*question)
        )
        judged(
            model,
            make_mail("Two dozen eggs for Saturday", bulk=bulk),
            "security holes in my server software, or a broken release",
        )
        assert bool(model.wishes()) == asks


def test_a_damaged_embedding_model_stops_no_verdict(judged, caplog):
    (path := download.location(download.ENCODER)).parent.mkdir(parents=True)
    path.write_bytes(b"GGUF")
    assert judged(KeywordModel()).alert
    assert caplog.text.count("language model alone") == 1


def test_weights_that_were_fitted_without_nearness_still_load(home):
    old = {name: weight for name, weight in DEFAULT._asdict().items() if name != "near"}
    home.weights.write_text("[model]\n" + "".join(f"{name} = {weight}\n" for name, weight in old.items()))
    assert load_weights(home.weights) == {"model": DEFAULT._replace(near=0)}


@pytest.mark.parametrize(("odds", "urgent"), [(-1.5, False), (4, True)])
def test_only_a_clear_match_with_an_urgent_rule_is_urgent(judged, odds, urgent):
    verdict = judged(Listing("", {RULE: odds}), rule=f"{RULE} (urgent)")
    assert (verdict.alert, verdict.urgent) == (True, urgent)


SURE = st.floats(decide.SURE, 12)


@settings(max_examples=2000)
@given(
    fits=st.booleans(),
    excepted=st.booleans(),
    sureness=st.tuples(SURE, SURE),
    usual=st.floats(-12, 0),
    action=st.floats(-8, 8),
    near=st.floats(-4, 4),
    routine=st.tuples(st.booleans(), st.sampled_from(["receipt", "notice"])),
    scale=st.floats(1, 10),
)
def test_a_surer_model_never_turns_a_right_verdict_wrong(fits, excepted, sureness, usual, action, near, routine, scale):
    def alerts(scale):
        match, against = (odds if yes else -odds for odds, yes in zip(sureness, (fits, excepted), strict=True))
        answers = decide.Answers(match * scale, usual * scale, against * scale)
        point = Point(Untrusted(), Untrusted(), routine[1], action * scale)
        signs = decide.signs(point, answers, near=near, bulk=routine[0], wants_routine=False)
        return decide.score(decide.with_last_word(signs, answers), DEFAULT) >= 0

    if fits and not excepted:
        assert alerts(scale) >= alerts(1)
    else:
        assert not alerts(scale)
