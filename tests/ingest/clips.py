"""Clips whose every picture shows its own number, so a test can tell which one it has."""

import shutil
import subprocess

import numpy as np
import pytest

from floorwatch_common.decoder import Decoder
from floorwatch_ingest.recording import Recording

FPS = 25
BITS = 10
H264 = "-c:v libx264 -preset ultrafast -g 10"
B_FRAMES = f"{H264} -bf 3"
H265 = "-c:v libx265 -preset ultrafast -g 10 -x265-params log-level=none:pools=none"
MJPEG = "-c:v mjpeg -pix_fmt yuvj420p"


def numbered(number, size_wh=(160, 96)):
    """Black and white stripes that spell the number, above a red band."""
    width, height = size_wh
    picture = np.empty((height, width, 3), np.uint8)
    picture[:] = 255 * (number >> np.arange(width) * BITS // width & 1)[:, None]
    picture[height * 3 // 4 :] = (0, 0, 200)
    return picture


def number_of(picture):
    height, width = picture.shape[:2]
    stripes = picture[height // 3, (2 * np.arange(BITS) + 1) * width // (2 * BITS), 1]
    return int((stripes > 127) @ 2 ** np.arange(BITS))


def clip(path, options=H264, *, numbers=range(30), size_wh=(160, 96)):
    raw = f"-f rawvideo -pix_fmt bgr24 -r {FPS} -s {size_wh[0]}x{size_wh[1]} -i -"
    pictures = b"".join(numbered(number, size_wh).tobytes() for number in numbers)
    return ffmpeg(f"{raw} -pix_fmt yuv420p -threads 1 {options}", path, stdin=pictures)


def ffmpeg(options, path, stdin=b""):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg must be on PATH")
    command = ["ffmpeg", "-v", "error", "-y", *options.split(), path]
    subprocess.run(command, input=stdin, check=True, cwd=path.parent)
    return path


def frames_of(path):
    with Recording(path, "hall") as recording:
        return list(recording.frames())


def decoded(frames):
    decoder = Decoder()
    return [each for frame in frames for each in decoder.decode(frame)]


def numbers_in(frames):
    return [number_of(each.bgr()) for each in decoded(frames)]
