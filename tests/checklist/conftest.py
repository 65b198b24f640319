import pytest

from kotonia.checklist.load import load_checklist
from kotonia.home.config import load_config
from testkit.scripted import FormModel


@pytest.fixture
def read(home, db):
    """Reads these lines, with a model that gives these answers."""
    accounts = "".join(f'[[accounts]]\nname = "{name}"\nmaildir = "{name}"\n' for name in ("personal", "work"))
    home.config.write_text(f'timezone = "UTC"\n{accounts}')

    def reading(text, **answers):
        home.checklist.write_text(text)
        return load_checklist(home, load_config(home), db, FormModel(answers))

    return reading
