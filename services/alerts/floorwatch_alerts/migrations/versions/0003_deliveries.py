"""The outbox of deliveries."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    owner = sa.ForeignKey("incidents.id", ondelete="CASCADE")
    op.create_table(
        "deliveries",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("incident_id", sa.Text, owner, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("recipient", sa.Text, nullable=False),
        sa.Column("channel", sa.Text, nullable=False),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("created_s", sa.Double, nullable=False),
        sa.Column("sent_s", sa.Double),
        sa.Column("incident", sa.Text),
    )
    op.create_index("deliveries_by_incident", "deliveries", ["incident_id"])
    op.create_index("deliveries_by_time", "deliveries", ["created_s"])
    waits = sa.text("state = 'waiting'")
    op.create_index(
        "waiting_deliveries",
        "deliveries",
        ["created_s"],
        sqlite_where=waits,
        postgresql_where=waits,
    )
