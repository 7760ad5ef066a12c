from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class CameraFault(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CAMERA_FAULT_UNSPECIFIED: _ClassVar[CameraFault]
    CAMERA_FAULT_SIGNAL_LOST: _ClassVar[CameraFault]
    CAMERA_FAULT_COVERED: _ClassVar[CameraFault]
    CAMERA_FAULT_FROZEN: _ClassVar[CameraFault]
    CAMERA_FAULT_BLURRED: _ClassVar[CameraFault]
    CAMERA_FAULT_SIDEWAYS: _ClassVar[CameraFault]
    CAMERA_FAULT_MOVED: _ClassVar[CameraFault]
    CAMERA_FAULT_OVERLOADED: _ClassVar[CameraFault]
    CAMERA_FAULT_DAMAGED: _ClassVar[CameraFault]
CAMERA_FAULT_UNSPECIFIED: CameraFault
CAMERA_FAULT_SIGNAL_LOST: CameraFault
CAMERA_FAULT_COVERED: CameraFault
CAMERA_FAULT_FROZEN: CameraFault
CAMERA_FAULT_BLURRED: CameraFault
CAMERA_FAULT_SIDEWAYS: CameraFault
CAMERA_FAULT_MOVED: CameraFault
CAMERA_FAULT_OVERLOADED: CameraFault
CAMERA_FAULT_DAMAGED: CameraFault

class Vitals(_message.Message):
    __slots__ = ("covered", "frozen", "blurred", "sideways", "moved_s", "returned_s", "level", "still", "damaged")
    COVERED_FIELD_NUMBER: _ClassVar[int]
    FROZEN_FIELD_NUMBER: _ClassVar[int]
    BLURRED_FIELD_NUMBER: _ClassVar[int]
    SIDEWAYS_FIELD_NUMBER: _ClassVar[int]
    MOVED_S_FIELD_NUMBER: _ClassVar[int]
    RETURNED_S_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    STILL_FIELD_NUMBER: _ClassVar[int]
    DAMAGED_FIELD_NUMBER: _ClassVar[int]
    covered: bool
    frozen: bool
    blurred: bool
    sideways: bool
    moved_s: float
    returned_s: float
    level: float
    still: bool
    damaged: bool
    def __init__(self, covered: _Optional[bool] = ..., frozen: _Optional[bool] = ..., blurred: _Optional[bool] = ..., sideways: _Optional[bool] = ..., moved_s: _Optional[float] = ..., returned_s: _Optional[float] = ..., level: _Optional[float] = ..., still: _Optional[bool] = ..., damaged: _Optional[bool] = ...) -> None: ...

class Signal(_message.Message):
    __slots__ = ("camera_id", "up", "cause", "ended", "dropping")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    UP_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    DROPPING_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    up: bool
    cause: str
    ended: bool
    dropping: bool
    def __init__(self, camera_id: _Optional[str] = ..., up: _Optional[bool] = ..., cause: _Optional[str] = ..., ended: _Optional[bool] = ..., dropping: _Optional[bool] = ...) -> None: ...
