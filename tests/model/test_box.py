"""Measuring a box, and the context and layers that a model gets on it."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from kotonia.home.config.model import ModelConfig
from kotonia.model import box, presets
from kotonia.model.box import GB, Box, Gpu
from kotonia.model.placement import Needs, Placement, place
from kotonia.model.worker import Worker

GIB, DESKTOP = 2**30, 0.6 * GB


def needs(layers, weights, per_token, states=0):
    return Needs(layers + 1, 131072, int(weights * GB), int(weights * GB / 15), int(states * GB), per_token, GB // 4)


# Granite 2B's are llama.cpp's own figures. The rest are worked out from each architecture's shape.
NEEDS = {
    "qwen3.5-27b": needs(64, 16.7, 69632, states=1.9),
    "gemma-4-26b": needs(30, 13.6, 229376),
    "gemma-4-12b": needs(48, 6.7, 348160),
    "gemma-4-e4b": needs(42, 4.2, 61440),
    "granite-3.3-8b": needs(40, 4.6, 167936),
    "qwen3-4b": needs(36, 2.5, 151552),
    "granite-3.3-2b": Needs(41, 131072, 1451642352, 57685263, 0, 86016, 81_000_000),
}


def with_gpu(gib, used=DESKTOP, **more):
    return Box(32 * GB, Gpu("a GPU", int(gib * GIB - used), gib * GIB, **more))


@pytest.mark.parametrize(
    ("here", "name", "context", "layers"),
    [
        (Box(32 * GB), "qwen3-4b", 8192, 0),
        (Box(5 * GB), "granite-3.3-2b", 8192, 0),
        (Box(3 * GB), "granite-3.3-2b", 4096, 0),
        (with_gpu(4), "qwen3-4b", 4096, 31),
        (with_gpu(8), "gemma-4-e4b", 32768, 43),
        (with_gpu(12), "gemma-4-12b", 8192, 49),
        (with_gpu(16), "gemma-4-26b", 4096, 31),
        (with_gpu(24), "qwen3.5-27b", 32768, 65),
        (with_gpu(24, used=12 * GIB), "gemma-4-12b", 8192, 49),
        (with_gpu(24, integrated=True), "qwen3-4b", 32768, 37),
    ],
)
def test_the_model_context_and_layers_for_a_box(here, name, context, layers):
    assert presets.suited(here)[0].name == name
    assert place(NEEDS[name], here, ModelConfig()) == Placement(context, layers)


@pytest.mark.parametrize(
    ("used", "settings", "context", "layers"),
    [
        (12 * GIB, {}, 4096, 40),  # a game holds half of it
        (24 * GIB, {}, 4096, 0),
        (DESKTOP, {"context": 100_000}, 100_000, 61),
        (DESKTOP, {"gpu_layers": 20}, 8192, 20),
        (DESKTOP, {"gpu_layers": 0}, 4096, 0),
    ],
)
def test_a_model_that_is_too_large_keeps_the_layers_that_fit(used, settings, context, layers):
    assert place(NEEDS["qwen3.5-27b"], with_gpu(24, used), ModelConfig(**settings)) == Placement(context, layers)


@pytest.mark.parametrize("name", NEEDS)
def test_a_presets_stated_memory_holds_all_its_layers(name):
    here = Box(0, Gpu("a GPU", int(presets.PRESETS[name].memory_gb * GB * 1.04), 80 * GB))
    assert place(NEEDS[name], here, ModelConfig()).gpu_layers == NEEDS[name].layers


@pytest.mark.model
def test_llama_cpp_gives_a_models_needs_and_the_free_memory_of_a_device(small_model):
    with closing(Worker()) as worker:
        found = worker.call("kotonia.model.engine:needs", small_model)
        ((_, free, total),) = worker.call("kotonia.model.native:devices", 0)  # the CPU
    assert (found.layers, found.trained, found.states) == (31, 8192, 0)
    assert found.weights == pytest.approx(small_model.stat().st_size, rel=0.02)
    assert found.per_token - 4096 == pytest.approx(30 * 3 * 64 * 2 * 2, abs=2)  # layers, heads, width, K and V, F16
    assert 0 < free <= total
    assert 0 < box.free_memory() <= total


@pytest.mark.model
@pytest.mark.parametrize(("layers", "expected"), [(0, "auto"), (1, "enabled"), (30, "enabled"), (31, "auto")])
def test_a_split_model_keeps_the_flash_attention_that_its_needs_assume(small_model, layers, expected):
    with closing(Worker()) as worker:
        worker.make("kotonia.model.engine:Engine", small_model, Placement(4096, layers), threads=1, plain=True)
        log = "".join(worker.call("kotonia.model.native:messages.copy"))
    assert re.findall(r"flash_attn += (\w+)", log) == [expected]


def test_a_gpu_that_cannot_even_say_its_size_is_called_full():
    assert str(Box(GB, Gpu("a GPU", 0, 0))).endswith("a GPU, which is too full to be opened")


@pytest.mark.parametrize(
    ("maker", "library", "found", "expected"),
    [
        (None, "libggml-cpu.so", False, None),
        ("NVIDIA", "libggml-cuda.so", True, None),
        ("NVIDIA", "libggml-cpu.so", False, "GPU=cuda"),
        ("AMD", "libggml-cuda.so", False, "GPU=vulkan"),
        ("NVIDIA", "libggml-cuda.so", False, "built for cuda but finds no GPU"),
        (None, "libggml-vulkan.so.1", False, "driver"),
    ],
)
def test_advice_tells_a_wrong_build_from_a_missing_device(monkeypatch, maker, library, found, expected):
    monkeypatch.setattr(box, "libraries", lambda: [Path(library)])
    monkeypatch.setattr(box, "_maker", lambda: maker)
    advice = box.advice(with_gpu(8) if found else Box(GB))
    assert expected in advice if expected else advice is None
