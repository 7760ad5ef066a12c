import pytest

from tests.cluster import servers


@pytest.fixture(scope="module")
def kafka_url():
    with servers.kafka() as broker:
        yield broker.url
