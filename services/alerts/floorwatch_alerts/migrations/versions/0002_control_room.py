"""The handling of alarms, accounts, the audit log, and what the console shows."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _handle_incidents()
    _add_audit()
    _add_accounts()
    op.add_column("sites", sa.Column("seed", sa.Text))
    op.add_column("sites", sa.Column("secrets", sa.LargeBinary))
    op.execute("UPDATE sites SET seed = json")
    op.create_table(
        "changes",
        sa.Column("sequence", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("message", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "tallies",
        sa.Column("facet", sa.Text, primary_key=True),
        sa.Column("span_h", sa.Integer, primary_key=True),
        sa.Column("start_h", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("total", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "silences",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("message", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "plans",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("width", sa.Integer, nullable=False),
        sa.Column("height", sa.Integer, nullable=False),
        sa.Column("webp", sa.LargeBinary, nullable=False),
    )


def _handle_incidents() -> None:
    """Nobody has answered the alarms so far, so all of them join the queue."""
    op.add_column("incidents", sa.Column("state", sa.Integer, nullable=False, server_default="0"))
    op.add_column("incidents", sa.Column("outcome", sa.Integer, nullable=False, server_default="0"))
    op.add_column(
        "incidents", sa.Column("drill", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("incidents", sa.Column("queue_rank", sa.Integer))
    rank = "3 - severity + CASE WHEN end_s IS NULL THEN 0 ELSE 2 END"
    op.execute(f"UPDATE incidents SET state = 1, queue_rank = {rank} WHERE severity >= 2")
    columns = ["start_s", "id", "type", "severity", "state", "outcome", "drill", "end_s"]
    for name, first in [("incidents_by_start", []), ("incidents_by_camera", ["camera_id"])]:
        op.drop_index(name)
        op.create_index(name, "incidents", first + columns)
    queued = sa.text("queue_rank IS NOT NULL")
    order = ["queue_rank", "start_s", "id"]
    op.create_index("queue", "incidents", order, sqlite_where=queued, postgresql_where=queued)


def _add_audit() -> None:
    op.create_table(
        "audit",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("time_s", sa.Double, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("incident_id", sa.Text),
        sa.Column("camera_id", sa.Text),
        sa.Column("detail", sa.Text, nullable=False),
    )
    for name, column in [("incident", "incident_id"), ("actor", "actor"), ("action", "action")]:
        op.create_index(f"audit_by_{name}", "audit", [column, "id"])
    words = "'the audit log is append-only'"
    refuse = f"BEGIN SELECT RAISE(ABORT, {words}); END"
    if op.get_bind().dialect.name == "postgresql":
        body = f"$$ BEGIN RAISE EXCEPTION {words}; END $$ LANGUAGE plpgsql"
        op.execute(f"CREATE FUNCTION refuse_change() RETURNS trigger AS {body}")
        refuse = "EXECUTE FUNCTION refuse_change()"
    for verb in ("update", "delete"):
        op.execute(f"CREATE TRIGGER no_audit_{verb} BEFORE {verb} ON audit FOR EACH ROW {refuse}")


def _add_accounts() -> None:
    op.create_table(
        "users",
        sa.Column("folded_name", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("password_hash", sa.Text, nullable=False),
    )
    user = sa.ForeignKey("users.folded_name", ondelete="CASCADE")
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("folded_name", sa.Text, user, nullable=False),
        sa.Column("used_s", sa.Double, nullable=False),
    )
    op.create_table(
        "tokens",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("created_s", sa.Double, nullable=False),
    )
