"""Provisional."""

from kotonia.triage import prompt


class Scorer:
    def __init__(self, model, rules):
        self.rules = rules
        self.prefix = prompt.prefix([rule.about for rule in rules])
        model.prepare(self.prefix)

    def score(self, sitting, mail, account, *, asks):
        scores = [
            (r, sitting.yes(prompt.about(r.about)) - 1.5)
            for r in self.rules
            if not r.ignore and r.applies(mail, account)
        ]
        return sorted(scores, key=lambda pair: -pair[1]), []
