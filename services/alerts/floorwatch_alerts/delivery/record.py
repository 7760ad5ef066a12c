"""One message that one recipient is owed."""

from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import uuid4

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
