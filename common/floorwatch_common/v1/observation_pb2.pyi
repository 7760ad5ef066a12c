from floorwatch_common.v1 import health_pb2 as _health_pb2
from floorwatch_common.v1 import track_pb2 as _track_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LookKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LOOK_KIND_UNSPECIFIED: _ClassVar[LookKind]
    LOOK_KIND_POSTURE: _ClassVar[LookKind]
    LOOK_KIND_DETECT: _ClassVar[LookKind]
    LOOK_KIND_TURNED: _ClassVar[LookKind]
    LOOK_KIND_HANDS: _ClassVar[LookKind]
    LOOK_KIND_POSE: _ClassVar[LookKind]
    LOOK_KIND_THINGS: _ClassVar[LookKind]
    LOOK_KIND_SCUFFLE: _ClassVar[LookKind]
    LOOK_KIND_FACE: _ClassVar[LookKind]
    LOOK_KIND_LOAD: _ClassVar[LookKind]
    LOOK_KIND_BACKGROUND: _ClassVar[LookKind]

class Urgency(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    URGENCY_UNSPECIFIED: _ClassVar[Urgency]
    URGENCY_SUSPECTED_FALL: _ClassVar[Urgency]
    URGENCY_DOWN: _ClassVar[Urgency]
    URGENCY_NEW_MOTION: _ClassVar[Urgency]
    URGENCY_ROUTINE: _ClassVar[Urgency]
    URGENCY_SWEEP: _ClassVar[Urgency]
LOOK_KIND_UNSPECIFIED: LookKind
LOOK_KIND_POSTURE: LookKind
LOOK_KIND_DETECT: LookKind
LOOK_KIND_TURNED: LookKind
LOOK_KIND_HANDS: LookKind
LOOK_KIND_POSE: LookKind
LOOK_KIND_THINGS: LookKind
LOOK_KIND_SCUFFLE: LookKind
LOOK_KIND_FACE: LookKind
LOOK_KIND_LOAD: LookKind
LOOK_KIND_BACKGROUND: LookKind
URGENCY_UNSPECIFIED: Urgency
URGENCY_SUSPECTED_FALL: Urgency
URGENCY_DOWN: Urgency
URGENCY_NEW_MOTION: Urgency
URGENCY_ROUTINE: Urgency
URGENCY_SWEEP: Urgency

class Look(_message.Message):
    __slots__ = ("track_id", "kind", "urgency", "length", "xyxy")
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    URGENCY_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    track_id: int
    kind: LookKind
    urgency: Urgency
    length: float
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, track_id: _Optional[int] = ..., kind: _Optional[_Union[LookKind, str]] = ..., urgency: _Optional[_Union[Urgency, str]] = ..., length: _Optional[float] = ..., xyxy: _Optional[_Iterable[float]] = ...) -> None: ...

class Attention(_message.Message):
    __slots__ = ("camera_id", "time_s", "ids", "xyxy", "looks", "classes", "wants_drift", "riding")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    LOOKS_FIELD_NUMBER: _ClassVar[int]
    CLASSES_FIELD_NUMBER: _ClassVar[int]
    WANTS_DRIFT_FIELD_NUMBER: _ClassVar[int]
    RIDING_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    ids: _containers.RepeatedScalarFieldContainer[int]
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    looks: _containers.RepeatedCompositeFieldContainer[Look]
    classes: _containers.RepeatedScalarFieldContainer[str]
    wants_drift: bool
    riding: bool
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., ids: _Optional[_Iterable[int]] = ..., xyxy: _Optional[_Iterable[float]] = ..., looks: _Optional[_Iterable[_Union[Look, _Mapping]]] = ..., classes: _Optional[_Iterable[str]] = ..., wants_drift: _Optional[bool] = ..., riding: _Optional[bool] = ...) -> None: ...

class Detected(_message.Message):
    __slots__ = ("xyxy", "scores", "appearance", "searched_xyxy", "turned_xyxy", "outfits")
    XYXY_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    APPEARANCE_FIELD_NUMBER: _ClassVar[int]
    SEARCHED_XYXY_FIELD_NUMBER: _ClassVar[int]
    TURNED_XYXY_FIELD_NUMBER: _ClassVar[int]
    OUTFITS_FIELD_NUMBER: _ClassVar[int]
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    scores: _containers.RepeatedScalarFieldContainer[float]
    appearance: _containers.RepeatedScalarFieldContainer[float]
    searched_xyxy: _containers.RepeatedScalarFieldContainer[float]
    turned_xyxy: _containers.RepeatedScalarFieldContainer[float]
    outfits: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, xyxy: _Optional[_Iterable[float]] = ..., scores: _Optional[_Iterable[float]] = ..., appearance: _Optional[_Iterable[float]] = ..., searched_xyxy: _Optional[_Iterable[float]] = ..., turned_xyxy: _Optional[_Iterable[float]] = ..., outfits: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Displaced(_message.Message):
    __slots__ = ("ids", "xyxy", "changed", "speed", "sinking", "reversal", "sway")
    IDS_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    SINKING_FIELD_NUMBER: _ClassVar[int]
    REVERSAL_FIELD_NUMBER: _ClassVar[int]
    SWAY_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    changed: _containers.RepeatedScalarFieldContainer[float]
    speed: _containers.RepeatedScalarFieldContainer[float]
    sinking: _containers.RepeatedScalarFieldContainer[float]
    reversal: _containers.RepeatedScalarFieldContainer[float]
    sway: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., xyxy: _Optional[_Iterable[float]] = ..., changed: _Optional[_Iterable[float]] = ..., speed: _Optional[_Iterable[float]] = ..., sinking: _Optional[_Iterable[float]] = ..., reversal: _Optional[_Iterable[float]] = ..., sway: _Optional[_Iterable[float]] = ...) -> None: ...

class Posture(_message.Message):
    __slots__ = ("track_id", "xyxy", "person", "standing", "sitting", "lying", "slumped", "clutching", "appearance", "outfit")
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    PERSON_FIELD_NUMBER: _ClassVar[int]
    STANDING_FIELD_NUMBER: _ClassVar[int]
    SITTING_FIELD_NUMBER: _ClassVar[int]
    LYING_FIELD_NUMBER: _ClassVar[int]
    SLUMPED_FIELD_NUMBER: _ClassVar[int]
    CLUTCHING_FIELD_NUMBER: _ClassVar[int]
    APPEARANCE_FIELD_NUMBER: _ClassVar[int]
    OUTFIT_FIELD_NUMBER: _ClassVar[int]
    track_id: int
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    person: float
    standing: float
    sitting: float
    lying: float
    slumped: float
    clutching: float
    appearance: _containers.RepeatedScalarFieldContainer[float]
    outfit: bytes
    def __init__(self, track_id: _Optional[int] = ..., xyxy: _Optional[_Iterable[float]] = ..., person: _Optional[float] = ..., standing: _Optional[float] = ..., sitting: _Optional[float] = ..., lying: _Optional[float] = ..., slumped: _Optional[float] = ..., clutching: _Optional[float] = ..., appearance: _Optional[_Iterable[float]] = ..., outfit: _Optional[bytes] = ...) -> None: ...

class Hands(_message.Message):
    __slots__ = ("track_id", "clutching")
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    CLUTCHING_FIELD_NUMBER: _ClassVar[int]
    track_id: int
    clutching: float
    def __init__(self, track_id: _Optional[int] = ..., clutching: _Optional[float] = ...) -> None: ...

class Furniture(_message.Message):
    __slots__ = ("kind", "xyxy")
    KIND_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    kind: str
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, kind: _Optional[str] = ..., xyxy: _Optional[_Iterable[float]] = ...) -> None: ...

class Thing(_message.Message):
    __slots__ = ("name", "xyxy", "score", "trained")
    NAME_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TRAINED_FIELD_NUMBER: _ClassVar[int]
    name: str
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    score: float
    trained: bool
    def __init__(self, name: _Optional[str] = ..., xyxy: _Optional[_Iterable[float]] = ..., score: _Optional[float] = ..., trained: _Optional[bool] = ...) -> None: ...

class Drift(_message.Message):
    __slots__ = ("xy", "velocity_xy", "bounce", "age_s")
    XY_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_XY_FIELD_NUMBER: _ClassVar[int]
    BOUNCE_FIELD_NUMBER: _ClassVar[int]
    AGE_S_FIELD_NUMBER: _ClassVar[int]
    xy: _containers.RepeatedScalarFieldContainer[float]
    velocity_xy: _containers.RepeatedScalarFieldContainer[float]
    bounce: _containers.RepeatedScalarFieldContainer[float]
    age_s: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, xy: _Optional[_Iterable[float]] = ..., velocity_xy: _Optional[_Iterable[float]] = ..., bounce: _Optional[_Iterable[float]] = ..., age_s: _Optional[_Iterable[float]] = ...) -> None: ...

class Scuffle(_message.Message):
    __slots__ = ("track_id", "violence")
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    VIOLENCE_FIELD_NUMBER: _ClassVar[int]
    track_id: int
    violence: float
    def __init__(self, track_id: _Optional[int] = ..., violence: _Optional[float] = ...) -> None: ...

class Face(_message.Message):
    __slots__ = ("track_id", "xyxy", "bare")
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    XYXY_FIELD_NUMBER: _ClassVar[int]
    BARE_FIELD_NUMBER: _ClassVar[int]
    track_id: int
    xyxy: _containers.RepeatedScalarFieldContainer[float]
    bare: float
    def __init__(self, track_id: _Optional[int] = ..., xyxy: _Optional[_Iterable[float]] = ..., bare: _Optional[float] = ...) -> None: ...

class Load(_message.Message):
    __slots__ = ("track_id", "xy")
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    XY_FIELD_NUMBER: _ClassVar[int]
    track_id: int
    xy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, track_id: _Optional[int] = ..., xy: _Optional[_Iterable[float]] = ...) -> None: ...

class Observation(_message.Message):
    __slots__ = ("camera_id", "time_s", "aspect", "camera_motion", "displaced", "detected", "postures", "poses", "furniture", "hands", "darkness", "vitals", "spotted", "things", "things_xyxy", "drift", "scuffles", "faces", "loads")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    ASPECT_FIELD_NUMBER: _ClassVar[int]
    CAMERA_MOTION_FIELD_NUMBER: _ClassVar[int]
    DISPLACED_FIELD_NUMBER: _ClassVar[int]
    DETECTED_FIELD_NUMBER: _ClassVar[int]
    POSTURES_FIELD_NUMBER: _ClassVar[int]
    POSES_FIELD_NUMBER: _ClassVar[int]
    FURNITURE_FIELD_NUMBER: _ClassVar[int]
    HANDS_FIELD_NUMBER: _ClassVar[int]
    DARKNESS_FIELD_NUMBER: _ClassVar[int]
    VITALS_FIELD_NUMBER: _ClassVar[int]
    SPOTTED_FIELD_NUMBER: _ClassVar[int]
    THINGS_FIELD_NUMBER: _ClassVar[int]
    THINGS_XYXY_FIELD_NUMBER: _ClassVar[int]
    DRIFT_FIELD_NUMBER: _ClassVar[int]
    SCUFFLES_FIELD_NUMBER: _ClassVar[int]
    FACES_FIELD_NUMBER: _ClassVar[int]
    LOADS_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    aspect: float
    camera_motion: _containers.RepeatedScalarFieldContainer[float]
    displaced: Displaced
    detected: Detected
    postures: _containers.RepeatedCompositeFieldContainer[Posture]
    poses: _containers.RepeatedCompositeFieldContainer[_track_pb2.Pose]
    furniture: _containers.RepeatedCompositeFieldContainer[Furniture]
    hands: _containers.RepeatedCompositeFieldContainer[Hands]
    darkness: float
    vitals: _health_pb2.Vitals
    spotted: Detected
    things: _containers.RepeatedCompositeFieldContainer[Thing]
    things_xyxy: _containers.RepeatedScalarFieldContainer[float]
    drift: Drift
    scuffles: _containers.RepeatedCompositeFieldContainer[Scuffle]
    faces: _containers.RepeatedCompositeFieldContainer[Face]
    loads: _containers.RepeatedCompositeFieldContainer[Load]
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., aspect: _Optional[float] = ..., camera_motion: _Optional[_Iterable[float]] = ..., displaced: _Optional[_Union[Displaced, _Mapping]] = ..., detected: _Optional[_Union[Detected, _Mapping]] = ..., postures: _Optional[_Iterable[_Union[Posture, _Mapping]]] = ..., poses: _Optional[_Iterable[_Union[_track_pb2.Pose, _Mapping]]] = ..., furniture: _Optional[_Iterable[_Union[Furniture, _Mapping]]] = ..., hands: _Optional[_Iterable[_Union[Hands, _Mapping]]] = ..., darkness: _Optional[float] = ..., vitals: _Optional[_Union[_health_pb2.Vitals, _Mapping]] = ..., spotted: _Optional[_Union[Detected, _Mapping]] = ..., things: _Optional[_Iterable[_Union[Thing, _Mapping]]] = ..., things_xyxy: _Optional[_Iterable[float]] = ..., drift: _Optional[_Union[Drift, _Mapping]] = ..., scuffles: _Optional[_Iterable[_Union[Scuffle, _Mapping]]] = ..., faces: _Optional[_Iterable[_Union[Face, _Mapping]]] = ..., loads: _Optional[_Iterable[_Union[Load, _Mapping]]] = ...) -> None: ...
