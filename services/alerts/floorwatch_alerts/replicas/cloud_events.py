"""What integrators read: CloudEvents 1.0 in JSON. docs/incidents.schema.json describes them."""

import json
from typing import Any
from uuid import uuid4

from floorwatch_alerts.json import as_json, iso
from floorwatch_common.v1.incident_pb2 import Change

CONTENT_TYPE = "application/cloudevents+json; charset=UTF-8"
SOURCE = "/floorwatch"
HEARTBEAT = "heartbeat"  # Its key, which no incident has.


def of_change(change: Change, site_name: str) -> bytes:
    """Drills and camera faults have types of their own, so that neither passes for a casualty."""
    incident, data = change.incident, as_json(change.incident)
    kind = "drill" if incident.drill else "camera" if data["type"] == "camera_fault" else "incident"
    attributes = {
        "id": f"{incident.id}.{incident.revision}",
        "type": f"floorwatch.{kind}.{change.event}",
        "subject": incident.id,
        "revision": incident.revision,
        "drill": incident.drill,
    }
    return _event(attributes, change.time_s, site_name, data)


def of_heartbeat(status: dict[str, Any], site_name: str) -> bytes:
    attributes = {"id": str(uuid4()), "type": f"floorwatch.{HEARTBEAT}"}
    return _event(attributes, status["time_s"], site_name, status)


def _event(attributes: dict[str, Any], time_s: float, site_name: str, data: object) -> bytes:
    common = {"specversion": "1.0", "source": SOURCE, "time": iso(time_s), "site": site_name}
    payload = {"datacontenttype": "application/json", "data": data}
    return json.dumps(common | attributes | payload).encode()
