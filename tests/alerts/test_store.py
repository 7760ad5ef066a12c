import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_mock_engine
from sqlalchemy.exc import IntegrityError

from floorwatch_alerts.database import open_sqlite
from floorwatch_alerts.ledger import Ledger
from floorwatch_alerts.store import Search, Store
from floorwatch_alerts.tables import NEWEST_MIGRATION, metadata
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident


@pytest.fixture
def engine(tmp_path):
    engine = open_sqlite(tmp_path / "what? 100%.db")
    yield engine
    engine.dispose()


def test_the_migrations_make_the_declared_tables(engine):
    with engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == NEWEST_MIGRATION
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_postgresql_is_given_the_same_rule_for_open_incidents():
    statements = []
    engine = create_mock_engine("postgresql://", lambda sql, *_: statements.append(sql))
    metadata.create_all(engine, checkfirst=False)
    written = [str(statement.compile(dialect=engine.dialect)) for statement in statements]
    assert any("UNIQUE INDEX" in sql and "WHERE end_s IS NULL" in sql for sql in written)


def test_a_track_has_one_open_incident_at_a_time(engine):
    store = Store(engine)
    store.save(Incident(id="first", revision=1, track_id=7))
    with pytest.raises(IntegrityError):
        store.save(Incident(id="second", revision=1, track_id=7))
    store.save(Incident(id="first", revision=2, track_id=7, end_s=0))
    store.save(Incident(id="second", revision=1, track_id=7))
    assert [incident.id for incident in store.find(Search(open=True))] == ["second"]


def test_a_refused_incident_does_not_hold_up_the_others(engine):
    ledger = Ledger(Store(engine))
    for name, track in [("first", 7), ("double", 7), ("other", 8)]:
        ledger.record(Incident(id=name, track_id=track), b"picture")
    ledger.close()
    assert {incident.id for incident in Store(engine).find(Search())} == {"first", "other"}


def test_a_replay_does_not_undo_a_later_change(engine):
    store = Store(engine)
    store.save(Incident(id="a", revision=2, end_s=9))
    store.save(Incident(id="a", revision=1))
    assert store.incident("a").end_s == 9


def test_the_site_gets_a_new_version_only_when_it_differs(engine):
    documents = [Store(engine).import_site(Site(name=name)) for name in ["A", "A", "B", "A"]]
    assert [document.version for document in documents] == [1, 1, 2, 3]
    assert Site.from_document(documents[2]) == Site(name="B")


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "site.db").write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match=r"site\.db: file is not a database"):
        open_sqlite(tmp_path / "site.db")


def test_a_database_from_a_newer_release_is_left_alone(engine, tmp_path):
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer floorwatch"):
        open_sqlite(tmp_path / "what? 100%.db")
