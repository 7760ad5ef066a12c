import pytest

from tests.media.room import opened
from tests.media.studio import Studio, filmed


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """Forty seconds of H.264."""
    return filmed(tmp_path_factory.mktemp("film"))


@pytest.fixture
def studio(tmp_path):
    studio = Studio(tmp_path)
    yield studio
    studio.renders.close()


@pytest.fixture
def room(data_dir):
    with opened(data_dir) as room:
        yield room
