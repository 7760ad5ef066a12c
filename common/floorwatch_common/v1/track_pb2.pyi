from floorwatch_common.v1 import health_pb2 as _health_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Behaviour(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BEHAVIOUR_UNSPECIFIED: _ClassVar[Behaviour]
    BEHAVIOUR_FALL: _ClassVar[Behaviour]
    BEHAVIOUR_COLLAPSE: _ClassVar[Behaviour]
    BEHAVIOUR_SLUMP: _ClassVar[Behaviour]
    BEHAVIOUR_DOWN: _ClassVar[Behaviour]
    BEHAVIOUR_LYING_ON_SEAT: _ClassVar[Behaviour]
    BEHAVIOUR_MOTIONLESS: _ClassVar[Behaviour]
    BEHAVIOUR_CONVULSING: _ClassVar[Behaviour]
    BEHAVIOUR_STAGGERING: _ClassVar[Behaviour]
    BEHAVIOUR_CLUTCHING_CHEST: _ClassVar[Behaviour]
    BEHAVIOUR_STUMBLE: _ClassVar[Behaviour]
    BEHAVIOUR_UP: _ClassVar[Behaviour]
    BEHAVIOUR_FIGHT: _ClassVar[Behaviour]
    BEHAVIOUR_CLIMBING: _ClassVar[Behaviour]
    BEHAVIOUR_PHONE_USE: _ClassVar[Behaviour]
    BEHAVIOUR_VEHICLE_ON_WALKWAY: _ClassVar[Behaviour]
    BEHAVIOUR_RESTRICTED_ZONE: _ClassVar[Behaviour]
    BEHAVIOUR_RUNNING: _ClassVar[Behaviour]
    BEHAVIOUR_NO_MASK: _ClassVar[Behaviour]
    BEHAVIOUR_OVERSIZED_OBJECT: _ClassVar[Behaviour]
    BEHAVIOUR_CROWDING: _ClassVar[Behaviour]
    BEHAVIOUR_OWN_CLASS: _ClassVar[Behaviour]
    BEHAVIOUR_SURROUNDED: _ClassVar[Behaviour]

class Gravity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GRAVITY_UNSPECIFIED: _ClassVar[Gravity]
    GRAVITY_SLIGHT: _ClassVar[Gravity]
    GRAVITY_GRAVE: _ClassVar[Gravity]

class Sight(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SIGHT_UNSPECIFIED: _ClassVar[Sight]
    SIGHT_UPRIGHT: _ClassVar[Sight]
    SIGHT_LYING: _ClassVar[Sight]
    SIGHT_NOBODY: _ClassVar[Sight]
BEHAVIOUR_UNSPECIFIED: Behaviour
BEHAVIOUR_FALL: Behaviour
BEHAVIOUR_COLLAPSE: Behaviour
BEHAVIOUR_SLUMP: Behaviour
BEHAVIOUR_DOWN: Behaviour
BEHAVIOUR_LYING_ON_SEAT: Behaviour
BEHAVIOUR_MOTIONLESS: Behaviour
BEHAVIOUR_CONVULSING: Behaviour
BEHAVIOUR_STAGGERING: Behaviour
BEHAVIOUR_CLUTCHING_CHEST: Behaviour
BEHAVIOUR_STUMBLE: Behaviour
BEHAVIOUR_UP: Behaviour
BEHAVIOUR_FIGHT: Behaviour
BEHAVIOUR_CLIMBING: Behaviour
BEHAVIOUR_PHONE_USE: Behaviour
BEHAVIOUR_VEHICLE_ON_WALKWAY: Behaviour
BEHAVIOUR_RESTRICTED_ZONE: Behaviour
BEHAVIOUR_RUNNING: Behaviour
BEHAVIOUR_NO_MASK: Behaviour
BEHAVIOUR_OVERSIZED_OBJECT: Behaviour
BEHAVIOUR_CROWDING: Behaviour
BEHAVIOUR_OWN_CLASS: Behaviour
BEHAVIOUR_SURROUNDED: Behaviour
GRAVITY_UNSPECIFIED: Gravity
GRAVITY_SLIGHT: Gravity
GRAVITY_GRAVE: Gravity
SIGHT_UNSPECIFIED: Sight
SIGHT_UPRIGHT: Sight
SIGHT_LYING: Sight
SIGHT_NOBODY: Sight

class Evidence(_message.Message):
    __slots__ = ("behaviour", "track_id", "since_s", "confidence", "because")
    BEHAVIOUR_FIELD_NUMBER: _ClassVar[int]
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    SINCE_S_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    BECAUSE_FIELD_NUMBER: _ClassVar[int]
    behaviour: Behaviour
    track_id: int
    since_s: float
    confidence: float
    because: str
    def __init__(self, behaviour: _Optional[_Union[Behaviour, str]] = ..., track_id: _Optional[int] = ..., since_s: _Optional[float] = ..., confidence: _Optional[float] = ..., because: _Optional[str] = ...) -> None: ...

class Conduct(_message.Message):
    __slots__ = ("behaviour", "track_ids", "xyxy", "since_s", "confidence", "because", "gravity", "zone")
    BEHAVIOUR_FIELD_NUMBER: _ClassVar[int]
    TRACK_IDS_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    SINCE_S_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    BECAUSE_FIELD_NUMBER: _ClassVar[int]
    GRAVITY_FIELD_NUMBER: _ClassVar[int]
    ZONE_FIELD_NUMBER: _ClassVar[int]
    behaviour: Behaviour
    track_ids: _containers.RepeatedScalarFieldContainer[int]
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    since_s: float
    confidence: float
    because: str
    gravity: Gravity
    zone: str
    def __init__(self, behaviour: _Optional[_Union[Behaviour, str]] = ..., track_ids: _Optional[_Iterable[int]] = ..., xyxy: _Optional[_Iterable[float]] = ..., since_s: _Optional[float] = ..., confidence: _Optional[float] = ..., because: _Optional[str] = ..., gravity: _Optional[_Union[Gravity, str]] = ..., zone: _Optional[str] = ...) -> None: ...

class Pose(_message.Message):
    __slots__ = ("track_id", "xyv")
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    XYV_FIELD_NUMBER: _ClassVar[int]
    track_id: int
    xyv: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, track_id: _Optional[int] = ..., xyv: _Optional[_Iterable[float]] = ...) -> None: ...

class Tracks(_message.Message):
    __slots__ = ("camera_id", "time_s", "ids", "born_s", "xyxy", "scores", "poses", "evidence", "sights", "outfits", "darkness", "conduct", "vitals")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    BORN_S_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    POSES_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SIGHTS_FIELD_NUMBER: _ClassVar[int]
    OUTFITS_FIELD_NUMBER: _ClassVar[int]
    DARKNESS_FIELD_NUMBER: _ClassVar[int]
    CONDUCT_FIELD_NUMBER: _ClassVar[int]
    VITALS_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    ids: _containers.RepeatedScalarFieldContainer[int]
    born_s: _containers.RepeatedScalarFieldContainer[float]
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    scores: _containers.RepeatedScalarFieldContainer[float]
    poses: _containers.RepeatedCompositeFieldContainer[Pose]
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    sights: _containers.RepeatedScalarFieldContainer[Sight]
    outfits: bytes
    darkness: float
    conduct: _containers.RepeatedCompositeFieldContainer[Conduct]
    vitals: _health_pb2.Vitals
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., ids: _Optional[_Iterable[int]] = ..., born_s: _Optional[_Iterable[float]] = ..., xyxy: _Optional[_Iterable[float]] = ..., scores: _Optional[_Iterable[float]] = ..., poses: _Optional[_Iterable[_Union[Pose, _Mapping]]] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., sights: _Optional[_Iterable[_Union[Sight, str]]] = ..., outfits: _Optional[bytes] = ..., darkness: _Optional[float] = ..., conduct: _Optional[_Iterable[_Union[Conduct, _Mapping]]] = ..., vitals: _Optional[_Union[_health_pb2.Vitals, _Mapping]] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("floor_id", "x_m", "y_m", "time_s", "plan_xy", "on_earth")
    FLOOR_ID_FIELD_NUMBER: _ClassVar[int]
    X_M_FIELD_NUMBER: _ClassVar[int]
    Y_M_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    PLAN_XY_FIELD_NUMBER: _ClassVar[int]
    ON_EARTH_FIELD_NUMBER: _ClassVar[int]
    floor_id: str
    x_m: float
    y_m: float
    time_s: float
    plan_xy: _containers.RepeatedScalarFieldContainer[float]
    on_earth: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, floor_id: _Optional[str] = ..., x_m: _Optional[float] = ..., y_m: _Optional[float] = ..., time_s: _Optional[float] = ..., plan_xy: _Optional[_Iterable[float]] = ..., on_earth: _Optional[_Iterable[float]] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ("camera_id", "track_id", "born_s", "xyxy", "score", "xyv", "quality")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    BORN_S_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    XYV_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    track_id: int
    born_s: float
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    score: float
    xyv: _containers.RepeatedScalarFieldContainer[float]
    quality: float
    def __init__(self, camera_id: _Optional[str] = ..., track_id: _Optional[int] = ..., born_s: _Optional[float] = ..., xyxy: _Optional[_Iterable[float]] = ..., score: _Optional[float] = ..., xyv: _Optional[_Iterable[float]] = ..., quality: _Optional[float] = ...) -> None: ...

class Person(_message.Message):
    __slots__ = ("id", "views", "evidence", "position", "lead", "path")
    ID_FIELD_NUMBER: _ClassVar[int]
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    LEAD_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    id: int
    views: _containers.RepeatedCompositeFieldContainer[View]
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    position: Position
    lead: View
    path: _containers.RepeatedCompositeFieldContainer[Position]
    def __init__(self, id: _Optional[int] = ..., views: _Optional[_Iterable[_Union[View, _Mapping]]] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., position: _Optional[_Union[Position, _Mapping]] = ..., lead: _Optional[_Union[View, _Mapping]] = ..., path: _Optional[_Iterable[_Union[Position, _Mapping]]] = ...) -> None: ...

class People(_message.Message):
    __slots__ = ("camera_id", "time_s", "people", "conduct", "vitals")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    CONDUCT_FIELD_NUMBER: _ClassVar[int]
    VITALS_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    people: _containers.RepeatedCompositeFieldContainer[Person]
    conduct: _containers.RepeatedCompositeFieldContainer[Conduct]
    vitals: _health_pb2.Vitals
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., people: _Optional[_Iterable[_Union[Person, _Mapping]]] = ..., conduct: _Optional[_Iterable[_Union[Conduct, _Mapping]]] = ..., vitals: _Optional[_Union[_health_pb2.Vitals, _Mapping]] = ...) -> None: ...
