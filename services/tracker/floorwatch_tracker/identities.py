"""Who is who within one camera: BoT-SORT-ReID, stepping in seconds."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, iou
from floorwatch_tracker.association import best_pairs
from floorwatch_tracker.kalman import BoxFilter, Rows

Ids = NDArray[np.int64]

TRACK = np.dtype(
    [
        ("id", "i8"),
        ("score", "f8"),
        ("born_s", "f8"),
        ("detected_s", "f8"),
        ("confirmed", "?"),
        ("missed", "?"),
    ]
)


@dataclass(frozen=True)
class Settings:
    confirm_at_once: bool = False
    start_score: float = 0.7
    high_score: float = 0.6
    low_score: float = 0.1
    min_overlap: float = 0.2
    min_low_overlap: float = 0.5
    memory_s: float = 1.0


class Identities:
    """The tracks of one camera, as columns, oldest first. Ids count from 1 and are not reused."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._filter = BoxFilter()
        self._tracks = np.zeros(0, TRACK)
        self._appearance: Floats = np.zeros((0, 0))
        self._time_s = -np.inf
        self._last_id = 0

    @property
    def ids(self) -> Ids:
        return self._column("id")

    @property
    def xyxy(self) -> Floats:
        return self._filter.xyxy

    @property
    def scores(self) -> Floats:
        return self._column("score")

    @property
    def born_s(self) -> Floats:
        return self._column("born_s")

    @property
    def detected_s(self) -> Floats:
        return self._column("detected_s")

    def update(
        self,
        time_s: float,
        xyxy: Floats,
        scores: Floats,
        appearance: Floats | None = None,
        camera_motion: Floats | None = None,
    ) -> tuple[Ids, Floats, Floats]:
        self.predict(time_s, camera_motion)
        self.associate(xyxy, scores, appearance)
        self._keep(time_s - self.detected_s <= self._settings.memory_s)
        shown = self._tracks["confirmed"] & ~self._tracks["missed"]
        return self.ids[shown], self.xyxy[shown], self.scores[shown]

    def predict(self, time_s: float, camera_motion: Floats | None = None) -> None:
        if len(self._tracks):
            self._filter.predict(max(time_s - self._time_s, 0))
        if camera_motion is not None:
            self._filter.warp(camera_motion)
        self._time_s = time_s

    def displace(self, ids: Iterable[int], xyxy: Floats) -> None:
        """Ids that have since been dropped are ignored."""
        rows, given = np.nonzero(self._tracks["id"][:, None] == np.fromiter(ids, np.int64))
        self._filter.displace(rows, xyxy[given])

    def associate(self, xyxy: Floats, scores: Floats, appearance: Floats | None = None) -> Ids:
        s = self._settings
        overlap = iou(self.xyxy, xyxy)
        rows, found = best_pairs((overlap - s.min_overlap) * (scores >= s.high_score))
        overlap[rows] = 0
        more = best_pairs(
            (overlap - s.min_low_overlap) * ((scores >= s.low_score) & (scores < s.high_score))
        )
        rows, found = np.concatenate([(rows, found), more], axis=1)
        self._filter.correct(rows, xyxy[found], np.ones(len(rows)))
        self._tracks["missed"] = True
        self._detected(rows)
        self._tracks["score"][rows] = scores[found]
        ids = np.zeros(len(xyxy), np.int64)
        ids[found] = self._tracks["id"][rows]
        self._keep(self._tracks["confirmed"])
        for new in np.flatnonzero((ids == 0) & (scores >= s.start_score)):
            ids[new] = self.start(xyxy[new], scores[new])
            self._tracks["confirmed"][-1] = s.confirm_at_once
        return ids

    def place(self, track_id: int, xyxy: Floats) -> None:
        rows = np.flatnonzero(self._tracks["id"] == track_id)
        self._filter.restart(rows, xyxy[None])
        self._detected(rows)

    def start(self, xyxy: Floats, score: float, appearance: Floats | None = None) -> int:
        self._last_id += 1
        track = np.array([(self._last_id, score, self._time_s, self._time_s, True, False)], TRACK)
        self._tracks = np.concatenate([self._tracks, track])
        self._filter.add(xyxy[None])
        return self._last_id

    def drop(self, ids: Iterable[int]) -> None:
        self._keep(~np.isin(self._tracks["id"], list(ids)))

    def _detected(self, rows: Rows) -> None:
        self._tracks["detected_s"][rows] = self._time_s
        self._tracks["confirmed"][rows] = True
        self._tracks["missed"][rows] = False

    def _keep(self, kept: NDArray[np.bool_]) -> None:
        self._tracks = self._tracks[kept]
        self._filter.keep(kept)

    def _column(self, name: str) -> NDArray[Any]:
        return self._tracks[name].copy()
