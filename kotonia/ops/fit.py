"""Fitting the weights in `triage.decide` to one model, from labelled mail."""

import json
from collections.abc import Sequence

import numpy as np

from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.files import write_private
from kotonia.triage.decide import DEFAULT, Signs
from kotonia.triage.weights import load_weights

LEAST = 10  # mails of each label
_PULL = 1.0  # how firmly the default weights hold against the mail's evidence


def fit(examples: Sequence[tuple[Sequence[float], bool]]) -> Signs:
    """Logistic regression by Newton's method, drawn towards the default. Both labels weigh the same."""
    judged = [(each, label) for each, label in examples if each]
    signs, wanted = np.array([each for each, _ in judged]), np.array([label for _, label in judged], dtype=bool)
    if min(wanted.sum(), (~wanted).sum()) < LEAST:
        raise ConfigError(f"Fitting needs at least {LEAST} wanted and {LEAST} unwanted mails that the model judged.")
    balance = np.where(wanted, 0.5 / wanted.mean(), 0.5 / (1 - wanted.mean()))
    prior = np.array(DEFAULT) / 2  # a score of 2 is odds of about e to 1
    weights = np.zeros(len(prior))
    for _ in range(50):
        chance = 1 / (1 + np.exp(-signs @ weights))
        slope = signs.T @ (balance * (chance - wanted)) + _PULL * (weights - prior)
        curve = (signs.T * balance * chance * (1 - chance)) @ signs + _PULL * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    if weights[0] <= 0:
        raise ConfigError("This model's answers do not tell the wanted mail from the rest, so nothing was fitted.")
    return Signs(*(round(float(weight / weights[0]), 2) for weight in weights))  # feedback needs one scale


def save(home: Home, model_name: str, weights: Signs) -> None:
    text = "# From `kotonia eval --fit`. Delete a table to go back to the default weights.\n"
    for name, each in (load_weights(home.weights) | {model_name: weights}).items():
        text += f"\n[{json.dumps(name, ensure_ascii=False)}]\n"
        text += "".join(f"{sign} = {weight}\n" for sign, weight in each._asdict().items())
    write_private(home.weights, text)
