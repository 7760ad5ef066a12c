"""Mends the teacher's boxes, by what a fixed camera adds: the empty view, and tracks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np

from floorwatch_common.geometry import (
    Floats,
    Picture,
    intersection,
    iou,
    share_inside,
    size_wh,
)
from floorwatch_detector.crop import inside
from floorwatch_detector.detections import Detections
from floorwatch_detector.exposure import DIM_LEVEL, MAX_GAIN
from floorwatch_detector.planes import difference
from floorwatch_tracker.identities import Identities, Settings
from floorwatch_training.lesson import Labelled

SURE, LIKELY, POSSIBLE = 0.97, 0.8, 0.5  # The teacher's scores.
MOST_SHARED = {0.9: 0.3, 0.99: 0.55, 1: 0.9}  # Of a box, with better ones, by its score.
FOREGROUND = 22  # Grey levels from the background.
MIN_FILLED = 0.08  # Of a box. One that shows only the background is a cone or a sign.
MAX_STEP_S = 0.6  # Pictures further apart are not linked.
MAX_GAP = 3  # Pictures in a row that a track may miss, and have filled in.
BACKGROUND_PICTURES = 24
MARGIN = 0.04  # Round an outline, in lengths of the body.
MOST_TRIMMED = np.array([0.25, 0.06, 0.25, 0.06])  # Of a box, from each edge.


def background_of(pictures: Sequence[Picture], found: Sequence[Detections]) -> Picture:
    """Each pixel's median while nobody covers it. Where somebody always does, it is painted in."""
    chosen = np.linspace(0, len(pictures) - 1, BACKGROUND_PICTURES).astype(int)
    stack = np.stack([pictures[index] for index in chosen], -1).astype(np.uint16)
    covered = 256
    for layer, index in enumerate(chosen):
        for xyxy in found[index].xyxy[found[index].scores >= SURE]:
            inside(stack[..., layer], xyxy)[:] = covered
    stack.sort()
    clear = (stack < covered).sum(-1, keepdims=True)
    median = np.take_along_axis(stack, clear // 2, -1)[..., 0].astype(np.uint8)
    return cv2.inpaint(median, (clear[..., 0, 0] == 0).astype(np.uint8), 3, cv2.INPAINT_TELEA)


def foreground(picture: Picture, background: Picture) -> Picture:
    dimness = np.clip(cv2.mean(background)[1] / DIM_LEVEL, 1 / MAX_GAIN, 1)
    return np.asarray(difference(picture, background) > FOREGROUND * dimness, np.uint8)


def cleaned(
    pictures: Sequence[Picture], times_s: Sequence[float], found: Sequence[Detections]
) -> list[Labelled]:
    background = background_of(pictures, found)
    masks = [foreground(picture, background) for picture in pictures]
    possible = [_possible(each, mask) for each, mask in zip(found, masks, strict=True)]
    kept: list[list[Detections]] = [[] for _ in pictures]
    doubtful = [list(each.xyxy) for each in possible]
    for track in _tracks(times_s, possible):
        for index, box in _mended(track):
            kept[index].append(box)
            doubtful[index].append(box.xyxy[0])
        for end, index in (min(track), min(track) - 1), (max(track), max(track) + 1):
            if 0 <= index < len(masks) and inside(masks[index], track[end].xyxy[0]).mean() > 0.2:
                doubtful[index].append(track[end].xyxy[0])  # As when they lie down, and are missed.
    boxes = _trimmed([_distinct(Detections.joined(each)) for each in kept], masks)
    labelled = []
    for picture, xyxy, others in zip(pictures, boxes, doubtful, strict=True):
        maybe = np.reshape(others, (-1, 4))
        maybe = maybe[(iou(maybe, xyxy) < 0.3).all(axis=1)]
        labelled.append(Labelled(picture, xyxy, np.zeros(len(xyxy), int), maybe, background))
    return labelled


def _possible(found: Detections, mask: Picture) -> Detections:
    """Less the boxes on the bare background, and the doubtful ones on someone who has a better."""
    found = found[found.scores >= POSSIBLE]
    found = found[np.array([inside(mask, xyxy).mean() >= MIN_FILLED for xyxy in found.xyxy], bool)]
    shares = share_inside(found.xyxy, found.xyxy)
    second = (np.maximum(shares, shares.T) > 0.65) & (found.scores[:, None] < found.scores)
    return found[~second.any(axis=1) | (found.scores >= SURE)]


def _tracks(times_s: Sequence[float], found: Sequence[Detections]) -> list[dict[int, Detections]]:
    """Each track's detections, by picture."""
    identities = Identities(Settings(confirm_at_once=True, start_score=LIKELY, min_overlap=0.1))
    tracks: dict[int, dict[int, Detections]] = defaultdict(dict)
    for index, (time_s, each) in enumerate(zip(times_s, found, strict=True)):
        follows = index and 0 < time_s - times_s[index - 1] <= MAX_STEP_S
        identities.drop(
            key for key in identities.ids if not follows or index - max(tracks[key]) > MAX_GAP + 1
        )
        identities.predict(time_s)
        for row, key in enumerate(identities.associate(each.xyxy, each.scores)):
            if key:
                tracks[key][index] = each[[row]]
    return list(tracks.values())


def _mended(track: dict[int, Detections]) -> Iterator[tuple[int, Detections]]:
    """The boxes of a track that the teacher was sure of at some time, with its gaps filled."""
    if max(each.scores[0] for each in track.values()) < SURE:
        return
    boxes = {index: each for index, each in track.items() if each.scores[0] >= LIKELY}
    yield from boxes.items()
    for first, last in pairwise(boxes):
        for index in range(first + 1, last if last - first <= MAX_GAP + 1 else 0):
            share = (index - first) / (last - first)
            xyxy = (1 - share) * boxes[first].xyxy + share * boxes[last].xyxy
            yield index, Detections(xyxy, np.array([POSSIBLE]), boxes[first].kinds)


def _distinct(found: Detections) -> Floats:
    """In a group the teacher adds boxes between people. The surer it is, the more may overlap."""
    found = found[np.argsort(-found.scores, kind="stable")]
    shares = share_inside(found.xyxy, found.xyxy)
    allowed = np.interp(found.scores, list(MOST_SHARED), list(MOST_SHARED.values()))
    kept: list[int] = []
    for row in range(len(found)):
        if shares[row, kept].sum() < allowed[row]:
            kept.append(row)
    return found.xyxy[kept]


def _trimmed(boxes: list[Floats], masks: Sequence[Picture]) -> list[Floats]:
    """The teacher's boxes are loose. Those in company lose what those alone do, on average."""
    cuts = [
        np.reshape([_cut(box, xyxy, mask) for box in xyxy], (-1, 4))
        for xyxy, mask in zip(boxes, masks, strict=True)
    ]
    known = np.concatenate(cuts)
    known = known[~np.isnan(known[:, 0])]
    usual = known.mean(axis=0) if len(known) else np.zeros(4)
    inwards = np.array([1, 1, -1, -1])
    return [
        xyxy + inwards * np.where(np.isnan(cut), usual, cut) * np.tile(size_wh(xyxy), 2)
        for xyxy, cut in zip(boxes, cuts, strict=True)
    ]


def _cut(xyxy: Floats, all_xyxy: Floats, mask: Picture) -> Floats:
    """The share of the box outside the outline, at each edge; NaN if the outline is not plain."""
    body = inside(mask, xyxy)
    if np.count_nonzero(intersection(xyxy[None], all_xyxy)) > 1 or body.mean() < 0.25:
        return np.full(4, np.nan)
    columns, rows = (np.flatnonzero(body.mean(axis=axis) > 0.06) for axis in (0, 1))
    height, width = body.shape
    spare = np.array([columns[0], rows[0], width - 1 - columns[-1], height - 1 - rows[-1]])
    shares: Floats = (spare - MARGIN * max(body.shape)) / np.tile((width, height), 2)
    return shares.clip(0, MOST_TRIMMED)
