"""The answers that Granite 3.3 2B really gave.

A changed prompt has no recorded answer, and fails. `RECORD=path/to/granite.gguf pytest tests/recorded` asks the model
for those that are missing. Delete answers.jsonl first to drop the stale ones.
"""

import os
from contextlib import closing
from pathlib import Path

import pytest

from kotonia.home.config.model import ModelConfig
from kotonia.model import open_model
from testkit.remembering import Remembering
from testkit.scripted import ScriptedModel


class Absent(ScriptedModel):
    name = "granite-3.3-2b-instruct-Q4_0 (1453388256 bytes)"

    def score_each(self, *_, **__):
        pytest.fail(f"A prompt has changed. {__doc__}")

    line_each = generate = score_each


@pytest.fixture
def granite(monkeypatch, tmp_path_factory, encoder):
    monkeypatch.setattr("kotonia.model.prefixes.cache_folder", tmp_path_factory.getbasetemp)  # one for all tests
    # Chat's prompts must not depend on this machine's speed, nor on its rounding of vectors.
    monkeypatch.setattr("kotonia.agent.pace.room", lambda _: 1000)
    monkeypatch.setattr("kotonia.agent.chat.open_meaning", lambda _: None)
    path = os.environ.get("RECORD")
    with closing(open_model(ModelConfig(path=Path(path))) if path else Absent()) as source:
        model = Remembering(source, Path(__file__).with_name("answers.jsonl"))
        model.count, recorded = Absent().count, model.generate
        # The quiet token is random, so its offer cannot be recorded.
        model.generate = lambda said, **how: ["TELL"] if "QUIET-" in said[-1].content else recorded(said, **how)
        yield model
