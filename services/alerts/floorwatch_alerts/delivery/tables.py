"""Delivery's table. Each change here needs a migration."""

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text, text

from floorwatch_alerts.tables import metadata

IS_WAITING = text("state = 'waiting'")

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Text, primary_key=True),
    Column("incident_id", Text, ForeignKey("incidents.id", ondelete="CASCADE"), nullable=False),
    Column("revision", Integer, nullable=False),
    Column("recipient", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("error", Text),
    Column("created_s", Double, nullable=False),
    Column("sent_s", Double),
    Column("incident", Text),  # Its JSON at that revision, kept only while the message waits.
    Index("deliveries_by_incident", "incident_id"),
    Index("deliveries_by_time", "created_s"),
    Index("waiting_deliveries", "created_s", sqlite_where=IS_WAITING, postgresql_where=IS_WAITING),
)
