import os
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from kotonia.home import cache_folder
from testkit.parts import free_port, listening, missing, program, wait_for

# Read at import, before each test gets a cache folder of its own.
SMALL = cache_folder() / "models/HuggingFaceTB/SmolLM2-135M-Instruct/SmolLM2-135M-Instruct-Q8_0.gguf"


@pytest.fixture(scope="session")
def small_model():
    """A real model, too weak to judge mail but enough to test the machinery."""
    return SMALL if SMALL.exists() else missing("the SmolLM2-135M model")


@contextmanager
def serving(command, port, env=None):
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            wait_for(lambda: listening(port) and httpx.get(f"{url}/v1/models", trust_env=False).is_success)
            wait_for(lambda: httpx.get(f"{url}/health", trust_env=False).status_code != 503)
            yield url
        finally:
            server.terminate()  # not kill, which would leave Ollama's runner behind


@pytest.fixture(scope="session")
def llama_server(small_model):
    port = free_port()
    command = [program("llama-server"), "-m", small_model, "--host", "127.0.0.1", "--port", str(port)]
    with serving([*command, "-c", "4096", "-np", "1", "-t", "1"], port) as url:
        yield url


@pytest.fixture(scope="session")
def ollama(small_model, tmp_path_factory):
    """With the chat template that Ollama picks for this GGUF, which closes a started answer."""
    port, folder = free_port(), tmp_path_factory.mktemp("ollama")
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    (folder / "Modelfile").write_text(f"FROM {small_model}\nPARAMETER num_thread 1\n")
    with serving([program("ollama"), "serve"], port, env) as url:
        subprocess.run([program("ollama"), "create", "small"], cwd=folder, env=env, check=True, capture_output=True)
        yield url
