"""People on the floor, to paste in: the camera's own walkers turned over, and simulated ones."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from floorwatch_common.geometry import Picture, intersection
from floorwatch_detector.crop import inside
from floorwatch_simulator import Scene
from floorwatch_training.lesson import Cutout, Labelled
from floorwatch_training.teaching.cleaning import foreground

TURNED, SIMULATED = 120, 8
FIRST_SEED = 200_000  # Tests and benchmarks use low seeds, so they see other people.
TUMBLE_S = (0.5, 0.25, 0)  # Before the end of a simulated fall.


def fallen(taught: Sequence[Labelled], random: Generator) -> list[Cutout]:
    walkers = [cutout for each in taught for cutout in _alone(each)]
    chosen = random.permutation(len(walkers))[:TURNED]
    turned = [_turned(walkers[index], random) for index in chosen]
    return [*turned, *_simulated(random)]


def _alone(labelled: Labelled) -> Iterator[Cutout]:
    assert labelled.background is not None
    apart = np.count_nonzero(intersection(labelled.xyxy, labelled.xyxy), axis=1) == 1
    for xyxy in labelled.xyxy[apart]:
        picture = inside(labelled.picture, xyxy)
        mask = foreground(picture, inside(labelled.background, xyxy))
        if 0.3 < mask.mean() < 0.8 and len(mask) > 1.5 * mask.shape[1] > 8:
            pieces = cv2.connectedComponents(mask)[1]
            body = pieces == np.bincount(pieces[mask > 0]).argmax()
            if body.sum() > 0.85 * mask.sum():
                yield Cutout(picture, body.astype(np.float32))


def _turned(upright: Cutout, random: Generator) -> Cutout:
    """Any way but up, and flattened, as the floor is from above and to one side."""
    height, width = upright.opacity.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(40, 320), 1)
    turn[1] *= random.uniform(0.6, 1)
    turn[:, 2] += height - turn @ (width / 2, height / 2, 1)
    picture, opacity = (
        cv2.warpAffine(each, turn, (2 * height, 2 * height))
        for each in (upright.picture, upright.opacity)
    )
    return _cropped(picture, opacity)


def _simulated(random: Generator) -> Iterator[Cutout]:
    scene = Scene(FIRST_SEED + int(random.integers(1000)))
    camera = scene.camera(at=(0, -5, 3), looks_at=(0, 0, 0.3), size_wh=(320, 240))
    for number in range(SIMULATED):
        person = scene.person(enters_s=10 * number).falls(random.uniform(0, 360))
        for before_s in TUMBLE_S:
            time_s = person.time_s - before_s - 0.01
            opacity = (scene.mask(camera, time_s) == person.id).astype(np.float32)
            if opacity.any():
                yield _cropped(scene.picture(camera, time_s), opacity)
        scene.people.remove(person)


def _cropped(picture: Picture, opacity: Picture) -> Cutout:
    left, top, width, height = cv2.boundingRect((opacity > 0).astype(np.uint8))
    part = np.s_[top : top + height, left : left + width]
    return Cutout(picture[part].copy(), opacity[part].copy())
