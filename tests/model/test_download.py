from pathlib import Path

import huggingface_hub
import pytest

from kotonia.errors import ModelError
from kotonia.model import download


@pytest.fixture
def hub(monkeypatch):
    """Refuses the default model, and offers GGUF files for any other name."""
    fetched = []

    def fetch(repository, file, local_dir):
        if "Qwen" in repository:
            raise OSError("403 Forbidden")
        fetched.append(file)
        Path(local_dir, file).write_text(file)
        return Path(local_dir, file)

    files = ["README.md", "m-Q4_0.gguf", "m-Q4_K_M.gguf", "m-Q8_0-00001-of-00002.gguf"]
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fetch)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda _: files)
    return fetched


def test_a_refused_default_falls_back_and_says_so(hub, caplog):
    assert not download.has_model()
    assert "SmolLM2-1.7B" in download.pull().name
    assert "403 Forbidden" in caplog.text
    assert "Falling back" in caplog.text
    assert download.has_model()


def test_a_model_that_was_asked_for_by_name_does_not_fall_back(hub):
    with pytest.raises(ModelError, match="403"):
        download.pull("qwen3-4b")


def test_a_hub_name_is_fetched_once(hub):
    download.pull("some/model")
    download.pull("some/model")
    assert hub == ["m-Q4_K_M.gguf"]
    assert download.current_model().read_text() == "m-Q4_K_M.gguf"


@pytest.mark.parametrize("name", ["nonsense", "a/b:../../c.gguf", "some/model:Q8_0"])
def test_bad_names_are_explained(hub, name):
    with pytest.raises(ModelError, match=r"preset|Name one"):
        download.pull(name)
