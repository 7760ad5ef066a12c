"""Follows corners on everything that moves, whether or not it is a person."""

from typing import Any

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture
from floorwatch_common.v1.observation_pb2 import Drift
from floorwatch_detector.crop import resized
from floorwatch_detector.motion import Change

WIDTH_PX = 480
TRAIL = 7  # Steps: speeds are taken over these, which evens out the swing of limbs.
MAX_POINTS = 500
SPACING_PX = 3
MIN_CHANGE = 12  # Grey levels.
MIN_STEP_PX = 0.3  # A corner that moves less has slipped onto the background.
MAX_ROUND_TRIP_PX = 0.7
MAX_GAP_S = 0.6
LUCAS_KANADE: dict[str, Any] = {
    "winSize": (7, 7),
    "maxLevel": 3,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
    "flags": cv2.OPTFLOW_USE_INITIAL_FLOW,
}


class Trails:
    def __init__(self) -> None:
        self._last: Picture = np.zeros((0, 0), np.uint8)
        self._times_s = np.full(TRAIL, -np.inf)
        self._trails: Floats = np.empty((0, TRAIL, 2), np.float32)  # Oldest first.
        self._born_s: Floats = np.empty(0)

    def follow(self, grey: Picture, time_s: float, change: Change) -> Drift:
        """Unless the camera is steady, it begins anew."""
        is_steady = change.camera_motion is None and not change.new_view
        scale = min(1, WIDTH_PX / max(grey.shape))
        now = resized(grey, *(max(round(side * scale), 16) for side in grey.shape[::-1]))
        if is_steady and now.shape == self._last.shape and time_s - self._times_s[-1] < MAX_GAP_S:
            self._sow(now)
            self._advance(now, time_s)
        else:
            self._trails, self._born_s = self._trails[:0], self._born_s[:0]
        self._last, self._times_s = now, np.append(self._times_s[1:], time_s)
        return self._drift(time_s)

    def _sow(self, now: Picture) -> None:
        taken = np.zeros_like(now)
        x, y = self._trails[:, -1].astype(int).T
        taken[y, x] = 1
        taken = cv2.dilate(taken, np.ones((2 * SPACING_PX - 1,) * 2, np.uint8))
        free = ((cv2.absdiff(now, self._last) > MIN_CHANGE) & (taken == 0)).view(np.uint8)
        if (room := MAX_POINTS - len(self._trails)) <= 0 or not free.any():
            return
        corners = cv2.goodFeaturesToTrack(self._last, room, 0.02, SPACING_PX, mask=free)
        if corners is not None:
            self._trails = np.concatenate([self._trails, np.repeat(corners, TRAIL, axis=1)])
            self._born_s = np.append(self._born_s, np.full(len(corners), self._times_s[-1]))

    def _advance(self, now: Picture, time_s: float) -> None:
        if not len(self._trails):
            return
        starts = np.ascontiguousarray(self._trails[:, -1])
        pace = (time_s - self._times_s[-1]) / (self._times_s[-1] - self._times_s[-2])
        guesses = (starts + (starts - self._trails[:, -2]) * pace).astype(np.float32)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(self._last, now, starts, guesses, **LUCAS_KANADE)
        back, _, _ = cv2.calcOpticalFlowPyrLK(now, self._last, ends, starts.copy(), **LUCAS_KANADE)
        kept = (found.ravel() > 0) & (np.hypot(*(back - starts).T) < MAX_ROUND_TRIP_PX)
        kept &= np.hypot(*(ends - starts).T) > MIN_STEP_PX
        kept &= ((ends >= 0) & (ends < now.shape[::-1])).all(axis=1)
        self._trails = np.concatenate([self._trails[:, 1:], ends[:, None]], axis=1)[kept]
        self._born_s = self._born_s[kept]

    def _drift(self, time_s: float) -> Drift:
        """Of the corners that have lasted a whole trail: a straight line through each."""
        whole = self._born_s <= self._times_s[0]
        if not whole.any():
            return Drift()
        trails = self._trails[whole] / len(self._last)
        since_s = self._times_s - self._times_s.mean()
        middles = trails.mean(axis=1, keepdims=True)
        velocities = np.einsum("t,ptc->pc", since_s, trails - middles) / (since_s @ since_s)
        strays = trails - middles - since_s[:, None] * velocities[:, None]
        across = velocities[:, ::-1] * (1, -1) / (np.hypot(*velocities.T)[:, None] + 1e-9)
        return Drift(
            xy=trails[:, -1].ravel(),
            velocity_xy=velocities.ravel(),
            bounce=np.einsum("ptc,pc->pt", strays, across).std(axis=1),
            age_s=time_s - self._born_s[whole],
        )
