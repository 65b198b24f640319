"""Each question has its own bias. Calibration measures it on ordinary mail, so that one threshold fits every rule."""

import logging
import math
import re
from collections.abc import Sequence
from statistics import median

from kotonia.home import bundled
from kotonia.model import Model
from kotonia.store.terms import keywords
from kotonia.triage import prompt
from kotonia.triage.answers import SURE, Sitting
from kotonia.triage.trim import own_words
from kotonia.trust import Untrusted

log = logging.getLogger(__name__)


class Calibrated:
    """Answers about a mail, as log-odds above what the model says of ordinary mail."""

    def __init__(self, model: Model, wanted: Sequence[str], ignored: Sequence[str]) -> None:
        self.prefix = prompt.prefix([*wanted, *ignored])
        self._words = {topic: _words(topic) for topic in (*wanted, *ignored)}
        others = [f" {other.split()[0]}" for other in prompt.OTHER_CATEGORIES]
        self._options = [word for words in self._words.values() for word in words] + others
        ordinary = [Sitting(model, self.prefix, text, keep=True) for text in _ordinary_mail()]
        if not ordinary[-1].known:
            log.info("Calibrating for these rules: seconds on a GPU, a minute or two on a CPU. The result is kept.")
        model.prepare(self.prefix)
        questions = [prompt.ATTENTION, *map(prompt.about, wanted)]
        answers = [(self._categories(each), {q: each.yes(q) for q in questions}) for each in ordinary]
        self._usual_word = {word: median(words[word] for words, _ in answers) for word in self._options}
        self._usual_yes = {question: median(yeses[question] for _, yeses in answers) for question in questions}
        self._usual_share = {
            topic: median(_together(words, self._words[topic]) for words, _ in answers) for topic in ignored
        }

    def yes(self, sitting: Sitting, question: str) -> float:
        # A model that is sure of its No has no bias to remove.
        return sitting.yes(question) - max(-SURE / 2, min(SURE / 2, self._usual_yes[question]))

    def is_sure(self, topic: str) -> bool:
        """Whether the model firmly denies that ordinary mail is about the topic, as larger models do."""
        return self._usual_yes[prompt.about(topic)] <= -SURE

    def named(self, sitting: Sitting, topic: str) -> float:
        """How much likelier than usual the model is to name the category with one of the topic's words."""
        words = self._categories(sitting)
        return max(words[word] - self._usual_word[word] for word in self._words.get(topic, [f" {topic}"]))

    def share(self, sitting: Sitting, topic: str) -> float:
        """The same for all of the topic's words together, so that one stray word cannot silence a mail."""
        return _together(self._categories(sitting), self._words[topic]) - self._usual_share[topic]

    def _categories(self, sitting: Sitting) -> dict[str, float]:
        """One question serves all rules."""
        return dict(zip(self._options, sitting.ask(prompt.CATEGORY, self._options), strict=True))


def _words(topic: str) -> list[str]:
    """The words with which an answer could begin to name the topic."""
    words = [word.strip(",") for word in prompt.category(topic).split()[:1]]
    words += [word for word in keywords(topic) if len(word) > 2 or not word.isascii()]
    forms = (form for word in words for form in (word, re.sub("ies$", "y", word), word.removesuffix("s")))
    return list(dict.fromkeys(f" {form}" for form in forms)) or [" other"]


def _together(logs: dict[str, float], words: Sequence[str]) -> float:
    top = max(logs[word] for word in words)
    return top + math.log(sum(math.exp(logs[word] - top) for word in words))


def _ordinary_mail() -> list[Untrusted]:
    from kotonia.mail.mime import parse_file  # heavy, and an idle run does not calibrate

    mails = map(parse_file, sorted(bundled("calibration").glob("*.eml")))
    return [prompt.email(mail, own_words(mail)) for mail in mails]
