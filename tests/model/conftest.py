import pytest

from kotonia.home import cache_folder
from tests.parts import missing

# Read at import, before each test gets a cache folder of its own.
SMALL = cache_folder() / "models/HuggingFaceTB/SmolLM2-135M-Instruct/SmolLM2-135M-Instruct-Q8_0.gguf"


@pytest.fixture(scope="session")
def small_model():
    """A real model, too weak to judge mail but enough to test the machinery."""
    return SMALL if SMALL.exists() else missing("the SmolLM2-135M model")
