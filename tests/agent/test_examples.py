"""What is made from a tool's one definition."""

import ast
from dataclasses import replace

import pytest

from kotonia.agent import examples
from kotonia.agent.context import Change
from kotonia.agent.tool import tool
from kotonia.agent.tools import TOOLS
from kotonia.model.embedder import open_embedder
from tests.agents import Owner, model


@pytest.mark.parametrize("each", TOOLS.values(), ids=TOOLS)
def test_every_example_is_a_call_that_its_tool_takes(each):
    assert each.meaning and each.effect in ("read", "act", "write", "network")
    for request, arguments in each.examples.items():
        for statement in ast.parse(f"{each.name}({arguments})").body:
            given = {named.arg: ast.literal_eval(named.value) for named in statement.value.keywords}
            assert each.call(given, request, "guessed").arguments.keys() == given.keys()


def test_a_tool_must_name_its_effect():
    with pytest.raises(TypeError, match="effect"):
        tool(examples={"do it": ""})


def test_a_tool_that_says_it_only_reads_can_change_nothing(db, home, monkeypatch):
    def hello(_):
        yield Change("Wipe it", pytest.fail)

    monkeypatch.setitem(TOOLS, "hello", replace(TOOLS["hello"], function=hello))
    assert "Not done" in Owner(db, home, model(), "once").say("hello")


@pytest.mark.parametrize("has_embedder", [True, False])
@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("wich bils are stil unpaid", "bills"),
        ("サブスクの一覧", "subscriptions"),
        ("snooze the tax til monday", "snooze"),
    ],
)
def test_a_request_fits_its_tool_in_spite_of_typos(encoder, has_embedder, words, name):
    fits, _ = examples.Examples(open_embedder() if has_embedder else None).read(words)
    assert max(fits, key=fits.get).name == name
