"""The bus inside one process: messages by type and camera, through bounded queues."""

import logging
import math
import threading
from collections import defaultdict, deque
from collections.abc import Collection
from typing import TypeGuard

from google.protobuf.message import Message
from prometheus_client import Counter

from floorwatch_common.v1.frame_pb2 import Frame

log = logging.getLogger(__name__)

MAX_LAG_S = 5.0  # A reader this far behind jumps to the next key frame that arrives.
MAX_FRAMES = 1500  # For each camera. Reached only when key frames are a minute or more apart.
MAX_OTHERS = 1000

DROPPED_FRAMES = Counter(
    "floorwatch_dropped_frames",
    "Frames dropped because their reader had fallen behind.",
    ["reader", "camera"],
)


class Inbox:
    """One reader's queue.

    Frames never hold up their publisher: a reader that falls behind loses them, up to a key frame.
    Any other message waits for room, unless the inbox is `lossy`: then a full one turns it away.
    """

    def __init__(self, reader: str, lossy: bool = False) -> None:
        self.reader = reader
        self.closed = False
        self.dropped_s = -math.inf  # The time of the newest frame that it has dropped.
        self._lossy = lossy
        self._messages: deque[Message] = deque()
        self._frame_times_s: dict[str, deque[float]] = defaultdict(deque)
        self._awaiting_key: set[str] = set()
        self._others = 0
        self._changed = threading.Condition()

    @property
    def finished(self) -> bool:
        """Closed, with nothing left to read."""
        return self.closed and not self._messages

    def put(self, message: Message) -> None:
        with self._changed:
            admitted = self._admit_frame(message) if _is_picture(message) else self._admit_other()
            if admitted:
                self._messages.append(message)
                self._changed.notify_all()

    def get(self, timeout_s: float) -> Message | None:
        """The oldest message. None if none comes in time, or the inbox is finished."""
        with self._changed:
            self._changed.wait_for(lambda: self._messages or self.closed, timeout_s)
            if not self._messages:
                return None
            message = self._messages.popleft()
            if _is_picture(message):
                self._frame_times_s[message.camera_id].popleft()
            else:
                self._others -= 1
                self._changed.notify_all()
            return message

    def close(self, keep_frames: bool = True) -> None:
        """Take no more messages. Those already here can still be read."""
        with self._changed:
            self.closed = True
            if not keep_frames:
                for camera_id in self._frame_times_s:
                    self._forget_frames(camera_id)
            self._changed.notify_all()

    def _admit_other(self) -> bool:
        if self._lossy and self._others >= MAX_OTHERS:
            log.warning("%s is overloaded: a message was dropped", self.reader)
            return False
        self._changed.wait_for(lambda: self._others < MAX_OTHERS or self.closed)
        self._others += not self.closed
        return not self.closed

    def _admit_frame(self, frame: Frame) -> bool:
        if self.closed:
            return False
        times_s = self._frame_times_s[frame.camera_id]
        late = bool(times_s) and frame.time_s - times_s[0] > MAX_LAG_S
        if (late and frame.key) or len(times_s) >= MAX_FRAMES:
            self._drop_backlog(frame.camera_id)
        if frame.key:
            self._awaiting_key.discard(frame.camera_id)
        if frame.camera_id in self._awaiting_key:
            DROPPED_FRAMES.labels(self.reader, frame.camera_id).inc()
            return False
        times_s.append(frame.time_s)
        return True

    def _drop_backlog(self, camera_id: str) -> None:
        dropped = len(self._frame_times_s[camera_id])
        self.dropped_s = self._frame_times_s[camera_id][-1]
        log.warning("%s is overloaded: dropped %d frames of %s", self.reader, dropped, camera_id)
        DROPPED_FRAMES.labels(self.reader, camera_id).inc(dropped)
        self._forget_frames(camera_id)
        self._awaiting_key.add(camera_id)

    def _forget_frames(self, camera_id: str) -> None:
        self._frame_times_s[camera_id].clear()
        self._messages = deque(
            message
            for message in self._messages
            if not (_is_picture(message) and message.camera_id == camera_id)
        )


class Bus:
    """Hands each message to its subscribers. They share it, so nobody may change it afterwards."""

    def __init__(self) -> None:
        self._subscribers: dict[type[Message], list[tuple[Inbox, str | None]]] = {}
        self._changing = threading.Lock()

    def subscribe(
        self, inbox: Inbox, kinds: Collection[type[Message]], camera_id: str | None = None
    ) -> Inbox:
        """With a `camera_id`, messages that name another camera are left out."""
        for kind in kinds:
            with self._changing:  # A list is replaced, never changed: publishers take no lock.
                self._subscribers[kind] = [*self._subscribers.get(kind, ()), (inbox, camera_id)]
        return inbox

    def unsubscribe(self, inbox: Inbox) -> None:
        with self._changing:
            for kind, readers in self._subscribers.items():
                self._subscribers[kind] = [each for each in readers if each[0] is not inbox]

    def publish(self, message: Message) -> None:
        for inbox, camera_id in self._subscribers.get(type(message), ()):
            if camera_id is None or getattr(message, "camera_id", camera_id) == camera_id:
                inbox.put(message)


def _is_picture(message: Message) -> TypeGuard[Frame]:
    return isinstance(message, Frame) and not message.end
