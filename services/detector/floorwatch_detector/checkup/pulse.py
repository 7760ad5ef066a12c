"""Tells a frozen picture from a still room: a live sensor's noise goes on when nothing moves."""

from collections import deque
from math import inf

import cv2
import numpy as np

from floorwatch_common.decoder import Decoded
from floorwatch_common.geometry import Picture

SIDE_PX = 320
EVERY_S, MIN_APART_S = 1.0, 0.2
STILL_S = 8.0  # Recorders and editors hold a picture for a few seconds.
MOTION_LEVELS = 8
# Shares of the pixels that differ at all.
NOISY = 0.3  # Lower it and an encoder that refines a clean picture passes for noise.
SILENT = 0.05
NOISY_TIMES = 2  # In one spell with no motion.
NOISY_KEYS = 8  # In a row, where all are key frames, since their rounding changes now and then.


class Pulse:
    """Encoders round each key frame anew, so those are compared only with each other.

    At a low bit rate they are also the only frames in which the noise survives.
    """

    def __init__(self) -> None:
        self.is_still = False  # Not a pixel has changed for a good while.
        self.has_noise = False  # Otherwise a still picture is all that a still room gives.
        self._noisy_times = 0
        self._keys_differ: deque[bool] = deque(maxlen=2)  # Since the last other sign of life.
        self._since: Decoded | None = None  # No key frame lies between this and now.
        self._key: tuple[float, Picture] | None = None
        self._after_key = False
        self._alive_s = self._moved_s = self._felt_s = -inf

    def see(self, decoded: Decoded) -> None:
        begins_group = decoded.key and not self._after_key  # In MJPEG, all are key frames.
        self._after_key = decoded.key
        if self._since is None:
            self._alive_s = decoded.time_s
        if begins_group or self._since is None:
            self._since = decoded
            self._compare_keys(decoded)
        elif decoded.time_s >= max(self._felt_s + EVERY_S, self._since.time_s + MIN_APART_S):
            self._compare(self._since.sample(SIDE_PX), decoded)
            self._since, self._felt_s = decoded, decoded.time_s
        self.is_still = decoded.time_s - self._alive_s >= STILL_S

    def _compare(self, before: Picture, decoded: Decoded) -> None:
        now, time_s = decoded.sample(SIDE_PX), decoded.time_s
        moved, noise = _has_moved(before, now), _differing(before, now)
        if moved or noise > SILENT:
            self._alive_s = time_s
            self._keys_differ.clear()
        if moved:
            self._moved_s, self._noisy_times = time_s, 0
        elif decoded.key:
            self._noisy_times = self._noisy_times + 1 if noise >= NOISY else 0
            self.has_noise |= self._noisy_times >= NOISY_KEYS
        else:
            self._hear(noise)

    def _compare_keys(self, key: Decoded) -> None:
        if self._key and key.time_s < self._key[0] + EVERY_S:
            return
        before, self._key = self._key, (key.time_s, key.sample(SIDE_PX))
        if before is None or before[0] < self._moved_s:
            return
        noise = _differing(before[1], self._key[1])
        self._hear(noise)
        self._keys_differ.append(noise > SILENT)
        if all(self._keys_differ):  # One odd key frame is the encoder's doing.
            self._alive_s = key.time_s

    def _hear(self, noise: float) -> None:
        self._noisy_times += noise >= NOISY
        self.has_noise |= self._noisy_times >= NOISY_TIMES


def _has_moved(before: Picture, now: Picture) -> bool:
    if before.shape != now.shape:
        return True
    return bool(cv2.absdiff(cv2.blur(before, (3, 3)), cv2.blur(now, (3, 3))).max() > MOTION_LEVELS)


def _differing(before: Picture, now: Picture) -> float:
    return float(np.count_nonzero(before != now) / now.size) if before.shape == now.shape else 0
