"""What a delivery says: in words for people, and in JSON for programs."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

from floorwatch_alerts.delivery.record import ALARMS, TEST, Delivery, Form
from floorwatch_common.incident_types import CONDUCT
from floorwatch_common.site import Site

LATE_AFTER_S = 120
MAX_PLACE_CHARACTERS = 100
UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]+")
OPENINGS = {
    "rose": "Now {severity}",
    "reopened": "{severity}, down again",
    "escalated": "{severity}, unanswered",
    "repeated": "{severity}, unanswered",
    "reminded": "{severity}, still down",
    "unshelved": "{severity}, off the shelf",
    "pictured": "Picture",
    "ended": "Seen up again",
    "noted": "Note",
}
FAULT_OPENINGS = OPENINGS | {"reminded": "{severity}, still not mended", "ended": "Over"}
CONDUCT_OPENINGS = OPENINGS | {
    "reopened": "{severity}, again",
    "reminded": "{severity}, still going on",
    "ended": "Over",
}


@dataclass(frozen=True)
class Message:
    delivery: Delivery
    site: Site
    public_url: str
    now_s: float
    jpeg: bytes | None = None

    @property
    def title(self) -> str:
        event, incident = self.delivery.event, self.delivery.incident
        if event == TEST:
            return "TEST: a message from floorwatch"
        openings = FAULT_OPENINGS if "fault" in incident else OPENINGS
        openings = CONDUCT_OPENINGS if incident["type"] in CONDUCT else openings
        opening = openings.get(event, "{severity}" if event in ALARMS else event.capitalize())
        opening = opening.format(severity=incident["severity"].upper())
        place = one_line(incident["place"] or incident["camera_id"])[:MAX_PLACE_CHARACTERS]
        what = f"{opening}: {incident['type'].replace('_', ' ')} at {place}"
        return f"DRILL. {what}" if _is_drill(incident) else what

    @property
    def body(self) -> str:
        incident = self.delivery.incident
        lines = self._account(incident) if incident else ["This is a test. Nobody is hurt."]
        site = self.site.name and f"Site: {self.site.name}"
        return "\n".join(one_line(line) for line in [*lines, site, self.link] if line)

    @property
    def link(self) -> str:
        page = f"#/alarms/{quote(self.delivery.incident_id)}" if self.delivery.incident else ""
        return f"{self.public_url.rstrip('/')}/{page}"

    @property
    def json(self) -> bytes:
        """In the shape that Standard Webhooks recommends."""
        delivery = self.delivery
        kind = "drill" if delivery.incident.get("drill") else "incident"
        created = datetime.fromtimestamp(delivery.created_s, UTC)
        payload = {
            "id": delivery.id,
            "type": f"{kind}.{delivery.event}" if delivery.incident else TEST,
            "timestamp": created.isoformat(timespec="milliseconds"),
            "site": self.site.name,
            "title": self.title,
            "url": self.link,
            "data": delivery.incident,
        }
        return json.dumps(payload).encode()

    def _account(self, incident: Form) -> list[str]:
        late_s = self.now_s - self.delivery.created_s
        raised = self.site.local_time(incident["raised_s"])
        return [
            "DRILL. Nobody is hurt." if _is_drill(incident) else "",
            f"This message is {late_s / 60:.0f} minutes late." if late_s >= LATE_AFTER_S else "",
            _handling(incident),
            *(f"Note from {note['by']}: {note['text']}" for note in incident["notes"][-1:]),
            "; ".join(incident["reasons"]),
            f"Camera {incident['camera_id']}, {raised:%Y-%m-%d %H:%M:%S %Z}",
        ]


def one_line(text: str) -> str:
    """With nothing that could start a header, break XML or turn the line round."""
    return UNPRINTABLE.sub(" ", text).strip()


def _is_drill(incident: Form) -> bool:
    return bool(incident["drill"] or incident["outcome"] == "drill")


def _handling(incident: Form) -> str:
    said = {
        "unacknowledged": "Nobody has acknowledged it.",
        "acknowledged": f"Acknowledged by {incident['acknowledged_by']}.",
        "shelved": f"Shelved by {incident['shelved_by']}.",
        "resolved": f"Resolved as {incident['outcome']} by {incident['resolved_by']}.",
    }.get(incident["state"], "")
    return f"{said} Assigned to {incident['assignee']}." if incident["assignee"] else said
