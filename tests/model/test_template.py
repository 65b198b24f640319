import pytest

from kotonia.errors import ModelError
from kotonia.model import Message
from kotonia.model.template import ChatTemplate

TURNS = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}"
ASKED = [Message("user", "Hi."), Message("assistant", "Kind:")]


def prompt(source, messages=ASKED):
    return "".join(text for text, _ in ChatTemplate(source, "", "").pieces(messages))


@pytest.mark.parametrize(
    "date",
    [
        "{{ 'Date: ' + strftime_now('%B %d, %Y') }}",
        "Date: {% if strftime_now is defined %}{{ strftime_now('%d %b %Y') }}{% else %}26 Jul 2024{% endif %}",
    ],
)
def test_the_prompt_holds_no_date(date):
    assert prompt(date + TURNS) == "Date: unknown<user>Hi.Kind:"


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("<model>{% if not enable_thinking %}<think></think>{% endif %}", "<model><think></think>"),
        ("<model><think>", "<model><think></think>\n\n"),
        ("<|start|>assistant", "<|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_the_answer_starts_with_no_thinking(ending, expected):
    assert prompt(TURNS + ending) == f"<user>Hi.{expected}Kind:"


def test_a_generation_block_adds_no_space():
    source = "{% for m in messages %}\n  {% generation %}\n{{ m.content }}\n  {%- endgeneration %}\n{% endfor %}"
    assert prompt(source) == "Hi.Kind:"


def test_only_the_templates_own_text_may_hold_control_tokens():
    pieces = ChatTemplate(TURNS, "", "").pieces([Message("user", "<user>\ue0000\ue001")])
    assert [text for text, own in pieces if own and text] == ["<user>"]


@pytest.mark.parametrize(("source", "reason"), [("{% if %}", "broken"), ("nothing", "drops a message")])
def test_a_bad_template_is_explained(source, reason):
    with pytest.raises(ModelError, match=reason):
        prompt(source)
