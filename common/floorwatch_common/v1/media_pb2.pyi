from floorwatch_common.v1 import incident_pb2 as _incident_pb2
from floorwatch_common.v1 import track_pb2 as _track_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Annotations(_message.Message):
    __slots__ = ("steps", "revisions")
    STEPS_FIELD_NUMBER: _ClassVar[int]
    REVISIONS_FIELD_NUMBER: _ClassVar[int]
    steps: _containers.RepeatedCompositeFieldContainer[_track_pb2.People]
    revisions: _containers.RepeatedCompositeFieldContainer[_incident_pb2.Incident]
    def __init__(self, steps: _Optional[_Iterable[_Union[_track_pb2.People, _Mapping]]] = ..., revisions: _Optional[_Iterable[_Union[_incident_pb2.Incident, _Mapping]]] = ...) -> None: ...

class Recognised(_message.Message):
    __slots__ = ("camera_id", "time_s", "track_id", "born_s", "xyxy")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    BORN_S_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    track_id: int
    born_s: float
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., track_id: _Optional[int] = ..., born_s: _Optional[float] = ..., xyxy: _Optional[_Iterable[float]] = ...) -> None: ...
