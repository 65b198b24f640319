"""What commit bd81605 released, pinned. All later work must pass these tests.

Everything under data/ was written or printed by that commit, and must never be regenerated: a failure here means that
an owner who upgrades loses something. Code that moves may change an import or an adapter here, never the data.
"""

import pytest

import kotonia.model
from testkit.clock import clock
from testkit.scripted import KeywordModel
from testkit.websites import serve
from tests.released import harness


@pytest.fixture(scope="package")
def _server():
    with serve(harness.site) as server:
        yield server


@pytest.fixture
def server(_server):
    """The home's push channel, search engine and model server. It has no model."""
    _server.requests.clear()
    return _server


@pytest.fixture
def old(tmp_path, server):
    """The released home, as $KOTONIA_HOME, 25 minutes after its last run."""
    with clock(harness.NOW):
        yield harness.restore(tmp_path / "home", server.url)


@pytest.fixture
def use_model(monkeypatch):
    """Gives commands a scripted model in place of the one that the released home names."""
    real = kotonia.model.open_model

    def use(make=KeywordModel):
        def open_model(config):  # a module that is first imported now keeps this function, so other homes pass through
            return kotonia.model.LazyModel(make) if config.name == "released" else real(config)

        monkeypatch.setattr(kotonia.model, "open_model", open_model)

    return use
