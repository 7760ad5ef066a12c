"""Makes ordinary pictures of whatever a codec gives: interlaced, HDR, or wrongly labelled."""

import threading
from functools import cache, lru_cache

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from floorwatch_common.geometry import Picture

MAX_PIXELS = 40_000_000  # 8K has 33 million. A decoder holds up to 16 pictures.
SIZE_LIMIT = f"the limit of {MAX_PIXELS // 10**6} megapixels"
# A header can claim any size. With these, FFmpeg refuses before it allocates.
CODEC_OPTIONS = {"max_pixels": str(MAX_PIXELS), "threads": "1"}

_PQ, _HLG = 16, 18  # Transfer characteristics, as H.273 numbers them.
_CONVERTIBLE = {0, 1, 2, 4, 5, 6, 7, 9}  # Its matrices that FFmpeg's scaler takes.
_WHITE_NITS = 203
_KNEE = 0.8  # Of white. Brighter light is squeezed into what is left.
# From BT.2020 to BT.709, for blue, green and red.
_NARROWED = np.array([[1.119, -0.101, -0.018], [-0.008, 1.133, -0.125], [-0.073, -0.588, 1.661]])


def is_unusual(planes: av.VideoFrame) -> bool:
    """Whether its pixels would mislead without the labels that came with them."""
    is_hdr = planes.color_trc in (_PQ, _HLG)
    return is_hdr or planes.interlaced_frame or planes.colorspace not in _CONVERTIBLE


def scaled(
    planes: av.VideoFrame,
    size_wh: tuple[int, int],
    layout: str = "bgr24",
    way: Interpolation = Interpolation.AREA,
) -> Picture:
    """Of an interlaced picture, one field: the other shows another moment."""
    width, height = size_wh[0], planes.height if planes.interlaced_frame else size_wh[1]
    transfer = planes.color_trc
    assumed = None if planes.colorspace in _CONVERTIBLE else Colorspace.ITU709
    scaler = _scaler(threading.get_ident(), planes.width, planes.height, width, layout, way)
    picture: Picture = scaler.reformat(
        planes, width, height, layout, src_colorspace=assumed, interpolation=way, threads=1
    ).to_ndarray()
    if planes.interlaced_frame:
        picture = cv2.resize(picture[::2], size_wh, interpolation=cv2.INTER_AREA)
    if transfer in (_PQ, _HLG):
        picture = cv2.LUT(picture, _ordinary_levels(transfer))
        picture = cv2.transform(picture, _NARROWED) if picture.ndim == 3 else picture
    return picture


@lru_cache(maxsize=512)
def _scaler(thread: int, *task: object) -> VideoReformatter:
    """Setting one up costs more than using it, and it cannot be shared between threads."""
    return VideoReformatter()


@cache
def _ordinary_levels(transfer: int) -> Picture:
    """For each level of an HDR signal, the one that looks the same on an ordinary screen."""
    signal = np.linspace(0, 1, 256)
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.2774
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    light, room = nits / _WHITE_NITS, 1 - _KNEE
    light = np.minimum(light, _KNEE) + room * np.tanh(np.maximum(light - _KNEE, 0) / room)
    return np.asarray(np.round(255 * light ** (1 / 2.4)), np.uint8)
