"""Makes frames of a container's packets, whether it is a file or a camera."""

import math
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from floorwatch_common.errors import UserError
from floorwatch_common.pixels import CODEC_OPTIONS, MAX_PIXELS, SIZE_LIMIT, is_unusual, scaled
from floorwatch_common.v1.frame_pb2 import Frame
from floorwatch_ingest.encoder import Encoder

# These describe themselves. Any other needs its container to be decoded, so counts as raw.
PASSED_ON = {"h264", "hevc", "mjpeg", "mpeg4", "mpeg2video", "mpeg1video", "vp8", "vp9", "av1"}
PHOTOS = {"mjpeg", "png", "bmp", "gif", "webp"}

Packets = Iterable["av.Packet[av.VideoStream]"]


@dataclass(frozen=True)
class Stamped:
    """A frame that has no time yet, with what its source says about when to show and decode it."""

    frame: Frame
    pts_s: float | None
    dts_s: float | None
    taken_s: float | None = None  # Unix time by the camera's clock, once RTCP has told it.


def video_of(container: InputContainer) -> av.VideoStream | None:
    """The first moving picture that can be decoded. Raises UserError if it is too large.

    Cover art does not count, even where it is stored as one more video.
    """
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & Disposition.attached_pic
    ]
    if not streams:
        return None
    stream = min(streams, key=lambda each: each.codec_context.name in PHOTOS)
    context = stream.codec_context
    if context.width * context.height > MAX_PIXELS:
        size = f"{context.width}x{context.height}"
        raise UserError(f"its picture is {size}, over {SIZE_LIMIT}; use a smaller stream")
    context.options = dict(CODEC_OPTIONS)
    return stream


def is_bare_pictures(container: InputContainer) -> bool:
    """Pictures one after another, such as MJPEG, with no timestamps and nothing else."""
    return container.format.name.endswith(("_pipe", "jpeg", "image2"))


def demuxed(container: InputContainer) -> Iterator["av.Packet[Any]"]:
    """The packets of every stream."""
    with suppress(IndexError):  # At the end, PyAV trips over streams that began midway.
        yield from container.demux()


def stamped(stream: av.VideoStream, packets: Packets) -> Iterator[Stamped]:
    """The stream's frames, from its first key frame on."""
    if stream.codec_context.codec.canonical_name in PASSED_ON:
        return _passed_on(stream, (packet for packet in packets if packet.size))
    return _encoded(stream, packets)


def turned(frames: Iterable[Frame], clockwise_deg: int) -> Iterator[Frame]:
    """For a camera that is mounted askew and does not say so."""
    for frame in frames:
        turn_deg = clockwise_deg if frame.mirrored else -clockwise_deg
        frame.rotation_deg = (frame.rotation_deg + turn_deg) % 360
        yield frame


def _passed_on(stream: av.VideoStream, packets: Packets) -> Iterator[Stamped]:
    context = stream.codec_context
    extradata = context.extradata
    overruled = stream.sample_aspect_ratio != context.sample_aspect_ratio
    pixel_aspect = float(stream.sample_aspect_ratio or 0) if overruled else 0
    flag = None
    for packet in dropwhile(lambda packet: not packet.is_keyframe, packets):
        if packet.has_sidedata("new_extradata"):
            extradata = bytes(packet.get_sidedata("new_extradata"))
        flag = flag or _flag_of_stream(context, packet)
        frame = Frame(
            data=bytes(packet),
            key=packet.is_keyframe,
            hidden=packet.is_discard,
            codec=context.name,
            extradata=extradata if packet.is_keyframe else None,
            rotation_deg=flag[0],
            mirrored=flag[1],
            pixel_aspect=pixel_aspect,
        )
        pts_s, dts_s = _seconds(packet.pts, stream), _seconds(packet.dts, stream)
        yield Stamped(frame, pts_s, dts_s, _taken_s(packet))


def _encoded(stream: av.VideoStream, packets: Packets) -> Iterator[Stamped]:
    encoder = Encoder()
    for packet in packets:
        with suppress(av.FFmpegError):
            for picture in packet.decode():
                pts_s, dts_s = _seconds(picture.pts, stream), _seconds(picture.dts, stream)
                frame = encoder.encode(_ordinary(picture))
                frame.rotation_deg, frame.mirrored = _flag_of(picture)
                frame.pixel_aspect = float(stream.sample_aspect_ratio or 0)
                yield Stamped(frame, pts_s, dts_s)


def _ordinary(picture: av.VideoFrame) -> av.VideoFrame:
    if not is_unusual(picture):
        return picture
    return av.VideoFrame.from_ndarray(scaled(picture, (picture.width, picture.height)), "bgr24")


def _flag_of_stream(
    context: av.VideoCodecContext, key: "av.Packet[av.VideoStream]"
) -> tuple[int, bool]:
    """PyAV shows the container's flag only on a decoded picture."""
    shown = av.Packet(key.size)  # A copy, since a hidden packet gives no picture.
    shown.update(bytes(key))
    with suppress(av.FFmpegError):
        for picture in context.decode(shown) or context.decode(None):
            return _flag_of(picture)
    return 0, False


def _flag_of(picture: av.VideoFrame) -> tuple[int, bool]:
    """The turn, and whether to mirror. PyAV's `rotation` takes a mirror for half a turn."""
    if (matrix := picture.side_data.get("DISPLAYMATRIX")) is None:
        return 0, False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    return round(math.degrees(math.atan2(-b, d)) / 90) * 90 % 360, a * d < b * c


def _taken_s(packet: "av.Packet[av.VideoStream]") -> float | None:
    if not packet.has_sidedata("prft"):
        return None
    microseconds: int = struct.unpack_from("q", bytes(packet.get_sidedata("prft")))[0]
    return microseconds / 1e6


def _seconds(ticks: int | None, stream: av.VideoStream) -> float | None:
    if ticks is None or not (base := stream.time_base):
        return None
    return ticks * base.numerator / base.denominator
