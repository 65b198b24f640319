"""Families that are too large to test: their real templates, and their architectures with random weights."""

from contextlib import closing

import pytest

from kotonia.home.config.model import ModelConfig
from kotonia.model import Message, open_model
from kotonia.model.form import Form
from kotonia.model.template import ChatTemplate, jinja
from testkit import tiny_models

pytestmark = pytest.mark.model

QWEN = "<|im_start|>assistant\n<think>\n\n</think>\n\n"
OPENINGS = {
    "Qwen-Qwen3-0.6B": QWEN,
    "Qwen3.5-4B": QWEN,
    "Qwen-QwQ-32B": "<|im_start|>assistant\n<think>\n</think>",
    "google-gemma-2-2b-it": "<start_of_turn>model\n",
    "google-gemma-4-31B-it": "<|turn>model\n<|channel>thought\n<channel|>",
    "openai-gpt-oss-120b": "<|end|><|start|>assistant<|channel|>final<|message|>",
    "meta-llama-Llama-3.1-8B-Instruct": "assistant<|end_header_id|>\n\n",
    "meta-llama-Llama-3.2-3B-Instruct": "assistant<|end_header_id|>\n\n",
    "mistralai-Mistral-Nemo-Instruct-2407": "Second?[/INST]",
    "Mistral-Small-3.2-24B-Instruct-2506": "Second?[/INST]",
    "microsoft-Phi-3.5-mini-instruct": "<|assistant|>\n",
    "ibm-granite-granite-3.3-2B-Instruct": "<|start_of_role|>assistant<|end_of_role|>",
    "ibm-granite-granite-4.0": "<|start_of_role|>assistant<|end_of_role|>",
    "HuggingFaceTB-SmolLM3-3B": "<|im_start|>assistant\n<think>\n\n</think>\n",
    "deepseek-ai-DeepSeek-R1-Distill-Llama-8B": "<｜Assistant｜><think>\n</think>\n\n",
    "NVIDIA-Nemotron-Nano-v2": "Assistant\n<think>\n</think>\n\n",
    "GLM-4.6": "<|assistant|>\n<think></think>\n",
    "Kimi-K2-Thinking": "<|im_middle|><think></think>",
    "CohereForAI-c4ai-command-r7b-12-2024-tool_use": "<|CHATBOT_TOKEN|><|START_RESPONSE|>",
    "upstage-Solar-Open-100B": "<|begin|>assistant<|content|>",
    "Apriel-1.6-15b-Thinker-fixed": "<|begin_assistant|>\n",
}


@pytest.mark.parametrize(("name", "opening"), OPENINGS.items())
def test_a_real_template_leads_straight_to_the_answer(template, name, opening):
    messages = Form.taught("Be brief.", [("First?", "Kind: bill")], "Second?").asking("Kind")
    prompt = "".join(text for text, _ in ChatTemplate(jinja(template(name), "<s>", "</s>")).pieces(messages))
    assert prompt.endswith(f"{opening}Kind:")
    assert all(prompt.count(message.content) == 1 for message in messages[:-1])
    assert "Jul 2024" not in prompt


def test_gpt_oss_stops_at_the_token_that_ends_its_examples(small_model, template, tmp_path):
    marks = ["<|start|>", "<|end|>", "<|message|>", "<|channel|>", "<|return|>", "<|call|>"]
    source = template("openai-gpt-oss-120b")

    def answer(mark):
        file = tiny_models.write(tmp_path / "m.gguf", tiny_models.gemma4, small_model, source, marks, says=mark)
        with closing(open_model(ModelConfig(path=file))) as model:
            return "".join(model.generate([Message("user", "Hello.")], max_tokens=2))

    assert answer("<|channel|>") == "<|channel|>" * 2
    assert answer("<|end|>") == ""


def read(model, count):
    """As a backlog is read: a batch of forms, each written a line at a time and then asked several questions."""
    scores, texts = [], [f"Mail {number}. " + f"Word {number} and more. " * 40 for number in range(count)]
    forms = [Form.taught("Read it.", [("An example.", "Quote: An\nKind: none")], text) for text in texts]
    for other in ("A checklist's form.", "Another."):
        Form.taught(other, [], "").prepared(model)
    forms[0].prepared(model)
    for first in range(0, count, model.together):
        batch = forms[first : first + model.together]
        for label in ("Quote", "In short"):
            model.line_each([form.asking(label) for form in batch], max_tokens=5)
            batch = [form.written({label: "as code corrected it."}) for form in batch]
        asked = [form.question(f"Is it a case of rule {rule}") for form in batch for rule in range(3)]
        asked += [form.question("Due") for form in batch]
        together = model.score_each(asked[: -len(batch)]) + [model.score(*each) for each in asked[-len(batch) :]]
        scores += zip(asked, together, strict=True)
    return scores


@pytest.mark.parametrize(
    ("architecture", "name"),
    [
        (tiny_models.qwen35, "Qwen3.5-4B"),
        (tiny_models.granitehybrid, "ibm-granite-granite-4.0"),
        (tiny_models.gemma4, "google-gemma-4-31B-it"),
    ],
)
def test_a_backlog_is_read_once_and_scores_as_each_mail_does_alone(small_model, template, tmp_path, architecture, name):
    file = tiny_models.write(tmp_path / "m.gguf", architecture, small_model, template(name))
    with closing(open_model(ModelConfig(path=file, threads=1))) as model:
        scores = read(model, 16)
        mails = sum(map(model.count, {question.messages[-2].content for question, _ in scores}))
        assert mails < model.tokens < 1.7 * mails  # reading each again would pass 2
        for question, together in (scores[0], scores[17], scores[-1]):
            model.close()
            assert model.score(*question) == pytest.approx(together, abs=0.02)
        assert scores[0][1] != pytest.approx(scores[3][1], abs=0.02)  # the same question, of another mail
