"""How far the replicas have got, for one that starts later."""

from typing import Literal

from sqlalchemy import Connection, Engine, select
from sqlalchemy.dialects.postgresql import insert

from floorwatch_alerts.tables import marks

# The journal's offset up to which all is stored; the latest leader's term; and the sequence up to
# which integrators have been sent every change.
Mark = Literal["offset", "term", "relayed"]


def read_mark(engine: Engine, name: Mark) -> int:
    with engine.connect() as connection:
        return connection.scalar(select(marks.c.value).where(marks.c.name == name)) or 0


def set_mark(name: Mark, value: int, connection: Connection) -> None:
    """Only the offset may fall: a topic that is made anew starts from 0."""
    only_up = None if name == "offset" else marks.c.value < value
    new = insert(marks).values(name=name, value=value)
    connection.execute(
        new.on_conflict_do_update(index_elements=["name"], set_={"value": value}, where=only_up)
    )
