import pytest
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text
from sqlalchemy.exc import IntegrityError

from floorwatch_alerts.database import open_sqlite, writing
from floorwatch_alerts.delivery import tables  # noqa: F401 - it declares more of them
from floorwatch_alerts.search import Search
from floorwatch_alerts.store import Store, save
from floorwatch_alerts.tables import NEWEST_MIGRATION, metadata
from floorwatch_common.errors import UserError
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import Incident
from tests.alerts.shift import NOON_S, Shift, fall


@pytest.fixture
def engine(tmp_path):
    engine = open_sqlite(tmp_path / "what? 100%.db")
    yield engine
    engine.dispose()


def keep(engine, incident):
    with writing(engine) as connection:
        save(connection, incident)


def test_the_migrations_make_the_declared_tables(engine):
    with engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == NEWEST_MIGRATION
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_track_has_one_open_incident_at_a_time(engine):
    store = Store(engine)
    keep(engine, Incident(id="first", revision=1, track_id=7))
    with pytest.raises(IntegrityError):
        keep(engine, Incident(id="second", revision=1, track_id=7))
    keep(engine, Incident(id="first", revision=2, track_id=7, end_s=0))
    keep(engine, Incident(id="second", revision=1, track_id=7))
    assert [incident.id for incident in store.find(Search(open=True))] == ["second"]


def test_a_refused_incident_does_not_hold_up_the_others(data_dir):
    with Shift(data_dir) as shift:
        shift.raises(fall(1, track_id=7), fall(2, track_id=7), fall(3))
    with Shift(data_dir) as shift:
        assert shift.ids("/incidents") == ["i3", "i1"]


def test_a_replay_does_not_undo_a_later_change(engine):
    store = Store(engine)
    keep(engine, Incident(id="a", revision=2, end_s=9))
    keep(engine, Incident(id="a", revision=1))
    assert store.incident("a").end_s == 9


def test_the_site_gets_a_new_version_only_when_it_differs(data_dir):
    documents = []
    for name in ["A", "A", "B", "A"]:
        with Shift(data_dir, Site(name=name)) as shift:
            documents.append(shift.desk.site_document)
    assert [document.version for document in documents] == [1, 1, 2, 3]
    assert Site.from_document(documents[2]) == Site(name="B")


def test_what_the_first_release_stored_is_queued_counted_and_can_be_resolved(data_dir):
    data_dir.mkdir()
    first = create_engine(f"sqlite:///{data_dir / 'floorwatch.db'}")
    site = '{"name":"Old","cameras":[{"id":"hall","source":"rtsp://cam.test/a","password":null}]}'
    with first.begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "floorwatch_alerts:migrations")
        command.upgrade(settings, "0001")
        connection.execute(text("INSERT INTO sites VALUES (1, :site)"), {"site": site})
        for each in [fall(1, end_s=NOON_S + 9), fall(2), fall(3, severity="SEVERITY_NOTICE")]:
            row = each.id, 1, each.type, each.severity, "hall", each.track_id, 0, each.start_s
            row += each.end_s or None, each.SerializeToString()
            connection.exec_driver_sql(f"INSERT INTO incidents VALUES (?{', ?' * 9})", row)
    first.dispose()
    with Shift(data_dir, site=None) as shift:
        shift.passes(10)
        assert shift.get("/site")["site"]["name"] == "Old"
        assert shift.ids("/queue") == ["i2", "i1"]
        assert shift.ids("/incidents?state=unacknowledged") == ["i2", "i1"]
        shift.post("/incidents/i1/resolve", outcome="false")
        false_alarms = shift.get("/dashboard")["false_alarms"]
        assert false_alarms == [{"camera_id": "hall", "alarms": 2, "false": 1}]


@pytest.mark.parametrize("change", ["UPDATE audit SET actor = 'x'", "DELETE FROM audit"])
def test_the_database_itself_keeps_the_audit_log_append_only(shift, change):
    shift.post("/drills")
    assert shift.get("/audit")["items"]
    with pytest.raises(IntegrityError, match="append-only"), writing(shift.desk.engine) as database:
        database.exec_driver_sql(change)


def test_a_hook_writes_in_the_incidents_own_transaction_and_cannot_lose_it(data_dir):
    seen = []

    def outbox(connection, change):
        seen.append((change.event, connection.scalar(text("SELECT revision FROM incidents"))))

    def faulty(connection, change):
        connection.execute(text("DELETE FROM changes"))
        raise RuntimeError

    with Shift(data_dir) as shift:
        shift.desk.in_transaction(faulty)
        shift.desk.in_transaction(outbox)
        shift.raises(fall()).passes(30).passes(30)
    assert seen == [("raised", 1), ("repeated", 2), ("escalated", 3)]
    with Shift(data_dir) as shift:
        assert len(shift.desk.ledger.changes_after(0, limit=9)) == 3


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "site.db").write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match=r"site\.db: file is not a database"):
        open_sqlite(tmp_path / "site.db")


def test_a_database_from_a_newer_release_is_left_alone(engine, tmp_path):
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UserError, match="newer floorwatch"):
        open_sqlite(tmp_path / "what? 100%.db")
