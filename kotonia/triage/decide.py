"""From the model's answers about one mail and one rule to a score. Zero is the threshold. No I/O but the weights."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.files import read_text
from kotonia.store.cards import Point

# A confident model's log-odds run to 30, and say no more than these bounds.
MATCH, USUAL, ACTION, AGAINST = (-6.0, 8.0), (-4.0, 2.0), (-4.0, 2.5), (0.0, 6.0)


class Signs(NamedTuple):
    """What is known of one mail and one rule. The weights have the same fields, and a score is the dot product."""

    match: float  # the log-odds that the mail is a case of the rule, less those for ordinary mail
    action: float  # the log-odds that the owner has to do something
    ruled_out: float  # how surely an Ignore line or the rule's own exception covers the mail
    receipt: float  # 1 if the mail only confirms that all is well, unless the rule asks for such mail
    bulk: float  # 1 for a mass mailing, unless the rule asks for such mail
    base: float  # always 1


DEFAULT = Signs(match=1.0, action=0.5, ruled_out=-2.0, receipt=-2.0, bulk=-2.0, base=-2.25)


def signs(point: Point, *, match: float, usual: float, against: float, bulk: bool, wants_routine: bool) -> Signs:
    """`against` is the highest log-odds among the Ignore lines and the exception."""
    action = _within(point.action, ACTION)
    return Signs(
        match=_within(match, MATCH) - _within(usual, USUAL),
        action=max(action, 0) if wants_routine else action,
        ruled_out=_within(against + 1, AGAINST),
        receipt=float(point.kind == "receipt" and not wants_routine),
        bulk=float(bulk and not wants_routine),
        base=1.0,
    )


def score(found: Signs, weights: Signs) -> float:
    return sum(sign * weight for sign, weight in zip(found, weights, strict=True))


def weights_for(model_name: str, home: Home) -> Signs:
    """Those that the owner fitted to this model, else the default."""
    return load_weights(home.weights).get(model_name, DEFAULT)


def load_weights(path: Path) -> dict[str, Signs]:
    if not path.exists():
        return {}
    try:
        return TypeAdapter(dict[str, Signs], config={"allow_inf_nan": False}).validate_python(
            tomllib.loads(read_text(path))
        )
    except ValueError as error:
        fields = ", ".join(Signs._fields)
        raise ConfigError(
            f"{path} must hold a table for each model, with the numbers {fields}. "
            "Delete it, or run `kotonia eval --fit` again."
        ) from error


def _within(value: float, bounds: tuple[float, float]) -> float:
    return max(bounds[0], min(bounds[1], value))
