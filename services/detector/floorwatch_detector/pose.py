"""Top-down pose with BlazePose, and pose NMS."""

from collections.abc import Sequence

import cv2
import numpy as np

from floorwatch_common.geometry import Floats, Picture, size_wh
from floorwatch_detector.crop import Crop
from floorwatch_detector.runtime import Infer

SIDE_PX = 256
CROP_SCALE = 1.4
COCO_JOINTS = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
MIN_PRESENCE = 0.5
SAME_POSE_APART = 0.08  # Mean distance between joints, in body lengths.


def estimate(network: Infer, picture: Picture, xyxy: Floats) -> Floats | None:
    """x, y in pixels and visibility of each COCO joint; None when no body is made out."""
    crop = Crop.around(xyxy, CROP_SCALE)
    square = cv2.cvtColor(crop.of(picture, SIDE_PX), cv2.COLOR_BGR2RGB).astype(np.float32) / 255
    width, height = size_wh(xyxy)
    # BlazePose wants the head at the top, which for someone lying is one of two turns.
    tries = [_turned(network, square, turns) for turns in ((1, 3) if width > height else (0,))]
    presence, xyv = max(tries, key=lambda attempt: attempt[0])
    if presence < MIN_PRESENCE:
        return None
    return np.hstack([crop.to_picture(xyv[:, :2]), xyv[:, 2:]])


def distinct(poses: Sequence[Floats]) -> list[int]:
    """Pose NMS: which poses to keep when two boxes have found the same body."""
    kept: list[int] = []
    for row in sorted(range(len(poses)), key=lambda row: -poses[row][:, 2].mean()):
        xy = poses[row][:, :2]
        apart = [np.linalg.norm(xy - poses[other][:, :2], axis=1).mean() for other in kept]
        if all(distance > SAME_POSE_APART * np.ptp(xy, axis=0).max() for distance in apart):
            kept.append(row)
    return sorted(kept)


def _turned(network: Infer, square: Floats, turns: int) -> tuple[float, Floats]:
    landmarks, presence, *_ = network(np.ascontiguousarray(np.rot90(square, turns))[None])
    joints = landmarks.reshape(-1, 5)[COCO_JOINTS]
    x, y = joints[:, 0] / SIDE_PX, joints[:, 1] / SIDE_PX
    for _ in range(turns):
        x, y = 1 - y, x
    return float(presence.item()), np.stack([x, y, 0.5 + 0.5 * np.tanh(joints[:, 3] / 2)], 1)
