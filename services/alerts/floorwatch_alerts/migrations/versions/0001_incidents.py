"""Incidents, their snapshots, and the versions of the site."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "incidents",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("type", sa.Integer, nullable=False),
        sa.Column("severity", sa.Integer, nullable=False),
        sa.Column("camera_id", sa.Text, nullable=False),
        sa.Column("track_id", sa.BigInteger, nullable=False),
        sa.Column("track_born_s", sa.Double, nullable=False),
        sa.Column("start_s", sa.Double, nullable=False),
        sa.Column("end_s", sa.Double),
        sa.Column("message", sa.LargeBinary, nullable=False),
    )
    op.create_index("incidents_by_start", "incidents", ["start_s", "id"])
    op.create_index("incidents_by_camera", "incidents", ["camera_id", "start_s", "id"])
    is_open = sa.text("end_s IS NULL")
    for name, columns, unique in [
        ("open_incidents", ["start_s", "id"], False),
        ("one_open_incident_a_track", ["camera_id", "track_id", "track_born_s"], True),
    ]:
        op.create_index(
            name,
            "incidents",
            columns,
            unique=unique,
            sqlite_where=is_open,
            postgresql_where=is_open,
        )
    owner = sa.ForeignKey("incidents.id", ondelete="CASCADE")
    op.create_table(
        "snapshots",
        sa.Column("incident_id", sa.Text, owner, primary_key=True),
        sa.Column("jpeg", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "sites",
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("json", sa.Text, nullable=False),
    )
