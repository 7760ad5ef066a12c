"""The still objects that operators have silenced. Matching their look is not done here."""

from collections.abc import Callable
from threading import Lock
from typing import Any

from sqlalchemy import Engine, delete, select

from floorwatch_alerts.journal import Journal
from floorwatch_alerts.problems import Missing
from floorwatch_alerts.tables import silences
from floorwatch_alerts.writer import Writer
from floorwatch_common.v1.incident_pb2 import Silence, Silences
from floorwatch_common.v1.journal_pb2 import Line


class Silenced:
    def __init__(
        self, engine: Engine, writer: Writer, journal: Journal, tell: Callable[[Silences], None]
    ) -> None:
        self._writer, self._journal, self._tell, self._lock = writer, journal, tell, Lock()
        with engine.connect() as connection:
            stored = map(Silence.FromString, connection.scalars(select(silences.c.message)))
            self.items = sorted(stored, key=lambda silence: silence.time_s)

    def add(self, silence: Silence) -> None:
        """It is stored with the change that resolved its incident."""
        with self._lock:
            self._become([*self._without(silence.id), silence])

    def remove(self, silence_id: str) -> Silence:
        if not (found := [each for each in self.items if each.id == silence_id]):
            raise Missing("There is no silenced object with that id.")
        with self._journal.noting(Line(unsilenced=silence_id)):
            self.lift(silence_id)
        return found[0]

    def lift(self, silence_id: str) -> None:
        statement = delete(silences).where(silences.c.id == silence_id)
        with self._lock:
            self._writer.write(lambda connection: connection.execute(statement))
            self._become(self._without(silence_id))

    def _without(self, silence_id: str) -> list[Silence]:
        return [each for each in self.items if each.id != silence_id]

    def _become(self, items: list[Silence]) -> None:
        self.items = items
        self._tell(Silences(items=items))


def silence_json(silence: Silence) -> dict[str, Any]:
    names = "id", "camera_id", "incident_id", "by", "time_s", "note"
    return {name: getattr(silence, name) for name in names} | {"xyxy": list(silence.xyxy)}
