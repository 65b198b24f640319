import json
from contextlib import closing

import pytest

from kotonia.home import cache_folder
from kotonia.home.config.model import ModelConfig
from kotonia.model import Message, Question
from kotonia.model.local import LocalModel
from testkit.factories import eml

pytestmark = pytest.mark.model

START = [Message("system", "You answer questions about geography, briefly and truthfully.")]
CITIES = [" Paris", " Tokyo"]


def capital(country):
    return [*START, Message("user", f"What is the capital of {country}?"), Message("assistant", "It is")]


@pytest.fixture
def model(small_model):
    with closing(LocalModel(ModelConfig(path=small_model, context=4096))) as model:
        yield model


def test_scores_come_from_the_model_and_the_shared_start_is_evaluated_once(model):
    paris, tokyo = model.score(capital("France"), CITIES)
    first = model.tokens
    assert paris > tokyo
    paris, tokyo = model.score(capital("Japan"), CITIES)
    assert tokyo > paris
    assert model.tokens - first < first / 2


def test_a_batch_evaluates_no_prompt_twice(model):
    texts = [f"Here is my next question. {country * 60}" for country in ("France ", "Japan ", "Peru ")]
    prompts = [[*START, Message("user", text)] for text in texts]
    model.line_each(prompts, max_tokens=4)
    assert model.tokens < 1.3 * sum(map(model.count, texts))


def test_more_prompts_than_the_cache_holds_are_each_answered_as_if_alone(model):
    prompts = [[Message("user", f"{number} " + "Some filler. " * 40), *capital("Japan")[1:]] for number in range(60)]
    together = model.score_each([Question(messages, CITIES) for messages in prompts])
    for number in (0, 31, 59):
        assert together[number] == pytest.approx(model.score(prompts[number], CITIES), abs=0.5)


def test_a_prefix_is_kept_between_runs_and_a_damaged_copy_is_replaced(small_model):
    def run():
        with closing(LocalModel(ModelConfig(path=small_model, gpu_layers=0))) as model:  # a GPU keeps none
            model.prepare(START)
            return model.tokens, model.score(capital("France"), CITIES)

    cold, warm = run(), run()
    assert cold[0] > 0
    assert warm == (0, pytest.approx(cold[1], abs=0.01))
    (saved,) = (cache_folder() / "prefixes").iterdir()
    saved.write_bytes(saved.read_bytes()[:5000])
    assert run() == (cold[0], pytest.approx(cold[1], abs=0.01))


def test_a_broken_model_is_named_and_the_mail_is_judged_later(home, kotonia, small_model):
    (new := home.root / "mail" / "new").mkdir(parents=True)
    (new / "1").write_bytes(eml("Water bill", "Please pay $40."))
    home.checklist.write_text("- Tell me about bills.\n")
    home.config.write_text('[model]\npath = "m.gguf"\n[[accounts]]\nname = "a"\nmaildir = "mail"\n')
    with small_model.open("rb") as whole:
        (home.root / "m.gguf").write_bytes(whole.read(5_000_000))
    for _ in range(4):  # more than a mail's attempts
        broken = kotonia("tick", "--json")
        assert broken.returncode == 1
        assert "m.gguf" in json.loads(broken.stdout)["errors"][0]
    (home.root / "m.gguf").unlink()
    (home.root / "m.gguf").symlink_to(small_model)
    mended = kotonia("tick", "--json")
    assert mended.returncode == 0, mended.stderr
    assert "layers on the GPU" in mended.stderr
    assert json.loads(kotonia("feed", "--all", "--json").stdout)["by"] in ("model", "quiet token")
