"""Holds a camera's connection and publishes its frames as they come."""

import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import count

import av

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.clock import now_s
from floorwatch_ingest.connection import Connection, paced
from floorwatch_ingest.encoder import Encoder
from floorwatch_ingest.packets import turned
from floorwatch_ingest.recording import Recording
from floorwatch_ingest.sources import TRANSPORTS, check_source, is_file
from floorwatch_ingest.status import Status

__all__ = ["check_source", "play", "watch"]

FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 8.0

Publish = Callable[[Frame], None]


def watch(
    camera_id: str,
    address: str,
    publish: Publish,
    stop: threading.Event,
    *,
    transport: str = "tcp",
    turn_deg: int = 0,
) -> None:
    """Publish until `stop` is set or a file ends. Raises only what `check_source` would."""
    check_source(address)
    if transport not in TRANSPORTS:
        raise UserError(f"camera {camera_id}: transport must be tcp or udp, not {transport!r}")
    status = Status(camera_id, address)
    if is_file(address):
        frames = _played_file(address, status, stop)
    else:
        frames = _reconnecting(address, transport, status, stop)
    _publish_all(camera_id, turned(frames, turn_deg), publish, status)


def play(
    camera_id: str,
    picture_at: Callable[[float], Picture],
    fps: float,
    publish: Publish,
    stop: threading.Event,
) -> None:
    """Be a camera showing `picture_at(seconds since the start)`. If slow, it skips pictures."""
    frames = paced(_drawn(picture_at, fps), stop)
    _publish_all(camera_id, frames, publish, Status(camera_id, "simulated"))


def _publish_all(camera_id: str, frames: Iterable[Frame], publish: Publish, status: Status) -> None:
    try:
        for frame in frames:
            frame.camera_id = camera_id
            if not frame.end:
                status.sent_a_frame()
            publish(frame)
    finally:
        status.ended()


def _drawn(picture_at: Callable[[float], Picture], fps: float) -> Iterator[Frame]:
    encoder, started_s, index = Encoder(), now_s(), 0
    while True:
        frame = encoder.encode(av.VideoFrame.from_ndarray(picture_at(index / fps), "bgr24"))
        frame.time_s = index / fps
        yield frame
        index = max(index + 1, int((now_s() - started_s) * fps))


def _played_file(path: str, status: Status, stop: threading.Event) -> Iterator[Frame]:
    try:
        with Recording(path, camera_id="") as recording:
            yield from paced(recording.frames(), stop)
    except UserError as error:
        status.failed(str(error))


def _reconnecting(
    address: str, transport: str, status: Status, stop: threading.Event
) -> Iterator[Frame]:
    """A stream or a device, opened again whenever it fails."""
    last_s, retry_s = 0.0, FIRST_RETRY_S
    for number in count():
        tried_s, connection = now_s(), Connection(address, transport, stop)
        try:
            for frame in connection.frames(last_s, status.awaits_a_key_frame):
                frame.connection, last_s = number, frame.time_s
                yield frame
            return
        except UserError as error:
            status.failed(str(error))
        if last_s - tried_s > LONGEST_RETRY_S:  # It worked for a good while.
            retry_s = FIRST_RETRY_S
        if stop.wait(retry_s):
            return
        status.reconnects()
        retry_s = min(2 * retry_s, LONGEST_RETRY_S)
