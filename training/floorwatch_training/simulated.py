"""Examples from the simulator, where every posture and outline is known."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from floorwatch_common.geometry import Picture
from floorwatch_simulator import Scene, Truth, random_scene
from floorwatch_training.examples import Example, any_of

FIRST_SEED = 100_000  # Tests and benchmarks use low seeds, so they see other rooms and people.
SCENES = 420


def on_foot(scene: Scene) -> None:
    random = np.random.default_rng(scene.seed)
    person = scene.person().walks(1).clutches_chest(2)
    gestures = [person.folds_arms, person.uses_phone, person.waves, person.waits]
    stoops = [person.bends, person.crouches, person.kneels, person.ties_shoe]
    gestures[random.integers(4)](1.5)
    stoops[random.integers(4)](1.5).stands_up()
    person.falls(random.uniform(0, 360)).stirs(2)


def lying(scene: Scene) -> None:
    person = scene.person().walks(0.6).folds_arms(1.5).uses_phone(1.5)
    if scene.seed % 2:
        person.faints().lies_still(1).stirs(2)
    else:
        person.lies_down().lies_still(1)


def seated(scene: Scene) -> None:
    kind = ("chair", "bench", "sofa", "chair", "bed")[scene.seed % 5]
    seat = scene.furniture(kind, at=(0, 0))
    person = scene.person(on=seat).waits(1).leans_forward(2)
    (person.uses_phone if scene.seed % 2 else person.folds_arms)(1.5)
    if kind == "bed" or (kind != "chair" and scene.seed % 4 == 0):
        person.lies_down(on=seat).lies_still(2)
    else:
        person.clutches_chest(2).slumps().waits(2).waits(2)


def examples(photos: Sequence[Picture], random: Generator) -> Iterator[Example]:
    for seed in range(FIRST_SEED, FIRST_SEED + SCENES):
        scene = random_scene(seed, (on_foot, lying, seated)[seed % 3], min_visible_share=0.4)
        camera = scene.cameras[0]
        for event in scene.events:
            for share in (0.6, 0.95)[: 1 + (event.end_s - event.start_s > 1.9)]:
                time_s = event.start_s + share * (event.end_s - event.start_s)
                truth = scene.truth(camera, time_s)[0]
                if truth.visible_xyxy is None:
                    continue
                people = (scene.mask(camera, time_s) > 0).astype(np.float32)
                xyxy = truth.visible_xyxy * np.tile(camera.size_wh, 2)
                example = Example(scene.picture(camera, time_s), people, xyxy, _labels(truth))
                pasted = truth.on is None and random.random() < 0.35
                yield example.pasted_on(any_of(photos, random)) if pasted else example
        yield example.emptied(scene.picture(camera, -1))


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
