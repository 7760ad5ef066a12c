from floorwatch_common.v1 import incident_pb2 as _incident_pb2
from floorwatch_common.v1 import track_pb2 as _track_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Status(_message.Message):
    __slots__ = ("service", "replica", "partitions", "faults", "url", "busy_camera_ids", "leaving")
    SERVICE_FIELD_NUMBER: _ClassVar[int]
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    BUSY_CAMERA_IDS_FIELD_NUMBER: _ClassVar[int]
    LEAVING_FIELD_NUMBER: _ClassVar[int]
    service: str
    replica: str
    partitions: _containers.RepeatedScalarFieldContainer[int]
    faults: _containers.RepeatedCompositeFieldContainer[ReplicaFault]
    url: str
    busy_camera_ids: _containers.RepeatedScalarFieldContainer[str]
    leaving: bool
    def __init__(self, service: _Optional[str] = ..., replica: _Optional[str] = ..., partitions: _Optional[_Iterable[int]] = ..., faults: _Optional[_Iterable[_Union[ReplicaFault, _Mapping]]] = ..., url: _Optional[str] = ..., busy_camera_ids: _Optional[_Iterable[str]] = ..., leaving: _Optional[bool] = ...) -> None: ...

class ReplicaFault(_message.Message):
    __slots__ = ("kind", "message")
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    kind: str
    message: str
    def __init__(self, kind: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class SealedCameras(_message.Message):
    __slots__ = ("sealed",)
    SEALED_FIELD_NUMBER: _ClassVar[int]
    sealed: bytes
    def __init__(self, sealed: _Optional[bytes] = ...) -> None: ...

class Pulses(_message.Message):
    __slots__ = ("steps",)
    STEPS_FIELD_NUMBER: _ClassVar[int]
    steps: _containers.RepeatedCompositeFieldContainer[_track_pb2.People]
    def __init__(self, steps: _Optional[_Iterable[_Union[_track_pb2.People, _Mapping]]] = ...) -> None: ...

class Forgotten(_message.Message):
    __slots__ = ("camera_id", "time_s")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ...) -> None: ...

class Question(_message.Message):
    __slots__ = ("id", "camera_id", "time_s", "trial", "incident")
    ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    TRIAL_FIELD_NUMBER: _ClassVar[int]
    INCIDENT_FIELD_NUMBER: _ClassVar[int]
    id: str
    camera_id: str
    time_s: float
    trial: Trial
    incident: _incident_pb2.Incident
    def __init__(self, id: _Optional[str] = ..., camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., trial: _Optional[_Union[Trial, _Mapping]] = ..., incident: _Optional[_Union[_incident_pb2.Incident, _Mapping]] = ...) -> None: ...

class Trial(_message.Message):
    __slots__ = ("camera_json", "address")
    CAMERA_JSON_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    camera_json: str
    address: SealedCameras
    def __init__(self, camera_json: _Optional[str] = ..., address: _Optional[_Union[SealedCameras, _Mapping]] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("id", "refusal", "probe_json", "xyxy", "look")
    ID_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    PROBE_JSON_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    LOOK_FIELD_NUMBER: _ClassVar[int]
    id: str
    refusal: str
    probe_json: str
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    look: bytes
    def __init__(self, id: _Optional[str] = ..., refusal: _Optional[str] = ..., probe_json: _Optional[str] = ..., xyxy: _Optional[_Iterable[float]] = ..., look: _Optional[bytes] = ...) -> None: ...
