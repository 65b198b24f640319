"""Scripted models, for logic tests and for playing a model that obeys an attacker."""

import math
import re
from datetime import date

from kotonia.cards import section
from kotonia.cards.prompt import WORDS
from kotonia.text.amounts import with_bare_numbers
from kotonia.text.dates import due_date, find_dates
from kotonia.text.sentences import is_asking
from kotonia.text.words import keywords
from kotonia.triage import topics

YES, NO = [-0.001, -7.0], [-7.0, -0.001]


class ScriptedModel:
    """`answers` is a list, or a function of (messages, schema). `scores` is a function of (messages, options)."""

    name = "scripted"
    context = 4096
    together = 8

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

    def score_each(self, questions):
        return [self.score(*question) for question in questions]

    def line_each(self, prompts, *, max_tokens):
        return ["".join(self.generate(each, max_tokens=max_tokens)).strip().partition("\n")[0] for each in prompts]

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
    nature, nature_lead = "Genuine", 9.0

    def __init__(self, answers=None):
        super().__init__(answers or self._subject, self._by_keywords)

    def line_each(self, prompts, *, max_tokens):
        return [self._line(messages, max_tokens) for messages in prompts]

    def _line(self, messages, max_tokens):
        if about := about_facts(messages):
            self._record(messages)
            return self.fact_line(*about, shown(messages).partition("\n</email")[0])
        if is_about_a_rule(messages):
            return self.rule_line(messages[-2].content)
        if asked(messages) != "Quote:":
            return super().line_each([messages], max_tokens=max_tokens)[0]
        self._record(messages)
        body = shown(messages).partition("\nSubject:")[2].partition("\n</email")[0].splitlines()[1:]
        return max(body, key=len, default="")[:40]

    def _subject(self, messages, schema):
        found = re.search(r"^Subject: (.*)", shown(messages), re.MULTILINE)
        return found[1] if found else ""

    def _by_keywords(self, messages, options):
        if " Genuine" in options:
            return [-self.nature_lead * (each != f" {self.nature}") for each in options]
        if about := about_facts(messages):
            return self.fact_scores(*about, shown(messages).partition("\n</email")[0])
        question, mail = asked(messages), shown(messages).removesuffix(WORDS["ask"])
        if wish := re.fullmatch(r'(?:Wish:|Is it just one of) "(.*)". (?:Match|Answer):', question):
            return YES if stems(wish[1]) & stems(mail.removeprefix("<email")) else NO
        if question == "Action needed:":
            return [-0.3, -1.3] if re.search(r"[?？]|[Pp]lease|ください", mail) else [-1.3, -0.3]
        return [-2.0] * len(options)

    def rule_line(self, topic):
        """What the rule is about."""
        return "other"

    def fact_scores(self, name, value, mail):
        """The largest sum is owed, and only the day that the mail labels as due is a deadline."""
        if name == "bill":
            return [0.0, -9.0]
        if name == "deadline":
            return YES if value in _due_words(mail) else NO
        return [-1.0, -1.0] if name == "asks" and is_asking(value) else NO

    def fact_line(self, name, value, mail):
        if name in ("balance", "sum_paid"):
            largest = max(with_bare_numbers(mail), key=lambda each: (not each.credit, each.value))
            return mail[largest.start : largest.end]
        return next(iter(_due_words(mail)), "") if name == "owed" else ""


def _due_words(mail):
    due = due_date(mail, today := date(2026, 12, 1))
    return [" ".join(mail[each.start : each.end].split()) for each in find_dates(mail, today) if due in each.days]


_FACT_QUESTIONS = {name: question for name, (question, _) in section.WORDS["open"].items()}
_FACT_QUESTIONS |= {name: section.WORDS["yes_or_no"].format(each) for name, each in section.WORDS["closed"].items()}
_FACT_QUESTIONS |= {name: section.WORDS["one_word"].format(each[0]) for name, each in section.WORDS["either"].items()}


def about_facts(messages):
    """The name of the question in facts.toml and the first value in it, if the prompt is one of those."""
    if messages[0].content == section.WORDS["alone"]["instruction"]:
        return "unpaid", messages[-2].content.rpartition('" ')[2]
    if messages[0].content != section.WORDS["instruction"]:
        return None
    for name, question in _FACT_QUESTIONS.items():
        pattern = re.escape(question).replace(r"\{\}", "(.*?)")
        if found := re.fullmatch(pattern, messages[1].content.rpartition("\n")[2]):
            return name, next(iter(found.groups()), "")
    raise AssertionError("not a question of facts.toml")


def is_about_a_rule(messages):
    return messages[0].content == topics.WORDS["about"]["instruction"]


def asked(messages):
    """The line of the card that the model is to complete."""
    return messages[-1].content.rpartition("\n")[2]


def shown(messages):
    """The mail that a triage prompt is about; those before it are examples."""
    return next((m.content for m in reversed(messages) if m.content.startswith("<email ")), "")


def stems(text):
    return {word[:4] for word in keywords(text) if len(word) > 3 or not word.isascii()}


class FormModel(KeywordModel):
    """Fills in the checklist's forms. An answer is a word, or the chance of each choice, or a function of the line."""

    def __init__(self, answers):
        super().__init__()
        usual = {
            "Heading": "group",
            "Kind": "alert",
            "Stance": "neither",
            "Decides": "topic",
            "Counts": "every",
            "Not Cc": "No",
            "Wake": "No",
            "Look": "email",
            "Count": "one",
            "Requests": "one",
            "About": "it",
        }
        self.form = usual | answers
        self.lines = []  # that it was asked about

    def score(self, messages, options):
        if shown(messages) or asked(messages).startswith("Advertising"):
            return super().score(messages, options)
        answer = self._answer(messages)
        chances = answer if isinstance(answer, dict) else {answer: 1}
        return [math.log(chances.get(option.strip(), 1e-6)) for option in options]

    def _line(self, messages, max_tokens):
        triage = shown(messages) or asked(messages) == "Cases:" or is_about_a_rule(messages)
        return super()._line(messages, max_tokens) if triage else self._answer(messages)

    def _answer(self, messages):
        self._record(messages)
        self.lines.append(text := messages[-2].content)
        answer = self.form.get(asked(messages).removesuffix(":"), "none")
        return answer(text) if callable(answer) else answer
