"""The still objects that operators have silenced. Matching their look is not done here."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from sqlalchemy import Engine, delete, insert, select

from floorwatch_alerts.problems import Missing
from floorwatch_alerts.tables import silences
from floorwatch_alerts.writer import Writer
from floorwatch_common.v1.incident_pb2 import Silence, Silences


class Silenced:
    def __init__(self, engine: Engine, writer: Writer, tell: Callable[[Silences], None]) -> None:
        self._writer, self._tell, self._lock = writer, tell, Lock()
        with engine.connect() as connection:
            stored = map(Silence.FromString, connection.scalars(select(silences.c.message)))
            self.items = sorted(stored, key=lambda silence: silence.time_s)

    def add(self, silence: Silence) -> None:
        statement = insert(silences).values(id=silence.id, message=silence.SerializeToString())
        with self._lock:
            self._become([*self.items, silence], statement)

    def remove(self, silence_id: str) -> Silence:
        with self._lock:
            if not (found := [each for each in self.items if each.id == silence_id]):
                raise Missing("There is no silenced object with that id.")
            rest = [each for each in self.items if each.id != silence_id]
            self._become(rest, delete(silences).where(silences.c.id == silence_id))
        return found[0]

    def _become(self, items: list[Silence], statement: Any) -> None:
        self.items = items
        self._writer.write(lambda connection: connection.execute(statement))
        self._tell(Silences(items=items))


def silence_json(silence: Silence) -> dict[str, Any]:
    names = "id", "camera_id", "incident_id", "by", "time_s", "note"
    return {name: getattr(silence, name) for name in names} | {"xyxy": list(silence.xyxy)}
