import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError, IntegrityError

from floorwatch_alerts.audit import Entry
from floorwatch_alerts.database import writing
from floorwatch_alerts.delivery import tables  # noqa: F401 - it declares more of them
from floorwatch_alerts.postgresql import connected, migrated
from floorwatch_alerts.store import save
from floorwatch_alerts.tables import NEWEST_MIGRATION, audit, metadata
from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import Incident
from tests.store.postgres import PASSWORD


@pytest.fixture
def engine(database_url):
    with migrated(database_url) as engine:
        yield engine


def test_the_migrations_make_the_declared_tables(engine):
    with engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == NEWEST_MIGRATION


def test_a_track_has_one_open_incident_at_a_time(engine):
    def keep(**fields):
        with writing(engine) as connection:
            save(connection, Incident(track_id=2**62, **fields))

    keep(id="first", revision=1)
    with pytest.raises(IntegrityError):
        keep(id="second", revision=1)
    keep(id="first", revision=2, end_s=0)
    keep(id="second", revision=1)


def test_the_database_itself_keeps_the_audit_log_append_only(engine):
    with writing(engine) as connection:
        Entry(0, "ann", "noted", detail="a\0b").save(connection)
    for change in "UPDATE audit SET actor = 'x'", "DELETE FROM audit", "TRUNCATE audit":
        with pytest.raises(DBAPIError, match="append-only"), writing(engine) as connection:
            connection.exec_driver_sql(change)
    with engine.connect() as connection:
        assert connection.scalars(select(audit.c.detail)).all() == ["a\ufffdb"]


def test_a_password_may_be_typed_raw(database_url):
    raw = database_url.replace("p%40ss%2Fword%231", PASSWORD).replace("postgresql:", "postgres:")
    with connected(f" {raw}\n") as engine, engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT ssl FROM pg_stat_ssl").scalar()


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("word%231", "word%232", "password authentication failed"),
        ("verify-full", "disable", "no encryption"),
        ("127.0.0.1", "localhost", "does not match host name"),
        ("/test_", "/other_", "does not exist"),
        ("postgresql:", "mysql:", "should look like"),
        ("sslmode", "tls", "libpq's settings"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(database_url, right, wrong, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        connected(database_url.replace(right, wrong)).__enter__()
    assert "word%" not in str(refusal.value) and "word#" not in str(refusal.value)
    assert "\n" not in str(refusal.value)
