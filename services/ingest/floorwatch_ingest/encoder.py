"""Encodes raw pictures, once, so that they travel like any camera's frames."""

from fractions import Fraction

import av
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from floorwatch_common.v1.frame_pb2 import Frame

KEY_INTERVAL_FRAMES = 30
_OPTIONS = {"preset": "ultrafast", "tune": "zerolatency", "crf": "20"}


class Encoder:
    """H.264 with no delay: each picture gives its frame at once, with parameter sets in band."""

    def __init__(self) -> None:
        self._codec: av.VideoCodecContext | None = None
        self._scaler = VideoReformatter()
        self._count = 0

    def encode(self, picture: av.VideoFrame) -> Frame:
        width, height = picture.width + picture.width % 2, picture.height + picture.height % 2
        if not self._codec or (self._codec.width, self._codec.height) != (width, height):
            self._codec = _open(width, height)
        planes = self._scaler.reformat(
            picture,
            width,
            height,
            "yuv420p",
            dst_colorspace=Colorspace.ITU601,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        planes.pts, planes.time_base = self._count, self._codec.time_base
        planes.pict_type = PictureType.NONE  # Or every raw picture would become a key frame.
        self._count += 1
        (packet,) = self._codec.encode(planes)
        return Frame(data=bytes(packet), key=packet.is_keyframe, codec="h264")


def _open(width: int, height: int) -> av.VideoCodecContext:
    codec = av.CodecContext.create("libx264", "w")
    codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
    codec.time_base = Fraction(1, 25)  # Nominal: frames carry their own times.
    codec.gop_size = KEY_INTERVAL_FRAMES
    codec.thread_count = 1
    codec.options = dict(_OPTIONS)
    return codec
