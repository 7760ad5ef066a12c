from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class KeptArea(_message.Message):
    __slots__ = ("next_person_id", "people", "offsets_s")
    class OffsetsSEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NEXT_PERSON_ID_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_S_FIELD_NUMBER: _ClassVar[int]
    next_person_id: int
    people: _containers.RepeatedCompositeFieldContainer[KeptPerson]
    offsets_s: _containers.ScalarMap[str, float]
    def __init__(self, next_person_id: _Optional[int] = ..., people: _Optional[_Iterable[_Union[KeptPerson, _Mapping]]] = ..., offsets_s: _Optional[_Mapping[str, float]] = ...) -> None: ...

class KeptPerson(_message.Message):
    __slots__ = ("id", "time_s", "motion", "outfits", "looks", "down", "tracks")
    class OutfitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    MOTION_FIELD_NUMBER: _ClassVar[int]
    OUTFITS_FIELD_NUMBER: _ClassVar[int]
    LOOKS_FIELD_NUMBER: _ClassVar[int]
    DOWN_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    id: int
    time_s: float
    motion: _containers.RepeatedScalarFieldContainer[float]
    outfits: _containers.ScalarMap[str, bytes]
    looks: int
    down: bool
    tracks: _containers.RepeatedCompositeFieldContainer[KeptTrack]
    def __init__(self, id: _Optional[int] = ..., time_s: _Optional[float] = ..., motion: _Optional[_Iterable[float]] = ..., outfits: _Optional[_Mapping[str, bytes]] = ..., looks: _Optional[int] = ..., down: _Optional[bool] = ..., tracks: _Optional[_Iterable[_Union[KeptTrack, _Mapping]]] = ...) -> None: ...

class KeptTrack(_message.Message):
    __slots__ = ("camera_id", "track_id", "born_s", "joined_s", "lead", "outdated_s")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TRACK_ID_FIELD_NUMBER: _ClassVar[int]
    BORN_S_FIELD_NUMBER: _ClassVar[int]
    JOINED_S_FIELD_NUMBER: _ClassVar[int]
    LEAD_FIELD_NUMBER: _ClassVar[int]
    OUTDATED_S_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    track_id: int
    born_s: float
    joined_s: float
    lead: bool
    outdated_s: float
    def __init__(self, camera_id: _Optional[str] = ..., track_id: _Optional[int] = ..., born_s: _Optional[float] = ..., joined_s: _Optional[float] = ..., lead: _Optional[bool] = ..., outdated_s: _Optional[float] = ...) -> None: ...
