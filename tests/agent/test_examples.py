"""Telling a request's job from the examples."""

import tomllib
from pathlib import Path

from kotonia.agent import intents
from kotonia.agent.context import Context
from kotonia.agent.intents import examples
from kotonia.agent.intents.phrasings import TABLE
from kotonia.home import cache_folder
from kotonia.home.config import Config
from kotonia.trust import QuietToken
from testkit.factories import NOW
from tests.agents import model

FEW = [("pause", "mute everything for an hour"), ("bills", "what is left to pay"), ("agenda", "明日の予定は？")]


def test_each_job_that_the_model_can_name_has_examples():
    table = tomllib.loads(Path(examples.__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    assert table.keys() == {job for job, entry in TABLE["jobs"].items() if "word" in entry}
    assert min(len(texts.splitlines()) for texts in table.values()) >= 10


def test_letters_alone_survive_a_typo():
    for words, job in [("mtue evrything", "pause"), ("whats left 2 pay", "bills"), ("来週の予定", "agenda")]:
        fits, alike = examples.Examples(FEW, None).read(words)
        assert max(fits, key=fits.get) == alike[0][0] == job


def test_a_plain_request_needs_no_language_model_and_a_task_cannot_act(db, home, encoder):
    def read(words, reader, *, unattended):
        ctx = Context(db, home, Config(), reader, NOW, QuietToken(), "en", unattended=unattended)
        return intents.read(ctx, words, None).job

    assert read("no notifications for the next four hours", None, unattended=False) == "pause"
    assert read("3時間だけ通知を止めて", None, unattended=False) == "pause"
    assert read("no notifications for the next four hours", model(job="pause"), unattended=True) != "pause"


def test_a_half_written_file_of_vectors_is_made_again(db, home, encoder):
    embedder = Context(db, home, Config(), None, NOW, QuietToken(), "en").meaning.embedder
    before = examples.Examples(FEW, embedder).read("silence, please")
    (file,) = cache_folder().glob("examples-*")
    whole = file.read_bytes()
    file.write_bytes(whole[:200])
    assert examples.Examples(FEW, embedder).read("silence, please") == before
    assert file.read_bytes() == whole
