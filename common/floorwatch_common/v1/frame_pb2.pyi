from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Frame(_message.Message):
    __slots__ = ("camera_id", "time_s", "data", "key", "codec", "extradata", "rotation_deg", "connection", "end", "pixel_aspect", "hidden", "delay_s", "mirrored")
    CAMERA_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    CODEC_FIELD_NUMBER: _ClassVar[int]
    EXTRADATA_FIELD_NUMBER: _ClassVar[int]
    ROTATION_DEG_FIELD_NUMBER: _ClassVar[int]
    CONNECTION_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    PIXEL_ASPECT_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    DELAY_S_FIELD_NUMBER: _ClassVar[int]
    MIRRORED_FIELD_NUMBER: _ClassVar[int]
    camera_id: str
    time_s: float
    data: bytes
    key: bool
    codec: str
    extradata: bytes
    rotation_deg: int
    connection: int
    end: bool
    pixel_aspect: float
    hidden: bool
    delay_s: float
    mirrored: bool
    def __init__(self, camera_id: _Optional[str] = ..., time_s: _Optional[float] = ..., data: _Optional[bytes] = ..., key: _Optional[bool] = ..., codec: _Optional[str] = ..., extradata: _Optional[bytes] = ..., rotation_deg: _Optional[int] = ..., connection: _Optional[int] = ..., end: _Optional[bool] = ..., pixel_aspect: _Optional[float] = ..., hidden: _Optional[bool] = ..., delay_s: _Optional[float] = ..., mirrored: _Optional[bool] = ...) -> None: ...
