"""Refits the head that tells bare faces from masked ones, and faces from other things.

python -m floorwatch_training.masks CORPUS
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import typer
from numpy.random import Generator

from floorwatch_common.geometry import Floats, Picture, intersection, size_wh
from floorwatch_detector import cache, faces
from floorwatch_detector.crop import Crop, resized
from floorwatch_detector.networks.dino import SIDE_PX
from floorwatch_detector.runtime import Network
from floorwatch_simulator import Scene
from floorwatch_training import linear
from floorwatch_training.examples import degraded
from floorwatch_training.photos import labelled
from floorwatch_training.simulated import FIRST_SEED

BARE, MASKED, NO_FACE = (1, 1), (1, 0), (0, np.nan)
SCENES, TURNS_A_SCENE = 60, 6
FACING_DEG, AWAY_DEG = 75, 110  # Between them, a face is neither plain to see nor hidden.
REGULARISATION = 0.001

Example = tuple[Picture, tuple[float, float]]


def photographed(folder: Path, random: Generator) -> Iterator[Example]:
    """Each face as it is labelled and as a camera might see it; and something else."""
    for photo, bare, masked in labelled(folder):
        for label, boxes in ((BARE, bare), (MASKED, masked)):
            for xyxy in boxes:
                yield Crop.around(xyxy, faces.CROP_SCALE).of(photo, SIDE_PX), label
                if label == BARE or random.random() < 0.4:
                    yield _loosely(photo, xyxy, random), label
        corner = random.uniform(0, 0.85, 2) * photo.shape[1::-1]
        place = np.concatenate([corner, corner + random.uniform(0.05, 0.2) * len(photo)])
        if not intersection(place[None], np.vstack([bare, masked])).any():
            yield _loosely(photo, place, random), NO_FACE


def simulated(random: Generator) -> Iterator[Example]:
    """Heads from all sides, since the photos show the back of none."""
    for seed in range(FIRST_SEED, FIRST_SEED + SCENES):
        scene = Scene(seed)
        person = scene.person(has=["mask"] * (seed % 2))
        at = (random.uniform(1.5, 3.5), 0, random.uniform(1.6, 2.8))
        camera = scene.camera(at=at, looks_at=(0, 0, 1.6), fov_deg=25, size_wh=(160, 160))
        for _ in range(TURNS_A_SCENE):
            person.turns(random.uniform(30, 200))
        for event in scene.events:
            turned_deg = abs(
                (person.timeline.move_at(event.end_s - 1e-3).poses[-1]["heading"] + 180) % 360 - 180
            )
            head = scene.truth(camera, event.end_s)[0].joints_m[[0, 3, 4]].mean(axis=0)
            (centre, crown), _ = camera.pixels(head + np.array([[0, 0, -0.02], [0, 0, 0.07]]))
            half = centre[1] - crown[1]
            xyxy = np.concatenate([centre - half, centre + half])
            square = _loosely(scene.picture(camera, event.end_s), xyxy, random)
            if turned_deg < FACING_DEG:
                yield square, MASKED if seed % 2 else BARE
            elif turned_deg > AWAY_DEG:
                yield square, NO_FACE


def _loosely(picture: Picture, xyxy: Floats, random: Generator) -> Picture:
    shift = np.tile(random.normal(0, 0.07, 2) * size_wh(xyxy).max(), 2)
    crop = Crop.around(xyxy + shift, faces.CROP_SCALE * np.exp(random.normal(-0.05, 0.12)))
    small = crop.of(picture, int(random.uniform(24, 80)))[:, ::-1]
    return degraded(resized(small, SIDE_PX, SIDE_PX), random)


def main(corpus: Path) -> None:
    dino, random = Network(cache.fetch() / cache.DINO_FILE), np.random.default_rng(0)
    examples = chain(photographed(corpus / "masks" / "train", random), simulated(random))
    rows = [(faces.describe(dino, square), label) for square, label in examples]
    described, labels = map(np.array, zip(*rows, strict=True))
    head = linear.fit(described, labels, REGULARISATION)
    np.savez(cache.WEIGHTS / "masks.npz", allow_pickle=False, **head)


if __name__ == "__main__":
    typer.run(main)
