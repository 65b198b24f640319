import hashlib
import json
import os
import shutil
import time
from types import SimpleNamespace

import gguf
import httpx2
import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.utils._http import default_client_factory

from kotonia.errors import ModelError
from kotonia.home import cache_folder
from kotonia.model import download

QWEN, GRANITE = (download.PRESETS[name].partition(":")[0] for name in (download.DEFAULT, download.FALLBACK))
GGUFS = {name: name.encode() for name in ("README.md", "m-Q4_0.gguf", "m-Q4_K_M.gguf", "m-Q8_0-00001-of-00002.gguf")}
SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]


@pytest.fixture
def hub(monkeypatch):
    """A hub behind the real client. `faults` maps a part of a URL to a status or an exception."""
    hub = SimpleNamespace(repositories={GRANITE: GGUFS, "some/model": GGUFS}, faults={}, fetched=[])

    def answer(request):
        path = request.url.path
        if fault := next((fault for part, fault in hub.faults.items() if part in path), None):
            if isinstance(fault, Exception):
                raise fault
            return httpx2.Response(fault)
        files = next((files for name, files in hub.repositories.items() if name in path), None)
        if files is None:
            return httpx2.Response(404)
        if "/tree/" in path:
            return httpx2.Response(200, json=[{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files])
        name = path.rpartition("/")[2]
        if request.method == "GET":
            hub.fetched.append(name)
        headers = {"ETag": hashlib.sha256(files[name]).hexdigest(), "X-Repo-Commit": "0" * 40}
        return httpx2.Response(200, headers=headers, content=files[name])

    monkeypatch.setattr(os, "environ", {key: value for key, value in os.environ.items() if key != "HF_XET_CACHE"})
    monkeypatch.setattr(time, "sleep", lambda _: None)
    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=httpx2.MockTransport(answer)))
    yield hub
    huggingface_hub.set_client_factory(default_client_factory)


def safetensors(tensors):
    index, data = {"__metadata__": {}}, b""
    for name, values in tensors.items():
        bits = (values.astype(np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
        index[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": [len(data), len(data) + len(bits)]}
        data += bits
    header = json.dumps(index).encode()
    return len(header).to_bytes(8, "little") + header + data


def checkpoint(family, vocabulary):
    """Two shards of a model with 32 dimensions and heads of 4. Each weight of a key is the number of its row."""
    config = {"model_type": family, "vocab_size": vocabulary, "hidden_size": 32, "intermediate_size": 32}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 8, "num_key_value_heads": 2, "rope_theta": 1e4}
    config |= {"max_position_embeddings": 64, "rms_norm_eps": 1e-5, "bos_token_id": 0, "eos_token_id": 0}
    config |= dict.fromkeys(("embedding_multiplier", "attention_multiplier", "residual_multiplier"), 1.0)
    tokenizer = {
        "model": {"vocab": {f"t{number}": number for number in range(vocabulary - 1)}, "merges": [["t", "1"]]},
        "added_tokens": [{"id": vocabulary - 1, "content": "<|end|>", "special": True}],
    }
    return {
        "config.json": json.dumps(config | {"logits_scaling": 8.0}).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": b'{"chat_template": "in the settings"}',
        **({"chat_template.jinja": b"in its own file"} if family == "smollm3" else {}),
        SHARDS[0]: safetensors({"model.layers.0.self_attn.k_proj.weight": np.arange(8).repeat(32).reshape(8, 32)}),
        SHARDS[1]: safetensors({"model.norm.weight": np.arange(32)}),
    }


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refused_default_falls_back_and_says_so(hub, caplog, status):
    hub.faults[QWEN] = status
    assert not download.has_model()
    assert "granite-3.3-2b" in download.pull().name
    assert f"HTTP {status}" in caplog.text
    assert "Falling back" in caplog.text
    assert download.has_model()


@pytest.mark.parametrize("fault", [500, 503, 429, httpx2.ReadTimeout(""), httpx2.RemoteProtocolError("dropped")])
def test_a_passing_failure_does_not_fall_back(hub, fault):
    hub.faults[QWEN] = fault
    with pytest.raises(ModelError, match="pull again"):
        download.pull()
    assert not hub.fetched


def test_a_model_that_was_asked_for_by_name_does_not_fall_back(hub):
    with pytest.raises(ModelError, match="refused"):
        download.pull("qwen3-4b")


def test_a_refused_embedding_model_only_warns(hub, caplog):
    assert download.pull_both("some/model").is_file()
    assert "Verdicts are weaker" in caplog.text


def test_a_hub_name_is_fetched_once(hub):
    download.pull("some/model")
    download.pull("some/model")
    assert hub.fetched == ["m-Q4_K_M.gguf"]
    assert download.current_model().read_text() == "m-Q4_K_M.gguf"
    assert os.environ["HF_XET_CACHE"] == str(cache_folder() / "xet")


@pytest.mark.parametrize("name", ["nonsense", "a/b:../../c.gguf", "some/model:Q8_0"])
def test_bad_names_are_explained(hub, name):
    with pytest.raises(ModelError, match=r"preset|Name one"):
        download.pull(name)


@pytest.mark.parametrize(("family", "vocabulary"), [("llama", 49152), ("smollm3", 128256), ("granite", 49159)])
def test_a_sharded_checkpoint_is_converted(hub, family, vocabulary):
    hub.repositories["some/model"] = checkpoint(family, vocabulary)
    path = download.pull("some/model:Q8_0")
    assert sorted(file.name for file in path.parent.iterdir()) == [".lock", path.name]
    assert (b"in its own file" if family == "smollm3" else b"in the settings") in path.read_bytes()
    if family == "granite":  # reading a vocabulary takes seconds
        model = gguf.GGUFReader(path)
        tensors = {tensor.name: gguf.dequantize(tensor.data, tensor.tensor_type) for tensor in model.tensors}
        assert tensors["blk.0.attn_k.weight"][:, 0].round().tolist() == [0, 2, 1, 3, 4, 6, 5, 7]
        assert tensors["output_norm.weight"].tolist() == list(range(32))
        assert model.fields["granite.logit_scale"].contents() == 8
        assert model.fields["tokenizer.ggml.token_type"].contents(-1) == gguf.TokenType.CONTROL


def test_another_family_is_refused_before_its_weights_are_fetched(hub):
    hub.repositories["some/model"] = checkpoint("llama", 32000)
    with pytest.raises(ModelError, match=r"Only SmolLM2, SmolLM3 and Granite 3.*GGUF"):
        download.pull("some/model")
    assert not set(SHARDS) & set(hub.fetched)


def test_whole_shards_outlast_a_dropped_connection_and_a_full_disk(hub, monkeypatch):
    hub.repositories["some/model"] = checkpoint("llama", 49152)
    hub.faults[SHARDS[1]] = httpx2.ReadError("dropped")
    with pytest.raises(ModelError, match="dropped"):
        download.pull("some/model:Q8_0")
    hub.faults.clear()
    (stub := cache_folder() / "models/some/model/partial/killed.incomplete").touch()
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=500))
        with pytest.raises(ModelError, match="Make room"):
            download.pull("some/model:Q8_0")
    assert not stub.exists()
    download.pull("some/model:Q8_0")
    assert [hub.fetched.count(shard) for shard in SHARDS] == [1, 1]


def test_only_smollm2_gets_advice_to_upgrade():
    assert "kotonia model pull" in download.upgrade_advice("SmolLM2-1.7B-Instruct-Q4_0 (1 bytes)")
    assert download.upgrade_advice("smollm2:latest")
    assert download.upgrade_advice("SmolLM3-3B-Q4_0") is None
