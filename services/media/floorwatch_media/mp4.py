"""Wraps H.264 frames as fragmented MP4, which can be played while it is still being written."""

import struct
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

import av

from floorwatch_common.decoder import Decoder
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_media.writer import TICKS_PER_S

MIN_STEP_S = 0.001  # Between frames that come late or twice, which thus flash by.
LAST_FRAME_S = 0.04
INDEX_BYTES = 4096  # Room for 337 entries.
_STARTS_WITH_KEY = 0x9000_0000


class Timeline:
    """Makes packets of frames, with times that count from `origin_s` and always rise."""

    def __init__(self, origin_s: float) -> None:
        self.origin_s = origin_s
        self.ticks = -round(MIN_STEP_S * TICKS_PER_S)  # Of the latest packet.

    def packet(self, frame: Frame) -> "av.Packet[av.stream.Stream]":
        earliest = self.ticks + round(MIN_STEP_S * TICKS_PER_S)
        self.ticks = max(round((frame.time_s - self.origin_s) * TICKS_PER_S), earliest)
        packet = av.Packet(len(frame.data))
        packet.update(frame.data)
        packet.pts = packet.dts = self.ticks
        packet.duration = round(LAST_FRAME_S * TICKS_PER_S)
        packet.time_base, packet.is_keyframe = Fraction(1, TICKS_PER_S), frame.key
        return packet


class Fragmenter:
    """A fragment ends before each key frame, and once it is `fragment_s` long."""

    def __init__(self, size_wh: tuple[int, int], origin_s: float, fragment_s: float) -> None:
        self.timeline = Timeline(origin_s)
        self._written = _Pipe()
        options = {
            "movflags": "empty_moov+default_base_moof+frag_keyframe+skip_trailer",
            "frag_duration": str(round(fragment_s * 1e6)),
            "video_track_timescale": str(TICKS_PER_S),
            "flush_packets": "1",
        }
        self._container = av.open(self._written, "w", format="mp4", options=options)
        width, height = size_wh
        self._stream = self._container.add_mux_stream("h264", width=width, height=height)

    def add(self, frame: Frame) -> bytes:
        """The header, for the first frame. Later, any fragment that ends just before this one."""
        packet = self.timeline.packet(frame)
        packet.stream = self._stream
        self._container.mux(packet)
        return self._written.take()

    def close(self) -> bytes:
        self._container.close()
        return self._written.take()


class _Pipe:
    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._chunks.append(data)
        return len(data)

    def take(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def size_of(key: Frame) -> tuple[int, int] | None:
    """None if the frame is too damaged to start a video with."""
    decoder = Decoder()
    pictures = decoder.decode(key) or decoder.decode(Frame(end=True))
    return pictures[0].size_wh if pictures else None


def index(marks: Sequence[tuple[int, int]] = ()) -> bytes:
    """A segment index, padded to a fixed size so that it can be filled in with no byte moving.

    Without one, a browser fetches the whole file before it plays any. `marks` has the time in ticks
    and the byte offset of key frames from the first on, and then of the end.
    """
    entries = b"".join(
        struct.pack(">III", offset - offset_before, ticks - ticks_before, _STARTS_WITH_KEY)
        for (ticks_before, offset_before), (ticks, offset) in pairwise(marks)
    )
    size = 32 + len(entries) if entries else 0
    padding = INDEX_BYTES - size
    head = struct.pack(">I4sIIIIII", size, b"sidx", 0, 1, TICKS_PER_S, 0, padding, len(marks[1:]))
    return head[:size] + entries + struct.pack(">I4s", padding, b"free").ljust(padding, b"\0")
