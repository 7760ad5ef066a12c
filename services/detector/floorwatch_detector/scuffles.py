"""How violent a snippet is: by how its corner points move, and by what the bodies look like.

Points on someone who walks or runs go straight and together, and can be followed. In a fight they
dart, turn back and are lost.
"""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray

from floorwatch_common.geometry import Floats, Picture, size_wh
from floorwatch_detector.crop import inside
from floorwatch_detector.displacement import LUCAS_KANADE, MAX_ROUND_TRIP_PX
from floorwatch_detector.linear import sigmoid
from floorwatch_detector.networks.dino import GRID
from floorwatch_detector.runtime import Infer
from floorwatch_detector.snippet import CROP_SCALE, SIDE_PX, Snippet

BODY_PX = SIDE_PX / CROP_SCALE
MAX_CORNERS, MIN_CORNERS = 40, 4
MIN_SPEED, MAX_SPEED = 0.12, 3  # Body lengths a second.
STRAIGHT, CROOKED = 0.9, 0.7  # Where a point got to, over how far it went.
CALM_LOGIT = -1.0  # Motion that is calmer than this is not worth DINOv2's time.
SECOND_SHARE = 0.7  # Of the verdict, for the head that also sees the bodies.


class Scuffles:
    def __init__(self, dino: Infer, heads: Mapping[str, Floats]) -> None:
        self._dino, self._heads = dino, dict(heads)

    def violence(self, snippet: Snippet) -> float:
        """The probability that it shows a fight."""
        motion = motion_of(snippet)
        if motion is None:
            return 0
        logit = forest_logit(motion, self._heads)
        if logit > CALM_LOGIT:
            described = np.concatenate([motion, bodies_of(snippet, self._dino)])
            second = (described @ self._heads["weights"] + self._heads["bias"]).item()
            logit += SECOND_SHARE * (second - logit)
        return float(sigmoid(np.array(logit)))


def motion_of(snippet: Snippet) -> Floats | None:
    """None if too little moves. Nothing here depends on the picture's size or rate."""
    change = _change(snippet.greys)
    corners = _corners(snippet, change)
    if corners is None or len(corners) < MIN_CORNERS:
        return None
    steps, kept = _followed(snippet.greys, corners)
    velocities = steps / snippet.steps_s[:, None, None] / BODY_PX
    width, height = np.maximum(size_wh(snippet.xyxy), 1)
    setting = [snippet.company, np.log(width / height)]
    return np.array([*_of_points(velocities, kept), *_of_pixels(snippet, change), *setting])


def bodies_of(snippet: Snippet, dino: Infer) -> Floats:
    """DINOv2's patches, weighed by their motion, so that the room itself counts for little."""
    weights = cv2.resize(_change(snippet.greys), (GRID, GRID), interpolation=cv2.INTER_AREA)
    weights = (weights.astype(np.float32) ** 2 + 1) * np.outer(*[np.hanning(GRID + 2)[1:-1]] * 2)
    return np.asarray(weights.ravel() @ dino(snippet.square[None])[0][0, 1:] / weights.sum())


def forest_logit(motion: Floats, forest: Mapping[str, NDArray[Any]]) -> float:
    """Walks all the trees at once. A leaf leads to itself."""
    trees = np.arange(len(forest["children"]))
    nodes = np.zeros_like(trees)
    for _ in range(int(forest["depth"])):
        above = motion[forest["measure"][trees, nodes]] > forest["threshold"][trees, nodes]
        nodes = forest["children"][trees, nodes, above.astype(int)]
    vote = forest["vote"][trees, nodes].mean(dtype=float).clip(0.01, 0.99)
    return float(np.log(vote / (1 - vote)))


def _change(greys: Picture) -> Picture:
    """The mean change of each pixel in a step."""
    change: Floats = np.abs(np.diff(greys.astype(np.int16), axis=0)).mean(axis=0)
    return cv2.blur(change, (3, 3))


def _corners(snippet: Snippet, change: Picture) -> Picture | None:
    """In the middle picture, where most changes on and round the body. Legs always swing."""
    mask = np.zeros(change.shape, np.uint8)
    inside(mask, snippet.xyxy + np.array([-6, -3, 6, -0.3 * size_wh(snippet.xyxy)[1]]))[:] = 1
    mask &= change >= max(5.0, float(np.median(change[mask > 0])))
    return cv2.goodFeaturesToTrack(snippet.greys[2], MAX_CORNERS, 0.01, 3, mask=mask)


def _followed(greys: Picture, corners: Floats) -> tuple[Floats, Picture]:
    """Each point's steps, and whether each leads back to where it began."""
    places, kept = {2: corners}, []
    for known, new in ((2, 3), (3, 4), (2, 1), (1, 0)):
        starts = places[known]
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            greys[known], greys[new], starts, starts.copy(), **LUCAS_KANADE
        )
        back, _, _ = cv2.calcOpticalFlowPyrLK(
            greys[new], greys[known], ends, ends.copy(), **LUCAS_KANADE
        )
        places[new] = np.asarray(ends, np.float32)
        kept.append((found.ravel() > 0) & (norm(back - starts, axis=2).ravel() < MAX_ROUND_TRIP_PX))
    return np.diff([places[index][:, 0] for index in range(len(greys))], axis=0), np.array(kept)


def _of_points(velocities: Floats, kept: Picture) -> Floats:
    """Both arguments have a row for each step, and a column for each point."""
    speeds = norm(velocities, axis=2)
    straightness = norm(velocities.mean(axis=0), axis=1) / (speeds.mean(axis=0) + 1e-3)
    speeds = speeds.clip(0, MAX_SPEED)
    displacement, energy = speeds.mean(axis=0), (speeds**2).mean()
    jolt = norm(np.diff(velocities, axis=0), axis=2).clip(0, MAX_SPEED).mean(axis=0)
    moving, whole_way = displacement > MIN_SPEED, kept.all(axis=0)
    rows = moving if moving.any() else ~moving
    bulk = np.median(velocities[:, rows], axis=1)
    shares = [
        *(moving, kept, whole_way, straightness[rows] > STRAIGHT),
        *(moving & whole_way & (straightness > STRAIGHT), moving & (straightness < CROOKED)),
    ]
    typical = [
        *(displacement, straightness[rows], jolt[rows], jolt[rows] / (displacement[rows] + 0.05)),
        norm(velocities[:, rows] - bulk[:, None], axis=2),
    ]
    bulk_straightness = norm(bulk.mean(axis=0)) / (norm(bulk, axis=1).mean() + 0.02)
    bulk_jolt = norm(np.diff(bulk, axis=0), axis=1).mean()
    overall = [len(moving), energy, bulk_straightness, bulk_jolt]
    return np.array([*map(np.mean, shares), *map(np.median, typical), *overall])


def _of_pixels(snippet: Snippet, change: Picture) -> list[float]:
    """How much changes in the upper body, the lower body and the whole snippet."""
    left, top, right, bottom = snippet.xyxy + np.array([-6, -4, 6, 0])
    waist = (top + bottom) / 2
    halves = [(left, top, right, waist), (left, waist, right, bottom)]
    parts = [*(inside(change, np.array(half)) for half in halves), change[8:-8, 8:-8]]
    contrast = snippet.greys[2, 16:-16, 16:-16].std() + 5
    amounts = [((part - 6) / 10).clip(0, 1).mean() for part in parts]
    return list(np.log(np.array([*amounts, *(part.mean() / contrast for part in parts)]) + 0.02))
