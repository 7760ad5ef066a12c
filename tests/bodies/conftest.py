import pytest

from floorwatch_detector.cache import fetch
from floorwatch_detector.models import Models


@pytest.fixture(scope="session")
def models():
    return Models(fetch())
