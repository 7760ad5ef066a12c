"""How well each predictor carries a true box of PETS09 to the next frame."""

import time
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.taught import pets
from floorwatch_common.decoder import Decoder
from floorwatch_common.geometry import Floats, Picture, iou
from floorwatch_detector.displacement import flow
from floorwatch_detector.learned_displacement import LearnedDisplacement
from floorwatch_detector.motion import Motion
from floorwatch_ingest.recording import Recording

Predictor = Callable[[Picture, Picture, Picture, Floats], Floats]  # Last, now, changes, box.


def compare(predictor_file: Path, work: Path) -> Iterator[list[str]]:
    """For each: the mean overlap with the true box, the share under a half, and CPU ms a box."""
    learned = LearnedDisplacement(predictor_file)
    predictors: Mapping[str, Predictor] = {
        "left where it was": lambda *_: np.zeros(2),
        "optical flow": lambda *step: flow(*step).shift_xy,
        "Siamese": lambda last, now, _, xyxy: learned.shift_xy(last, now, xyxy),
    }
    overlaps: dict[str, list[float]] = {name: [] for name in predictors}
    cpu_s = dict.fromkeys(predictors, 0.0)
    for last, now, mask, xyxy, true in _moves(work):
        for name, predictor in predictors.items():
            start_s = time.process_time()
            shift_xy = predictor(last, now, mask, xyxy)
            cpu_s[name] += time.process_time() - start_s
            overlaps[name].append(iou((xyxy + np.tile(shift_xy, 2))[None], true[None]).item())
    for name, each in overlaps.items():
        lost, cpu_ms = np.mean(np.less(each, 0.5)), 1000 * cpu_s[name] / len(each)
        yield [name, f"{np.mean(each):.3f}", f"{lost:.1%}", f"{cpu_ms:.2f}"]


def _moves(work: Path) -> Iterator[tuple[Picture, Picture, Picture, Floats, Floats]]:
    motion, true = Motion(), pets.truth()
    steps = ((grey, motion.change(grey).mask) for grey in _greys(work))
    for frame, ((last, _), (now, mask)) in enumerate(pairwise(steps)):
        following = {row[0]: row[1:] for row in true[frame + 1]}
        for row in true[frame]:
            if row[0] in following:
                yield last, now, mask, row[1:], following[row[0]]


def _greys(work: Path) -> Iterator[Picture]:
    decoder = Decoder()
    with Recording(pets.second_part(work), "") as recording:
        for frame in recording.frames():
            for decoded in decoder.decode(frame):
                yield cv2.cvtColor(decoded.bgr(), cv2.COLOR_BGR2GRAY)
