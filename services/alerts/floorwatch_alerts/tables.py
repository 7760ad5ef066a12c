"""The database's tables. Each change here needs a migration in migrations/versions."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

NEWEST_MIGRATION = "0005"
IS_OPEN = text("end_s IS NULL")
IS_QUEUED = text("queue_rank IS NOT NULL")
FILTERS = ("type", "severity", "state", "outcome", "drill", "end_s")  # So no search reads rows.

metadata = MetaData()

# The message is the record. The other columns repeat what is searched or constrained.
incidents = Table(
    "incidents",
    metadata,
    Column("id", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("type", Integer, nullable=False),
    Column("severity", Integer, nullable=False),
    Column("camera_id", Text, nullable=False),
    Column("track_id", BigInteger, nullable=False),
    Column("track_born_s", Double, nullable=False),
    Column("start_s", Double, nullable=False),
    Column("end_s", Double),
    Column("message", LargeBinary, nullable=False),
    Column("state", Integer, nullable=False, server_default="0"),
    Column("outcome", Integer, nullable=False, server_default="0"),
    Column("drill", Boolean, nullable=False, server_default=false()),
    Column("queue_rank", Integer),
    Index("incidents_by_start", "start_s", "id", *FILTERS),
    Index("incidents_by_camera", "camera_id", "start_s", "id", *FILTERS),
    Index(
        "queue", "queue_rank", "start_s", "id", sqlite_where=IS_QUEUED, postgresql_where=IS_QUEUED
    ),
    Index("open_incidents", "start_s", "id", sqlite_where=IS_OPEN, postgresql_where=IS_OPEN),
    Index(
        "one_open_incident_a_track",
        "camera_id",
        "track_id",
        "track_born_s",
        unique=True,
        sqlite_where=IS_OPEN,
        postgresql_where=IS_OPEN,
    ),
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("incident_id", Text, ForeignKey("incidents.id", ondelete="CASCADE"), primary_key=True),
    Column("jpeg", LargeBinary, nullable=False),
)

sites = Table(
    "sites",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("json", Text, nullable=False),
    Column("seed", Text),  # What the site file and command line last said.
    Column("secrets", LargeBinary),  # Encrypted, and only in the newest version.
)

# The latest changes, for WebSocket clients that come back.
changes = Table(
    "changes",
    metadata,
    Column("sequence", BigInteger, primary_key=True, autoincrement=False),
    Column("message", LargeBinary, nullable=False),
)

# Triggers refuse every UPDATE, DELETE and TRUNCATE.
audit = Table(
    "audit",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("time_s", Double, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("incident_id", Text),
    Column("camera_id", Text),
    Column("detail", Text, nullable=False),
    Index("audit_by_incident", "incident_id", "id"),
    Index("audit_by_actor", "actor", "id"),
    Index("audit_by_action", "action", "id"),
)

# Running sums for the dashboard, by the hour, the day and so on.
tallies = Table(
    "tallies",
    metadata,
    Column("facet", Text, primary_key=True),
    Column("span_h", Integer, primary_key=True),
    Column("start_h", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("total", Double, nullable=False),
    sqlite_with_rowid=False,
)

users = Table(
    "users",
    metadata,
    Column("folded_name", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("password_hash", Text, nullable=False),
)

# Of a session or token, only the SHA-256 is kept.
sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column(
        "folded_name", Text, ForeignKey(users.c.folded_name, ondelete="CASCADE"), nullable=False
    ),
    Column("used_s", Double, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("id", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("created_s", Double, nullable=False),
)

silences = Table(
    "silences",
    metadata,
    Column("id", Text, primary_key=True),
    Column("message", LargeBinary, nullable=False),
)

plans = Table(
    "plans",
    metadata,
    Column("id", Text, primary_key=True),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("webp", LargeBinary, nullable=False),
    Column("floor", Text, nullable=False, server_default=""),  # Empty for the first floor.
)

# How far the replicas have got with what they share, by name.
marks = Table(
    "marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)
