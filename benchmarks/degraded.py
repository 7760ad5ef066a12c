"""Copies of the corpus's clips, as worse cameras would have filmed them."""

import zlib

import av
import cv2
import numpy as np

from benchmarks import CORPUS

HELD_S = 4.0  # The corpus repeats each clip's last frame for this long.
NOISE_LEVELS = 5.0  # Standard deviation, of 255, in each colour: a cheap sensor in a dim room.
DARK_SHARE = 0.3  # Of each level. The rooms' mean levels fall to between 20 and 45.
SLOW_FPS = 5


def noisy_end(picture, left_s):
    return _with_noise(picture) if left_s <= HELD_S else picture


def dark(picture, _left_s):
    return _with_noise(cv2.convertScaleAbs(picture, alpha=DARK_SHARE))


def grey(picture, _left_s):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def _with_noise(picture):
    noise = cv2.randn(np.empty(picture.shape, np.int16), (0,) * 3, (NOISE_LEVELS,) * 3)
    return cv2.add(picture, noise, dtype=cv2.CV_8U)


def write(clip, path, change=None, fps=None, crf=20):
    """The whole clip is encoded again; a `crf` of 20 keeps most of the noise."""
    cv2.setRNGSeed(zlib.crc32(clip.file.encode()) // 2)
    with av.open(CORPUS / "falls" / clip.file) as source, av.open(path, "w") as sink:
        video, written = source.streams.video[0], 0
        options = {"crf": str(crf), "preset": "superfast", "bf": "0", "threads": "1"}
        stream = sink.add_stream("libx264", fps or video.average_rate, options)
        stream.width, stream.height = video.width, video.height
        for frame in source.decode(video):
            if fps and frame.time < written / fps - 1e-3:
                continue
            picture, written = frame.to_ndarray(format="bgr24"), written + 1
            if change:
                picture = change(picture, clip.duration_s - frame.time)
            sink.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        sink.mux(stream.encode())


WAYS = {"dark and noisy": {"change": dark}, "grey": {"change": grey}, "5 fps": {"fps": SLOW_FPS}}
