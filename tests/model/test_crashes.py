"""A real model whose process dies. The GPU is simulated: a CPU build takes any number of layers for it."""

import json
import os
import re
import signal
import sys
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from kotonia import heartbeat
from kotonia.cli.app import app
from kotonia.errors import ModelError, ModelUnavailableError
from kotonia.home.config.model import ModelConfig
from kotonia.model import Message, box, download, open_model, safe_mode, worker
from kotonia.model.box import GB, Box, Gpu
from kotonia.model.embedder import Embedder
from testkit import tiny_models
from testkit.clock import clock
from testkit.factories import eml

pytestmark = pytest.mark.model

ASKED = [Message("user", "What is the capital of France?"), Message("assistant", "The capital of France is")]


@pytest.fixture
def child(tmp_path, monkeypatch):
    """`loads` gives, for each load so far: was it plain, its GPU layers, and could it see a GPU."""
    file = tmp_path / "plan.json"
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(worker, "COMMAND", (sys.executable, Path(__file__).with_name("crashing_child.py"), file))
    return SimpleNamespace(
        crashes=lambda when, signal=signal.SIGSEGV, **more: file.write_text(
            json.dumps({"when": when, "signal": signal, **more})
        ),
        loads=lambda: [tuple(json.loads(line)) for line in file.with_suffix(".log").read_text().splitlines()],
    )


@pytest.fixture
def gpu(monkeypatch):
    def fit(free):
        monkeypatch.setattr(box, "measure", lambda gpu: Box(8 * GB, Gpu("GPU", int(free), 8 * GB) if gpu else None))
        monkeypatch.setattr(box, "back_ends", lambda: {"cuda"})

    return fit


@pytest.fixture
def ask(small_model):
    def ask(**settings):
        with closing(open_model(ModelConfig(path=small_model, **settings))) as model:
            assert model.line_each([ASKED], max_tokens=1) == ["Paris"]
        return model

    return ask


@pytest.fixture
def inbox(home, small_model):
    tiny = tiny_models.write(home.root / "tiny.gguf", tiny_models.gemma4, small_model)
    (new := home.root / "mail" / "new").mkdir(parents=True)
    home.checklist.write_text("- Tell me about bills.\n")
    account = '[[accounts]]\nname = "a"\nmaildir = "mail"\n'
    home.config.write_text(f'[model]\npath = "{tiny}"\n[notify]\ngrace_minutes = 0\n{account}')
    return lambda *subjects: [(new / each).write_bytes(eml(each, f"About the {each}.")) for each in subjects]


def feed():
    lines = CliRunner().invoke(app, ["feed", "--all", "--json"]).stdout.splitlines()
    entries = [json.loads(line) for line in lines]
    judged = {each["subject"] for each in entries if each.get("by") in ("model", "quiet token")}
    return judged, [each for each in entries if each["kind"] == "notice" and "HEARTBEAT" not in each["subject"]]


def test_a_crash_loses_no_mail_is_told_once_and_does_not_happen_again(home, inbox, child):
    child.crashes("unless plain", signal.SIGILL)
    for subjects in (["water", "picnic"], ["gas"]):
        inbox(*subjects)
        assert heartbeat.run(home).errors == []
    judged, [notice] = feed()
    assert judged == {"water", "picnic", "gas"}
    assert re.search("Illegal instruction.*another processor. Build llama", notice["summary"])
    assert [plain for plain, _, _ in child.loads()] == [False, True, True]


def test_a_model_that_always_crashes_is_an_outage_that_counts_against_no_mail(home, inbox, child):
    child.crashes("always")
    inbox("water", "picnic")
    for _ in range(4):  # more than a mail's attempts
        [error] = heartbeat.run(home).errors
    assert "Segmentation fault), and again in a safer mode" in error
    judged, [notice] = feed()
    assert (judged, notice["subject"]) == (set(), "Not working: model")
    child.crashes("never")
    assert heartbeat.run(home).errors == []
    assert feed()[0] == {"water", "picnic"}


def test_one_text_that_crashes_the_model_cannot_stop_or_slow_it(small_model, child):
    child.crashes("on poison", last_words="GGML_ASSERT in 'poison'")
    with closing(open_model(ModelConfig(path=small_model))) as model:
        with pytest.raises(ModelError, match=r"^This text crashes the model \([^']*\), though others do not") as raised:
            model.score([Message("user", "poison")], ["Yes", "No"])
        assert not isinstance(raised.value, ModelUnavailableError)
        assert model.line_each([ASKED], max_tokens=1) == ["Paris"]
    assert (child.loads()[-1][0], model.notice, safe_mode.recall(small_model)) == (False, None, safe_mode.Mode())


def test_a_command_goes_on_in_the_middle_of_an_answer_and_says_why(small_model, child, caplog):
    child.crashes("in an answer")
    with closing(open_model(ModelConfig(path=small_model))) as model:
        assert "".join(model.generate(ASKED, max_tokens=2)) == " Paris."
    assert "crashed (signal 11" in caplog.text


@pytest.mark.parametrize("reason", ["out of memory", "the resource allocation failed"])  # CUDA's, and cuBLAS's
def test_a_gpu_that_runs_out_of_memory_is_left_more_room(ask, child, gpu, reason):
    gpu(2.75 * GB)
    child.crashes("on all layers", signal.SIGABRT, last_words=f"CUDA error: {reason}")
    assert "The GPU ran out of memory" in ask().notice
    ask()
    (_, first, _), second, third = child.loads()
    assert first == 31 > second[1] > 0
    assert second == third


def test_after_another_crash_on_the_gpu_it_is_tried_again_a_day_later(ask, child, gpu):
    gpu(8 * GB)
    child.crashes("on the GPU")
    with clock("2026-12-01T09:00Z"):
        assert "on the CPU for a day" in ask().notice
        ask()
    child.crashes("never")
    with clock("2026-12-02T09:01Z"):
        ask()
    assert [each[1:] for each in child.loads()] == [(31, True), (0, False), (0, False), (31, True)]


def test_a_load_that_the_gpu_refuses_takes_fewer_layers_and_at_last_the_cpu(ask, child, gpu):
    gpu(1.25 * GB)
    child.crashes("never", loads_layers=30)
    assert ask().warning is None
    assert 0 < child.loads()[-1][1] < child.loads()[0][1] == 31
    child.crashes("never", loads_layers=0)
    assert "the GPU is full" in ask().warning
    assert child.loads()[-1] == (False, 0, False)


def test_a_run_on_the_cpu_and_the_embedder_cannot_see_the_gpu(ask, child, gpu, encoder):
    gpu(8 * GB)
    child.crashes("never")
    assert ask(gpu_layers=0).warning is None
    assert child.loads() == [(False, 0, False)]
    embedder = Embedder(download.location(download.ENCODER))
    assert embedder._worker.call("os:getenv", "CUDA_VISIBLE_DEVICES") == "-1"


def test_after_ctrl_c_the_next_answer_is_not_the_interrupted_one(small_model):
    with closing(open_model(ModelConfig(path=small_model, gpu_layers=0))) as model:  # a GPU would be done first
        model.load()
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            model.line_each([[Message("user", "word " * 7000)]], max_tokens=1)
        assert model.line_each([ASKED], max_tokens=1) == ["Paris"]
        assert model.notice is None
