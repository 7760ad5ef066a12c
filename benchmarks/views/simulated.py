"""Simulated stories through the tracker, fusion and alerts, from observations alone."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from google.protobuf.message import Message

from floorwatch_alerts.service import Alerts
from floorwatch_common.runner import Runner
from floorwatch_common.site import Site
from floorwatch_common.v1.incident_pb2 import SEVERITY_WARNING, Incident
from floorwatch_common.v1.track_pb2 import People, Tracks
from floorwatch_fusion.service import Fusion
from floorwatch_simulator import Observer, Scene, site_of
from floorwatch_simulator.furniture import towards
from floorwatch_simulator.observations import STEP_S, bodies
from floorwatch_tracker.service import Tracker

JITTER = 0.02
FOUND_WITHIN_S = 3.0  # Of the landing, as for the corpus.


@dataclass
class Watched:
    fusion: Fusion
    people: list[People]
    changes: list[Incident]

    @property
    def alarms(self) -> list[Incident]:
        latest = {incident.id: incident for incident in self.changes}
        return [each for each in latest.values() if each.severity >= SEVERITY_WARNING]


def tracked(scene: Scene, offsets_s: Mapping[str, float] | None = None) -> list[Tracks]:
    """Every camera's tracks, in the order in which they would arrive."""
    messages: list[Message] = []
    site, services = site_of(scene), []
    for camera in scene.cameras:
        offset_s = (offsets_s or {}).get(camera.name, 0)
        services += [Observer(scene, camera, JITTER, offset_s), Tracker(camera.name, site)]
    runner = Runner(services, messages.append)
    for step in range(ceil(scene.duration_s / STEP_S)):
        runner.tick(step * STEP_S)
    return [message for message in messages if isinstance(message, Tracks)]


def watched(site: Site, tracks: Sequence[Tracks]) -> Watched:
    fusion, messages = Fusion(site), []
    runner = Runner([fusion, Alerts(site)], messages.append)
    for message in tracks:
        runner.deliver(message)
    people = [message for message in messages if isinstance(message, People)]
    return Watched(fusion, people, [each for each in messages if isinstance(each, Incident)])


def surrounded(seed: int, script: Callable[[Scene], object], at=(0.0, 0.0)) -> Scene:
    """The script's scene, with three cameras round a place: a, b and c."""
    scene, random = Scene(seed), np.random.default_rng([seed, 7])
    script(scene)
    first_deg = random.uniform(0, 360)
    for turn, name in enumerate("abc"):
        x, y = at + random.uniform(5, 8) * towards(first_deg + 120 * turn + random.uniform(-30, 30))
        scene.camera(name, at=(x, y, random.uniform(2.4, 3.6)), looks_at=(*at, 0.7))
    return scene


def hidden_fall(seed: int) -> Scene:
    """Counters hide the body from camera a, and in every second scene from b too."""
    random = np.random.default_rng([seed, 8])
    while True:
        scene = surrounded(int(random.integers(2**31)), lambda scene: None)
        heading_deg = random.uniform(0, 360)
        faller = scene.person(at=tuple(-2 * towards(heading_deg)), facing_deg=heading_deg)
        faller.walks(2).falls(random.uniform(0, 360)).lies_still(FOUND_WITHIN_S + 1)
        blinded = scene.cameras[: 1 + seed % 2]
        for camera in blinded:
            x, y = np.subtract(camera.at[:2], faller.position)
            bearing_deg = np.degrees(np.arctan2(y, x))
            at = faller.position + 1.2 * towards(bearing_deg)
            scene.furniture("counter", at=tuple(at), facing_deg=bearing_deg)
        if not any(bodies(scene, camera, scene.duration_s)[1].seen for camera in blinded):
            return scene


def hidden_falls(count: int = 200) -> dict[str, Counter[str]]:
    """With all three cameras, with each alone, and with all three but no calibration."""
    tallies: dict[str, Counter[str]] = {}
    for seed in range(count):
        scene = hidden_fall(seed)
        site, tracks = site_of(scene), tracked(scene)
        runs = {"three, fused": watched(site, tracks), "three, unfused": watched(Site(), tracks)}
        alarms = {name: run.alarms for name, run in runs.items()}
        for name in "abc":
            alarms[f"{name} alone"] = [a for a in alarms["three, unfused"] if a.camera_id == name]
        landed_s = next(event.end_s for event in scene.events if event.action == "falls")
        for name, raised in alarms.items():
            found = any(each.raised_s <= landed_s + FOUND_WITHIN_S for each in raised)
            counts = {"missed": not found, "duplicates": max(len(raised) - 1, 0)}
            tallies.setdefault(name, Counter()).update(counts)
    return tallies


def helped(scene: Scene) -> None:
    faller = scene.person(at=(-1.5, 0)).walks(1.5).falls(scene.seed * 47).lies_still(14)
    for bearing_deg in scene.seed * 31 + np.array([0, 130, 250]):
        start, end = (tuple(faller.position + m * towards(bearing_deg)) for m in (3.2, 0.7))
        helper = scene.person(at=start, enters_s=3).walks(to=end).waits(2)
        helper.kneels(2).stands_up().waits_until(faller.time_s)


def side_by_side(scene: Scene) -> None:
    for y in (-0.45, 0.45):
        scene.person(at=(-2, y)).walks(1.5).waits_until(2.5).falls(y * 40).lies_still(6)


def alarm_counts(script: Callable[[Scene], None], scenes: int = 20) -> Counter[int]:
    """How many scenes gave each number of alarms."""
    all_scenes = (surrounded(seed, script) for seed in range(scenes))
    return Counter(len(watched(site_of(each), tracked(each)).alarms) for each in all_scenes)


def strollers(scene: Scene) -> None:
    for number in range(2):
        random = np.random.default_rng([scene.seed, 9, number])
        person = scene.person(at=(2 - 4 * number, 1))
        while person.time_s < 25:
            person.walks(to=tuple(random.uniform(-2.3, 2.3, 2)))


def offset_error_s(seed: int) -> float:
    """The worst error between two cameras whose clocks differ by up to 0.5 s."""
    scene = surrounded(seed, strollers)
    between_s = np.random.default_rng(seed).uniform(0, 0.5)
    true_s = dict(zip(np.roll(list("abc"), seed), (0, between_s, 0.5), strict=True))
    found_s = watched(site_of(scene), tracked(scene, true_s)).fusion.clock_offsets_s
    return float(np.ptp([found_s[name] - true_s[name] for name in true_s]))
