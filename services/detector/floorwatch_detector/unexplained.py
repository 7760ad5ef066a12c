"""Finds motion that no track accounts for, and tires of motion that never turns out to be one."""

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, grown
from floorwatch_detector.crop import inside

CELL_PX = 4  # Of the motion mask.
MIN_CELLS = 6
TRACK_MARGIN = 0.22  # Of a track's longer side: its limbs, and some of its shadow.
MIN_GAP_S = 0.45  # Between searches.
FIRST_WAIT_S, LONGEST_WAIT_S = 0.5, 16  # Before a place is searched again; it doubles each time.


class Unexplained:
    def __init__(self) -> None:
        self._moving: Picture = np.zeros((0, 0), bool)
        self._wait_s: Floats = np.zeros((0, 0))
        self._quiet_until_s: Floats = np.zeros((0, 0))
        self._searched_s = -np.inf

    def places(self, time_s: float, mask: Picture, tracks_xyxy: Floats) -> Floats:
        """Boxes, as fractions, that have moved for two steps and are due a search."""
        size = mask.shape[1] // CELL_PX, mask.shape[0] // CELL_PX
        moving = cv2.resize(mask * 255, size, interpolation=cv2.INTER_AREA) > 60
        if moving.shape != self._moving.shape:
            self._moving = np.zeros_like(moving)
            self._wait_s = np.full(moving.shape, float(FIRST_WAIT_S))
            self._quiet_until_s = np.full(moving.shape, -np.inf)
        for xyxy in grown(tracks_xyxy * np.tile(size, 2), TRACK_MARGIN).tolist():
            inside(moving, xyxy)[:] = False
        for xyxy in (tracks_xyxy * np.tile(size, 2)).tolist():  # People come here: stay alert.
            inside(self._wait_s, xyxy)[:] = FIRST_WAIT_S
            inside(self._quiet_until_s, xyxy)[:] = -np.inf
        before, self._moving = self._moving, moving
        due = moving & (self._quiet_until_s <= time_s)
        if due.sum() < MIN_CELLS or time_s - self._searched_s < MIN_GAP_S:
            return np.empty((0, 4))
        joined = cv2.dilate(moving.astype(np.uint8), np.ones((5, 5), np.uint8))
        count, parts, stats, _ = cv2.connectedComponentsWithStats(joined)
        cells, cells_due, cells_before = (
            np.bincount(parts[where], minlength=count) for where in (moving, due, before)
        )
        chosen = (cells_due >= np.maximum(MIN_CELLS, cells / 2)) & (cells_before >= MIN_CELLS / 2)
        corner, extent = stats[chosen, :2], stats[chosen, 2:4]
        xyxy = np.hstack([corner, corner + extent]) / np.tile(size, 2)
        return np.asarray(xyxy[np.argsort(-cells[chosen], kind="stable")])

    def searched(self, time_s: float, xyxy: Floats) -> None:
        self._searched_s = time_s
        cells = xyxy * np.tile(self._moving.shape[::-1], 2)
        wait_s, quiet_until_s = inside(self._wait_s, cells), inside(self._quiet_until_s, cells)
        wait_s[time_s - quiet_until_s > 2 * LONGEST_WAIT_S] = FIRST_WAIT_S
        quiet_until_s[:] = time_s + wait_s
        wait_s[:] = np.minimum(2 * wait_s, LONGEST_WAIT_S)
