"""The weights that `kotonia eval --fit` has made for the owner's model."""

import tomllib
from pathlib import Path

from pydantic import TypeAdapter

from kotonia.errors import ConfigError
from kotonia.home import Home
from kotonia.home.files import read_text
from kotonia.triage.decide import DEFAULT, Signs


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
