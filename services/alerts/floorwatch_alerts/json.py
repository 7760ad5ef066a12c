"""The one JSON form of an incident."""

from datetime import UTC, datetime
from typing import Any

from floorwatch_common.v1.incident_pb2 import Incident, IncidentType, Severity, Sign

LIVE_FROM_S = 1e9  # Live times are Unix times. No recording is 31 years long.


def as_json(incident: Incident) -> dict[str, Any]:
    times_s = {
        "start": incident.start_s,
        "down": incident.down_s if incident.HasField("down_s") else None,
        "raised": incident.raised_s,
        "updated": incident.updated_s,
        "end": incident.end_s if incident.HasField("end_s") else None,
    }
    form = {
        "id": incident.id,
        "revision": incident.revision,
        "type": IncidentType.Name(incident.type).removeprefix("INCIDENT_TYPE_").lower(),
        "severity": Severity.Name(incident.severity).removeprefix("SEVERITY_").lower(),
        "signs": [Sign.Name(sign).removeprefix("SIGN_").lower() for sign in incident.signs],
        "open": not incident.HasField("end_s"),
        "camera_id": incident.camera_id,
        "place": incident.place,
        "person_id": incident.person_id,
        "confidence": round(incident.confidence, 3),
        "reasons": list(incident.reasons),
        "xyxy": [round(edge, 4) for edge in incident.xyxy],
        "has_snapshot": incident.has_snapshot,
    }
    for name, time_s in times_s.items():
        form[f"{name}_s"] = None if time_s is None else round(time_s, 3)
    if incident.start_s >= LIVE_FROM_S:
        form |= {f"{name}_time": _iso(time_s) for name, time_s in times_s.items()}
    return form


def _iso(time_s: float | None) -> str | None:
    if time_s is None:
        return None
    return datetime.fromtimestamp(time_s, UTC).isoformat(timespec="milliseconds")
