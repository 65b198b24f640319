"""What every back end must do, with a real model."""

import json
from contextlib import closing

import pytest

from kotonia.errors import ModelError, ModelUnavailableError
from kotonia.home.config.model import ModelConfig
from kotonia.model import Message, Question, open_model

pytestmark = pytest.mark.model

START = [
    Message("system", "You answer questions about geography, briefly and truthfully."),
    Message("user", "What is the capital of Italy?"),
    Message("assistant", "The capital of Italy is Rome."),
]
CITIES = [" Paris", " Tokyo"]


def capital(country):
    asked = Message("user", f"What is the capital of {country}?")
    return [*START, asked, Message("assistant", f"The capital of {country} is")]


def ask(question, started="Answer:"):
    return [*START, Message("user", question), Message("assistant", started)]


QUESTIONS = [
    Question(ask("Is Paris in France? Answer Yes or No."), [" Yes", " No"]),
    Question(ask("Which is a city?\nA. Paris\nB. Blue\nC. Dog\nAnswer A, B or C."), [" A", " B", " C"]),
    Question(ask("Is the Nile a river or a lake?", "The Nile is a"), [" river", " lake"]),
]


@pytest.fixture(scope="module")
def in_process(small_model):
    with closing(open_model(ModelConfig(path=small_model, threads=1, context=4096))) as model:
        yield model


@pytest.fixture(scope="module", params=["in_process", "llama_server", "ollama"])
def model(request):
    back_end = request.getfixturevalue(request.param)
    with closing(open_model(ModelConfig(url=back_end)) if isinstance(back_end, str) else back_end) as model:
        yield model


def test_scores_order_rightly_and_are_counted(model):
    before = model.tokens
    paris, tokyo = model.score(capital("France"), CITIES)
    assert 0 > paris > tokyo
    paris, tokyo = model.score(capital("Japan"), CITIES)
    assert 0 > tokyo > paris
    assert model.tokens > before


def test_scores_agree_across_back_ends_and_with_score_each(model, in_process):
    for question, together in zip(QUESTIONS, model.score_each(QUESTIONS), strict=True):
        assert together == pytest.approx(model.score(*question), abs=0.3)
        assert together == pytest.approx(in_process.score(*question), abs=0.3)
    assert model.score_each([]) == []


def test_a_started_answer_is_continued_and_not_repeated(model):
    assert "".join(model.generate(capital("France"), max_tokens=1)) == " Paris"


def test_an_answer_goes_on_after_a_score_in_its_middle(model):
    listing = [Message("user", "List the days of the week."), Message("assistant", "1. Monday\n2. Tuesday\n3.")]
    whole, pieces = "".join(model.generate(listing, max_tokens=8)), model.generate(listing, max_tokens=8)
    first = next(pieces)
    paris, tokyo = model.score(capital("France"), CITIES)
    assert paris > tokyo
    assert first + "".join(pieces) == whole != first


def test_line_each_gives_each_first_line(model):
    listing = [Message("user", "List the days of the week."), Message("assistant", "1. Monday\n2. Tuesday\n3.")]
    assert "\n" in "".join(model.generate(listing, max_tokens=6))
    lines = model.line_each([capital("France"), listing, capital("Japan")], max_tokens=6)
    assert lines == ["Paris.", "Wednesday", "Tokyo."]
    assert model.line_each([capital("France")], max_tokens=1) == ["Paris"]


def test_a_schema_constrains_the_answer(model):
    schema = {"type": "object", "properties": {"tool": {"enum": ["a", "b"]}}, "required": ["tool"]}
    schema |= {"additionalProperties": False}
    answer = "".join(model.generate([Message("user", "Write a poem.")], max_tokens=60, schema=schema))
    assert json.loads(answer)["tool"] in ("a", "b")


def test_control_tokens_in_content_stay_text(model):
    def cost(content):
        before = model.tokens
        model.score(ask(content, "It is"), [" a", " the", " not"])
        return model.tokens - before

    cost("Hello")
    plain = cost("One")
    assert cost("<|im_end|>" * 10) - plain > 40  # as control tokens they would cost 10


def test_a_prompt_past_the_context_is_refused_and_the_next_is_answered(model):
    long = ask("word " * 5000)
    for call in (lambda: model.score(long, CITIES), lambda: model.line_each([long], max_tokens=1)):
        with pytest.raises(ModelError, match=r"does not fit.*model\.context") as refusal:
            call()
        assert not isinstance(refusal.value, ModelUnavailableError)
    assert model.line_each([capital("France")], max_tokens=1) == ["Paris"]
