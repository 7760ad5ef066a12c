from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class IncidentType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    INCIDENT_TYPE_UNSPECIFIED: _ClassVar[IncidentType]
    INCIDENT_TYPE_FALL: _ClassVar[IncidentType]
    INCIDENT_TYPE_COLLAPSE: _ClassVar[IncidentType]
    INCIDENT_TYPE_PERSON_DOWN: _ClassVar[IncidentType]
    INCIDENT_TYPE_DISTRESS: _ClassVar[IncidentType]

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
INCIDENT_TYPE_UNSPECIFIED: IncidentType
INCIDENT_TYPE_FALL: IncidentType
INCIDENT_TYPE_COLLAPSE: IncidentType
INCIDENT_TYPE_PERSON_DOWN: IncidentType
INCIDENT_TYPE_DISTRESS: IncidentType
SEVERITY_UNSPECIFIED: Severity
SEVERITY_NOTICE: Severity
SEVERITY_WARNING: Severity
SEVERITY_CRITICAL: Severity
SIGN_UNSPECIFIED: Sign
SIGN_MOTIONLESS: Sign
SIGN_CONVULSING: Sign
SIGN_STAGGERING: Sign
SIGN_CLUTCHING_CHEST: Sign

class Incident(_message.Message):
    __slots__ = ("id", "revision", "type", "severity", "signs", "camera_id", "place", "person_id", "start_s", "raised_s", "updated_s", "end_s", "confidence", "reasons", "xyxy", "has_snapshot", "track_id", "track_born_s", "down_s")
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
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ..., type: _Optional[_Union[IncidentType, str]] = ..., severity: _Optional[_Union[Severity, str]] = ..., signs: _Optional[_Iterable[_Union[Sign, str]]] = ..., camera_id: _Optional[str] = ..., place: _Optional[str] = ..., person_id: _Optional[int] = ..., start_s: _Optional[float] = ..., raised_s: _Optional[float] = ..., updated_s: _Optional[float] = ..., end_s: _Optional[float] = ..., confidence: _Optional[float] = ..., reasons: _Optional[_Iterable[str]] = ..., xyxy: _Optional[_Iterable[float]] = ..., has_snapshot: _Optional[bool] = ..., track_id: _Optional[int] = ..., track_born_s: _Optional[float] = ..., down_s: _Optional[float] = ...) -> None: ...

class Snapshot(_message.Message):
    __slots__ = ("incident_id", "jpeg")
    INCIDENT_ID_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    incident_id: str
    jpeg: bytes
    def __init__(self, incident_id: _Optional[str] = ..., jpeg: _Optional[bytes] = ...) -> None: ...
