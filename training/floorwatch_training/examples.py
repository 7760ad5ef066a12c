"""Pictures of people with their outlines, and the varied crops that the heads learn from."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from floorwatch_common.geometry import Floats, Picture, size_wh
from floorwatch_detector.crop import OUTSIDE, Crop, resized
from floorwatch_detector.networks.dino import SIDE_PX
from floorwatch_detector.posture import CELLS, POSTURES
from floorwatch_detector.runtime import Network

NOBODY = dict.fromkeys(POSTURES, 0.0)
CROP = np.dtype(
    [
        ("tokens", "f2", (65, 384)),
        ("cells", "f2", (CELLS, CELLS)),
        ("xyxy", "f4", 4),  # Where the person was thought to be, in cells.
        ("labels", "f4", len(POSTURES)),
        ("room", "U32"),
    ]
)


@dataclass(frozen=True)
class Example:
    picture: Picture
    people: Floats  # For each pixel: 1 on a person, 0 elsewhere, NaN where unknown.
    xyxy: Floats
    labels: dict[str, float]  # A posture that is left out is unknown.
    room: str = ""  # Of real footage, so that each room can be left out of a fit.

    def pasted_on(self, photo: Picture) -> "Example":
        """The same body somewhere else, so that no room or mattress gives its posture away."""
        height, width = self.people.shape
        alpha = cv2.GaussianBlur(self.people, (3, 3), 0)[..., None]
        light = min(1.0, (self.picture.mean() + 30) / photo.mean())
        mixed = alpha * self.picture + (1 - alpha) * light * resized(photo, width, height)
        return replace(self, picture=mixed.astype(np.uint8))

    def emptied(self, background: Picture) -> "Example":
        return replace(self, picture=background, people=self.people * 0, labels=NOBODY)


def crops(examples: Iterable[Example], dino: Network, random: Generator) -> Any:
    """A CROP for each example, framed as loosely and seen as badly as in use."""
    rows = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for example in examples:
            square, cells, xyxy = _framed(example, random)
            tokens = pool.submit(dino, degraded(square, random)[None])
            labels = [example.labels.get(name, np.nan) for name in POSTURES]
            rows.append((tokens, cells, xyxy, labels, example.room))
    return np.array([(tokens.result()[0][0], *rest) for tokens, *rest in rows], CROP)


def any_of(photos: Sequence[Picture], random: Generator) -> Picture:
    photo = photos[int(random.integers(len(photos)))]
    top, left = (random.integers(side // 3) for side in photo.shape[:2])
    return photo[top:, left:]


def _framed(example: Example, random: Generator) -> tuple[Picture, Floats, Floats]:
    shift = random.normal(0, 0.08, 2) * size_wh(example.xyxy).max()
    crop = Crop.around(example.xyxy + np.tile(shift, 2), np.exp(random.normal(0.38, 0.2)))
    square = crop.of(example.picture, SIDE_PX)
    people = crop.of(example.people, SIDE_PX, outside=(0,))
    xyxy = crop.from_picture(example.xyxy + np.tile(shift, 2))
    if random.random() < 0.2:  # The picture's edge cuts the body off.
        side = random.choice([0, 1, 1])
        start, end = crop.from_picture(example.xyxy)[side::2]
        cut = round(SIDE_PX * (start + (end - start) * random.uniform(0.55, 1)))
        beyond = np.s_[cut:] if side else np.s_[:, cut:]
        square[beyond], people[beyond] = OUTSIDE, 0
    if random.random() < 0.5:
        square, people = square[:, ::-1], people[:, ::-1]
        xyxy = np.array([1 - xyxy[2], xyxy[1], 1 - xyxy[0], xyxy[3]])
    cells = cv2.resize(people, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    return square, cells.astype(np.float32), xyxy * CELLS


def degraded(square: Picture, random: Generator) -> Picture:
    outside = (square == OUTSIDE).all(axis=2)
    x = square.astype(np.float32) * np.exp(random.normal(0, 0.2) + random.normal(0, 0.06, 3))
    if random.random() < 0.15:
        x[:] = x.mean(axis=2, keepdims=True)
    if random.random() < 0.25:
        x += random.normal(0, random.uniform(2, 10), x.shape)
    side_px = int(random.uniform(50, 170))
    square = resized(resized(x.clip(0, 255).astype(np.uint8), side_px, side_px), SIDE_PX, SIDE_PX)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 100))]
    square = np.asarray(cv2.imdecode(cv2.imencode(".jpg", square, quality)[1], cv2.IMREAD_COLOR))
    square[outside] = OUTSIDE
    return square
