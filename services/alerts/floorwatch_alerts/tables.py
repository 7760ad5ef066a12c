"""The database's tables. Each change here needs a migration in migrations/versions."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

NEWEST_MIGRATION = "0001"
IS_OPEN = text("end_s IS NULL")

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
    Index("incidents_by_start", "start_s", "id"),
    Index("incidents_by_camera", "camera_id", "start_s", "id"),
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
)
