import pytest

from floorwatch_detector.cache import fetch
from tests.deploy.triton import triton as triton


@pytest.fixture(scope="session")
def models():
    return fetch()
