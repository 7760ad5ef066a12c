"""The one JSON form of an incident."""

from datetime import UTC, datetime
from typing import Any

from floorwatch_alerts.health.words import name_of
from floorwatch_alerts.lifecycle import is_open, state
from floorwatch_alerts.names import OUTCOMES, SEVERITIES, SIGNS, TYPES
from floorwatch_alerts.whereabouts import whereabouts_json
from floorwatch_common.v1.incident_pb2 import Incident
from floorwatch_common.watching import LIVE_FROM_S

_WHO = ("acknowledged_by", "assignee", "shelved_by", "escalated_to", "resolved_by")
_WHEN = ("acknowledged_s", "answered_after_s", "shelved_until_s", "resolved_s")


def as_json(incident: Incident) -> dict[str, Any]:
    times_s = {
        "start": incident.start_s,
        "down": incident.down_s if incident.HasField("down_s") else None,
        "raised": incident.raised_s,
        "updated": incident.updated_s,
        "end": None if is_open(incident) else incident.end_s,
    }
    form = {
        "id": incident.id,
        "revision": incident.revision,
        "type": TYPES[incident.type],
        "severity": SEVERITIES[incident.severity],
        "signs": [SIGNS[sign] for sign in incident.signs],
        "open": is_open(incident),
        "camera_id": incident.camera_id,
        "place": incident.place,
        "person_id": incident.person_id,
        "confidence": round(incident.confidence, 3),
        "reasons": list(incident.reasons),
        "xyxy": [round(edge, 4) for edge in incident.xyxy],
        "has_snapshot": incident.has_snapshot,
        **whereabouts_json(incident),
    }
    if incident.fault:
        form |= {"fault": name_of(incident.fault), "camera_ids": list(incident.camera_ids)}
    for name, time_s in times_s.items():
        form[f"{name}_s"] = None if time_s is None else round(time_s, 3)
    is_live = incident.start_s >= LIVE_FROM_S
    if is_live:
        form |= {f"{name}_time": iso(time_s) for name, time_s in times_s.items()}
    return form | _handling(incident) if is_live or incident.HasField("handling") else form


def _handling(incident: Incident) -> dict[str, Any]:
    handling = incident.handling
    given = {field.name: value for field, value in handling.ListFields()}
    return {
        "state": state(incident),
        "drill": incident.drill,
        "soundings": handling.soundings,
        "escalation": handling.escalation,
        "outcome": OUTCOMES[handling.outcome] if handling.outcome else None,
        **{name: given.get(name) for name in _WHO},
        **{name: round(given[name], 3) if name in given else None for name in _WHEN},
        "notes": [
            {"by": note.by, "time_s": round(note.time_s, 3), "text": note.text}
            for note in handling.notes
        ],
    }


def iso(time_s: float | None) -> str | None:
    if time_s is None:
        return None
    return datetime.fromtimestamp(time_s, UTC).isoformat(timespec="milliseconds")
