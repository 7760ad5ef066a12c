from floorwatch_common.v1 import incident_pb2 as _incident_pb2
from floorwatch_common.v1 import track_pb2 as _track_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Stance(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STANCE_UNSPECIFIED: _ClassVar[Stance]
    STANCE_FOLLOWS: _ClassVar[Stance]
    STANCE_CLAIMS: _ClassVar[Stance]
    STANCE_LEADS: _ClassVar[Stance]
    STANCE_RESIGNS: _ClassVar[Stance]
STANCE_UNSPECIFIED: Stance
STANCE_FOLLOWS: Stance
STANCE_CLAIMS: Stance
STANCE_LEADS: Stance
STANCE_RESIGNS: Stance

class Line(_message.Message):
    __slots__ = ("replica", "decision", "receipt", "unsilenced", "sighting", "request", "beat", "relayed")
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    RECEIPT_FIELD_NUMBER: _ClassVar[int]
    UNSILENCED_FIELD_NUMBER: _ClassVar[int]
    SIGHTING_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    BEAT_FIELD_NUMBER: _ClassVar[int]
    RELAYED_FIELD_NUMBER: _ClassVar[int]
    replica: str
    decision: Decision
    receipt: Receipt
    unsilenced: str
    sighting: _incident_pb2.Incident
    request: Request
    beat: Beat
    relayed: int
    def __init__(self, replica: _Optional[str] = ..., decision: _Optional[_Union[Decision, _Mapping]] = ..., receipt: _Optional[_Union[Receipt, _Mapping]] = ..., unsilenced: _Optional[str] = ..., sighting: _Optional[_Union[_incident_pb2.Incident, _Mapping]] = ..., request: _Optional[_Union[Request, _Mapping]] = ..., beat: _Optional[_Union[Beat, _Mapping]] = ..., relayed: _Optional[int] = ...) -> None: ...

class Decision(_message.Message):
    __slots__ = ("change", "note", "silence", "request_id")
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    SILENCE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    change: _incident_pb2.Change
    note: str
    silence: _incident_pb2.Silence
    request_id: str
    def __init__(self, change: _Optional[_Union[_incident_pb2.Change, _Mapping]] = ..., note: _Optional[str] = ..., silence: _Optional[_Union[_incident_pb2.Silence, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class Receipt(_message.Message):
    __slots__ = ("id", "recipient", "event", "state", "attempts", "error", "sent_s")
    ID_FIELD_NUMBER: _ClassVar[int]
    RECIPIENT_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    SENT_S_FIELD_NUMBER: _ClassVar[int]
    id: str
    recipient: str
    event: str
    state: str
    attempts: int
    error: str
    sent_s: float
    def __init__(self, id: _Optional[str] = ..., recipient: _Optional[str] = ..., event: _Optional[str] = ..., state: _Optional[str] = ..., attempts: _Optional[int] = ..., error: _Optional[str] = ..., sent_s: _Optional[float] = ...) -> None: ...

class Request(_message.Message):
    __slots__ = ("decision", "expires_s")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_S_FIELD_NUMBER: _ClassVar[int]
    decision: Decision
    expires_s: float
    def __init__(self, decision: _Optional[_Union[Decision, _Mapping]] = ..., expires_s: _Optional[float] = ...) -> None: ...

class Beat(_message.Message):
    __slots__ = ("term", "stance", "recipients")
    TERM_FIELD_NUMBER: _ClassVar[int]
    STANCE_FIELD_NUMBER: _ClassVar[int]
    RECIPIENTS_FIELD_NUMBER: _ClassVar[int]
    term: int
    stance: Stance
    recipients: _containers.RepeatedCompositeFieldContainer[RecipientHealth]
    def __init__(self, term: _Optional[int] = ..., stance: _Optional[_Union[Stance, str]] = ..., recipients: _Optional[_Iterable[_Union[RecipientHealth, _Mapping]]] = ...) -> None: ...

class RecipientHealth(_message.Message):
    __slots__ = ("name", "error", "failing_since_s", "last_success_s")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    FAILING_SINCE_S_FIELD_NUMBER: _ClassVar[int]
    LAST_SUCCESS_S_FIELD_NUMBER: _ClassVar[int]
    name: str
    error: str
    failing_since_s: float
    last_success_s: float
    def __init__(self, name: _Optional[str] = ..., error: _Optional[str] = ..., failing_since_s: _Optional[float] = ..., last_success_s: _Optional[float] = ...) -> None: ...

class InView(_message.Message):
    __slots__ = ("replica", "steps")
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    replica: str
    steps: _containers.RepeatedCompositeFieldContainer[_track_pb2.People]
    def __init__(self, replica: _Optional[str] = ..., steps: _Optional[_Iterable[_Union[_track_pb2.People, _Mapping]]] = ...) -> None: ...
