import pytest

from testkit.push import recorder


@pytest.fixture
def phone():
    with recorder() as server:
        yield server
