import pytest
from argon2 import PasswordHasher

from tests.alerts.shift import Shift


@pytest.fixture(autouse=True)
def no_token_from_outside(monkeypatch):
    monkeypatch.delenv("FLOORWATCH_TOKEN", raising=False)


@pytest.fixture
def quick_hashes(monkeypatch):
    """The same Argon2 at a thousandth of the cost, for tests that log in many times."""
    monkeypatch.setattr("floorwatch_alerts.accounts._hasher", PasswordHasher(1, 64, 1))


@pytest.fixture
def shift(data_dir):
    with Shift(data_dir) as shift:
        yield shift
