"""One message that one recipient is owed."""

from dataclasses import dataclass, field
from typing import Any, Literal, cast
from uuid import uuid4

from floorwatch_common.v1.journal_pb2 import Receipt

Form = dict[str, Any]  # An incident as the API gives it.
State = Literal["waiting", "sent", "superseded", "abandoned"]

TEST = "test"
PICTURED = "pictured"
NEWS = frozenset({"noticed", "raised", "rose", "reopened", "escalated"})  # These bring the picture.
ALARMS = NEWS | {"repeated", "reminded", "unshelved"}  # These ask somebody to act.


@dataclass(eq=False)
class Delivery:
    recipient: str
    channel: str
    event: str
    created_s: float
    incident: Form = field(default_factory=dict)  # As it was then. Empty in a test message.
    id: str = field(default_factory=lambda: f"msg_{uuid4().hex}")
    state: State = "waiting"
    attempts: int = 0
    error: str | None = None
    sent_s: float | None = None
    tried_s: float = 0.0
    due_s: float = 0.0

    @property
    def incident_id(self) -> str:
        return str(self.incident.get("id", ""))

    @property
    def receipt(self) -> Receipt:
        names = "id", "recipient", "event", "state", "attempts", "error", "sent_s"
        return Receipt(**{name: getattr(self, name) for name in names})

    def take(self, receipt: Receipt) -> None:
        self.state, self.attempts = cast(State, receipt.state), receipt.attempts
        self.error, self.sent_s = receipt.error or None, receipt.sent_s or None
