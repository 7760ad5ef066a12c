import pytest

from tests.store.postgres import new_database, postgres


@pytest.fixture(scope="package")
def postgres_server():
    with postgres() as url:
        yield url


@pytest.fixture
def database_url(postgres_server):
    return new_database(postgres_server)


@pytest.fixture(autouse=True)
def no_token_from_outside(monkeypatch):
    monkeypatch.delenv("FLOORWATCH_TOKEN", raising=False)
