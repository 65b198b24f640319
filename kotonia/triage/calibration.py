"""Each question has its own bias. Calibration measures it, so that one threshold serves every rule."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from kotonia.home import bundled
from kotonia.model import Message, Model
from kotonia.store.terms import keywords
from kotonia.triage import prompt
from kotonia.triage.answers import Sitting
from kotonia.triage.trim import own_words
from kotonia.trust import Untrusted

log = logging.getLogger(__name__)

_KINDS = [f" {kind}" for kind in prompt.PRESSING + prompt.CALM]
_OTHERS = [" advertising", " routine", " friendly", " general"]


class Calibrated:
    """The model's answers, less what it says of ordinary mail."""

    def __init__(
        self, model: Model, prefix: Sequence[Message], topics: Sequence[str], asked: Sequence[str]
    ) -> None:
        self._words = {topic: _words(topic) for topic in topics}
        self._options = [word for topic in topics for word in self._words[topic]] + _OTHERS
        rows = []
        for text in _background():
            sitting = Sitting(model, prefix, text, keep=True)
            rows.append([*self._raw(sitting), *(sitting.yes(prompt.about(topic)) for topic in asked)])
