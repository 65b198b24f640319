"""One heartbeat in the test's own process."""

from kotonia import heartbeat
from kotonia.model import LazyModel
from testkit.scripted import KeywordModel


def tick(home, model=None):
    return heartbeat.run(home, LazyModel(lambda: model or KeywordModel()))
