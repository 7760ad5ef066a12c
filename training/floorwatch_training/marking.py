"""How well detections agree with labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from floorwatch_common.geometry import Floats, iou, share_inside
from floorwatch_detector.detections import Detections
from floorwatch_training.lesson import Labelled

SAME_IOU = 0.5
USUAL_THRESHOLD = 0.4


@dataclass(frozen=True)
class Marks:
    """Precision and recall are at `threshold`, the lowest score to keep for the best F1."""

    map50: float
    precision: float
    recall: float
    f1: float
    threshold: float


def mark(found: Sequence[Detections], truth: Sequence[Labelled]) -> Marks:
    """The kinds of the detections are the numbers of the labels' classes."""
    tables: list[Floats] = [np.empty((0, 3))]
    classes = [np.empty(0, int)]
    for detections, labelled in zip(found, truth, strict=True):
        tables.append(_judged(detections, labelled))
        classes.append(labelled.classes)
    table, wanted = np.concatenate(tables), np.concatenate(classes)
    scores, kinds, right = table[np.argsort(-table[:, 0], kind="stable")].T
    if not right.any():
        return Marks(0, 0, 0, 0, USUAL_THRESHOLD)
    map50 = np.mean(
        [
            _average_precision(right[kinds == kind], count)
            for kind, count in zip(*np.unique(wanted, return_counts=True), strict=True)
        ]
    )
    hits, kept = np.cumsum(right), np.arange(1, len(right) + 1)
    f1 = 2 * hits / (kept + len(wanted))
    best = int(f1.argmax())
    threshold = (scores[best] + np.append(scores, 0)[best + 1]) / 2
    figures = map50, hits[best] / kept[best], hits[best] / len(wanted), f1[best], threshold
    return Marks(*map(float, figures))


def _judged(found: Detections, truth: Labelled) -> Floats:
    """Score, class and whether it is right, for each detection that is not on a doubtful box."""
    found = found[np.argsort(-found.scores, kind="stable")]
    overlaps = iou(found.xyxy, truth.xyxy) * (found.kinds[:, None] == truth.classes)
    right = np.zeros(len(found), bool)
    for row, overlap in enumerate(overlaps):
        if overlap.max(initial=0) >= SAME_IOU:
            right[row], overlaps[:, overlap.argmax()] = True, 0
    excused = (share_inside(found.xyxy, truth.doubtful) > SAME_IOU).any(axis=1)
    return np.column_stack([found.scores, found.kinds, right])[right | ~excused]


def _average_precision(right: Floats, wanted: int) -> float:
    precision = np.cumsum(right) / np.arange(1, len(right) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ right / wanted)
