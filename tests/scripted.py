"""Scripted models, for logic tests and for playing a model that obeys an attacker."""

import re

from kotonia.store.terms import keywords


class ScriptedModel:
    """`answers` is a list, or a function of (messages, schema). `scores` is a function of (messages, options)."""

    name = "scripted"
    context = 4096

    def __init__(self, answers=(), scores=None):
        self.answers = answers if callable(answers) else list(answers)
        self.scores = scores
        self.prompts = []
        self.tokens = 0

    def count(self, text):
        return len(text) // 4 + 1

    def prepare(self, prefix):
        pass

    def score(self, messages, options):
        self._record(messages)
        return self.scores(messages, options)

    def generate(self, messages, *, max_tokens, schema=None, temperature=0.0):
        self._record(messages)
        yield self.answers(messages, schema) if callable(self.answers) else self.answers.pop(0)

    def close(self):
        pass

    def _record(self, messages):
        self.prompts.append(list(messages))
        self.tokens += sum(self.count(message.content) for message in messages)


class KeywordModel(ScriptedModel):
    """Triages by the words that a mail shares with a rule, and gives the mail's subject as its summary."""

    name = "keywords"

    def __init__(self, answers=None):
        super().__init__(answers or self._subject, self._by_keywords)

    def _subject(self, messages, schema):
        found = re.search(r"^Subject: (.*)", shown(messages), re.MULTILINE)
        return found[1] if found else ""

    def _by_keywords(self, messages, options):
        said = stems(shown(messages))
        if topic := re.fullmatch(r'Is it about "(.*)"\?', messages[-1].content):
            return [-0.001, -7.0] if stems(topic[1]) & said else [-7.0, -0.001]
        if messages[-1].content == "Category:":
            return [-1.0 if stems(option) & said else -12.0 for option in options]
        return [-2.0] * len(options)


def shown(messages):
    """The mail that a triage prompt is about; those before it are examples."""
    return next((m.content for m in reversed(messages) if m.content.startswith("<email ")), "")


def stems(text):
    return {word[:4] for word in keywords(text) if len(word) > 3 or not word.isascii()}
