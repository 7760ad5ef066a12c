from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Watcher(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    WATCHER_UNSPECIFIED: _ClassVar[Watcher]
    WATCHER_STUDENT: _ClassVar[Watcher]
    WATCHER_TEACHER_NEW_VIEW: _ClassVar[Watcher]
    WATCHER_TEACHER_DISAGREES: _ClassVar[Watcher]
WATCHER_UNSPECIFIED: Watcher
WATCHER_STUDENT: Watcher
WATCHER_TEACHER_NEW_VIEW: Watcher
WATCHER_TEACHER_DISAGREES: Watcher

class Tuition(_message.Message):
    __slots__ = ("camera_id", "wants_samples", "students", "files")
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    WANTS_SAMPLES_FIELD_NUMBER: _ClassVar[int]
    STUDENTS_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    wants_samples: bool
    students: _containers.RepeatedScalarFieldContainer[str]
    files: _containers.ScalarMap[str, bytes]
    def __init__(self, camera_id: _Optional[str] = ..., wants_samples: _Optional[bool] = ..., students: _Optional[_Iterable[str]] = ..., files: _Optional[_Mapping[str, bytes]] = ...) -> None: ...

class Standing(_message.Message):
    __slots__ = ("camera_id", "watcher", "students", "agreement", "people", "at_home")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    WATCHER_FIELD_NUMBER: _ClassVar[int]
    STUDENTS_FIELD_NUMBER: _ClassVar[int]
    AGREEMENT_FIELD_NUMBER: _ClassVar[int]
    PEOPLE_FIELD_NUMBER: _ClassVar[int]
    AT_HOME_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    watcher: Watcher
    students: _containers.RepeatedScalarFieldContainer[str]
    agreement: float
    people: float
    at_home: str
    def __init__(self, camera_id: _Optional[str] = ..., watcher: _Optional[_Union[Watcher, str]] = ..., students: _Optional[_Iterable[str]] = ..., agreement: _Optional[float] = ..., people: _Optional[float] = ..., at_home: _Optional[str] = ...) -> None: ...

class Sample(_message.Message):
    __slots__ = ("camera_id", "time_s", "jpeg", "run_s")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    RUN_S_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    jpeg: bytes
    run_s: float
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., jpeg: _Optional[bytes] = ..., run_s: _Optional[float] = ...) -> None: ...

class Schooling(_message.Message):
    __slots__ = ("camera_id", "state", "progress", "cause", "agreement")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    AGREEMENT_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    state: str
    progress: float
    cause: str
    agreement: float
    def __init__(self, camera_id: _Optional[str] = ..., state: _Optional[str] = ..., progress: _Optional[float] = ..., cause: _Optional[str] = ..., agreement: _Optional[float] = ...) -> None: ...
