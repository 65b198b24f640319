"""Scripted models, for logic tests and for playing a model that obeys an attacker."""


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
