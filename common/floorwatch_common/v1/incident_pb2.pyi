from floorwatch_common.v1 import health_pb2 as _health_pb2
from floorwatch_common.v1 import track_pb2 as _track_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class IncidentType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    INCIDENT_TYPE_UNSPECIFIED: _ClassVar[IncidentType]
    INCIDENT_TYPE_FALL: _ClassVar[IncidentType]
    INCIDENT_TYPE_COLLAPSE: _ClassVar[IncidentType]
    INCIDENT_TYPE_PERSON_DOWN: _ClassVar[IncidentType]
    INCIDENT_TYPE_DISTRESS: _ClassVar[IncidentType]
    INCIDENT_TYPE_FIGHT: _ClassVar[IncidentType]
    INCIDENT_TYPE_CLIMBING: _ClassVar[IncidentType]
    INCIDENT_TYPE_PHONE_USE: _ClassVar[IncidentType]
    INCIDENT_TYPE_VEHICLE_ON_WALKWAY: _ClassVar[IncidentType]
    INCIDENT_TYPE_RESTRICTED_ZONE: _ClassVar[IncidentType]
    INCIDENT_TYPE_RUNNING: _ClassVar[IncidentType]
    INCIDENT_TYPE_NO_MASK: _ClassVar[IncidentType]
    INCIDENT_TYPE_OVERSIZED_OBJECT: _ClassVar[IncidentType]
    INCIDENT_TYPE_CROWDING: _ClassVar[IncidentType]
    INCIDENT_TYPE_OWN_CLASS: _ClassVar[IncidentType]
    INCIDENT_TYPE_CAMERA_FAULT: _ClassVar[IncidentType]

class Severity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SEVERITY_UNSPECIFIED: _ClassVar[Severity]
    SEVERITY_NOTICE: _ClassVar[Severity]
    SEVERITY_WARNING: _ClassVar[Severity]
    SEVERITY_CRITICAL: _ClassVar[Severity]

class Sign(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SIGN_UNSPECIFIED: _ClassVar[Sign]
    SIGN_MOTIONLESS: _ClassVar[Sign]
    SIGN_CONVULSING: _ClassVar[Sign]
    SIGN_STAGGERING: _ClassVar[Sign]
    SIGN_CLUTCHING_CHEST: _ClassVar[Sign]

class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OUTCOME_UNSPECIFIED: _ClassVar[Outcome]
    OUTCOME_REAL: _ClassVar[Outcome]
    OUTCOME_FALSE: _ClassVar[Outcome]
    OUTCOME_DRILL: _ClassVar[Outcome]
INCIDENT_TYPE_UNSPECIFIED: IncidentType
INCIDENT_TYPE_FALL: IncidentType
INCIDENT_TYPE_COLLAPSE: IncidentType
INCIDENT_TYPE_PERSON_DOWN: IncidentType
INCIDENT_TYPE_DISTRESS: IncidentType
INCIDENT_TYPE_FIGHT: IncidentType
INCIDENT_TYPE_CLIMBING: IncidentType
INCIDENT_TYPE_PHONE_USE: IncidentType
INCIDENT_TYPE_VEHICLE_ON_WALKWAY: IncidentType
INCIDENT_TYPE_RESTRICTED_ZONE: IncidentType
INCIDENT_TYPE_RUNNING: IncidentType
INCIDENT_TYPE_NO_MASK: IncidentType
INCIDENT_TYPE_OVERSIZED_OBJECT: IncidentType
INCIDENT_TYPE_CROWDING: IncidentType
INCIDENT_TYPE_OWN_CLASS: IncidentType
INCIDENT_TYPE_CAMERA_FAULT: IncidentType
SEVERITY_UNSPECIFIED: Severity
SEVERITY_NOTICE: Severity
SEVERITY_WARNING: Severity
SEVERITY_CRITICAL: Severity
SIGN_UNSPECIFIED: Sign
SIGN_MOTIONLESS: Sign
SIGN_CONVULSING: Sign
SIGN_STAGGERING: Sign
SIGN_CLUTCHING_CHEST: Sign
OUTCOME_UNSPECIFIED: Outcome
OUTCOME_REAL: Outcome
OUTCOME_FALSE: Outcome
OUTCOME_DRILL: Outcome

class Note(_message.Message):
    __slots__ = ("by", "time_s", "text")
    BY_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    by: str
    time_s: float
    text: str
    def __init__(self, by: _Optional[str] = ..., time_s: _Optional[float] = ..., text: _Optional[str] = ...) -> None: ...

class Handling(_message.Message):
    __slots__ = ("acknowledged_s", "acknowledged_by", "answered_after_s", "assignee", "shelved_until_s", "shelved_by", "resolved_s", "resolved_by", "outcome", "cut_short", "notes", "soundings", "sounded_s", "escalation", "escalated_to", "waiting_since_s", "observed_revision")
    ACKNOWLEDGED_S_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGED_BY_FIELD_NUMBER: _ClassVar[int]
    ANSWERED_AFTER_S_FIELD_NUMBER: _ClassVar[int]
    ASSIGNEE_FIELD_NUMBER: _ClassVar[int]
    SHELVED_UNTIL_S_FIELD_NUMBER: _ClassVar[int]
    SHELVED_BY_FIELD_NUMBER: _ClassVar[int]
    RESOLVED_S_FIELD_NUMBER: _ClassVar[int]
    RESOLVED_BY_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    CUT_SHORT_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    SOUNDINGS_FIELD_NUMBER: _ClassVar[int]
    SOUNDED_S_FIELD_NUMBER: _ClassVar[int]
    ESCALATION_FIELD_NUMBER: _ClassVar[int]
    ESCALATED_TO_FIELD_NUMBER: _ClassVar[int]
    WAITING_SINCE_S_FIELD_NUMBER: _ClassVar[int]
    OBSERVED_REVISION_FIELD_NUMBER: _ClassVar[int]
    acknowledged_s: float
    acknowledged_by: str
    answered_after_s: float
    assignee: str
    shelved_until_s: float
    shelved_by: str
    resolved_s: float
    resolved_by: str
    outcome: Outcome
    cut_short: bool
    notes: _containers.RepeatedCompositeFieldContainer[Note]
    soundings: int
    sounded_s: float
    escalation: int
    escalated_to: str
    waiting_since_s: float
    observed_revision: int
    def __init__(self, acknowledged_s: _Optional[float] = ..., acknowledged_by: _Optional[str] = ..., answered_after_s: _Optional[float] = ..., assignee: _Optional[str] = ..., shelved_until_s: _Optional[float] = ..., shelved_by: _Optional[str] = ..., resolved_s: _Optional[float] = ..., resolved_by: _Optional[str] = ..., outcome: _Optional[_Union[Outcome, str]] = ..., cut_short: _Optional[bool] = ..., notes: _Optional[_Iterable[_Union[Note, _Mapping]]] = ..., soundings: _Optional[int] = ..., sounded_s: _Optional[float] = ..., escalation: _Optional[int] = ..., escalated_to: _Optional[str] = ..., waiting_since_s: _Optional[float] = ..., observed_revision: _Optional[int] = ...) -> None: ...

class Incident(_message.Message):
    __slots__ = ("id", "revision", "type", "severity", "signs", "camera_id", "place", "person_id", "start_s", "raised_s", "updated_s", "end_s", "confidence", "reasons", "xyxy", "has_snapshot", "track_id", "track_born_s", "down_s", "position", "views", "path", "drill", "handling", "fault", "camera_ids")
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    SIGNS_FIELD_NUMBER: _ClassVar[int]
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    START_S_FIELD_NUMBER: _ClassVar[int]
    RAISED_S_FIELD_NUMBER: _ClassVar[int]
    UPDATED_S_FIELD_NUMBER: _ClassVar[int]
    END_S_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    HAS_SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    TRACK_BORN_S_FIELD_NUMBER: _ClassVar[int]
    DOWN_S_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    DRILL_FIELD_NUMBER: _ClassVar[int]
    HANDLING_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    CAMERA_IDS_FIELD_NUMBER: _ClassVar[int]
    id: str
    revision: int
    type: IncidentType
    severity: Severity
    signs: _containers.RepeatedScalarFieldContainer[Sign]
    camera_id: str
    place: str
    person_id: int
    start_s: float
    raised_s: float
    updated_s: float
    end_s: float
    confidence: float
    reasons: _containers.RepeatedScalarFieldContainer[str]
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    has_snapshot: bool
    track_id: int
    track_born_s: float
    down_s: float
    position: _track_pb2.Position
    views: _containers.RepeatedCompositeFieldContainer[_track_pb2.View]
    path: _containers.RepeatedCompositeFieldContainer[_track_pb2.Position]
    drill: bool
    handling: Handling
    fault: _health_pb2.CameraFault
    camera_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ..., type: _Optional[_Union[IncidentType, str]] = ..., severity: _Optional[_Union[Severity, str]] = ..., signs: _Optional[_Iterable[_Union[Sign, str]]] = ..., camera_id: _Optional[str] = ..., place: _Optional[str] = ..., person_id: _Optional[int] = ..., start_s: _Optional[float] = ..., raised_s: _Optional[float] = ..., updated_s: _Optional[float] = ..., end_s: _Optional[float] = ..., confidence: _Optional[float] = ..., reasons: _Optional[_Iterable[str]] = ..., xyxy: _Optional[_Iterable[float]] = ..., has_snapshot: _Optional[bool] = ..., track_id: _Optional[int] = ..., track_born_s: _Optional[float] = ..., down_s: _Optional[float] = ..., position: _Optional[_Union[_track_pb2.Position, _Mapping]] = ..., views: _Optional[_Iterable[_Union[_track_pb2.View, _Mapping]]] = ..., path: _Optional[_Iterable[_Union[_track_pb2.Position, _Mapping]]] = ..., drill: _Optional[bool] = ..., handling: _Optional[_Union[Handling, _Mapping]] = ..., fault: _Optional[_Union[_health_pb2.CameraFault, str]] = ..., camera_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class Change(_message.Message):
    __slots__ = ("sequence", "event", "incident", "actor", "time_s")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    INCIDENT_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    event: str
    incident: Incident
    actor: str
    time_s: float
    def __init__(self, sequence: _Optional[int] = ..., event: _Optional[str] = ..., incident: _Optional[_Union[Incident, _Mapping]] = ..., actor: _Optional[str] = ..., time_s: _Optional[float] = ...) -> None: ...

class Resolution(_message.Message):
    __slots__ = ("incident", "silenced")
    INCIDENT_FIELD_NUMBER: _ClassVar[int]
    SILENCED_FIELD_NUMBER: _ClassVar[int]
    incident: Incident
    silenced: bool
    def __init__(self, incident: _Optional[_Union[Incident, _Mapping]] = ..., silenced: _Optional[bool] = ...) -> None: ...

class Silence(_message.Message):
    __slots__ = ("id", "camera_id", "incident_id", "xyxy", "look", "by", "time_s", "note")
    ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    INCIDENT_ID_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    LOOK_FIELD_NUMBER: _ClassVar[int]
    BY_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    id: str
    camera_id: str
    incident_id: str
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    look: bytes
    by: str
    time_s: float
    note: str
    def __init__(self, id: _Optional[str] = ..., camera_id: _Optional[str] = ..., incident_id: _Optional[str] = ..., xyxy: _Optional[_Iterable[float]] = ..., look: _Optional[bytes] = ..., by: _Optional[str] = ..., time_s: _Optional[float] = ..., note: _Optional[str] = ...) -> None: ...

class Silences(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[Silence]
    def __init__(self, items: _Optional[_Iterable[_Union[Silence, _Mapping]]] = ...) -> None: ...

class Snapshot(_message.Message):
    __slots__ = ("incident_id", "jpeg")
    INCIDENT_ID_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    incident_id: str
    jpeg: bytes
    def __init__(self, incident_id: _Optional[str] = ..., jpeg: _Optional[bytes] = ...) -> None: ...
