"""Scenes for the demo and for benchmarks."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from floorwatch_common.errors import UserError
from floorwatch_common.geometry import Floats
from floorwatch_simulator.camera import Camera
from floorwatch_simulator.furniture import towards
from floorwatch_simulator.scene import Scene
from floorwatch_simulator.skeleton import skeleton

DEMO_S = 80
CAMERA_HEIGHT_M = (1.5, 4.5)
PERSON_HEIGHT_PX = (70, 250)
MARGIN = 0.06  # Of the picture, kept clear round the joints.


def demo_scene() -> Scene:
    """One hall and three cameras. It starts and ends with nobody in view."""
    scene = Scene(seed=1)
    scene.camera("lobby", at=(-0.5, -3.8, 2.6), looks_at=(0, 0, 0.7), fov_deg=56)
    scene.camera("reception", at=(-0.4, 5.2, 2.3), looks_at=(0, 0, 0.7), fov_deg=48)
    scene.camera("lounge", at=(4.6, -2.8, 2.8), looks_at=(0.9, 0.4, 0.7), fov_deg=50)
    scene.furniture("counter", at=(-0.5, 1.5), facing_deg=-90)
    scene.furniture("sofa", at=(2.6, 3), facing_deg=-90)
    scene.furniture("bench", at=(-3.4, 2.4), facing_deg=-90)
    _fall_by_the_counter(scene)
    visitor = scene.person(at=(4.8, 0.4), facing_deg=180, enters_s=36)
    visitor.walks(2).ties_shoe(2).walks(0.8).waits(1).faints(towards_deg=10).lies_still(13).stirs(2)
    visitor.stands_up().waits(1).walks(to=(4.8, 0.4)).leaves().waits_until(DEMO_S)
    return scene


def _fall_by_the_counter(scene: Scene) -> None:
    """It hides the body from the reception's camera."""
    faller = (
        scene.person(at=(-3.9, -0.2), enters_s=0.1)
        .walks(2.8)
        .falls(15, lands="side")
        .stirs(2)
        .lies_still(14)
    )
    helper = scene.person(at=(4.8, 0.4), facing_deg=180, enters_s=faller.time_s - 3)
    helper.walks(to=(1.3, 0.3)).kneels(2).stands_up().walks(to=(4.8, 0.4)).leaves()
    faller.lies_still(3).stirs(3).stands_up().waits(2).walks(to=(-4.4, -0.2)).leaves()


def random_scene(
    seed: int, script: Callable[[Scene], object], min_visible_share: float = 0.5
) -> Scene:
    """Let `script` fill a scene, then add a camera, placed by the seed, that sees the action.

    At the end of each action it sees `min_visible_share` of that person; 0 lets them be hidden.
    """
    scene = Scene(seed)
    script(scene)
    if not scene.people:
        raise UserError("The script put nobody in the scene: call scene.person() in it")
    joints_m = np.concatenate(
        [
            skeleton(pose.values, person.figure.scale).joints_m
            for person in scene.people
            for move in person.timeline.moves
            for pose in move.poses[:: len(move.poses) // 8 + 1] + move.poses[-1:]
        ]
    )
    random = np.random.default_rng(seed)
    middle = (joints_m.min(0) + joints_m.max(0))[:2] / 2
    for _ in range(1000):
        x, y = middle + random.uniform(2.5, 9) * towards(random.uniform(0, 360))
        aim_x, aim_y = middle + random.uniform(-0.6, 0.6, 2)
        at, fov_deg = (x, y, random.uniform(*CAMERA_HEIGHT_M)), random.uniform(45, 80)
        camera = Camera("cam", at, (aim_x, aim_y, 0.7), fov_deg, (480, 360))
        if _frames(camera, joints_m) and _least_visible(scene, camera) >= min_visible_share:
            scene.cameras.append(camera)
            return scene
    raise UserError("No camera sees all the action: keep it within 8 m, or lower min_visible_share")


def _least_visible(scene: Scene, camera: Camera) -> float:
    coarse = replace(camera, size_wh=(120, 90))
    shares = (
        truth.visible_share
        for event in scene.events
        for truth in scene.truth(coarse, event.end_s)
        if truth.person_id == event.person_id
    )
    return min(shares, default=1)


def _frames(camera: Camera, joints_m: Floats) -> bool:
    """Whether every joint is in view, and someone standing at any hip would be of a fair size."""
    hips_m = joints_m[11::17] * (1, 1, 0)
    heights_px = (
        camera.pixels(hips_m)[0][:, 1] - camera.pixels(hips_m + np.array([0, 0, 1.7]))[0][:, 1]
    )
    smallest, largest = PERSON_HEIGHT_PX
    in_view = abs(camera.project(joints_m) - 0.5).max() < 0.5 - MARGIN
    return bool(in_view and smallest <= heights_px.min() and heights_px.max() <= largest)
