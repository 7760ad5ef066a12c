"""Holds a camera's connection and publishes its frames as they come."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import av
from av.container import InputContainer

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Picture
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.arrivals import placed
from floorwatch_ingest.clock import now_s
from floorwatch_ingest.encoder import Encoder
from floorwatch_ingest.packets import Packets, demuxed, is_bare_pictures, stamped, turned, video_of
from floorwatch_ingest.recording import DEFAULT_FPS, MAX_GAP_S, Recording
from floorwatch_ingest.reports import reported
from floorwatch_ingest.sources import READ_TIMEOUT_S, TRANSPORTS, check_source, connect, is_file
from floorwatch_ingest.status import Status, cause_of
from floorwatch_ingest.timeline import timed

__all__ = ["check_source", "play", "watch"]

FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 8.0
DEVICE_POLL_S = 0.005
MAX_STILL_BYTES = 20_000_000  # Some MJPEG servers state a length, but a huge one.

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
        frames = _Camera(address, transport, status, stop).frames()
    _publish_all(camera_id, turned(frames, turn_deg), publish, status)


def play(
    camera_id: str,
    picture_at: Callable[[float], Picture],
    fps: float,
    publish: Publish,
    stop: threading.Event,
) -> None:
    """Be a camera showing `picture_at(seconds since the start)`. If slow, it skips pictures."""
    frames = _paced(_drawn(picture_at, fps), stop)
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
            yield from _paced(recording.frames(), stop)
    except UserError as error:
        status.failed(str(error))


def _paced(frames: Iterable[Frame], stop: threading.Event) -> Iterator[Frame]:
    """Move times that count from 0 onto the clock, and hold each frame until its time."""
    started_s = now_s()
    for frame in frames:
        frame.time_s += started_s
        if stop.wait(frame.time_s - now_s()):
            return
        yield frame


class _Camera:
    """A stream or a device, opened again whenever it fails."""

    def __init__(self, address: str, transport: str, status: Status, stop: threading.Event) -> None:
        self._address, self._transport = address, transport
        self._status, self._stop = status, stop
        self._last_s = 0.0

    def frames(self) -> Iterator[Frame]:
        connection, retry_s = 0, FIRST_RETRY_S
        while not self._stop.is_set():
            tried_s = now_s()
            for frame in self._until_it_fails():
                frame.connection, self._last_s = connection, frame.time_s
                yield frame
                if frame.end:
                    return
            if self._last_s - tried_s > LONGEST_RETRY_S:  # It worked for a good while.
                retry_s = FIRST_RETRY_S
            if not self._stop.wait(retry_s):
                self._status.reconnects()
            connection, retry_s = connection + 1, min(2 * retry_s, LONGEST_RETRY_S)

    def _until_it_fails(self) -> Iterator[Frame]:
        try:
            with connect(self._address, self._transport) as container:
                yield from self._read(container)
        except (av.FFmpegError, OSError, EOFError) as error:
            self._status.failed(cause_of(error))

    def _read(self, container: InputContainer) -> Iterator[Frame]:
        if not (stream := video_of(container)):
            self._status.failed("it offers no video that can be decoded")
        elif is_bare_pictures(container) and 0 < (container.size or 0) < MAX_STILL_BYTES:
            self._status.failed("this address gives a still picture; use the camera's stream")
        elif container.size and container.duration:  # A file on a web server.
            source = stamped(stream, (each for each in demuxed(container) if each.stream is stream))
            yield from _paced(timed(source, 1 / DEFAULT_FPS, MAX_GAP_S), self._stop)
            yield Frame(time_s=now_s(), end=True)
        else:
            source = stamped(stream, self._packets(container, stream))
            if is_bare_pictures(container):  # They have no timestamps: FFmpeg makes some up.
                source = (replace(each, pts_s=None, dts_s=None) for each in source)
            yield from reported(source, partial(placed, now_s=now_s, after_s=self._last_s))

    def _packets(self, container: InputContainer, stream: av.VideoStream) -> Packets:
        """Video until `stop`. Sound alone does not show that a camera is alive."""
        opened_s = heard_s = now_s()
        keyed = False
        for packet in self._polled(container):
            if self._stop.is_set():
                return
            if packet is not None and packet.stream_index == stream.index and packet.size:
                keyed |= packet.is_keyframe
                if not keyed and now_s() - opened_s > READ_TIMEOUT_S:
                    self._status.awaits_a_key_frame()
                yield packet
                heard_s = now_s()
            elif now_s() - heard_s > READ_TIMEOUT_S:
                raise TimeoutError
        raise EOFError

    def _polled(self, container: InputContainer) -> Iterator["av.Packet[Any] | None"]:
        """Some devices do not wait for a picture, but say that they have none yet."""
        while True:
            try:
                yield from demuxed(container)
                return
            except BlockingIOError:
                self._stop.wait(DEVICE_POLL_S)
                yield None
