import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from kotonia.home import Home
from kotonia.model import download
from kotonia.store.db import connect
from testkit.parts import missing
from tests.stories import story_in

pytest_plugins = ["testkit.dovecot"]

ENCODER = download.location(download.ENCODER)  # in the real cache

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _apart_from_the_owner(tmp_path, monkeypatch):
    monkeypatch.setenv("KOTONIA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def home():
    home = Home.find()
    home.create()
    return home


@pytest.fixture
def db(home):
    with connect(home.database) as db:
        yield db


@pytest.fixture
def story(home):
    with story_in(home) as story:
        yield story


@pytest.fixture
def encoder():
    """The real embedding model, in the test's own cache."""
    (link := download.location(download.ENCODER)).parent.mkdir(parents=True)
    link.symlink_to(ENCODER if ENCODER.exists() else missing("the embedding model"))


@pytest.fixture
def kotonia():
    """Runs the real program, with no terminal."""

    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "kotonia", *map(str, arguments)]
        env = os.environ | {"COLUMNS": "200"}
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=600, env=env)

    return run
