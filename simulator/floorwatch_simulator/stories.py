"""Short scripts of each thing to warn of, and of what looks like it. The seed varies each."""

from collections.abc import Callable

import numpy as np

from floorwatch_simulator.scene import Scene


def between(scene: Scene, low: float, high: float) -> float:
    return float(np.random.default_rng([scene.seed, 99]).uniform(low, high))


def _seat(scene: Scene) -> str:
    return ("chair", "bench", "sofa")[scene.seed % 3]


def falls_and_stirs(scene: Scene) -> None:
    scene.person().walks(2).falls(between(scene, 0, 360)).stirs(33)


def faints_and_lies_still(scene: Scene) -> None:
    scene.person().walks(1.5).waits(1).faints(between(scene, 2, 3.5)).lies_still(14)


def slumps_in_a_seat(scene: Scene) -> None:
    seat = scene.furniture(_seat(scene), at=(0, 0))
    scene.person(on=seat).waits(3).slumps().waits(12)


def falls_and_convulses(scene: Scene) -> None:
    scene.person().walks(1).falls(between(scene, 0, 360)).lies_still(1).convulses(6)


def staggers(scene: Scene) -> None:
    scene.person().waits(0.5).staggers(4).waits(1)


def stumbles(scene: Scene) -> None:
    scene.person().walks(1.5).stumbles().walks(1.5)


def clutches_chest_and_faints(scene: Scene) -> None:
    scene.person().walks(1).clutches_chest(9).faints(2).stirs(4)


def is_already_down(scene: Scene) -> None:
    scene.person(posture="lying", facing_deg=between(scene, 0, 360)).lies_still(14)


def falls_and_gets_up(scene: Scene) -> None:
    scene.person().walks(1).falls(between(scene, 0, 360)).stirs(3).stands_up().waits(1).walks(1)


def falls_and_is_helped(scene: Scene) -> None:
    x, y = scene.person().walks(1).falls(between(scene, 0, 360)).lies_still(12).position
    for side in (-1, 1):
        helper = scene.person(at=(x + 2.2 * side, y + 1.2 * side), enters_s=3 + side / 2)
        helper.walks(to=(x + 0.6 * side, y + 0.5 * side)).kneels(3).stands_up().waits(1)


def falls_behind_a_counter(scene: Scene) -> None:
    scene.person().walks(2).falls(0).lies_still(5)
    for y in (-1, 1):
        scene.furniture("counter", at=(2.7, y), facing_deg=90)


def sleeps_on_a_bench(scene: Scene) -> None:
    seat = scene.furniture(("bench", "sofa")[scene.seed % 2], at=(0, 0))
    scene.person(at=(1.8, 0.5)).lies_down(on=seat).lies_still(24)


def lies_down_on_the_floor(scene: Scene) -> None:
    scene.person().walks(1).lies_down().stirs(4).stands_up()


def ties_a_shoe_and_bends(scene: Scene) -> None:
    scene.person().walks(1).ties_shoe(5).walks(0.7).bends(2).crouches(3).stands_up()


def sits_hard_and_reads(scene: Scene) -> None:
    seat = scene.furniture(_seat(scene), at=(0, 0))
    scene.person(at=(1.5, 0.5)).sits(on=seat, hard=True).waits(1).leans_forward(12)


def folds_arms_and_phones(scene: Scene) -> None:
    scene.person().walks(0.7).folds_arms(8).uses_phone(8).waves(2)


def weaves_past_someone_seated(scene: Scene) -> None:
    scene.person(on=scene.furniture("chair", at=(2, 1.3), facing_deg=-90)).waits(7)
    scene.person().weaves(4).turns(180).walks(2)


Story = Callable[[Scene], None]
