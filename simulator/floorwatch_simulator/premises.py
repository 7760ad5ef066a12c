"""Short scripts of conduct that depends on the place, and of what looks like it."""

from collections.abc import Sequence

import cv2
import numpy as np

from floorwatch_common.places import Zone, ZoneKind
from floorwatch_simulator import vehicles
from floorwatch_simulator.camera import Camera
from floorwatch_simulator.furniture import towards
from floorwatch_simulator.person import Place
from floorwatch_simulator.scene import Scene
from floorwatch_simulator.stories import between

LAWN_M = [(1.5, -1.5), (4, -1.5), (4, 1.5), (1.5, 1.5)]
WAY_M = 6.5


def runs(scene: Scene) -> None:
    scene.person().waits(0.6).runs(WAY_M, between(scene, 2.9, 4)).waits(0.3)


def hurries(scene: Scene) -> None:
    scene.person().waits(0.6).walks(WAY_M, speed_mps=between(scene, 1.6, 1.85))


def steps_onto_the_lawn(scene: Scene) -> None:
    scene.person().walks(2.5).waits(2)


def skirts_the_lawn(scene: Scene) -> None:
    scene.person(at=(1.1, -1.8), facing_deg=90).walks(1.8).waits(1.5).walks(1.5)


def climbs_a_fence(scene: Scene) -> None:
    fence = scene.furniture("fence", at=(1.8, 0), facing_deg=180)
    scene.person().climbs(fence).waits(0.3)


def waits_at_a_fence_and_takes_the_gate(scene: Scene) -> None:
    for y in (-2, 2):
        scene.furniture("fence", at=(1.8, y), facing_deg=180)
    person = scene.person(at=(1.3, 0.8)).waits(0.6).bends(0.3).waves(1)
    person.walks(to=(1.3, 0)).walks(to=(3.8, 0))


def cycles(scene: Scene) -> None:
    _rides(scene, vehicles.BICYCLE, between(scene, 2, 3.2))


def skates(scene: Scene) -> None:
    _rides(scene, vehicles.SKATEBOARD, between(scene, 2.8, 3.4))


def uses_a_wheelchair(scene: Scene) -> None:
    _rides(scene, vehicles.WHEELCHAIR, between(scene, 0.9, 1.3), metres=4.5)


def pushes_a_cart(scene: Scene) -> None:
    _rides(scene, vehicles.PUSHCART, between(scene, 0.9, 1.3), metres=4.5)


def crowd_packs_together(scene: Scene) -> None:
    _stand_about(scene, _ring(0.45, 3) + _ring(0.95, 7))


def group_stands_apart(scene: Scene) -> None:
    _stand_about(scene, _ring(0.7, 2) + _ring(2, 5))


def falls_and_is_surrounded(scene: Scene) -> None:
    middle = np.array(scene.person().walks(1).falls().stirs(9).position)
    for near, far in zip(_ring(1.25, 4), _ring(2.5, 4), strict=True):
        scene.person(at=tuple(middle + far), enters_s=3.5).walks(to=tuple(middle + near)).waits(1)


def falls_and_is_passed_by(scene: Scene) -> None:
    x, y = scene.person().walks(1).falls().stirs(9).position
    for number, side in enumerate((-1.1, 1.1, -1.4, 1.4)):
        passer = scene.person(at=(x - 2.5, y + side), enters_s=3.5 + 0.9 * number)
        passer.walks(5).leaves()


def zone_of(kind: ZoneKind, scene: Scene, camera: Camera) -> Zone:
    """As a user would draw it: a barrier round all the fences, and anything else round the lawn."""
    points_m = np.array([(x, y, 0) for x, y in LAWN_M])
    if kind == "barrier":
        points_m = np.concatenate([each.corners_m.reshape(-1, 3) for each in scene.furnishings])
    hull = cv2.convexHull(camera.project(points_m).astype(np.float32))
    whole = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    corners = cv2.intersectConvexConvex(hull, whole)[1].reshape(-1, 2).clip(0, 1)
    return Zone(name="Fence" if kind == "barrier" else "Lawn", kind=kind, polygon=corners.tolist())


def _rides(scene: Scene, vehicle: vehicles.Vehicle, speed_mps: float, metres: float = 7.5) -> None:
    """Past someone who stands by, and shows how tall people look."""
    rider = scene.person()
    rider.figure.hold(vehicle)
    rider.waits(0.3).walks(metres, speed_mps=speed_mps)
    scene.person(at=(metres / 2, 1.3), facing_deg=-90).waits(1)


def _ring(radius_m: float, count: int) -> list[Place]:
    return [tuple(radius_m * towards(25 + 360 * each / count)) for each in range(count)]


def _stand_about(scene: Scene, places: Sequence[Place]) -> None:
    random = np.random.default_rng(scene.seed)
    for place in places:
        person = scene.person(at=place, facing_deg=random.uniform(0, 360))
        person.waits(random.uniform(0, 2)).turns(random.uniform(-90, 90)).waits_until(6)
