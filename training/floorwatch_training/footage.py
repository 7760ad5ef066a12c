"""Examples from staged falls before a fixed camera. Their outlines are model-labelled.

An outline is what differs from the clip's background, kept where a head that has seen only
simulated people agrees. Postures come from the labelled times and from the outline's shape.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from floorwatch.labels import Clip
from floorwatch_common.decoder import Decoder
from floorwatch_common.geometry import Floats, Picture, area, size_wh
from floorwatch_detector.crop import Crop
from floorwatch_detector.networks.dino import SIDE_PX
from floorwatch_detector.posture import bounds, outline
from floorwatch_detector.runtime import Network
from floorwatch_ingest.recording import Recording
from floorwatch_training.examples import NOBODY, Example, any_of

EVERY_S = 0.3
DIFFERENT_LEVELS = 22
MIN_AGREEMENT = 0.3  # IoU between the difference and the head's outline.
PICTURES_A_CLIP = {"fall": 7, "nofall": 36, "liedown": 16}
PICTURES_DOWN = 6
EMPTY_PLACES = 5


def room_of(clip: Clip) -> str:
    """Scenes such as coffee_room_01 and coffee_room_02 are one room."""
    return clip.scene.rstrip("0123456789").rstrip("_")


class Footage:
    def __init__(self, dino: Network, heads: Mapping[str, Floats], photos: Sequence[Picture]):
        self._dino, self._heads, self._photos = dino, heads, photos

    def examples(self, folder: Path, clip: Clip, random: Generator) -> Iterator[Example]:
        times_s, pictures = _changing_pictures(folder / clip.file)
        background = np.median(pictures[:: len(pictures) // 24 + 1], axis=0).astype(np.uint8)
        fall = clip.falls[0] if clip.falls else None
        before = np.flatnonzero(times_s < (fall.start_s + 0.2 if fall else np.inf))
        down = np.flatnonzero(times_s > fall.end_s - 0.2) if fall else before[:0]
        if fall:
            down = np.resize(np.union1d(down, [len(times_s) - 1]), PICTURES_DOWN)
        for row in [*random.permutation(before)[: PICTURES_A_CLIP[clip.label]], *down]:
            people = self._outline(pictures[row], background)
            if people is None:
                continue
            labels = _labels(clip, bounds(people), row in down)
            example = Example(pictures[row], people, bounds(people), labels, room_of(clip))
            yield example
            if random.random() < 0.5:
                yield example.pasted_on(any_of(self._photos, random))
            if labels.get("standing") and random.random() < 0.3:
                yield _laid_down(example, random).pasted_on(any_of(self._photos, random))
            if random.random() < 0.15:
                yield from self._empty(background, example.xyxy, clip)
        for _ in range(EMPTY_PLACES):
            centre, half = random.uniform(0, background.shape[1::-1]), random.uniform(12, 50, 2)
            yield from self._empty(background, np.hstack([centre - half, centre + half]), clip)

    def _empty(self, background: Picture, xyxy: Floats, clip: Clip) -> Iterator[Example]:
        """Unless someone kept so still that they are part of the background."""
        if (self._seen(background, xyxy) > 0.9).sum() < 0.05 * area(xyxy):
            people = np.zeros(background.shape[:2], np.float32)
            yield Example(background, people, xyxy, NOBODY, room_of(clip))

    def _outline(self, picture: Picture, background: Picture) -> Floats | None:
        difference = cv2.GaussianBlur(cv2.absdiff(picture, background).max(axis=2), (3, 3), 0)
        different = (difference > DIFFERENT_LEVELS).astype(np.uint8)
        different = cv2.morphologyEx(different, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        different = cv2.morphologyEx(different, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
        _, parts, stats, _ = cv2.connectedComponentsWithStats(different)
        for part in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:2]:
            if stats[part, cv2.CC_STAT_AREA] < 0.004 * different.size:
                break
            seen = self._seen(picture, bounds(parts == part))
            body = (different > 0) & (cv2.dilate(seen, np.ones((5, 5), np.uint8)) > 0.15)
            either = (parts == part) | (seen > 0.4)
            if (body & (seen > 0.4)).sum() > MIN_AGREEMENT * either.sum():
                return (body | (seen > 0.75)).astype(np.float32)
        return None

    def _seen(self, picture: Picture, xyxy: Floats) -> Floats:
        """The head's outline round a box, at the picture's size."""
        crop = Crop.around(xyxy, 1.35)
        cells = outline(self._dino(crop.of(picture, SIDE_PX)[None])[0][0], self._heads)
        move = np.array([[1, 0, crop.left], [0, 1, crop.top]], float)
        pixels = cv2.resize(cells, (crop.side, crop.side))
        return np.asarray(cv2.warpAffine(pixels, move, picture.shape[1::-1]), np.float32)


def _changing_pictures(path: Path) -> tuple[Floats, list[Picture]]:
    """Stretches with no change are left out, or whoever keeps still would become background."""
    times_s: list[float] = []
    pictures: list[Picture] = []
    decoder, due_s = Decoder(), 0.0
    with Recording(path, "training") as recording:
        for decoded in (one for frame in recording.frames() for one in decoder.decode(frame)):
            if decoded.time_s >= due_s:
                due_s, picture = decoded.time_s + EVERY_S, decoded.bgr(480)
                if not pictures or (cv2.absdiff(picture, pictures[-1]) > 30).mean() > 0.004:
                    times_s.append(decoded.time_s)
                    pictures.append(picture)
    return np.array(times_s), pictures


def _labels(clip: Clip, xyxy: Floats, down: bool) -> dict[str, float]:
    width, height = size_wh(xyxy)
    labels = {"person": 1.0, "slumped": 0.0, "clutching": 0.0}
    if down or (clip.label == "liedown" and width > 1.8 * height):
        return labels | {"lying": 1.0, "standing": 0.0, "sitting": 0.0}
    if height > 2.4 * width:
        return labels | {"lying": 0.0, "standing": 1.0, "sitting": 0.0}
    if height < 1.3 * width:
        labels["standing"] = 0.0
    unsure = clip.label == "liedown" or (clip.label == "nofall" and width > 1.5 * height)
    return labels if unsure else labels | {"lying": 0.0}


def _laid_down(example: Example, random: Generator) -> Example:
    """Someone standing, turned on their side: a lying body at angles that the clips lack."""
    crop = Crop.around(example.xyxy, 2.2)
    degrees = random.uniform(45, 180) * random.choice([-1, 1])
    turn = cv2.getRotationMatrix2D((128, 128), degrees, 1)
    squash = random.uniform(0.55, 1)
    turn[1] = turn[1] * squash + (0, 0, 128 * (1 - squash))
    picture = cv2.warpAffine(crop.of(example.picture, 256), turn, (256, 256))
    people = np.asarray(cv2.warpAffine(crop.of(example.people, 256, (0,)), turn, (256, 256)), "f")
    labels = example.labels | {"lying": 1.0, "standing": 0.0}
    return replace(example, picture=picture, people=people, xyxy=bounds(people), labels=labels)
