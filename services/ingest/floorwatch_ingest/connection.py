"""One attempt to read a stream or a device."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import av
from av.container import InputContainer

from floorwatch_common.errors import UserError
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.arrivals import placed
from floorwatch_ingest.clock import now_s
from floorwatch_ingest.packets import Packets, demuxed, is_bare_pictures, stamped, video_of
from floorwatch_ingest.recording import DEFAULT_FPS, MAX_GAP_S
from floorwatch_ingest.reports import reported
from floorwatch_ingest.sources import READ_TIMEOUT_S, connect
from floorwatch_ingest.status import cause_of
from floorwatch_ingest.timeline import timed

DEVICE_POLL_S = 0.005
MAX_STILL_BYTES = 20_000_000  # Some MJPEG servers state a length, but a huge one.


def paced(frames: Iterable[Frame], stop: threading.Event) -> Iterator[Frame]:
    """Move times that count from 0 onto the clock, and hold each frame until its time."""
    started_s = now_s()
    for frame in frames:
        frame.time_s += started_s
        if stop.wait(frame.time_s - now_s()):
            return
        yield frame


class Connection:
    def __init__(self, address: str, transport: str, stop: threading.Event) -> None:
        self._address, self._transport, self._stop = address, transport, stop

    def frames(
        self, after_s: float = 0, awaiting_key: Callable[[], object] = lambda: None
    ) -> Iterator[Frame]:
        """Until it is stopped, or a file on a web server ends. A failure is a UserError."""
        try:
            with connect(self._address, self._transport) as container:
                stream = _video(container)
                if container.size and container.duration:
                    yield from self._played(container, stream)
                    return
                source = stamped(stream, self._packets(container, stream, awaiting_key))
                if is_bare_pictures(container):  # They have no timestamps: FFmpeg makes some up.
                    source = (replace(each, pts_s=None, dts_s=None) for each in source)
                yield from reported(source, partial(placed, now_s=now_s, after_s=after_s))
        except (av.FFmpegError, OSError, EOFError, ValueError) as error:
            raise UserError(cause_of(error)) from None

    def _played(self, container: InputContainer, stream: av.VideoStream) -> Iterator[Frame]:
        source = stamped(stream, (each for each in demuxed(container) if each.stream is stream))
        yield from paced(timed(source, 1 / DEFAULT_FPS, MAX_GAP_S), self._stop)
        yield Frame(time_s=now_s(), end=True)

    def _packets(
        self, container: InputContainer, stream: av.VideoStream, awaiting_key: Callable[[], object]
    ) -> Packets:
        """Video until `stop`. Sound alone does not show that a camera is alive."""
        opened_s = heard_s = now_s()
        keyed = False
        for packet in self._polled(container):
            if self._stop.is_set():
                return
            if packet is not None and packet.stream_index == stream.index and packet.size:
                keyed |= packet.is_keyframe
                if not keyed and now_s() - opened_s > READ_TIMEOUT_S:
                    awaiting_key()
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


def _video(container: InputContainer) -> av.VideoStream:
    if not (stream := video_of(container)):
        raise UserError("it offers no video that can be decoded")
    if is_bare_pictures(container) and 0 < (container.size or 0) < MAX_STILL_BYTES:
        raise UserError("this address gives a still picture; use the camera's stream")
    return stream
