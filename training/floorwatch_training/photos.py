"""Examples from photos with YOLO labels: the many things that are not people."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from floorwatch_common.geometry import Floats, Picture, intersection
from floorwatch_detector.crop import inside
from floorwatch_training.examples import NOBODY, Example

CROPS_A_PHOTO = 24


def backgrounds(folder: Path) -> list[Picture]:
    return [photo for photo, people, _ in labelled(folder) if not len(people)]


def examples(folder: Path, random: Generator) -> Iterator[Example]:
    for photo, people, things in labelled(folder):
        known = np.zeros(photo.shape[:2], np.float32)
        for xyxy in people:
            inside(known, xyxy)[:] = np.nan
        for xyxy in people:
            if xyxy[3] - xyxy[1] > 60:
                tall = xyxy[3] - xyxy[1] > 1.5 * (xyxy[2] - xyxy[0])
                upright = {"lying": 0.0} if tall else {}
                labels = {"person": 1.0, "slumped": 0.0, "clutching": 0.0} | upright
                yield from [Example(photo, known, xyxy, labels)] * 2
        centres = random.uniform(0.1, 0.9, (CROPS_A_PHOTO, 2)) * photo.shape[1::-1]
        halves = np.exp(random.uniform(2.6, 4.9, (CROPS_A_PHOTO, 2)))
        places = np.vstack(
            [things[:8], things[:4], np.hstack([centres - halves, centres + halves])]
        )
        for xyxy in places[~intersection(places, people).any(axis=1)][:CROPS_A_PHOTO]:
            yield Example(photo, known, xyxy, NOBODY)


def labelled(folder: Path) -> Iterator[tuple[Picture, Floats, Floats]]:
    for path in sorted(folder.glob("*.jpg")):
        photo = np.asarray(cv2.imread(str(path)))
        rows = np.array(path.with_suffix(".txt").read_text().split(), float).reshape(-1, 5)
        centre, size = rows[:, 1:3], rows[:, 3:]
        xyxy = np.hstack([centre - size / 2, centre + size / 2]) * np.tile(photo.shape[1::-1], 2)
        yield photo, xyxy[rows[:, 0] == 0], xyxy[rows[:, 0] != 0]
