"""Who is who within one camera: BoT-SORT-ReID, stepping in seconds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, area, iou
from floorwatch_tracker.appearance import Appearances
from floorwatch_tracker.association import common_shift, overlap, pair_in_two_stages
from floorwatch_tracker.kalman import BoxFilter, Rows

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]

TRACK = np.dtype(
    [
        ("id", "i8"),
        ("score", "f8"),
        ("born_s", "f8"),
        ("detected_s", "f8"),
        ("confirmed", "?"),
        ("lost", "?"),
    ]
)
CLEAR_SCORE = 0.9  # Of someone in full view. A detection with half the score has twice the noise.
UNCONFIRMED_CLAIM = 0.3  # Weakens the claim of a track that may be a false detection.
ROUNDING_S = 1e-4  # So that a whole number of frames is always on the same side of a limit.


@dataclass(frozen=True)
class Settings:
    # For searches that come seldom. Otherwise a track is dropped unless the next search finds it.
    confirm_at_once: bool = False
    start_score: float = 0.7  # Lower it and posters get tracks; raise it and distant people do not.
    high_score: float = 0.6  # Detections below it only continue tracks that have no better match.
    low_score: float = 0.1  # Detections below it are ignored.
    min_overlap: float = 0.2  # Raise it and runners change id; lower it and neighbours swap.
    min_low_overlap: float = 0.5  # The same, for detections below `high_score`.
    duplicate_iou: float = 0.5  # A box that overlaps a better one by more starts no track.
    appearance_weight: float = 0.3  # The overlap that looking the same is worth.
    # The rest apply to `update` alone.
    memory_s: float = 1.5  # Raise it and newcomers inherit the ids of those who left.
    # How long a missed track is still reported, and may take a weak detection. After that it is
    # lost, and only a confident one brings it back. Raise it and ghosts linger.
    bridge_s: float = 0.2
    established_s: float = 1.0  # Younger tracks are not reported while missed.


class Identities:
    """The tracks of one camera, as columns, oldest first. Ids count from 1 and are not reused.

    Boxes are in any one unit, such as pixels or fractions of the picture. Each step begins with
    `predict`. Only `associate` counts as a search, so a step without one costs a track nothing.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._tracks = np.zeros(0, TRACK)
        self._filter = BoxFilter()
        self._appearances = Appearances()
        self._time_s = 0.0
        self._last_id = 0
        self._searched = False

    @property
    def ids(self) -> Ids:
        return self._tracks["id"].copy()

    @property
    def xyxy(self) -> Floats:
        return self._filter.xyxy

    @property
    def scores(self) -> Floats:
        """Of each track's last scored detection."""
        return self._tracks["score"].copy()

    @property
    def born_s(self) -> Floats:
        return self._tracks["born_s"].copy()

    @property
    def detected_s(self) -> Floats:
        return self._tracks["detected_s"].copy()

    def update(
        self,
        time_s: float,
        xyxy: Floats,
        scores: Floats,
        appearance: Floats | None = None,
        camera_motion: Floats | None = None,
    ) -> tuple[Ids, Floats, Floats]:
        """A whole step, where every frame is searched. Gives the ids, boxes and scores to report.

        With no `camera_motion`, it is estimated from the boxes.
        """
        in_view = self.detected_s == self._time_s
        self.predict(time_s, camera_motion)
        if camera_motion is None:
            confident = xyxy[scores >= self._settings.high_score]
            self._filter.shift(common_shift(self.xyxy[in_view], confident))
        self.associate(xyxy, scores, appearance)
        self._age()
        shown = self._tracks["confirmed"] & ~self._tracks["lost"]
        established = self.detected_s - self.born_s >= self._settings.established_s
        shown &= established | (self.detected_s == time_s)
        return self.ids[shown], self.xyxy[shown], self.scores[shown]

    def predict(self, time_s: float, camera_motion: Floats | None = None) -> None:
        """Begin a step. `camera_motion` is the 2x3 affine from the last picture to this one."""
        self._filter.predict(max(time_s - self._time_s, 0))
        if camera_motion is not None:
            self._filter.warp(camera_motion)
        self._time_s = time_s

    def displace(self, ids: Iterable[int], xyxy: Floats) -> None:
        """Move tracks to where the picture carried them. Ids since dropped are ignored."""
        rows, given = np.nonzero(self._tracks["id"][:, None] == np.fromiter(ids, np.int64))
        self._filter.displace(rows, xyxy[given])

    def associate(
        self,
        xyxy: Floats,
        scores: Floats,
        appearance: Floats | None = None,
        held: Sequence[int] = (),
    ) -> Ids:
        """The id of each detection's track, new or old, or 0. Tracks in `held` take none."""
        ids = self.follow(xyxy, scores, appearance, held)
        self._keep(self._tracks["confirmed"])
        for new in self._newcomers(xyxy, scores, np.flatnonzero(ids)):
            look = None if appearance is None else appearance[new]
            ids[new] = self.start(xyxy[new], scores[new], look)
            self._tracks["confirmed"][-1] = self._settings.confirm_at_once or not self._searched
        self._searched = True
        return ids

    def follow(
        self, xyxy: Floats, scores: Floats, appearance: Floats | None, held: Sequence[int]
    ) -> Ids:
        """As `associate`, but no track starts."""
        usable = np.flatnonzero((scores >= self._settings.low_score) & (area(xyxy) > 0))
        ids = np.zeros(len(xyxy), np.int64)
        xyxy, scores = xyxy[usable], scores[usable]
        appearance = None if appearance is None else appearance[usable]
        rows, found = self._match(xyxy, scores, appearance, held)
        if appearance is not None:
            clear = scores[found] >= self._settings.high_score
            unseen_s = self._time_s - self.detected_s[rows[clear]]
            self._appearances.blend(rows[clear], appearance[found[clear]], unseen_s)
        self._filter.correct(rows, xyxy[found], CLEAR_SCORE / scores[found])
        self._tracks["score"][rows] = scores[found]
        self._mark_detected(rows)
        ids[usable[found]] = self._tracks["id"][rows]
        return ids

    def place(self, track_id: int, xyxy: Floats) -> None:
        """Take a detection that the caller has matched. The track is then there, at rest."""
        rows = np.flatnonzero(self._tracks["id"] == track_id)
        self._filter.restart(rows, xyxy[None])
        self._mark_detected(rows)

    def start(self, xyxy: Floats, score: float, appearance: Floats | None = None) -> int:
        """Begin a confirmed track, whatever its score."""
        self._last_id += 1
        track = np.array([(self._last_id, score, self._time_s, self._time_s, True, False)], TRACK)
        self._tracks = np.concatenate([self._tracks, track])
        self._filter.add(xyxy[None])
        self._appearances.add()
        if appearance is not None:
            self._appearances.blend(np.array([-1]), appearance[None], np.zeros(1))
        return self._last_id

    def drop(self, ids: Iterable[int]) -> None:
        self._keep(~np.isin(self._tracks["id"], list(ids)))

    def _match(
        self, xyxy: Floats, scores: Floats, appearance: Floats | None, held: Sequence[int]
    ) -> tuple[Rows, Rows]:
        settings = self._settings
        confirmed, lost = self._tracks["confirmed"][:, None], self._tracks["lost"][:, None]
        confident = scores >= settings.high_score
        overlaps = overlap(self.xyxy, self._filter.spread_xy, xyxy)
        if held:
            overlaps[np.isin(self._tracks["id"], held)] = 0
        gain = overlaps - settings.min_overlap
        if appearance is not None:
            likeness = self._appearances.likeness(appearance)
            gain += settings.appearance_weight * scores * likeness * (overlaps > 0)
        return pair_in_two_stages(
            gain * confident * np.where(confirmed, 1, UNCONFIRMED_CLAIM),
            (overlaps - settings.min_low_overlap) * ~confident * confirmed * ~lost,
        )

    def _newcomers(self, xyxy: Floats, scores: Floats, found: Rows) -> list[int]:
        """Confident detections that are neither matched nor a second box on one person."""
        spare = (scores >= self._settings.start_score) & (area(xyxy) > 0)
        spare[found] = False
        taken = found.tolist()
        for candidate in sorted(np.flatnonzero(spare), key=lambda index: -scores[index]):
            if (iou(xyxy[[candidate]], xyxy[taken]) <= self._settings.duplicate_iou).all():
                taken.append(candidate)
        return list(taken[len(found) :])

    def _age(self) -> None:
        unseen_s = self._time_s - self.detected_s
        self._tracks["lost"] = unseen_s > self._settings.bridge_s + ROUNDING_S
        self._keep(unseen_s <= self._settings.memory_s + ROUNDING_S)

    def _mark_detected(self, rows: Rows) -> None:
        self._tracks["detected_s"][rows] = self._time_s
        self._tracks["confirmed"][rows] = True

    def _keep(self, kept: Mask) -> None:
        if not kept.all():
            self._tracks = self._tracks[kept]
            self._filter.keep(kept)
            self._appearances.keep(kept)
