"""The names of the types and grades of incident, as settings and the API spell them."""

from typing import Literal, get_args

from floorwatch_common.v1.incident_pb2 import Incident, IncidentType

HealthName = Literal["fall", "collapse", "person_down", "distress"]
ConductName = Literal[
    "fight",
    "climbing",
    "phone_use",
    "vehicle_on_walkway",
    "restricted_zone",
    "running",
    "no_mask",
    "oversized_object",
    "crowding",
    "own_class",
]
FaultName = Literal["camera_fault"]
TypeName = Literal[HealthName, ConductName, FaultName]
SeverityName = Literal["notice", "warning", "critical"]

HEALTH: tuple[HealthName, ...] = get_args(HealthName)
CONDUCT: tuple[ConductName, ...] = get_args(ConductName)


def is_conduct(incident: Incident) -> bool:
    return IncidentType.Name(incident.type).removeprefix("INCIDENT_TYPE_").lower() in CONDUCT
