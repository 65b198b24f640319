import pytest

from tests.push import recorder


@pytest.fixture
def phone():
    with recorder() as server:
        yield server
