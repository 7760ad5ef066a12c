"""Examples from the simulator, where every posture and outline is known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from floorwatch_common.geometry import Picture
from floorwatch_detector.posture import chest_of
from floorwatch_simulator import Camera, Scene, Truth, random_scene
from floorwatch_training.examples import Example, any_of

FIRST_SEED = 100_000  # Tests and benchmarks use low seeds, so they see other rooms and people.
SCENES = 800


def on_foot(scene: Scene) -> None:
    random = np.random.default_rng(scene.seed)
    person = scene.person().walks(1).clutches_chest(2)
    gestures = [person.folds_arms, person.uses_phone, person.waves, person.waits]
    stoops = [person.bends, person.crouches, person.kneels, person.ties_shoe]
    gestures[random.integers(4)](1.5)
    for stoop in random.permutation(4)[:2]:
        stoops[stoop](2)
    person.falls(random.uniform(0, 360)).stirs(2)


def lying(scene: Scene) -> None:
    person = scene.person().walks(0.6).folds_arms(1.5).uses_phone(1.5)
    person.faints().stirs(2).lies_down().lies_still(1).stands_up().falls(scene.seed).stirs(2)


def seated(scene: Scene) -> None:
    kind = ("chair", "bench", "sofa", "chair", "bed")[scene.seed % 5]
    seat = scene.furniture(kind, at=(0, 0))
    person = scene.person(on=seat).waits(1).leans_forward(2)
    (person.uses_phone if scene.seed % 2 else person.folds_arms)(1.5)
    if kind == "bed" or (kind != "chair" and scene.seed % 4 == 0):
        person.lies_down(on=seat).lies_still(2)
    else:
        person.clutches_chest(2).slumps().waits(2).waits(2)


def gesturing(scene: Scene) -> None:
    seat = (
        scene.furniture(("chair", "bench")[scene.seed % 2], (0, 0)) if scene.seed % 4 < 2 else None
    )
    person = scene.person(on=seat).clutches_chest(1.5).folds_arms(1.5).uses_phone(1.5)
    person.clutches_chest(1.5).waits(1)
    if seat:
        person.leans_forward(2)
    else:
        (person.kneels, person.ties_shoe, person.crouches)[scene.seed % 3](1.5)


def examples(photos: Sequence[Picture], random: Generator) -> Iterator[Example]:
    for seed in range(FIRST_SEED, FIRST_SEED + SCENES):
        scene = random_scene(seed, (on_foot, lying, seated)[seed % 3], min_visible_share=0.4)
        camera = _moved(scene.cameras[0], random)
        for example in _pictured(scene, camera, photos, random):
            yield example
        yield example.emptied(scene.picture(camera, -1))


def chests(photos: Sequence[Picture], random: Generator) -> Iterator[Example]:
    for seed in range(FIRST_SEED + SCENES, FIRST_SEED + 2 * SCENES):
        scene = random_scene(seed, gesturing)
        for example in _pictured(scene, scene.cameras[0], photos, random):
            labels = {name: value for name, value in example.labels.items() if name == "clutching"}
            yield replace(example, xyxy=chest_of(example.xyxy), labels=labels)


def _pictured(
    scene: Scene, camera: Camera, photos: Sequence[Picture], random: Generator
) -> Iterator[Example]:
    """A picture from each action, and two from those of two seconds, which matter most."""
    for event in scene.events:
        if event.action == "stands_up":
            continue
        for share in (0.6, 0.95)[: 1 + (1.9 < event.end_s - event.start_s < 2.1)]:
            time_s = event.start_s + share * (event.end_s - event.start_s)
            truth = next(iter(scene.truth(camera, time_s)), None)
            if truth is None or truth.visible_xyxy is None or truth.visible_share < 0.3:
                continue
            people = (scene.mask(camera, time_s) > 0).astype(np.float32)
            xyxy = truth.visible_xyxy * np.tile(camera.size_wh, 2)
            example = Example(scene.picture(camera, time_s), people, xyxy, _labels(truth))
            pasted = truth.on is None and random.random() < 0.35
            yield example.pasted_on(any_of(photos, random)) if pasted else example


def _moved(camera: Camera, random: Generator) -> Camera:
    """Some cameras stand on a shelf, and some look almost straight down."""
    x, y, height_m = camera.at
    aim_x, aim_y, _ = camera.looks_at
    nearer = random.uniform(0.25, 0.6)
    low = x, y, random.uniform(0.6, 1.5)
    steep = aim_x + (x - aim_x) * nearer, aim_y + (y - aim_y) * nearer, max(height_m, 2.8)
    choices = [camera, replace(camera, at=low), replace(camera, at=steep, fov_deg=85)]
    return choices[random.choice(3, p=[0.55, 0.2, 0.25])]


def _labels(truth: Truth) -> dict[str, float]:
    labels = {"person": 1.0}
    if truth.posture:
        postures = ("standing", "sitting", "lying", "slumped")
        labels |= {name: float(truth.posture == name) for name in postures}
        facing_away = truth.action == "clutches_chest" and _back_to_camera(truth)
        if not facing_away:
            labels["clutching"] = float(truth.action == "clutches_chest")
    return labels


def _back_to_camera(truth: Truth) -> bool:
    left_x, right_x = truth.joints[5:7, 0]
    return bool(right_x - left_x > 0.45 * (truth.xyxy[2] - truth.xyxy[0]))
