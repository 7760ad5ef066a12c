import secrets
import subprocess
import sys
from contextlib import closing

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
from floorwatch_alerts.writer import Writer
from floorwatch_common.errors import UserError
from floorwatch_common.v1.incident_pb2 import Incident
from tests.cli.commands import floorwatch
from tests.delivery.servers import eventually
from tests.store.postgres import PASSWORD

pytestmark = pytest.mark.cluster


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


def test_replicas_that_start_together_migrate_once_and_agree_on_the_site(database_url):
    script = (
        "import sys; from floorwatch_alerts.postgresql import migrated;"
        "from floorwatch_alerts.sites.versions import Site, Versions;"
        "import alembic.command; print(flush=True); input()\n"
        "with migrated(sys.argv[1]) as engine: print(Versions(engine, str, Site(name='A')).version)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    all_ = [subprocess.Popen([sys.executable, "-c", script, database_url], **pipes) for _ in "abc"]
    for each in all_:
        each.stdout.readline()
    for each in all_:
        print(file=each.stdin, flush=True)
    assert [each.communicate()[0] for each in all_] == ["1\n"] * 3


def test_the_migration_job_says_why_it_failed(database_url, monkeypatch):
    for url, status, words in (database_url, 0, "up to date"), ("", 1, "URL is not set"):
        monkeypatch.setenv("FLOORWATCH_DATABASE_URL", url)
        job = floorwatch("database", "migrate")
        assert job.returncode == status and words in job.stdout + job.stderr


def test_a_write_waits_out_the_servers_faults_but_not_its_own(engine):
    def execute(statement):
        return lambda connection: connection.exec_driver_sql(statement)

    with closing(Writer(engine)) as writer:
        writer.write(Entry(0, secrets.token_hex(9000), "too long for its index").save)
        writer.write(execute("INSERT INTO later VALUES (1)"))
        writer.write(Entry(0, "ann", "noted").save)
        eventually(lambda: "does not exist" in writer.failure)
        with writing(engine) as connection:
            connection.exec_driver_sql("CREATE TABLE later (number int)")
    with engine.connect() as connection:
        assert connection.scalars(select(audit.c.actor)).all() == ["ann"]
        assert connection.exec_driver_sql("SELECT * FROM later").all() == [(1,)]
